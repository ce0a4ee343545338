package compat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"steadybench/internal/atomicfile"
	"steadybench/internal/render"
	"steadybench/internal/result"
	"steadybench/internal/textfile"
)

// GPUReport is one call of gpu-report.
type GPUReport struct {
	Input, Output, HistoryFile string
	UpdateHistory              bool
	FailAbove                  *float64 // a share
}

// GPUOutcome is what a GPUReport has to say once its files are written.
type GPUOutcome struct {
	Lines string // what the script printed
	Notes result.Notes
	Gate  result.Gate
}

// Write reads all input, then writes the page, then the history. Bad input changes no file.
func (g GPUReport) Write(ctx context.Context) (GPUOutcome, error) {
	if err := g.validate(); err != nil {
		return GPUOutcome{}, err
	}
	current, err := readGPUFile(g.Input)
	if err != nil {
		return GPUOutcome{}, err
	}
	if g.UpdateHistory {
		lock, err := lockGPUHistory(ctx, g.HistoryFile)
		if err != nil {
			return GPUOutcome{}, err
		}
		defer lock.Close()
	}
	history := &gpuHistory{}
	if g.HistoryFile != "" {
		if history, err = readGPUHistory(g.HistoryFile); err != nil {
			return GPUOutcome{}, err
		}
	}
	p := gpuPage{current: current, history: history, changes: gpuChanges(current, history.last())}
	html, err := p.html()
	if err == nil {
		err = atomicfile.Write(g.Output, func(w io.Writer) error {
			_, err := w.Write(html)
			return err
		})
	}
	if err == nil && g.UpdateHistory {
		err = history.saveWith(g.HistoryFile, current)
	}
	return g.outcome(p), err
}

func (g GPUReport) validate() error {
	switch {
	case g.HistoryFile == "" && g.UpdateHistory:
		return errors.New("--update-history needs --history-file")
	case g.HistoryFile == "" && g.FailAbove != nil:
		return errors.New("--fail-above needs --history-file")
	case sameFile(g.Output, g.Input), sameFile(g.Output, g.HistoryFile):
		return fmt.Errorf("--output would overwrite %s, which is also read", g.Output)
	}
	return atomicfile.Check(g.Output)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr != nil || secondErr != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return os.SameFile(first, second) && first.Mode().IsRegular()
}

func readGPUFile(path string) (*gpuResults, error) {
	text, err := textfile.ReadAll(path, gpuFileLimit)
	if err != nil {
		return nil, err
	}
	document, err := parseJSONFile(path, text)
	if err != nil {
		return nil, err
	}
	results, err := readGPUResults(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return results, nil
}

func (g GPUReport) outcome(p gpuPage) GPUOutcome {
	var lines strings.Builder
	hasHistory := p.history.last() != nil
	if hasHistory {
		lines.WriteString("Performance comparison: comparison_available\n")
	} else if g.HistoryFile != "" {
		lines.WriteString("Performance comparison: no_history\n")
	}
	for _, c := range p.changes {
		fmt.Fprintf(&lines, "%s: %s (%s)\n", render.Plain(c.name), c.percent(), c.status())
	}
	fmt.Fprintf(&lines, "✅ Benchmark report generated: %s\n", g.Output)
	outcome := GPUOutcome{Lines: lines.String(), Notes: p.warnings(), Gate: result.Gate{Outcome: result.GatePassed}}
	if g.FailAbove != nil {
		if outcome.Gate = gpuGate(p.changes, hasHistory, *g.FailAbove); !hasHistory {
			outcome.Notes.Add("--fail-above passes, since " + g.HistoryFile + " has no entry to judge against yet")
		}
	}
	return outcome
}
