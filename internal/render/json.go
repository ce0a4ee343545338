package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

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
