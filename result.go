package stickbreak

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/posterior"
)

// An Outcome says why sampling last stopped.
type Outcome string

// The outcomes of sampling.
const (
	Unfinished Outcome = "unfinished" // stopped early, and can be resumed
	Complete   Outcome = "complete"   // every chain has the draws that were asked for
	Converged  Outcome = "converged"  // stopped by itself with the density converged
	Exhausted  Outcome = "exhausted"  // stopped by itself with the density unconverged
)

type fitBox = opaque.Box[*findings.Fit] //nolint:unused // package opaque reads it

// A Result is a fitted model: its data, settings, draws and chains. It is safe for
// concurrent use. Treat what its methods return as read-only.
type Result struct {
	fitBox //nolint:unused // package opaque reads it
	fit    *store.Fit
	path   string
	saved  atomic.Pointer[store.Edition]
}

func newResult(fit *store.Fit, threads int) *Result {
	r := &Result{fit: fit}
	opaque.Set(r, &findings.Fit{
		Fit: fit,
		Posterior: sync.OnceValue(func() *posterior.Posterior {
			model, chains := begun(fit, threadsOr(threads))
			return opaque.NewPosterior(model, chains.Draws(), threadsOr(threads)).(*posterior.Posterior)
		}),
		Diagnostics: sync.OnceValue(func() run.Diagnostics { return run.Diagnose(fit.Run, fit.Model.ProbeNames()) }),
		Partition:   func() *posterior.Partition { return r.Posterior().Clusters() },
		Survey:      sync.OnceValues(func() (*findings.Survey, error) { return opaque.Get(r).NewSurvey() }),
	})
	return r
}

// begun returns a fit's model and chains, or copies in which every chain has a draw.
func begun(fit *store.Fit, threads int) (*model.Model, *run.Run) {
	if fit.Run.Begun() {
		return fit.Model, fit.Run
	}
	chains := fit.Run.Clone()
	model, err := fit.Model.Build(context.Background())
	if err == nil {
		err = run.Begin(model, chains, threads)
	}
	if err != nil {
		panic(err) // the outline has made every check, and no saved state is restored
	}
	return model, chains
}

// CheckDraws returns an [InputError] if the run was stopped before every chain had made
// a sweep. Such a fit can be saved, merged and resumed, but has no draws to answer from.
func (r *Result) CheckDraws() error {
	if r.fit.Run.Begun() {
		return nil
	}
	return input.Errorf("%s has no draws yet, as it was stopped before every chain had started: resume it first",
		cmp.Or(r.path, "the fit"))
}

// Open reads a fit file.
func Open(path string) (*Result, error) {
	fit, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	r := newResult(fit, 0)
	r.path = path
	return r, nil
}

// Save writes a fit file, whole or not at all. An existing file is an error unless
// replace is set, and so is one that a run is sampling into.
func (r *Result) Save(path string, replace bool) error {
	fit := *r.fit
	err := store.Save(path, replace, &fit)
	if err == nil {
		r.saved.Store(&fit.Edition)
	}
	return err
}

// edition returns the file that r last came from or went to.
func (r *Result) edition() store.Edition { return *cmp.Or(r.saved.Load(), &r.fit.Edition) }

// Posterior returns the answers: densities, modes, clusters, weights and scores. A fit
// with no draws yet first makes one sweep of each chain, which can take long.
func (r *Result) Posterior() *posterior.Posterior { return opaque.Get(r).Posterior() }

// Partition returns the division of the rows that the summary, the report and the plots describe. It is
// the Posterior's Clusters, unless the Result came from ByComponent.
func (r *Result) Partition() *posterior.Partition { return opaque.Get(r).Partition() }

// ByComponent returns the same fit, described by the partition into single components that has the least
// expected loss, instead of by clusters. The empty loss is VI.
func (r *Result) ByComponent(loss posterior.Loss) (*Result, error) {
	partition, err := r.Posterior().Partition(loss)
	if err != nil {
		return nil, err
	}
	view, described := &Result{fit: r.fit, path: r.path}, *opaque.Get(r)
	described.Partition = func() *posterior.Partition { return partition }
	view.saved.Store(r.saved.Load())
	opaque.Set(view, &described)
	return view, nil
}

