package analyze

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"steadybench/internal/result"
	"steadybench/internal/stats"
	"steadybench/internal/suggest"
)

const (
	// DefaultMargin is the change, as a share, that is too small to care about.
	DefaultMargin = 0.05
	// falseAlarms is the rate at which a true "no change" is called a change.
	falseAlarms = 1 - confidence
)

// Correction is how verdicts allow for their number. The zero value means CorrectionFDR.
type Correction string

// The corrections.
const (
	CorrectionFDR  Correction = "fdr"
	CorrectionHolm Correction = "holm" // for gates
	CorrectionNone Correction = "none"
)

// CorrectionNames lists what ParseCorrection takes.
var CorrectionNames = []string{string(CorrectionFDR), string(CorrectionHolm), string(CorrectionNone)}

// ParseCorrection reads a value of --correction.
func ParseCorrection(name string) (Correction, error) {
	if !slices.Contains(CorrectionNames, name) {
		return "", fmt.Errorf("unknown correction %q%s", name, suggest.Hint(name, CorrectionNames))
	}
	return Correction(name), nil
}

func (c Correction) adjust(ps []float64) []float64 {
	switch c {
	case CorrectionNone:
		return ps
	case CorrectionHolm:
		return stats.Holm(ps)
	}
	return stats.BenjaminiHochberg(ps)
}

// CompareOptions says how to judge.
type CompareOptions struct {
	Margin     float64 // a share, usually DefaultMargin; a metric's own comes first
	Correction Correction
	// BaseLabel and NewLabel name the sides of Compare and Check; "base" and "new" when empty.
	BaseLabel, NewLabel string
}

func (o CompareOptions) marginOf(metric result.Metric) float64 {
	if metric.Margin > 0 {
		return metric.Margin
	}
	return o.Margin
}

// Verdicts is all that a comparison found.
type Verdicts struct {
	Comparisons []result.Comparison
	result.Findings
	Notes result.Notes

	failedRuns int  // on the new side
	noHistory  bool // a check that had nothing to check against
}

// AddTo puts the verdicts into a JSON document.
func (v *Verdicts) AddTo(doc *result.Document) {
	doc.Comparisons = append([]result.Comparison{}, v.Comparisons...)
	doc.Findings = v.Findings
	doc.Notes.Add(v.Notes...)
}

// Decide applies the gate, and records its decision among the findings. It fails on a regression
// beyond the margin that stands after Holm's correction, and when strict on an inconclusive verdict.
func (v *Verdicts) Decide(strict bool) result.Gate {
	gate := v.gate(strict)
	v.Gate = &gate
	undirected := func(c result.Comparison) bool { return c.Better == "" }
	if i := slices.IndexFunc(v.Comparisons, undirected); i >= 0 {
		name := v.Comparisons[i].Metric
		v.Notes.Add(fmt.Sprintf("a metric without a direction cannot regress; give %s one with --higher or --lower", name))
	}
	return gate
}

func (v *Verdicts) gate(strict bool) result.Gate {
	total := len(v.Comparisons)
	regressed := count(v.Comparisons, func(c result.Comparison) bool { return c.FailsGate })
	open := count(v.Comparisons, func(c result.Comparison) bool { return c.Verdict == result.Inconclusive })
	owed := slices.IndexFunc(v.Unmatched, func(u result.Unmatched) bool { return u.Owed })
	decided := func(outcome result.Outcome, format string, args ...any) result.Gate {
		return result.Gate{Outcome: outcome, Reason: fmt.Sprintf(format, args...)}
	}
	switch {
	case total == 0 && v.failedRuns == 0 && !v.noHistory:
		return decided(result.GateEmpty, "nothing could be compared%s", v.whyUnmatched())
	case regressed > 0:
		return decided(result.GateFailed, "%s regressed by more than the margin", someOf(regressed, total))
	case strict && open > 0:
		return decided(result.GateFailed, "%s stayed inconclusive, which --strict does not allow", someOf(open, total))
	case owed >= 0:
		return decided(result.GateIncomplete, "%s has no good new run", v.Unmatched[owed].Label())
	case v.failedRuns > 0:
		return decided(result.GateIncomplete, "%s failed", counted(v.failedRuns, "new run"))
	case v.noHistory:
		return decided(result.GatePassed, "there is no history to check against yet")
	case open > 0:
		return decided(result.GatePassed, "no regression beyond the margin was shown, but %s stayed inconclusive", someOf(open, total))
	}
	return decided(result.GatePassed, "no regression beyond the margin in %s", counted(total, "comparison"))
}

// whyUnmatched gives an example of each reason why cases had no counterpart.
func (v *Verdicts) whyUnmatched() string {
	var reasons, examples []string
	for _, u := range v.Unmatched {
		if !slices.Contains(reasons, u.Reason) && len(reasons) < 3 {
			reasons = append(reasons, u.Reason)
			examples = append(examples, fmt.Sprintf("%s of %s: %s", u.Metrics[0], u.Label(), u.Reason))
		}
	}
	if len(examples) == 0 {
		return ": no case was selected"
	}
	return " (" + strings.Join(examples, "; ") + ")"
}

// unmatched lists a sample that has no counterpart. The metrics of one case share an entry.
func (v *Verdicts) unmatched(c result.Case, metric, reason string, owed bool) {
	if n := len(v.Unmatched); n > 0 {
		if last := &v.Unmatched[n-1]; last.Reason == reason && last.Key() == c.Key() {
			last.Metrics = append(last.Metrics, metric)
			return
		}
	}
	v.Unmatched = append(v.Unmatched, result.Unmatched{Case: c, Metrics: []string{metric}, Reason: reason, Owed: owed})
}

// addGeomeans sums up each metric over the cases in which the same two sides were compared.
func (v *Verdicts) addGeomeans() {
	type key struct{ metric, unit, base, next string }
	type logs struct{ base, next stats.Moments }
	var keys []key
	sums, leftOut := map[key]*logs{}, map[string]int{}
	for _, u := range v.Unmatched {
		for _, metric := range u.Metrics {
			leftOut[metric]++
		}
	}
	for _, c := range v.Comparisons {
		if c.Base.Mean <= 0 || c.New.Mean <= 0 {
			leftOut[c.Metric]++
			continue
		}
		k := key{c.Metric, c.Unit, c.Base.Label, c.New.Label}
		if sums[k] == nil {
			sums[k], keys = &logs{}, append(keys, k)
		}
		sums[k].base.Add(math.Log(float64(c.Base.Mean)))
		sums[k].next.Add(math.Log(float64(c.New.Mean)))
	}
	for _, k := range keys {
		base, next := math.Exp(sums[k].base.Mean()), math.Exp(sums[k].next.Mean())
		v.Geomeans = append(v.Geomeans, result.Geomean{
			Metric: k.metric, Unit: k.unit, Cases: sums[k].base.N, LeftOut: leftOut[k.metric],
			Base: result.Side{Label: k.base, Mean: result.Number(base)}, New: result.Side{Label: k.next, Mean: result.Number(next)},
			ChangePct: percent(stats.Change(base, next)),
		})
	}
}

func percent(share float64) result.Number { return result.Number(100 * share) }

func count[T any](items []T, holds func(T) bool) int {
	n := 0
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}

func someOf(some, comparisons int) string {
	if comparisons == 1 {
		return "the one comparison"
	}
	return fmt.Sprintf("%d of %d comparisons", some, comparisons)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
