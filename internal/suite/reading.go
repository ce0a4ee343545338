package suite

import (
	"fmt"
	"slices"
	"strings"

	"steadybench/internal/extract"
	"steadybench/internal/formula"
	"steadybench/internal/result"
	"steadybench/internal/shell"
)

// Reading is how a benchmark's output becomes metrics.
type Reading struct {
	Parse     []string
	Patterns  []extract.Pattern
	Overrides []result.Metric
	Derived   []Derived // each after those that it uses

	metrics []Named[Metric]
}

// Derived is a metric that is computed from others.
type Derived struct {
	Metric  result.Metric
	Formula *formula.Expr
}

func checkMetricName(name string) error {
	if !shell.IsName(name) {
		return fmt.Errorf("%q cannot name a metric; use letters, digits and _, starting with a letter", name)
	}
	return nil
}

func compileReading(b Benchmark, params []string) (Reading, error) {
	r := Reading{metrics: b.Metrics}
	for _, format := range b.Parse {
		for name := range strings.SplitSeq(format.Value, ",") {
			r.Parse = append(r.Parse, strings.TrimSpace(name))
		}
		if err := (extract.Options{Formats: r.Parse}).Validate(); err != nil {
			return r, format.errorf("%w", err)
		}
	}
	if slices.Equal(r.Parse, []string{"auto"}) {
		r.Parse = nil
	}
	for _, entry := range b.Metrics {
		if err := r.add(entry, params); err != nil {
			return r, err
		}
	}
	return r, r.orderDerived()
}

func (r *Reading) add(entry Named[Metric], params []string) error {
	m := entry.Value
	m.Name = entry.Name.Value
	switch err := checkMetricName(m.Name); {
	case err != nil:
		return entry.Name.errorf("%w", err)
	case slices.Contains(params, m.Name):
		return entry.Name.errorf("%q is a parameter; call the metric something else", m.Name)
	case m.Match.IsSet() && m.Expr.IsSet():
		return m.Expr.errorf("a metric has match or expr, not both")
	case m.Match.IsSet():
		pattern, err := extract.NewPattern(m.Metric, m.Match.Value)
		if err != nil {
			return m.Match.errorf("%w", err)
		}
		r.Patterns = append(r.Patterns, pattern)
	case m.Expr.IsSet():
		expr, err := formula.Compile(m.Expr.Value)
		if err != nil {
			return m.Expr.errorf("%w", err)
		}
		if m.Reduce != "" || m.Skip != 0 {
			return m.Expr.errorf("an expression has one value per run, so reduce and skip belong on the metrics that it uses")
		}
		m.Metric.Expr = m.Expr.Value
		r.Derived = append(r.Derived, Derived{m.Metric, expr})
	default:
		r.Overrides = append(r.Overrides, m.Metric)
	}
	return nil
}

func (r *Reading) orderDerived() error {
	waiting := r.Derived
	r.Derived = nil
	for len(waiting) > 0 {
		isWaiting := func(name string) bool {
			return slices.ContainsFunc(waiting, func(d Derived) bool { return d.Metric.Name == name })
		}
		ready := slices.IndexFunc(waiting, func(d Derived) bool { return !slices.ContainsFunc(d.Formula.Names(), isWaiting) })
		if ready < 0 {
			name := waiting[0].Metric.Name
			at := slices.IndexFunc(r.metrics, func(m Named[Metric]) bool { return m.Name.Value == name })
			return r.metrics[at].Value.Expr.errorf("the expression of %q depends on a metric that is defined by itself", name)
		}
		r.Derived = append(r.Derived, waiting[ready])
		waiting = slices.Delete(waiting, ready, ready+1)
	}
	return nil
}
