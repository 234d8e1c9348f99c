package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/mixing"
)

// splitOrMerge proposes to split a cluster of points in two, or to merge two. A split
// picks a cluster and two anchor rows, deals the other rows out between them, and
// proposes an atom for each side from its rows. A merge picks two clusters and an
// anchor in each, and must find the chance that dealing would have parted them so.
func (c *Chain) splitOrMerge() {
	k := len(c.clusters)
	first := c.rand.IntN(k)
	if c.rand.Float64() < 0.5 {
		c.split(first)
	} else if k > 1 {
		c.merge(first, (first+1+c.rand.IntN(k-1))%k)
	}
	c.work += c.team.collectWork()
}

// logSplitOdds returns the terms of a split's log acceptance ratio that come from
// the mixing and from the choice of clusters and anchors. There are k clusters after it.
func (c *Chain) logSplitOdds(a, b *mixing.Share, k int) float64 {
	na, nb := float64(a.Size), float64(b.Size)
	return c.process.LogSplitRatio(a, b) + math.Log((na+nb)*(na+nb-1)/(float64(k)*na*nb))
}

func (c *Chain) split(k int) {
	whole, s, fit := c.clusters[k], &c.splitter, c.team.lead().fitter
	if whole.Size < 2 {
		return
	}
	s.rows = append(s.rows[:0], whole.rows...)
	s.shuffle(0, &c.rand)
	a, b := c.newCluster(), c.newCluster()
	logDeal := s.deal(c, a, b, whole.Weight, -1)
	c.process.ProposeWeights(&a.Share, &b.Share, whole.Weight, &c.rand)
	ratio := c.logSplitOdds(&a.Share, &b.Share, len(c.clusters)+1) - logDeal +
		fit.evidence(s.sides[0].rows, a.atom, &c.rand) + fit.evidence(s.sides[1].rows, b.atom, &c.rand) -
		fit.evidence(whole.rows, whole.atom, nil)
	if !accept(ratio, &c.rand) {
		c.release(a, b)
		return
	}
	for _, i := range s.sides[1].rows {
		c.labels[i] = int32(len(c.clusters))
	}
	c.clusters[k] = a
	c.clusters = append(c.clusters, b)
	c.release(whole)
	c.regroup()
}

func (c *Chain) merge(k, l int) {
	a, b, s, fit := c.clusters[k], c.clusters[l], &c.splitter, c.team.lead().fitter
	s.rows = append(append(s.rows[:0], a.rows...), b.rows...)
	whole := c.newCluster()
	whole.Weight = a.Weight + b.Weight
	// Dealing can only lower the ratio, so most merges are refused before it.
	margin := c.rand.Exp() + fit.evidence(s.rows, whole.atom, &c.rand) -
		fit.evidence(a.rows, a.atom, nil) - fit.evidence(b.rows, b.atom, nil) -
		c.logSplitOdds(&a.Share, &b.Share, len(c.clusters))
	if margin > 0 {
		i, j := c.rand.IntN(len(a.rows)), len(a.rows)+c.rand.IntN(len(b.rows))
		s.rows[0], s.rows[i] = s.rows[i], s.rows[0]
		s.rows[1], s.rows[j] = s.rows[j], s.rows[1]
		s.shuffle(2, &c.rand)
		tallyA, tallyB := c.newCluster(), c.newCluster()
		margin += s.deal(c, tallyA, tallyB, whole.Weight, int32(l))
		c.release(tallyA, tallyB)
	}
	if !(margin > 0) {
		c.release(whole)
		return
	}
	for _, i := range b.rows {
		c.labels[i] = int32(k)
	}
	c.clusters[k], b.Weight = whole, 0
	c.release(a)
	c.regroup()
}
