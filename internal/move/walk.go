package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Walk moves atoms by a random walk whose steps follow the local curvature (Girolami and
// Calderhead 2011). It frees an atom that lies where Atoms seldom proposes one. For each component:
//
//  1. Go on with a chance that is high if its posterior is far from Gaussian, as it is
//     with few rows, or with rows in intervals.
//  2. Propose a Gaussian step, whose precision is the curvature at the atom.
//  3. Accept by the posterior, and by the density of the step back from the new atom.
type Walk struct{ eachComponent }

const (
	// A component of n exact rows walks with the chance leastWalkChance + gaussianRows / n.
	leastWalkChance = 0.1
	gaussianRows    = 30
	// walkScale is the mean length of a step, in standard deviations of the posterior.
	walkScale = 1.7
)

// NewWalk needs atoms that cannot be drawn exactly.
func NewWalk(s *state.State) Move {
	if isConjugate(s) {
		return nil
	}
	return &Walk{eachComponent{State: s, move: walk}}
}

func walk(fit fitter, c *state.Component, r *rng.Rand) Stats {
	f, n := fit.(*laplace), float64(c.Size)
	if r.Float64() > leastWalkChance+(gaussianRows+vec.Sum(c.Pooled[:len(f.Intervals)]))/n {
		return Stats{}
	}
	f.load(c)
	p, trial := len(f.step), f.trial
	scale := 2 * r.Float64() * walkScale / math.Sqrt(float64(p))
	if !f.curvature(f.factor, c.Atom, 1) || !f.jump(trial.Atom, c.Atom, scale, r) {
		return rejected
	}
	logStep := func() float64 { return tri.LogDet(f.factor, p) - f.distance(trial.Atom, c.Atom)/(2*scale*scale) }
	logForward := logStep()
	if !f.curvature(f.factor, trial.Atom, 1) || !r.Accept(logStep()-logForward+f.logPosterior(trial)-f.logPosterior(c)) {
		return rejected
	}
	c.SetAtom(trial)
	return accepted
}
