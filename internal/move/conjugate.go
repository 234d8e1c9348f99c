package move

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
)

// conjugate is the fitter that proposes from the exact posterior, so its evidence is the marginal likelihood.
type conjugate struct {
	*state.State
	worker  *state.Worker
	prior   kernel.Conjugate
	moments *kernel.Moments
}

func (f *conjugate) measure(c *state.Component) {
	f.moments.Reset()
	f.worker.Spend(state.Atom, 1)
	for block := range slices.Chunk(c.Points, kernel.Block) {
		f.worker.Spend(state.Moment, len(block)/vectorGain)
		f.moments.AddRows(f.worker.Gather(f.Features, len(f.moments.Sum), block))
	}
	for value, count := range c.Pooled {
		if count > 0 {
			f.worker.Spend(state.Moment, 1)
			f.Values.Row(f.worker.Box.Features, value)
			f.moments.Add(f.worker.Box.Features, count)
		}
	}
}

// vectorGain is how many times quicker moments are found by blocks than row by row.
const vectorGain = 12

func (f *conjugate) evidence(c *state.Component, r *rng.Rand) float64 {
	if f.measure(c); r != nil {
		f.prior.DrawPosterior(c.Atom, f.moments, r)
	}
	return f.prior.LogMarginal(f.moments)
}

func (f *conjugate) update(c *state.Component, r *rng.Rand) Stats {
	f.measure(c)
	f.prior.DrawPosterior(c.Atom, f.moments, r)
	return Stats{}
}
