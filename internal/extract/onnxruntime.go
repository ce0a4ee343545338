package extract

import (
	"strings"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var (
	throughput     = higher("throughput", "1/s")
	onnxPeakMemory = detail(lower("peak_memory", "B"))
)

var onnxRuntime = format{
	name:    "onnxruntime",
	aliases: []string{"onnx"},
	about:   "onnxruntime_perf_test",
	metrics: []result.Metric{
		inferenceTime, detail(throughput), loadTime, firstInferenceTime,
		detail(lower("p50_latency", "ms")), detail(lower("p99_latency", "ms")), onnxPeakMemory,
	},
	marks: []string{"Session creation time cost", "inference time cost"},
	open: func(s *sink) reader {
		b, idle := &block{sink: s}, 0
		return reader{flush: b.flush, line: func(l *scan.Line) bool {
			if idle++; readOnnxLine(b, l.Text) {
				idle = 0
				s.in.doubtEnd(l)
			}
			return idle < 8 // the percentiles have no mark, and follow a few lines on
		}}
	},
}

var (
	onnxLine = lazy.Regexp(`(Session creation time cost|First inference time cost|Average inference time cost|Number of inferences per second|` +
		`Peak working set size|(?:Min|Max|P\d+) Latency)(?: total)?(?::| is) *([\d.e+-]+) ?(ms|s|bytes)?`)
	onnxMetrics = map[string]result.Metric{
		"Session creation time cost": loadTime, "First inference time cost": firstInferenceTime, "Average inference time cost": inferenceTime,
		"Number of inferences per second": detail(throughput), "Peak working set size": onnxPeakMemory,
	}
)

func readOnnxLine(b *block, text []byte) bool {
	m := onnxLine().FindSubmatch(text)
	if m == nil {
		return false
	}
	metric, ok := onnxMetrics[string(m[1])]
	if !ok {
		metric = detail(lower(strings.Replace(snake(string(m[1])), "p999", "p99_9", 1), "ms"))
	}
	if value := wholeNumber(m[2]); metric.Unit == throughput.Unit {
		b.add(metric, value)
	} else if m[3] != nil { // the peak is printed twice, the second time without its unit
		b.add(metric, inUnit(value, string(m[3]), metric.Unit))
	}
	return true
}
