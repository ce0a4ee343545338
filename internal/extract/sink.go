package extract

import (
	"fmt"

	"steadybench/internal/result"
)

// sink takes what one format finds in one input.
type sink struct {
	reader
	in     *input
	format *format
	found  bool
}

// gauge returns what takes the step-by-step readings of a metric. A hot reader holds on to it.
func (s *sink) gauge(metric result.Metric) *gauge { return s.in.gauge(s, metric) }

// fail marks the current run as failed.
func (s *sink) fail(reason string) {
	if t := s.in.trial(); t.failure == "" {
		t.failure = reason
	}
}

// note adds a warning to the current run.
func (s *sink) note(text string) {
	if t := s.in.trial(); len(t.notes) < maxNotes {
		t.notes.Add(text)
	}
}

// describeHost says which machine the input comes from, unless that is known already.
func (s *sink) describeHost(machine string, facts result.Params) {
	if len(s.in.about.Hosts) == 0 && machine != "" {
		s.in.about.Hosts = []result.Host{{Machine: machine, Facts: facts}}
	}
}

// record is one whole run, as a tool reports it.
type record struct {
	name   string // the tool's own name for the benchmark, if it has one
	params result.Params
	// settings become parameters only where they vary within the input. As constants they would keep
	// one file from being compared with another.
	settings result.Params
	// extras are settings that become parameters only where nothing else tells records apart.
	extras       result.Params
	measurements []result.Measurement
	notes        result.Notes
	failure      string
}

// put adds one value, unless it is missing.
func (r *record) put(metric result.Metric, value float64) {
	if result.Number(value).Known() {
		r.measurements = append(r.measurements, result.Single(metric, value))
	}
}

// putRepeated adds a mean that the tool took over repetitions of its own, whose number may be
// result.UnknownRepeats. The mean stands in for the extremes, which few tools report.
func (r *record) putRepeated(metric result.Metric, mean, sd float64, repeats int) {
	m := result.Single(metric, mean)
	if (repeats > 1 || repeats == result.UnknownRepeats) && result.Number(sd).Known() && sd >= 0 {
		m.SD, m.Repeats = result.Number(sd), repeats
	}
	if result.Number(mean).Known() {
		r.measurements = append(r.measurements, m)
	}
}

// putPhase adds the time, tokens and rate of prefill or generation. A time of 0 has no rate.
func (r *record) putPhase(p phase, ms, tokens, rate float64) {
	r.put(p.time, ms)
	r.put(p.tokens, tokens)
	if ms == 0 || !result.Number(rate).Known() {
		r.notes.Add(fmt.Sprintf("%s is missing where its phase was timed at 0 ms or had no tokens; give it more tokens", p.rate.Name))
		return
	}
	r.put(p.rate, rate)
}

func (r *record) find(name string) *result.Measurement {
	return (&result.Run{Measurements: r.measurements}).Find(name)
}

func (r *record) has(name string) bool { return r.find(name) != nil }

// emit takes a finished record.
func (s *sink) emit(r record) {
	if len(r.measurements) == 0 && r.failure == "" {
		return
	}
	s.adopt(r.measurements)
	s.in.addRecord(s.format, r)
}

func (s *sink) adopt(measurements []result.Measurement) {
	for i, m := range measurements {
		measurements[i], s.found = s.gauge(m.Metric).adopt(m), true
	}
}

// emitExperiment takes an experiment from a format that holds whole ones.
func (s *sink) emitExperiment(x result.Experiment) {
	for _, e := range x.Executions {
		for _, run := range e.Runs {
			if s.in.live {
				s.emit(record{name: run.Case.Benchmark, params: run.Case.Params, measurements: run.Measurements})
			} else {
				s.adopt(run.Measurements)
			}
		}
	}
	if !s.in.live && len(x.Executions) > 0 {
		s.in.whole = append(s.in.whole, x)
	}
}

// block gathers the lines of a summary into a record. A metric that comes again starts the next one.
type block struct {
	record
	sink *sink
}

// open makes room for a metric, and returns the record that it belongs in.
func (b *block) open(metric result.Metric) *record {
	if b.has(metric.Name) {
		b.flush()
	}
	return &b.record
}

func (b *block) add(metric result.Metric, value float64) { b.open(metric).put(metric, value) }

func (b *block) flush() {
	b.sink.emit(b.record)
	b.record = record{}
}

// addTo takes a reading unless it is missing, and keeps the metric's gauge in slot for the next one.
func (s *sink) addTo(slot **gauge, metric result.Metric, value float64) {
	if !known(value) {
		return
	}
	if *slot == nil {
		*slot = s.gauge(metric)
	}
	(*slot).add(value)
}
