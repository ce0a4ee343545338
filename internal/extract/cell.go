package extract

import (
	"fmt"
	"strings"

	"steadybench/internal/lazy"
	"steadybench/internal/unit"
)

// numberCell is a cell that holds a number, whose marks are not interpreted yet.
type numberCell struct{ digits, unit string }

var (
	plainSigns    = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	plainBrackets = strings.NewReplacer("（", "(", "）", ")")
	spacedGroups  = lazy.Regexp(`^[+-]?\d{1,3}(?:[ ']\d{3})+\b`)
)

// splitQuantity takes a cell such as "1 234,5 ms" apart.
func splitQuantity(cell string) (numberCell, bool) {
	if _, ok := unit.ParseDecimal(cell); ok {
		return numberCell{digits: cell}, true
	}
	if !strings.ContainsAny(cell, "0123456789") {
		return numberCell{}, false
	}
	cell = strings.TrimSpace(plainSigns.Replace(cell))
	if strings.IndexAny(cell, "+-.0123456789") != 0 {
		return numberCell{}, false
	}
	if groups := spacedGroups().FindString(cell); groups != "" {
		cell = strings.NewReplacer(" ", "", "'", "").Replace(groups) + cell[len(groups):]
	}
	_, length := unit.ScanNumber([]byte(cell), unit.CommaDecimal)
	if length == 0 { // 1.234.567 is no number until the point is known to group
		length = len(cell) - len(strings.TrimLeft(cell, "+-0123456789."))
		if _, ok := unit.ParseNumber([]byte(cell[:length]+",0"), unit.CommaDecimal); !ok {
			return numberCell{}, false
		}
	}
	spelling, rest := leadingUnit([]byte(cell[length:]))
	// 7B is a model's size, not seven bytes.
	glued := len(spelling) == 1 && cell[length] != ' ' && spelling[0] != 's' && spelling[0] != '%'
	return numberCell{cell[:length], unit.Canonical(string(spelling))}, len(rest) == 0 && !glued
}

// marks is what a column's cells show of the way they write decimals.
type marks struct{ point, comma bool }

// observe notes a decimal mark that cannot be a group mark.
func (m *marks) observe(digits string) {
	comma, point := strings.LastIndexByte(digits, ','), strings.LastIndexByte(digits, '.')
	switch last := max(comma, point); {
	case last < 0:
	case min(comma, point) >= 0 || !mayGroup(digits, digits[last]):
		m.comma, m.point = m.comma || comma > point, m.point || point > comma
	case strings.IndexByte(digits, digits[last]) < last: // only a group mark repeats
		m.comma, m.point = m.comma || point > comma, m.point || comma > point
	}
}

func mayGroup(digits string, mark byte) bool {
	first, rest, _ := strings.Cut(strings.TrimLeft(digits, "+-"), string(mark))
	return len(first) >= 1 && len(first) <= 3 && first[0] != '0' && len(rest)%4 == 3 && !strings.ContainsAny(rest, "eE")
}

// read interprets digits. Only 1,234 and 1.234 need the evidence of other cells, or else of the delimiter.
func (m marks) read(digits string, delimiter rune) (float64, error) {
	var own marks
	own.observe(digits)
	hasComma := strings.Contains(digits, ",")
	switch {
	case own != marks{}:
		m = own
	case hasComma && m.comma == m.point && (m.comma || delimiter != ';' && delimiter != ','):
		return 0, fmt.Errorf("the comma in %s could mark thousands or decimals; write the numbers with a decimal point and no groups", digits)
	case hasComma && m == marks{}:
		m.comma = delimiter == ';'
	}
	lone := unit.CommaThousands
	if m.comma && !m.point {
		digits, lone = strings.ReplaceAll(digits, ".", ""), unit.CommaDecimal
	}
	if value, ok := unit.ParseNumber([]byte(digits), lone); ok {
		return value, nil
	}
	return 0, fmt.Errorf("%s is not a number", digits)
}

// splitHeading takes the unit off a heading such as "latency (ms)" or "power [W]".
func splitHeading(heading string) (name, unitName string) {
	heading = plainBrackets.Replace(heading)
	if strings.HasSuffix(heading, "/s") && unit.Known(heading) && !strings.Contains(heading, " ") {
		return heading, unit.Canonical(heading)
	}
	open := strings.LastIndexAny(heading, "([")
	if open < 1 || !strings.ContainsAny(heading[len(heading)-1:], ")]") {
		return heading, ""
	}
	inner := strings.TrimSpace(heading[open+1 : len(heading)-1])
	for _, spelling := range []string{inner, strings.ToLower(inner)} {
		if spelling == "%" || unit.Known(spelling) && spelling != "min" {
			return strings.TrimSpace(heading[:open]), unit.Canonical(spelling)
		}
	}
	return heading, ""
}
