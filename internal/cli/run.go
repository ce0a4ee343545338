package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"steadybench/internal/analyze"
	"steadybench/internal/progress"
	"steadybench/internal/render"
	"steadybench/internal/result"
	"steadybench/internal/runner"
	"steadybench/internal/shell"
	"steadybench/internal/slurm"
	"steadybench/internal/stats"
	"steadybench/internal/store"
	"steadybench/internal/suite"
	"steadybench/internal/target"
)

// runCommand is the flags of run, and what they turn out to mean.
type runCommand struct {
	*app
	suiteFlags  suiteFlags
	selectFlags selectFlags
	outputFlags outputFlags

	tags, commitNames      []string
	seed                   uint64
	machine, correction    string
	resume, dryRun, spread bool
	gate, strict, perRun   bool
	detach                 bool

	out       output
	plan      *suite.Plan
	targets   []string
	commits   []string
	skip      result.Skip
	selection analyze.Selection
	compare   analyze.CompareOptions
	store     *store.Store
	stored    *result.Experiment // the header of the experiment to resume

	// searchPlanner is set by bisect, and replaces the planner of a sweep.
	searchPlanner func(runner.Schedule, *progress.Display) runner.Planner
}

func (a *app) runCommand() *cobra.Command {
	r := &runCommand{app: a}
	cmd := &cobra.Command{
		Use:   "run [SUITE]",
		Short: "Measure a suite or a command, and store every run",
		Long: `Measure every case of a suite, or of the commands given with -c, in rounds of random order.
Each run is stored as it ends. A flag overrides the suite.`,
		Example: `  steadybench run suite.yaml
  steadybench run -c 'llama-bench -m model.gguf -t {threads}' -p threads=1,2,4 --by threads
  steadybench run -c './train --lr {lr}' -p lr=0.1:0.3:0.1 -m 'loss=loss: (\S+)' -r 3
  steadybench run -c ./old -c ./new --runs auto
  steadybench run suite.yaml --commits main,HEAD --gate
  steadybench run suite.yaml --target adb:all --spread
  steadybench run suite.yaml --target slurm:gpu --detach
  steadybench run --resume`,
		Args: atMostOneSuite,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			defer r.closeStore()
			return r.execute(ctx, append(args, "")[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	r.suiteFlags.register(cmd)
	flags.StringSliceVar(&r.commitNames, "commits", nil, "build the commits `A,B` apart and compare them in turns; . is the working tree")
	flags.BoolVar(&r.detach, "detach", false, "submit to Slurm and return; --resume collects the runs")
	r.registerExperimentFlags(cmd)
	flags.BoolVar(&r.resume, "resume", false, "make only the runs that the last experiment is missing")
	flags.BoolVar(&r.dryRun, "dry-run", false, "print the cases and their commands, and run nothing")
	flags.BoolVar(&r.gate, "gate", false, "exit 1 when a comparison shows a regression beyond the margin")
	flags.BoolVar(&r.strict, "strict", false, "as --gate, and fail on an inconclusive verdict too")
	flags.StringVar(&r.correction, "correction", "", "for many comparisons: `fdr|holm|none` (default fdr; holm with --gate)")
	r.selectFlags.register(cmd)
	r.selectFlags.registerSort(cmd)
	flags.BoolVar(&r.perRun, "per-run", false, "print a row for each run, with its sensors")
	r.outputFlags.register(cmd, render.ResultFormats)
	return cmd
}

func (r *runCommand) registerExperimentFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&r.spread, "spread", false, "the targets are alike, and share the rounds")
	flags.StringVar(&r.machine, "machine", "", "the `NAME` of the machine in history (default: its CPU and GPU models)")
	flags.Uint64Var(&r.seed, "seed", 0, "the `N` that decides the order within rounds (default: a random one)")
	flags.StringArrayVar(&r.tags, "tag", nil, "store the experiment with `NAME=VALUE`, for @NAME=VALUE")
}

func atMostOneSuite(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("run takes one suite, not %q; give each command with -c, in quotes", args)
	}
	return nil
}

