package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"steadybench/internal/git"
	"steadybench/internal/result"
)

// widestSide is how long a side's label may be to serve as its column's title.
const widestSide = 16

// verdictView lays out comparisons. Along a parameter, its value is a column like any other; the
// first value, which all are set against, heads the column of the base.
type verdictView struct {
	comparisons []result.Comparison
	labels      labels
	by          string
	base, next  string // the sides' labels, where all rows share them
}

func newVerdictView(comparisons []result.Comparison) verdictView {
	first := comparisons[0]
	view := verdictView{comparisons: comparisons, labels: labelCases(comparedCases(comparisons))}
	if first.By != nil {
		view.by = *first.By
	}
	if !slices.ContainsFunc(comparisons, func(c result.Comparison) bool { return c.Base.Label != first.Base.Label }) {
		view.base = git.Short(first.Base.Label)
	}
	if !slices.ContainsFunc(comparisons, func(c result.Comparison) bool { return c.New.Label != first.New.Label }) {
		view.next = git.Short(first.New.Label)
	}
	if view.by == "" {
		view.base, view.next = withoutSharedFolder(view.base, view.next)
	}
	view.labels.shared.Params = view.labels.shared.Params.Without(view.by)
	if view.by == result.BenchmarkName {
		view.labels.shared.Benchmark = ""
	}
	return view
}

// withoutSharedFolder shortens the names of two files to what sets them apart.
func withoutSharedFolder(a, b string) (shortA, shortB string) {
	for {
		folder, restA, _ := strings.Cut(a, "/")
		restB, shared := strings.CutPrefix(b, folder+"/")
		if !shared || restA == "" || restB == "" || strings.HasPrefix(a, "@") {
			return a, b
		}
		a, b = restA, restB
	}
}

// sideName words one value of what is compared along, or a source's label.
func (view verdictView) sideName(label string) string {
	if view.by == "" || view.by == result.BenchmarkName {
		return label
	}
	return view.by + "=" + label
}

func (view verdictView) heading() string {
	base, next := "the first", "each value of "+view.by
	if view.base != "" {
		base = view.sideName(view.base)
	}
	if view.next != "" {
		next = view.sideName(view.next)
	}
	if view.by == result.BenchmarkName && view.next == "" {
		next = "each benchmark"
	}
	names := Shorten([]string{Plain(next), Plain(base)}, widestNamedCase)
	parts := []string{names[0] + " against " + names[1], view.runs()}
	first := view.comparisons[0]
	if !slices.ContainsFunc(view.comparisons, func(c result.Comparison) bool { return c.MarginPct != first.MarginPct }) {
		parts = append(parts, "margin "+marginText(first))
	}
	return view.labels.heading(strings.Join(parts, " · "))
}

// runs says how much evidence there is.
func (view verdictView) runs() string {
	span := func(of func(result.Comparison) int, noun string) string {
		least, most := math.MaxInt, 0
		for _, c := range view.comparisons {
			least, most = min(least, of(c)), max(most, of(c))
		}
		if least == most {
			return Count(most, noun)
		}
		return fmt.Sprintf("%d to %s", least, Count(most, noun))
	}
	base := span(func(c result.Comparison) int { return c.Base.Runs }, "run")
	next := span(func(c result.Comparison) int { return c.New.Runs }, "run")
	switch {
	case view.comparisons[0].Base.Experiments > 0:
		return next + " against " + span(func(c result.Comparison) int { return c.Base.Experiments }, "experiment")
	case base != next:
		return next + " against " + base
	case !slices.ContainsFunc(view.comparisons, func(c result.Comparison) bool { return !c.Paired }):
		return next + " a side, paired"
	}
	return next + " a side"
}

// writeTables gives each metric a table, unless there is only one case: its metrics are then rows.
func (view verdictView) writeTables(p *page, geomeans []result.Geomean) {
	if len(view.labels.varying) == 0 {
		p.beside(view.labels, comparedCases(view.comparisons), view.figures(view.comparisons, true))
		return
	}
	var metrics []string
	rows := map[string][]result.Comparison{}
	for _, c := range view.comparisons {
		if rows[c.Metric] == nil {
			metrics = append(metrics, c.Metric)
		}
		rows[c.Metric] = append(rows[c.Metric], c)
	}
	for _, metric := range metrics {
		title := metric
		if better := rows[metric][0].Better; better != "" {
			title += fmt.Sprintf(" (%s is better)", better)
		}
		p.paragraph(Normal, title)
		p.started = p.markdown() // in text, the title sits right on its table
		p.beside(view.labels, comparedCases(rows[metric]), view.figures(rows[metric], false), view.geomeanLines(geomeans, metric)...)
	}
}

// figures is the part of a table that follows the cases.
func (view verdictView) figures(rows []result.Comparison, withMetric bool) Table {
	titles := []string{"base", "new"}
	if base, next := Plain(view.sideName(view.base)), Plain(view.sideName(view.next)); view.base != "" && Width(base) <= widestSide && base != next {
		if view.next == "" {
			titles[0] = base
		} else if Width(next) <= widestSide {
			titles = []string{base, next}
		}
	}
	t := Table{Columns: []Column{
		{Title: titles[0], Right: true}, {Title: titles[1], Right: true}, {Title: "change", Right: true},
		{Title: "95% interval", Right: true}, {Title: "verdict"},
	}}
	for _, c := range rows {
		base, next := sideTexts(c.Base.Mean, c.New.Mean, c.Unit)
		row := append(Cells(base, next, changeText(c), intervalText(c.CIPct)), verdictCell(c))
		if view.base == "" {
			row = slices.Insert(row, 0, Cell{Text: git.Short(c.Base.Label)})
		}
		if withMetric {
			row = slices.Insert(row, 0, Cell{Text: strings.TrimSpace(c.Metric + " " + arrows[c.Better])})
		}
		t.Rows = append(t.Rows, row)
	}
	if view.base == "" {
		t.Columns = slices.Insert(t.Columns, 0, Column{Title: "against"})
	}
	if withMetric {
		t.Columns = slices.Insert(t.Columns, 0, Column{Title: "metric"})
	}
	return t
}

// geomeanLines sums up a metric where more than one case went into it.
func (view verdictView) geomeanLines(geomeans []result.Geomean, metric string) []string {
	var lines []string
	for _, g := range geomeans {
		if g.Metric != metric || g.Cases < 2 {
			continue
		}
		line := "geometric mean over " + Count(g.Cases, "case")
		if g.LeftOut > 0 {
			line += fmt.Sprintf(" (%d left out)", g.LeftOut)
		}
		if view.next == "" {
			line += ", " + view.sideName(git.Short(g.New.Label))
		}
		base, next := sideTexts(g.Base.Mean, g.New.Mean, g.Unit)
		lines = append(lines, fmt.Sprintf("%s: %s → %s, %s", line, base, next, Percent(g.ChangePct)))
	}
	return lines
}
