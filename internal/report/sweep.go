package report

import (
	"cmp"
	"html/template"
	"slices"

	"steadybench/internal/report/chart"
	"steadybench/internal/report/page"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

func (r *report) sweeps() page.Section {
	judged := slices.DeleteFunc(slices.Clone(r.metrics), func(m *metric) bool { return !m.judged })
	blocks := r.perMetric(3, judged, func(m *metric) []page.Block {
		dims := independentDimensions(m.rows, r.comparedParameter())
		return append(r.lineCharts(m, dims), r.heatMaps(m, dims)...)
	})
	return page.Section{ID: "sweep", Title: "Sweep", Blocks: append(blocks, r.effects()...)}
}

// effects says which parameters matter, where there are several to choose among.
func (r *report) effects() []page.Block {
	effects := r.Sweep.Effects
	known := slices.ContainsFunc(effects, func(e result.Effect) bool { return e.Weight != result.Unclear })
	if !known || len(distinct(effects, func(e result.Effect) string { return e.Param })) < 2 {
		return nil
	}
	tones := map[result.Weight]page.Tone{result.Matters: page.Caution, result.Negligible: page.Neutral, result.Unclear: page.Unsure}
	table := page.Table{
		Title: "Which parameters matter", Subtitle: "Each one's largest effect, all else being equal.",
		Columns: []page.Column{{Name: "Parameter"}, {Name: "Verdict"}, {Name: "Metric"}, {Name: "Step"}, {Name: "Change", Layout: page.Numeric}},
	}
	for _, e := range effects {
		table.Rows = append(table.Rows, []page.Cell{
			{Text: e.Param}, {Text: string(e.Weight), Tone: tones[e.Weight]}, {Text: e.Metric},
			{Text: displayValue(e.Param, e.From) + " → " + displayValue(e.Param, e.To)},
			page.Number(float64(e.ChangePct), percentText(float64(e.ChangePct))),
		})
	}
	return []page.Block{table}
}

func (r *report) comparedParameter() string {
	if len(r.Experiments) == 0 {
		return ""
	}
	return r.Experiments[len(r.Experiments)-1].By
}

// independentDimensions lists what varies among the rows, the best for an axis first, and without
// what merely follows from an earlier one, as a mask follows a number of threads.
func independentDimensions(rows []row, preferred string) namer {
	dims := newNamer(rows, func(row row) result.Case { return row.Case })
	rank := func(d dimension) int {
		switch {
		case d.ticks() == nil:
			return 0
		case d.name == preferred && len(d.values) > 2:
			return len(rows) + 1
		}
		return len(d.values)
	}
	slices.SortStableFunc(dims, func(a, b dimension) int { return rank(b) - rank(a) })
	var kept namer
	for _, d := range dims {
		follows := func(leader dimension) bool {
			return len(groupRows(rows, namer{leader})) == len(groupRows(rows, namer{leader, d}))
		}
		if !slices.ContainsFunc(kept, follows) {
			kept = append(kept, d)
		}
	}
	return kept
}

func groupRows(rows []row, by namer) [][]row {
	return groupBy(rows, func(row row) string { return by.key(row.Case) })
}

// ticks returns the values in rising order if they are quantities, and not names or a 0/1 switch.
func (d dimension) ticks() []chart.Tick {
	var ticks []chart.Tick
	for _, value := range d.values {
		at, ok := unit.ParseDecimal(value)
		if !ok || d.name == result.CommitName || d.name == result.BenchmarkName {
			return nil
		}
		ticks = append(ticks, chart.Tick{At: at, Label: value})
	}
	slices.SortFunc(ticks, func(a, b chart.Tick) int { return cmp.Compare(a.At, b.At) })
	if len(ticks) < 2 || len(ticks) == 2 && ticks[0].At == 0 && ticks[1].At == 1 {
		return nil
	}
	return ticks
}

// sweepAxis is logarithmic for values that grow by factors, as 1, 4, 16, 64 do.
func sweepAxis(d dimension) chart.Axis {
	ticks := d.ticks()
	first, middle, last := ticks[0].At, ticks[(len(ticks)-1)/2].At, ticks[len(ticks)-1].At
	for i, tick := range ticks {
		if len(tick.Label) > 5 {
			ticks[i].Label = chart.Compact(tick.At)
		}
	}
	return chart.Over(d.name, ticks, first > 0 && last >= 16*first && middle < last/3 && len(ticks) > 2)
}

// lineCharts draws the metric over its first numeric parameter: a line for each setting of the
// others, spread over several charts where one would be a tangle.
func (r *report) lineCharts(m *metric, dims namer) []page.Block {
	if len(dims) == 0 || dims[0].ticks() == nil {
		return nil
	}
	x := dims[0]
	rows := havingAll(m.rows, namer{x})
	var lineDims, panelDims namer
	for _, d := range dims[1:] {
		if wider := append(slices.Clone(lineDims), d); len(groupRows(rows, wider)) <= chart.Styles {
			lineDims = wider
		} else {
			panelDims = append(panelDims, d)
		}
	}
	styles := map[string]chart.Style{}
	for i, line := range groupRows(rows, lineDims) {
		styles[lineDims.key(line[0].Case)] = chart.Nth(i)
	}
	plot := chart.Plot{Name: m.name + " over " + x.name, X: sweepAxis(x), Y: chart.Fitted(m.axisTitle(), m.extent(rows, false)), Height: 220}
	return r.panels(groupRows(rows, panelDims), func(panel []row) page.Figure {
		figure := page.Figure{Title: plot.Name, Subtitle: sentences(sentence(panelDims.describe(panel[0].Case)), directionText(m.better))}
		plot.Series = nil
		lines := groupRows(panel, lineDims)
		for i, line := range lines {
			style := styles[lineDims.key(line[0].Case)]
			series := m.line(style, x.name, line)
			if hasIntervals(panel) {
				series.Nudge = (float64(i) - float64(len(lines)-1)/2) * min(0.016, 0.05/float64(len(lines)))
			}
			plot.Series = append(plot.Series, series)
			if len(lineDims) > 0 {
				figure.Keys = append(figure.Keys, chart.LineKey(style, lineDims.label(line[0].Case)))
			}
		}
		if hasIntervals(panel) {
			figure.Note = "Marks are means, and the bars behind them 95% intervals."
		}
		figure.Note = sentences(figure.Note, gapsIn(panel))
		figure.Charts = []template.HTML{plot.SVG()}
		return figure
	})
}

// gapsIn names the cases that a line has no mark for.
func gapsIn(rows []row) string {
	failed := slices.DeleteFunc(slices.Clone(rows), func(row row) bool { return row.Runs > 0 || row.Failed == 0 })
	if len(failed) == 0 {
		return ""
	}
	return "Every run failed for " + nameSome(distinct(failed, func(row row) string { return row.label }), 3) + "."
}

func hasIntervals(rows []row) bool {
	return slices.ContainsFunc(rows, func(row row) bool { return row.CI != nil })
}

// panels draws a figure for each group, within the limit. The group with the best case comes first
// where some must be left out.
func (r *report) panels(groups [][]row, draw func([]row) page.Figure) []page.Block {
	most := max(1, r.limits.charts/2)
	hasBest := func(rows []row) bool { return slices.ContainsFunc(rows, func(row row) bool { return row.Best }) }
	if best := slices.IndexFunc(groups, hasBest); best >= most {
		groups[0], groups[best] = groups[best], groups[0]
	}
	var blocks []page.Block
	for i, group := range firstOf(groups, most) {
		figure := draw(group)
		if i == most-1 {
			figure.Note = sentences(figure.Note, leftOut(len(groups), most, "chart"))
		}
		blocks = append(blocks, figure)
	}
	return blocks
}

func (m *metric) line(style chart.Style, parameter string, rows []row) chart.Series {
	points := make([]chart.Point, len(rows))
	for i, row := range rows {
		value, _ := row.Lookup(parameter)
		x, _ := unit.ParseDecimal(value) // its dimension has ticks
		points[i] = chart.Point{X: x, Y: m.scale.of(float64(row.Mean)), Interval: m.scale.interval(row.CI), Tip: m.tip(row)}
	}
	slices.SortStableFunc(points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	if len(points) <= 40 {
		return chart.Series{Style: style, Line: points, Marks: points}
	}
	return chart.Series{Style: style, Line: chart.Sparse(points, 300), Spots: chart.Sparse(points, 60)}
}

// havingAll keeps the rows that have a value for each of the dimensions.
func havingAll(rows []row, dims namer) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(row row) bool {
		return slices.ContainsFunc(dims, func(d dimension) bool {
			_, ok := row.Lookup(d.name)
			return !ok
		})
	})
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return text + "."
}
