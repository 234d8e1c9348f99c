package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// In one dimension an atom can split into a pair with the same weight, mean and
// variance, after Richardson and Green (1997). The mixture then barely changes, so
// the move can succeed however many rows there are. A pair is described by
//
//	u    the first atom's share of the weight
//	z    the gap between the means; z² is its share of the variance
//	r    the log ratio of the two variances
//	gap  the difference in any shape coordinate, whose weighted mean is kept

// pairScales are the standard deviations of z and r, one pair of them chosen at
// random. With more rows, only the more timid splits are accepted.
var pairScales = [...][2]float64{{0.55, 0.9}, {0.3, 0.4}, {0.1, 0.15}}

const shapeGapSD = 1.5

type pairScratch struct {
	members  []pairMember
	affinity []float64
}

// A pairMember is what the choice of a pair needs to know of an atom.
type pairMember struct{ root, location, variance float64 }

func memberOf(cl *cluster) pairMember {
	return pairMember{math.Sqrt(cl.Weight), cl.atom[0], math.Exp(cl.atom[1])}
}

// listMembers describes the heavy atoms.
func (m *marginal) listMembers() {
	s := &m.pairs
	s.members = s.members[:0]
	for _, cl := range m.heavy {
		s.members = append(s.members, memberOf(cl))
	}
}

// affinities returns the relative chance of merging each pair of members, which
// favours large atoms that overlap. Pair (k, l), for l < k, is at k(k−1)/2 + l.
func (m *marginal) affinities() []float64 {
	s := &m.pairs
	s.affinity = s.affinity[:0]
	for k, a := range s.members {
		for _, b := range s.members[:k] {
			gap := nearest(m.chain.kernel, a.location-b.location)
			closeness := 1 / (1 + gap*gap/(a.variance+b.variance))
			if !(closeness > 1e-6) { // also catches not-a-number
				closeness = 1e-6
			}
			s.affinity = append(s.affinity, min(a.root, b.root)*closeness*closeness)
		}
	}
	m.chain.work += 5 * float64(len(s.affinity))
	return s.affinity
}

// logPairOdds returns a split's log acceptance ratio, but for the likelihood and the choice of atoms.
func (m *marginal) logPairOdds(whole, a, b *cluster, z float64) float64 {
	c, u, r := m.chain, a.Weight/whole.Weight, a.atom[1]-b.atom[1]
	proposal := 0.0
	for _, sd := range pairScales {
		proposal += math.Exp(-(z*z/(sd[0]*sd[0])+r*r/(sd[1]*sd[1]))/2) / (2 * math.Pi * sd[0] * sd[1])
	}
	proposal *= 2 / float64(len(pairScales)) // either atom could have been the first
	logShapes := 0.0
	for i := 2; i < c.kernel.Params(); i++ {
		gap := (a.atom[i] - b.atom[i]) / shapeGapSD
		logShapes -= gap*gap/2 + math.Log(shapeGapSD*math.Sqrt(2*math.Pi))
	}
	jacobian := math.Exp(whole.atom[1]/2) / (math.Sqrt(u*(1-u)) * (1 - z*z))
	prior := c.prior.(kernel.SmoothPrior)
	return math.Log(c.process.Current().Gamma/(u*(1-u))*jacobian/proposal) - logShapes +
		prior.LogDensity(a.atom) + prior.LogDensity(b.atom) - prior.LogDensity(whole.atom)
}

func (m *marginal) splitPair() {
	c, r := m.chain, &m.chain.rand
	k, roots := m.pick(-1, math.Sqrt)
	whole, u, sd := m.at(k), r.Float64(), pairScales[r.IntN(len(pairScales))]
	z, logRatio := sd[0]*r.Normal(), sd[1]*r.Normal()
	gap := z * math.Exp(whole.atom[1]/2) / math.Sqrt(u*(1-u))
	if z*z >= 1 || min(u, 1-u)*whole.Weight <= c.threshold || nearest(c.kernel, gap) != gap {
		return
	}
	a, b := m.spare(0), m.spare(1)
	c.process.Divide(&a.Share, &b.Share, &whole.Share, u, r)
	for i := range c.kernel.Params() {
		if i > 1 {
			gap = shapeGapSD * r.Normal()
		}
		a.atom[i], b.atom[i] = whole.atom[i]+(1-u)*gap, whole.atom[i]-u*gap
	}
	b.atom[1] = whole.atom[1] + math.Log((1-z*z)/(u*math.Exp(logRatio)+1-u))
	a.atom[1] = b.atom[1] + logRatio
	for _, cl := range [...]placed{a, b} {
		c.kernel.Prepare(cl.atom)
		m.evaluate(cl.column, cl.atom)
	}
	m.listMembers()
	m.pairs.members[k] = memberOf(b.cluster)
	m.pairs.members = append(m.pairs.members, memberOf(a.cluster))
	affinity, last := m.affinities(), len(m.heavy)
	choice := affinity[last*(last-1)/2+k] / vec.Sum(affinity) * roots / math.Sqrt(whole.Weight)
	if r.Accept(math.Log(choice) + m.logPairOdds(whole.cluster, a.cluster, b.cluster, z) + m.logGain(1, whole, a, b)) {
		m.commitSplit(k, a, b)
	} else {
		c.release(a.cluster, b.cluster)
	}
}

func (m *marginal) mergePair() {
	c := m.chain
	if len(m.heavy) < 2 {
		return
	}
	m.listMembers()
	affinity := m.affinities()
	pair := c.rand.Categorical(affinity)
	k, l := 1, pair
	for ; l >= k; k++ {
		l -= k
	}
	a, b, whole := m.at(k), m.at(l), m.spare(0)
	mixing.Join(&whole.Share, &a.Share, &b.Share)
	u, gap := a.Weight/whole.Weight, nearest(c.kernel, a.atom[0]-b.atom[0])
	for i := 2; i < c.kernel.Params(); i++ {
		whole.atom[i] = u*a.atom[i] + (1-u)*b.atom[i]
	}
	between := u * (1 - u) * gap * gap
	variance := u*m.pairs.members[k].variance + (1-u)*m.pairs.members[l].variance + between
	whole.atom[0], whole.atom[1] = b.atom[0]+u*gap, math.Log(variance)
	c.kernel.Prepare(whole.atom)
	m.evaluate(whole.column, whole.atom)
	root := math.Sqrt(whole.Weight)
	roots := m.total(math.Sqrt) - math.Sqrt(a.Weight) - math.Sqrt(b.Weight) + root
	choice := affinity[pair] / vec.Sum(affinity) * roots / root
	odds := math.Log(choice) + m.logPairOdds(whole.cluster, a.cluster, b.cluster, math.Sqrt(between/variance))
	// A pair that no split could propose has infinite odds, and stays.
	if c.rand.Accept(m.logGain(-1, whole, a, b) - odds) {
		m.commitMerge(k, l, whole)
	} else {
		c.release(whole.cluster)
	}
}
