package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"steadybench/bench/internal/harness"
)

// timing is what a tool said of a command's mean time, and how long it took to say so.
type timing struct{ reported, whole time.Duration }

type timer func() (timing, error)

// timers makes a timer for each tool.
type timers struct{ steadybench, scratch string }

// ours starts with a new store each time, as the dearer case.
func (t timers) ours(command string, runs int) timer {
	return func() (timing, error) {
		folder := filepath.Join(t.scratch, "store")
		defer os.RemoveAll(folder)
		return t.timeTool(t.steadybench, "run", "-c", command, "--runs", strconv.Itoa(runs),
			"--store", filepath.Join(folder, "results.db"), "--metric", "wall_time", "--format", "json")
	}
}

func (t timers) hyperfine(command string, runs int, flags ...string) timer {
	return func() (timing, error) {
		return t.timeTool("hyperfine", append(flags, "-N", "--runs", strconv.Itoa(runs), "--style", "none", "--export-json", "-", command)...)
	}
}

func (t timers) hyperfineToFile(command string, runs int) timer {
	return t.hyperfine(command, runs, "--output", filepath.Join(t.scratch, "output"))
}

// timeTool relies on both tools' JSON giving seconds in results[0].mean.
func (t timers) timeTool(program string, args ...string) (timing, error) {
	command := exec.Command(program, args...)
	command.Dir = t.scratch
	output, whole, err := harness.Time(command)
	if err != nil {
		return timing{}, err
	}
	var document struct{ Results []struct{ Mean float64 } }
	if err := json.Unmarshal(output, &document); err != nil {
		return timing{}, fmt.Errorf("the output of %s: %w", program, err)
	}
	if len(document.Results) != 1 {
		return timing{}, fmt.Errorf("%s gave %d results, not one", program, len(document.Results))
	}
	return timing{time.Duration(document.Results[0].Mean * float64(time.Second)), whole}, nil
}
