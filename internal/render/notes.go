package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	mostNotes       = 12
	mostNamed       = 3
	widestNamedCase = 60
)

// Notes collects warnings for standard error, and prints once a note that many cases share.
// The zero value is empty.
type Notes struct {
	order []string
	about map[string]*subjects
	cases map[string]bool
}

// subjects is what one note is about.
type subjects struct {
	cases, metrics []string
	hasCase        map[string]bool
}

// Add records notes about one case and metric; either is empty for notes that concern no single one.
// Add cases without notes too, so that a note about every case need not name them.
func (n *Notes) Add(caseLabel, metric string, notes ...string) {
	if n.about == nil {
		n.about, n.cases = map[string]*subjects{}, map[string]bool{}
	}
	if caseLabel != "" {
		n.cases[caseLabel] = true
	}
	for _, note := range notes {
		s := n.about[note]
		if s == nil {
			s = &subjects{hasCase: map[string]bool{}}
			n.about[note] = s
			n.order = append(n.order, note)
		}
		if caseLabel != "" && !s.hasCase[caseLabel] {
			s.hasCase[caseLabel] = true
			s.cases = append(s.cases, caseLabel)
		}
		if metric != "" && !slices.Contains(s.metrics, metric) {
			s.metrics = append(s.metrics, metric)
		}
	}
}

// Write prints a line for each distinct note. Nothing can be done about a failure to warn, so there
// is no error.
func (n *Notes) Write(w io.Writer) {
	style := StyleFor(w)
	for i, note := range n.order {
		if i == mostNotes && len(n.order) > mostNotes+1 {
			fmt.Fprintf(w, "%s %d more; --format json has them all\n", style.Paint(Warning, "note:"), len(n.order)-i)
			return
		}
		line := "note: " + Plain(n.subject(n.about[note])+note)
		if style.Width > 0 { // in a file, whole lines are easier to search
			line = Wrap(line, style.Columns(), spaces(len("note: ")))
		}
		fmt.Fprintln(w, style.Paint(Warning, "note:")+strings.TrimPrefix(line, "note:"))
	}
}

func (n *Notes) subject(s *subjects) string {
	var parts []string
	if len(s.metrics) > 0 {
		parts = append(parts, nameSome(s.metrics, "metric"))
	}
	if len(s.cases) > 0 && len(s.cases) < len(n.cases) {
		parts = append(parts, nameSome(s.cases, "case"))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, " of ") + ": "
}

// nameSome lists a few names, or the first and a count.
func nameSome(names []string, noun string) string {
	shown := make([]string, min(len(names), mostNamed))
	for i := range shown {
		shown[i] = Plain(names[i])
	}
	shown = Shorten(shown, widestNamedCase)
	if len(names) > mostNamed {
		return shown[0] + " and " + Count(len(names)-1, "more "+noun)
	}
	return strings.Join(shown, ", ")
}
