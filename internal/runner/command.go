package runner

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"time"

	"steadybench/internal/shell"
	"steadybench/internal/suite"
	"steadybench/internal/target"
)

// setting is the place and environment in which a command runs.
type setting struct {
	values shell.Values
	env    []string
	dir    string
}

// newSetting fills env and dir. Where values lacks a run's own placeholders, as it does for setup
// and services, whatever needs one is left out.
func (w *Worker) newSetting(env []suite.Named[suite.Text], dir suite.Text, values shell.Values) setting {
	var absent []string
	for _, name := range []string{suite.RunName, suite.PortName, suite.ServicePortName, suite.RunDirName} {
		if _, ok := values[name]; !ok {
			absent = append(absent, name)
		}
	}
	s := setting{values: values, env: w.folder().env(w.local)}
	for _, variable := range env {
		if variable.Value.Mentions(absent...) == "" {
			s.env = append(s.env, variable.Name.Value+"="+variable.Value.Fill(values))
		}
	}
	if dir.Mentions(absent...) == "" {
		s.dir = dir.Fill(values)
	}
	if w.local {
		s.dir = w.folder().resolve(w.plan.Folder, s.dir)
	}
	return s
}

func localPath(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

// path resolves a file's name on the target.
func (s setting) path(name suite.Text) string {
	filled := name.Fill(s.values)
	if path.IsAbs(filled) {
		return filled
	}
	return path.Join(s.dir, filled)
}

func (s setting) command(template suite.Text) (target.Command, error) {
	filled, err := template.Command(s.values)
	return target.Command{Script: filled.Script, Args: filled.Args, Env: s.env, Dir: s.dir}, err
}

// jobValues returns the placeholders that need nothing from the target.
func jobValues(job Job) shell.Values {
	values := job.Case.Values()
	values[suite.RunName] = strconv.Itoa(job.Round)
	return values
}

var signalNames = map[int]string{
	4: "SIGILL, an instruction that this CPU lacks", 6: "SIGABRT", 8: "SIGFPE",
	9: "SIGKILL, often for lack of memory", 11: "SIGSEGV", 15: "SIGTERM",
}

// describeExit says why a command failed, or "" if it did not.
func describeExit(exit target.Exit, limit time.Duration) string {
	if exit.TimedOut {
		return fmt.Sprintf("timed out after %s", limit)
	}
	if exit.Code == 0 {
		return ""
	}
	reason := fmt.Sprintf("exit status %d", exit.Code)
	if detail := cmp.Or(signalNames[exit.Code-128], lastLine(exit.Stderr)); detail != "" {
		return reason + ": " + detail
	}
	return reason
}
