package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"steadybench/internal/result"
	"steadybench/internal/textfile"
)

// line returns the number of the current row's line.
func (t *table) line() int {
	line, _ := t.rows.FieldPos(0)
	return line + t.headerLine - 1
}

// quoted reports whether a cell of the current row stands in quotes, which make spaces and emptiness meant.
func (t *table) quoted(column int) bool {
	line, offset := t.rows.FieldPos(column)
	return hasPrefix(t.text[min(t.lineStarts[line-1]+offset-1, len(t.text)):], `"`)
}

// emptyText stands for a cell that is "" in quotes.
const emptyText = "\x00"

// eachRow calls visit with every row of data, as wide as the header. An error gets the row's line.
func (t *table) eachRow(visit func(cells []string) error) error {
	t.rows = newCSVReader(t.text, t.delimiter)
	for {
		cells, err := t.rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if cells, err = t.tidyRow(cells); cells != nil {
			err = visit(cells)
		}
		if err == nil {
			err = t.in.err
		}
		if err != nil {
			return lineError{t.line(), err}
		}
	}
}

// tidyRow returns nil for a row without data: an empty one, a remark, the header, or a cut last one.
func (t *table) tidyRow(cells []string) ([]string, error) {
	filled, width := 0, len(t.keys)
	for i, cell := range cells {
		if trimmed := strings.TrimSpace(cell); trimmed != cell && !t.quoted(i) {
			cell = trimmed
		}
		if cell != "" {
			filled++
		} else if t.quoted(i) {
			cell = emptyText
		}
		cells[i] = textfile.UnguardCell(cell)
	}
	for len(cells) > width && isMissing(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	atEnd := t.rows.InputOffset() == int64(len(t.text))
	switch {
	case filled == 0, t.isHeader(cells), strings.HasPrefix(cells[0], "#") && len(cells) != width:
		return nil, nil
	case len(cells) > width:
		return nil, fmt.Errorf("this row has %d cells and the header has %d; put quotes around a cell that holds %q",
			len(cells), width, t.delimiter)
	case len(cells) < width && strings.Contains(cells[len(cells)-1], "\n"):
		return nil, errors.New("a quote opens here and is never closed")
	case len(cells) < width && atEnd && !hasSuffix(t.text, "\n"):
		t.in.doubt(fmt.Sprintf("the last line, %d, is cut short, and was left out", t.line()))
		return nil, nil
	case t.isTotal(cells):
		t.in.doubt(fmt.Sprintf("line %d sums up the others, and was left out", t.line()))
		return nil, nil
	case filled == 1 && width > 2 && cells[0] != "" && !known(wholeNumber([]byte(cells[0]))):
		t.in.doubt(fmt.Sprintf("line %d holds no values, and was left out", t.line()))
		return nil, nil
	case len(cells) < width:
		t.in.doubt(fmt.Sprintf("line %d has %d cells and the header has %d; the last ones are taken to be empty", t.line(), len(cells), width))
		cells = append(cells, make([]string, width-len(cells))...)
	case atEnd && !t.in.live && endsInNumber(t.text):
		t.in.doubt(mayBeCutNote)
	}
	return cells, nil
}

// isTotal recognises the rows that spreadsheets add below a table. In our own exports, and where a
// row gives one value, "total" may be a name like any other.
func (t *table) isTotal(cells []string) bool {
	rest := t.text[t.rows.InputOffset():]
	if len(rest) > 4000 || !sumsUp(cells[0]) || t.has(result.ColumnRole) || isLong(t) && (t.keys[0] == "metric" || t.keys[0] == result.BenchmarkName) {
		return false
	}
	// Under these headings, "max" or "mean" is more likely the name of what was measured.
	if namesCases := slices.Contains([]string{result.BenchmarkName, "name", "op", "function"}, t.keys[0]); namesCases && !slices.Contains(totalWords, snake(cells[0])) {
		return false
	}
	for line := range bytes.Lines(rest) {
		label, _, _ := bytes.Cut(line, []byte(string(t.delimiter)))
		if len(bytes.Trim(line, delimiters+" \r\n")) > 0 && (!sumsUp(string(label)) || snake(string(label)) == snake(cells[0])) {
			return false
		}
	}
	return true
}

var (
	totalWords     = []string{"total", "totals", "grand_total", "average"}
	statisticWords = []string{"avg", "mean", "median", "geomean", "sum", "min", "max", "std", "sd", "stdev", "stddev", "std_dev"}
)

func sumsUp(label string) bool {
	return slices.Contains(totalWords, snake(label)) || slices.Contains(statisticWords, snake(label))
}

func (t *table) isHeader(cells []string) bool {
	return t.line() == t.headerLine || t.line() == t.unitsLine || slices.EqualFunc(cells, t.headings, func(cell, heading string) bool {
		return strings.TrimPrefix(cell, "\ufeff") == heading
	})
}

// fields names the cells of a row.
func (t *table) fields(cells []string) result.Params {
	fields := zip(t.keys, cells)
	for i := range fields {
		fields[i].Name = fieldName(fields[i].Name)
		if fields[i].Value = strings.TrimSpace(fields[i].Value); fields[i].Value == emptyText {
			fields[i].Value = ""
		}
	}
	return fields
}

// isMissing reports whether a cell is one of the ways to write "no value".
func isMissing(cell string) bool {
	if cell != "" && isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(strings.Trim(cell, "[] ")) {
	case "", emptyText, "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "#div/0!", "#value!", "#num!", "nan", "-nan", "null", "none", "nil",
		`\n`, "inf", "-inf", "+inf", "infinity", "not supported":
		return true
	}
	return false
}
