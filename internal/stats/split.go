package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// minSegment is the fewest points that make a level. One or two are spikes.
const minSegment = 3

// gapSigmas is how wide, in deviations, the empty gap between two blocks of values must be.
const gapSigmas = 4

// Upper bounds on the chance that each search cuts a series in which nothing changed. They rest on
// the order of the values alone, so they hold for any distribution. The real rates are about half.
const (
	stepChance    = 0.02
	episodeChance = 0.002
	blocksChance  = 0.002
)

// candidates cuts values wherever their order is not random, and then each part again.
func candidates(values []float64, offset int) []int {
	if len(values) < 2*minSegment {
		return nil
	}
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	cuts := blocks(values, order)
	if cuts == nil {
		sums := rankSums(values, order)
		if cut, z := sums.bestStep(); scanChance(z, len(values)) <= stepChance {
			cuts = []int{sharpen(values, cut)}
		} else {
			cuts = sums.episode()
		}
	}
	if cuts == nil {
		return nil
	}
	var all []int
	from := 0
	for _, cut := range cuts {
		all = append(append(all, candidates(values[from:cut], offset+from)...), offset+cut)
		from = cut
	}
	return append(all, candidates(values[from:], offset+from)...)
}

// ranked holds the running sums of ranks that were scaled to mean 0 and variance 1.
type ranked []float64

func rankSums(values []float64, order []int) ranked {
	n := len(values)
	sums, squares := make(ranked, n+1), 0.0
	for first, end := 0, 0; first < n; first = end {
		for end < n && values[order[end]] == values[order[first]] {
			end++
		}
		rank := float64(first+end-n) / 2
		for _, i := range order[first:end] {
			sums[i+1] = rank
			squares += rank * rank
		}
	}
	for i := 1; i <= n && squares > 0; i++ {
		sums[i] = sums[i-1] + sums[i]/math.Sqrt(squares/float64(n-1))
	}
	return sums
}

// z is Wilcoxon's statistic for the values from..to against all others.
func (r ranked) z(from, to int) float64 {
	n, k := float64(len(r)-1), float64(to-from)
	return math.Abs(r[to]-r[from]) / math.Sqrt(k*(n-k)/n)
}

func (r ranked) bestStep() (cut int, z float64) {
	for k := minSegment; k <= len(r)-1-minSegment; k++ {
		if here := r.z(0, k); here > z {
			cut, z = k, here
		}
	}
	return cut, z
}

// scanChance is the chance that some split of n random values reaches z, by Siegmund's
// approximation. Ranks have light tails, so it errs on the safe side.
func scanChance(z float64, n int) float64 {
	if z < 2 {
		return 1
	}
	sum := 0.0
	for k := minSegment; k <= n-minSegment; k++ {
		density := float64(n) / float64(k*(n-k))
		sum += density * math.Exp(-0.583*z*math.Sqrt(density))
	}
	return z * distuv.UnitNormal.Prob(z) * sum
}

// episode finds a stretch that stands out from what lies on both sides, such as a regression that
// was fixed again, which no single split shows.
func (r ranked) episode() (ends []int) {
	n := len(r) - 1
	best, tries := 0.0, 0.0
	for length := minSegment; length <= n-2*minSegment; length += 1 + length/4 {
		tries += float64(n-length) / math.Sqrt(float64(length)) // overlapping stretches are alike
		for from := minSegment; from+length <= n-minSegment; from++ {
			if z := r.z(from, from+length); z > best {
				best, ends = z, []int{from, from + length}
			}
		}
	}
	if 2*distuv.UnitNormal.Survival(best)*tries > episodeChance {
		return nil
	}
	return ends
}

// blocks finds levels too short for ranks to prove: the values fall into two classes with a wide
// gap between, and the classes come in too few runs for chance. Two runs always count.
func blocks(values []float64, order []int) (cuts []int) {
	n := len(values)
	lows, gap := 0, 0.0
	for k := minSegment; k <= n-minSegment; k++ {
		if here := values[order[k]] - values[order[k-1]]; here > gap {
			lows, gap = k, here
		}
	}
	sorted := make([]float64, n)
	for i := range sorted {
		sorted[i] = values[order[i]]
	}
	if gap == 0 || gap < gapSigmas*pooledSpread(sorted[:lows], sorted[lows:]) {
		return nil
	}
	high := func(i int) bool { return values[i] >= sorted[lows] }
	runs, start, level := 0, 0, -1
	for i := 1; i <= n; i++ {
		if i < n && high(i) == high(start) {
			continue
		}
		if runs++; i-start >= minSegment {
			if level >= 0 && high(level) != high(start) {
				cuts = append(cuts, start)
			}
			level = start
		}
		start = i
	}
	if runs > 2 && fewRunsChance(runs, lows, n-lows) > blocksChance {
		return nil
	}
	return cuts
}

// pooledSpread is the deviation of two groups about their own means.
func pooledSpread(a, b []float64) float64 {
	sa, sb := Describe(a).SD(), Describe(b).SD()
	return math.Sqrt((sa*sa*float64(len(a)-1) + sb*sb*float64(len(b)-1)) / float64(len(a)+len(b)-2))
}

// fewRunsChance is the chance that a and b items of two kinds, in random order, form at most so
// many runs (Wald and Wolfowitz).
func fewRunsChance(runs, a, b int) float64 {
	logChoose := func(n, k int) float64 {
		if k > n {
			return math.Inf(-1)
		}
		return combin.LogGeneralizedBinomial(float64(n), float64(k))
	}
	chance, orders := 0.0, logChoose(a+b, a)
	for r := 2; r <= runs; r++ {
		more, fewer := (r+1)/2-1, r/2-1
		chance += math.Exp(logChoose(a-1, more)+logChoose(b-1, fewer)-orders) + math.Exp(logChoose(a-1, fewer)+logChoose(b-1, more)-orders)
	}
	return chance
}
