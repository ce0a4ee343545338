package analyze

import (
	"slices"
	"strings"
)

const microstepNote = "this timer is a sum over the micro-steps of an update, so it grows with the update interval; " +
	"to compare along that, use --metric fwd_microstep --metric bwd_microstep"

// sumsMicrosteps reports whether this is one of DeepSpeed's timers that grow with the update
// interval however fast each micro-step is.
func (s *Sample) sumsMicrosteps() bool {
	return slices.Contains([]string{"fwd", "bwd", "bwd_inner", "bwd_allreduce"}, s.Metric.Name)
}

// updateInterval returns how many micro-steps such a timer sums, or 0 where the runs do not tell.
func (s *Sample) updateInterval() int {
	if !s.sumsMicrosteps() || len(s.Observations) == 0 {
		return 0
	}
	o := s.Observations[0]
	for _, run := range o.Execution.Runs {
		if micro := run.Find(s.Metric.Name + "_microstep"); micro != nil {
			return (micro.Count + micro.Skipped) / max(1, o.Measurement.Count+o.Measurement.Skipped)
		}
	}
	return 0
}

// intervalsDiffer reports whether the samples are known to sum different numbers of micro-steps.
func intervalsDiffer(samples ...Sample) bool {
	first := 0
	for i := range samples {
		interval := samples[i].updateInterval()
		if first == 0 {
			first = interval
		} else if interval != 0 && interval != first {
			return true
		}
	}
	return false
}

// microstepNotesAlong goes by the parameter's name, for sources that lack the micro-steps.
func microstepNotesAlong(by string, s *Sample) []string {
	by = strings.ToLower(by)
	if s.sumsMicrosteps() && (strings.Contains(by, "update") || strings.Contains(by, "accum") || by == "gas") {
		return []string{microstepNote}
	}
	return nil
}
