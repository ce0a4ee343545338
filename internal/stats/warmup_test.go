package stats

import (
	"math"
	"slices"
	"testing"
)

func TestWarmupIsCutWhereTheRunSettles(t *testing.T) {
	r := seeded()
	decay := noisy(r, 500, 100, 0.01)
	for i := range decay {
		decay[i] += 100 * math.Exp(-float64(i)/25)
	}
	for _, c := range []struct {
		name        string
		readings    []float64
		least, most int
	}{
		{"a rate that climbs", []float64{5000, 20000, 42900, 43000, 42950}, 2, 2},
		{"a slow first step", []float64{50, 1, 1.01, 0.99}, 1, 1},
		{"a short calm run", []float64{10, 10.1, 9.9, 10}, 0, 0},
		{"two readings", []float64{10, 20}, 0, 0},
		{"steps that alternate", slices.Repeat([]float64{10, 1, 1, 1}, 2), 0, 0},
		{"a long calm run, less a tenth", noisy(r, 300, 100, 0.02), 30, 45},
		{"a slow decay", decay, 80, 160},
	} {
		if cut, steady := Warmup(c.readings); cut < c.least || cut > c.most || !steady {
			t.Errorf("%s: cut %d, steady %v; want %d to %d", c.name, cut, steady, c.least, c.most)
		}
	}
}

func TestARunThatNeverSettlesLosesHalfAndIsNotSteady(t *testing.T) {
	readings := noisy(seeded(), 200, 100, 0.002)
	for i := range readings {
		readings[i] += float64(i)
	}
	if cut, steady := Warmup(readings); cut != 100 || steady {
		t.Errorf("cut %d, steady %v", cut, steady)
	}
}
