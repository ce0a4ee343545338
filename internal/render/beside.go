package render

import (
	"strings"

	"steadybench/internal/result"
)

// beside writes a table of figures, each row after what sets its case apart, and then any lines
// that belong to it. As text it is fitted to the page.
func (p *page) beside(l labels, cases []result.Case, figures Table, below ...string) {
	t := l.table(cases)
	if !p.markdown() {
		width := p.style.Columns()
		if len(t.Columns) > 0 {
			var caption string
			var legend []string
			t, caption, legend = l.fit(cases, width-figures.Width()-columnGap)
			below = append(append(below, caption), legend...)
			width -= t.Width() + columnGap
		}
		if !figures.Columns[0].Right {
			below = append(below, figures.Fit(width, 0)...)
		}
	}
	t.join(figures)
	p.table(&t)
	p.started = p.markdown() // in text, the lines sit right under their table
	p.paragraph(Normal, below...)
	p.started = true
}

// fit is table within a width. Where the columns' titles take too much of it, the values share one
// column, which the caption explains.
func (l labels) fit(cases []result.Case, width int) (t Table, caption string, legend []string) {
	t = l.table(cases)
	all := make([]int, len(t.Columns))
	for i := range all {
		all[i] = i
	}
	if legend = t.Fit(width, all...); t.Width() <= width || len(all) < 2 {
		return t, "", legend
	}
	t = Table{Columns: []Column{{Title: "case"}}}
	for _, c := range cases {
		values := make([]string, len(l.varying))
		for i, name := range l.varying {
			values[i] = shownValue(c, name)
		}
		t.Rows = append(t.Rows, Cells(strings.Join(values, ", ")))
	}
	return t, "case: " + strings.Join(l.varying, ", "), t.Fit(width, 0)
}

// join adds the columns of a table that has as many rows.
func (t *Table) join(right Table) {
	t.Columns = append(t.Columns, right.Columns...)
	for i := range t.Rows {
		t.Rows[i] = append(t.Rows[i], right.Rows[i]...)
	}
}
