package render

import (
	"io"
	"time"

	"steadybench/internal/result"
)

// runEntry is one run's value of one metric. A failed run has one entry, without a metric.
type runEntry struct {
	result.Case
	Metric     *string       `json:"metric"`
	Value      result.Number `json:"value"`
	Unit       *string       `json:"unit"`
	Round      *int          `json:"round"`
	Run        int           `json:"run"`
	Experiment *string       `json:"experiment"`
	Start      *time.Time    `json:"start"`
	Machine    *string       `json:"machine"`
	Target     *string       `json:"target"`
	Node       *string       `json:"node"`
	Status     result.Status `json:"status"`
	Throttled  bool          `json:"throttled"`
	Skipped    int           `json:"skipped"`
	Readings   []float64     `json:"readings,omitzero"` // the skipped ones first
}

func (r *Results) writeJSON(w io.Writer, detail Detail) error {
	if detail == PerCase {
		return JSON(w, r.Document)
	}
	entries := []runEntry{}
	for _, run := range r.runs() {
		entry := runEntry{
			Case: run.of, Value: result.Missing(), Round: result.NilIfZero(run.Round), Run: run.number,
			Experiment: result.NilIfZero(run.experiment.UID), Start: result.NilIfZero(run.Start.UTC()),
			Machine: result.NilIfZero(run.Machine), Target: result.NilIfZero(run.Target), Node: result.NilIfZero(run.Node),
			Status: run.Status, Throttled: run.Throttled,
		}
		if run.Status != result.OK {
			entries = append(entries, entry)
		}
		for _, v := range run.values {
			entry.Metric, entry.Unit = &v.sample.Metric.Name, &v.sample.Metric.Unit
			entry.Value, entry.Skipped = result.Number(v.Value), v.Measurement.Skipped
			if detail == PerReading {
				var err error
				if entry.Readings, err = v.readings(); err != nil {
					return err
				}
			}
			entries = append(entries, entry)
		}
	}
	return JSON(w, struct {
		result.Document
		Runs []runEntry `json:"runs"`
	}{r.Document, entries})
}
