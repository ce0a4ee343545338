package extract

import (
	"math"
	"slices"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var firstTokenTime = detail(lower("ttft", "ms"))

var executorch = format{
	name:    "executorch",
	about:   "ExecuTorch's LLM runners: the PyTorchObserver line, or else the logged statistics",
	metrics: append(slices.Clip(inferenceMetrics), firstTokenTime),
	marks:   []string{"Prompt Tokens: ", "Prompt evaluation:", " tokens:\t", " tokens:  "},
	claims:  func(d *document) bool { return d.has("prompt_eval_end_ms", "inference_start_ms") },
	open: func(s *sink) reader {
		e := &executorchReader{sink: s}
		return reader{line: e.readLine, document: e.readObserver, flush: e.flush}
	},
}

type executorchReader struct {
	*sink
	observed bool
	logged   []record // they repeat the observer's lines, where there are any
	prompt   float64
}

func (e *executorchReader) readObserver(d *document) error {
	fields, err := d.fields()
	toMS := 1000 / numberIn(fields, "SCALING_FACTOR_UNITS_PER_SECOND")
	if !known(toMS) {
		toMS = 1
	}
	span := func(from, to string) float64 {
		const sinceTheEpoch = 1e11 // ms, which no phase lasts: its start was never stamped
		if ms := (numberIn(fields, to) - numberIn(fields, from)) * toMS; ms < sinceTheEpoch {
			return ms
		}
		return math.NaN()
	}
	var r record
	r.putTimedPhase(prefill, span("inference_start_ms", "prompt_eval_end_ms"), numberIn(fields, "prompt_tokens"))
	r.putTimedPhase(generation, span("prompt_eval_end_ms", "inference_end_ms"), numberIn(fields, "generated_tokens"))
	// A time that was never taken has its stamps at 0.
	for _, m := range []result.Measurement{
		result.Single(loadTime, span("model_load_start_ms", "model_load_end_ms")),
		result.Single(totalTime, span("inference_start_ms", "inference_end_ms")),
		result.Single(firstTokenTime, span("inference_start_ms", "first_token_ms")),
	} {
		if m.Value > 0 {
			r.put(m.Metric, m.Value)
		}
	}
	e.observed = true
	e.emit(r)
	return err
}

var executorchPhase = lazy.Regexp(`(?:Prompt evaluation|Generated (\d+) tokens):\s+([\d.]+) \(seconds\)\s+Rate:`)

func (e *executorchReader) readLine(l *scan.Line) (follow bool) {
	if contains(l.Text, "Generated Tokens: ") {
		e.prompt = numberAfter(l.Text, "Prompt Tokens: ")
	}
	if !contains(l.Text, "(seconds)") {
		return false
	}
	switch m := executorchPhase().FindSubmatch(l.Text); {
	case m == nil || e.observed:
	case m[1] == nil && len(e.logged) < maxCases:
		e.logged = append(e.logged, record{})
		e.logged[len(e.logged)-1].putTimedPhase(prefill, 1000*wholeNumber(m[2]), e.prompt)
	case len(e.logged) > 0 && !e.logged[len(e.logged)-1].has(generationTime.Name):
		e.logged[len(e.logged)-1].putTimedPhase(generation, 1000*wholeNumber(m[2]), wholeNumber(m[1]))
	}
	return false
}

func (e *executorchReader) flush() {
	for _, r := range e.logged {
		if !e.observed {
			e.emit(r)
		}
	}
	e.logged, e.observed = nil, false
}
