// Package render writes results for people and for other programs: tables and exports.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"steadybench/internal/suggest"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	FormatText     Format = "text"
	FormatMarkdown Format = "md"
	FormatCSV      Format = "csv"
	FormatJSON     Format = "json"
	FormatParquet  Format = "parquet"
	FormatBenchfmt Format = "benchfmt"
	FormatGPUJSON  Format = "gpu-json"
)

var (
	// TableFormats are those of a command that prints one Table, or its JSON.
	TableFormats = []Format{FormatText, FormatMarkdown, FormatCSV, FormatJSON}
	// ResultFormats are those that Results can be written in.
	ResultFormats = slices.Concat(TableFormats, []Format{FormatParquet, FormatBenchfmt, FormatGPUJSON})
)

// ParseFormat reads the name of one of the allowed formats.
func ParseFormat(name string, allowed []Format) (Format, error) {
	format := Format(strings.ToLower(name))
	if format == "markdown" {
		format = FormatMarkdown
	}
	switch {
	case slices.Contains(allowed, format):
		return format, nil
	case slices.Contains(ResultFormats, format):
		return "", fmt.Errorf("this command cannot write %s; choose from %s", format, strings.Join(FormatNames(allowed), ", "))
	}
	return "", fmt.Errorf("unknown format %q%s", name, suggest.Hint(name, FormatNames(allowed)))
}

// FormatNames lists formats for help and completion.
func FormatNames(formats []Format) []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = string(format)
	}
	return names
}

// Style is how text may look where it is going. The zero value suits a file.
type Style struct {
	Color bool
	Width int // in columns; 0 means 100
}

const (
	defaultWidth   = 100
	narrowestWidth = 60
)

// StyleFor returns the style of a terminal if w is one. NO_COLOR and TERM=dumb turn colour off.
func StyleFor(w io.Writer) Style {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Style{}
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 when the terminal does not tell
	return Style{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

// Columns returns how wide a line may be.
func (s Style) Columns() int {
	if s.Width <= 0 {
		return defaultWidth
	}
	return max(s.Width, narrowestWidth)
}

// Tone is what a piece of text means. It only ever repeats what the text says.
type Tone uint8

// The tones.
const (
	Normal Tone = iota
	Strong
	Faint
	Good
	Bad
	Warning
)

var toneCodes = [...]string{Strong: "1", Faint: "2", Good: "1;32", Bad: "1;31", Warning: "33"}

// Paint colours text that is already Plain.
func (s Style) Paint(tone Tone, text string) string {
	if !s.Color || tone == Normal || text == "" {
		return text
	}
	return "\x1b[" + toneCodes[tone] + "m" + text + "\x1b[0m"
}

// JSON writes one indented value.
func JSON[T any](w io.Writer, value T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder leaves the controls above U+007E as they are, and some terminals obey them.
	_, err := io.WriteString(w, escapeRunes(encoded.String(), func(r rune) bool { return r >= 0x7f && unicode.In(r, unicode.Cc, unicode.Bidi_Control) },
		func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
	return err
}
