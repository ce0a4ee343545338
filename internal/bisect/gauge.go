package bisect

import (
	"math"

	"steadybench/internal/stats"
)

// gauge puts values on a scale on which changes add up and the one that is sought is a rise, and
// learns the noise from every comparison.
type gauge struct {
	logs bool
	sign float64
	// change is that between the two ends.
	change float64
	// jumps are between successive rounds of one comparison, scaled to the noise of a single run.
	jumps stats.Moments
}

func newGauge(rounds []round, good, bad string) *gauge {
	g := &gauge{logs: true, sign: 1}
	for _, r := range rounds {
		g.logs = g.logs && r[good].Value > 0 && r[bad].Value > 0
	}
	rises := g.rises(rounds, good, bad)
	if g.change = stats.OfDifferences(rises).Change(); g.change < 0 {
		g.sign, g.change = -1, -g.change
	}
	g.learn(rises, 2)
	return g
}

func (g *gauge) level(a attempt) float64 {
	if g.logs {
		return g.sign * math.Log(max(a.Value, math.SmallestNonzeroFloat64))
	}
	return g.sign * a.Value
}

// rises returns how far one commit lies above another in each round.
func (g *gauge) rises(rounds []round, from, to string) []float64 {
	rises := make([]float64, len(rounds))
	for i, r := range rounds {
		rises[i] = g.level(r[to]) - g.level(r[from])
	}
	return rises
}

// learn takes a series that has a constant mean, and so many times the variance of a run.
func (g *gauge) learn(series []float64, variances float64) {
	for i := 1; i < len(series); i++ {
		g.jumps.Add(math.Abs(series[i]-series[i-1]) / math.Sqrt(2*variances))
	}
}

// noise is the deviation of a run. Mean sizes, unlike squares, let one outlier cost few extra runs.
func (g *gauge) noise() float64 { return g.jumps.Mean() * math.Sqrt(math.Pi/2) }
