package stickbreak

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/simulate"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A Kind says what the columns of an analysis are.
type Kind string

// The kinds of data.
const (
	Angles     Kind = "angles"     // spherical coordinates, each from 0 to 90 degrees
	Directions Kind = "directions" // non-negative coordinates of any length
	Parts      Kind = "parts"      // a composition of any total
	Circular   Kind = "circular"   // one angle of period 360 degrees
	Axial      Kind = "axial"      // one angle of period 180 degrees
	Values     Kind = "values"     // real measurements
)

// DefaultChains is the number of chains where none is asked for.
const DefaultChains = 4

// Options describe an analysis. Only Kind and Columns are required. Each field is
// the flag of the same name, which docs/commands.md describes.
type Options struct {
	Kind Kind
	// Columns may name a run of a file's columns as "first:last".
	Columns []string
	// Given names numeric covariates in the same way. Scores and predictions are then conditional on them.
	Given []string
	// Unit is "deg" or "rad". For Circular and Axial data in another unit, Period is one
	// full turn, such as 24 for hours. Neither is needed where the data show their unit.
	Unit   string
	Period float64
	// Group, ID, Count and Labels each name an optional column: of groups, of row
	// names, of how often a row occurred, and of known classes to compare with.
	Group, ID, Count, Labels string
	// Resolution is "auto", the default, or the step to which the values were
	// rounded, or "0" for exact values. A list such as "1,auto" has one for each column.
	Resolution string

	// Kernel is one of [Kernels]. The default suits the kind of data.
	Kernel string
	// Mixing is "single", "dp" or "hdp". The default is "dp", or "hdp" with a Group.
	Mixing string
	// Prior is "default", "paper" or the path of a JSON file. PriorJSON gives the
	// content of such a file instead.
	Prior     string
	PriorJSON []byte
	// ExpectComponents, if positive, sets the prior of the concentration so that about
	// that many occupied components are expected, for these rows and groups.
	ExpectComponents float64
	// Sampler is "default" or "paper".
	Sampler string

	Seed   uint64
	Chains int
	// Chain, counted from 1, runs that chain alone, to be joined to others by [Merge].
	Chain int
	// Warmup is the number of sweeps that each chain discards. Nil suits the model.
	Warmup *int
	// Draws is the number of draws that each chain keeps. With 0, chains run until
	// they converge or their budget of work is spent.
	Draws int
	// Thin is the number of sweeps a draw, by default 1.
	Thin int

	// Control is no part of the analysis, so JSON leaves it out.
	Control `json:"-"`
}

// Control says how a run uses the machine. Nothing in it changes a draw.
type Control struct {
	// Threads is by default the number of processors.
	Threads int
	// MaxTime, if positive, stops sampling that long after the call. Unlike the context,
	// it lets the data be read to their end, so that there is a fit to return.
	MaxTime time.Duration
	// Stage, if positive, takes a run without Draws to the end of that stage and holds
	// it there, so that chains run apart keep in step. See [Result.NextStage].
	Stage int
	// Progress, if set, is called as each phase begins, and many times a second while
	// chains run. Like the functions below, it is called from the caller's goroutine.
	Progress func(Progress)
	// Read, if set, is called once by Fit, as soon as the data have been read and checked.
	Read func(*Observations)
	// Warn, if set, is told in a few sentences of a large cost before it is paid.
	Warn func(message string)
	// CheckpointFailed, if set, is told of each checkpoint that could not be saved.
	// Sampling goes on, and the checkpoint is tried again.
	CheckpointFailed func(error)
	// Output, if set, is the file to which the fit is saved, at checkpoints and at the
	// end. It is checked before sampling, and may exist only if Force is set. While the
	// run lasts, any other that would save to it is refused.
	Output string
	Force  bool
	// CheckpointEvery is the least time between checkpoints, by default a minute.
	CheckpointEvery time.Duration
	// Command holds the arguments to record in the fit, if a command made it.
	Command []string
}

// Kernels returns the names of the kernels.
func Kernels() []string { return kernel.Names() }

func threadsOr(threads int) int { return cmp.Or(threads, runtime.GOMAXPROCS(0)) }

// A bound is the allowed range of a setting.
type bound struct {
	field       string
	value, most int
}

func checkBounds(bounds ...bound) error {
	for _, b := range bounds {
		if b.value < 0 {
			return input.Errorf("%s is %d, and cannot be negative", b.field, b.value)
		}
		if b.value > b.most {
			return input.Errorf("%s is %d, and can be at most %d", b.field, b.value, b.most)
		}
	}
	return nil
}

func (c Control) check(draws int) error {
	const maxThreads = 4096
	switch {
	case c.MaxTime < 0:
		return input.Errorf("Control.MaxTime is %v, and cannot be negative", c.MaxTime)
	case c.Stage > 0 && draws > 0:
		return input.Errorf("Control.Stage applies to automatic stopping, which Options.Draws turns off: give one of them")
	}
	return checkBounds(bound{"Control.Threads", c.Threads, maxThreads}, bound{"Control.Stage", c.Stage, run.MaxStage}, bound{"Options.Draws", draws, run.MaxSweeps})
}

