package render

import (
	"fmt"
	"slices"
	"strings"

	"steadybench/internal/git"
	"steadybench/internal/result"
)

// labels tells apart what sets some cases apart and what they all share.
type labels struct {
	varying []string // the benchmark first, then parameters
	shared  result.Case
}

func labelCases(cases []result.Case) labels {
	var l labels
	for _, name := range slices.Concat([]string{result.BenchmarkName}, paramNames(cases)) {
		if len(cases) == 0 {
			break
		}
		first, _ := cases[0].Lookup(name)
		varies := slices.ContainsFunc(cases, func(c result.Case) bool {
			value, ok := c.Lookup(name)
			return !ok || value != first
		})
		switch {
		case varies:
			l.varying = append(l.varying, name)
		case name != result.BenchmarkName:
			l.shared.Params = append(l.shared.Params, result.Param{Name: name, Value: first})
		case first != result.UnnamedBenchmark:
			l.shared.Benchmark = first
		}
	}
	return l
}

// paramNames lists the cases' parameters in order of first appearance.
func paramNames(cases []result.Case) []string {
	var names []string
	for _, c := range cases {
		for _, p := range c.Params {
			if !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

// shownValue is empty only where the case lacks the parameter.
func shownValue(c result.Case, name string) string {
	value, ok := c.Lookup(name)
	switch {
	case ok && strings.TrimSpace(value) != value, ok && value == "" && name != result.BenchmarkName:
		return `"` + value + `"`
	case name == result.CommitName:
		return git.Short(value)
	}
	return value
}

// name labels a case within a sentence by what sets it apart.
func (l labels) name(c result.Case) string {
	var words []string
	for _, name := range l.varying {
		if value := shownValue(c, name); name == result.BenchmarkName {
			words = append(words, value)
		} else if value != "" {
			words = append(words, name+"="+value)
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// table starts a table with a row for each case and a column for each name that varies.
func (l labels) table(cases []result.Case) Table {
	t := Table{Rows: make([][]Cell, len(cases))}
	for _, name := range l.varying {
		t.Columns = append(t.Columns, Column{Title: name})
		for i, c := range cases {
			t.Rows[i] = append(t.Rows[i], Cell{Text: shownValue(c, name)})
		}
	}
	return t
}

// numbered is table for when there are too many columns to fit. Its legend spells out each case.
func (l labels) numbered(cases []result.Case) (t Table, legend []string) {
	t.Columns = []Column{{Title: "case"}}
	numbers := map[string]string{}
	for _, c := range cases {
		name := l.name(c)
		if numbers[name] == "" {
			numbers[name] = fmt.Sprintf("[%d]", len(legend)+1)
			legend = append(legend, numbers[name]+" "+name)
		}
		t.Rows = append(t.Rows, Cells(numbers[name]))
	}
	return t, legend
}

// heading is the line above a table: what the cases share, then any remark.
func (l labels) heading(remark string) string {
	parts := []string{l.shared.Benchmark, l.shared.Params.String(), remark}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), phraseBreak)
}
