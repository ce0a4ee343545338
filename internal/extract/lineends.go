package extract

import (
	"bytes"

	"steadybench/internal/extract/scan"
)

const (
	cutLineNote  = "the last line is cut short, so its last value was left out"
	mayBeCutNote = "the text ends with a number and no newline; if it was cut short there, that value is wrong"
)

// doubtEnd is for a line whose last number was just taken. Only the tool's habits could tell
// whether that number is whole.
func (in *input) doubtEnd(l *scan.Line) {
	if l.Unended && endsInNumber(l.Text) {
		in.doubt(mayBeCutNote)
	}
}

func endsInNumber(text []byte) bool {
	text = bytes.TrimRight(text, ".,eE+-")
	return len(text) > 0 && isDigit(text[len(text)-1])
}

// lacksDecimals reports whether text ends in a number with fewer decimals than its tool always prints.
func lacksDecimals(text []byte, decimals int) bool {
	digits := len(text) - len(bytes.TrimRight(text, "0123456789"))
	before := text[:len(text)-digits]
	if hasSuffix(before, ".") || hasSuffix(before, ",") {
		return digits < decimals
	}
	return digits > 0
}

// linePrefix is what a launcher or a logger put before one line of a block, and so before the others.
type linePrefix []byte

func (p *linePrefix) learn(before []byte) {
	const longest = 200
	*p = append((*p)[:0], bytes.TrimRight(before[:min(len(before), longest)], " \t[,")...)
}

// from returns a line without the prefix. Digits may differ, since many prefixes tell the time.
func (p linePrefix) from(text []byte) []byte {
	if len(p) == 0 || len(text) < len(p) {
		return text
	}
	for i, c := range p {
		if text[i] != c && (!isDigit(text[i]) || !isDigit(c)) {
			return text
		}
	}
	return skipSpaces(text[len(p):])
}

// isProgressBar recognises a line that is only a state of tqdm's bar.
func isProgressBar(text []byte) bool {
	text = trimEnd(text)
	return (hasSuffix(text, "/s]") || hasSuffix(text, "/it]")) && contains(text, "%|")
}

func trimEnd(text []byte) []byte {
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}
