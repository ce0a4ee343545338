package extract

import (
	"bytes"
	"math"
	"slices"

	"steadybench/internal/extract/scan"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

// TimerLines is the metric that counts a run's lines of DeepSpeed timers.
const TimerLines = "timer_lines"

// MicrostepNote goes with a run that has several micro-steps to an update.
const MicrostepNote = "fwd and bwd are sums over an update's micro-steps, so they grow with the update interval; " +
	"to compare along it, use --metric fwd_microstep --metric bwd_microstep"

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
		d := &deepspeedReader{sink: s, timers: map[string]*timer{}, previous: &timer{}, rank: noLines}
		return reader{line: d.read, flush: d.flush}
	},
}

type deepspeedReader struct {
	*sink
	timers   map[string]*timer
	previous *timer
	pending  []timerReading
	rank     int // the one whose lines count in this trial
	lines    int

	throughput, memory, stepTime *gauge
}

// timer is one key. Keys come in the same order step after step, so each remembers the last two that
// followed it, which spares searching for the key's end and looking it up.
type timer struct {
	name     string
	label    string // as it stands in a line: " | fwd: "
	next     [2]*timer
	gauge    *gauge
	readings int
}

type timerReading struct {
	timer *timer
	value float64
}

func (d *deepspeedReader) read(l *scan.Line) (follow bool) {
	at := l.At
	if !hasPrefix(l.Text[at:], timerMark) {
		at = bytes.Index(l.Text, []byte(timerMark))
	}
	if at < 0 {
		d.readOther(l)
		return false
	}
	if d.in.AsZenFlowScript && contains(l.Text, rankZero) || !d.in.AsZenFlowScript && d.counts(rankOf(l.Text[:at])) {
		d.lines++
		d.readTimers(l.Text[at+len(timerMark):], l.Unended && !d.in.AsZenFlowScript)
	}
	return true // a step's time has no mark of its own, and follows the timers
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
	return rank == d.rank
}

// readTimers takes the line whole or not at all, since a look-alike may begin with the same keys.
func (d *deepspeedReader) readTimers(text []byte, unended bool) {
	pending, t, whole := d.pending[:0], d.previous, text
	for len(text) > 0 {
		var rest []byte
		switch {
		case t.next[0] != nil && hasPrefix(text, t.next[0].label):
			t = t.next[0]
			rest = text[len(t.label):]
		case t.next[1] != nil && hasPrefix(text, t.next[1].label):
			t = t.next[1]
			rest = text[len(t.label):]
		default:
			var found *timer
			if found, rest = d.lookUp(text); found == nil {
				if hasPrefix(skipSpaces(text), "|") && bytes.IndexByte(text, ':') >= 0 {
					return
				}
				text = nil // a progress bar glued to the end
				continue
			}
			t.next, t = [2]*timer{found, t.next[0]}, found
		}
		value, length := unit.ScanNumber(rest, unit.CommaDecimal)
		if text = rest[length:]; length > 0 {
			pending = append(pending, timerReading{t, value})
		} else if i := bytes.IndexByte(text, '|'); i > 0 {
			text = text[i-1:] // nan, or more spaces than usual
			if value, _ = leadingNumber(rest, unit.CommaDecimal); known(value) {
				pending = append(pending, timerReading{t, value})
			}
		} else if value, _ = leadingNumber(rest, unit.CommaDecimal); known(value) {
			pending, text = append(pending, timerReading{t, value}), nil
		}
	}
	if unended && len(pending) > 0 && lacksDecimals(whole, 2) && len(d.in.active) > 0 {
		pending = pending[:len(pending)-1]
		d.in.doubt(cutLineNote)
	}
	d.pending, d.previous = pending, t
	for _, r := range pending {
		if r.timer.gauge == nil {
			r.timer.gauge = d.gauge(d.metric(r.timer.name))
		}
		r.timer.readings++
		r.timer.gauge.add(r.value)
	}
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
		t = &timer{name: string(key), label: " | " + string(key) + ": "}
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
		if _, rest = leadingNumber(rest, unit.CommaThousands); hasPrefix(rest, " time: ") && hasSuffix(rest, "ms") {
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
	if l.Unended && contains(l.Text, "CurrSamplesPerSec=") && !contains(l.Text, "MemAllocated") && isDigit(l.Text[len(l.Text)-1]) && d.memory != nil {
		d.in.doubt(cutLineNote)
		return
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
	readings := map[string]int{}
	for _, t := range d.timers {
		if t.readings > 0 {
			readings[t.gauge.metric.Name], t.readings = t.readings, 0
		}
	}
	if len(readings) > 0 || d.in.AsZenFlowScript && d.lines > 0 {
		d.gauge(count(TimerLines, "")).add(float64(d.lines))
	}
	if updates := readings["fwd"]; updates > 0 && readings["fwd_microstep"] >= 2*updates {
		d.note(MicrostepNote)
	}
	d.rank, d.lines = noLines, 0
}

// Lines without a rank count only where no line has one, and a launcher's rank only where DeepSpeed gives none.
const (
	noLines      = math.MaxInt
	noRank       = noLines - 1
	launcherRank = 1 << 30
)

// rankOf reads the rank from what stands before a line's timers.
func rankOf(prefix []byte) int {
	if hasSuffix(prefix, rankZero+" ") {
		return 0
	}
	for i, label := range [...]string{"[Rank ", "rank=", "[rank", "[default", "[1,"} {
		if rest, ok := after(prefix, label); ok && len(rest) > 0 && isDigit(rest[0]) {
			rank, _ := leadingNumber(rest, unit.CommaThousands)
			if rank < launcherRank && i < 2 {
				return int(rank)
			} else if rank < launcherRank {
				return launcherRank + int(rank)
			}
		}
	}
	if rank, rest := leadingNumber(prefix, unit.CommaThousands); rank >= 0 && rank < launcherRank && hasPrefix(rest, ": ") {
		return launcherRank + int(rank) // srun --label
	}
	return noRank
}
