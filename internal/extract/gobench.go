package extract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

var timePerOp = lower("time_per_op", "ns/op")

// goMetrics are the metrics of the units that `go test` prints itself.
var goMetrics = map[string]result.Metric{
	"ns/op": timePerOp, "sec/op": lower("time_per_op", "s/op"), "MB/s": detail(higher("throughput", "MB/s")),
	"B/op": detail(lower("bytes_per_op", "B/op")), "allocs/op": detail(lower("allocs_per_op", "allocs/op")),
}

var goBench = format{
	name:    "go-bench",
	aliases: []string{"go", "benchfmt"},
	about:   "go test -bench, also with -json: each line is a run, and key=value in a name is a parameter",
	metrics: []result.Metric{timePerOp, goMetrics["MB/s"], goMetrics["B/op"], goMetrics["allocs/op"]},
	marks: []string{"Benchmark", " better=higher", " better=lower",
		"goos: linux", "goos: darwin", "goos: windows", "goos: freebsd", "goos: android"},
	claims: func(d *document) bool { return d.has("Action", "Package", "Output") },
	open: func(s *sink) reader {
		g := &goReader{sink: s, better: map[string]result.Direction{}}
		return reader{line: g.readLine, document: g.readEvent}
	},
}

type goReader struct {
	*sink
	parser  benchfmt.Reader
	line    bytes.Reader
	prefix  linePrefix
	config  result.Params
	better  map[string]result.Direction // by unit
	waiting []byte                      // the name of a benchmark whose own output came between it and its figures
	partial []byte                      // the line that the events of -json have not ended yet
	certain bool                        // this is Go's format, so every later line may be configuration
}

var (
	goConfig  = lazy.Regexp(`(?:^|[:\]] )(goos|goarch|pkg|cpu|commit): +(.*\S)|^([a-z][\w.-]*): +(.*\S)`)
	goFigures = lazy.Regexp(`^\s*\d+\s+[\d.e+]+ ns/op`)
	goUnit    = lazy.Regexp(`^Unit (\S+) .*\bbetter=(higher|lower)`)
)

func (g *goReader) readEvent(d *document) error {
	fields, err := d.fields()
	g.partial = append(g.partial, textIn(fields, "Output")...)
	if line, ended := bytes.CutSuffix(g.partial, []byte("\n")); ended {
		g.read(&scan.Line{Text: line})
		g.partial = g.partial[:0]
	}
	return err
}

func (g *goReader) readLine(l *scan.Line) (follow bool) {
	if contains(l.Text, `"Action":"`) {
		return false
	}
	g.read(l)
	return g.certain || g.waiting != nil
}

func (g *goReader) read(l *scan.Line) {
	if before, _, found := bytes.Cut(l.Text, []byte("goos: ")); found {
		g.prefix.learn(before)
		g.certain = true
	}
	text := g.prefix.from(l.Text)
	if name, failed := after(text, "--- FAIL: Benchmark"); failed && !l.Unended {
		r := g.describe(name)
		r.failure, g.waiting = "go test says FAIL", nil
		g.emit(r)
	} else if at := bytes.Index(text, []byte("Benchmark")); at >= 0 && (at == 0 || contains(text, " ns/op")) {
		g.readResult(text[at:], l.Unended)
	} else if g.waiting != nil && contains(text, " ns/op") && goFigures().Match(text) {
		g.readResult(slices.Concat(g.waiting, []byte(" "), text), l.Unended)
	} else if m := goUnit().FindSubmatch(text); m != nil && len(g.better) < maxMetrics {
		g.better[string(m[1])], g.certain = result.Direction(m[2]), true
	} else if g.certain && contains(text, ": ") {
		g.readConfig(text)
	}
}

func (g *goReader) readConfig(text []byte) {
	m := goConfig().FindSubmatch(text)
	// What a test happens to print must not become part of a live case's identity.
	if m == nil || m[1] == nil && g.in.live || len(g.config) > maxSettings {
		return
	}
	g.config = g.config.With(string(m[1])+string(m[3]), string(m[2])+string(m[4]))
}

func (g *goReader) readResult(text []byte, unended bool) {
	g.line.Reset(text)
	g.parser.Reset(&g.line, "")
	g.parser.Scan()
	parsed, ok := g.parser.Result().(*benchfmt.Result)
	if g.waiting = nil; !ok {
		name, _, tabbed := bytes.Cut(text, []byte("\t"))
		if name = trimEnd(name); (tabbed || g.certain) && !contains(name, " ") {
			g.waiting = bytes.Clone(name)
		}
		return
	}
	r := g.describe(parsed.Name)
	for i, v := range parsed.Values {
		value, spelling := v.Value, v.Unit
		if v.OrigUnit != "" {
			value, spelling = v.OrigValue, v.OrigUnit
		}
		if _, usual := goMetrics[spelling]; unended && i == len(parsed.Values)-1 && !usual && isCutUnit(spelling) {
			g.in.doubt(cutLineNote)
		} else if metric := g.metric(spelling); metric.Name != "" && !r.has(metric.Name) {
			r.put(metric, value)
		}
	}
	g.certain = true
	g.emit(r)
}

func isCutUnit(spelling string) bool {
	for whole := range goMetrics {
		if strings.HasPrefix(whole, spelling) {
			return true
		}
	}
	return false
}

func (g *goReader) describe(name benchfmt.Name) record {
	base, parts := name.Parts()
	r := record{name: string(base), params: withValues(param("pkg", textIn(g.config, "pkg")))}
	for _, part := range parts {
		switch key, value, keyed := strings.Cut(string(part[1:]), "="); {
		case part[0] == '-':
			r.settings = append(r.settings, param("gomaxprocs", key))
		case keyed && key != "" && snake(key) == strings.ToLower(key) && textIn(r.params, key) == "":
			r.params = append(r.params, param(key, value))
		default:
			r.name += string(part)
		}
	}
	r.name, r.extras = cmp.Or(r.name, "Benchmark"), g.config.Without("pkg")
	g.in.about.Commit = cmp.Or(g.in.about.Commit, textIn(g.config, "commit"))
	g.describeHost(textIn(g.config, "cpu"), withValues(param("cpu", textIn(g.config, "cpu")), param("os", textIn(g.config, "goos"))))
	return r
}

// metric names a custom unit. One such as p99-ns or prefill_tps-tok/s holds a name and a unit.
func (g *goReader) metric(spelling string) result.Metric {
	m, usual := goMetrics[spelling]
	if !usual {
		m = guessed(snake(strings.ReplaceAll(spelling, "/", " per ")), unit.Canonical(spelling))
		if i := strings.LastIndexByte(spelling, '-'); i > 0 && unit.Known(spelling[i+1:]) {
			m = guessed(snake(spelling[:i]), unit.Canonical(spelling[i+1:]))
		} else if !strings.Contains(spelling, "/") && !unit.Known(spelling) {
			m = guessed(m.Name, "")
		}
		m.Role = result.GuessRole(m.Name)
	}
	m.Better = cmp.Or(g.better[spelling], m.Better)
	return m
}
