package render

import (
	"slices"

	"steadybench/internal/result"
)

// comfortableLabels is the share of the width that long labels keep when a sheet is split anyway.
const comfortableLabels = 0.6

// block is one column of a sheet, with a cell for every row.
type block struct {
	Column
	cells []Cell
	// optional blocks are shown only where there is room beside the others.
	optional bool
}

func (b block) width() int {
	t := Table{Rows: make([][]Cell, len(b.cells))}
	t.add(b)
	return t.Width() + columnGap
}

func (t *Table) add(b block) {
	t.Columns = append(slices.Clip(t.Columns), b.Column)
	for i := range t.Rows {
		t.Rows[i] = append(slices.Clip(t.Rows[i]), b.cells[i])
	}
}

// sheet is a table of any width. It prints as several where it must, each with the labels again.
type sheet struct {
	labels labels
	cases  []result.Case // one for each row
	keys   []block       // more labels, which are never shortened
	blocks []block
}

// write prints the sheet, and returns the titles of the optional blocks that had no room.
func (s *sheet) write(p *page) (leftOut []string) {
	if p.markdown() {
		p.table(withBlocks(s.withKeys(s.labels.table(s.cases)), s.blocks))
		return nil
	}
	left, legend := s.fitLabels(p.style.Columns())
	room := p.style.Columns() - left.Width()
	var parts [][]block
	used := 0
	for _, b := range s.blocks {
		width := b.width()
		switch {
		case len(parts) > 0 && used+width <= room:
			parts[len(parts)-1] = append(parts[len(parts)-1], b)
			used += width
		case b.optional:
			leftOut = append(leftOut, b.Title)
		default:
			parts, used = append(parts, []block{b}), width
		}
	}
	for _, part := range parts {
		p.table(withBlocks(left, part))
	}
	p.paragraph(Normal, legend...)
	return leftOut
}

// fitLabels leaves room for every block if that costs the labels little, else for the widest.
func (s *sheet) fitLabels(width int) (Table, []string) {
	widest, total := 0, 0
	for _, b := range s.blocks {
		if !b.optional {
			widest, total = max(widest, b.width()), total+b.width()
		}
	}
	room := min(width-widest, max(width-total, int(comfortableLabels*float64(width))))
	left := s.withKeys(s.labels.table(s.cases))
	columns := make([]int, len(s.labels.varying))
	for i := range columns {
		columns[i] = i
	}
	legend := left.Fit(room, columns...)
	if left.Width() > width-widest && len(columns) > 1 {
		left = s.withKeys(s.labels.merged(s.cases))
		legend = left.Fit(room, 0)
	}
	return left, legend
}

func (s *sheet) withKeys(t Table) Table {
	for _, key := range s.keys {
		t.add(key)
	}
	return t
}

// withBlocks leaves out the rows for which the blocks have nothing.
func withBlocks(left Table, blocks []block) *Table {
	t := &Table{Columns: slices.Clone(left.Columns)}
	for _, b := range blocks {
		t.Columns = append(t.Columns, b.Column)
	}
	for i, row := range left.Rows {
		if slices.ContainsFunc(blocks, func(b block) bool { return !b.optional && b.cells[i].Text != "" }) {
			row = slices.Clone(row)
			for _, b := range blocks {
				row = append(row, b.cells[i])
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}
