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
	}{{"Summary CSV", "summary.csv", render.PerCase}, {"Runs CSV", "runs.csv", render.PerRun}} {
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
	room := MaxBytes / 2
	for i, file := range r.files {
		if room -= len(file.Address); room < 0 {
			return r.files[:i]
		}
	}
	return r.files
}

func (r *report) downloadNote() string {
	if len(r.downloads()) == len(r.files) {
		return ""
	}
	return "The data is too large for this page to carry in full; steadybench table --per-run --format csv writes it."
}
