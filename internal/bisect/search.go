package bisect

import (
	"errors"
	"fmt"
	"slices"

	"steadybench/internal/git"
	"steadybench/internal/result"
)

// mostWrongTurns ends a search that keeps finding nothing where it was led.
const mostWrongTurns = 3

// search is one replay.
type search struct {
	Planner
	*ledger
	trail []string
}

// finding is where the search of one line of commits stands.
type finding struct {
	conclusion result.Conclusion
	path       []git.Commit
	low, high  int // the step is after low, and no later than high
	ends       *result.Comparison
	confirmation
	merge *git.Commit // set where path is a merged branch
}

func (f *finding) hash(i int) string { return f.path[i].Hash }
func (f *finding) last() int         { return len(f.path) - 1 }

// remainder returns the side of the range that holds more of the change.
func (f *finding) remainder() (low, high int) {
	switch {
	case f.low > 0 && (f.elsewhere == earlier || f.high == f.last()):
		return 0, f.low
	case f.high < f.last():
		return f.high, f.last()
	}
	return f.low, f.high
}

// span names the range.
func (f *finding) span() string {
	if f.high-f.low == 1 {
		return git.Short(f.hash(f.high))
	}
	return fmt.Sprintf("%s..%s (%d commits)", git.Short(f.hash(f.low)), git.Short(f.hash(f.high)), f.high-f.low)
}

func (s *search) say(format string, args ...any) {
	s.trail = append(s.trail, fmt.Sprintf(format, args...))
}

// line searches a line of commits, and then the branch behind a merge that it finds.
func (s *search) line(path []git.Commit) (finding, error) {
	f := finding{path: path, high: len(path) - 1}
	rounds, ends, err := s.compareEnds(f.hash(0), f.hash(f.high))
	if f.ends = ends; err == nil {
		s.say("%s against %s: %s", git.Short(f.hash(f.high)), git.Short(f.hash(0)), ends.Verdict)
		switch ends.Verdict {
		case result.Same:
			f.conclusion = result.NoChange
		case result.Inconclusive:
			f.conclusion = result.Undecided
		default:
			err = s.locate(&f, newGauge(rounds, f.hash(0), f.hash(f.high)))
		}
	}
	if errors.Is(err, errSkipped) {
		f.conclusion, err = result.Unmeasurable, nil
	}
	if err != nil || f.conclusion != result.Found {
		return f, err
	}
	return s.enterMerge(f)
}

// locate narrows the range and confirms it, and goes on elsewhere if the change is not there.
func (s *search) locate(f *finding, g *gauge) error {
	for wrongTurns := 0; ; {
		narrowest, err := s.narrow(f, g, g.change)
		if err != nil {
			return err
		}
		if f.confirmation, err = s.confirmRange(f, g); err != nil {
			return err
		}
		switch {
		case f.share == whole && narrowest && f.high-f.low == 1:
			f.conclusion = result.Found
		case f.share == whole && narrowest:
			f.conclusion = result.Hidden
		case f.share == part:
			f.conclusion = result.Spread
			return s.narrowPart(f, g, narrowest)
		case f.share == unknown, wrongTurns == mostWrongTurns, f.share == none && !f.total.Verdict.Significant():
			f.conclusion = result.Undecided
		default:
			wrongTurns++
			s.turnBack(f, g)
			continue
		}
		return nil
	}
}

func (s *search) confirmRange(f *finding, g *gauge) (confirmation, error) {
	s.say("measuring %s against %s afresh", git.Short(f.hash(f.high)), git.Short(f.hash(f.low)))
	return s.confirm(g, f.hash(0), f.hash(f.low), f.hash(f.high), f.hash(f.last()))
}

func (s *search) turnBack(f *finding, g *gauge) {
	if f.share == whole { // it was the probe that erred, perhaps for seeking too large a step
		g.change = f.size
		return
	}
	f.low, f.high = f.remainder()
	f.confirmation = confirmation{}
	s.say("the change is not there; going back to %s", f.span())
}

// narrowPart looks for one commit behind the part of a change that a range holds.
func (s *search) narrowPart(f *finding, g *gauge, narrowest bool) (err error) {
	if narrowest {
		return nil
	}
	inner := *f
	if narrowest, err = s.narrow(&inner, g, f.size); err == nil && narrowest {
		inner.confirmation, err = s.confirmRange(&inner, g)
	}
	if err == nil && narrowest && inner.share == part {
		*f = inner
	}
	return err
}

// narrow halves the range for as long as it holds a step of the given size. It reports whether no
// commit is left to try.
func (s *search) narrow(f *finding, g *gauge, size float64) (narrowest bool, err error) {
	for {
		middle, left := s.choose(f)
		if !left {
			return true, nil
		}
		where, err := s.probe(g, size, f.hash(f.low), f.hash(middle), f.hash(f.high))
		switch {
		case errors.Is(err, errSkipped) && s.isSkipped(f.hash(middle)):
			s.say("skipping %s", git.Short(f.hash(middle)))
			continue
		case err != nil || where == neither:
			return false, err
		case where == earlier:
			f.high = middle
		default:
			f.low = middle
		}
		s.say("the change is in %s", f.span())
	}
}

// choose returns the middle of the longest stretch without a skipped commit: broken ones come in
// rows, so the neighbour of one is a poor bet.
func (s *search) choose(f *finding) (middle int, left bool) {
	longest, start := 1, f.low
	for i := f.low + 1; i <= f.high; i++ {
		if i < f.high && !s.isSkipped(f.hash(i)) {
			continue
		}
		if i-start > longest {
			longest, middle = i-start, (start+i)/2
		}
		start = i
	}
	return middle, longest > 1
}

// enterMerge searches what a merge brought in. The merge stays the answer unless one of its
// branches shows such a change by itself.
func (s *search) enterMerge(f finding) (finding, error) {
	merge, parent := f.path[f.high], f.hash(f.low)
	for _, tip := range slices.DeleteFunc(slices.Clone(merge.Parents), func(p string) bool { return p == parent }) {
		branch, err := s.Path(parent, tip)
		if errors.Is(err, git.ErrUnrelated) || err == nil && len(branch) < 2 {
			continue
		} else if err != nil {
			return f, err
		}
		s.say("%s is a merge; searching the branch that it brought in", git.Short(merge.Hash))
		inner, err := s.line(branch)
		if err != nil {
			return f, err
		}
		if inner.explains(f.step) {
			inner.ends, inner.merge = f.ends, &merge
			return inner, nil
		}
	}
	return f, nil
}

// explains reports whether a branch was found to hold a change like that of its merge.
func (f *finding) explains(merge *result.Comparison) bool {
	if !f.conclusion.Located() {
		return false
	}
	own, sought := f.total.ChangePct, merge.ChangePct
	if !own.Known() || !sought.Known() {
		own, sought = f.total.Difference, merge.Difference
	}
	return own/sought >= 0.5
}
