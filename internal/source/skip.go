package source

import (
	"fmt"
	"slices"

	"steadybench/internal/extract"
	"steadybench/internal/formula"
	"steadybench/internal/result"
)

// skipReadings works out each value anew from its readings, with the options' skip in place of the
// one that was stored. As in a file, a lone reading and a last reading stay as they are.
func skipReadings(x *result.Experiment, options extract.Options) error {
	for i := range x.Executions {
		e := &x.Executions[i]
		for r := range e.Runs {
			var kept []result.Measurement
			for _, m := range e.Runs[r].Measurements {
				skipped, ok, err := skipIn(m, options)
				if err != nil {
					return err
				}
				if ok {
					kept = append(kept, skipped)
				} else {
					e.Notes.Add(fmt.Sprintf("skipping %d leaves no reading of %s in some runs; skip fewer", options.Skip, m.Name))
				}
			}
			e.Runs[r].Measurements = kept
		}
	}
	return nil
}

func skipIn(m result.Measurement, options extract.Options) (skipped result.Measurement, ok bool, err error) {
	if m.Readings == nil || m.Reduce == result.ReduceLast || m.Role == result.Sensor {
		if !options.KeepReadings {
			m.Readings = nil
		}
		return m, true, nil
	}
	values, err := m.Values()
	m.Skip = options.Skip
	accumulator := result.NewAccumulator(m.Metric, options.KeepReadings)
	for _, value := range values {
		accumulator.Add(value)
	}
	skipped, ok = accumulator.Measurement()
	if m.Repeats > 0 {
		skipped.Repeats = skipped.Count
	}
	return skipped, ok, err
}

// rederive recomputes the derived metrics, whose inputs may have changed. A derived metric follows
// those that it uses.
func rederive(x *result.Experiment) error {
	compiled := map[string]*formula.Expr{}
	for i := range x.Executions {
		e := &x.Executions[i]
		for r := range e.Runs {
			run := &e.Runs[r]
			for _, m := range slices.Clone(run.Measurements) {
				if m.Expr == "" {
					continue
				}
				var err error
				if compiled[m.Expr] == nil {
					compiled[m.Expr], err = formula.Compile(m.Expr)
				}
				if err == nil {
					err = derive(e, run, m.Metric, compiled[m.Expr])
				}
				if err != nil {
					return fmt.Errorf("%s: %w", m.Name, err)
				}
			}
		}
	}
	return nil
}

// Values returns what an expression about one run can name.
func Values(e *result.Execution, run *result.Run) formula.Values {
	values := formula.Values{
		result.BenchmarkName: formula.Text(run.Case.Benchmark),
		result.TargetName:    formula.Text(e.Target),
		result.CommitName:    formula.Text(e.Commit),
	}
	for _, p := range run.Case.Params {
		values[p.Name] = formula.Text(p.Value)
	}
	for _, from := range []*result.Run{e.Own(), run} { // a printed case also sees its process's wall_time
		if from == nil {
			continue
		}
		for _, m := range from.Measurements {
			values[m.Name] = formula.Number(m.Value)
		}
	}
	return values
}

func derive(e *result.Execution, run *result.Run, metric result.Metric, expr *formula.Expr) error {
	if slices.Contains(expr.Names(), metric.Name) {
		e.Notes.Add(metric.Name + " stays as it was stored, because its expression replaced the printed value that it uses")
		return nil
	}
	value, known, err := expr.Number(Values(e, run))
	if known {
		*run.Find(metric.Name) = result.Single(metric, value)
	} else {
		run.Measurements = slices.DeleteFunc(run.Measurements, func(m result.Measurement) bool { return m.Name == metric.Name })
	}
	return err
}
