package render

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"steadybench/internal/git"
	"steadybench/internal/result"
	"steadybench/internal/store"
)

// shortUID is enough of a UID to tell a store's experiments apart.
const shortUID = 8

// listed is one stored experiment as --format json prints it.
type listed struct {
	ID       int64         `json:"id"`
	UID      string        `json:"uid"`
	Time     time.Time     `json:"time"`
	Kind     result.Kind   `json:"kind"`
	Suite    *string       `json:"suite"`
	Origin   *string       `json:"origin"`
	Machines []string      `json:"machines"`
	Commit   *string       `json:"commit"`
	Dirty    bool          `json:"dirty"`
	Tags     result.Params `json:"tags"`
	Cases    int           `json:"cases"`
	Runs     int           `json:"runs"`
	Failed   int           `json:"failed"`
	Finished bool          `json:"finished"`
}

// Experiments writes a list of stored experiments.
func Experiments(w io.Writer, headers []store.Header, format Format, style Style) error {
	switch {
	case format == FormatJSON:
		return JSON(w, struct {
			Schema      int      `json:"schema"`
			Experiments []listed `json:"experiments"`
		}{result.Schema, listedExperiments(headers)})
	case format == FormatCSV:
		return experimentsExport(headers).Write(w, format, style)
	case len(headers) == 0:
		return nil
	}
	t, long := experimentsTable(headers)
	p := page{w: w, format: format, style: style}
	var legend []string
	if format == FormatText {
		legend = t.Fit(style.Columns(), long...)
	}
	p.table(t)
	p.paragraph(Normal, legend...)
	return p.err
}

func listedExperiments(headers []store.Header) []listed {
	known := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	list := make([]listed, len(headers))
	for i, h := range headers {
		list[i] = listed{
			ID: h.ID, UID: h.UID, Time: h.Time, Kind: h.Kind, Suite: known(h.Suite), Origin: known(h.Origin),
			Machines: hostMachines(h.Hosts), Commit: known(h.Commit), Dirty: h.Dirty, Tags: h.Tags,
			Cases: h.Counts.Cases, Runs: h.Counts.Runs, Failed: h.Counts.Failed, Finished: h.Finished,
		}
	}
	return list
}

func hostMachines(hosts []result.Host) []string {
	machines := []string{}
	for _, host := range hosts {
		if host.Machine != "" && !slices.Contains(machines, host.Machine) {
			machines = append(machines, host.Machine)
		}
	}
	return machines
}

func experimentsExport(headers []store.Header) *Table {
	t := &Table{}
	for title := range strings.FieldsSeq("id uid time kind suite origin machines commit dirty tags cases runs failed finished") {
		t.Columns = append(t.Columns, Column{Title: title})
	}
	for _, h := range headers {
		t.Rows = append(t.Rows, Cells(
			strconv.FormatInt(h.ID, 10), h.UID, h.Time.Format(time.RFC3339), string(h.Kind), h.Suite, h.Origin,
			strings.Join(hostMachines(h.Hosts), "; "), h.Commit, strconv.FormatBool(h.Dirty), h.Tags.String(),
			strconv.Itoa(h.Counts.Cases), strconv.Itoa(h.Counts.Runs), strconv.Itoa(h.Counts.Failed), strconv.FormatBool(h.Finished)))
	}
	return t
}

// experimentColumn is a column of the table for people. One that is empty throughout is left out.
type experimentColumn struct {
	Column
	tone Tone
	long bool // it may be shortened
	text func(*store.Header) string
}

var experimentColumns = []experimentColumn{
	{Column: Column{Title: "id", Right: true}, tone: Strong, text: func(h *store.Header) string { return "@" + strconv.FormatInt(h.ID, 10) }},
	{Column: Column{Title: "uid"}, tone: Faint, text: func(h *store.Header) string { return h.UID[:min(shortUID, len(h.UID))] }},
	{Column: Column{Title: "time"}, text: func(h *store.Header) string { return h.Time.Local().Format("2006-01-02 15:04") }},
	{Column: Column{Title: "suite or file"}, long: true, text: experimentName},
	{Column: Column{Title: "commit"}, text: func(h *store.Header) string {
		if h.Dirty {
			return git.Short(h.Commit) + "+"
		}
		return git.Short(h.Commit)
	}},
	{Column: Column{Title: "cases", Right: true}, text: func(h *store.Header) string { return strconv.Itoa(h.Counts.Cases) }},
	{Column: Column{Title: "runs", Right: true}, text: func(h *store.Header) string { return strconv.Itoa(h.Counts.Runs) }},
	{Column: Column{Title: "state"}, tone: Warning, text: experimentState},
	{Column: Column{Title: "tags"}, long: true, text: func(h *store.Header) string { return h.Tags.String() }},
}

// experimentName adds the first benchmark for a sweep without a suite file, as all such share a suite.
func experimentName(h *store.Header) string {
	if h.Origin == "" && len(h.Cases) > 0 && h.Cases[0].Benchmark != h.Suite {
		return h.Suite + ": " + h.Cases[0].Benchmark
	}
	return cmp.Or(h.Suite, h.Origin)
}

func experimentState(h *store.Header) string {
	var words []string
	if h.Counts.Failed > 0 {
		words = append(words, strconv.Itoa(h.Counts.Failed)+" failed")
	}
	if !h.Finished {
		words = append(words, "unfinished")
	}
	if !h.Kind.InHistory() {
		words = append(words, string(h.Kind))
	}
	return strings.Join(words, ", ")
}

// experimentsTable also returns the positions of the columns that may be shortened.
func experimentsTable(headers []store.Header) (t *Table, long []int) {
	columns := experimentColumns
	machines := func(h *store.Header) string { return strings.Join(hostMachines(h.Hosts), "; ") }
	if slices.ContainsFunc(headers, func(h store.Header) bool { return machines(&h) != machines(&headers[0]) }) {
		columns = append(slices.Clip(columns), experimentColumn{Column: Column{Title: "machine"}, long: true, text: machines})
	}
	t = &Table{Rows: make([][]Cell, len(headers))}
	for _, column := range columns {
		cells := make([]Cell, len(headers))
		for i := range headers {
			cells[i] = Cell{column.text(&headers[i]), column.tone}
		}
		if slices.ContainsFunc(cells, func(c Cell) bool { return c.Text != "" }) {
			if column.long {
				long = append(long, len(t.Columns))
			}
			t.add(block{Column: column.Column, cells: cells})
		}
	}
	return t, long
}
