package extract

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"steadybench/internal/lazy"
	"steadybench/internal/unit"
)

const maxTableSize = 1 << 30

// table is a CSV file, however it is delimited.
type table struct {
	delimiter  rune
	headings   []string // as written
	keys       []string // in lower case
	headerLine int
	units      []string // from a row of them below the header, if there is one
	unitsLine  int

	in         *input
	text       []byte // from the header on
	lineStarts []int
	rows       *csv.Reader // the pass in progress
}

func (t *table) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		return !slices.ContainsFunc(t.keys, func(have string) bool { return have == key || fieldName(have) == key })
	})
}

// fieldName lets a retyped heading, such as "Avg TS", stand for a tool's own.
func fieldName(key string) string { return strings.ReplaceAll(key, " ", "_") }

// readIfTable reads r whole if it is a table. Otherwise it returns what to read in place of r.
func (in *input) readIfTable(r io.Reader, name string) (rest io.Reader, done bool, err error) {
	if !slices.ContainsFunc(formats, func(f *format) bool { return f.claimsTable != nil && in.enables(f) }) {
		return r, false, nil
	}
	size := int64(64 << 10)
	if in.live {
		size = 4 << 10
	}
	head, err := io.ReadAll(io.LimitReader(r, size))
	if r = io.MultiReader(bytes.NewReader(head), r); err != nil {
		return io.MultiReader(bytes.NewReader(head), failingReader{err}), false, nil //nolint:nilerr // the reader repeats it after the head
	}
	t, s := in.findTable(head, name)
	if t == nil {
		return r, false, nil
	}
	text, err := io.ReadAll(io.LimitReader(r, maxTableSize+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		in.doubt(cutArchiveNote)
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	case err != nil:
		return nil, true, err
	case len(text) > maxTableSize:
		in.refuse(errors.New("the table is larger than 1 GiB, which is the limit"))
		return nil, true, nil
	}
	t.load(in, text)
	if err := s.table(t); err != nil {
		in.refuse(err)
	}
	return nil, true, nil
}

// failingReader repeats an error that was met while looking ahead.
type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

var spacesAfterQuote = lazy.Regexp(`([^",;|\t\n]") +(\r?\n)`)

// tidyTable gives text plain line ends, and reads it as Windows does where it is not UTF-8.
func tidyTable(text []byte) []byte {
	if whole := text[:bytes.LastIndexByte(text, '\n')+1]; !utf8.Valid(whole) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning in it
	}
	if bytes.IndexByte(text, '\r') >= 0 && bytes.IndexByte(text, '\n') < 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if contains(text, "\r\r\n") {
		text = bytes.ReplaceAll(text, []byte("\r\r\n"), []byte("\n"))
	}
	if contains(text, `" `) && (contains(text, " \n") || contains(text, " \r\n")) {
		text = spacesAfterQuote().ReplaceAll(text, []byte("$1$2"))
	}
	return bytes.TrimSuffix(text, []byte("\x1a")) // the end-of-file mark of DOS
}

func (t *table) load(in *input, text []byte) {
	text = tidyTable(text)
	for range t.headerLine - 1 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	t.in, t.text = in, text
	start := 0
	for line := range bytes.Lines(text) {
		t.lineStarts = append(t.lineStarts, start)
		start += len(line)
	}
	t.findUnits()
}

// findUnits looks at the first row. It is one of units if it has no number, and a known unit stands
// above a number of the second row.
func (t *table) findUnits() {
	rows := newCSVReader(t.text, t.delimiter)
	rows.ReuseRecord = false
	_, _ = rows.Read() // the header
	first, _ := rows.Read()
	if len(first) == 0 || slices.ContainsFunc(first, looksNumeric) {
		return
	}
	line, _ := rows.FieldPos(0)
	second, _ := rows.Read()
	units := make([]string, len(t.keys))
	for i, cell := range first[:min(len(first), len(second), len(units))] {
		if cell = strings.Trim(cell, "()[] "); isMissing(cell) || !looksNumeric(strings.TrimSpace(second[i])) {
			continue
		}
		if units[i] = unit.Canonical(cell); cell == "%" || unit.Known(cell) {
			t.unitsLine = line + t.headerLine - 1
		}
	}
	if t.unitsLine > 0 {
		t.units = units
	}
}

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = delimiter, -1, true
	r.LazyQuotes, r.TrimLeadingSpace = true, delimiter != '\t'
	return r
}
