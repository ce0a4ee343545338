package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"steadybench/internal/analyze"
	"steadybench/internal/result"
)

// run is one execution as one case saw it.
type run struct {
	*result.Execution
	of         result.Case
	experiment *result.Experiment
	number     int // among the case's runs, from 1
	values     []value
}

// value is what a run gave for the metric of a sample.
type value struct {
	sample *analyze.Sample
	analyze.Observation
}

// runs lists the good and the failed runs by case, then by experiment and round.
func (r *Results) runs() []run {
	type origin struct{ experiment, execution int }
	origins := map[*result.Execution]origin{}
	for i := range r.experiments {
		for j := range r.experiments[i].Executions {
			origins[&r.experiments[i].Executions[j]] = origin{i, j}
		}
	}
	var all []run
	for _, row := range r.rows() {
		runs := row.listRuns()
		slices.SortStableFunc(runs, func(a, b run) int {
			x, y := origins[a.Execution], origins[b.Execution]
			return cmp.Or(x.experiment-y.experiment, a.Round-b.Round, x.execution-y.execution)
		})
		for i := range runs {
			runs[i].of, runs[i].number = row.Case, i+1
			runs[i].experiment = &r.experiments[origins[runs[i].Execution].experiment]
		}
		all = append(all, runs...)
	}
	return all
}

func (r row) listRuns() []run {
	var runs []run
	// One process may print a case more than once, so an execution may have several runs.
	positions := map[*result.Execution][]int{}
	for i := range r.samples {
		sample := &r.samples[i]
		met := map[*result.Execution]int{}
		for _, o := range sample.Observations {
			if met[o.Execution] == len(positions[o.Execution]) {
				positions[o.Execution] = append(positions[o.Execution], len(runs))
				runs = append(runs, run{Execution: o.Execution})
			}
			into := &runs[positions[o.Execution][met[o.Execution]]]
			into.values = append(into.values, value{sample, o})
			met[o.Execution]++
		}
	}
	for _, e := range r.samples[0].Failures {
		runs = append(runs, run{Execution: e})
	}
	return runs
}

func (r run) find(metric *result.Summary) (value, bool) {
	for _, v := range r.values {
		if v.sample.Metric.Name == metric.Metric && v.sample.Metric.Unit == metric.Unit {
			return v, true
		}
	}
	return value{}, false
}

// sensorOfFailure returns a reading that is in no sample, and may say why the run failed.
func (r run) sensorOfFailure(metric *result.Summary) *result.Measurement {
	if r.Status == result.OK || metric.Role != result.Sensor || r.Own() == nil {
		return nil
	}
	if m := r.Own().Find(metric.Metric); m != nil && m.Unit == metric.Unit {
		return m
	}
	return nil
}

// haveRounds reports whether the round tells each case's runs apart.
func haveRounds(runs []run) bool {
	for i, r := range runs {
		if r.Round == 0 || r.number > 1 && r.Round <= runs[i-1].Round {
			return false
		}
	}
	return true
}

// runSheet starts a sheet with a row for each of the runs.
func runSheet(runs []run, byRound bool) *sheet {
	s := &sheet{}
	key := block{Column: Column{Title: "run", Right: true}}
	if byRound {
		key.Title = "round"
	}
	for _, r := range runs {
		number := r.number
		if byRound {
			number = r.Round
		}
		s.cases = append(s.cases, r.of)
		key.cells = append(key.cells, Cell{Text: strconv.Itoa(number)})
	}
	s.labels, s.keys = labelCases(s.cases), []block{key}
	return s
}

// writeRuns prints a row per run with the shown metrics, wall_time and the sensors.
func (r *Results) writeRuns(p *page) {
	runs, rows := r.runs(), r.rows()
	if len(runs) == 0 {
		return
	}
	s := runSheet(runs, haveRounds(runs))
	if places, chosen := placeRuns(runs); chosen {
		s.blocks = append(s.blocks, places)
	}
	if marks, marked := markRuns(runs); marked {
		s.blocks = append(s.blocks, marks)
	}
	metrics := r.headlines()
	metrics = addMetrics(metrics, everyMetric(rows, func(s *result.Summary) bool { return s.Role == result.Clock || s.Role == result.Sensor })...)
	for _, metric := range metrics {
		values := make([]float64, len(runs))
		for i, run := range runs {
			values[i] = float64(result.Missing())
			if v, ok := run.find(metric); ok {
				values[i] = v.Value
			} else if m := run.sensorOfFailure(metric); m != nil {
				values[i] = m.Value
			}
		}
		s.blocks = append(s.blocks, valueBlock(metric, values))
	}
	p.paragraph(Strong, s.labels.heading(""))
	s.write(p)
	p.paragraph(Faint, r.offer(metrics))
	r.writeFailures(p, rows)
}

func (r *Results) headlines() []*result.Summary {
	var metrics []*result.Summary
	for _, row := range r.rows() {
		metrics = addMetrics(metrics, row.headline()...)
	}
	return metrics
}

// placeRuns says where each run was made, when a scheduler or a pool chose that.
func placeRuns(runs []run) (places block, chosen bool) {
	places = block{Column: Column{Title: result.TargetName}, cells: make([]Cell, len(runs))}
	for i, r := range runs {
		if places.cells[i].Text = r.experiment.Place(r.Execution); r.Node != "" {
			places.Title = analyze.NodeName
		}
		chosen = chosen || places.cells[i].Text != ""
	}
	return places, chosen
}

func markRuns(runs []run) (marks block, marked bool) {
	marks = block{Column: Column{Title: "status"}, cells: make([]Cell, len(runs))}
	for i, r := range runs {
		switch {
		case r.Status != result.OK:
			marks.cells[i], marked = Cell{string(r.Status), Bad}, true
		case r.Throttled:
			marks.cells[i], marked = Cell{"throttled", Warning}, true
		}
	}
	return marks, marked
}

// valueBlock makes a column of plain values, with NaN for a row that has none.
func valueBlock(metric *result.Summary, values []float64) block {
	sc := newScale(metric.Unit, values)
	printed := make([]string, len(values))
	for i, v := range values {
		if result.Number(v).Known() {
			printed[i] = sc.print(v)
		}
	}
	printed = alignPoints(printed)
	return block{Column: Column{Title: metric.Metric, Unit: sc.unit, Right: true}, cells: Cells(printed...)}
}

// checkReadings refuses to pass off a run's value as its readings.
func (r *Results) checkReadings() error {
	for i := range r.Samples {
		for _, o := range r.Samples[i].Observations {
			if m := o.Measurement; m.Readings == nil && m.Count+m.Skipped > 1 {
				return fmt.Errorf("--per-reading: the source holds only each run's value of %s; use --per-run, or choose other metrics with --metric", m.Name)
			}
		}
	}
	return nil
}
