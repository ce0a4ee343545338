package render

import (
	"math"
	"strconv"
	"strings"

	"steadybench/internal/unit"
)

const (
	usualDigits = 4 // significant, for the largest value of a column
	leastDigits = 3 // and for any value
	mostDigits  = 5
	// widestRange is the ratio of largest to smallest up to which the smallest chooses the unit.
	widestRange = 1e5
	// From this ratio on, decimals cannot be equal anyway, and the smallest value gets usualDigits.
	raggedRange = 100
	// A program's own unit, such as ms, is kept down to this value, so that its timers stay comparable.
	smallestKept = 0.01
)

// scale prints the values of one column in one unit and, as far as they allow, with equal decimals.
type scale struct {
	from, unit string
	decimals   int
	whole      bool // every value is a count
}

func newScale(unitName string, values []float64) scale {
	smallest, largest := math.Inf(1), 0.0
	for _, v := range values {
		if v = math.Abs(v); v > 0 {
			smallest, largest = min(smallest, v), max(largest, v)
		}
	}
	s := scale{from: unitName, unit: unitName, whole: true}
	if largest == 0 {
		return s
	}
	if typical := max(smallest, largest/widestRange); typical >= 1 || typical < smallestKept || unitName == "s" {
		s.unit = unit.Readable(typical, unitName)
	}
	for _, v := range values {
		v = s.convert(v)
		s.whole = s.whole && (math.IsNaN(v) || v == math.Round(v))
	}
	s.decimals = max(unit.Decimals(s.convert(largest), usualDigits), unit.Decimals(s.convert(smallest), leastDigits))
	if largest/smallest >= raggedRange {
		s.decimals = unit.Decimals(s.convert(smallest), usualDigits)
	}
	return s
}

// convert also drops the noise of arithmetic, which would give 99.99999999999999 a digit more than 100.
func (s scale) convert(value float64) float64 {
	converted, _ := unit.Convert(value, s.from, s.unit) // Readable stays within one dimension
	if whole := math.Round(converted); math.Abs(converted-whole) < 1e-12*math.Abs(whole) {
		return whole
	}
	return converted
}

func (s scale) print(value float64) string { return s.printBeside(value, value) }

// printBeside prints a value with the decimals that suit mean, but never a small one as zero.
func (s scale) printBeside(value, mean float64) string {
	value, mean = s.convert(value), s.convert(mean)
	decimals := s.decimals
	if mean != 0 {
		decimals = min(max(decimals, unit.Decimals(mean, leastDigits)), unit.Decimals(mean, mostDigits))
	}
	if s.whole {
		decimals = 0
	}
	plain := unit.Digits(value, usualDigits)
	switch {
	case math.IsNaN(value), value != 0 && strings.Contains(unit.Digits(mean, usualDigits), "e"):
		return plain
	case value != 0 && math.Abs(value) < math.Pow10(-decimals)/2:
		return unit.Digits(value, 1)
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// alignPoints pads numbers to one width, with their decimal points in line. Empty ones stay empty.
func alignPoints(numbers []string) []string {
	before, after := 0, 0
	point := func(number string) int { return strings.IndexByte(number+".", '.') }
	for _, number := range numbers {
		before, after = max(before, point(number)), max(after, len(number)-point(number))
	}
	aligned := make([]string, len(numbers))
	for i, number := range numbers {
		if number != "" {
			aligned[i] = spaces(before-point(number)) + number + spaces(after-len(number)+point(number))
		}
	}
	return aligned
}
