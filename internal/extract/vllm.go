package extract

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var (
	outputTPS          = higher("output_tps", "tok/s")
	requestRate        = detail(higher("request_throughput", "1/s"))
	successfulRequests = count("successful_requests", "")
	failedRequests     = count("failed_requests", "")
)

var vllm = format{
	name:    "vllm",
	aliases: []string{"sglang"},
	about:   "the serving benchmarks of vLLM and SGLang, as text, JSON or JSON Lines",
	metrics: []result.Metric{
		outputTPS, servingLatency("mean", "ttft"), servingLatency("p99", "ttft"), servingLatency("mean", "tpot"),
		servingLatency("median", "itl"), servingLatency("mean", "e2el"), requestRate, detail(totalTPS), successfulRequests, failedRequests,
	},
	marks: []string{"Serving Benchmark Result", "Successful requests:", "num_prompts=", "Traffic request rate:", "Maximum request concurrency:", " requests/s, "},
	claims: func(d *document) bool {
		return d.has("request_throughput") && (d.has("output_throughput") || d.has("completed"))
	},
	open: func(s *sink) reader {
		v := &vllmReader{block: block{sink: s}}
		return reader{line: v.readLine, document: v.readDocument, flush: v.finish}
	},
}

// vllmMetrics holds the labels of the text, in snake case, and the keys of the JSON.
var vllmMetrics = map[string]result.Metric{
	"output_token_throughput_tok_s": outputTPS, "output_throughput": outputTPS,
	"input_token_throughput_tok_s": detail(higher("input_tps", "tok/s")), "input_throughput": detail(higher("input_tps", "tok/s")),
	"total_token_throughput_tok_s": detail(totalTPS), "total_token_throughput": detail(totalTPS), "total_throughput": detail(totalTPS),
	"peak_output_token_throughput_tok_s": detail(higher("peak_output_tps", "tok/s")), "max_output_tokens_per_s": detail(higher("peak_output_tps", "tok/s")),
	"request_throughput_req_s": requestRate, "request_throughput": requestRate,
	"request_goodput_req_s": detail(higher("request_goodput", "1/s")), "request_goodput": detail(higher("request_goodput", "1/s")),
	"benchmark_duration_s": detail(lower("duration", "s")), "duration": detail(lower("duration", "s")),
	"successful_requests": successfulRequests, "completed": successfulRequests, "failed_requests": failedRequests, "failed": failedRequests,
	"total_input_tokens": count("input_tokens", "tok"), "total_generated_tokens": count("output_tokens", "tok"), "total_output_tokens": count("output_tokens", "tok"),
}

var (
	// vllmSettings maps the labels of the text to the keys of the JSON.
	vllmSettings = map[string]string{
		"maximum_request_concurrency": "max_concurrency", "max_request_concurrency": "max_concurrency",
		"max_reqeuest_concurrency":    "max_concurrency", //nolint:misspell // as SGLang 0.4 prints it
		"request_rate_configured_rps": "request_rate", "traffic_request_rate": "request_rate", "backend": "backend",
	}
	// vllmArguments are the options that shape the load. In JSON, so does any text that the user adds.
	vllmArguments = []string{"model", "dataset_name", "request_rate", "max_concurrency", "burstiness", "num_prompts",
		"random_input_len", "random_output_len", "random_range_ratio", "random_prefix_len", "sharegpt_output_len"}

	vllmLabel      = lazy.Regexp(`([A-Z][A-Za-z0-9. ]*(?:\([\w/%]+\))?):\s+(\S+)(?: RPS\.?)?\s*$`)
	vllmLatency    = lazy.Regexp(`^(mean|median|max|std|p\d+(?:_\d+)?)_(ttft|tpot|itl|e2el|e2e_latency)_ms$`)
	vllmArgument   = lazy.Regexp(`\b(\w+)=('[^']*'|[\w.]+)`)
	vllmThroughput = lazy.Regexp(`Throughput: (\S+) requests/s, (\S+) (?:total )?tokens/s(?:, (\S+) output tokens/s)?`)
)

func servingLatency(statistic, kind string) result.Metric {
	m := lower(statistic+"_"+strings.Replace(kind, "e2e_latency", "e2el", 1), "ms")
	if slices.Contains([]string{"mean_ttft", "p99_ttft", "mean_tpot"}, m.Name) {
		return m
	}
	return detail(m)
}

func vllmMetric(key string) (result.Metric, bool) {
	if m := vllmLatency().FindStringSubmatch(key); m != nil {
		return servingLatency(m[1], m[2]), true
	}
	m, ok := vllmMetrics[key]
	return m, ok
}

type vllmReader struct {
	block
	arguments result.Params // of the coming result
	inside    bool
	idle      int // lines without a label since the last one with one
}

func (v *vllmReader) readLine(l *scan.Line) (follow bool) {
	switch {
	case contains(l.Text, "Serving Benchmark Result"):
		v.finish()
		v.inside, v.idle = true, 0
	case contains(l.Text, "Namespace("):
		v.finish()
		v.readArguments(l.Text)
	case contains(l.Text, " requests/s, "):
		v.readThroughput(l.Text)
	case contains(l.Text, "=========="):
		v.finish()
	default:
		if contains(l.Text, "Successful requests:") { // the banner may have been left off
			if v.has(successfulRequests.Name) {
				v.finish()
			}
			v.inside = true
		}
		v.readLabel(l)
	}
	return v.inside
}

