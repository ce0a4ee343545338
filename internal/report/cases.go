package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"steadybench/internal/report/chart"
	"steadybench/internal/report/page"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

// mostTips is how many runs of a chart get a tooltip each. Beyond it, they are still all drawn.
const mostTips = 1500

func (r *report) caseCharts() page.Section {
	return page.Section{ID: "cases", Title: "Cases", Blocks: r.perMetric(3, r.metrics, func(m *metric) []page.Block {
		return []page.Block{r.dotChart(m)}
	})}
}

func (r *report) dotChart(m *metric) page.Table {
	rows := firstOf(m.rows, r.limits.rows)
	axis := chart.Fitted(m.axisTitle(), m.extent(rows, true))
	runs, hasInterval := 0, false
	for _, row := range rows {
		runs, hasInterval = runs+row.Runs, hasInterval || row.CI != nil
	}
	table := page.Table{
		Title: m.name, Subtitle: directionText(m.better), Keys: chart.RunKeys(hasInterval),
		Columns: []page.Column{
			{Name: "Case"}, {Axis: &axis}, m.scale.column("Mean", page.Numeric),
			m.scale.column("± sd", page.Secondary), {Name: "Runs", Layout: page.Secondary},
		},
		Note: leftOut(len(m.rows), len(rows), "case"),
	}
	for _, row := range rows {
		var strip page.Cell
		if row.Runs > 0 {
			strip = m.runStrip(axis, row, runs <= mostTips)
		}
		table.Rows = append(table.Rows, []page.Cell{{Text: row.label}, strip, m.meanCell(row), m.spreadCell(row), runsCell(row.Runs, row.Failed)})
	}
	return table
}

// extent covers the rows' means, their intervals as far as is useful, and their runs if asked.
func (m *metric) extent(rows []row, withRuns bool) chart.Extent {
	var core chart.Extent
	for _, row := range rows {
		core.Add(m.scale.of(float64(row.Mean)))
		if withRuns {
			core.Add(m.scale.of(float64(row.Min)), m.scale.of(float64(row.Max)))
		}
	}
	extent := core
	for _, row := range rows {
		extent.AddNear(core, m.scale.interval(row.CI))
	}
	return extent
}

func (m *metric) runStrip(axis chart.Axis, row row, withTips bool) page.Cell {
	values := make([]float64, len(row.Values))
	for i, v := range row.Values {
		values[i] = m.scale.of(v)
	}
	var tip func(int) string
	if withTips {
		tip = func(i int) string { return m.scale.text(row.Values[i]) + "\n" + runName(row, i) }
	}
	mean := chart.Estimate{Value: m.scale.of(float64(row.Mean)), Interval: m.scale.interval(row.CI), Tip: m.tip(row)}
	return page.Cell{Strip: axis.Runs(mean, values, tip)}
}

func runName(row row, i int) string {
	e := row.sample.Observations[i].Execution
	name := "run " + strconv.Itoa(cmp.Or(e.Round, i+1))
	if e.Throttled {
		name += ", throttled"
	}
	return name
}

func (m *metric) meanCell(row row) page.Cell {
	cell := m.scale.cell(row.Mean)
	if row.Best {
		cell.Tone = page.Best
	} else if row.Runs == 0 && row.Failed > 0 {
		cell.Text, cell.Tone = "failed", page.Bad
	}
	return cell
}

// spreadCell falls back on the spread that a tool reported for its own repetitions.
func (m *metric) spreadCell(row row) page.Cell {
	sd, detail := row.SD, ""
	if row.Repeated != nil {
		sd, detail = row.Repeated.SD, "in the run"
	}
	cell := m.scale.cell(sd)
	if cell.Detail = detail; !m.scale.wide {
		cell.Text = unit.Digits(m.scale.of(float64(sd)), 2)
	}
	return cell
}

func runsCell(good, failed int) page.Cell {
	cell := page.Number(float64(good), strconv.Itoa(good))
	if failed > 0 {
		cell.Detail = fmt.Sprintf("+ %d failed", failed)
	}
	return cell
}

// numbers is every case's means side by side.
func (r *report) numbers() page.Section {
	section := page.Section{ID: "table", Title: "Table"}
	if len(r.metrics) == 0 {
		return section
	}
	metrics, cases := firstOf(r.metrics, 4*r.limits.metrics), firstOf(r.cases, r.limits.rows)
	names := r.names
	if len(names) == 0 {
		names = namer{{name: result.BenchmarkName}}
	}
	table := page.Table{
		Title: "Means of every case", Subtitle: "A star marks a metric's best mean.",
		Note: cmp.Or(leftOut(len(r.cases), len(cases), "case"), leftOut(len(r.metrics), len(metrics), "metric")),
	}
	for _, d := range names {
		table.Columns = append(table.Columns, page.Column{Name: d.name})
	}
	for _, m := range metrics {
		table.Columns = append(table.Columns, m.scale.column(m.name, page.Numeric))
	}
	for _, rows := range cases {
		table.Rows = append(table.Rows, append(parameterCells(names, rows[0].Case), meanCells(metrics, rows)...))
	}
	section.Blocks = withNote([]page.Block{table}, r.downloadNote())
	return section
}

func parameterCells(names namer, c result.Case) []page.Cell {
	cells := make([]page.Cell, len(names))
	for i, d := range names {
		value, _ := c.Lookup(d.name)
		cells[i].Text = displayValue(d.name, value)
		if number, ok := unit.ParseDecimal(value); ok {
			cells[i] = page.Number(number, cells[i].Text)
		}
	}
	return cells
}

func meanCells(metrics []*metric, rows []row) []page.Cell {
	cells := make([]page.Cell, len(metrics))
	for i, m := range metrics {
		cells[i] = m.scale.cell(result.Missing())
		if at := slices.IndexFunc(rows, m.holds); at >= 0 {
			cells[i] = m.meanCell(rows[at])
		}
	}
	return cells
}

func (m *metric) holds(row row) bool {
	return row.Metric == m.name && row.Unit == m.unit && row.Better == m.better
}
