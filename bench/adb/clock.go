package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"steadybench/bench/internal/harness"
	"steadybench/internal/result"
)

const (
	sleep       = 200 * time.Millisecond
	sleeps      = 40
	sleepLayout = "%-8s  %14s  %11s  %16s  %18s\n"
)

func printSleepHeading() {
	fmt.Printf("Milliseconds above the true %s, in %d runs of sleep. The goal is 15 for wall_time.\n", sleep, sleeps)
	fmt.Printf(sleepLayout, "target", "wall_time, p50", "worst", "sweep, per run", "timed from outside")
}

// timeSleeps also times the client from outside, as a script would. Starting sleep itself counts as error.
func timeSleeps(scratch, target string, client ...string) error {
	command := fmt.Sprint("sleep ", sleep.Seconds())
	output, took, err := harness.Time(steadybench(scratch, "run", "-c", command, "-r", strconv.Itoa(sleeps),
		"--target", target, "--metric", result.WallTime, "--format", "json"))
	if err != nil {
		return err
	}
	var doc result.Document
	if err := json.Unmarshal(output, &doc); err != nil {
		return err
	}
	outside := "-"
	if client != nil {
		var times []time.Duration
		for range sleeps / 4 {
			_, one, err := harness.Time(exec.Command(client[0], append(client[1:], command)...))
			if err != nil {
				return err
			}
			times = append(times, one)
		}
		outside = excess(harness.Median(times).Seconds())
	}
	values := doc.Results[0].Values
	fmt.Printf(sleepLayout, target, excess(harness.Median(values)), excess(slices.Max(values)), excess(took.Seconds()/sleeps), outside)
	return nil
}

func excess(seconds float64) string { return fmt.Sprintf("%.1f", 1000*(seconds-sleep.Seconds())) }
