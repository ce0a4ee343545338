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
func (m *Moments) Add(v float64) { m.AddAll([]float64{v}) }

// AddAll includes values, in order.
func (m *Moments) AddAll(values []float64) {
	if len(values) == 0 {
		return
	}
	if m.N == 0 {
		m.origin, m.Min, m.Max = values[0], values[0], values[0]
	}
	low, high, sum, shifted, squares := m.Min, m.Max, m.Sum, m.shifted, m.squares // these stay in registers
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		d := v - m.origin
		sum, shifted, squares = sum+v, shifted+d, squares+d*d
	}
	m.Min, m.Max, m.Sum, m.shifted, m.squares = low, high, sum, shifted, squares
	m.N, m.Last = m.N+len(values), values[len(values)-1]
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
	m.AddAll(values)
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
