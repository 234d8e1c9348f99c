package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Pair splits a component into two with the same total weight, mean and variance, or joins two
// so (Richardson and Green 1997). The mixture then barely changes, so the move can succeed
// however many rows there are. A split is:
//
//  1. Pick a component by the root of its weight.
//  2. Draw u, the first one's share of the weight; z, whose square is the share of the variance
//     that lies between the two; r, the log ratio of their variances; and a gap in each shape.
//  3. Accept by the posterior, the Jacobian, and the chance of picking that pair to join.
type Pair struct {
	*state.Marginal
	members  []pairMember
	affinity []float64
}

// pairScales are the standard deviations of z and r, one pair of them chosen at
// random. With more rows, only the more timid splits are accepted.
var pairScales = [...][2]float64{{0.55, 0.9}, {0.3, 0.4}, {0.1, 0.15}}

const shapeGapSD = 1.5

// NewPair needs a mixture in one dimension.
func NewPair(m *state.Marginal) Move {
	if !m.Mixing.Mixes() || !m.OneDimensional() {
		return nil
	}
	return &Pair{Marginal: m}
}

// Step implements Move.
func (m *Pair) Step() Stats {
	if m.Rand.Float64() < 0.5 {
		return m.split()
	}
	return m.join()
}

func (m *Pair) split() Stats {
	r := &m.Rand
	k, roots := m.Pick(-1, math.Sqrt)
	whole, u, sd := m.At(k), r.Float64(), pairScales[r.IntN(len(pairScales))]
	z, logRatio := sd[0]*r.Normal(), sd[1]*r.Normal()
	gap := z * special.Exp(whole.Atom[1]/2) / math.Sqrt(u*(1-u))
	if z*z >= 1 || min(u, 1-u)*whole.Weight <= m.Threshold || nearest(m.Kernel, gap) != gap {
		return rejected
	}
	m.Spend(state.Variate, 2*m.Groups())
	a, b := m.Spare(0), m.Spare(1)
	m.Process.Divide(&a.Share, &b.Share, &whole.Share, u, r)
	for i := range m.Kernel.Params() {
		if i > 1 {
			gap = shapeGapSD * r.Normal()
		}
		a.Atom[i], b.Atom[i] = whole.Atom[i]+(1-u)*gap, whole.Atom[i]-u*gap
	}
	b.Atom[1] = whole.Atom[1] + math.Log((1-z*z)/(u*special.Exp(logRatio)+1-u))
	a.Atom[1] = b.Atom[1] + logRatio
	for _, c := range [...]state.Placed{a, b} {
		m.Kernel.Prepare(c.Atom)
		m.Evaluate(m.Lead(), c.Column, c.Atom)
	}
	m.listMembers()
	m.members[k] = memberOf(b.Component)
	m.members = append(m.members, memberOf(a.Component))
	affinity, last := m.affinities(), len(m.Active)
	choice := affinity[last*(last-1)/2+k] / vec.Sum(affinity) * roots / math.Sqrt(whole.Weight)
	return decideSplit(m.Marginal, math.Log(choice)+m.logSplitOdds(whole, a, b, z)+m.LogGain(1, whole, a, b), k, a, b)
}

func (m *Pair) join() Stats {
	if len(m.Active) < 2 {
		return Stats{}
	}
	m.listMembers()
	affinity := m.affinities()
	pair := m.Rand.Categorical(affinity)
	k, l := 1, pair
	for ; l >= k; k++ {
		l -= k
	}
	a, b, whole := m.At(k), m.At(l), m.Spare(0)
	mixing.Join(&whole.Share, &a.Share, &b.Share)
	u, gap := a.Weight/whole.Weight, nearest(m.Kernel, a.Atom[0]-b.Atom[0])
	for i := 2; i < m.Kernel.Params(); i++ {
		whole.Atom[i] = u*a.Atom[i] + (1-u)*b.Atom[i]
	}
	between := u * (1 - u) * gap * gap
	variance := u*m.members[k].variance + (1-u)*m.members[l].variance + between
	whole.Atom[0], whole.Atom[1] = b.Atom[0]+u*gap, math.Log(variance)
	m.Kernel.Prepare(whole.Atom)
	m.Evaluate(m.Lead(), whole.Column, whole.Atom)
	root := math.Sqrt(whole.Weight)
	roots := m.Sum(math.Sqrt) - math.Sqrt(a.Weight) - math.Sqrt(b.Weight) + root
	choice := affinity[pair] / vec.Sum(affinity) * roots / root
	// A pair that no split could propose has infinite odds, and stays.
	ratio := m.LogGain(-1, whole, a, b) - math.Log(choice) - m.logSplitOdds(whole, a, b, math.Sqrt(between/variance))
	return decideMerge(m.Marginal, ratio, k, l, whole)
}

// A pairMember is what the choice of a pair needs to know of a component.
type pairMember struct{ root, location, variance float64 }

func memberOf(c *state.Component) pairMember {
	return pairMember{math.Sqrt(c.Weight), c.Atom[0], special.Exp(c.Atom[1])}
}

func (m *Pair) listMembers() {
	m.members = m.members[:0]
	for _, c := range m.Active {
		m.members = append(m.members, memberOf(c))
	}
}

// affinities returns the relative chance of joining each pair of members, which
// favours large ones that overlap. Pair (k, l), for l < k, is at k(k−1)/2 + l.
func (m *Pair) affinities() []float64 {
	const leastCloseness = 1e-6
	m.affinity = m.affinity[:0]
	for k, a := range m.members {
		for _, b := range m.members[:k] {
			gap := nearest(m.Kernel, a.location-b.location)
			closeness := 1 / (1 + gap*gap/(a.variance+b.variance))
			if !(closeness > leastCloseness) { // also catches not-a-number
				closeness = leastCloseness
			}
			m.affinity = append(m.affinity, min(a.root, b.root)*closeness*closeness)
		}
	}
	m.Spend(state.Row, 2*len(m.affinity)+5*len(m.members))
	return m.affinity
}

// logSplitOdds returns a split's log acceptance ratio, but for the likelihood and the choice of components.
func (m *Pair) logSplitOdds(whole, a, b state.Placed, z float64) float64 {
	m.Spend(state.Atom, 2)
	u, r := a.Weight/whole.Weight, a.Atom[1]-b.Atom[1]
	proposal := 0.0
	for _, sd := range pairScales {
		proposal += special.Exp(-(z*z/(sd[0]*sd[0])+r*r/(sd[1]*sd[1]))/2) / (2 * math.Pi * sd[0] * sd[1])
	}
	logProposal := math.Log(2 * proposal / float64(len(pairScales))) // either could have been the first
	for i := 2; i < m.Kernel.Params(); i++ {
		gap := (a.Atom[i] - b.Atom[i]) / shapeGapSD
		logProposal -= gap*gap/2 + math.Log(shapeGapSD*math.Sqrt(2*math.Pi))
	}
	prior := m.Base.(kernel.SmoothPrior)
	return m.Process.Current().LogDivideOdds(u) + logPairJacobian(whole.Atom[1], u, z) - logProposal +
		prior.LogDensity(a.Atom) + prior.LogDensity(b.Atom) - prior.LogDensity(whole.Atom)
}

func logPairJacobian(logVariance, u, z float64) float64 {
	return logVariance/2 - math.Log(math.Sqrt(u*(1-u))*(1-z*z))
}
