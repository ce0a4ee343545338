package result

import (
	"steadybench/internal/stats"
)

// Accumulator turns one run's readings of one metric into a Measurement. It needs constant memory
// unless the readings are kept, or the metric's reduction or automatic skip needs them all.
type Accumulator struct {
	Metric Metric

	moments stats.Moments
	skipped int
	all     []float64
	needAll bool
	kept    *Readings
}

// NewAccumulator starts a measurement. With keep, the result carries its readings.
func NewAccumulator(metric Metric, keep bool) *Accumulator {
	a := &Accumulator{Metric: metric}
	a.needAll = metric.Reduce == ReduceMedian || metric.Reduce == ReduceP99 || metric.Skip == SkipAuto
	if keep {
		a.kept = &Readings{}
	}
	return a
}

// Add takes the next reading, which must be finite.
func (a *Accumulator) Add(v float64) {
	if a.kept != nil {
		a.kept.Add(v)
	}
	if a.skipped < int(a.Metric.Skip) {
		a.skipped++
		return
	}
	if a.needAll {
		a.all = append(a.all, v)
	}
	a.moments.Add(v)
}

// Measurement returns the result, and false when no reading is left to give a value.
func (a *Accumulator) Measurement() (Measurement, bool) {
	if a.moments.N == 0 {
		return Measurement{}, false
	}
	m := Measurement{
		Metric: a.Metric, Value: a.value(), Count: a.moments.N, SD: Number(a.moments.SD()),
		Min: a.moments.Min, Max: a.moments.Max, Skipped: a.skipped,
	}
	if m.Count+m.Skipped > 1 {
		m.Readings = a.kept
	}
	return m, Number(m.Value).Known()
}

func (a *Accumulator) value() float64 {
	switch a.Metric.Reduce {
	case ReduceLast:
		return a.moments.Last
	case ReduceSum:
		return a.moments.Sum
	case ReduceMin:
		return a.moments.Min
	case ReduceMax:
		return a.moments.Max
	case ReduceMedian:
		return stats.Median(a.all)
	case ReduceP99:
		return stats.Quantile(a.all, 0.99)
	default:
		return a.moments.Mean()
	}
}
