package extract

import (
	"bytes"
	"fmt"
	"slices"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var (
	peakMemory = detail(lower("peak_memory", "KiB"))
	e2eTime    = detail(lower("e2e_time", "ms"))
)

var nntrainer = format{
	name:    "nntrainer",
	aliases: []string{"quick-ai", "causallm"},
	about:   "nntrainer's CausalLM and Quick.AI: the last summary block",
	metrics: []result.Metric{
		prefillTPS, generationTPS, prefillTokens, generationTokens, prefillTime, generationTime, totalTime, e2eTime, peakMemory,
	},
	marks: []string{"prefill: ", "generation: ", "[e2e time]", "[!] FATAL ERROR"},
	open: func(s *sink) reader {
		n := &nntrainerReader{sink: s}
		return reader{line: n.read, flush: n.flush}
	},
}

var (
	nntrainerPhase = lazy.Regexp(`\b(prefill|generation):\s+(\d+)\s+tokens,\s+([\d.,]+)\s+ms,\s+(\S+)\s+TPS`)
	nntrainerTotal = lazy.Regexp(`\b(total|peak memory|Max Resident Set Size|e2e time\]):\s+([\d.,]+)\s+(?:ms|KB)`)
)

type nntrainerReader struct {
	*sink
	last   record
	blocks int
}

func (n *nntrainerReader) read(l *scan.Line) (follow bool) {
	if i := bytes.Index(l.Text, []byte("[!] FATAL ERROR")); i >= 0 {
		n.fail(excerpt(l.Text[i+len("[!] "):]))
		return false
	}
	if contains(l.Text, "TPS") {
		if m := nntrainerPhase().FindSubmatch(l.Text); m != nil {
			n.readPhase(m)
			return true
		}
	}
	if n.blocks == 0 {
		return false
	}
	m := nntrainerTotal().FindSubmatch(l.Text)
	if m == nil {
		return contains(l.Text, "=====")
	}
	metric := map[string]result.Metric{"total": totalTime, "e2e time]": e2eTime}[string(m[1])]
	if metric.Name == "" {
		metric = peakMemory
	}
	n.last.measurements = slices.DeleteFunc(n.last.measurements, func(have result.Measurement) bool { return have.Metric == metric })
	n.last.put(metric, wholeNumber(m[2]))
	return true
}

// readPhase lets a later block replace an earlier one, since generated text may look like a summary.
func (n *nntrainerReader) readPhase(m [][]byte) {
	p := generation
	if string(m[1]) == "prefill" {
		p = prefill
	}
	if n.blocks == 0 || p == prefill || n.last.has(p.time.Name) {
		n.last = record{}
		n.blocks++
	}
	n.last.putPhase(p, wholeNumber(m[3]), wholeNumber(m[2]), wholeNumber(m[4]))
}

func (n *nntrainerReader) flush() {
	if n.blocks > 1 && !n.in.live {
		n.last.notes.Add(fmt.Sprintf("only the last of %d summaries counts; if each is a run, add --split 'LLM with NNTrainer'", n.blocks))
	}
	n.emit(n.last)
	n.last, n.blocks = record{}, 0
}
