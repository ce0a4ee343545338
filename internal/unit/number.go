// Package unit parses, converts and prints quantities. It holds the project's one number parser
// and its one unit table.
package unit

import (
	"bytes"
	"math"
	"strconv"
)

// Comma says how to read a number such as 1,234, whose comma could mark thousands or decimals.
type Comma uint8

// The two readings of 1,234.
const (
	CommaThousands Comma = iota
	CommaDecimal
)

// ParseNumber reads text that is exactly one finite decimal number: 12.5, -3e-4, 3656,10,
// 1,234.5 or 1.234,5. Only a lone comma before exactly three digits is ambiguous; lone decides it.
func ParseNumber(text []byte, lone Comma) (float64, bool) {
	if bytes.IndexByte(text, ',') >= 0 {
		var buf [64]byte
		plain, ok := withoutCommas(buf[:0], text, lone)
		if !ok {
			return 0, false
		}
		return parsePlain(plain)
	}
	return parsePlain(text)
}

// ParseDecimal reads a number that a person typed as a setting, where a comma is never part of one.
func ParseDecimal(text string) (float64, bool) { return parsePlain([]byte(text)) }

func parsePlain(text []byte) (float64, bool) {
	for _, c := range text {
		// strconv would also take "inf", hex floats and underscores.
		if !isDigit(c) && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(string(text), 64)
	return v, err == nil && !math.IsInf(v, 0)
}

// withoutCommas appends text to dst with no group marks and with a point for decimals.
func withoutCommas(dst, text []byte, lone Comma) ([]byte, bool) {
	comma, point := bytes.LastIndexByte(text, ','), bytes.LastIndexByte(text, '.')
	end, group := comma, byte('.')
	switch {
	case point > comma:
		end, group = point, ','
	case point < 0 && (bytes.IndexByte(text, ',') < comma || lone == CommaThousands && grouped(text, ',')):
		end, group = len(text), ','
	}
	whole := text[:end]
	if bytes.IndexByte(whole, group) >= 0 && !grouped(whole, group) {
		return nil, false
	}
	for _, c := range whole {
		if c != group {
			dst = append(dst, c)
		}
	}
	if end < len(text) {
		dst = append(append(dst, '.'), text[end+1:]...)
	}
	return dst, end != len(text)-1
}

// grouped reports whether text is an integer written in groups of three.
func grouped(text []byte, mark byte) bool {
	text = bytes.TrimLeft(text, "+-")
	first := bytes.IndexByte(text, mark)
	if first < 1 || first > 3 || text[0] == '0' || (len(text)-first)%4 != 0 {
		return false
	}
	for i, c := range text {
		if wantMark := i >= first && (i-first)%4 == 0; wantMark != (c == mark) || !wantMark && !isDigit(c) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
