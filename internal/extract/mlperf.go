package extract

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var (
	tokensPerSec = higher("tokens_per_sec", "tok/s")
	timeToTrain  = lower("time_to_train", "s")
	evalAccuracy = result.Metric{Name: "eval_accuracy", Role: result.Detail, Reduce: result.ReduceLast}
)

var mlperf = format{
	name:  "mlperf",
	about: "MLPerf: LoadGen's summary and detail logs, and the MLLOG lines of training",
	metrics: []result.Metric{
		samplesPerSec, tokensPerSec, timeToTrain, detail(lower("mean_latency", "ms")), detail(lower("p90_latency", "ms")),
		detail(lower("p99_latency", "ms")), detail(lower("p99_ttft", "ms")), detail(lower("p99_tpot", "ms")), evalAccuracy,
	},
	marks:  []string{"MLPerf Results Summary"},
	claims: func(d *document) bool { return d.has("key", "value", "time_ms", "event_type") },
	open: func(s *sink) reader {
		m := &mlperfReader{sink: s}
		return reader{line: m.readSummary, document: m.readEvent, flush: m.flush}
	},
}

type mlperfReader struct {
	*sink
	inference record
	scenario  string

	benchmark string
	started   float64 // in ms; 0 outside a training run
}

var (
	mlperfLabel   = lazy.Regexp(`([\w./ ]+?(?:\(ns\))?)\s*:\s+(\S+|\w+ Stream)$`)
	mlperfLatency = lazy.Regexp(`(?:^|_)(?:(min|max|mean)|(\d+)(?:_(\d*[1-9])?0*)?(?:th)?_percentile)_(?:per_query_|query_)?(latency|first_token_latency|time_to_output_token|time_per_output_token)_ns$`)
	mlperfRate    = lazy.Regexp(`(?:^|_)(completed_|scheduled_)?(samples|tokens)_per_sec(?:ond)?$`)
)

func (m *mlperfReader) readSummary(l *scan.Line) (follow bool) {
	if contains(l.Text, "MLPerf Results Summary") {
		m.flushInference()
	}
	if found := mlperfLabel().FindSubmatch(l.Text); found != nil {
		m.in.doubtEnd(l)
		m.readResult(snake(string(found[1])), string(found[2]))
	}
	return !contains(l.Text, "Test Parameters Used")
}

// readResult takes a label of the summary or a key of the detail log, in snake case.
func (m *mlperfReader) readResult(key, text string) {
	r, value := &m.inference, wholeNumber([]byte(text))
	put := func(metric result.Metric, value float64) {
		if !r.has(metric.Name) {
			r.put(metric, value)
		}
	}
	if strings.HasSuffix(key, "scenario") {
		m.scenario = strings.ReplaceAll(text, " ", "")
	} else if text == "INVALID" {
		r.notes.Add("MLPerf calls this result INVALID; its summary says which condition is not met")
	} else if strings.HasSuffix(key, "qps_w_o_loadgen_overhead") || key == "result_qps_without_loadgen_overhead" {
		put(samplesPerSec, value)
	} else if rate := mlperfRate().FindStringSubmatch(key); rate != nil {
		metric := map[string]result.Metric{"samples": samplesPerSec, "tokens": tokensPerSec}[rate[2]]
		if r.has(metric.Name) && rate[2] == "samples" { // the first is the headline
			metric = detail(higher(rate[1]+metric.Name, metric.Unit))
		}
		put(metric, value)
	} else if latency := mlperfLatency().FindStringSubmatch(strings.Replace(key, "first_token_", "", 1)); latency != nil {
		put(m.latencyMetric(latency, strings.Contains(key, "first_token")), value/1e6)
	}
}

func (m *mlperfReader) latencyMetric(parts []string, firstToken bool) result.Metric {
	kind := "latency"
	if firstToken {
		kind = "ttft"
	} else if strings.HasPrefix(parts[4], "time") {
		kind = "tpot"
	}
	metric := lower(cmp.Or(parts[1], strings.TrimSuffix("p"+parts[2]+"_"+parts[3], "_"))+"_"+kind, "ms")
	if headline := map[string]string{"SingleStream": "p90_latency", "MultiStream": "p99_latency"}; metric.Name == headline[m.scenario] {
		return metric
	}
	return detail(metric)
}

func (m *mlperfReader) readEvent(d *document) error {
	var event struct {
		Key      string
		Value    json.RawMessage
		Time     number `json:"time_ms"`
		Metadata struct{ Status string }
	}
	if decodeInto(d.text, &event) != nil {
		m.in.doubt("an MLLOG line of an unknown shape was left out")
		return nil //nolint:nilerr // one odd event is no reason to lose a training run
	}
	text := strings.Trim(string(event.Value), `"`)
	switch event.Key {
	case "effective_scenario":
		m.flushInference()
		m.scenario = text
	case "submission_benchmark":
		m.benchmark = text
	case "run_start":
		m.started = cmp.Or(m.started, event.Time.value)
	case "init_start":
		m.started = 0
	case "run_stop":
		m.stop(event.Time.float(), event.Metadata.Status)
	case "eval_accuracy":
		m.addTo(new(*gauge), evalAccuracy, wholeNumber(event.Value))
	case "throughput":
		m.addTo(new(*gauge), samplesPerSec, wholeNumber(event.Value))
	case "tracked_stats":
		m.readStats(event.Value)
	default:
		if strings.HasPrefix(event.Key, "result_") {
			m.readResult(snake(event.Key), text)
		}
	}
	return nil
}

func (m *mlperfReader) readStats(text []byte) {
	var stats result.Params
	if decodeInto(text, &stats) != nil {
		return
	}
	for _, stat := range stats {
		if name := snake(stat.Name); name != "" {
			m.addTo(new(*gauge), detail(guessed(name, "")), wholeNumber([]byte(stat.Value)))
		}
	}
}

func (m *mlperfReader) stop(now float64, status string) {
	if m.started == 0 {
		return // another rank's copy
	}
	r := record{settings: withValues(param("model", m.benchmark))}
	r.put(timeToTrain, (now-m.started)/1000)
	if !slices.Contains([]string{"", "success"}, status) {
		r.notes.Add("training stopped before it reached its target, so time_to_train is only how long it ran")
	}
	m.emit(r)
	m.started = 0
}

func (m *mlperfReader) flushInference() {
	m.inference.settings = withValues(param("scenario", m.scenario))
	m.emit(m.inference)
	m.inference = record{}
}

func (m *mlperfReader) flush() {
	m.flushInference()
	if m.started != 0 {
		m.in.doubt("an MLLOG run_start has no run_stop, so that run has no time_to_train")
	}
	m.started = 0
}
