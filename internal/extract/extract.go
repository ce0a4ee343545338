// Package extract turns what programs print, and the result files of other tools, into runs.
//
// A format says which literals mark its lines, or which JSON documents or tables are its own. The
// input is searched once for all formats. Each then hands its sink either readings, which come
// step by step within one run, or records, each of which is a whole run.
package extract

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"steadybench/internal/result"
	"steadybench/internal/textfile"
)

// Printed is what one process printed.
type Printed struct {
	// Runs has one entry per printed case. A case has no benchmark, and only the printed parameters.
	Runs  []result.Run
	Notes result.Notes
	// Failure is set when the output shows that the run failed, or lacks what was asked for by name.
	Failure string
}

// Process reads the streams of one process: its output, or its result files. The error is that of
// a stream or of the options; output that cannot be understood is a Failure.
func Process(o Options, streams ...io.Reader) (Printed, error) {
	if err := o.Validate(); err != nil {
		return Printed{}, err
	}
	in := newInput(o, true)
	for _, stream := range streams {
		// Output that only looks like an archive is no reason to fail a run.
		text, err := textfile.Decode(stream)
		if errors.Is(err, textfile.ErrNotText) {
			in.doubt("the output was not read: " + err.Error())
			continue
		}
		if err == nil {
			err = in.read(text, "")
		}
		if err != nil {
			return Printed{}, err
		}
	}
	return in.printed(), nil
}

// File reads a saved log or result file, which name identifies in messages. Most files are one
// experiment, and a history is several, oldest first. Finding nothing is an error.
func File(r io.Reader, name string, o Options) ([]result.Experiment, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	in := newInput(o, false)
	text, err := textfile.Decode(r)
	if err == nil {
		err = in.read(text, name)
	}
	var experiments []result.Experiment
	if err == nil {
		experiments, err = in.experiments()
	}
	if err != nil {
		return nil, inFile(name, err)
	}
	for i := range experiments {
		experiments[i].Kind, experiments[i].Origin = result.KindFile, name
	}
	return experiments, nil
}

// ErrNothingFound is wrapped by the error for a file that holds no results.
var ErrNothingFound = errors.New("no results found")

func nothingFound(causes []string) error {
	if len(causes) > 0 {
		return fmt.Errorf("%w: %s", ErrNothingFound, strings.Join(causes[:min(3, len(causes))], "; "))
	}
	return fmt.Errorf("%w in any known format (see `steadybench formats`); for lines such as \"name: 12.3\" "+
		"try --parse kv, or give a pattern with -m NAME=REGEX", ErrNothingFound)
}

// lineError is a fault at one line of the input.
type lineError struct {
	line int
	err  error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e lineError) Unwrap() error { return e.err }

func inFile(name string, err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, at.line, at.err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
