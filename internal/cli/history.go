package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"steadybench/internal/analyze"
	"steadybench/internal/git"
	"steadybench/internal/render"
	"steadybench/internal/result"
	"steadybench/internal/source"
	"steadybench/internal/store"
	"steadybench/internal/suggest"
)

type historyFlags struct {
	readingFlags
	machine string
}

func (a *app) historyCommand() *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use:   "history [SOURCE...]",
		Short: "Show how each metric moved over time, and where it changed",
		Long: `Show how each metric moved over time, and where it changed.

There is a series for each suite, case, metric and machine, with a point for each experiment: in
commit order where git knows it, else by time. Without a source, it covers the whole store.`,
		Example: `  steadybench history
  steadybench history --suite decode --metric decode_tps --where 'threads == 4'
  steadybench history @branch=main
  steadybench history nightly.csv --format json`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.history(cmd.Context(), &f, args) },
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.machine, "machine", "", "show only the series of the machine `NAME`")
	return cmd
}

func (a *app) history(ctx context.Context, f *historyFlags, sources []string) error {
	r, err := f.open(a)
	if err != nil {
		return err
	}
	past, err := r.loadPast(ctx, sources)
	if err != nil {
		return err
	}
	if past.points, err = onMachine(past.points, f.machine); err != nil {
		return err
	}
	series, err := analyze.History(past.points, r.selection, r.options, r.lineage(ctx, past))
	if err != nil {
		return err
	}
	if len(series) == 0 {
		r.notes.Add("there is no history that matches; `steadybench list` shows what is stored")
	}
	err = r.out.write(func(w io.Writer, style render.Style) error {
		if r.out.format == render.FormatJSON {
			return render.JSON(w, result.Document{Schema: result.Schema, Series: series, Notes: r.notes})
		}
		return render.History(w, series, r.out.format, style)
	})
	var notes render.Notes
	notes.Add("", "", r.notes...)
	render.AddHistoryNotes(&notes, series)
	notes.Write(a.Err)
	return err
}

func onMachine(points []result.Point, machine string) ([]result.Point, error) {
	if machine == "" {
		return points, nil
	}
	var machines []string
	for i := range points {
		if !slices.Contains(machines, points[i].Machine) {
			machines = append(machines, points[i].Machine)
		}
	}
	if !slices.Contains(machines, machine) {
		return nil, fmt.Errorf("--machine: there is no history from %q%s", machine, suggest.Hint(machine, machines))
	}
	return slices.DeleteFunc(points, func(p result.Point) bool { return p.Machine != machine }), nil
}

// past is a history, and where it is from.
type past struct {
	points []result.Point
	// experiments are those behind the points, oldest first. It is empty for the whole store, of
	// which only the summaries are read.
	experiments []result.Experiment
}

// loadPast reads the history in the sources, or without any that of the store.
func (r *reading) loadPast(ctx context.Context, sources []string) (p past, err error) {
	if len(sources) == 0 {
		r.notes.Add(source.WaitingNotes(ctx, r.reader.Store)...)
		if p.points, err = r.reader.Points(ctx, store.PointFilter{}); errors.Is(err, store.ErrNoStore) {
			err = nil
		}
		return p, err
	}
	type identity struct {
		uid, origin string
		position    int
	}
	seen := map[identity]bool{}
	for _, name := range sources {
		experiments, err := r.reader.LoadAll(ctx, name)
		if err != nil {
			return p, err
		}
		r.keepNotes(experiments)
		for i, x := range experiments {
			id := identity{uid: x.UID}
			if x.UID == "" {
				id = identity{origin: x.Origin, position: i}
			}
			if !x.Kind.InHistory() {
				r.notes.Add("experiments of bisect and --commits stay out of history; `compare --by commit` reads them")
			} else if !seen[id] {
				seen[id], p.experiments = true, append(p.experiments, x)
			}
		}
	}
	p.points = analyze.PointsOf(p.experiments)
	return p, nil
}

// lineage asks git for the order of the commits, and finds the file of each suite.
func (r *reading) lineage(ctx context.Context, p past, more ...result.Experiment) analyze.Lineage {
	commits := analyze.Commits(p.points)
	for i := range more {
		commits = append(commits, more[i].Commit)
	}
	known := slices.Concat(p.experiments, more)
	if len(known) == 0 {
		known = r.newestOfEachSuite(ctx, p.points)
	}
	files := map[string]string{}
	for i := range known {
		if x := &known[i]; x.Kind == result.KindRun && x.Origin != "" {
			files[x.Suite] = r.fromHere(x.Origin)
		}
	}
	return analyze.Lineage{Order: git.Order(ctx, r.dir, commits), SuiteFiles: files}
}

// newestOfEachSuite serves only hints, so a store that fails now just gives fewer.
func (r *reading) newestOfEachSuite(ctx context.Context, points []result.Point) (newest []result.Experiment) {
	ids := map[string]int64{}
	for i := range points {
		ids[points[i].Suite] = points[i].ExperimentID
	}
	for _, id := range ids {
		for _, header := range r.headers(ctx, store.Filter{ID: id}) {
			newest = append(newest, header.Experiment)
		}
	}
	return newest
}

// headers lists stored experiments for hints and notes, and so gives none in place of an error.
func (r *reading) headers(ctx context.Context, filter store.Filter) []store.Header {
	s, err := store.OpenToRead(ctx, r.reader.Store)
	if err != nil {
		return nil
	}
	defer s.Close()
	headers, _ := s.List(ctx, filter)
	return headers
}

// fromHere turns a path within the checkout into one from the current folder.
func (r *reading) fromHere(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if relative, err := filepath.Rel(r.dir, filepath.Join(store.Checkout(r.dir), path)); err == nil {
		return relative
	}
	return path
}
