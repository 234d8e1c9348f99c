package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A birth takes a small weight from a parent, chosen by weight, and gives it to a new
// atom. A death gives a small atom's weight to a parent. The parent's atom stays put.
//
// The new atom comes from the base measure. If that is a kernel.Guide, it mostly draws
// the atom for one row i, chosen with probability ∝ (appeal of xᵢ) / (mixture at xᵢ):
// a row that a new cluster suits.

const (
	// birthReach is the mean log ratio of a newborn's weight to the threshold.
	birthReach = 2.0
	// blindBirths is the share of a guide's births that ignore the rows.
	blindBirths = 0.2
)

type birthScratch struct {
	// guide is nil unless births are guided by the rows.
	guide kernel.Guide
	// appeal is each row's, scaled as the atoms' densities are.
	appeal []float64
	// inverse is each row's count over the current mixture, unless stale.
	inverse, trialInverse []float64
	stale                 bool
}

func (s *birthScratch) begin(m *marginal) {
	s.guide, _ = m.chain.prior.(kernel.Guide)
	if s.guide == nil || !m.view.exact {
		s.guide = nil
		return
	}
	n := m.nodes.Rows
	s.appeal, s.inverse, s.trialInverse = resize(s.appeal, n), resize(s.inverse, n), resize(s.trialInverse, n)
	s.guide.LogAppeal(s.appeal, m.nodes)
	m.exponentiate(s.appeal)
}

// invert writes counts / mix, or 0 for a row that is set aside.
func (m *marginal) invert(dst, mix []float64) {
	vec.Div(dst, m.counts, mix)
	for _, cl := range m.chain.allocation.light {
		for _, i := range cl.rows {
			if entry := m.view.pointEntry[i]; m.counts[entry] == 0 {
				dst[entry] = 0
			}
		}
	}
	for _, s := range m.chain.allocation.asideSeats {
		if entry := m.view.cellEntry[s.cell]; m.counts[entry] == 0 {
			dst[entry] = 0
		}
	}
}

// drawAtom draws a newborn's atom.
func (s *birthScratch) drawAtom(m *marginal, a kernel.Atom) {
	c := m.chain
	if s.guide != nil && s.stale {
		m.invert(s.inverse, m.mix)
		s.stale = false
	}
	if s.guide == nil || c.rand.Float64() < blindBirths {
		c.prior.Draw(a, &c.rand)
		return
	}
	// Skip whole runs of rows with vector sums, then walk the last.
	const run = 64
	left, row := c.rand.Float64()*vec.Dot(s.inverse, s.appeal), 0
	for ; row+run < len(s.inverse); row += run {
		sum := vec.Dot(s.inverse[row:row+run], s.appeal[row:row+run])
		if sum >= left {
			break
		}
		left -= sum
	}
	for ; row+1 < len(s.inverse); row++ {
		if left -= s.inverse[row] * s.appeal[row]; left <= 0 {
			break
		}
	}
	s.guide.DrawNear(a, m.nodes.Slice(row, row+1), &c.rand)
}

// logGuidance returns the log ratio of an atom's proposal density to its prior
// density, from its column of densities and the inverse of the mixture without it.
func (s *birthScratch) logGuidance(a kernel.Atom, density, inverse []float64) float64 {
	if s.guide == nil {
		return 0
	}
	guided := (1 - blindBirths) * vec.Dot(inverse, density) / vec.Dot(inverse, s.appeal)
	return special.LogAddExp(math.Log(blindBirths), math.Log(guided)-s.guide.LogTilt(a))
}

func byWeight(w float64) float64 { return w }

// frailty is the relative chance that an atom of this weight is chosen to die.
func (m *marginal) frailty(w float64) float64 {
	return min(1, 30*m.chain.threshold/w)
}

// logBirthOdds returns the log acceptance ratio of a birth, but for the likelihood and
// the atom. frailties is the total over the heavy atoms with the child among them.
func (m *marginal) logBirthOdds(child, frailties float64) float64 {
	c, total := m.chain, m.total(byWeight)
	return math.Log(c.process.Current().Gamma*birthReach*m.frailty(child)/frailties*total/(total-child)) +
		math.Log(child/c.threshold)/birthReach
}

func (m *marginal) birth() {
	c := m.chain
	k, _ := m.pick(-1, byWeight)
	whole, weight := m.at(k), c.threshold*math.Exp(birthReach*c.rand.Exp())
	if whole.Weight-weight <= c.threshold {
		return
	}
	child, parent := m.spare(0), placed{c.copyCluster(whole.cluster), k}
	c.process.Divide(&child.Share, &parent.Share, &whole.Share, weight/whole.Weight, &c.rand)
	m.births.drawAtom(m, child.atom)
	m.evaluate(child.column, child.atom)
	frailties := m.total(m.frailty) - m.frailty(whole.Weight) + m.frailty(parent.Weight) + m.frailty(child.Weight)
	ratio := m.logBirthOdds(child.Weight, frailties) + m.logGain(1, whole, child, parent) -
		m.births.logGuidance(child.atom, m.density.Col(child.column), m.births.inverse)
	if c.rand.Accept(ratio) {
		m.commitSplit(k, child, parent)
	} else {
		c.release(child.cluster, parent.cluster)
	}
}

func (m *marginal) death() {
	c := m.chain
	if len(m.heavy) < 2 {
		return
	}
	l, frailties := m.pick(-1, m.frailty)
	k, _ := m.pick(l, byWeight)
	child, parent := m.at(l), m.at(k)
	whole := placed{c.copyCluster(parent.cluster), k}
	mixing.Join(&whole.Share, &child.Share, &parent.Share)
	ratio := m.logGain(-1, whole, child, parent) - m.logBirthOdds(child.Weight, frailties)
	if s := &m.births; s.guide != nil {
		m.invert(s.trialInverse, m.trial)
		ratio += s.logGuidance(child.atom, m.density.Col(l), s.trialInverse)
	}
	if c.rand.Accept(ratio) {
		m.commitMerge(k, l, whole)
	} else {
		c.release(whole.cluster)
	}
}
