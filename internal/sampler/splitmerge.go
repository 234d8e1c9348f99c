package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// splitOrMerge proposes to split a cluster in two, or to merge two. A split
// picks a cluster and two anchor rows, deals the other rows out between them, and
// proposes an atom for each side from its rows. A merge picks a cluster and an anchor
// in it, then a partner that suits that anchor, and must find the chance that dealing
// would have parted their rows as they are.
func (c *Chain) splitOrMerge() {
	k := len(c.clusters)
	first := c.rand.IntN(k)
	switch splitting, counted := c.rand.Float64() < 0.5, len(c.data.cells) > 0; {
	case splitting && counted:
		c.splitLots(first)
	case splitting:
		c.split(first)
	case k > 1 && counted:
		c.mergeLots(first)
	case k > 1:
		c.merge(first)
	}
	c.work += c.team.collectWork()
}

// partnerChances returns the probability of each cluster as the partner in a merge
// whose anchor has the given features, and is in cluster k.
func (c *Chain) partnerChances(k int, anchor []float64) []float64 {
	// Flattened densities favour neighbours without ruling out the next ones.
	const flatten, blind = 0.25, 0.1
	w, chances := c.team.lead(), resize(c.splitter.chances, len(c.clusters))
	c.splitter.chances = chances
	for l, cl := range c.clusters {
		chances[l] = min(max(flatten*w.logDensityAt(c.kernel, cl.atom, anchor), -600), 600)
	}
	vec.Exp(chances, chances)
	chances[k] = 0
	sum := vec.Sum(chances)
	for l := range chances {
		chances[l] = (1-blind)*chances[l]/sum + blind/float64(len(c.clusters)-1)
	}
	chances[k] = 0
	c.work += 30 * float64(len(c.clusters))
	return chances
}

// logSplitOdds returns the terms of a split's log acceptance ratio that come from the
// mixing and from the choices. There are k clusters after it, and b is a's partner by chance.
func (c *Chain) logSplitOdds(a, b *mixing.Share, k int, chance float64) float64 {
	na, nb := float64(a.Size), float64(b.Size)
	return c.process.LogSplitOdds(a, b) + math.Log(chance*float64(k-1)/float64(k)*(na+nb)*(na+nb-1)/(na*nb))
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
	ratio := fit.evidence(s.sides[0].rows, nil, a.atom, &c.rand) + fit.evidence(s.sides[1].rows, nil, b.atom, &c.rand) -
		fit.evidence(whole.rows, nil, whole.atom, nil) - logDeal
	if c.acceptSplit(k, a, b, c.featuresOf(s.rows[0]), ratio) {
		c.regroup()
	}
}

// featuresOf returns a point's features, which last until the next call.
func (c *Chain) featuresOf(point int32) []float64 {
	features := c.team.lead().box.Features
	c.features.Row(features, int(point))
	return features
}

// acceptSplit decides a split of cluster k, given a's anchor and the log ratio of the
// evidence and the deal. If it accepts, a takes place k, and b comes last with its points.
func (c *Chain) acceptSplit(k int, a, b *cluster, anchor []float64, ratio float64) bool {
	c.clusters = append(c.clusters, b)
	last := len(c.clusters) - 1
	ratio += c.logSplitOdds(&a.Share, &b.Share, len(c.clusters), c.partnerChances(k, anchor)[last])
	if !c.rand.Accept(ratio) {
		c.clusters = c.clusters[:last]
		c.release(a, b)
		return false
	}
	for _, i := range c.splitter.sides[1].rows {
		c.labels[i] = int32(last)
	}
	c.release(c.clusters[k])
	c.clusters[k] = a
	return true
}

func (c *Chain) merge(k int) {
	a, s, fit := c.clusters[k], &c.splitter, c.team.lead().fitter
	i := c.rand.IntN(len(a.rows))
	chances := c.partnerChances(k, c.featuresOf(a.rows[i]))
	l := c.rand.Categorical(chances)
	b := c.clusters[l]
	s.rows = append(append(s.rows[:0], a.rows...), b.rows...)
	whole := c.newCluster()
	whole.Weight = a.Weight + b.Weight
	// Dealing can only lower the ratio, so most merges are refused before it.
	margin := c.rand.Exp() + fit.evidence(s.rows, nil, whole.atom, &c.rand) -
		fit.evidence(a.rows, nil, a.atom, nil) - fit.evidence(b.rows, nil, b.atom, nil) -
		c.logSplitOdds(&a.Share, &b.Share, len(c.clusters), chances[l])
	if margin > 0 {
		j := len(a.rows) + c.rand.IntN(len(b.rows))
		s.rows[0], s.rows[i] = s.rows[i], s.rows[0]
		s.rows[1], s.rows[j] = s.rows[j], s.rows[1]
		s.shuffle(2, &c.rand)
		tallyA, tallyB := c.newCluster(), c.newCluster()
		margin += s.deal(c, tallyA, tallyB, whole.Weight, int32(l))
		c.release(tallyA, tallyB)
	}
	c.concludeMerge(k, l, whole, margin > 0)
}

// concludeMerge puts whole in place of clusters k and l, or else discards it.
func (c *Chain) concludeMerge(k, l int, whole *cluster, accepted bool) {
	if !accepted {
		c.release(whole)
		return
	}
	for _, i := range c.clusters[l].rows {
		c.labels[i] = int32(k)
	}
	for i, seat := range c.seats {
		if int(seat.cluster) == l {
			c.seats[i].cluster = int32(k)
		}
	}
	c.release(c.clusters[k])
	c.clusters[k], c.clusters[l].Weight = whole, 0
	c.regroup()
}
