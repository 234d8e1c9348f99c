package move

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
)

// conjugate is the fitter that proposes from the exact posterior, so its evidence is the marginal likelihood.
type conjugate struct {
	*state.State
	worker *state.Worker
	prior  kernel.Conjugate
}

func (f *conjugate) survey() { f.Measure() }

func (f *conjugate) join(whole, a, b *state.Component) { f.worker.JoinMoments(whole, a, b) }

// evidence does not depend on the atom, so the draw waits for settle.
func (f *conjugate) evidence(c *state.Component, _ *rng.Rand) float64 {
	f.worker.Spend(state.Factor, 1)
	return f.prior.LogMarginal(f.worker.Moments(c))
}

func (f *conjugate) settle(c *state.Component, r *rng.Rand) { f.update(c, r) }

func (f *conjugate) update(c *state.Component, r *rng.Rand) Stats {
	f.worker.Spend(state.Atom, 1)
	f.prior.DrawPosterior(c.Atom, f.worker.Moments(c), r)
	return Stats{}
}
