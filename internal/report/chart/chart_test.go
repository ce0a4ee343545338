package chart

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func extentOf(values ...float64) (e Extent) {
	e.Add(values...)
	return e
}

func labelsOf(a Axis) []string {
	var labels []string
	for _, tick := range a.Ticks {
		labels = append(labels, tick.Label)
	}
	return labels
}

func TestAxesHaveRoundTicks(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0.1 0.2 0.3 0.4":               Linear("", extentOf(0.1, 0.37)),
		"0 20k 40k 60k":                 Fitted("", extentOf(9000, 51000)),
		"1 10 100 1000 10k":             Fitted("", extentOf(2, 1900)),
		"0 20 40 60 80 100":             ForBars("", extentOf(90, 95)),
		"−50 0 +50 +100 +150 +200 +250": Signed("", extentOf(-7.5, 233)),
	} {
		if got := strings.Join(labelsOf(axis), " "); got != want {
			t.Errorf("the ticks are %s, want %s", got, want)
		}
	}
}

func TestAnAxisHoldsItsValuesAndRepeatsNoLabel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.Float64Range(-1e12, 1e12).Draw(t, "low")
		high := low + rapid.Float64Range(0, 1e12).Draw(t, "range")
		axis := Fitted("", extentOf(low, high))
		if slack := 1e-6 * (axis.Max - axis.Min); axis.Min > low+slack || axis.Max < high-slack {
			t.Errorf("the axis is from %g to %g", axis.Min, axis.Max)
		}
		if labels := labelsOf(axis); len(labels) < 2 || len(slices.Compact(slices.Clone(labels))) < len(labels) {
			t.Errorf("the labels are %q", labels)
		}
	})
}

func TestThinningKeepsTheEndsAndTheExtremes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-9, 9), 1, 200).Draw(t, "values")
		indexes := Thin(values, 5)
		var kept []float64
		for _, i := range indexes {
			kept = append(kept, values[i])
		}
		if len(kept) > 12 || indexes[0] != 0 || indexes[len(kept)-1] != len(values)-1 || !slices.IsSorted(indexes) ||
			slices.Max(kept) != slices.Max(values) || slices.Min(kept) != slices.Min(values) {
			t.Errorf("it kept %v", indexes)
		}
	})
}

func TestAnIntervalThatLeavesAPlotEndsInAnArrow(t *testing.T) {
	for interval, want := range map[[2]float64]int{{12, 18}: 0, {12, 25}: 1, {5, 18}: 1, {5, 25}: 2} {
		plot := Plot{X: Counting("", 2), Y: Linear("", extentOf(10, 20)), Series: []Series{{Marks: []Point{{X: 1, Y: 15, Interval: &interval}}}}}
		if got := strings.Count(string(plot.SVG()), `class="beyond`); got != want {
			t.Errorf("%v has %d arrows, want %d", interval, got, want)
		}
	}
}
