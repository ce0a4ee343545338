package render

import (
	"slices"
	"strconv"

	"steadybench/internal/result"
	"steadybench/internal/unit"
)

const skippedMark = "skipped"

// readings returns the value's readings in the sample's unit, the skipped ones first.
func (v value) readings() ([]float64, error) {
	readings, err := v.Measurement.Values()
	if from, to := v.Measurement.Unit, v.sample.Metric.Unit; from != to {
		for i := range readings {
			readings[i], _ = unit.Convert(readings[i], from, to) // the run's value converted
		}
	}
	return readings, err
}

// writeReadings prints each run's first readings in one row, its second in the next, and so on.
func (r *Results) writeReadings(p *page) {
	metrics, runs := r.headlines(), r.runs()
	var owners []run
	position := block{Column: Column{Title: "reading", Right: true}}
	columns, skipped := make([][]float64, len(metrics)), make([][]int, len(metrics))
	for _, run := range runs {
		start := len(owners)
		for i, metric := range metrics {
			v, ok := run.find(metric)
			if !ok {
				continue
			}
			readings, err := v.readings()
			if err != nil {
				p.err = err
				return
			}
			columns[i] = append(padMissing(columns[i], start), readings...)
			for j := range v.Measurement.Skipped {
				skipped[i] = append(skipped[i], start+j)
			}
			for len(owners) < len(columns[i]) {
				owners = append(owners, run)
				position.cells = append(position.cells, Cell{Text: strconv.Itoa(len(owners) - start)})
			}
		}
	}
	if len(owners) > 0 {
		s := runSheet(owners, haveRounds(runs))
		s.keys = append(s.keys, position)
		for i, metric := range metrics {
			b := valueBlock(metric, padMissing(columns[i], len(owners)))
			for _, row := range skipped[i] {
				b.cells[row] = Cell{skippedMark + " " + b.cells[row].Text, Faint}
			}
			s.blocks = append(s.blocks, b)
		}
		p.paragraph(Strong, s.labels.heading(""))
		s.write(p)
	}
	p.paragraph(Faint, r.offer(metrics))
	r.writeFailures(p, r.rows())
}

func padMissing(values []float64, length int) []float64 {
	return append(values, slices.Repeat([]float64{float64(result.Missing())}, length-len(values))...)
}