func (v *vllmReader) readLabel(l *scan.Line) {
	const mostIdle = 20
	m := vllmLabel().FindSubmatch(l.Text)
	if m == nil {
		if v.idle++; v.inside && v.idle > mostIdle {
			v.finish()
		}
		return
	}
	v.idle = 0
	// A launcher's prefix may end in words, so try the label's tails too.
	for label := snake(string(m[1])); label != ""; _, label, _ = strings.Cut(label, "_") {
		if name, ok := vllmSettings[label]; ok {
			v.arguments = v.arguments.With(name, plainNumber(string(m[2])))
			v.sink.in.doubtEnd(l)
			return
		}
		metric, ok := vllmMetric(label)
		if !ok || !v.inside || !strings.Contains(label, "_") {
			continue
		}
		if l.Unended && metric.Better != "" && lacksDecimals(l.Text, 2) {
			v.sink.in.doubt(cutLineNote)
		} else if !v.has(metric.Name) {
			if v.put(metric, wholeNumber(m[2])); metric.Better == "" {
				v.sink.in.doubtEnd(l)
			}
		}
		return
	}
}

// plainNumber writes 10.00 as 10, so that the text and the JSON give one value.
func plainNumber(text string) string {
	if strings.Contains(text, ".") && known(wholeNumber([]byte(text))) && !strings.ContainsAny(text, "eE") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func (v *vllmReader) readArguments(text []byte) {
	v.arguments = nil
	for _, m := range vllmArgument().FindAllSubmatch(text, -1) {
		if slices.Contains(vllmArguments, string(m[1])) && string(m[2]) != "None" {
			v.arguments = v.arguments.With(string(m[1]), plainNumber(string(bytes.Trim(m[2], "'"))))
		}
	}
}

// readThroughput reads the one line of the offline benchmark.
func (v *vllmReader) readThroughput(text []byte) {
	if m := vllmThroughput().FindSubmatch(text); m != nil {
		r := record{settings: v.arguments}
		r.put(outputTPS, wholeNumber(m[3]))
		r.put(totalTPS, wholeNumber(m[2]))
		r.put(requestRate, wholeNumber(m[1]))
		v.sink.emit(r)
	}
}

func (v *vllmReader) finish() {
	if !v.inside {
		return
	}
	if len(v.measurements) == 0 {
		v.sink.in.doubt("a Serving Benchmark Result has no numbers in it")
	}
	v.settings = slices.DeleteFunc(v.arguments, func(p result.Param) bool { return p.Value == "None" })
	dropUntimed(&v.record)
	judgeRequests(&v.record, numberIn(v.arguments, "num_prompts"))
	v.flush()
	v.inside, v.arguments = false, nil
}

func (v *vllmReader) readDocument(d *document) error {
	fields, err := d.fields()
	var r record
	for _, field := range withValues(fields...) {
		metric, isMetric := vllmMetric(snake(field.Name))
		setting := param(snake(field.Name), plainNumber(field.Value))
		switch {
		case isMetric && !r.has(metric.Name):
			r.put(metric, wholeNumber([]byte(field.Value)))
		case isMetric || field.Name == "date" || strings.ContainsAny(field.Value[:1], "[{"):
		case field.Name == "model_id" || field.Name == "tokenizer_id":
			r.extras = append(r.extras, setting)
		case slices.Contains(vllmArguments, field.Name) || contains(d.text, `"`+field.Name+`":"`) && field.Value != "nan":
			r.settings = append(r.settings, setting)
		}
	}
	if about := &v.sink.in.about; about.Time.IsZero() {
		about.Time, _ = parseDate(textIn(fields, "date")) // an unreadable one stays unknown
	}
	dropUntimed(&r)
	judgeRequests(&r, numberIn(fields, "num_prompts"))
	v.sink.emit(r)
	return err
}

// dropUntimed leaves out the latencies that are printed as 0 because no request had one, such as the
// time per output token where each reply is one token.
func dropUntimed(r *record) {
	for _, kind := range []string{"_ttft", "_tpot", "_itl"} {
		if mean := r.find("mean" + kind); mean != nil && mean.Value == 0 {
			r.measurements = slices.DeleteFunc(r.measurements, func(m result.Measurement) bool { return m.Value == 0 && strings.HasSuffix(m.Name, kind) })
			r.notes.Add("mean" + kind + " is printed as 0, so it was not measured, and is missing")
		}
	}
}

// judgeRequests fails a result that rests on a minority of its requests, and flags any other loss.
func judgeRequests(r *record, sent float64) {
	good, failed := r.find(successfulRequests.Name), r.find(failedRequests.Name)
	if good == nil {
		return
	}
	if failed != nil {
		sent = good.Value + failed.Value
	}
	switch lost := sent - good.Value; {
	case lost > good.Value:
		r.failure = fmt.Sprintf("%.0f of %.0f requests failed", lost, sent)
	case good.Value == 0:
		r.failure = "no request succeeded"
	case lost > 0:
		r.notes.Add("some requests failed, and the figures cover only the others; see --metric successful_requests")
	}
}
