package report

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"steadybench/internal/result"
)

// thousandCases has ten runs a case. In case 777 one run is ten times as slow.
func thousandCases(metrics int) result.Experiment {
	random := rand.New(rand.NewPCG(3, 4))
	var cases []result.Case
	for i := range 1000 {
		cases = append(cases, caseOf("matmul", "size", strconv.Itoa(64*(1+i/100)), "threads", strconv.Itoa(1+i/10%10), "kernel", "k"+strconv.Itoa(i%10)))
	}
	slow := cases[777].Key()
	x := experiment(cases, 10, func(c result.Case, round int) []result.Measurement {
		var measurements []result.Measurement
		for i, value := range noisy(random, 100, metrics) {
			if round == 4 && c.Key() == slow {
				value = 1000
			}
			measurements = append(measurements, result.Single(result.Metric{Name: "time" + strconv.Itoa(i), Unit: "ms", Better: result.Lower}, value))
		}
		return measurements
	})
	x.By = "threads"
	return x
}

func TestAThousandCasesFitInFiveMegabytesWithTheirOutlier(t *testing.T) {
	in := compared(t, thousandCases(8))
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 1000 {
		in.Series = append(in.Series, history("case "+strconv.Itoa(i), noisy(random, 100, 50)))
	}
	page := rendered(t, in)
	t.Logf("%d bytes", len(page))
	if len(page) >= 5_000_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	firstChart, _, _ := strings.Cut(markupOf(page, "cases"), "</table>")
	if rows := strings.Count(firstChart, `class="dots s0"`); rows != 1000 {
		t.Errorf("the first metric shows the runs of %d cases", rows)
	}
	if far := strings.Count(firstChart, "M1000 "); far != 1 {
		t.Errorf("%d dots lie at the far end of the axis, want the one slow run", far)
	}
	wantText(t, textOf(page, "timeline"), "1000 ms size=512 threads=8 kernel=k7")
	wantText(t, textOf(page, "cases"), "Not shown:", "more metrics")
	wantText(t, string(page), `download="runs.csv.gz"`)
}

func TestAMillionReadingsFitInFiveMegabytesWithTheirSpikes(t *testing.T) {
	readings := noisy(rand.New(rand.NewPCG(7, 8)), 10, 1_000_000)
	readings[123_456], readings[876_543] = 95, 0.5
	page := rendered(t, only(experiment([]result.Case{caseOf("train")}, 1, func(result.Case, int) []result.Measurement {
		return []result.Measurement{steps(stepTime, readings)}
	})))
	t.Logf("%d bytes", len(page))
	if len(page) >= 5_000_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	wantText(t, textOf(page, "readings"), "95.00 ms reading 123457 of 1000000", "0.5000 ms reading 876544 of 1000000")
}

func TestTheRunWithTheSpikeIsDrawnAmongManyCasesAndRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var cases []result.Case
	for i := range 30 {
		cases = append(cases, caseOf("train", "seed", strconv.Itoa(i)))
	}
	page := rendered(t, only(experiment(cases, 10, func(c result.Case, round int) []result.Measurement {
		readings := noisy(random, 10, 100)
		if c.Params[0].Value == "25" && round == 9 {
			readings[60] = 77
		}
		return []result.Measurement{steps(stepTime, readings)}
	})))
	wantText(t, textOf(page, "readings"), "77.00 ms reading 61 of 100, run 9", "Not shown: 24 more cases")
}

func TestAThousandFailuresWithLongOutputFit(t *testing.T) {
	x := thousandCases(1)
	for i := range x.Executions {
		e := &x.Executions[i]
		e.Status, e.Runs, e.Reason, e.Tail = result.Failed, nil, "exit status 1", strings.Repeat("<trace>\n", 1000)+"the cause"
	}
	page := rendered(t, only(x))
	if len(page) >= 5_000_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	wantText(t, textOf(page, "summary"), "No run gave a result.", "Failed runs 10000")
	wantText(t, textOf(page, "failures"), "the cause", "Not shown:")
}
