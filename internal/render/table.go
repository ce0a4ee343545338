package render

import (
	"bufio"
	"io"
	"slices"
	"strings"
)

// Column heads a Table's column.
type Column struct {
	Title string
	Unit  string // under the title in text, and after it elsewhere
	Right bool   // aligned to the right, as numbers are
}

// Cell is any text; the writers escape it.
type Cell struct {
	Text string
	Tone Tone
}

// Cells makes a row without tones.
func Cells(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// Table is rows of text, each with one cell per column.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

const columnGap = 2

// Write prints the table as Markdown, as CSV, or for any other format as aligned text.
func (t *Table) Write(w io.Writer, format Format, style Style) error {
	out := bufio.NewWriter(w)
	switch format {
	case FormatMarkdown:
		t.writeMarkdown(out)
	case FormatCSV:
		t.writeCSV(out)
	default:
		t.writeText(out, style)
	}
	return out.Flush()
}

// Width returns how many columns of a terminal the table takes as text.
func (t *Table) Width() int {
	total := columnGap * (len(t.Columns) - 1)
	for i := range t.Columns {
		total += t.columnWidth(i)
	}
	return total
}

func (t *Table) columnWidth(i int) int {
	width := max(Width(Plain(t.Columns[i].Title)), Width(Plain(t.Columns[i].Unit)))
	for _, row := range t.Rows {
		width = max(width, Width(Plain(row[i].Text)))
	}
	return width
}

func (t *Table) writeText(out *bufio.Writer, style Style) {
	widths := make([]int, len(t.Columns))
	titles, units := make([]Cell, len(t.Columns)), make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		widths[i] = t.columnWidth(i)
		titles[i], units[i] = Cell{column.Title, Strong}, Cell{column.Unit, Faint}
	}
	head := [][]Cell{titles}
	if slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Unit != "" }) {
		head = append(head, units)
	}
	for _, row := range slices.Concat(head, t.Rows) {
		owed := 0 // spaces are written only once text follows them
		for i, cell := range row {
			text := Plain(cell.Text)
			if t.Columns[i].Right {
				owed += widths[i] - Width(text)
			}
			shown := strings.TrimRight(text, " ")
			if shown != "" {
				out.WriteString(spaces(owed) + style.Paint(cell.Tone, shown))
				owed = 0
			}
			owed += len(text) - len(shown) + columnGap
			if !t.Columns[i].Right {
				owed += widths[i] - Width(text)
			}
		}
		out.WriteByte('\n')
	}
}

func (c Column) heading() string {
	if unit := strings.TrimSpace(c.Unit); unit != "" {
		return strings.TrimSpace(c.Title) + " (" + unit + ")"
	}
	return c.Title
}

func (t *Table) writeMarkdown(out *bufio.Writer) {
	titles, rules := make([]string, len(t.Columns)), make([]string, len(t.Columns))
	for i, column := range t.Columns {
		titles[i], rules[i] = markdownCell(Cell{Text: column.heading()}), ":--"
		if column.Right {
			rules[i] = "--:"
		}
	}
	writeRow := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	writeRow(titles)
	writeRow(rules)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = markdownCell(cell)
		}
		writeRow(cells)
	}
}

func markdownCell(cell Cell) string {
	text := strings.Join(strings.Fields(Markdown(cell.Text)), " ")
	if text != "" && (cell.Tone == Strong || cell.Tone == Good || cell.Tone == Bad) {
		return "**" + text + "**"
	}
	return text
}

func (t *Table) writeCSV(out *bufio.Writer) {
	fields := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		fields[i] = csvField(column.heading())
	}
	out.WriteString(strings.Join(fields, ",") + "\n")
	for _, row := range t.Rows {
		for i, cell := range row {
			fields[i] = csvField(cell.Text)
		}
		out.WriteString(strings.Join(fields, ",") + "\n")
	}
}
