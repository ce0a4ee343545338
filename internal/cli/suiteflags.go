package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"steadybench/internal/result"
	"steadybench/internal/shell"
	"steadybench/internal/suite"
	"steadybench/internal/unit"
)

// adHocSuite names the history of runs that have no suite file.
const adHocSuite = "adhoc"

// suiteFlags make a suite, or override one. Those that stand for one key are read by applyTo.
type suiteFlags struct {
	set      *pflag.FlagSet
	commands []string
	names    nameList
	params   []string
	targets  []string
	parse    parseFlags
}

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

func (f *suiteFlags) register(cmd *cobra.Command) {
	f.set, f.names.commands = cmd.Flags(), &f.commands
	f.set.StringArrayVarP(&f.commands, "command", "c", nil, "measure `COMMAND` in place of a suite (repeatable)")
	f.set.VarP(&f.names, "name", "n", "the `NAME` of the -c before it")
	f.set.StringArrayVarP(&f.params, "param", "p", nil, "sweep a parameter: `NAME=A,B,C` or NAME=FROM:TO:STEP")
	f.parse.register(cmd)
	for _, flag := range keyFlags() {
		f.set.StringP(flag.name, flag.short, "", flag.usage)
	}
	f.set.StringArrayVar(&f.targets, "target", nil, "run on `TARGET`: local, adb[:SERIAL], adb:all, ssh:HOST or slurm[:PARTITION] (repeatable)")
}

// load returns the suite in a file, or the one that -c makes, before any flag overrides it.
func (f *suiteFlags) load(file, dir string) (*suite.Suite, error) {
	switch {
	case file != "" && len(f.commands) > 0:
		return nil, fmt.Errorf("there is both a suite, %q, and -c; give one, and put quotes around a command of several words", file)
	case len(f.commands) > 0:
		return f.adHoc(dir)
	case f.set.Changed("name"):
		return nil, errors.New("-n names a -c command; for a number of runs, use -r")
	case file == "":
		if file = defaultSuiteFile; !exists(file) {
			return nil, errors.New("nothing to run: name a suite or give -c COMMAND; steadybench init writes a suite to start from")
		}
	case !exists(file):
		return nil, fmt.Errorf("%s: no such suite file; to measure a command, use -c %s", file, shell.Quote(file))
	}
	return suite.Load(file)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

func (f *suiteFlags) adHoc(dir string) (*suite.Suite, error) {
	names := f.names.GetSlice()
	if len(names) > len(f.commands) {
		return nil, errors.New("there are more -n names than -c commands")
	}
	s := suite.New(adHocSuite, dir)
	for i, command := range f.commands {
		b := suite.Benchmark{Name: suite.Text{Value: names[i], Where: "-n"}, Command: suite.Text{Value: command, Where: "-c"}}
		if names[i] == "" && slices.Contains(f.commands[:i], command) { // a command against itself shows the noise
			b.Name.Value = command + " #" + strconv.Itoa(i+1)
		}
		s.Benchmarks = append(s.Benchmarks, b)
	}
	if len(s.Benchmarks) > 1 {
		s.By = suite.Text{Value: result.BenchmarkName, Where: "-c"}
	}
	return s, nil
}

// applyTo lets the flags override a suite.
func (f *suiteFlags) applyTo(s *suite.Suite) error {
	for _, flag := range keyFlags() {
		if given := f.set.Lookup(flag.name); given.Changed {
			if err := flag.apply(s, suite.Text{Value: given.Value.String(), Where: "--" + flag.name}); err != nil {
				return err
			}
		}
	}
	if err := s.SetParams(f.params); err != nil {
		return err
	}
	for _, flag := range f.parse.patterns {
		if err := s.SetPattern(flag); err != nil {
			return err
		}
	}
	for i := range s.Benchmarks {
		if len(f.parse.formats) > 0 {
			s.Benchmarks[i].Parse = flagTexts("--parse", f.parse.formats)
		}
	}
	if len(f.targets) > 0 {
		s.Targets = flagTexts("--target", f.targets)
	}
	return nil
}

func flagTexts(flag string, values []string) []suite.Text {
	texts := make([]suite.Text, len(values))
	for i, value := range values {
		texts[i] = suite.Text{Value: value, Where: flag}
	}
	return texts
}

// nameList is -n. With a name for every command they pair up in order; otherwise each names the -c
// before it.
type nameList struct {
	commands *[]string
	names    []string
	follows  []int // for each name, the index of the last command before it
}

func (l *nameList) String() string { return "" }
func (l *nameList) Type() string   { return "string" }

func (l *nameList) Set(name string) error {
	l.names, l.follows = append(l.names, name), append(l.follows, max(0, len(*l.commands)-1))
	return nil
}

// GetSlice returns each command's name, or "".
func (l *nameList) GetSlice() []string {
	if len(l.names) >= len(*l.commands) {
		return l.names
	}
	names := make([]string, len(*l.commands))
	for i, name := range l.names {
		names[l.follows[i]] = name
	}
	return names
}
