package extract

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"steadybench/internal/extract/scan"
)

var keyValue = format{
	name:      "kv",
	about:     "any \"name: 12.3 ms\" or \"name=12.3\", and the numbers of JSON objects",
	onRequest: true,
	everyLine: true,
	claims:    func(*document) bool { return true },
	open: func(s *sink) reader {
		k := &keyValueReader{sink: s, gauges: map[string]*looseGauge{}}
		return reader{line: k.readLine, document: k.readDocument}
	},
}

type keyValueReader struct {
	*sink
	gauges map[string]*looseGauge
	name   []byte
}

func (k *keyValueReader) readLine(l *scan.Line) (follow bool) {
	if k.in.json.claimed {
		return false
	}
	for text := l.Text; ; {
		i := slices.IndexFunc(text, func(c byte) bool { return c == ':' || c == '=' })
		if i < 0 {
			return false
		}
		name, labelUnit := keyBefore(text[:i], text[i] == ':')
		q, rest := leadingQuantity(bytes.TrimLeft(text[i+1:], " \t'\""))
		// A colon without a space after it belongs to an address, a time or a place in a file.
		spaced := text[i] == '=' || i+1 < len(text) && !isDigit(text[i+1]) || i > 0 && len(text) == len(l.Text) && len(name) == i && len(rest) == 0
		if text = text[i+1:]; len(name) == 0 || !spaced || !known(q.value) || runsOn(rest) {
			continue
		}
		if len(q.unit) == 0 {
			q.unit = labelUnit
		}
		k.name = appendSnake(k.name[:0], name)
		if k.add(q); l.Unended && len(rest) <= len(" m") && len(q.unit) == 0 {
			k.in.doubt(mayBeCutNote)
		}
		text = rest
	}
}

// runsOn reports whether a number is only the beginning of something else: 12:30, 2024-01-02, 3/10, 7b.
func runsOn(rest []byte) bool {
	return len(rest) > 0 && isWord(rest[0]) || len(rest) > 1 && strings.IndexByte(":-/", rest[0]) >= 0 && isDigit(rest[1])
}

// keyBefore returns the name that text ends with, and a unit in brackets after it. Before a colon,
// as in "peak memory: 3 MB", a name may have several words.
func keyBefore(text []byte, manyWords bool) (name, unitName []byte) {
	const maxWords = 4
	text = bytes.TrimRight(text, " \t'\"")
	if open := bytes.LastIndexAny(text, "(["); open > 0 && (hasSuffix(text, ")") || hasSuffix(text, "]")) {
		if spelling, rest := leadingUnit(text[open+1:]); len(spelling) > 0 && len(rest) == 1 {
			text, unitName = bytes.TrimRight(text[:open], " "), spelling
		}
	}
	start := len(text)
	for end, words := len(text), 0; words < maxWords; words++ {
		begin := end
		for begin > 0 && (isWord(text[begin-1]) || strings.IndexByte("./-@", text[begin-1]) >= 0) {
			begin--
		}
		word := text[begin:end]
		if len(word) == 0 || !isLetter(word[0]) && word[0] != '_' || words > 0 && isLogLevel(word) {
			break
		}
		if start, end = begin, begin-1; !manyWords || begin == 0 || text[end] != ' ' {
			break
		}
	}
	return text[start:], unitName
}

func isLogLevel(word []byte) bool {
	return slices.Contains([]string{"INFO", "DEBUG", "WARN", "WARNING", "I", "D", "W"}, string(word))
}

func (k *keyValueReader) add(q quantity) {
	g := k.gauges[string(k.name)]
	if g == nil {
		if len(k.name) == 0 || k.in.err != nil {
			return
		}
		g = &looseGauge{in: k.in, sink: k.sink}
		g.metric.Name = string(k.name)
		k.gauges[g.metric.Name] = g
	}
	g.add(q)
}

// readDocument takes every number of an object. Nested keys are joined, and a list gives several readings.
func (k *keyValueReader) readDocument(d *document) error {
	if !json.Valid(d.text) {
		k.in.doubt("an object that is not valid JSON was left out")
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(d.text))
	decoder.UseNumber()
	k.name = k.name[:0]
	return k.readValue(decoder)
}

func (k *keyValueReader) readValue(decoder *json.Decoder) error {
	token, err := decoder.Token()
	if text, ok := token.(json.Number); ok && known(wholeNumber([]byte(text))) {
		k.add(quantity{value: wholeNumber([]byte(text))})
	}
	if _, nested := token.(json.Delim); !nested {
		return err
	}
	for outer := len(k.name); decoder.More(); k.name = k.name[:outer] {
		if token == json.Delim('{') {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			name, _ := key.(string)
			k.name = appendSnake(k.name, []byte(name))
		}
		if err := k.readValue(decoder); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}
