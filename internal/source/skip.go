package source

import (
	"fmt"

	"steadybench/internal/extract"
	"steadybench/internal/result"
)

// skipReadings works out each value anew from its readings, with the options' skip in place of the
// one that was stored. As in a file, a lone reading and a last reading stay as they are.
func skipReadings(x *result.Experiment, options extract.Options) error {
	for i := range x.Executions {
		e := &x.Executions[i]
		for r := range e.Runs {
			var kept []result.Measurement
			for _, m := range e.Runs[r].Measurements {
				skipped, ok, err := skipIn(m, options)
				if err != nil {
					return err
				}
				if ok {
					kept = append(kept, skipped)
				} else {
					e.Notes.Add(fmt.Sprintf("skipping %d leaves no reading of %s in some runs; skip fewer", options.Skip, m.Name))
				}
			}
			e.Runs[r].Measurements = kept
		}
	}
	return nil
}

func skipIn(m result.Measurement, options extract.Options) (skipped result.Measurement, ok bool, err error) {
	if m.Readings == nil || m.Reduce == result.ReduceLast || m.Role == result.Sensor {
		if !options.KeepReadings {
			m.Readings = nil
		}
		return m, true, nil
	}
	values, err := m.Values()
	m.Skip = options.Skip
	accumulator := result.NewAccumulator(m.Metric, options.KeepReadings)
	for _, value := range values {
		accumulator.Add(value)
	}
	skipped, ok = accumulator.Measurement()
	if m.Repeats > 0 {
		skipped.Repeats = skipped.Count
	}
	return skipped, ok, err
}
