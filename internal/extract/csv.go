package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"steadybench/internal/result"
	"steadybench/internal/unit"
)

var csvFormat = format{
	name:        "csv",
	aliases:     []string{"tsv"},
	about:       "CSV with a row per run and metric (benchmark, metric, value, …), or with a column per metric",
	claimsTable: func(t *table) bool { return isLong(t) && (t.has("metric") || t.has("benchmark")) || isSummary(t) },
	open: func(s *sink) reader {
		return reader{table: func(t *table) error { return readCSV(s, t) }}
	},
}

func isLong(t *table) bool {
	return slices.ContainsFunc(t.keys, func(key string) bool {
		name, _ := splitHeading(key)
		return name == "value"
	})
}

func isSummary(t *table) bool { return t.has("benchmark", "metric", "runs", "mean", "values") }

func readCSV(s *sink, t *table) error {
	read, reserved := readWide, originColumns
	switch {
	case isLong(t):
		if read, reserved = readLong, slices.Concat(originColumns, longColumns); t.has("round") || t.has(result.ColumnRun) {
			reserved = append(reserved, readingColumns...)
		}
	case isSummary(t):
		read, reserved = readSummaries, slices.Concat(originColumns, summaryColumns)
	}
	l, err := newLayout(t, reserved)
	if err == nil {
		err = l.findTimes(!isLong(t))
	}
	if err != nil {
		return err
	}
	runs := newLedger(s)
	if err := read(l, runs); err != nil {
		return err
	}
	if len(runs.experiments) == 0 {
		s.in.doubt("the table has a header but no values")
	}
	runs.close()
	return nil
}

// metric reads the columns that describe a row's metric.
func (l *layout) metric(cells []string, unitName string) (result.Metric, error) {
	text := func(name string) string { return l.special[name].cell(cells) }
	m := guessed(text("metric"), unit.Canonical(cmp.Or(unitName, text("unit"))))
	if l.special["metric"] == nil {
		m.Name = "value"
	} else if m.Name == "" {
		return m, errors.New("the metric has no name")
	}
	switch better := strings.TrimSuffix(snake(text("better")), "_is_better"); {
	case slices.Contains([]string{"higher", "high", "up", "max", "more", "bigger"}, better):
		m.Better = result.Higher
	case slices.Contains([]string{"lower", "low", "down", "min", "less", "smaller"}, better):
		m.Better = result.Lower
	case !isMissing(text("better")):
		return m, fmt.Errorf("better is %q; write higher or lower", excerpt([]byte(text("better"))))
	}
	if m.Role = result.GuessRole(m.Name); text(result.ColumnRole) != "" {
		m.Role = knownRole(result.Role(strings.ToLower(text(result.ColumnRole))))
	}
	return m, nil
}

func knownRole(role result.Role) result.Role {
	if slices.Contains([]result.Role{result.Detail, result.Clock, result.Resource, result.Sensor}, role) {
		return role
	}
	return result.Primary
}

// failed files the row if it is that of a failed run.
func (l *layout) failed(runs *ledger, o *origin, cells []string) bool {
	status := result.Status(strings.ToLower(l.special[result.ColumnStatus].cell(cells)))
	if status == "" || status == result.OK {
		return false
	}
	runs.addFailure(o, status, l.special[result.ColumnReason].cell(cells))
	return true
}

func (l *layout) isSet(name string, cells []string) bool {
	return strings.EqualFold(l.special[name].cell(cells), "true")
}

func (l *layout) count(name string, cells []string) int {
	n := wholeNumber([]byte(l.special[name].cell(cells)))
	return number{value: n}.count()
}

func readLong(l *layout, runs *ledger) error {
	missing := 0
	series := readingSeries{runs: runs}
	err := l.eachRow(func(cells []string) error {
		o, err := l.origin(l.columns, cells)
		if err == nil && l.special[result.ColumnReading] != nil {
			runs.plan(&o)
		}
		if err != nil || l.failed(runs, &o, cells) {
			return err
		}
		value, unitName, err := l.number(l.special["value"], cells)
		if err != nil || !known(value) {
			missing++
			return err
		}
		metric, err := l.metric(cells, unitName)
		if err != nil {
			return err
		}
		if l.special[result.ColumnReading] != nil {
			series.add(o, metric, value, l.isSet(result.ColumnSkipped, cells))
			return nil
		}
		m := result.Single(metric, value)
		m.Count = max(1, l.count(result.ColumnReadings, cells))
		runs.add(&o, m).Throttled = l.isSet(result.ColumnThrottled, cells)
		return nil
	})
	series.close()
	if missing > 0 {
		l.in.doubt(fmt.Sprintf("rows without a value were left out: %d", missing))
	}
	return err
}