// specs checks the options, and returns what they ask of the data and of the sampler.
func (o Options) specs() (space.Spec, model.Spec, error) {
	data := space.Spec{
		Kind: space.Kind(o.Kind), Columns: o.Columns, Given: o.Given, Unit: space.Unit(o.Unit), Turn: o.Period,
		Group: o.Group, ID: o.ID, Count: o.Count, Labels: o.Labels,
	}
	var fitted model.Spec
	err := cmp.Or(data.Check(), o.checkSampling())
	if err == nil {
		data.Resolution, err = space.ParseResolution(o.Resolution)
	}
	if err == nil {
		fitted, err = o.modelSpec()
	}
	if err == nil {
		// The papers' priors are defined on the plain mean and standard deviation.
		data.WithoutStrays = !fitted.FromPaper()
		data.WithoutHeaps = fitted.Sampler == model.Paper // which has a label for every row
		data.Geometry, err = kernel.Geometry(fitted.Kernel, data.Kind, len(o.Columns))
	}
	return data, fitted, err
}

func (o Options) checkSampling() error {
	if o.Chains > 0 && o.Chain > o.Chains {
		return input.Errorf("Options.Chain is %d, but Options.Chains is %d: chains count from 1", o.Chain, o.Chains)
	}
	return cmp.Or(o.check(o.Draws), checkBounds(
		bound{"Options.Chains", o.Chains, run.MaxChains}, bound{"Options.Chain", o.Chain, run.MaxChains},
		bound{"Options.Warmup", o.warmupOr(0), run.MaxSweeps}, bound{"Options.Thin", o.Thin, run.MaxSweeps},
	))
}

func (o Options) warmupOr(sweeps int) int {
	if o.Warmup != nil {
		return *o.Warmup
	}
	return sweeps
}

func (o Options) modelSpec() (model.Spec, error) {
	spec := model.Spec{
		Kernel:  cmp.Or(o.Kernel, simulate.DefaultKernel(space.Kind(o.Kind))),
		Mixing:  cmp.Or(mixing.Kind(o.Mixing), o.nonparametric()),
		Sampler: cmp.Or(o.Sampler, model.Default),
		Prior:   cmp.Or(o.Prior, model.Default),

		ExpectComponents: o.ExpectComponents,
		Intervals:        true,
	}
	err := cmp.Or(
		oneOf("Options.Kernel", spec.Kernel, Kernels()...),
		oneOf("Options.Mixing", string(spec.Mixing), string(mixing.Single), string(mixing.DP), string(mixing.HDP)),
		oneOf("Options.Sampler", spec.Sampler, model.Default, model.Paper),
	)
	switch {
	case err != nil:
	case spec.Mixing == mixing.HDP && o.Group == "":
		err = input.Errorf(`Options.Mixing = "hdp" shares components among groups: name their column with Options.Group`)
	case o.PriorJSON != nil && o.Prior != "":
		err = input.Errorf("give Prior or PriorJSON, not both")
	case o.PriorJSON != nil:
		spec.Prior, spec.PriorJSON = model.File, o.PriorJSON
	case spec.Prior != model.Default && spec.Prior != model.Paper:
		spec.Prior, spec.PriorPath = model.File, o.Prior
		if spec.PriorJSON, err = os.ReadFile(o.Prior); err != nil {
			err = input.Errorf("Options.Prior is default, paper or a JSON file: %w", err)
		}
	}
	// Parts are often correlated, and the logistic normal predicts them as well or better. Only it can take covariates.
	if o.Kind == Parts || len(o.Given) > 0 && (o.Kind == Angles || o.Kind == Directions) {
		o.preferLogisticNormal(&spec)
	}
	if err == nil && len(o.Given) > 0 {
		err = model.CheckCovariates(spec.Kernel, space.Kind(o.Kind))
	}
	return spec, err
}

// preferLogisticNormal chooses it, unless the options ask for another kernel or for the projected Gamma's own priors.
func (o Options) preferLogisticNormal(spec *model.Spec) {
	if o.Kernel == "" && !spec.AsksForGammas() {
		spec.Kernel = kernel.LogisticNormalName
	}
}

// nonparametric returns the mixing that suits the data.
func (o Options) nonparametric() mixing.Kind {
	if o.Group != "" {
		return mixing.HDP
	}
	return mixing.DP
}

func oneOf(field, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return input.Errorf("%s %q: give one of %s", field, value, strings.Join(allowed, ", "))
}

// newRun returns the chains that the options ask for.
func (o Options) newRun(m *model.Model) *run.Run {
	plan := run.Plan{
		Seed: o.Seed, Warmup: o.warmupOr(sampler.Warmup(m)), Thin: cmp.Or(o.Thin, 1), Draws: o.Draws, FirstCheck: sampler.MinSweeps(m),
	}
	if o.Chain > 0 {
		return run.New(plan, []int{o.Chain - 1})
	}
	indices := make([]int, cmp.Or(o.Chains, DefaultChains))
	for i := range indices {
		indices[i] = i
	}
	return run.New(plan, indices)
}
