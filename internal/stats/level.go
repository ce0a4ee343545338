package stats

import (
	"math"
	"slices"
)

const (
	// ShortLevel is the number of experiments below which their spread is only a rough guide.
	ShortLevel = 5
	// spikeSigmas is how many robust deviations from its level make an experiment a spike.
	spikeSigmas = 5
	// Up to one experiment in this many may be set aside as a spike. More are the noise itself.
	pointsPerSpike = 15
	// A step is a change point at the latest when it is older than this many experiments.
	youngStep = 4
)

// Typical returns the positions of the experiments that stand for their level. It leaves out rare
// spikes, which would blind a gate, and a trailing run of them: a step too young to be a level.
func Typical(means []float64) []int {
	values, _ := logsIfPositive(means)
	centre, reach := Median(values), math.Inf(1)
	if len(values) >= ShortLevel {
		// The median deviation of a few values is often far too small.
		reach = spikeSigmas * sdPerMAD * medianDeviation(values) * (1 + ShortLevel/float64(len(values)))
	}
	spike := func(i int) bool { return math.Abs(values[i]-centre) > reach }
	all := make([]int, len(values))
	for i := range all {
		all[i] = i
	}
	end := len(all)
	for end > 0 && len(all)-end < youngStep && spike(end-1) {
		end--
	}
	calm := slices.DeleteFunc(slices.Clone(all[:end]), spike)
	if end-len(calm) > max(1, end/pointsPerSpike) {
		return all
	}
	return calm
}

// AgainstLevel contrasts a new experiment with earlier ones by a prediction interval: the noise is
// the spread of their means, which includes whatever differs from one day to the next.
//
// Two to four means say so little of it that nothing could fail. Where they have runs behind them,
// the missing degrees of freedom are filled with the runs' own noise, or a third of the margin if
// that is more. One earlier experiment is contrasted by its runs alone.
func AgainstLevel(earlier []Summary, newest Summary, margin float64) Contrast {
	if len(earlier) == 1 {
		return Summarized(earlier[0], newest)
	}
	c := Contrast{logs: newest.Mean > 0 && !slices.ContainsFunc(earlier, func(s Summary) bool { return s.Mean <= 0 })}
	var plain, means, within Moments
	for _, s := range earlier {
		plain.Add(s.Mean)
		if c.logs {
			s = s.logged()
		}
		means.Add(s.Mean)
		if s.N > 1 {
			within.Add(s.meanVariance())
		}
	}
	c.base = plain.Mean()
	guess := margin / 3 * math.Abs(c.base)
	if c.logs {
		newest, guess = newest.logged(), margin/3
	}
	k := float64(means.N)
	variance, extra := means.SD()*means.SD(), 0.0
	c.shift, c.df, c.runs = c.difference(means.Mean(), newest.Mean), k-1, 1
	if within.N > 0 {
		if missing := ShortLevel - k; missing > 0 {
			variance = (c.df*variance + missing*max(within.Mean(), guess*guess)) / (c.df + missing)
			c.df += missing
		}
		variance = max(variance, within.Mean())
		extra = extraVariance(earlier, newest, within.Mean())
	}
	c.se = math.Sqrt(variance*(1+1/k) + extra)
	return c
}

// extraVariance is what the newest mean has beyond the usual, for having fewer or noisier runs.
func extraVariance(earlier []Summary, newest Summary, usual float64) float64 {
	if newest.N > 1 {
		return max(0, newest.meanVariance()-usual)
	}
	runs := 0
	for _, s := range earlier {
		runs += s.N
	}
	return usual * (float64(runs)/float64(len(earlier)) - 1)
}
