package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"steadybench/internal/result"
	"steadybench/internal/shell"
	"steadybench/internal/suite"
)

// suiteFlags make a suite, or override one. Those that stand for one key are read by applyTo.
type suiteFlags struct {
	set      *pflag.FlagSet
	commands []string
	names    nameList
	params   []string
	targets  []string
	parse    parseFlags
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
	case file != "" && len(f.commands) > 0 && len(f.params) > 0 && shell.IsName(f.params[len(f.params)-1]):
		return nil, fmt.Errorf("-p takes a name and its values as one word, as in -p %s", f.params[len(f.params)-1]+"="+file)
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
	s, err := suite.Load(file)
	if err != nil && isProgram(file) {
		return nil, fmt.Errorf("%s is a program, not a suite; to measure it, use -c %s", file, shell.Quote(file))
	}
	return s, err
}

// isProgram tells a script or a binary by its first bytes, since a suite may be executable too.
func isProgram(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	n, _ := file.Read(start)
	return strings.HasPrefix(string(start[:n]), "#!/") || string(start[:n]) == "\x7fELF"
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
	s := suite.New(result.AdHocSuite, dir)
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
