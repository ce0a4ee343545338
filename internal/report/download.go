package report

import (
	"bytes"

	"steadybench/internal/render"
	"steadybench/internal/report/page"
)

// prepareDownloads packs the files that `table --format csv` would write, with and without --per-run.
func (r *report) prepareDownloads() error {
	if len(r.results.Samples) == 0 {
		return nil
	}
	for _, file := range []struct {
		label, name string
		detail      render.Detail
	}{{"Runs CSV", "runs.csv", render.PerRun}, {"Summary CSV", "summary.csv", render.PerCase}} {
		var content bytes.Buffer
		if err := r.results.Write(&content, render.Options{Format: render.FormatCSV, Detail: file.detail}); err != nil {
			return err
		}
		download, err := page.CSV(file.label, file.name, content.Bytes())
		if err != nil {
			return err
		}
		r.files = append(r.files, download)
	}
	return nil
}

// downloads returns the files that fit in half of the page's size.
func (r *report) downloads() []page.Download {
	var fitting []page.Download
	room := MaxBytes / 2
	for _, file := range r.files {
		if len(file.Address) < room {
			fitting, room = append(fitting, file), room-len(file.Address)
		}
	}
	return fitting
}

func (r *report) downloadNote() string {
	if len(r.downloads()) == len(r.files) {
		return ""
	}
	return "A CSV file was too large for this page to carry; steadybench table --format csv writes it, with --per-run for every run."
}
