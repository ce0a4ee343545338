package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"steadybench/internal/analyze"
	"steadybench/internal/result"
)

const mostOffered = 8

func (r *Results) writeSummary(p *page) {
	all := r.rows()
	rows := slices.DeleteFunc(slices.Clone(all), func(row row) bool { return len(row.headline()) == 0 })
	if len(rows) == 0 {
		rows = all
	}
	if len(rows) == 0 {
		return
	}
	labels := labelCases(casesOf(rows))
	remark, runs := countRuns(rows)
	p.paragraph(Strong, labels.heading(remark))
	var shown []*result.Summary
	if len(rows) == 1 {
		shown = writeOneCase(p, rows[0])
	} else {
		shown = writeCases(p, rows, &sheet{labels: labels, cases: casesOf(rows), keys: runs})
	}
	p.paragraph(Faint, summaryLegend(shown), r.offer(shown))
	r.writeFailures(p, all)
}

// countRuns words the number of runs once where all rows agree, and otherwise gives it a column.
func countRuns(rows []row) (remark string, column []block) {
	b := block{Column: Column{Title: "runs"}}
	for _, row := range rows {
		good, failed := row.runs()
		cell := Cell{Text: strconv.Itoa(good)}
		if trouble := row.trouble(); failed > 0 {
			cell = Cell{fmt.Sprintf("%d (%s)", good, trouble), Bad}
		} else if trouble != "" {
			cell = Cell{fmt.Sprintf("%d (%s)", good, trouble), Warning}
		}
		b.cells = append(b.cells, cell)
	}
	good, failed := rows[0].runs()
	switch {
	case len(rows) == 1 && failed > 0:
		return Count(good, "good run") + ", " + rows[0].trouble(), nil
	case len(rows) == 1 && rows[0].trouble() != "":
		return Count(good, "run") + ", " + rows[0].trouble(), nil
	case len(rows) == 1:
		return Count(good, "run"), nil
	case rows[0].trouble() == "" && !slices.ContainsFunc(b.cells, func(c Cell) bool { return c != b.cells[0] }):
		return Count(good, "run") + " each", nil
	}
	return "", []block{b}
}

// trouble counts the row's runs that were throttled, which are among the good ones, and those that failed.
func (r row) trouble() string {
	throttled := map[*result.Execution]bool{}
	for i := range r.samples {
		for _, o := range r.samples[i].Observations {
			if o.Execution.Throttled {
				throttled[o.Execution] = true
			}
		}
	}
	var counts []string
	if len(throttled) > 0 {
		counts = append(counts, fmt.Sprintf("%d throttled", len(throttled)))
	}
	if _, failed := r.runs(); failed > 0 {
		counts = append(counts, fmt.Sprintf("%d failed", failed))
	}
	return strings.Join(counts, ", ")
}

// writeCases prints a row per case and a column per metric, and returns the summaries shown.
func writeCases(p *page, rows []row, s *sheet) []*result.Summary {
	var metrics []*result.Summary
	for _, row := range rows {
		metrics = addMetrics(metrics, row.headline()...)
	}
	if len(metrics) == 0 {
		metrics = everyMetric(rows, func(*result.Summary) bool { return true })
	}
	required := len(metrics)
	metrics = addMetrics(metrics, everyMetric(rows, func(s *result.Summary) bool { return s.Role == result.Clock })...)
	var shown []*result.Summary
	for i, metric := range metrics {
		column := make([]*result.Summary, len(rows))
		for j, row := range rows {
			if column[j] = row.find(metric.Metric, metric.Unit); column[j] != nil {
				shown = append(shown, column[j])
			}
		}
		b := metricBlock(metric, column, p.markdown())
		b.optional = i >= required
		s.blocks = append(s.blocks, b)
	}
	leftOut := s.write(p)
	return slices.DeleteFunc(shown, func(s *result.Summary) bool { return slices.Contains(leftOut, s.Metric) })
}

// addMetrics keeps one summary to stand for each metric and unit.
func addMetrics(metrics []*result.Summary, more ...*result.Summary) []*result.Summary {
	for _, s := range more {
		if !slices.ContainsFunc(metrics, func(m *result.Summary) bool { return m.Metric == s.Metric && m.Unit == s.Unit }) {
			metrics = append(metrics, s)
		}
	}
	return metrics
}

// everyMetric lists the wanted metrics of any row, by role.
func everyMetric(rows []row, wanted func(*result.Summary) bool) []*result.Summary {
	var metrics []*result.Summary
	for _, row := range rows {
		for i := range row.summaries {
			if s := &row.summaries[i]; wanted(s) {
				metrics = addMetrics(metrics, s)
			}
		}
	}
	slices.SortStableFunc(metrics, func(a, b *result.Summary) int { return analyze.CompareRoles(a.Role, b.Role) })
	return metrics
}

// writeOneCase turns the table on its side, where there is room for every metric but the sensors.
func writeOneCase(p *page, only row) []*result.Summary {
	var f figures
	var units []string
	manyReadings := false
	for i := range only.summaries {
		if s := &only.summaries[i]; s.Runs > 0 && (s.Judged || s.Role != result.Sensor) {
			sc := scaleFor(s.Unit, s)
			f.add(s, sc)
			units = append(units, strings.TrimSpace(sc.unit+" "+arrows[s.Better]))
			manyReadings = manyReadings || s.Readings > s.Runs
		}
	}
	if len(f.summaries) == 0 {
		return nil
	}
	t := Table{Columns: []Column{{Title: "metric"}, {Title: "value", Right: p.markdown()}, {Title: "unit"}}}
	if manyReadings {
		t.Columns = append(t.Columns, Column{Title: "readings", Right: true})
	}
	for i, value := range f.cells(!p.markdown()) {
		name := Cell{Text: f.summaries[i].Metric}
		if f.summaries[i].Judged {
			name.Tone = Strong
		}
		cells := []Cell{name, value, {Text: units[i]}, {Text: strconv.Itoa(f.summaries[i].Readings)}}
		t.Rows = append(t.Rows, cells[:len(t.Columns)])
	}
	var legend []string
	if !p.markdown() {
		legend = t.Fit(p.style.Columns(), 0)
	}
	p.table(&t)
	p.paragraph(Normal, legend...)
	return f.summaries
}

// offer names the metrics that were measured and are not shown.
func (r *Results) offer(shown []*result.Summary) string {
	seen := map[string]bool{}
	for _, s := range shown {
		seen[s.Metric] = true
	}
	var names []string
	for i := range r.Results {
		if s := &r.Results[i]; s.Runs > 0 && !seen[s.Metric] {
			seen[s.Metric] = true
			names = append(names, s.Metric)
		}
	}
	if len(names) > mostOffered+1 {
		names = append(names[:mostOffered], fmt.Sprintf("and %d more", len(names)-mostOffered))
	}
	if len(names) == 0 {
		return ""
	}
	return "also measured (choose with --metric): " + strings.Join(names, ", ")
}
