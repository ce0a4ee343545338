package stats

import (
	"math"
	"slices"
	"testing"
)

const usualMargin = 0.05

func flat(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }

func indexes(steps []Step) []int {
	var at []int
	for _, s := range steps {
		at = append(at, s.Index)
	}
	return at
}

func TestStepsAreFoundWhereTheyAre(t *testing.T) {
	r := seeded()
	level := func(n int, value float64) []float64 { return noisy(r, n, value, 0.01) }
	for _, c := range []struct {
		name   string
		series []float64
		want   []int
	}{
		{"two flat levels", slices.Concat(flat(20, 5), flat(20, 7)), []int{20}},
		{"one flat level", flat(40, 5), nil},
		{"no points", nil, nil},
		{"one point", flat(1, 5), nil},
		{"three a side", slices.Concat(level(3, 100), level(3, 150)), []int{3}},
		{"from zero", slices.Concat(flat(10, 0), flat(10, 3)), []int{10}},
		{"below zero", slices.Concat(level(15, -10), level(15, -20)), []int{15}},
		{"a young step", slices.Concat(level(60, 100), level(3, 120)), []int{60}},
		{"a regression and its fix", slices.Concat(level(40, 100), level(8, 110), level(40, 100)), []int{40, 48}},
		{"a staircase", slices.Concat(level(20, 100), level(20, 110), level(20, 121), level(20, 90)), []int{20, 40, 60}},
		{"a spike", slices.Concat(level(20, 100), level(1, 300), level(20, 100)), nil},
		{"two spikes at the end", slices.Concat(level(30, 100), level(2, 300)), nil},
		{"a step beside a spike", slices.Concat(level(18, 100), level(1, 300), level(6, 100), level(20, 110)), []int{25}},
		{"a step too small to matter", slices.Concat(flat(20, 100), flat(20, 101)), nil},
	} {
		if got := indexes(Steps(c.series, usualMargin)); !slices.Equal(got, c.want) {
			t.Errorf("%s: steps at %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAStepHasItsSizeAndSign(t *testing.T) {
	steps := Steps(slices.Concat(flat(20, 5), flat(20, 7), flat(20, 3.5)), usualMargin)
	if len(steps) != 2 || steps[0].Sign != 1 || steps[1].Sign != -1 {
		t.Fatal(steps)
	}
	near(t, "rise", steps[0].Change, 0.4, 1e-9)
	near(t, "fall", steps[1].Change, -0.5, 1e-9)
}

func TestASmallerMarginShowsSmallerSteps(t *testing.T) {
	if got := indexes(Steps(slices.Concat(flat(20, 100), flat(20, 101)), 0.01)); !slices.Equal(got, []int{20}) {
		t.Error(got)
	}
}

func TestAStepIsFoundInNoiseWithModesFarApart(t *testing.T) {
	r := seeded()
	series := noisy(r, 80, 100, 0.005)
	for i := range series {
		series[i] *= []float64{1, 1.3, 1.8}[r.IntN(3)] * (1 + 0.05*float64(i/50))
	}
	if got := indexes(Steps(series, usualMargin)); !slices.Equal(got, []int{50}) {
		t.Error(got)
	}
}

func TestASlopeIsADriftAndNoStep(t *testing.T) {
	series := noisy(seeded(), 100, 100, 0.01)
	near(t, "drift of noise", Drift(series), 0, 0)
	for i := range series {
		series[i] *= math.Pow(1.002, float64(i))
	}
	if steps := Steps(series, usualMargin); steps != nil {
		t.Error(steps)
	}
	near(t, "drift", Drift(series), 0.2, 0.02)
}

func TestNoiseOfAnyShapeSeldomHasSteps(t *testing.T) {
	const trials = 500
	r := seeded()
	for name, draw := range map[string]func() float64{
		"normal":      func() float64 { return 100 + 10*r.NormFloat64() },
		"heavy tails": func() float64 { return 100 * math.Exp(r.ExpFloat64()) },
		"two values":  func() float64 { return float64(5 + r.IntN(2)) },
	} {
		alarms, series := 0, make([]float64, 50)
		for range trials {
			for i := range series {
				series[i] = draw()
			}
			alarms += min(1, len(Steps(series, usualMargin)))
		}
		if alarms > trials*3/100 {
			t.Errorf("%s: %d of %d series have a step", name, alarms, trials)
		}
	}
}

func TestTenfoldNoiseAtOneLevelIsSeldomAStep(t *testing.T) {
	r, alarms := seeded(), 0
	for range 100 {
		alarms += min(1, len(Steps(slices.Concat(noisy(r, 60, 100, 0.01), noisy(r, 60, 100, 0.1)), usualMargin)))
	}
	if alarms > 15 {
		t.Errorf("%d of 100 series have a step", alarms)
	}
}

func FuzzStepsAreInOrderAndInside(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x00\xff\xff\xff\xff\x01\x01\x01\x80\x80\x80"), 1e306)
	f.Add([]byte("abababababzzzzzzzzzzzzaaaaaaaaaaaaaabcdefghijklm"), 5e-324)
	f.Add([]byte("aaaaaaaaaaaaaaabbbbabbbbbbbbbbb\xf0\xf0\xf0"), -1.0)
	f.Fuzz(func(t *testing.T, data []byte, scale float64) {
		if !(math.Abs(scale) <= 1e306) || len(data) == 0 {
			return
		}
		series, history := make([]float64, len(data)), make([]Summary, len(data))
		for i, b := range data {
			series[i] = scale * float64(int8(b))
			history[i] = Summary{1, series[i], math.NaN()}
		}
		steps, last := Steps(series, usualMargin), 0
		for _, at := range append(indexes(steps), len(series)+minSegment*(1-min(1, len(steps)))) {
			if at < last+minSegment {
				t.Fatalf("steps at %v in %v", indexes(steps), series)
			}
			last = at
		}
		LevelOf(history, steps).Against(history[0], usualMargin).Interval(0.95)
	})
}