// readingSeries turns rows that each give one reading into the measurements of their runs.
type readingSeries struct {
	runs  *ledger
	all   []*runReadings
	byKey map[string]*runReadings
}

type runReadings struct {
	origin
	metric result.Metric
	values []float64
}

func (s *readingSeries) add(o origin, metric result.Metric, value float64, skipped bool) {
	key := fmt.Sprintf("%q %d", []string{o.Key(), o.experiment, o.commit, o.target, o.run, metric.Name, metric.Unit}, o.round)
	r := s.byKey[key]
	if r == nil {
		if r = (&runReadings{origin: o, metric: metric}); s.byKey == nil {
			s.byKey = map[string]*runReadings{}
		}
		s.byKey[key], s.all = r, append(s.all, r)
	}
	if r.values = append(r.values, value); skipped {
		r.metric.Skip++
	}
}

func (s *readingSeries) close() {
	in := s.runs.sink.in
	for _, r := range s.all {
		if len(r.values) > 1 {
			r.metric.Skip = cmp.Or(in.Skip, r.metric.Skip)
		}
		readings := result.NewAccumulator(r.metric, in.KeepReadings)
		for _, value := range r.values {
			readings.Add(value)
		}
		if m, ok := readings.Measurement(); ok {
			m.Skip = 0
			s.runs.add(&r.origin, m)
		}
	}
}

func readWide(l *layout, runs *ledger) error {
	var params, metrics []*column
	for _, c := range l.columns {
		switch {
		case c.forced || c.words > 0 && c.words >= c.numbers:
			params = append(params, c)
		case c.words > 0:
			c.firstWord.err = fmt.Errorf("%w, though most of that column's cells are; if it is a parameter, add --params %s", c.firstWord.err, c.name)
			return c.firstWord
		case c.numbers > 0:
			metrics = append(metrics, c)
		}
	}
	if len(metrics) == 0 {
		return lineError{l.headerLine, errors.New("no column is named value, and no other holds only numbers")}
	}
	l.noteMistakenColumns(metrics)
	return l.eachRow(func(cells []string) error {
		o, err := l.origin(params, cells)
		if err != nil || l.failed(runs, &o, cells) {
			return err
		}
		var measurements []result.Measurement
		for _, c := range metrics {
			value, unitName, err := l.number(c, cells)
			if err != nil {
				return err
			}
			metric := guessed(c.name, unitName)
			if metric.Role = result.GuessRole(c.name); known(value) {
				measurements = append(measurements, result.Single(metric, value))
			}
		}
		if len(measurements) > 0 {
			runs.start(runs.experiment(&o), &o, 0).Runs[0].Measurements = measurements
		}
		return nil
	})
}

// settingWords are in the headings of numbers that are usually chosen and not measured.
var settingWords = []string{"threads", "batch", "bs", "workers", "concurrency", "gpus", "nodes", "cores", "ranks", "seed"}

// noteMistakenColumns warns where a wide table would average the rows of different cases.
func (l *layout) noteMistakenColumns(metrics []*column) {
	if resemblesLlamaBench(l.table) {
		l.in.note("this looks like llama-bench's CSV, but it lacks the heading n_prompt, n_gen or avg_ts, " +
			"so each column of numbers is read as a metric and different tests are averaged; restore those headings")
		return
	}
	for _, c := range metrics {
		isSetting := func(word string) bool { return slices.Contains(settingWords, word) }
		if c.varies && !c.fractional && c.unit == "" && slices.ContainsFunc(strings.Split(snake(c.name), "_"), isSetting) && guessed(c.name, "").Better == "" {
			l.in.note(fmt.Sprintf("%s is read as a metric, so its rows are averaged; if it is a setting, add --params %[1]s", c.name))
		}
	}
}

func readSummaries(l *layout, runs *ledger) error {
	failures := failureCounts{}
	return l.eachRow(func(cells []string) error {
		o, err := l.origin(l.columns, cells)
		if err != nil {
			return err
		}
		metric, err := l.metric(cells, "")
		if err != nil {
			return err
		}
		s := result.Summary{Case: o.Case, Metric: metric.Name, Unit: metric.Unit, Better: metric.Better, Role: metric.Role, Readings: l.count("readings", cells)}
		for _, word := range strings.Fields(l.special["values"].cell(cells)) {
			if s.Values = append(s.Values, wholeNumber([]byte(word))); !known(s.Values[len(s.Values)-1]) {
				return fmt.Errorf("%q in column values is not a number", excerpt([]byte(word)))
			}
		}
		for _, word := range strings.Fields(l.special["rounds"].cell(cells)) {
			s.Rounds = append(s.Rounds, new(number{value: wholeNumber([]byte(word))}.count()))
		}
		failures.add(runs, o, l.count("failed", cells), nil)
		return runs.addSummary(o, &s)
	})
}
