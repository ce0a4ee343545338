package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"steadybench/internal/cli"
	"steadybench/internal/result"
)

const exitRegression = 1

// steadybench runs a reading command on a CSV, and returns its JSON and whether its gate failed.
func steadybench(csv string, args ...string) (doc result.Document, gateFailed bool, err error) {
	var stdout, stderr bytes.Buffer
	status := cli.Run(append(args, "-", "--format", "json"), cli.Streams{In: strings.NewReader(csv), Out: &stdout, Err: &stderr})
	if status > exitRegression {
		return doc, false, fmt.Errorf("%s exited with %d: %s", args[0], status, &stderr)
	}
	err = json.Unmarshal(stdout.Bytes(), &doc)
	return doc, status == exitRegression, err
}

// series is a real sequence of measurements, with the change points that each annotator saw.
type series struct {
	Name   string
	Values []float64
	Labels map[string]json.RawMessage
}

func (l lab) load(set string) (all []series, err error) {
	text, err := os.ReadFile(filepath.Join(l.series, set+".json"))
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	return all, err
}
