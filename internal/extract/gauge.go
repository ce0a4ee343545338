package extract

import (
	"cmp"
	"fmt"
	"strings"

	"steadybench/internal/result"
	"steadybench/internal/unit"
)

type gaugeKey struct {
	format  *format
	printed result.Metric
}

// gauge is one metric of one format, under the name, unit and settings that it has in the results.
// It takes the readings of the current trial.
type gauge struct {
	in      *input
	sink    *sink // nil for a pattern
	metric  result.Metric
	printed string // the unit of the numbers that it is given
	convert bool
	summary bool // its readings sum up the run, so none of them is a warm-up
	valued  bool // some trial got a value from it

	readings *result.Accumulator // nil until the second reading of a trial
	first    float64
	started  bool
}

// gauge returns the gauge of a metric as a format prints it, or of a pattern when s is nil.
func (in *input) gauge(s *sink, printed result.Metric) *gauge {
	key := gaugeKey{printed: printed}
	if s != nil {
		key.format = s.format
	}
	if g := in.gauges[key]; g != nil {
		return g
	}
	g := &gauge{in: in, sink: s, metric: printed, printed: printed.Unit}
	g.metric.Name = in.claimName(key.format, printed.Name)
	for _, override := range in.Overrides {
		if override.Name == g.metric.Name {
			g.override(override)
		}
	}
	if len(in.gauges) >= maxMetrics {
		in.refuse(fmt.Errorf("there are more than %d distinct metrics, which is the limit", maxMetrics))
		return g
	}
	if in.gauges == nil {
		in.gauges = map[gaugeKey]*gauge{}
	}
	in.gauges[key] = g
	return g
}

// claimName gives a name to the first that asks for it, and a prefixed one to any other format.
func (in *input) claimName(f *format, name string) string {
	owner, taken := in.owners[name]
	switch {
	case !taken:
		if in.owners == nil {
			in.owners = map[string]*format{}
		}
		in.owners[name] = f
	case owner != f && f != nil:
		return strings.ReplaceAll(f.name, "-", "_") + "_" + name
	}
	return name
}

func (g *gauge) override(o result.Metric) {
	m := &g.metric
	if o.Unit = unit.Canonical(o.Unit); o.Unit != "" && o.Unit != m.Unit {
		if _, g.convert = unit.Convert(1, m.Unit, o.Unit); g.convert || m.Unit == "" {
			m.Unit = o.Unit
		} else {
			g.in.note(fmt.Sprintf("%s is printed in %s, which does not convert to %s, so it stays in %[2]s", m.Name, m.Unit, o.Unit))
		}
	}
	m.Better = cmp.Or(o.Better, m.Better, result.GuessDirection("", o.Unit))
	m.Role, m.Reduce = cmp.Or(o.Role, m.Role), cmp.Or(o.Reduce, m.Reduce)
	m.Skip, m.Margin = cmp.Or(o.Skip, m.Skip), cmp.Or(o.Margin, m.Margin)
}

func (g *gauge) converted(v float64) float64 {
	if g.convert {
		v, _ = unit.Convert(v, g.printed, g.metric.Unit)
	}
	return v
}

// add takes the next reading of the current trial.
func (g *gauge) add(v float64) {
	if g.readings == nil || g.convert {
		g.addSlowly(v)
		return
	}
	g.readings.Add(v)
}

func (g *gauge) addAll(values []float64) {
	for ; len(values) > 0 && (g.readings == nil || g.convert); values = values[1:] {
		g.addSlowly(values[0])
	}
	if len(values) > 0 {
		g.readings.AddAll(values)
	}
}

func (g *gauge) addSlowly(v float64) {
	if v = g.converted(v); !result.Number(v).Known() {
		return
	}
	switch {
	case !g.started:
		g.first, g.started = v, true
		g.in.active = append(g.in.active, g)
		return
	case g.readings == nil:
		metric := g.metric
		if !g.summary && metric.Reduce != result.ReduceLast {
			metric.Skip = cmp.Or(g.in.Skip, metric.Skip)
		}
		g.start(metric)
	}
	g.readings.Add(v)
}

func (g *gauge) start(metric result.Metric) {
	g.readings = result.NewAccumulator(metric, g.in.KeepReadings)
	g.readings.Add(g.first)
}

// discard forgets the readings of the current trial.
func (g *gauge) discard() { g.readings, g.started = nil, false }

// take returns the measurement of the current trial, and starts afresh.
func (g *gauge) take() (result.Measurement, bool) {
	if !g.started {
		return result.Measurement{}, false
	}
	if g.readings == nil {
		g.start(g.metric)
	}
	m, ok := g.readings.Measurement()
	switch {
	case ok:
		// A loss is meant to fall, so its first readings are no warm-up to warn of.
		if g.valued = true; g.summary || m.Role == result.Detail && m.Better == "" || m.Skip == 0 && strings.HasSuffix(m.Name, "loss") {
			m.Notes = nil
		}
	case g.readings.Metric.Skip > 0:
		g.in.doubt(fmt.Sprintf("skipping %d leaves no reading of %s in some runs; skip fewer", g.readings.Metric.Skip, g.metric.Name))
	default:
		g.in.doubt(fmt.Sprintf("the readings of %s are too large to sum", g.metric.Name))
	}
	g.discard()
	return m, ok
}

// adopt renames and converts a finished measurement.
func (g *gauge) adopt(m result.Measurement) result.Measurement {
	m.Metric = g.metric
	m.Value, m.Min, m.Max = g.converted(m.Value), g.converted(m.Min), g.converted(m.Max)
	m.SD = result.Number(g.converted(float64(m.SD)))
	if g.convert {
		m.Readings = nil
	}
	return m
}