func (r *runCommand) execute(ctx context.Context, file string) error {
	if err := r.makePlan(ctx, file); err != nil {
		return err
	}
	if err := r.readFlags(); err != nil {
		return err
	}
	if err := r.readCommits(ctx); err != nil {
		return err
	}
	r.note(r.plan.Notes...)
	if r.dryRun {
		return r.preview(ctx)
	}
	x, err := r.experiment(ctx)
	if err != nil {
		return err
	}
	return r.conclude(ctx, x, r.conduct(ctx, x))
}

// makePlan reads the suite and overrides it with the flags, among them those that --resume inherits.
func (r *runCommand) makePlan(ctx context.Context, file string) (err error) {
	var s *suite.Suite
	bare := r.resume && file == "" && len(r.suiteFlags.commands) == 0
	if !bare {
		if s, err = r.suiteFlags.load(file, r.dir); err != nil {
			return err
		}
	}
	if r.resume {
		if s, err = r.inherit(ctx, s); err != nil {
			return err
		}
	}
	if err := r.suiteFlags.applyTo(s); err != nil {
		return err
	}
	if err := r.compareByCommit(s); err != nil {
		return err
	}
	r.plan, err = s.Plan()
	return err
}

// inherit finds the experiment to resume and takes over its flags. Without s, it takes its suite too.
func (r *runCommand) inherit(ctx context.Context, s *suite.Suite) (*suite.Suite, error) {
	if err := r.openStore(ctx); err != nil {
		return nil, err
	}
	name := r.suiteFlags.set.Lookup("suite").Value.String()
	if s != nil {
		name = cmp.Or(name, s.Name)
	}
	var err error
	if r.searchPlanner != nil {
		r.stored, err = runner.FindSearch(ctx, r.store, name, r.dir)
	} else {
		r.stored, err = runner.FindResumable(ctx, r.store, name, r.dir, s == nil || s.File == "")
	}
	if err != nil {
		return nil, err
	}
	if r.stored == nil && s == nil {
		return nil, errors.New("there is no experiment to resume")
	} else if r.stored == nil {
		r.note("there is no experiment of this suite to resume, so a new one starts")
		return s, nil
	}
	kept, err := loadInvocation(ctx, r.store, r.stored.ID)
	if err != nil {
		return nil, err
	}
	if s != nil { // what is measured was given again
		delete(kept.Flags, "command")
		delete(kept.Flags, "name")
		return s, kept.inherit(r.suiteFlags.set)
	}
	if err := kept.inherit(r.suiteFlags.set); err != nil {
		return nil, err
	}
	return r.suiteFlags.load(kept.Suite, cmp.Or(kept.Dir, r.dir))
}

// readFlags checks all that is left, so that nothing is refused once runs have been spent.
func (r *runCommand) readFlags() (err error) {
	if r.selection, err = r.selectFlags.selection(); err != nil {
		return err
	}
	options, err := r.suiteFlags.parse.options()
	if err != nil {
		return err
	}
	r.skip = options.Skip
	if err := r.readTargets(); err != nil {
		return err
	}
	if _, err := runner.Conditions(r.plan); err != nil {
		return err
	}
	if r.gate = r.gate || r.strict; r.gate && r.plan.By.Value == "" {
		return errors.New("--gate has nothing to compare; add --commits, --by or a second -c, or gate on history with check")
	}
	r.compare = analyze.CompareOptions{Margin: analyze.DefaultMargin}
	if r.plan.Margin != nil {
		r.compare.Margin = *r.plan.Margin
	}
	if r.gate {
		r.compare.Correction = analyze.CorrectionHolm
	}
	if r.correction != "" {
		if r.compare.Correction, err = analyze.ParseCorrection(r.correction); err != nil {
			return err
		}
	}
	if err := r.checkReport(); err != nil {
		return err
	}
	if r.out, err = r.outputFlags.open(r.app); err != nil {
		return err
	}
	return r.renderOptions(r.out.style()).Validate()
}

