package extract

import (
	"bytes"
	"slices"

	"steadybench/internal/extract/scan"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

// TimerLines is the metric that counts a run's lines of DeepSpeed timers.
const TimerLines = "timer_lines"

const (
	timerMark = "time (ms)"
	rankZero  = "[Rank 0]"
)

var (
	stepTime         = detail(lower("step_time", "ms"))
	accumulationStep = detail(lower("avg_accumulation_step", "ms"))
	updateStep       = detail(lower("avg_update_step", "ms"))
	memoryAllocated  = result.Metric{Name: "max_mem_allocated", Unit: "GiB", Better: result.Lower, Role: result.Detail, Reduce: result.ReduceMax}
)

var deepspeed = format{
	name:    "deepspeed",
	aliases: []string{"zenflow"},
	about:   "DeepSpeed and ZenFlow: each wall-clock timer under its own key, and the throughput lines",
	metrics: []result.Metric{
		lower("fwd", "ms"), lower("bwd", "ms"), lower("step", "ms"), samplesPerSec,
		detail(lower("fwd_microstep", "ms")), detail(lower("bwd_microstep", "ms")), detail(lower("step_microstep", "ms")),
		detail(lower("selective_optimizer_step", "ms")), stepTime, memoryAllocated,
	},
	marks: []string{timerMark, "SamplesPerSec=", "avg_accumulation_step=", "iter time (s): "},
	open: func(s *sink) reader {
		d := &deepspeedReader{sink: s, timers: map[string]*timer{}, rank: noLines, shapes: timerShapes{batches: map[*gauge]*batch{}}}
		return reader{line: d.read, flush: d.flush}
	},
}

type deepspeedReader struct {
	*sink
	timers  map[string]*timer
	pending []timerReading
	rank    int // the one whose lines count in this trial
	lines   int
	shapes  timerShapes

	throughput, memory, stepTime *gauge
}

// timer is one key of the timer lines.
type timer struct {
	name     string
	gauge    *gauge
	readings int
}

type timerReading struct {
	timer *timer
	value float64
}

func (d *deepspeedReader) read(l *scan.Line) (follow bool) {
	if l.Owners != 0 && d.readKnownShapes(l) {
		return true
	}
	at := l.At
	if !hasPrefix(l.Text[at:], timerMark) {
		at = bytes.Index(l.Text, []byte(timerMark))
	}
	if at < 0 {
		d.readOther(l)
		return false
	}
	if rank := d.rankOf(l.Text, at); d.counts(rank) {
		d.lines++
		if d.readTimers(l, at+len(timerMark)) {
			d.learnShape(l, at)
		}
	}
	return true // a step's time has no mark of its own, and follows the timers
}

// rankOf gives the rank of a line whose timers begin at the given place.
func (d *deepspeedReader) rankOf(line []byte, at int) int {
	switch {
	case !d.in.AsZenFlowScript:
		return printedRank(line[:at])
	case contains(line, rankZero):
		return 0
	}
	return noLines
}

// counts reports whether this rank's lines count. Those of the lowest rank do, whenever it shows.
func (d *deepspeedReader) counts(rank int) bool {
	if rank < d.rank {
		for _, t := range d.timers {
			if t.readings = 0; t.gauge != nil {
				t.gauge.discard()
			}
		}
		d.rank, d.lines = rank, 0
	}
	return rank == d.rank && rank != noLines
}

// readTimers takes the line whole or not at all, since a look-alike may begin with the same keys.
func (d *deepspeedReader) readTimers(l *scan.Line, from int) bool {
	d.pending = d.pending[:0]
	for text := l.Text[from:]; len(text) > 0; {
		t, rest := d.lookUp(text)
		if t == nil {
			if hasPrefix(skipSpaces(text), "|") && bytes.IndexByte(text, ':') >= 0 {
				return false
			}
			break // a progress bar glued to the end
		}
		value, length := unit.ScanNumber(rest, unit.CommaDecimal)
		if text = rest[length:]; length > 0 {
			d.pending = append(d.pending, timerReading{t, value})
		} else { // nan
			text = text[max(0, bytes.IndexByte(text, '|')):]
		}
	}
	if l.Unended && len(d.pending) > 0 && !d.in.AsZenFlowScript && lacksDecimals(l.Text, 2) {
		d.dropCutTimer(l.Text)
	}
	for _, r := range d.pending {
		if r.timer.gauge == nil {
			r.timer.gauge = d.gauge(d.metric(r.timer.name))
		}
		r.timer.readings++
		r.timer.gauge.add(r.value)
	}
	return len(d.pending) > 0
}

// dropCutTimer relies on DeepSpeed's two decimals, unless the line shows that it does not keep to them.
func (d *deepspeedReader) dropCutTimer(line []byte) {
	before := trimEnd(line[:max(0, bytes.LastIndexByte(line, '|'))])
	if lacksDecimals(before, 2) || d.lines == 1 && len(d.pending) == 1 {
		d.in.doubt(mayBeCutNote)
		return
	}
	d.pending = d.pending[:len(d.pending)-1]
	d.in.doubt(cutLineNote)
}

// lookUp reads " | key: ". Megatron's timers, whose keys hold dashes or spaces, give nil.
func (d *deepspeedReader) lookUp(text []byte) (*timer, []byte) {
	key, ok := bytes.CutPrefix(skipSpaces(text), []byte("|"))
	key, rest, found := bytes.Cut(skipSpaces(key), []byte(":"))
	if !ok || !found || len(key) == 0 || slices.ContainsFunc(key, func(c byte) bool { return !isWord(c) }) {
		return nil, nil
	}
	t := d.timers[string(key)]
	if t == nil {
		if len(d.timers) > maxMetrics {
			return nil, nil
		}
		t = &timer{name: string(key)}
		d.timers[t.name] = t
	}
	return t, skipSpaces(rest)
}

func (d *deepspeedReader) metric(key string) result.Metric {
	name := []byte(key)
	for old, current := range map[string]string{"forward": "fwd", "backward": "bwd"} { // before 0.10.1
		if rest, ok := bytes.CutPrefix(name, []byte(old)); ok && !d.in.AsZenFlowScript {
			name = append([]byte(current), rest...)
		}
	}
	metric := lower(string(name), "ms")
	if !slices.Contains([]string{"fwd", "bwd", "step"}, metric.Name) {
		return detail(metric)
	}
	return metric
}

func (d *deepspeedReader) readOther(l *scan.Line) {
	if rest, ok := after(l.Text, "Step "); ok {
		if _, rest = leadingNumber(rest); hasPrefix(rest, " time: ") && hasSuffix(rest, "ms") {
			d.addTo(&d.stepTime, stepTime, numberAfter(rest, " time: "))
		}
	}
	if l.Owners == 0 {
		return
	}
	if contains(l.Text, " samples/sec: ") && contains(l.Text, "steps: ") { // the pipeline engine
		d.addTo(&d.throughput, samplesPerSec, numberAfter(l.Text, " samples/sec: "))
	}
	rate := numberAfter(l.Text, "CurrSamplesPerSec=")
	if !contains(l.Text, "RunningAvgSamplesPerSec=") {
		rate = numberAfter(l.Text, "SamplesPerSec=") // before 0.7
	}
	if l.Unended && known(rate) && !contains(l.Text, "MemAllocated") && endsInNumber(l.Text) && d.memory != nil {
		d.in.doubt(cutLineNote)
		return
	}
	if known(rate) {
		d.in.doubtEnd(l)
	}
	d.addTo(&d.throughput, samplesPerSec, rate)
	if hasSuffix(l.Text, "GB") {
		d.addTo(&d.memory, memoryAllocated, numberAfter(l.Text, "MaxMemAllocated="))
	}
	if contains(l.Text, "avg_accumulation_step=") && hasSuffix(l.Text, "ms") {
		d.addTo(new(*gauge), accumulationStep, numberAfter(l.Text, "avg_accumulation_step="))
		d.addTo(new(*gauge), updateStep, numberAfter(l.Text, "avg_update_step="))
	}
}

func (d *deepspeedReader) flush() {
	timed := false
	for _, t := range d.timers {
		timed, t.readings = timed || t.readings > 0, 0
	}
	if timed || d.in.AsZenFlowScript && d.lines > 0 {
		d.gauge(count(TimerLines, "")).add(float64(d.lines))
	}
	d.rank, d.lines = noLines, 0
}
