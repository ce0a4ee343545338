package extract

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"steadybench/internal/extract/scan"
)

const (
	delimiters = ",;\t|"
	// headLines is how far down a header may stand, below titles and remarks.
	headLines = 50
)

// findTable looks for a header in the beginning of the input, and for the format that reads it.
func (in *input) findTable(head []byte, name string) (*table, *sink) {
	expected := in.names(&csvFormat) || !in.live && len(in.Patterns) == 0 && namedAsTable(name)
	// A process's output is searched after every run, and is seldom a table.
	if in.live && !expected && !contains(bytes.ToLower(head), "value") && !contains(head, ".gpu") || objectStart(head[:min(len(head), 16)]) >= 0 {
		return nil, nil
	}
	lines := bytes.SplitN(tidyTable(head), []byte("\n"), 2*headLines+1)
	if len(lines) > 2*headLines {
		lines = lines[:2*headLines]
	}
	mayBeWide := expected || !in.live && len(in.Patterns) == 0 && in.Split == nil && !holdsMarks(head)
	var wide *table
	for _, delimiter := range delimiters {
		rows := splitLines(lines, delimiter)
		for i, cells := range rows[:min(len(rows), headLines)] {
			if len(cells) < 2 || !expected && !onlyTitles(lines[:i], in.live) {
				continue
			}
			t := newTable(cells, delimiter, i+1)
			if s := in.claimant(func(f *format) bool { return f.claimsTable != nil && f.claimsTable(t) }); s != nil {
				return t, s
			}
		}
		if !mayBeWide {
			continue
		}
		if t := wideHeader(rows, delimiter, expected); t != nil && (wide == nil || len(t.keys) > len(wide.keys)) {
			wide = t
		}
	}
	if wide == nil && expected && len(lines) > 1 && bytes.ContainsAny(lines[0], delimiters) {
		in.doubt("it has no header row with numbers below it; the first row must name the columns")
	}
	if wide == nil || !in.enables(&csvFormat) {
		return nil, nil
	}
	return wide, in.claimant(func(f *format) bool { return f == &csvFormat })
}

func namedAsTable(name string) bool {
	name = strings.ToLower(name)
	for _, packed := range []string{".gz", ".zst", ".bz2"} {
		name = strings.TrimSuffix(name, packed)
	}
	return filepath.Ext(name) == ".csv" || filepath.Ext(name) == ".tsv"
}

// onlyTitles reports whether the lines above a header may be dropped without losing results.
func onlyTitles(lines [][]byte, live bool) bool {
	above := bytes.Join(lines, []byte("\n"))
	return len(bytes.TrimSpace(above)) == 0 || !live && !holdsMarks(above)
}

func holdsMarks(text []byte) bool {
	found := false
	search := scan.Search{Index: markIndex(), Wanted: formatOwners | trialOwner}
	_, _ = search.Run(bytes.NewReader(text), func(*scan.Line) scan.Next { // reading memory cannot fail
		found = true
		return scan.Stop
	})
	return found
}

// splitLines gives each line's cells, without the empty ones at its end.
func splitLines(lines [][]byte, delimiter rune) [][]string {
	rows := make([][]string, len(lines))
	for i, line := range lines {
		if !bytes.ContainsRune(line, delimiter) {
			rows[i] = []string{string(line)}
		} else if delimiter != '|' || !hasPrefix(line, "|") { // that is Markdown
			rows[i], _ = newCSVReader(line, delimiter).Read() // a line that cannot be read is no header
		}
		for j, cell := range rows[i] {
			rows[i][j] = strings.TrimSpace(cell)
		}
		for len(rows[i]) > 0 && rows[i][len(rows[i])-1] == "" {
			rows[i] = rows[i][:len(rows[i])-1]
		}
	}
	return rows
}

func newTable(headings []string, delimiter rune, line int) *table {
	t := &table{delimiter: delimiter, headings: headings, headerLine: line}
	for _, heading := range headings {
		t.keys = append(t.keys, strings.ToLower(heading))
	}
	return t
}

// wideHeader finds the row of words that stands above the first row with numbers. Where no table is
// expected, the rows below must fit it too.
func wideHeader(rows [][]string, delimiter rune, expected bool) *table {
	header, most := -1, 0
	for i, cells := range rows {
		filled := len(slices.DeleteFunc(slices.Clone(cells), isMissing))
		numeric := slices.ContainsFunc(cells, looksNumeric)
		switch {
		case !numeric && filled >= max(most, 1) && i < headLines:
			header, most = i, filled
		case numeric && header >= 0 && len(cells) <= len(rows[header]) && 2*len(cells) > len(rows[header]) && (most > 1 || onlyColumn(rows[header:])):
			if !expected && (most < 2 || !fit(rows[header], rows[i:])) {
				return nil
			}
			return newTable(rows[header], delimiter, header+1)
		}
	}
	return nil
}

func looksNumeric(cell string) bool {
	_, ok := splitQuantity(cell)
	return ok
}

func onlyColumn(rows [][]string) bool {
	return !strings.ContainsAny(strings.Join(rows[0], ""), delimiters) && !slices.ContainsFunc(rows, func(cells []string) bool { return len(cells) > 1 })
}

// fit reports whether nearly all rows are as wide as a header of short names.
func fit(header []string, rows [][]string) bool {
	const longestName = 60
	if slices.ContainsFunc(header, func(name string) bool { return len(name) > longestName || strings.ContainsAny(name, ":={") }) {
		return false
	}
	fitting, others := 0, 0
	for _, cells := range rows {
		if len(cells) > 1 && len(cells) <= len(header) {
			fitting++
		} else if len(cells) > 0 {
			others++
		}
	}
	return others <= fitting/4
}
