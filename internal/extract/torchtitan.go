package extract

import (
	"steadybench/internal/extract/scan"
	"steadybench/internal/result"
)

var (
	trainingTPS    = higher("tps", "tok/s")
	mfu            = higher("mfu", "%")
	reservedMemory = detail(lower("memory", "GiB"))
)

var torchtitan = format{
	name:    "torchtitan",
	about:   "torchtitan: the line of each logged step, once however many ranks print it",
	metrics: []result.Metric{trainingTPS, mfu, loss, tflops, reservedMemory, gradNorm},
	marks:   []string{" memory: "},
	open: func(s *sink) reader {
		t := &torchtitanReader{sink: s}
		return reader{line: t.read, flush: func() { t.recent = [2]titanStep{} }}
	},
}

type torchtitanReader struct {
	*sink
	recent [2]titanStep // ranks print a step at slightly different times
	gauges [6]*gauge
}

type titanStep struct {
	number        float64
	seen, hasLoss bool
}

func (t *torchtitanReader) read(l *scan.Line) (follow bool) {
	number, tps := numberAfter(l.Text, "step: "), numberAfter(l.Text, " tps: ")
	if !known(tps) {
		tps = numberAfter(l.Text, " wps: ") // its name until late 2024
	}
	if !known(number) || !known(tps) || !contains(l.Text, " loss: ") || contains(l.Text, "validate step") {
		return false
	}
	if l.Unended && !hasSuffix(l.Text, "%") && !hasSuffix(l.Text, "N/A") {
		t.in.doubt("the last line is cut short, and was left out")
		return false
	}
	step := t.step(number)
	// Under pipelining only the last stage knows the loss, and the others print a negative one.
	if value := numberAfter(l.Text, " loss: "); value >= 0 && !step.hasLoss {
		step.hasLoss = true
		t.addTo(&t.gauges[0], loss, value)
	}
	if !step.seen {
		step.seen = true
		t.addTo(&t.gauges[1], trainingTPS, tps)
		t.addTo(&t.gauges[2], mfu, numberAfter(l.Text, " mfu: "))
		t.addTo(&t.gauges[3], tflops, numberAfter(l.Text, " tflops: "))
		t.addTo(&t.gauges[4], reservedMemory, numberAfter(l.Text, " memory: "))
		t.addTo(&t.gauges[5], gradNorm, numberAfter(l.Text, " grad_norm: "))
	}
	return false
}

func (t *torchtitanReader) step(number float64) *titanStep {
	for i := range t.recent {
		if t.recent[i].seen && t.recent[i].number == number {
			return &t.recent[i]
		}
	}
	t.recent = [2]titanStep{{number: number}, t.recent[0]}
	return &t.recent[0]
}
