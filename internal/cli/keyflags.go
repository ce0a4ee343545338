package cli

import (
	"fmt"
	"time"

	"steadybench/internal/suite"
	"steadybench/internal/unit"
)

// keyFlag is a flag that overrides one key of the suite.
type keyFlag struct {
	name, short, usage string
	apply              func(*suite.Suite, suite.Text) error
}

// parsed applies a flag through the parser that also reads the suite's key.
func parsed[V any](parse func(string) (V, error), set func(*suite.Suite, V)) func(*suite.Suite, suite.Text) error {
	return func(s *suite.Suite, t suite.Text) error {
		value, err := parse(t.Value)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Where, err)
		}
		set(s, value)
		return nil
	}
}

func verbatim(set func(*suite.Suite, suite.Text)) func(*suite.Suite, suite.Text) error {
	return func(s *suite.Suite, t suite.Text) error { set(s, t); return nil }
}

func keyFlags() []keyFlag {
	type S = suite.Suite
	return []keyFlag{
		{"runs", "r", "runs per case: `N|auto` (default 10)", parsed(suite.ParseRuns, func(s *S, n int) { s.Runs = n })},
		{"warmup", "w", "`N` runs per case that are not counted", parsed(suite.ParseCount(0), func(s *S, n int) { s.Warmup = n })},
		{"max-runs", "", "the most runs per case under --runs auto: `N` (default 50)", parsed(suite.ParseCount(2), func(s *S, n int) { s.MaxRuns = n })},
		{"budget", "", "start no round that would end after `TIME`", parsed(suite.ParseDuration, func(s *S, d time.Duration) { s.Budget = d })},
		{"margin", "", "the smallest change that matters, as a `PERCENT` (default 5%)", parsed(unit.ParsePercent, func(s *S, m float64) { s.Margin = &m })},
		{"order", "", "the order of cases in a round: `random|fixed` (default random)", parsed(suite.ParseOrder, func(s *S, fixed bool) { s.FixedOrder = fixed })},
		{"timeout", "", "end a run after `TIME`, such as 10m", parsed(suite.ParseDuration, func(s *S, d time.Duration) {
			s.Override(func(scope *suite.Scope) { scope.Timeout = d })
		})},
		{"by", "", "compare each value of `PARAM` with the first", verbatim(func(s *S, t suite.Text) { s.By = t })},
		{"suite", "", "the `NAME` under which history is kept", verbatim(func(s *S, t suite.Text) { s.Name = t.Value })},
		{"report", "", "also write an HTML report to `FILE`", verbatim(func(s *S, t suite.Text) { s.Report = t })},
		{"setup", "", "run `COMMAND` once first, untimed", verbatim(func(s *S, t suite.Text) { s.Setup = t })},
		{"teardown", "", "run `COMMAND` once at the end", verbatim(func(s *S, t suite.Text) { s.Teardown = t })},
		{"before", "", "run `COMMAND` before each run, untimed", verbatim(func(s *S, t suite.Text) {
			s.Override(func(scope *suite.Scope) { scope.Before = t })
		})},
		{"after", "", "run `COMMAND` after each run, untimed", verbatim(func(s *S, t suite.Text) {
			s.Override(func(scope *suite.Scope) { scope.After = t })
		})},
		{"governor", "", "hold the CPU governor at `NAME`, such as performance", verbatim(func(s *S, t suite.Text) { s.Conditions.Governor = t })},
		{"cpus", "", "pin runs to a `LIST` such as 4-7, or a mask such as 0xf0", verbatim(func(s *S, t suite.Text) { s.Conditions.CPUs = t })},
		{"cool-to", "", "before each run, wait until the CPU is at `CELSIUS`", verbatim(func(s *S, t suite.Text) { s.Conditions.CoolTo = t })},
		{"cool-wait", "", "wait at most `TIME` for --cool-to (default 5m)", parsed(suite.ParseDuration, func(s *S, d time.Duration) { s.Conditions.CoolWait = d })},
		{"pause", "", "rest for `TIME` between runs", parsed(suite.ParseDuration, func(s *S, d time.Duration) { s.Conditions.Pause = d })},
	}
}
