package stickbreak

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/store"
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
