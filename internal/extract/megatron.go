package extract

import (
	"bytes"

	"steadybench/internal/extract/scan"
	"steadybench/internal/result"
)

var (
	iterationTime = lower("iteration_time", "ms")
	loss          = lower("loss", "")
	tflops        = detail(higher("tflops", "TFLOP/s"))
	gradNorm      = count("grad_norm", "")
	tokensPerGPU  = detail(higher("tokens_per_gpu_per_sec", "tok/s"))
)

var megatron = format{
	name:    "megatron",
	about:   "Megatron-LM and Megatron-DeepSpeed: the line of each logged iteration",
	metrics: []result.Metric{iterationTime, loss, detail(samplesPerSec), tflops, tokensPerGPU, gradNorm},
	marks:   []string{"lapsed time per iteration", "elapsed_time_per_iteration"},
	open: func(s *sink) reader {
		m := &megatronReader{sink: s, cells: map[string]*megatronCell{}}
		return reader{line: m.read}
	},
}

// megatronMetrics maps labels, in snake case so that "lm loss" and "lm-loss" are one.
var megatronMetrics = map[string]result.Metric{
	"elapsed_time_per_iteration_ms": iterationTime, "elapsed_time_per_iteration_s": iterationTime,
	"lm_loss": loss, "grad_norm": gradNorm, "samples_per_second": detail(samplesPerSec), "samples_sec": detail(samplesPerSec),
	"tflops": tflops, "lm_tflops": tflops, "throughput_per_gpu_tflop_s_gpu": tflops,
	"tokens_per_gpu_per_second_tgs": tokensPerGPU, "tokens_per_second_per_gpu_tok_s_gpu": tokensPerGPU,
}

type megatronReader struct {
	*sink
	cells map[string]*megatronCell // by label as printed; nil for one that is not read
}

type megatronCell struct {
	metric result.Metric
	scale  float64
	gauge  *gauge
}

func (m *megatronReader) read(l *scan.Line) (follow bool) {
	text := l.Text
	if i := bytes.LastIndexByte(text, '|'); l.Unended && i >= 0 && len(skipSpaces(text[i+1:])) > 0 {
		text = text[:i] // every whole cell ends with a bar
		m.in.doubt(cutLineNote)
	}
	if i := bytes.Index(text, []byte("lapsed time")); i > 0 && bytes.IndexByte(text[:i], '|') < 0 {
		text = text[i-1:] // a prefix would be taken for part of the label
	}
	for cell := range bytes.SplitSeq(text, []byte("|")) {
		label, number := splitMegatronCell(cell)
		if c := m.cell(label); c != nil {
			value, _ := leadingNumber(number)
			m.addTo(&c.gauge, c.metric, value*c.scale)
		}
	}
	return false
}

// splitMegatronCell takes "lm loss: 2.5" apart, or a fork's "lm_loss=2.5", or the "lm loss 2.5" of 2019.
func splitMegatronCell(cell []byte) (label, number []byte) {
	i := bytes.IndexByte(cell, ':')
	if i < 0 {
		i = bytes.IndexByte(cell, '=')
	}
	if i < 0 {
		number, _ = bytes.CutPrefix(skipSpaces(cell), []byte("lm loss "))
		return cell[:len(cell)-len(number)], number
	}
	return cell[:i], cell[i+1:]
}

func (m *megatronReader) cell(label []byte) *megatronCell {
	c, seen := m.cells[string(label)]
	if seen {
		return c
	}
	var buffer [64]byte
	name := appendSnake(buffer[:0], label)
	if metric, ok := megatronMetrics[string(name)]; ok {
		if c = (&megatronCell{metric: metric, scale: 1}); hasSuffix(name, "iteration_s") {
			c.scale = 1000
		}
	}
	if len(m.cells) < maxMetrics && len(label) <= len(buffer) && !bytes.ContainsAny(label, "0123456789") {
		m.cells[string(label)] = c
	}
	return c
}
