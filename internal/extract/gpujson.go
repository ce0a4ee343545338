package extract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"steadybench/internal/result"
)

// The metrics of gpu-json and pytest-benchmark.
const (
	OpsPerSec = "ops_per_sec"
	OpTime    = "time"
)

var (
	opsPerSec = higher(OpsPerSec, "1/s")
	opTime    = lower(OpTime, "s")
)

var gpuJSON = format{
	name:    "gpu-json",
	about:   "the GPU benchmark JSON that gpu-report takes, or a history of them",
	metrics: []result.Metric{opsPerSec, detail(opTime)},
	claims: func(d *document) bool {
		return d.has("benchmarks") && contains(d.text, `"benchmarks":{`) || d.has("results") && d.mentions("benchmarks")
	},
	open: func(s *sink) reader {
		return reader{document: func(d *document) error {
			var history struct{ Results []json.RawMessage }
			if d.has("benchmarks") {
				history.Results = []json.RawMessage{d.text}
			} else if err := decodeInto(d.text, &history); err != nil {
				return err
			}
			for _, text := range history.Results {
				if err := readGPUResults(s, text); err != nil {
					return err
				}
			}
			return nil
		}}
	},
}

// gpuResults is what gpu-json and pytest-benchmark documents may both have.
type gpuResults struct {
	Timestamp  json.RawMessage
	GPUInfo    result.Params `json:"gpu_info"`
	Benchmarks json.RawMessage
}

func readGPUResults(s *sink, text []byte) error {
	var doc gpuResults
	if err := decodeInto(text, &doc); err != nil {
		return err
	}
	var x result.Experiment
	read := readGPUBenchmarks
	if hasPrefix(doc.Benchmarks, "[") {
		read = readPytest
	}
	if err := read(s, &x, text); err != nil {
		return err
	}
	if when, ok := parseDate(strings.Trim(string(doc.Timestamp), `"`)); ok {
		x.Time = when
	}
	if seconds := wholeNumber(doc.Timestamp); known(seconds) {
		x.Time, _ = sinceEpoch(seconds) // an impossible one stays unknown
	}
	if facts := gpuFacts(doc.GPUInfo); len(facts) > 0 {
		x.Hosts = []result.Host{{Machine: textIn(facts, "gpu_name"), Facts: facts}}
	}
	s.emitExperiment(x)
	return nil
}

// gpuFacts keeps gpu_info's own keys, and writes the capability [8, 9] as 8.9.
func gpuFacts(info result.Params) result.Params {
	facts := withValues(info...)
	for i, fact := range facts {
		if strings.HasPrefix(fact.Value, "[") {
			parts := strings.FieldsFunc(fact.Value, func(r rune) bool { return strings.ContainsRune("[], \n\"", r) })
			facts[i].Value = strings.Join(parts, cmp.Or(map[string]string{"gpu_compute_capability": "."}[fact.Name], ", "))
		}
	}
	return facts
}

func readGPUBenchmarks(s *sink, x *result.Experiment, text []byte) error {
	var doc struct{ Benchmarks result.Params }
	if err := decodeInto(text, &doc); err != nil {
		return fmt.Errorf("benchmarks: %w", err)
	}
	for _, benchmark := range doc.Benchmarks {
		var b struct {
			OpsPerSec number `json:"ops_per_sec"`
			Mean, Std number
		}
		if json.Unmarshal([]byte(benchmark.Value), &b) != nil || !b.OpsPerSec.known && !b.Mean.known {
			s.in.doubt(fmt.Sprintf("the benchmark %q has neither ops_per_sec nor mean, and was left out", benchmark.Name))
			continue
		}
		r := timedRecord(opsPerSec, detail(opTime), b.OpsPerSec.float(), b.Mean.float(), b.Std.float(), result.UnknownRepeats)
		x.Executions = append(x.Executions, newExecution(result.Case{Benchmark: benchmark.Name}, r.measurements...))
	}
	if len(doc.Benchmarks) == 0 {
		s.in.doubt("its list of benchmarks is empty")
	}
	return nil
}

// timedRecord gives a time and its reciprocal. To first order both vary by the same share.
func timedRecord(rateMetric, timeMetric result.Metric, rate, mean, sd float64, repeats int) record {
	var r record
	if !known(rate) && mean > 0 {
		rate = 1 / mean
	}
	r.putRepeated(rateMetric, rate, rate*sd/mean, repeats)
	r.putRepeated(timeMetric, mean, sd, repeats)
	return r
}
