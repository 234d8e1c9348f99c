package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// paperScratch serves the samplers of the two papers. They are kept plain, as a
// check on the default sampler and a baseline for it.
type paperScratch struct {
	// lifted holds the points' features by rows, with a latent radius if the kernel is Radial.
	lifted  []float64
	sums    []float64
	trial   kernel.Atom
	chances []float64
	bounds  []int
	sticks  []*cluster
	logLeft []float64
	moments []*kernel.Moments
}

// paperSweep follows the projected Gamma paper under DP mixing, and the HDP's direct
// assignment for groups and for conjugate kernels.
func (c *Chain) paperSweep() {
	conjugate, _ := c.prior.(kernel.Conjugate)
	c.liftPoints()
	if c.usesSticks() {
		c.sliceSweep()
	} else {
		if c.mixing.Mixes() {
			c.assignDirectly(conjugate)
		}
		c.updateLiftedAtoms()
		c.learn()
		c.process.Update(c.listShares(), &c.rand)
	}
	c.process.DrawLocal(c.listShares(), &c.rand)
	c.heavy = len(c.clusters)
	c.logLik = c.likelihood(c.features).all
	c.work += float64(c.data.points()*(2+len(c.clusters))) * (50 + 15*float64(c.kernel.Params()))
}

func (c *Chain) usesSticks() bool {
	_, conjugate := c.prior.(kernel.Conjugate)
	return c.paper && !conjugate && c.mixing.Mixes() && !c.mixing.GroupsDiffer()
}

func (c *Chain) lifted(i int) []float64 {
	n := c.kernel.Features()
	return c.paperWork.lifted[i*n:][:n]
}

// liftPoints draws each point's radius given its atom.
func (c *Chain) liftPoints() {
	c.paperWork.lifted = resize(c.paperWork.lifted, c.data.points()*c.kernel.Features())
	radial, _ := c.kernel.(kernel.Radial)
	for i, k := range c.labels {
		halt.Every(c.stop, i)
		if c.features.Row(c.lifted(i), i); radial != nil {
			radial.Lift(c.lifted(i), c.clusters[k].atom, &c.rand)
		}
	}
}

// logLifted returns an atom's log density at point i, with its radius if it has one.
func (c *Chain) logLifted(a kernel.Atom, i int) float64 {
	if radial, ok := c.kernel.(kernel.Radial); ok {
		return radial.LiftedLogDensity(a, c.lifted(i), 1)
	}
	return c.team.lead().logDensityAt(c.kernel, a, c.lifted(i))
}

// updateLiftedAtoms updates the occupied atoms given the radii, by random walks on
// one coordinate at a time, as the paper names no method.
func (c *Chain) updateLiftedAtoms() {
	radial, ok := c.kernel.(kernel.Radial)
	if !ok {
		c.updateAtoms()
		return
	}
	s, prior := &c.paperWork, c.prior.(kernel.SmoothPrior)
	s.sums, s.trial = resize(s.sums, c.kernel.Features()), resize(s.trial, c.kernel.Size())
	for _, cl := range c.clusters {
		halt.Check(c.stop)
		clear(s.sums)
		for _, i := range cl.rows {
			vec.Axpy(s.sums, 1, c.lifted(int(i)))
		}
		n := float64(cl.Size)
		current := prior.LogDensity(cl.atom) + radial.LiftedLogDensity(cl.atom, s.sums, n)
		for i := range 6 * c.kernel.Params() {
			copy(s.trial, cl.atom)
			radial.Nudge(s.trial, i%c.kernel.Params(), 2*math.Exp(-c.rand.Exp())*c.rand.Normal()/math.Sqrt(n))
			c.kernel.Prepare(s.trial)
			if proposed := prior.LogDensity(s.trial) + radial.LiftedLogDensity(s.trial, s.sums, n); c.rand.Accept(proposed - current) {
				copy(cl.atom, s.trial)
				current = proposed
			}
		}
	}
}

// chooseByLogs draws an index with probability proportional to the exponential of its entry.
func (c *Chain) chooseByLogs(logs []float64) int {
	top := math.Inf(-1)
	for _, v := range logs {
		top = max(top, v)
	}
	for i := range logs {
		logs[i] -= top
	}
	vec.Exp(logs, logs)
	return c.rand.Categorical(logs)
}
