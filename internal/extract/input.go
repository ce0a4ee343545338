package extract

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"steadybench/internal/extract/scan"
	"steadybench/internal/result"
)

// Limits, set well above real use. docs/formats.md states them.
const (
	maxMetrics   = 10_000
	maxCases     = 100_000
	maxRuns      = 2_000_000
	maxJSONSize  = 256 << 20
	maxJSONDepth = 100
	maxNotes     = 20
)

const cutArchiveNote = "the compressed data is cut short, so only its beginning was read"

// input is the state of reading one file, or the streams of one process.
type input struct {
	Options
	live bool // a process and not a saved file

	search    scan.Search
	enabled   scan.Owners
	everyLine scan.Owners
	following scan.Owners
	sinks     []*sink // by the format's position; nil until it shows
	patterns  []patternReader
	splitter  literalRegexp
	json      jsonCollector

	gauges map[gaugeKey]*gauge
	owners map[string]*format // which format a metric's name belongs to; nil for a pattern
	active []*gauge           // those with readings in this trial

	trials  []*trial
	records int
	about   result.Experiment   // what the input tells of its time, commit and machine
	whole   []result.Experiment // from formats that hold whole experiments
	notes   result.Notes
	doubts  result.Notes
	err     error
}

func newInput(o Options, live bool) *input {
	in := &input{Options: o, live: live, sinks: make([]*sink, len(formats)), trials: []*trial{{}}}
	for i, f := range formats {
		if o.enables(f) {
			in.enabled |= 1 << i
			if f.everyLine {
				in.everyLine |= 1 << i
			}
		}
	}
	in.search.Wanted = in.enabled
	if in.enabled != 0 {
		in.search.Literals = []scan.Mark{{Text: "{", Owners: jsonOwner}}
	}
	for _, p := range o.Patterns {
		in.patterns = append(in.patterns, in.openPattern(p))
		in.want(p.regexp.literal, patternOwner)
	}
	if o.Split != nil {
		in.splitter = withLiteral(o.Split)
		in.want(in.splitter.literal, trialOwner)
	} else if !live {
		in.search.Wanted |= trialOwner
	}
	return in
}

// want asks for the lines that hold literal, and for all lines when it is empty.
func (in *input) want(literal []byte, owner scan.Owners) {
	if len(literal) == 0 {
		in.everyLine |= owner
		return
	}
	in.search.Literals = append(in.search.Literals, scan.Mark{Text: string(literal), Owners: owner})
}

// read takes in one stream. It returns the stream's own error, and keeps a fault of the content in in.err.
func (in *input) read(r io.Reader, name string) error {
	if in.err != nil {
		return nil //nolint:nilerr // a fault of the content is not the stream's
	}
	r, done, err := in.readIfTable(r, name)
	if done || err != nil {
		return err
	}
	in.search.Index, in.following = markIndex(), 0
	in.search.First = in.next()
	stats, err := in.search.Run(r, in.visit)
	in.abandonJSON("is cut short")
	if stats.Empty && err == nil && !in.live {
		in.doubt("it is empty")
	}
	if stats.Overlong && len(in.patterns) > 0 {
		in.note("a line longer than 1 MiB was read in pieces, and a match that spans two of them is missed")
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		in.doubt(cutArchiveNote)
		return nil
	}
	return err
}

func (in *input) visit(l *scan.Line) scan.Next {
	l.Unended = l.Unended && !in.live // a process that ends well has finished its last line
	owners := l.Owners | in.everyLine
	// A block goes on after a progress bar that was drawn in the middle of it.
	if l.Owners != 0 || !isProgressBar(l.Text) {
		owners, in.following = owners|in.following, 0
	}
	if in.json.claimed = false; owners&^formatOwners != 0 {
		in.readBesideFormats(l, owners)
	}
	l.Text = trimEnd(l.Text)
	l.At = min(l.At, len(l.Text))
	for owners &= formatOwners; owners != 0; owners &= owners - 1 {
		i := bits.TrailingZeros64(uint64(owners))
		if in.sink(i).line(l) {
			in.following |= 1 << i
		}
	}
	if in.err != nil {
		if _, placed := errors.AsType[lineError](in.err); !placed {
			in.err = lineError{l.Number(), in.err}
		}
	}
	return in.next()
}

func (in *input) readBesideFormats(l *scan.Line, owners scan.Owners) {
	if owners&trialOwner != 0 {
		in.startTrialAt(l)
	}
	if owners&patternOwner != 0 {
		for i := range in.patterns {
			in.patterns[i].read(l)
		}
	}
	if owners&jsonOwner != 0 && in.collectJSON(l) {
		in.following |= jsonOwner
	}
}

// readsAlone reports whether no one but this format wants the line, nor one that differs only in digits.
func (in *input) readsAlone(s *sink, l *scan.Line) bool {
	return l.Owners == 1<<slices.Index(in.sinks, s) && in.everyLine == 0 && len(in.Patterns) == 0 && in.Split == nil
}

func (in *input) next() scan.Next {
	switch {
	case in.err != nil:
		return scan.Stop
	case in.following|in.everyLine != 0:
		return scan.NextLine
	}
	return scan.NextMarked
}

func (in *input) sink(i int) *sink {
	if in.sinks[i] == nil {
		s := &sink{in: in, format: formats[i]}
		s.reader = s.format.open(s)
		in.sinks[i] = s
	}
	return in.sinks[i]
}

// claimant returns the sink of the first enabled format that the test accepts, or nil.
func (in *input) claimant(claims func(*format) bool) *sink {
	for i, f := range formats {
		if in.enabled&(1<<i) != 0 && claims(f) {
			return in.sink(i)
		}
	}
	return nil
}

// refuse ends the reading with the first fault.
func (in *input) refuse(err error) {
	if in.err == nil {
		in.err = err
	}
}

func (in *input) note(text string) {
	if len(in.notes) < maxNotes {
		in.notes.Add(text)
	}
}

// doubt reports something that could not be read. It is a note beside other results, and the
// explanation when there are none.
func (in *input) doubt(text string) {
	if len(in.doubts) < maxNotes {
		in.doubts.Add(text)
	}
}

// missing says which of the formats and patterns that were asked for gave nothing.
func (in *input) missing() []string {
	var causes []string
	for i, f := range formats {
		if in.names(f) && (in.sinks[i] == nil || !in.sinks[i].found) {
			causes = append(causes, fmt.Sprintf("the format %s found %s", f.name, f.headline()))
		}
	}
	for i := range in.patterns {
		if cause := in.patterns[i].missing(); cause != "" {
			causes = append(causes, cause)
		}
	}
	return causes
}

// headline completes "found …" for a format that found nothing.
func (f *format) headline() string {
	text := ""
	for m := range slices.Values(f.metrics) {
		if m.Role == result.Primary {
			text += " or " + m.Name
		}
	}
	if text == "" {
		return "no metric"
	}
	return "no" + text[len(" or"):]
}
