package stats

import (
	"math"
	"slices"
)

const (
	// nearPoints is how far to each side a step is judged; what lies further off is another story.
	nearPoints = 50
	// smallestStep is the share below which a step is not worth anyone's attention.
	smallestStep = 0.02
	// stepSigmas is how many standard errors a step must span, after allowing for wander.
	stepSigmas = 3
	// driftPoints is how many points stand for each end of a drift.
	driftPoints = 10
)

// Step is a lasting change of level.
type Step struct {
	Index  int     // of the first point of the new level
	Change float64 // a share of the level before; NaN when that is 0
	Sign   int
}

// Steps finds the change points of a series. Tests on ranks propose cuts, and so bound the false
// alarms whatever the noise looks like. Then the weakest cut is dropped, again and again, until
// each one left is a step of some size and no mere stretch of a slope or a slow wander.
func Steps(series []float64) []Step {
	values, logs := logsIfPositive(series)
	s := segments{values, logs, slices.Concat([]int{0}, candidates(values, 0), []int{len(values)})}
	s.prune()
	var steps []Step
	for i := 1; i < len(s.edges)-1; i++ {
		c := s.contrast(i)
		steps = append(steps, Step{Index: s.edges[i], Change: c.Change(), Sign: c.Sign()})
	}
	return steps
}

// Drift returns the share by which a stretch without steps moved from its start to its end, or 0
// when its order could be chance.
func Drift(stretch []float64) float64 {
	values, _ := logsIfPositive(stretch)
	if len(candidates(values, 0)) == 0 {
		return 0
	}
	n := min(driftPoints, len(stretch)/3)
	return Change(Median(stretch[:n]), Median(stretch[len(stretch)-n:]))
}

// segments is a series cut at edges, of which the first and the last are its ends.
type segments struct {
	values []float64
	logs   bool
	edges  []int
}

func (s *segments) prune() {
	strengths := make([]float64, len(s.edges))
	review := func(from, to int) {
		for i := max(from, 1); i <= min(to, len(s.edges)-2); i++ {
			start := s.edges[i-1]
			s.edges[i] = start + sharpen(s.values[start:s.edges[i+1]], s.edges[i]-start)
		}
		for i := max(from-1, 1); i <= min(to+1, len(s.edges)-2); i++ {
			strengths[i] = s.strength(i)
		}
	}
	review(0, len(s.edges))
	for len(s.edges) > 2 {
		inner := strengths[1 : len(s.edges)-1]
		weakest := 1 + max(0, slices.Index(inner, slices.Min(inner))) // values near 1e308 give NaN
		if strengths[weakest] >= 1-rounding {
			return
		}
		s.edges, strengths = slices.Delete(s.edges, weakest, weakest+1), slices.Delete(strengths, weakest, weakest+1)
		review(weakest-1, weakest)
	}
}

func (s *segments) sides(i int) (before, after []float64) {
	return around(s.values[s.edges[i-1]:s.edges[i+1]], s.edges[i]-s.edges[i-1])
}

func around(values []float64, cut int) (before, after []float64) {
	return values[max(0, cut-nearPoints):cut], values[cut:min(len(values), cut+nearPoints)]
}

// contrast sizes the step at an edge by the median of all differences across it (Hodges and
// Lehmann), which neither spikes nor noise with two modes mislead.
func (s *segments) contrast(i int) Contrast {
	before, after := s.sides(i)
	differences := make([]float64, 0, len(before)*len(after))
	for _, a := range before {
		for _, b := range after {
			differences = append(differences, b-a)
		}
	}
	return Contrast{shift: Median(differences), logs: s.logs, base: Median(before)}
}

// strength is at least 1 for an edge that is worth reporting.
func (s *segments) strength(i int) float64 {
	c := s.contrast(i)
	if c.shift == 0 {
		return 0
	}
	before, after := s.sides(i)
	se := wanderingNoise(before, after) * math.Sqrt(1/float64(len(before))+1/float64(len(after)))
	strength := math.Abs(c.shift) / se / stepSigmas
	if size := math.Abs(c.Change()); !math.IsNaN(size) {
		strength = min(strength, size/smallestStep)
	}
	return strength
}

// wanderingNoise is the deviation about each side's level, enlarged as far as neighbours resemble
// each other: a mean of points that wander together is worth that of far fewer.
func wanderingNoise(sides ...[]float64) float64 {
	centres := make([]float64, len(sides))
	var distances []float64
	for i, side := range sides {
		centres[i] = Median(side)
		for _, v := range side {
			distances = append(distances, math.Abs(v-centres[i]))
		}
	}
	sd := sdPerMAD * Median(distances)
	var squares, jumps float64
	for i, side := range sides {
		var m Moments
		for _, v := range side {
			v = min(max(v-centres[i], -3*sd), 3*sd)
			if m.N > 0 {
				jumps += (v - m.Last) * (v - m.Last)
			}
			m.Add(v)
		}
		squares += m.SD() * m.SD() * float64(m.N-1)
	}
	if jumps == 0 {
		return sd
	}
	correlation := max(0, 1-jumps/squares/2) // of neighbours, by von Neumann's ratio
	return sd * math.Sqrt((1+correlation)/(1-correlation))
}

// sharpen moves a cut between two distinct levels to where each point is nearest its own. Ranks
// alone may miss that by a point, which would blame the wrong commit.
func sharpen(values []float64, cut int) int {
	before, after := around(values, cut)
	old, next := Median(before), Median(after)
	if math.Abs(next-old) <= 2*sdPerMAD*max(medianDeviation(before), medianDeviation(after)) {
		return cut
	}
	best, least, cost := cut, math.Inf(1), 0.0
	for k := cut - len(before) + 1; k < cut+len(after); k++ {
		cost += math.Abs(values[k-1]-old) - math.Abs(values[k-1]-next)
		if k >= minSegment && k <= len(values)-minSegment && cost < least {
			best, least = k, cost
		}
	}
	return best
}
