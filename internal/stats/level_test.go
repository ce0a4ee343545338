package stats

import (
	"math"
	"slices"
	"testing"
)

func single(value float64) Summary { return Summary{1, value, math.NaN()} }

func levelOf(means ...float64) Level {
	var history []Summary
	for _, mean := range means {
		history = append(history, single(mean))
	}
	return LevelOf(history, Steps(means, usualMargin))
}

func TestOneRunIsJudgedByAPredictionInterval(t *testing.T) {
	// Mean 2 and deviation √2.5, so the half-width is t(4) × √(2.5 × 1.2) = 2.776 × √3.
	low, high := levelOf(0, 3, 1, 4, 2).Against(single(2), usualMargin).Interval(0.95)
	near(t, "low", low, -2.776445*math.Sqrt(3)/2, 1e-5)
	near(t, "high", high, -low, 1e-9)
}

func TestALevelBeginsAtTheLastStepAndBorrowsTheNoiseBeforeIt(t *testing.T) {
	l := levelOf(append(noisy(seeded(), 20, 100, 0.01), 149, 151, 150)...)
	if got := Means(l.Points); !slices.Equal(got, []float64{149, 151, 150}) {
		t.Fatal(got)
	}
	near(t, "p for 10% more", l.Against(single(165), usualMargin).P(), 0, 1e-4)
}

func TestASpikeDoesNotBlindALevel(t *testing.T) {
	means := noisy(seeded(), 20, 100, 0.01)
	means[7] = 300
	l := levelOf(means...)
	if len(l.Points) != 19 || !slices.Equal(Means(l.Spikes), []float64{300}) {
		t.Fatal(l)
	}
	near(t, "p for 10% more", l.Against(single(110), usualMargin).P(), 0, 1e-4)
}

func TestAStepTooYoungToBeALevelIsLeftOut(t *testing.T) {
	if l := levelOf(append(noisy(seeded(), 10, 100, 0.01), 120, 121)...); l.Last != 9 || len(l.Points) != 10 || l.Spikes != nil {
		t.Error(l)
	}
}

// A gate over 20 metrics tests each at 0.25%, so it is the far tail that must be right.
func TestAnUnchangedExperimentIsSeldomFarOffItsLevel(t *testing.T) {
	const trials, level = 6000, 0.0025
	r := seeded()
	for _, n := range []int{3, 5, 8, 15} {
		alarms := 0
		for range trials {
			means := noisy(r, n+1, 100, 0.05)
			if levelOf(means[:n]...).Against(single(means[n]), usualMargin).P() <= level {
				alarms++
			}
		}
		if float64(alarms) > 1.8*level*trials {
			t.Errorf("after %d experiments: %d alarms in %d", n, alarms, trials)
		}
	}
}

func TestAFewRunsAreJudgedLessStrictlyThanMany(t *testing.T) {
	l := LevelOf(slices.Repeat([]Summary{{25, 100, 5}}, 8), nil)
	if many, one := l.Against(Summary{25, 108, 5}, usualMargin).P(), l.Against(single(108), usualMargin).P(); many > 0.001 || one < 0.1 {
		t.Errorf("p is %v for 25 runs and %v for one", many, one)
	}
}
