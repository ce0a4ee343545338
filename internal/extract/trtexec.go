package extract

import (
	"bytes"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var latency = lower("latency", "ms")

var trtexec = format{
	name:    "trtexec",
	aliases: []string{"tensorrt"},
	about:   "TensorRT's trtexec: the performance summary, whose latencies are means unless named otherwise",
	metrics: []result.Metric{
		throughput, latency, detail(lower("median_latency", "ms")), detail(lower("p99_latency", "ms")),
		trtexecMetrics["GPU Compute Time"], trtexecMetrics["Enqueue Time"], trtexecMetrics["H2D Latency"], trtexecMetrics["D2H Latency"],
	},
	marks: []string{"Latency: min = ", "Time: min = ", "] Throughput: ", "Performance summary ===", "TensorRT.trtexec", "] Host Latency", "] Host latency"},
	open: func(s *sink) reader {
		t := &trtexecReader{block: block{sink: s}}
		return reader{line: t.read, flush: t.flush}
	},
}

var (
	trtexecMetrics = map[string]result.Metric{
		"Latency": latency, "End-to-End Host Latency": detail(lower("e2e_latency", "ms")),
		"GPU Compute Time": detail(lower("gpu_compute_time", "ms")), "Enqueue Time": detail(lower("enqueue_time", "ms")),
		"H2D Latency": detail(lower("h2d_latency", "ms")), "D2H Latency": detail(lower("d2h_latency", "ms")),
	}
	trtexecLine       = lazy.Regexp(`((?:H2D |D2H |End-to-End Host )?Latency|Enqueue Time|GPU Compute Time): min = .*?, mean = (\S+) ms`)
	trtexecPercentile = lazy.Regexp(`(?:(median)|percentile\(([\d.]+)%\)) = (\S+) ms`)
	trtexecThroughput = lazy.Regexp(`\b[Tt]hroughput: (\S+) qps`)
)

type trtexecReader struct {
	block
	arguments string
	oldLines  int // how many lines are left of the summary of TensorRT 7, which has a line per figure
}

func (t *trtexecReader) read(l *scan.Line) (follow bool) {
	switch text := bytes.TrimSpace(l.Text); {
	case contains(text, "&&&& FAILED"):
		t.failure, t.settings = "trtexec says FAILED", t.options()
		t.flush()
	case contains(text, "&&&& RUNNING"):
		t.flush()
		t.readArguments(text)
	case contains(text, "&&&& PASSED") && t.arguments == "": // the log's beginning was left off
		t.readArguments(text)
		t.settings, t.arguments = t.options(), ""
		t.flush()
	case contains(text, "Performance summary ==="):
		return true
	case hasSuffix(text, "] Host Latency") || hasSuffix(text, "] Host latency"):
		t.flush()
		t.oldLines = 7
	default:
		t.readFigure(text)
	}
	return t.oldLines > 0
}

func (t *trtexecReader) readArguments(text []byte) {
	command, _ := after(text, "# ")
	arguments, _ := after(command, " ")
	t.arguments = string(arguments)
}

func (t *trtexecReader) options() result.Params { return withValues(param("arguments", t.arguments)) }

func (t *trtexecReader) readFigure(text []byte) {
	if t.oldLines > 0 {
		if t.oldLines--; contains(text, " ms") && !t.has(latency.Name) {
			t.put(latency, numberAfter(text, "] mean: "))
		}
	}
	if m := trtexecThroughput().FindSubmatch(text); m != nil && wholeNumber(m[1]) > 0 { // version 7 prints 0 for explicit batches
		t.add(throughput, wholeNumber(m[1]))
	} else if m := trtexecLine().FindSubmatch(text); m != nil {
		t.add(trtexecMetrics[string(m[1])], wholeNumber(m[2]))
		if string(m[1]) == "Latency" {
			t.readPercentiles(text)
		}
	}
	t.settings = t.options()
}

func (t *trtexecReader) readPercentiles(text []byte) {
	for _, m := range trtexecPercentile().FindAllSubmatch(text, -1) {
		name := "median"
		if m[1] == nil {
			name = "p" + snake(string(m[2]))
		}
		if metric := detail(lower(name+"_latency", "ms")); !t.has(metric.Name) {
			t.put(metric, wholeNumber(m[3]))
		}
	}
}
