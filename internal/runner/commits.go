package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"steadybench/internal/git"
	"steadybench/internal/result"
	"steadybench/internal/suite"
	"steadybench/internal/target"
)

// NotBuilt starts the reason of a run that was not made, because its commit does not build.
const NotBuilt = "does not build: "

// ResolveCommits turns the names of commits into full hashes. One that is named again, which shows
// the noise of building and running, is numbered: HASH#2.
func ResolveCommits(ctx context.Context, root string, names []string) ([]string, error) {
	commits, times := make([]string, len(names)), map[string]int{}
	for i, name := range names {
		if commits[i] = name; name != WorkingTree {
			var err error
			if commits[i], err = git.Resolve(ctx, root, name); err != nil {
				return nil, err
			}
		}
		if times[commits[i]]++; times[commits[i]] > 1 {
			commits[i] += fmt.Sprint("#", times[commits[i]])
		}
	}
	return commits, nil
}

// CommitCrew is the Crew of an experiment that measures several commits. It gives each a checkout
// on this machine, runs build and setup there, and leaves the runs to another crew.
type CommitCrew struct {
	// Crew makes the runs, and must have Folders among its Options. Its Prepare is never called.
	Crew
	// Folders gains each commit that has been built.
	Folders map[string]Folder

	Plan     *suite.Plan
	Root     string // the top of the working tree
	Observer Observer
	// Local says that runs see this machine's files, so that the suite's dir is a path here.
	Local bool
	// Required are built by Prepare, which fails if one does not build. Any other commit is built
	// when a job first names it, and a failure is left to the planner.
	Required []string

	dir      string       // holds the checkouts
	scratch  *git.Scratch // that folder, unless the crew is a Keeper
	here     target.Target
	builders []*Worker // one for each commit, for its teardown
	broken   map[string]error
}

// Prepare builds the required commits.
func (c *CommitCrew) Prepare(ctx context.Context) (err error) {
	if keeper, ok := c.Crew.(Keeper); ok {
		c.dir, err = keeper.CheckoutDir()
	} else if c.scratch, err = git.NewScratch(os.TempDir()); err == nil {
		c.dir = c.scratch.Dir
	}
	if err != nil {
		return err
	}
	if c.here, err = target.Open(ctx, "local"); err != nil {
		return err
	}
	c.broken = map[string]error{}
	for _, commit := range c.Required {
		if err := c.build(ctx, commit); err != nil {
			return fmt.Errorf("at %s: %w", describeCommit(commit), err)
		}
	}
	return nil
}

// Run builds what the rounds need before any of them starts, so that no build comes between a pair.
// If a commit does not build, the only outcome is one failed run that says so.
func (c *CommitCrew) Run(ctx context.Context, rounds []Round, done func(Outcome) error) error {
	for _, round := range rounds {
		for _, job := range round.Jobs {
			switch err := c.build(ctx, job.Commit); {
			case err == nil:
			case ctx.Err() != nil || !errors.Is(err, ErrPreparation):
				return fmt.Errorf("at %s: %w", describeCommit(job.Commit), cmp.Or(ctx.Err(), err))
			default:
				return done(c.notBuilt(job, err))
			}
		}
	}
	return c.Crew.Run(ctx, rounds, done)
}

func (c *CommitCrew) notBuilt(job Job, cause error) Outcome {
	hosts := c.Hosts()
	host := hosts[max(0, slices.IndexFunc(hosts, func(h result.Host) bool { return h.Target == job.Target }))]
	reason, output, _ := strings.Cut(cause.Error(), "\n")
	return Outcome{Execution: result.Execution{
		UID: result.NewUID(), Case: job.Case.Case, Target: host.Target, Machine: host.Machine, Commit: job.Commit,
		Round: job.Round, Attempt: job.Attempt, Start: time.Now(), Status: result.Failed, Reason: NotBuilt + reason, Tail: output,
	}}
}

// Close runs each commit's teardown and removes the checkouts.
func (c *CommitCrew) Close() error {
	var errs []error
	keeper, kept := c.Crew.(Keeper)
	if !kept {
		errs = append(errs, c.Crew.Close())
	} else if keeper.JobsOut() {
		c.builders = nil // the process that collects the jobs tears down
	}
	for _, builder := range c.builders {
		// Where setup failed, teardown may well fail too, and the first failure is the news.
		if err := builder.tearDownIn(c.setupDir(builder)); c.broken[builder.commit] == nil {
			errs = append(errs, err)
		}
	}
	if c.here != nil {
		errs = append(errs, c.here.Close())
	}
	if kept { // last, since it removes the checkouts
		errs = append(errs, keeper.Close())
	} else if c.scratch != nil {
		if err := c.scratch.Remove(); err != nil {
			c.Observer.Note("some checkouts could not be removed: " + err.Error())
		}
	}
	return errors.Join(errs...)
}

