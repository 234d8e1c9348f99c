package stickbreak

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/store"
)

// A run that is told to stop may finish the sweeps in hand for sweepGrace, so that
// small data have something to show, and retry its last save until saveGrace. Data of
// more than graceValues need that time for the save.
const (
	sweepGrace  = 500 * time.Millisecond
	saveGrace   = 1200 * time.Millisecond
	graceValues = 500_000
)

// Fit reads the data and samples the posterior of the model that opt describes.
//
// Once the data are read, sampling stops early if ctx is done or MaxTime passes. That
// is not an error: the Result is [Unfinished] and can be resumed, though it may have no
// draws yet: see [Result.CheckDraws]. Nor is a failure to converge an error, so look at
// [Result.Diagnostics]. If only the last save fails, the Result comes with a [SaveError].
//
// No work goes on once Fit has returned, though a Read of the data may still be blocked.
func Fit(ctx context.Context, data Data, opt Options) (*Result, error) {
	stop, cancel := opt.newStop(ctx)
	defer cancel()
	dataSpec, modelSpec, err := opt.specs()
	if err != nil {
		return nil, err
	}
	if err := opt.checkOutput(); err != nil {
		return nil, err
	}
	opt.report(run.Reading, run.NoProgress())
	obs, err := observe(ctx, data, dataSpec)
	if err != nil {
		return nil, err
	}
	if _, _, missing := obs.FirstMissing(); missing && obs.Kind.ScaleFree() {
		opt.preferLogisticNormal(&modelSpec)
	}
	modelSpec.Pooled = sampler.WorthPooling(obs, modelSpec)
	m, err := model.Outline(obs, modelSpec)
	if err != nil {
		return nil, err
	}
	if err := sampler.Check(m); err != nil {
		return nil, err
	}
	if opt.Read != nil {
		opt.Read(viewOf(obs))
	}
	return opt.sample(stop, &store.Fit{Model: m, Run: opt.newRun(m)})
}

// Resume continues the chains and returns the longer fit, leaving r as it was. With
// draws positive each chain goes on until it has that many in all. With 0 the run
// goes on as planned; if it had stopped by itself, it gets a fresh budget. The draws
// are those of a run that was never interrupted. It stops early as [Fit] does.
//
// It refuses an Output that r was opened from or saved to and that has changed since.
func (r *Result) Resume(ctx context.Context, draws int, c Control) (*Result, error) {
	stop, cancel := c.newStop(ctx)
	defer cancel()
	if err := c.check(cmp.Or(draws, r.fit.Run.Plan.Draws)); err != nil {
		return nil, err
	}
	fit := *r.fit
	fit.Run, fit.Edition = fit.Run.Clone(), r.edition()
	if err := fit.Run.Reopen(draws); err != nil {
		return nil, err
	}
	return c.sample(stop, &fit)
}

// A stop ends a run by degrees. Each context is done some time after the one before.
type stop struct {
	// asked ends sampling between sweeps, abandon ends it within one, and hurry ends
	// the retries of the last save.
	asked, abandon, hurry context.Context
}

// newStop starts the clock of MaxTime.
func (c Control) newStop(ctx context.Context) (stop, context.CancelFunc) {
	asked, cancel := context.WithTimeout(ctx, cmp.Or(c.MaxTime, math.MaxInt64))
	after := func(grace time.Duration) context.Context {
		later, end := context.WithCancel(context.Background())
		context.AfterFunc(asked, func() { time.AfterFunc(grace, end) })
		return later
	}
	return stop{asked, after(sweepGrace), after(saveGrace)}, cancel
}

// sample takes a fit as far as stop allows, and saves it if there is an output.
func (c Control) sample(stop stop, fit *store.Fit) (*Result, error) {
	c.report(run.Preparing, run.NoProgress())
	c.sign(fit)
	c.announceExpansion(fit)
	if lone := (&findings.Fit{Fit: fit}).LoneGroups(); lone != "" && c.Warn != nil {
		c.Warn(lone)
	}
	if obs := fit.Model.Obs; obs.Len()*len(obs.Columns) > graceValues {
		stop.abandon = stop.asked
	}
	opt := run.Options{Threads: threadsOr(c.Threads), Stage: c.Stage, Abandon: stop.abandon}
	opt.Progress = func(p run.Progress) { c.report(p.Phase, p) }
	if c.Output == "" {
		if err := c.advance(stop, fit, opt); err != nil {
			return nil, err
		}
		return newResult(fit, c.Threads), nil
	}
	saver, err := c.newSaver(fit)
	if err != nil {
		return nil, err
	}
	defer saver.Release()
	opt.Checkpoint = func() bool { return saver.checkpoint(stop.asked) }
	opt.CheckpointEvery = cmp.Or(c.CheckpointEvery, time.Minute)
	latest := run.NoProgress()
	opt.Progress = func(p run.Progress) {
		latest = p
		saver.announceSize()
		c.report(p.Phase, p)
	}
	if err := c.advance(stop, fit, opt); err != nil {
		return nil, err
	}
	c.report(run.Saving, latest)
	err = saver.finish(stop.hurry)
	return newResult(fit, c.Threads), err
}

// advance builds the model and runs the chains.
func (c Control) advance(stop stop, fit *store.Fit, opt run.Options) error {
	model, err := fit.Model.Build(stop.abandon)
	switch {
	case err != nil && errors.Is(err, stop.abandon.Err()):
		return nil // the outline is enough to save
	case err != nil:
		return err
	}
	fit.Model = model
	return run.Advance(stop.asked, model, fit.Run, opt)
}
