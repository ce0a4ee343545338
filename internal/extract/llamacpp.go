package extract

import (
	"bytes"
	"math"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
)

var samplingTime = detail(lower("sampling_time", "ms"))

var llamaCpp = format{
	name:    "llama-cpp",
	aliases: []string{"llama.cpp"},
	about:   "llama.cpp's timing summary, from llama-cli, llama-completion, llama-simple or llama-server",
	metrics: inferenceMetrics,
	marks:   []string{"_print_timings:", "_perf_context_print:", "_perf_sampler_print:", "common_perf_print:", "eval time =", "eval time     =", "[ Prompt: "},
	open: func(s *sink) reader {
		c := &llamaCppReader{block: block{sink: s}}
		return reader{line: c.read, flush: c.flush}
	},
}

var (
	llamaTiming = lazy.Regexp(`\b(load|sampling|sample|prompt eval|eval|total) time +=\s*([\d.,]+) ms` +
		`(?:\s*/\s*(\d+) (?:tokens|runs)(?:\s*\(\s*(\S+) ms per (?:token|run)(?:,\s*(\S+) tokens per second)?\))?)?`)
	llamaRates = lazy.Regexp(`\[ Prompt:\s*(\S+) t/s \| Generation:\s*(\S+) t/s \]`)
)

type llamaCppReader struct {
	block
	brief []record // llama-cli's rounded rates, which count only where there are no full timings
	full  bool
}

func (c *llamaCppReader) read(l *scan.Line) (follow bool) {
	if contains(l.Text, "[ Prompt: ") {
		c.readRates(l.Text)
		return false
	}
	// whisper.cpp and others print the same labels for other things.
	if contains(l.Text, "_print_timings:") && !contains(l.Text, "llama_print_timings:") {
		return false
	}
	m := llamaTiming().FindSubmatch(l.Text)
	if m == nil {
		return false
	}
	if l.Unended && hasSuffix(m[1], "eval") && !hasSuffix(m[0], ")") {
		c.sink.in.doubt(cutLineNote)
		return false
	}
	ms := wholeNumber(m[2])
	switch string(m[1]) {
	case "load":
		c.add(loadTime, ms)
	case "sample", "sampling":
		c.add(samplingTime, ms)
	case "total":
		c.add(totalTime, ms)
	case "prompt eval":
		c.readPhase(prefill, ms, m[3], m[5])
	default:
		c.readPhase(generation, ms, m[3], m[5])
		return true // llama-server's total has no mark
	}
	return false
}

func (c *llamaCppReader) readPhase(p phase, ms float64, tokens, rate []byte) {
	if tokens == nil {
		return
	}
	c.full = true
	n, tps := wholeNumber(tokens), wholeNumber(rate)
	if rate == nil && n > 0 { // builds before mid-2023 print no rate
		tps = n / ms * 1000
	}
	if n == 0 {
		tps = math.NaN()
	}
	c.open(p.time).putPhase(p, ms, n, tps)
}

func (c *llamaCppReader) readRates(text []byte) {
	m := llamaRates().FindSubmatch(text[bytes.LastIndex(text, []byte("[ Prompt: ")):])
	if m == nil || len(c.brief) >= maxCases {
		return
	}
	var r record
	for i, p := range []phase{prefill, generation} {
		if rate := wholeNumber(m[i+1]); rate > 0 {
			r.put(p.rate, rate)
		}
	}
	c.brief = append(c.brief, r)
}

func (c *llamaCppReader) flush() {
	c.block.flush()
	for _, r := range c.brief {
		if !c.full {
			c.sink.emit(r)
		}
	}
	c.brief, c.full = nil, false
}