// Data returns the rows that were fitted.
func (r *Result) Data() *Observations { return viewOf(r.fit.Model.Obs) }

// Info describes how a fit was made.
type Info struct {
	Kernel  string `json:"kernel"`
	Mixing  string `json:"mixing"`
	Sampler string `json:"sampler"`
	// Prior is "default", "paper" or "file", and Priors states it in a sentence or two.
	Prior  string `json:"prior"`
	Priors string `json:"priors"`
	Seed   uint64 `json:"seed"`
	// Chains holds the number of each chain, from 1.
	Chains []int `json:"chains"`
	Warmup int   `json:"warmup"`
	// Sweeps is the most that any chain has made, warm-up included.
	Sweeps int `json:"sweeps"`
	Thin   int `json:"thin"`
	// Draws is the number that answers use from each chain. See [Result.CheckDraws] for 0.
	Draws int `json:"draws"`
	// Planned is the number of draws a chain that was asked for, or 0 for automatic stopping.
	Planned int `json:"planned_draws"`
	// Stage is the number of stages of an automatic run that every chain has finished.
	Stage   int     `json:"stage"`
	Outcome Outcome `json:"outcome"`
	// Provisional tells that sampling stopped in warm-up, so that the draws are not
	// yet from the posterior.
	Provisional bool `json:"provisional"`
	// Version is that of the program that last sampled or merged the fit.
	Version string `json:"version"`
	// Commands holds the arguments of each command that made it, oldest first.
	Commands [][]string `json:"commands"`
}

// Info returns the model, the settings and the state of the run.
func (r *Result) Info() Info {
	spec, chains := r.fit.Model.Spec, r.fit.Run
	info := Info{
		Kernel: spec.Kernel, Mixing: string(spec.Mixing), Sampler: spec.Sampler, Prior: spec.Prior, Priors: r.fit.Model.Describe(),
		Seed: chains.Plan.Seed, Warmup: chains.Plan.Warmup, Sweeps: chains.Sweeps(), Thin: chains.Thin(),
		Draws: len(chains.Draws()[0]), Planned: chains.Plan.Draws, Outcome: Outcome(chains.Outcome), Provisional: chains.Provisional(),
		Stage: chains.StagesDone(), Version: r.fit.Program, Commands: r.fit.Commands,
	}
	for _, chain := range chains.Chains {
		info.Chains = append(info.Chains, chain.Index+1)
	}
	return info
}

// ReadRows reads new observations by the fit's column names, for
// [posterior.Partition.Predict]. They count as rounded as the fit's rows were, and may have gaps. The
// group column may be absent, which stands for all groups together, and so may that of the ids.
func (r *Result) ReadRows(data Data) (*Observations, error) {
	return r.readNew(data, space.NewRows{})
}

// ReadPoints is like ReadRows for exact and complete points, at which to evaluate the density. For a fit
// with covariates the data may hold only those, and the points then have no Columns.
func (r *Result) ReadPoints(data Data) (*Observations, error) {
	return r.readNew(data, space.NewRows{Exact: true, GivenAlone: true})
}

// ReadCovariates reads only the fit's covariates and any groups, for [posterior.Posterior.Given].
func (r *Result) ReadCovariates(data Data) (*Observations, error) {
	if r.fit.Model.Obs.Given == nil {
		return nil, input.Errorf("%s has no covariates to give values to: fit the data with Options.Given", cmp.Or(r.path, "the fit"))
	}
	return r.readNew(data, space.NewRows{Exact: true, OnlyGiven: true})
}

func (r *Result) readNew(data Data, rows space.NewRows) (*Observations, error) {
	t, err := data.read(context.Background(), r.fit.Model.Obs.RequestNew(rows))
	if err != nil {
		return nil, err
	}
	read, err := r.fit.Model.Obs.ObserveNew(t, rows)
	if err != nil {
		return nil, err
	}
	return viewOf(read), nil
}
