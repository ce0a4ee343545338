package extract

import (
	"bytes"
	"encoding/binary"

	"steadybench/internal/extract/scan"
	"steadybench/internal/unit"
)

// A long DeepSpeed log repeats a few lines in which only digits change. Once the general reader has
// taken such a line, its shape lets the like of it be read without any searching. Whatever fits no
// shape goes to the general reader, so shapes change the speed and never the result.

const (
	linesBeforeShapes = 32 // a short log is not worth the learning
	maxShapes         = 24
	maxLearnings      = 200
	stretchSize       = 32
	stretchWindow     = stretchSize + 8 // with the number after it
)

type timerShapes struct {
	rank, learnings int
	all             []*timerShape
	latest          *timerShape
	values          []float64 // of the latest line
	batches         map[*gauge]*batch
	filled          []*batch // those that hold readings
}

// batch is readings that a gauge has yet to get. Two keys may share one, as forward and fwd do.
type batch struct {
	timer  *timer
	values []float64
}

func (s *timerShapes) batchOf(t *timer) *batch {
	if s.batches[t.gauge] == nil {
		s.batches[t.gauge] = &batch{timer: t}
	}
	return s.batches[t.gauge]
}

type timerShape struct {
	stretches []stretch
	batches   []*batch       // one for each number
	next      [2]*timerShape // those that followed it lately
}

// stretch is fixed text, perhaps with a number after it.
type stretch struct {
	text, mask [stretchSize / 8]uint64
	length     int
	numbered   bool
}

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// match puts the numbers of the line that text begins with into values, and returns the line's
// length with its newline, or 0 if it has another shape.
func (s *timerShape) match(text []byte, values []float64) int {
	rest, found := text, 0
	for i := range s.stretches {
		if len(rest) < stretchWindow {
			return 0
		}
		t, window := &s.stretches[i], (*[stretchWindow]byte)(rest)
		if (word(window[:])^t.text[0])&t.mask[0]|(word(window[8:])^t.text[1])&t.mask[1]|
			(word(window[16:])^t.text[2])&t.mask[2]|(word(window[24:])^t.text[3])&t.mask[3] != 0 {
			return 0
		}
		length := t.length
		if t.numbered {
			number := word(window[length:])
			digits := unit.HundredthsLength(number)
			if digits == 0 {
				return 0
			}
			values[found], length = unit.Hundredths(number, digits), length+digits
			found++
		}
		rest = rest[length:]
	}
	return len(text) - len(rest)
}

// match tries the likely shapes first.
func (s *timerShapes) match(text []byte) (*timerShape, int) {
	for _, shape := range &s.latest.next {
		if n := shape.match(text, s.values); n > 0 {
			return shape, n
		}
	}
	for _, shape := range s.all {
		if n := shape.match(text, s.values); n > 0 {
			s.latest.next = [2]*timerShape{shape, s.latest.next[0]}
			return shape, n
		}
	}
	return nil, 0
}

// readKnownShapes takes this line and those after it for as long as they have a known shape.
func (d *deepspeedReader) readKnownShapes(l *scan.Line) bool {
	s := &d.shapes
	if s.latest == nil || s.rank != d.rank {
		return false
	}
	text, took := l.Onward(), 0
	for shape, n := s.match(text); n > 0; shape, n = s.match(text[took:]) {
		for i, b := range shape.batches {
			if len(b.values) == 0 {
				s.filled = append(s.filled, b)
			}
			b.values = append(b.values, s.values[i])
		}
		s.latest, took = shape, took+n
		d.lines++
	}
	for _, b := range s.filled {
		b.timer.gauge.addAll(b.values)
		b.timer.readings, b.values = b.timer.readings+len(b.values), b.values[:0]
	}
	s.filled = s.filled[:0]
	l.Took(took)
	return took > 0
}

// learnShape is given a line whose timers were just taken, and where they begin.
func (d *deepspeedReader) learnShape(l *scan.Line, at int) {
	s := &d.shapes
	if d.lines < linesBeforeShapes || s.learnings == maxLearnings || !d.in.readsAlone(d.sink, l) {
		return
	}
	if s.learnings++; s.rank != d.rank || len(s.all) == maxShapes {
		s.rank, s.all, s.latest = d.rank, nil, nil
	}
	shape := d.shapeOf(l, at)
	if shape == nil {
		return
	}
	if len(s.values) < len(shape.batches) {
		s.values = make([]float64, len(shape.batches))
	}
	if shape.match(l.Onward(), s.values) > 0 {
		shape.next = [2]*timerShape{shape, shape}
		s.all, s.latest = append(s.all, shape), shape
	}
}

// shapeOf returns nil for a line that has anything but its timers after its prefix.
func (d *deepspeedReader) shapeOf(l *scan.Line, at int) *timerShape {
	line, _, ended := bytes.Cut(l.Onward(), []byte("\n"))
	shape, mask := &timerShape{}, d.prefixMask(l.Text, at)
	done, label := 0, at+len(timerMark)
	for _, r := range d.pending {
		text := " | " + r.timer.name + ": "
		if !hasPrefix(line[label:], text) {
			return nil
		}
		number := label + len(text)
		shape.extend(line[done:number], mask, true)
		_, digits := unit.ScanNumber(line[number:], unit.CommaDecimal)
		shape.batches = append(shape.batches, d.shapes.batchOf(r.timer))
		mask, done, label = nil, number+digits, number+digits
	}
	if !ended || len(bytes.TrimSpace(line[done:])) > 0 {
		return nil
	}
	shape.extend(l.Onward()[done:len(line)+1], nil, false)
	return shape
}

// prefixMask lets any digit stand for another before the timers, unless it is part of the rank.
func (d *deepspeedReader) prefixMask(line []byte, at int) []byte {
	const anyDigit = 0xf0 // which also allows : ; < = > and ?
	mask, altered := bytes.Repeat([]byte{0xff}, at), bytes.Clone(line)
	for i, c := range line[:min(at, 200)] {
		if isDigit(c) {
			if altered[i] = '0' + (c-'0'+1)%10; d.rankOf(altered, at) == d.rank {
				mask[i] = anyDigit
			}
			altered[i] = c
		}
	}
	return mask
}

// extend adds fixed text. Where mask is too short, all of a byte counts.
func (s *timerShape) extend(text, mask []byte, numbered bool) {
	for i, c := range text {
		if i%stretchSize == 0 {
			s.stretches = append(s.stretches, stretch{})
		}
		t, bits := &s.stretches[len(s.stretches)-1], byte(0xff)
		if i < len(mask) {
			bits = mask[i]
		}
		t.text[t.length/8] |= uint64(c) << (t.length % 8 * 8)
		t.mask[t.length/8] |= uint64(bits) << (t.length % 8 * 8)
		t.length++
	}
	s.stretches[len(s.stretches)-1].numbered = numbered
}
