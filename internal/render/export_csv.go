package render

import (
	"strings"

	"steadybench/internal/textfile"
	"steadybench/internal/unit"
)

// csvField quotes text where it must, and keeps a spreadsheet from running it as a formula.
func csvField(text string) string {
	text = spellControls(text, "\t\r\n")
	if _, isNumber := unit.ParseDecimal(text); !isNumber {
		text = textfile.GuardCell(text)
	}
	// Semicolons and tabs are quoted because some spreadsheets split at them.
	if strings.ContainsAny(text, "\",;\t\r\n") || strings.TrimSpace(text) != text {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}
