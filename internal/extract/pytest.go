package extract

import (
	"cmp"
	"fmt"
	"strings"

	"steadybench/internal/result"
)

var pytestBenchmark = format{
	name:    "pytest-benchmark",
	about:   "pytest --benchmark-json, and the files of --benchmark-save",
	metrics: []result.Metric{opTime, detail(opsPerSec), medianTime},
	claims: func(d *document) bool {
		return d.has("benchmarks") && (d.has("machine_info") || d.has("gpu_info") || d.mentions("stats"))
	},
	open: func(s *sink) reader {
		return reader{document: func(d *document) error { return readGPUResults(s, d.text) }}
	},
}

var medianTime = detail(lower("median_time", "s"))

type pytestResults struct {
	MachineInfo struct {
		CPU struct {
			Brand    string
			BrandRaw string `json:"brand_raw"`
		}
		Python string `json:"python_version"`
	} `json:"machine_info"`
	CommitInfo struct {
		ID    string
		Dirty bool
	} `json:"commit_info"`
	Datetime   string
	Benchmarks []struct {
		Name, Fullname string
		Stats          struct{ Mean, Stddev, Median, Rounds, Ops number }
	}
}

func readPytest(s *sink, x *result.Experiment, text []byte) error {
	var doc pytestResults
	if err := decodeInto(text, &doc); err != nil {
		return err
	}
	x.Time, _ = parseDate(doc.Datetime) // an unreadable one stays unknown
	if id := doc.CommitInfo.ID; id != "unversioned" && id != "unknown" {
		x.Commit, x.Dirty = id, doc.CommitInfo.Dirty
	}
	if cpu := cmp.Or(doc.MachineInfo.CPU.BrandRaw, doc.MachineInfo.CPU.Brand); cpu != "" {
		x.Hosts = []result.Host{{Machine: cpu, Facts: withValues(param("cpu", cpu), param("python", doc.MachineInfo.Python))}}
	}
	uses := map[string]int{}
	for _, b := range doc.Benchmarks {
		uses[b.Name]++
	}
	for _, b := range doc.Benchmarks {
		c := result.Case{Benchmark: cmp.Or(b.Name, b.Fullname)}
		if uses[b.Name] > 1 { // tests of two modules
			c.Params = withValues(param("module", strings.TrimSuffix(b.Fullname, "::"+b.Name)))
		}
		repeats := cmp.Or(b.Stats.Rounds.count(), result.UnknownRepeats)
		r := timedRecord(detail(opsPerSec), opTime, b.Stats.Ops.float(), b.Stats.Mean.float(), b.Stats.Stddev.float(), repeats)
		if r.put(medianTime, b.Stats.Median.float()); !r.has(OpTime) {
			s.in.doubt(fmt.Sprintf("the benchmark %q has no stats.mean, and was left out", c.Benchmark))
			continue
		}
		x.Executions = append(x.Executions, newExecution(c, r.measurements...))
	}
	if len(doc.Benchmarks) == 0 {
		s.in.doubt("its list of benchmarks is empty")
	}
	return nil
}
