package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Hours of sleep gained with two drugs by ten patients (Student 1908).
var (
	firstDrug  = []float64{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0}
	secondDrug = []float64{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// noisy returns n values about a level, with a normal noise of the share cv.
func noisy(r *rand.Rand, n int, level, cv float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = level * (1 + cv*r.NormFloat64())
	}
	return values
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestSummariesMatchKnownValues(t *testing.T) {
	m := Describe(secondDrug)
	near(t, "mean", m.Mean(), 2.33, 1e-12)
	near(t, "deviation", m.SD(), 2.002249, 1e-6)
	near(t, "median", Median(secondDrug), 1.75, 1e-12)
	near(t, "upper quartile", Quantile(secondDrug, 0.75), 4.15, 1e-12)
	low, high := MeanInterval(m.Mean(), m.SD(), m.N, 0.95)
	near(t, "low", low, 0.8976775, 1e-6)
	near(t, "high", high, 3.7623225, 1e-6)
	near(t, "deviation far from 0", Describe([]float64{1e12 + 1, 1e12 + 2, 1e12 + 3}).SD(), 1, 1e-9)
}

func TestWelchsTestMatchesKnownValues(t *testing.T) {
	c := Unpaired(firstDrug, secondDrug)
	near(t, "degrees of freedom", c.df, 17.776, 1e-3)
	near(t, "p", c.P(), 0.07939, 1e-5)
	low, high := c.Interval(0.95) // as shares of the first mean, since some values are negative
	near(t, "low", 0.75*low, -0.2054832, 1e-6)
	near(t, "high", 0.75*high, 3.3654832, 1e-6)
}

func TestFewPairsGetThePairedT(t *testing.T) {
	// The differences 1, 2 and 3 give t = 2√3, and with two degrees of freedom p = 1 - t/√(t²+2).
	near(t, "p", Paired([]float64{0, 10, 20}, []float64{1, 12, 23}).P(), 1-math.Sqrt(12.0/14), 1e-9)
}

func TestSignFlipsAreCountedAsFisherDidForDarwinsPlants(t *testing.T) {
	heights := []float64{49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48}
	near(t, "p", countedSignFlipP(heights), 1726.0/32768, 1e-12)
}

func TestTheFittedSignFlipTestAgreesWithCounting(t *testing.T) {
	r := seeded()
	for range 50 {
		values := clipped(noisy(r, maxExactPairs+1, 1, 2), 0)
		counted := countedSignFlipP(values)
		near(t, "p", fittedSignFlipP(values), counted, 0.001+0.05*counted)
	}
}

func TestAnIntervalLeavesOutZeroExactlyWhenTheTestRejects(t *testing.T) {
	r := seeded()
	for trial := range 200 {
		n := []int{2, 3, 5, 6, 7, 10, 14, 25}[trial%8]
		base, next := noisy(r, n, 100, 0.03), noisy(r, n, 103, 0.03)
		for _, c := range []Contrast{Paired(base, next), Unpaired(base, next)} {
			low, high := c.Interval(0.95)
			if (low > 0 || high < 0) != (c.P() <= 0.05) || c.Change() < low || c.Change() > high {
				t.Fatalf("%d runs: %v in %v to %v, with p = %v", n, c.Change(), low, high, c.P())
			}
		}
	}
}

func TestPairsCancelWhatARoundShares(t *testing.T) {
	base := []float64{100, 120, 140, 160, 180, 200, 220, 240}
	next := []float64{102.1, 122.2, 143, 163, 183.9, 203.8, 224.1, 245}
	if paired, unpaired := Paired(base, next), Unpaired(base, next); paired.P() > 1e-4 || unpaired.P() < 0.5 {
		t.Errorf("p is %v in pairs and %v without", paired.P(), unpaired.P())
	}
	near(t, "change", Paired(base, next).Change(), 0.02, 0.001)
}

func TestOneDisturbedRunDoesNotHideAChange(t *testing.T) {
	r := seeded()
	base, next := noisy(r, 12, 100, 0.01), noisy(r, 12, 110, 0.01)
	base[3] = 400
	c := Paired(base, next)
	near(t, "change", c.Change(), 0.10, 0.02)
	near(t, "p", c.P(), 0, 0.02)
}

func TestOneRunASideCannotBeTested(t *testing.T) {
	c := Unpaired([]float64{2.20}, []float64{1.54})
	if c.Testable() || !math.IsNaN(c.P()) || c.Within(1) {
		t.Errorf("p = %v", c.P())
	}
	near(t, "change", c.Change(), -0.3, 1e-12)
}

func TestAChangeFromZeroHasNoShare(t *testing.T) {
	if Change(0, 0) != 0 || !math.IsNaN(Change(0, 5)) || Change(-10, -5) != 0.5 {
		t.Error(Change(0, 0), Change(0, 5), Change(-10, -5))
	}
}

func TestTheRunsNeededGiveAboutThePowerPromised(t *testing.T) {
	// At cv 8%, the textbook asks for 45 pairs to see 5% four times in five.
	c := Contrast{logs: true, shift: math.Log(1.05), se: 0.08 * math.Sqrt(2.0/10), df: 9, runs: 10}
	near(t, "pairs", float64(c.RunsNeeded(0.05, 0.05)), 45, 1)
	if c.shift = 0; c.RunsNeeded(0.05, 0) != MostRuns {
		t.Error("nothing can be shown to be within a margin of 0")
	}
}

func TestCorrectionsMatchKnownValuesAndPassOverUnknownOnes(t *testing.T) {
	ps := []float64{0.04, math.NaN(), 0.01, 0.03, 0.5}
	same := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 || math.IsNaN(a) && math.IsNaN(b) }
	if got := Holm(ps); !slices.EqualFunc(got, []float64{0.09, math.NaN(), 0.04, 0.09, 0.5}, same) {
		t.Errorf("Holm gives %v", got)
	}
	if got := BenjaminiHochberg(ps); !slices.EqualFunc(got, []float64{0.16 / 3, math.NaN(), 0.04, 0.16 / 3, 0.5}, same) {
		t.Errorf("Benjamini-Hochberg gives %v", got)
	}
}
