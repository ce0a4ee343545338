package extract

import (
	"fmt"
	"slices"
	"strings"

	"steadybench/internal/result"
	"steadybench/internal/unit"
)

var actionHistory = format{
	name:    "github-action-benchmark",
	about:   "the history that github-action-benchmark keeps (data.js or JSON): an experiment per entry",
	metrics: []result.Metric{timePerOp, opTime, opsPerSec, guessed("value", "")},
	claims:  func(d *document) bool { return d.has("entries") && (d.has("lastUpdate") || d.mentions("benches")) },
	open: func(s *sink) reader {
		return reader{document: func(d *document) error { return readActionHistory(s, d) }}
	},
}

type actionEntry struct {
	Commit  struct{ ID string }
	Date    number
	Tool    string
	Benches []struct {
		Name, Unit string
		Value      number
	}
}

func readActionHistory(s *sink, d *document) error {
	var doc struct{ Entries result.Params }
	if err := decodeInto(d.text, &doc); err != nil {
		return err
	}
	var experiments []result.Experiment
	for _, suite := range doc.Entries {
		var entries []actionEntry
		if err := decodeInto([]byte(suite.Value), &entries); err != nil {
			return fmt.Errorf("the entries of %q: %w", suite.Name, err)
		}
		for _, entry := range entries {
			x := entry.experiment()
			x.Suite = suite.Name
			experiments = append(experiments, x)
		}
	}
	slices.SortStableFunc(experiments, func(a, b result.Experiment) int { return a.Time.Compare(b.Time) })
	for _, x := range experiments {
		s.emitExperiment(x)
	}
	return nil
}

func (e *actionEntry) experiment() result.Experiment {
	x := result.Experiment{Commit: e.Commit.ID}
	x.Time, _ = sinceEpoch(e.Date.float()) // an impossible one stays unknown
	names := map[string]bool{}
	for _, b := range e.Benches {
		names[b.Name] = true
	}
	for _, b := range e.Benches {
		// For Go it lists the whole line, with every other metric in its unit, and then each metric apart.
		spelling, _, _ := strings.Cut(b.Unit, "\t")
		if !b.Value.known || names[b.Name+" - "+spelling] {
			continue
		}
		c := result.Case{Benchmark: strings.TrimSuffix(b.Name, " - "+spelling)}
		x.Executions = append(x.Executions, newExecution(c, result.Single(actionMetric(spelling, e.Tool), b.Value.value)))
	}
	return x
}

// actionMetric names a value by its unit, as the file has no other word for it.
func actionMetric(spelling, tool string) result.Metric {
	m := guessed("value", unit.Canonical(spelling))
	switch over, under := unit.Dimensions(m.Unit); {
	case over == unit.Time && under == unit.Pure && strings.Contains(m.Unit, "/"):
		m.Name = timePerOp.Name
	case over == unit.Time && under == unit.Pure:
		m.Name = OpTime
	case over == unit.Pure && under == unit.Time:
		m.Name = OpsPerSec
	case goMetrics[spelling].Name != "":
		m = goMetrics[spelling]
	}
	switch {
	case tool == "customBiggerIsBetter":
		m.Better = result.Higher
	case tool == "customSmallerIsBetter", m.Better == "" && tool != "go":
		m.Better = result.Lower
	}
	return m
}
