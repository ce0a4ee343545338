package source

import (
	"fmt"
	"slices"

	"steadybench/internal/formula"
	"steadybench/internal/result"
)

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

func derive(e *result.Execution, run *result.Run, metric result.Metric, expr *formula.Expr) error {
	if slices.Contains(expr.Names(), metric.Name) {
		e.Notes.Add(metric.Name + " stays as it was stored, because its expression replaced the printed value that it uses")
		return nil
	}
	value, known, err := expr.Number(e.FormulaValues(run))
	if known {
		*run.Find(metric.Name) = result.Single(metric, value)
	} else {
		run.Measurements = slices.DeleteFunc(run.Measurements, func(m result.Measurement) bool { return m.Name == metric.Name })
	}
	return err
}
