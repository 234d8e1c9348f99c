package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
)

// assignDirectly is the direct-assignment sampler of Teh and others (2006): each row
// in turn joins a cluster with probability ∝ (n_jk + α βₖ) × density, or a new one.
// With a conjugate prior the atoms are integrated out. Otherwise the new cluster's
// atom is an auxiliary draw from the prior, as in Neal's (2000) algorithm 8.
func (c *Chain) assignDirectly(conjugate kernel.Conjugate) {
	s, p := &c.paperWork, c.process.Current()
	if conjugate != nil {
		for k, cl := range c.clusters {
			c.momentsOf(k).Reset()
			for _, i := range cl.rows {
				halt.Check(c.stop)
				s.moments[k].Add(c.lifted(int(i)), 1)
			}
		}
	}
	for i := range c.labels {
		j := c.data.groupOf(i)
		c.seatRow(int(c.labels[i]), i, j, -1, conjugate)
		vacant := c.vacancy(int(c.labels[i]), conjugate)
		s.chances = s.chances[:0]
		for k, cl := range c.clusters {
			chance := math.Inf(-1)
			switch {
			case k == vacant:
				chance = math.Log(c.process.Novelty()) + c.logJoin(k, i, conjugate)
			case cl.Size > 0:
				chance = math.Log(float64(cl.Counts[j])+c.process.LocalShape(cl.Weight)) + c.logJoin(k, i, conjugate)
			}
			s.chances = append(s.chances, chance)
		}
		k := c.chooseByLogs(s.chances)
		if k == vacant {
			c.clusters[k].Weight, p.Rest = p.Break(p.Rest, &c.rand)
		}
		c.labels[i] = int32(k)
		c.seatRow(k, i, j, 1, conjugate)
	}
	c.regroup()
}

func (c *Chain) momentsOf(k int) *kernel.Moments {
	for len(c.paperWork.moments) <= k {
		c.paperWork.moments = append(c.paperWork.moments, kernel.NewMoments(c.kernel.Features()))
	}
	return c.paperWork.moments[k]
}

// seatRow adds row i of group j to cluster k, or takes it away if change is −1.
func (c *Chain) seatRow(k, i, j int, change int64, conjugate kernel.Conjugate) {
	cl := c.clusters[k]
	cl.Size += change
	cl.Counts[j] += change
	if conjugate != nil {
		c.momentsOf(k).Add(c.lifted(i), float64(change))
	}
	if cl.Size == 0 {
		c.process.Current().Rest, cl.Weight = c.process.Current().Rest+cl.Weight, 0
	}
}

// vacancy returns an empty cluster for a row that has just left cluster k. If the row
// was alone there, that cluster must serve, with its atom.
func (c *Chain) vacancy(k int, conjugate kernel.Conjugate) int {
	alone := c.clusters[k].Size == 0
	if !alone {
		for k = 0; k < len(c.clusters) && c.clusters[k].Size > 0; {
			k++
		}
		if k == len(c.clusters) {
			c.clusters = append(c.clusters, c.newCluster())
			c.clusters[k].Weight = 0
		}
	}
	switch {
	case conjugate != nil:
		c.momentsOf(k).Reset()
	case !alone:
		c.prior.Draw(c.clusters[k].atom, &c.rand)
	}
	return k
}

// logJoin returns the log density of row i in cluster k.
func (c *Chain) logJoin(k, i int, conjugate kernel.Conjugate) float64 {
	halt.Check(c.stop)
	if conjugate == nil {
		return c.logLifted(c.clusters[k].atom, i)
	}
	m := c.paperWork.moments[k]
	without := conjugate.LogMarginal(m)
	m.Add(c.lifted(i), 1)
	with := conjugate.LogMarginal(m)
	m.Add(c.lifted(i), -1)
	return with - without
}
