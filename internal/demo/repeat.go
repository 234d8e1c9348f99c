package demo

import (
	"cmp"
	"context"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/parallel"
)

const (
	// PaperRuns is how often the paper ran Example 4.5.
	PaperRuns = 100
	// RunDraws is the number of draws that a run keeps in all, as in the paper's examples.
	RunDraws = 1000
)

// A Run is one of many fits of an example.
type Run struct {
	// SampleSeed drew its data, and Seed its chains.
	SampleSeed, Seed uint64
	Converged        bool
	Accuracy
}

// Repeat fits the example n times, each with its own seed. They share the usual
// sample, as in the paper, unless fresh gives each a new one.
func (e Example) Repeat(ctx context.Context, n int, fresh bool, threads int) ([]Run, error) {
	runs, errs := make([]Run, n), make([]error, n)
	parallel.For(threads, n, func(i int) {
		sample, seed := uint64(SampleSeed), uint64(i+1)
		if fresh {
			sample += seed
		}
		runs[i], errs[i] = e.run(ctx, sample, seed)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return runs, nil
}

func (e Example) run(ctx context.Context, sample, seed uint64) (Run, error) {
	opt := e.Options()
	opt.Seed, opt.Draws, opt.Threads = seed, RunDraws/stickbreak.DefaultChains, 1
	fit, err := stickbreak.Fit(ctx, e.data(sample), opt)
	// Fit returns what it has when it is stopped, which must not count as a run.
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Run{}, err
	}
	assessment, err := e.Assess(fit)
	return Run{SampleSeed: sample, Seed: seed, Converged: fit.Diagnostics().Density, Accuracy: assessment.Accuracy}, err
}
