package extract

import (
	"cmp"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var (
	inferenceTime      = lower("inference_time", "ms")
	firstInferenceTime = detail(lower("first_inference_time", "ms"))
	warmupTime         = detail(lower("warmup_time", "ms"))
	memoryFootprint    = detail(lower("memory_footprint", "MiB"))
)

var tflite = format{
	name:    "tflite",
	aliases: []string{"litert"},
	about:   "benchmark_model of TensorFlow Lite and LiteRT",
	metrics: []result.Metric{inferenceTime, loadTime, firstInferenceTime, warmupTime, memoryFootprint},
	marks: []string{"STARTING!", "Log parameter values verbosely", "nference timings in us:", "footprint delta from the start",
		"] Model initialization:", "Inference (avg):  "},
	open: func(s *sink) reader {
		t := &tfliteReader{block: block{sink: s}}
		return reader{line: t.read, flush: t.flush}
	},
}

type tfliteReader struct {
	block
	options result.Params // of the coming result
	unread  int           // how many more lines may hold options
}

var (
	tfliteOption = lazy.Regexp(`([A-Z][a-z][\w -]*?)\s*: \[(.*)\]\s*$`)
	// LiteRT's own benchmark_model has a line per figure, in ms.
	liteRTFigure  = lazy.Regexp(`(?:^|[:\]] ?)(Model initialization|Warmup \(first\)|Warmup \(avg\)|Inference \(avg\)): +([\d.]+) ms( \(\d+ runs\))?`)
	liteRTMetrics = map[string]result.Metric{
		"Model initialization": loadTime, "Warmup (first)": firstInferenceTime, "Warmup (avg)": warmupTime, "Inference (avg)": inferenceTime,
	}
)

func (t *tfliteReader) read(l *scan.Line) (follow bool) {
	const optionLines = 100
	switch timings, isTimings := after(l.Text, "nference timings in us:"); {
	case isTimings:
		t.readTimings(timings)
		t.sink.in.doubtEnd(l)
	case contains(l.Text, "footprint delta from the start") && t.has(inferenceTime.Name) && !t.has(memoryFootprint.Name):
		t.put(memoryFootprint, numberAfter(l.Text, "overall="))
		t.sink.in.doubtEnd(l)
	case contains(l.Text, "STARTING!") || contains(l.Text, "Log parameter values verbosely"):
		t.options, t.unread = nil, optionLines
	case t.readLiteRT(l.Text):
		return !t.has(inferenceTime.Name)
	case t.unread > 0:
		t.unread--
		if m := tfliteOption().FindSubmatch(l.Text); m != nil {
			name := snake(string(m[1]))
			t.options = t.options.With(cmp.Or(map[string]string{"num_threads": "threads", "graph": "model"}[name], name), string(m[2]))
		}
	}
	return t.unread > 0
}

func (t *tfliteReader) readLiteRT(text []byte) bool {
	m := liteRTFigure().FindSubmatch(text)
	if m == nil {
		return false
	}
	metric := liteRTMetrics[string(m[1])]
	if metric == inferenceTime && m[3] == nil {
		return false // another program's line
	}
	if t.add(metric, wholeNumber(m[2])); metric == inferenceTime {
		t.settings, t.options, t.unread = t.options, nil, 0
	}
	return true
}

func (t *tfliteReader) readTimings(text []byte) {
	t.flush()
	ms := func(labels ...string) (value float64) {
		for _, label := range labels {
			if value = numberAfter(text, label) / 1000; known(value) {
				break
			}
		}
		return value
	}
	t.put(inferenceTime, ms("Inference (avg):", " Inference:", "no stats:"))
	t.put(loadTime, ms("Init:"))
	t.put(firstInferenceTime, ms("First inference:"))
	t.put(warmupTime, ms("Warmup (avg):", "Warmup:"))
	t.settings, t.options, t.unread = t.options, nil, 0
}
