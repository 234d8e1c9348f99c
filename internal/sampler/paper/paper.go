// Package paper holds the samplers of the two source papers, corrected. They are kept plain,
// as a check on the default sampler and a baseline for it. Each makes a whole sweep as one move.
package paper

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// UsesSticks reports whether the state's sweep is the projected Gamma paper's, which keeps
// the sticks in order. Groups and conjugate kernels take the HDP's direct assignment.
func UsesSticks(s *state.State) bool {
	_, conjugate := s.Base.(kernel.Conjugate)
	_, ordered := s.Process.(mixing.Ordered)
	return ordered && s.Mixing.Mixes() && !conjugate
}

// NewSweep returns the sweep that suits the state.
func NewSweep(s *state.State) move.Move {
	c := common{State: s, atoms: move.NewAtoms(s)}
	if c.radial, _ = s.Kernel.(kernel.Radial); UsesSticks(s) {
		return &slice{common: c}
	}
	conjugate, _ := s.Base.(kernel.Conjugate)
	return &direct{common: c, conjugate: conjugate}
}

// common is what both samplers do.
type common struct {
	*state.State
	// radial is nil unless the kernel has latent radii. The atoms move serves the other kernels.
	radial kernel.Radial
	atoms  move.Move
	// lifted holds the points' features by rows, scaled by any radius.
	lifted, sums, chances []float64
	trial                 kernel.Atom
}

func (c *common) point(i int) []float64 {
	n := c.Kernel.Features()
	return c.lifted[i*n:][:n]
}

// liftPoints draws each point's radius given its atom.
func (c *common) liftPoints() {
	c.lifted = vec.Resize(c.lifted, c.Points()*c.Kernel.Features())
	for i, k := range c.Labels {
		c.Spend(state.Variate, 1)
		if c.Features.Row(c.point(i), i); c.radial != nil {
			c.radial.Lift(c.point(i), c.Components[k].Atom, &c.Rand)
		}
	}
}

// logDensity returns an atom's log density at point i, with its radius if it has one.
func (c *common) logDensity(a kernel.Atom, i int) float64 {
	if c.radial == nil {
		return c.Lead().LogDensityAt(a, c.point(i))
	}
	c.Spend(state.Variate, 1)
	return c.radial.LiftedLogDensity(a, c.point(i), 1)
}

// updateAtoms updates the occupied atoms, and then the base measure.
func (c *common) updateAtoms() {
	if c.radial != nil {
		for _, component := range c.Components {
			c.walkLifted(component)
		}
	} else {
		c.atoms.Step()
	}
	c.Base.Learn(c.Atoms(), &c.Rand)
}

// walkLifted updates an atom given the radii, by random walks on one coordinate at a time, as the paper names no method.
func (c *common) walkLifted(component *state.Component) {
	const rounds = 6
	prior, n, p := c.Base.(kernel.SmoothPrior), float64(component.Size), c.Kernel.Params()
	c.Spend(state.Atom, rounds*p)
	c.sums, c.trial = vec.Resize(c.sums, c.Kernel.Features()), vec.Resize(c.trial, c.Kernel.Size())
	clear(c.sums)
	for _, i := range component.Points {
		vec.Axpy(c.sums, 1, c.point(int(i)))
	}
	logPosterior := func(a kernel.Atom) float64 { return prior.LogDensity(a) + c.radial.LiftedLogDensity(a, c.sums, n) }
	current := logPosterior(component.Atom)
	for i := range rounds * p {
		copy(c.trial, component.Atom)
		c.radial.Nudge(c.trial, i%p, 2*math.Exp(-c.Rand.Exp())*c.Rand.Normal()/math.Sqrt(n))
		c.Kernel.Prepare(c.trial)
		if proposed := logPosterior(c.trial); c.Rand.Accept(proposed - current) {
			copy(component.Atom, c.trial)
			current = proposed
		}
	}
}

// choose draws an index with probability proportional to the exponential of its entry in chances.
func (c *common) choose() int {
	top := slices.Max(c.chances)
	for i := range c.chances {
		c.chances[i] -= top
	}
	vec.Exp(c.chances, c.chances)
	return c.Rand.Categorical(c.chances)
}

// finish draws the groups' weights, and finds the likelihood for a draw to record.
func (c *common) finish() move.Stats {
	c.Process.DrawLocal(c.Shares(), &c.Rand)
	c.LogLik = c.LogLikAt(c.Features)
	return move.Stats{}
}
