// Package stats turns numbers into numbers: summaries, tests, stopping rules and change points.
// It knows nothing of runs or units. A result that does not exist is NaN.
package stats

import (
	"math"
	"slices"
)

// Moments accumulates a summary in constant memory. The zero value is empty.
type Moments struct {
	N                   int
	Sum, Min, Max, Last float64

	// Sums about the first value keep the variance accurate without a division per value.
	origin, shifted, squares float64
}

// Add includes one value.
func (m *Moments) Add(v float64) {
	if m.N == 0 {
		m.origin, m.Min, m.Max = v, v, v
	}
	if v < m.Min {
		m.Min = v
	}
	if v > m.Max {
		m.Max = v
	}
	d := v - m.origin
	m.N++
	m.Sum += v
	m.Last = v
	m.shifted += d
	m.squares += d * d
}

// Mean is NaN without values.
func (m *Moments) Mean() float64 {
	if m.N > 0 && m.Min == m.Max {
		return m.Min // the sum of equal values may round
	}
	return m.Sum / float64(m.N)
}

// SD is the sample deviation, NaN for fewer than two values.
func (m *Moments) SD() float64 {
	if m.N < 2 {
		return math.NaN()
	}
	n := float64(m.N)
	return math.Sqrt(max(0, m.squares-m.shifted*m.shifted/n) / (n - 1))
}

// Describe returns the moments of values.
func Describe(values []float64) *Moments {
	var m Moments
	for _, v := range values {
		m.Add(v)
	}
	return &m
}

// Quantile interpolates linearly between order statistics, as NumPy does by default.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	position := q * float64(len(sorted)-1)
	low := int(position)
	high := min(low+1, len(sorted)-1)
	return sorted[low] + (position-float64(low))*(sorted[high]-sorted[low])
}

// Median is NaN without values.
func Median(values []float64) float64 { return Quantile(values, 0.5) }
