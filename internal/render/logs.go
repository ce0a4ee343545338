package render

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"steadybench/internal/git"
	"steadybench/internal/result"
)

// LogPrinter writes stored output, each log under a heading.
type LogPrinter struct {
	w        io.Writer
	style    Style
	terminal bool
	started  bool
	openLine bool
}

// NewLogPrinter writes to w, which leads to destination. Only a terminal is spared control codes.
func NewLogPrinter(w, destination io.Writer) *LogPrinter {
	file, isFile := destination.(*os.File)
	return &LogPrinter{w: w, style: StyleFor(destination), terminal: isFile && term.IsTerminal(int(file.Fd()))}
}

// Heading says whose log follows. A failure to write shows in the Content after it.
func (p *LogPrinter) Heading(x *result.Experiment, e *result.Execution, logName string) {
	parts := []string{e.Case.Label()}
	if len(x.Hosts) > 1 {
		parts = append(parts, e.Target)
	}
	if e.Commit != "" {
		parts = append(parts, git.Short(e.Commit))
	}
	if e.Round > 0 {
		parts = append(parts, fmt.Sprint("run ", e.Round))
	}
	if e.Attempt > 1 {
		parts = append(parts, fmt.Sprint("attempt ", e.Attempt))
	}
	heading, tone := strings.Join(append(parts, logName), ", "), Strong
	if e.Status != result.OK {
		heading, tone = heading+" ("+strings.TrimSuffix(string(e.Status)+": "+e.Reason, ": ")+")", Bad
	}
	if p.openLine {
		fmt.Fprintln(p.w)
	}
	if p.started {
		fmt.Fprintln(p.w)
	}
	p.started, p.openLine = true, false
	fmt.Fprintln(p.w, p.style.Paint(tone, "==> "+Plain(heading)+" <=="))
}

// Content writes a log of any size.
func (p *LogPrinter) Content(log io.Reader) error {
	lines := bufio.NewReaderSize(log, 64<<10)
	for {
		line, readErr := lines.ReadSlice('\n')
		if len(line) > 0 {
			p.openLine = line[len(line)-1] != '\n'
		}
		if p.terminal {
			line = []byte(PlainLines(string(line)))
		}
		if _, err := p.w.Write(line); err != nil || errors.Is(readErr, io.EOF) {
			return err
		}
		if readErr != nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			return readErr
		}
	}
}