// build does nothing for a commit that it has tried before.
func (c *CommitCrew) build(ctx context.Context, commit string) error {
	if _, built := c.Folders[commit]; built || c.broken[commit] != nil {
		return c.broken[commit]
	}
	folder, kept := c.keptCheckout(commit)
	if !kept {
		var err error
		if folder, err = c.checkout(ctx, commit); err != nil {
			return err
		}
	}
	options := Options{Observer: atCommit{c.Observer, describeCommit(commit)}, Folders: map[string]Folder{commit: folder}}
	builder := &Worker{plan: c.Plan, options: options, target: c.here, local: true, commit: commit, placed: map[string]string{}}
	c.builders = append(c.builders, builder)
	if builder.setUp = kept; !kept {
		if c.broken[commit] = c.furnish(ctx, builder); c.broken[commit] != nil {
			return c.broken[commit]
		}
	}
	c.Folders[commit] = folder
	return c.markBuilt(commit, folder)
}

func (c *CommitCrew) checkout(ctx context.Context, commit string) (Folder, error) {
	folder := Folder{Commit: hashOf(commit), Root: c.Root, Repository: c.Root}
	if folder.Commit == WorkingTree {
		return folder, nil
	}
	// All paths have one length, which can sway a benchmark, and end in the project's own name.
	folder.Root = filepath.Join(c.dir, fmt.Sprintf("%03d-%s", len(c.builders), folder.Commit[:8]), filepath.Base(c.Root))
	if err := os.RemoveAll(folder.Root); err != nil { // a Keeper may have half of it from a killed process
		return folder, err
	}
	c.Observer.Waiting("checking out " + git.Short(commit))
	empty, err := git.Checkout(ctx, c.Root, folder.Commit, folder.Root)
	for _, path := range empty {
		c.Observer.Note(fmt.Sprintf("the submodule %s stays empty where its commit has not been fetched; "+
			"run git submodule update --init --recursive, here or in setup", path))
	}
	return folder, err
}

// furnish takes a fresh checkout to where its runs can start.
func (c *CommitCrew) furnish(ctx context.Context, builder *Worker) error {
	lend := lender{Worker: builder, notes: c.Observer, runsHere: c.Local}
	if err := lend.makeFolders(); err != nil {
		return err
	}
	if err := builder.runOnce(ctx, "build", c.Plan.Build, suite.Text{}); err != nil {
		return err
	}
	if err := lend.beforeSetup(ctx); err != nil {
		return err
	}
	if builder.setUp = !setsUpOnTarget(c.Plan, c.Local); builder.setUp {
		if err := builder.runOnce(ctx, "setup", c.Plan.Setup, c.setupDir(builder)); err != nil {
			return err
		}
	}
	if err := lend.afterSetup(ctx); err != nil {
		return err
	}
	for _, cs := range c.Plan.Cases {
		for _, f := range builder.filesOf(builder.newSetting(nil, cs.Dir, cs.Values())) {
			if _, err := os.Stat(f.source); err != nil {
				name, _ := filepath.Rel(builder.folder().Root, f.source)
				return fmt.Errorf("%s: putting files %w: there is no %s, in the commit or after its setup", f.where, ErrPreparation, name)
			}
		}
	}
	return nil
}

// setupDir is the suite's dir if that is in the checkout, and else the suite's own folder there.
func (c *CommitCrew) setupDir(builder *Worker) suite.Text {
	if c.Local && builder.folder().holds(builder.newSetting(nil, c.Plan.Dir, c.Plan.Cases[0].Values()).dir) {
		return c.Plan.Dir
	}
	return suite.Text{}
}

// setsUpOnTarget reports whether setup is meant for another machine: a suite that builds with
// build has no other use for it.
func setsUpOnTarget(plan *suite.Plan, local bool) bool { return !local && plan.Build.IsSet() }

// setUpCommit runs such a setup before a commit's first run, when its files are in place.
func (w *Worker) setUpCommit(ctx context.Context) error {
	if w.commit == "" || !setsUpOnTarget(w.plan, w.local) || slices.Contains(w.setUpAt, w.commit) {
		return nil
	}
	if w.plan.Setup.IsSet() {
		w.options.Observer.Note("setup runs on the target, where the commits share what it makes; compile in build")
	}
	w.setUp = true
	if err := w.runOnce(ctx, "setup", w.plan.Setup, w.plan.Dir); err != nil {
		return err
	}
	w.setUpAt = append(w.setUpAt, w.commit)
	return nil
}

func describeCommit(commit string) string {
	if hashOf(commit) == WorkingTree {
		return "the working tree"
	}
	return git.Short(commit)
}

// atCommit says which commit is being waited for.
type atCommit struct {
	Observer
	name string
}

func (a atCommit) Waiting(what string) { a.Observer.Waiting(a.name + ": " + what) }
