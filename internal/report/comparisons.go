package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"steadybench/internal/render"
	"steadybench/internal/report/chart"
	"steadybench/internal/report/page"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

var (
	verdictOrder = []result.Verdict{result.Regressed, result.Improved, result.Changed, result.Inconclusive, result.Same}
	verdictTones = map[result.Verdict]page.Tone{
		result.Improved: page.Good, result.Regressed: page.Bad, result.Changed: page.Caution,
		result.Same: page.Neutral, result.Inconclusive: page.Unsure,
	}
	verdictStyles = map[result.Verdict]chart.Style{
		result.Improved: chart.Good, result.Regressed: chart.Bad, result.Changed: chart.Caution,
		result.Same: chart.Neutral, result.Inconclusive: chart.Faint,
	}
)

// judgement is a comparison with its label, and the title of its kind.
type judgement struct {
	*result.Comparison
	label, kind string
}

func judgements(set Comparisons) []judgement {
	apart := func(c result.Comparison) result.Case { return onMachine(c.Case, c.Machine) }
	names := newNamer(set.Comparisons, apart)
	all := make([]judgement, len(set.Comparisons))
	for i := range set.Comparisons {
		c := &set.Comparisons[i]
		all[i] = judgement{c, names.label(apart(*c)), set.Title}
		if c.By != nil {
			step := displayValue(*c.By, c.Base.Label) + " → " + displayValue(*c.By, c.New.Label)
			if *c.By != result.BenchmarkName {
				step = *c.By + " " + step
			}
			all[i].label = strings.TrimPrefix(names.without(*c.By).describe(c.Case)+" · "+step, " · ")
		}
	}
	return all
}

func (j judgement) fromTo() string {
	return unit.Format(float64(j.Base.Mean), j.Unit) + " → " + unit.Format(float64(j.New.Mean), j.Unit)
}

// change is in the metric's unit where there is no percentage, as from a base of zero.
func (j judgement) change() string {
	if difference := float64(j.Difference); !j.ChangePct.Known() && j.Difference.Known() {
		return signed(difference, unit.Format(math.Abs(difference), j.Unit))
	}
	return percentText(float64(j.ChangePct))
}

func (j judgement) intervalText() string {
	if j.CIPct == nil {
		return unit.Absent
	}
	return percentText(j.CIPct[0]) + " to " + percentText(j.CIPct[1])
}

// percentText is the terminal's figure, with a true minus sign.
func percentText(pct float64) string {
	text := render.Percent(result.Number(pct))
	if size, negative := strings.CutPrefix(text, "-"); negative {
		return "−" + size
	}
	return text
}

func signed(v float64, size string) string {
	if v < 0 {
		return "−" + size
	}
	return "+" + size
}

func (r *report) comparisons() page.Section {
	section := page.Section{ID: "comparisons", Title: "Comparisons",
		Intro: "A mark is a change, and a line its interval. “Same” means shown to lie within the shaded margin."}
	all := r.forests()
	for _, ofMetric := range firstOf(all, r.limits.metrics) {
		section.Blocks = append(section.Blocks, r.forest(ofMetric))
	}
	section.Blocks = withNote(section.Blocks, leftOut(len(all), r.limits.metrics, "metric"))
	return section
}

// forests groups the comparisons by kind and metric.
func (r *report) forests() [][]judgement {
	return groupBy(r.judged, func(j judgement) [2]string { return [2]string{j.kind, j.Metric} })
}

// forest draws one metric's comparisons around zero.
func (r *report) forest(all []judgement) page.Table {
	if len(all) > 20 { // what needs attention must be in view, and must outlast a cut
		slices.SortStableFunc(all, func(a, b judgement) int {
			return slices.Index(verdictOrder, a.Verdict) - slices.Index(verdictOrder, b.Verdict)
		})
	}
	shown := firstOf(all, r.limits.rows)
	axis := changeAxis(shown)
	table := page.Table{
		Title: all[0].Metric, Subtitle: all[0].kind + ".",
		Keys: []chart.Key{chart.ShadeKey(fmt.Sprintf("margin, ±%.4g%%", all[0].MarginPct))},
		Columns: []page.Column{
			{Name: "Case"}, {Axis: &axis}, {Name: "Change", Layout: page.Numeric},
			{Name: "Interval", Layout: page.Secondary}, {Name: "Verdict"},
		},
		Note: sentences(r.geomeanNote(all), leftOut(len(all), len(shown), "comparison")),
	}
	for _, j := range shown {
		estimate := chart.Estimate{Value: float64(j.ChangePct), Interval: (*[2]float64)(j.CIPct), Tip: j.tip()}
		table.Rows = append(table.Rows, []page.Cell{
			{Text: j.label}, {Strip: axis.Change(verdictStyles[j.Verdict], estimate, j.MarginPct)},
			page.Number(float64(j.ChangePct), j.change()), page.Number(j.intervalWidth(), j.intervalText()),
			j.verdictCell(),
		})
	}
	return table
}

func (j judgement) verdictCell() page.Cell {
	cell := page.Cell{Text: string(j.Verdict), Tone: verdictTones[j.Verdict]}
	if j.Verdict.Significant() && j.Small() {
		cell.Detail = "· within the margin"
	} else if j.RunsNeeded != nil {
		cell.Detail = fmt.Sprintf("· needs ~%d runs", *j.RunsNeeded)
	}
	return cell
}

// geomeanNote sums up a forest over several cases.
func (r *report) geomeanNote(all []judgement) string {
	var parts []string
	for _, set := range r.Comparisons {
		for _, g := range set.Geomeans {
			if set.Title == all[0].kind && g.Metric == all[0].Metric && g.Cases > 1 {
				part := fmt.Sprintf("%s over %s", percentText(float64(g.ChangePct)), render.Count(g.Cases, "case"))
				if by := all[0].By; by != nil {
					part += " at " + *by + "=" + displayValue(*by, g.New.Label)
				}
				parts = append(parts, part)
			}
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Change of the geometric mean: " + nameSome(parts, 4) + "."
}

func (j judgement) intervalWidth() float64 {
	if j.CIPct == nil {
		return math.NaN()
	}
	return j.CIPct[1] - j.CIPct[0]
}

func (j judgement) tip() string {
	runs := fmt.Sprintf("%d and %d runs", j.Base.Runs, j.New.Runs)
	if j.Paired {
		runs += ", paired"
	}
	if j.PAdjusted.Known() {
		runs += fmt.Sprintf(", adjusted p = %.2g", float64(j.PAdjusted))
	}
	return strings.Join([]string{j.change() + ", " + string(j.Verdict), j.fromTo(), "interval " + j.intervalText(), runs}, "\n")
}

// changeAxis holds zero, the margin and every change, but lets a very wide interval run off its end.
func changeAxis(all []judgement) chart.Axis {
	var extent chart.Extent
	extent.Add(-1, 1)
	for _, j := range all {
		extent.Add(-1.5*j.MarginPct, 1.5*j.MarginPct, float64(j.ChangePct))
	}
	reach := extent
	for _, j := range all {
		extent.AddNear(reach, (*[2]float64)(j.CIPct))
		if ci := j.CIPct; ci != nil && ci[0] > -50 && ci[1] < 50 { // these crush nothing
			extent.Add(ci[0], ci[1])
		}
	}
	axis := chart.Signed("change (%)", extent)
	switch all[0].Better {
	case result.Higher:
		axis.Low, axis.High = "worse", "better"
	case result.Lower:
		axis.Low, axis.High = "better", "worse"
	}
	return axis
}
