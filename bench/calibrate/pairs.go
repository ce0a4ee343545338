package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"steadybench/internal/result"
)

const (
	pairs  = 10
	effect = 0.05
)

var (
	fewFalseAlarms = atMost(5.5)
	honestInterval = target{93, 97.5}
)

func simulatedPairs(l lab) ([]figure, error) {
	var figures []figure
	for _, kind := range []struct {
		name  string
		noise noise
		power target
	}{
		{"independent, cv 3%", independent(0.03), atLeast(87)},
		{"drifting, cv 3%", drifting(0.03), atLeast(87)},
		{"AR(1) 0.8, cv 8%", wandering(0.08, 0.8), noTarget},
		{"spiky, cv 3%", spiky(0.03), noTarget},
	} {
		found, err := l.judgePairs(kind.name, kind.noise, kind.power)
		if err != nil {
			return nil, err
		}
		figures = append(figures, found...)
	}
	return figures, nil
}

func tracedPairs(l lab) ([]figure, error) {
	windows, err := l.load("aa-local")
	if err != nil {
		return nil, err
	}
	return l.judgePairs("aa-local", func(r *rand.Rand, n int) []float64 { return windows[r.IntN(len(windows))].Values[:n] }, noTarget)
}

func (l lab) judgePairs(name string, disturb noise, wantedPower target) ([]figure, error) {
	var alarms, power, coverage tally
	// So many put the target three standard errors above a true rate of 5%.
	for range l.trials(20000) {
		unchanged, err := l.compare(disturb(l.Rand, 2*pairs), 0)
		if err != nil {
			return nil, err
		}
		alarms.add(unchanged.Verdict.Significant())
	}
	for range l.trials(5000) {
		slower, err := l.compare(disturb(l.Rand, 2*pairs), effect)
		if err != nil {
			return nil, err
		}
		power.add(slower.Verdict == result.Regressed)
		coverage.add(slower.CIPct[0] <= 100*effect && 100*effect <= slower.CIPct[1])
	}
	return []figure{
		alarms.figure(name+": false alarms", fewFalseAlarms),
		power.figure(name+": power for 5%", wantedPower),
		coverage.figure(name+": coverage of the 95% interval", honestInterval),
	}, nil
}

// compare deals consecutive times to two sides in a random order, as rounds do, and slows one.
func (l lab) compare(times []float64, slowdown float64) (result.Comparison, error) {
	var csv strings.Builder
	csv.WriteString("benchmark,side,metric,unit,round,value\n")
	for round := range len(times) / 2 {
		first := l.IntN(2)
		fmt.Fprintf(&csv, "b,old,time,ms,%d,%g\n", round+1, times[2*round+first])
		fmt.Fprintf(&csv, "b,new,time,ms,%d,%g\n", round+1, times[2*round+1-first]*(1+slowdown))
	}
	doc, _, err := steadybench(csv.String(), "compare", "--by", "side")
	if err != nil {
		return result.Comparison{}, err
	}
	return doc.Comparisons[0], nil
}
