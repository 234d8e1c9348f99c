package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/mixing"
)

// sliceSweep is the slice sampler of Kalli, Griffin and Walker (2011) on ordered
// sticks, with ξⱼ = e⁻ʲ, as the projected Gamma paper uses it. It differs from the
// paper's text in two ways. The slices come first, since they decide how many sticks
// are needed. And M is drawn given the sticks up to the last occupied one: their
// order tells about M, so the update of Escobar and West does not hold for them.
func (c *Chain) sliceSweep() {
	s := &c.paperWork
	// uᵢ < ξ_q exactly when q is at most the row's stick plus an exponential variable.
	s.bounds = resize(s.bounds, c.data.points())
	needed := 0
	for i, k := range c.labels {
		s.bounds[i] = c.clusters[k].stick + int(c.rand.Exp())
		needed = max(needed, s.bounds[i]+1)
	}

	c.updateLiftedAtoms()
	c.learn()
	s.sticks = resize(s.sticks, needed)
	clear(s.sticks)
	for _, cl := range c.clusters {
		s.sticks[cl.stick] = cl
	}
	s.logLeft, s.sums = resize(s.logLeft, needed), resize(s.sums, needed)
	logWeights, later, logLeft := s.sums, c.data.total, 0.0
	for q, cl := range s.sticks {
		if cl == nil {
			cl = c.newCluster()
			cl.stick, s.sticks[q] = q, cl
			c.prior.Draw(cl.atom, &c.rand)
		}
		later -= float64(cl.Size)
		logV, logRest := c.rand.LogBeta(1+float64(cl.Size), c.process.Current().Gamma+later)
		logWeights[q], logLeft = logLeft+logV, logLeft+logRest
		cl.Weight, s.logLeft[q] = math.Exp(logWeights[q]), logLeft
	}
	c.clusters, c.process.Current().Rest = append(c.clusters[:0], s.sticks...), math.Exp(logLeft)

	last := 0
	for i, bound := range s.bounds {
		halt.Check(c.stop)
		s.chances = s.chances[:0]
		for q, cl := range c.clusters[:bound+1] {
			s.chances = append(s.chances, float64(q)+logWeights[q]+c.logLifted(cl.atom, i))
		}
		q := c.chooseByLogs(s.chances)
		c.labels[i], last = int32(q), max(last, q)
	}
	c.process.(mixing.Ordered).DrawGivenSticks(last+1, s.logLeft[last], &c.rand)
	c.regroup()
}
