// Package extract turns what programs print, and the result files of other tools, into runs.
package extract

import (
	"errors"
	"io"
	"regexp"

	"steadybench/internal/result"
)

// Pattern is a user's regular expression for one metric.
type Pattern struct{ Metric result.Metric }

// NewPattern compiles regex, whose first group is the number.
func NewPattern(metric result.Metric, regex string) (Pattern, error) { return Pattern{metric}, nil }

// Options says what to look for.
type Options struct {
	Formats      []string
	Patterns     []Pattern
	Overrides    []result.Metric
	Split        *regexp.Regexp
	Skip         result.Skip
	KeepReadings bool
	CSVParams    []string
}

// Validate refuses options that cannot work.
func (o Options) Validate() error { return nil }

// Printed is what one process printed.
type Printed struct {
	Runs    []result.Run
	Notes   result.Notes
	Failure string
}

// Process reads the output of one process.
func Process(o Options, streams ...io.Reader) (Printed, error) { return Printed{}, nil }

// File reads a saved log or result file.
func File(r io.Reader, name string, o Options) ([]result.Experiment, error) {
	return nil, errors.New("no format is written yet")
}

// FormatInfo describes a format.
type FormatInfo struct {
	Name, About string
	Metrics     []result.Metric
}

// Formats lists the formats.
func Formats() []FormatInfo { return nil }
