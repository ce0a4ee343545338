package extract

import (
	"math"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var ollama = format{
	name:    "ollama",
	about:   "ollama run --verbose, and the last object of its API's reply",
	metrics: inferenceMetrics,
	marks:   []string{"total duration:", "load duration:", "eval count:", "eval duration:", "eval rate:"},
	claims:  func(d *document) bool { return d.has("eval_count", "eval_duration") },
	open: func(s *sink) reader {
		b := &block{sink: s}
		return reader{
			line:     func(l *scan.Line) bool { readOllamaLine(b, l.Text); return false },
			document: func(d *document) error { return readOllamaReply(s, d) },
			flush: func() {
				// Other programs print a "total duration" too.
				if b.has(generationTime.Name) || b.has(prefillTime.Name) || b.has(generationTPS.Name) {
					b.flush()
				}
				b.record = record{}
			},
		}
	},
}

var ollamaFigure = lazy.Regexp(`\b(total|load|prompt eval|eval) (?:duration:\s+(\d[\d.hmµμun]*s)\b|count:\s+(\d+) token\(s\)|rate:\s+(\S+) tokens/s)`)

func readOllamaLine(b *block, text []byte) {
	for _, m := range ollamaFigure().FindAllSubmatch(text, -1) {
		readOllamaFigure(b, m)
	}
}

func readOllamaFigure(b *block, m [][]byte) {
	p := map[string]phase{"total": {time: totalTime}, "load": {time: loadTime}, "prompt eval": prefill, "eval": generation}[string(m[1])]
	switch seconds, isDuration := leadingDuration(m[2]); {
	case isDuration && p.time == totalTime && len(b.measurements) == 1 && b.has(totalTime.Name):
		b.record = record{}
		fallthrough
	case isDuration:
		b.add(p.time, seconds*1000)
	case p.rate == result.Metric{}:
	case m[3] != nil:
		b.add(p.tokens, wholeNumber(m[3]))
	case m[4] != nil:
		b.add(p.rate, wholeNumber(m[4]))
	}
}

func readOllamaReply(s *sink, d *document) error {
	fields, err := d.fields()
	r := record{settings: withValues(param("model", textIn(fields, "model")))}
	ms := func(name string) float64 { return numberIn(fields, name) / 1e6 }
	r.put(totalTime, ms("total_duration"))
	r.put(loadTime, ms("load_duration"))
	r.putTimedPhase(prefill, ms("prompt_eval_duration"), numberIn(fields, "prompt_eval_count"))
	r.putTimedPhase(generation, ms("eval_duration"), numberIn(fields, "eval_count"))
	s.emit(r)
	return err
}

// putTimedPhase adds a phase whose rate the tool leaves to us.
func (r *record) putTimedPhase(p phase, ms, tokens float64) {
	switch {
	case ms >= 0 && tokens > 0:
		r.putPhase(p, ms, tokens, tokens/ms*1000)
	case ms >= 0:
		r.putPhase(p, ms, tokens, math.NaN())
	}
}
