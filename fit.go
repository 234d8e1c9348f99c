package stickbreak

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/table"
)

// Fit reads the data and samples the posterior of the model that opt describes.
//
// Once the data are read, sampling stops early if ctx is done or MaxTime passes. That
// is not an error: the Result is usable, is [Unfinished], and can be resumed.
// Nor is a failure to converge an error, so look at [Result.Diagnostics].
func Fit(ctx context.Context, data Data, opt Options) (*Result, error) {
	dataSpec, modelSpec, err := opt.specs()
	if err != nil {
		return nil, err
	}
	if err := opt.checkOutput(); err != nil {
		return nil, err
	}
	t, err := data.read(dataSpec.Request())
	if err != nil {
		return nil, err
	}
	// What ended ctx may also have cut a pipe short, so the table cannot be trusted.
	if ctx.Err() != nil {
		return nil, fmt.Errorf("stopped before sampling began: %w", context.Cause(ctx))
	}
	obs, err := space.Observe(t, dataSpec)
	if err != nil {
		return nil, err
	}
	model, err := sampler.NewModel(obs, modelSpec)
	if err != nil {
		return nil, err
	}
	return sample(ctx, &store.Fit{Model: model, Run: opt.newRun(model)}, opt.Control)
}

// Resume continues the chains and returns the longer fit, leaving r as it was. With
// draws positive each chain goes on until it has that many in all. With 0 the run
// goes on as planned; if it had stopped by itself, it gets a fresh budget. The draws
// are those of a run that was never interrupted. It stops early as [Fit] does.
func (r *Result) Resume(ctx context.Context, draws int, c Control) (*Result, error) {
	if err := cmp.Or(c.check(cmp.Or(draws, r.fit.Run.Plan.Draws)), c.checkOutput()); err != nil {
		return nil, err
	}
	fit := *r.fit
	fit.Run = fit.Run.Clone()
	if err := fit.Run.Reopen(draws); err != nil {
		return nil, err
	}
	return sample(ctx, &fit, c)
}

func (c Control) checkOutput() error {
	if c.Output == "" {
		return nil
	}
	return store.CheckOutput(c.Output, c.Force)
}

// sign records the program and the command that are changing a fit.
func (c Control) sign(fit *store.Fit) {
	fit.Program = Version()
	if c.Command != nil {
		fit.Commands = append(slices.Clip(fit.Commands), c.Command)
	}
}

// saver returns a function that saves fit to the output, or nil if there is none.
func (c Control) saver(fit *store.Fit) func() error {
	if c.Output == "" {
		return nil
	}
	replace := c.Force
	return func() error {
		err := store.Save(c.Output, replace, fit)
		replace = replace || err == nil // from now on the file is this run's own
		return err
	}
}

// finish saves a fit for the last time, if there is an output.
func (c Control) finish(fit *store.Fit, save func() error) (*Result, error) {
	if save != nil {
		if err := save(); err != nil {
			return nil, err
		}
	}
	return newResult(fit, c.Threads), nil
}

func sample(ctx context.Context, fit *store.Fit, c Control) (*Result, error) {
	if c.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.MaxTime)
		defer cancel()
	}
	c.sign(fit)
	save := c.saver(fit)
	err := run.Advance(ctx, fit.Model, fit.Run, run.Options{
		Threads: threadsOr(c.Threads), Stage: c.Stage, Progress: c.Progress,
		Checkpoint: save, CheckpointEvery: cmp.Or(c.CheckpointEvery, time.Minute),
	})
	if err != nil {
		return nil, err
	}
	return c.finish(fit, save)
}

// Merge joins fits that hold different chains of one analysis. They must have the
// same data, model, seed and settings. Of c it uses Threads, Output, Force and Command.
func Merge(fits []*Result, c Control) (*Result, error) {
	if len(fits) == 0 {
		return nil, table.Errorf("there are no fits to merge")
	}
	if err := cmp.Or(c.check(0), c.checkOutput()); err != nil {
		return nil, err
	}
	name := func(i int) string { return cmp.Or(fits[i].path, fmt.Sprintf("fit %d", i+1)) }
	first := fits[0].fit
	data := store.Fingerprint(first.Model.Obs)
	owner := map[int]int{}
	var runs []*run.Run
	for i, r := range fits {
		what := differentSetting(first, r.fit)
		if what == "" && store.Fingerprint(r.fit.Model.Obs) != data {
			what = "data or resolution"
		}
		if what != "" {
			return nil, table.Errorf("cannot merge %s with %s: they differ in %s. Run the same command with only --chain changed", name(i), name(0), what)
		}
		for _, chain := range r.fit.Run.Chains {
			if other, taken := owner[chain.Index]; taken {
				return nil, table.Errorf("chain %d is given twice, in %s and in %s: run each with its own --chain", chain.Index+1, name(other), name(i))
			}
			owner[chain.Index] = i
		}
		runs = append(runs, r.fit.Run)
	}
	fit := &store.Fit{Commands: first.Commands, Model: first.Model, Run: run.Join(runs)}
	c.sign(fit)
	return c.finish(fit, c.saver(fit))
}

// differentSetting names a setting in which two fits differ, or returns "".
func differentSetting(a, b *store.Fit) string {
	m, n, p, q := a.Model.Spec, b.Model.Spec, a.Run.Plan, b.Run.Plan
	switch {
	case m.Kernel != n.Kernel:
		return "model (--kernel)"
	case m.Mixing != n.Mixing:
		return "model (--mixing)"
	case m.Prior != n.Prior || !bytes.Equal(m.PriorJSON, n.PriorJSON):
		return "model (--prior)"
	case m.Sampler != n.Sampler:
		return "settings (--sampler)"
	case p.Seed != q.Seed:
		return "settings (--seed)"
	case p.Warmup != q.Warmup:
		return "settings (--warmup)"
	case p.Draws != q.Draws:
		return "settings (--draws)"
	case p.Thin != q.Thin:
		return "settings (--thin)"
	case p != q:
		return "settings (the schedule of checks)"
	}
	return ""
}

// NextStage steers chains that run apart without Draws. Run each to Stage 1, merge
// them, and ask the merged fit: it returns the Stage to which to resume every chain,
// or 0 when the run is over. Pass the fit merged at the previous stage, or nil at the
// first. The stages and the final draws are then those of a local run. It sets the
// outcome of r, so call it before saving r, and not while r is in use elsewhere.
func (r *Result) NextStage(previous *Result) int {
	if previous == nil {
		return r.fit.Run.NextStage(nil)
	}
	return r.fit.Run.NextStage(previous.fit.Run)
}
