package scan

import "bytes"

const escape = 0x1b

// clean removes terminal codes from text, in place, and makes a line of each state of a progress bar.
func clean(text []byte) []byte {
	text = withPlainSpaces(withoutEscapes(text))
	for i := 0; ; i++ {
		found := bytes.IndexByte(text[i:], '\r')
		if found < 0 {
			return text
		}
		// Returns before a newline stay, so that lines keep their numbers.
		if i += found; i+1 == len(text) || text[i+1] != '\n' && text[i+1] != '\r' {
			text[i] = '\n'
		}
	}
}

// withPlainSpaces replaces the no-break spaces of text that was copied from a web page. One between
// digits groups them, and one in a line with quotes may be a JSON string's own, so those stay.
func withPlainSpaces(text []byte) []byte {
	noBreak := []byte("\u00a0")
	if bytes.IndexByte(text, noBreak[0]) < 0 || !bytes.Contains(text, noBreak) { // the first is the faster
		return text
	}
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	kept := text[:0]
	for line := range bytes.Lines(text) {
		if bytes.IndexByte(line, '"') >= 0 {
			kept = append(kept, line...)
			continue
		}
		for found := true; found; {
			var before []byte
			before, line, found = bytes.Cut(line, noBreak)
			groups := len(before) > 0 && isDigit(before[len(before)-1]) && len(line) > 0 && isDigit(line[0])
			if kept = append(kept, before...); groups {
				kept = append(kept, noBreak...)
			} else if found {
				kept = append(kept, ' ')
			}
		}
	}
	return kept
}

func withoutEscapes(text []byte) []byte {
	kept := bytes.IndexByte(text, escape)
	if kept < 0 {
		return text
	}
	for rest := text[kept:]; len(rest) > 0; {
		rest = rest[escapeLength(rest):]
		plain := bytes.IndexByte(rest, escape)
		if plain < 0 {
			plain = len(rest)
		}
		kept += copy(text[kept:], rest[:plain])
		rest = rest[plain:]
	}
	return text[:kept]
}

// escapeLength measures the ECMA-48 sequence that text begins with. It never takes in a line's end.
func escapeLength(text []byte) int {
	within := func(i int, low, high byte) bool { return i < len(text) && low <= text[i] && text[i] <= high }
	i := 1
	switch {
	case within(i, '[', '['):
		for i++; within(i, 0x20, 0x3f); {
			i++
		}
	case within(i, ']', ']'): // a window title or a link, up to a bell or the next escape
		for within(i, 0x20, 0xff) {
			i++
		}
		if within(i, '\a', '\a') {
			i++
		}
		return i
	default:
		for within(i, 0x20, 0x2f) {
			i++
		}
	}
	if within(i, 0x30, 0x7e) {
		i++
	}
	return i
}
