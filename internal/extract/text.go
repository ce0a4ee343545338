package extract

import (
	"bytes"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"steadybench/internal/unit"
)

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// after returns what follows the first label in text.
func after(text []byte, label string) ([]byte, bool) {
	_, rest, found := bytes.Cut(text, []byte(label))
	return rest, found
}

func skipSpaces(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }

// leadingNumber reads the number that text begins with after any spaces, or gives NaN.
func leadingNumber(text []byte) (value float64, rest []byte) {
	text = skipSpaces(text)
	value, length := unit.ScanNumber(text, unit.CommaThousands)
	if length == 0 {
		return math.NaN(), text
	}
	return value, text[length:]
}

// numberAfter reads the number that follows a label, or gives NaN.
func numberAfter(text []byte, label string) float64 {
	rest, _ := after(text, label)
	value, _ := leadingNumber(rest)
	return value
}

// wholeNumber reads text that is one number, or gives NaN. It is for tools that never group digits.
func wholeNumber(text []byte) float64 {
	if value, ok := unit.ParseNumber(bytes.TrimSpace(text), unit.CommaDecimal); ok {
		return value
	}
	return math.NaN()
}

func known(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// inUnit converts a value, or gives NaN.
func inUnit(value float64, from, to string) float64 {
	if converted, ok := unit.Convert(value, from, to); ok {
		return converted
	}
	return math.NaN()
}

// leadingUnit returns the known unit that text begins with, perhaps after a space, and what follows it.
func leadingUnit(text []byte) (spelling, rest []byte) {
	word := skipSpaces(text)
	end := 0
	for end < len(word) && (isWord(word[end]) || word[end] == '/' || word[end] >= utf8.RuneSelf) {
		end++
	}
	word, rest = word[:end], word[end:]
	switch following := skipSpaces(rest); {
	case end == 0 && hasPrefix(rest, "%"):
		return rest[:1], rest[1:]
	case end == 0 || isDigit(word[0]) || !unit.Known(string(word)):
		return nil, text
	case hasPrefix(following, "=") || hasPrefix(rest, ":"):
		return nil, text // the next key, as in "a=1 s=2"
	case string(word) == "min" && len(following) > 0 && isDigit(following[0]):
		return nil, text // a label, as in "avg 1.2 min 0.9"
	}
	return word, rest
}

// leadingDuration reads a duration of several parts, as Go prints one: 1m38.2s.
func leadingDuration(text []byte) (seconds float64, ok bool) {
	end := 0
	for end < len(text) && (isWord(text[end]) || text[end] == '.' || text[end] >= utf8.RuneSelf) {
		end++
	}
	d, err := time.ParseDuration(strings.TrimSuffix(string(text[:end]), "."))
	return d.Seconds(), err == nil
}

// appendSnake appends text in lower case, with one underscore for each stretch of other signs.
func appendSnake(name, text []byte) []byte {
	gap := len(name) > 0
	for _, r := range string(text) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			gap = len(name) > 0
			continue
		}
		if gap {
			name, gap = append(name, '_'), false
		}
		name = utf8.AppendRune(name, unicode.ToLower(r))
	}
	return name
}

func snake(text string) string { return string(appendSnake(nil, []byte(text))) }

// excerpt shortens text from the input for a message.
func excerpt(text []byte) string {
	const limit = 120
	text = bytes.TrimSpace(text)
	if len(text) > limit {
		return strings.ToValidUTF8(string(text[:limit]), "") + "…"
	}
	return strings.ToValidUTF8(string(text), "?")
}
