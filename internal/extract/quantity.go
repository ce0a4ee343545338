package extract

import (
	"cmp"
	"fmt"

	"steadybench/internal/result"
	"steadybench/internal/unit"
)

// quantity is a number and the unit that stands with it, as spelled.
type quantity struct {
	value float64
	unit  []byte
}

var secondsUnit = []byte("s")

// leadingQuantity reads a number and any unit after it. The value is NaN when there is no number.
func leadingQuantity(text []byte) (q quantity, rest []byte) {
	q.value, rest = leadingNumber(text)
	if !known(q.value) {
		return q, rest
	}
	if continuesDuration(rest) {
		if seconds, ok := leadingDuration(skipSpaces(text)); ok {
			for len(rest) > 0 && (isWord(rest[0]) || rest[0] == '.') {
				rest = rest[1:]
			}
			return quantity{seconds, secondsUnit}, rest
		}
	}
	q.unit, rest = leadingUnit(rest)
	return q, rest
}

// continuesDuration reports whether what follows a number makes it the start of one such as 1m30s.
func continuesDuration(rest []byte) bool {
	return len(rest) > 1 && (rest[0] == 'm' || rest[0] == 'h') && isDigit(rest[1])
}

// looseGauge takes readings whose unit may differ from line to line. Unless the metric has a unit,
// the first reading decides it.
type looseGauge struct {
	in     *input
	sink   *sink
	metric result.Metric
	gauge  *gauge
	same   string // a spelling that is known to need no conversion
}

func (g *looseGauge) add(q quantity) {
	if g.gauge == nil {
		g.metric.Unit = cmp.Or(g.metric.Unit, unit.Canonical(string(q.unit)))
		g.metric.Better = cmp.Or(g.metric.Better, result.GuessDirection(g.metric.Name, g.metric.Unit))
		g.gauge = g.in.gauge(g.sink, g.metric)
	}
	if len(q.unit) == 0 || string(q.unit) == g.same {
		g.gauge.add(q.value)
		return
	}
	spelling := string(q.unit)
	if unit.Canonical(spelling) == g.metric.Unit {
		g.same = spelling
	}
	if value, ok := unit.Convert(q.value, spelling, g.metric.Unit); ok {
		g.gauge.add(value)
		return
	}
	if over, _ := unit.Dimensions(spelling); g.metric.Unit == "" || over == unit.Pure || !unit.Known(g.metric.Unit) {
		g.gauge.add(q.value) // a word such as "samples" says what is counted, and scales nothing
		return
	}
	g.in.doubt(fmt.Sprintf("readings of %s in %s were left out, since that does not convert to %s", g.metric.Name, spelling, g.metric.Unit))
}
