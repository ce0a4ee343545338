package unit

import (
	"fmt"
	"strings"
)

// ParsePercent reads a threshold such as "5%" or "5" and returns it as a share, 0.05.
// Anything that would disarm a gate (words, NaN, a negative number) is an error.
func ParsePercent(text string) (float64, error) {
	v, ok := ParseDecimal(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "%")))
	if !ok || v < 0 {
		return 0, fmt.Errorf("%q is not a percentage; write one such as 5%%", text)
	}
	return v / 100, nil
}