func (r *runCommand) readTargets() error {
	for _, t := range r.plan.Targets {
		if err := target.Validate(t.Value); err != nil && !slurm.IsTarget(t.Value) {
			return fmt.Errorf("%s: %w", t.Where, err)
		}
		r.targets = append(r.targets, t.Value)
	}
	if len(r.targets) == 0 {
		r.targets = []string{"local"}
	}
	several := len(r.targets) > 1 || r.targets[0] == "adb:all"
	if r.plan.By.Value == result.TargetName && (r.spread || !several) {
		return fmt.Errorf("%s: comparing by target needs several targets, without --spread", r.plan.By.Where)
	}
	return r.checkSlurm()
}

func (r *runCommand) openStore(ctx context.Context) (err error) {
	if r.store == nil {
		r.store, err = store.OpenLocal(ctx, store.Locate(r.storeFlag, r.dir))
	}
	return err
}

func (r *runCommand) closeStore() {
	if r.store != nil {
		r.store.Close() // every run was committed as it ended
	}
}

// experiment returns the one to resume, with its runs, or a new one.
func (r *runCommand) experiment(ctx context.Context) (x *result.Experiment, err error) {
	x = runner.NewExperiment(ctx, r.plan, r.dir)
	x.Command, x.Spread = r.commandLine(), r.spread
	if x.Commits = r.commits; len(x.Commits) > 0 {
		x.Kind = result.KindCommits
	}
	if x.Tags, err = parseTags(x.Tags, r.tags); err != nil {
		return nil, err
	}
	if r.suiteFlags.set.Changed("seed") {
		x.Seed = r.seed
	}
	if x.Margin = r.plan.Margin; r.plan.Runs == suite.AutoRuns {
		x.MaxRuns = r.plan.MaxRuns
	}
	if r.skip != 0 {
		x.Recipe += fmt.Sprintf(" skip=%d", r.skip)
	}
	if err := r.openStore(ctx); err != nil {
		return nil, err
	}
	// This meets a wrong password before any run is spent.
	notes, err := r.store.Deliver(ctx)
	if r.note(notes...); err != nil || r.stored == nil {
		return x, err
	}
	return runner.Resume(ctx, r.store, r.stored, x, runner.Repository(r.plan, r.dir))
}

// commandLine is the command that repeats this one, without any password.
func (a *app) commandLine() string {
	words := []string{"steadybench"}
	for _, arg := range a.args {
		if arg != "--resume" {
			words = append(words, store.HidePassword(arg))
		}
	}
	return shell.Join(words...)
}

func (r *runCommand) conduct(ctx context.Context, x *result.Experiment) error {
	display := progress.New(r.Err)
	defer display.Close()
	options := runner.Options{Machine: r.machine, Skip: r.skip, Observer: display, Folders: map[string]runner.Folder{}}
	crew, width, err := r.openCrew(ctx, x, options)
	if err != nil {
		return err
	}
	suiteFile := ""
	if r.plan.File != "" {
		suiteFile = filepath.Join(r.plan.Folder, filepath.Base(r.plan.File))
	}
	conductor := runner.Conductor{
		Plan:       r.plan,
		Sweep:      runner.Sweep{Store: r.store, Experiment: x, Width: width, Planned: display.Planned, Stored: display.Stored},
		NewPlanner: r.planner,
		Started: func(ctx context.Context) error {
			return newInvocation(r.dir, suiteFile, r.suiteFlags.set).save(ctx, r.store, x.ID)
		},
	}
	if r.searchPlanner != nil {
		conductor.NewPlanner = func(schedule runner.Schedule) runner.Planner { return r.searchPlanner(schedule, display) }
	}
	return conductor.Conduct(ctx, r.withCommits(crew, options))
}

func (r *runCommand) planner(schedule runner.Schedule) runner.Planner {
	if r.plan.Runs != suite.AutoRuns {
		return runner.Fixed{Schedule: schedule, Runs: r.plan.Runs}
	}
	stop := analyze.StopPlan{MaxRuns: r.plan.MaxRuns, Margin: r.compare.Margin, By: r.plan.By.Value, Correction: r.compare.Correction}
	return runner.Auto{
		Schedule: schedule, Looks: stats.Looks(stop.MaxRuns),
		Settled: func(x *result.Experiment, rounds int) (bool, error) {
			return analyze.Settled(x, r.selection, stop, rounds)
		},
	}
}
