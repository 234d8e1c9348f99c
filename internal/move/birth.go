package move

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Birth creates or removes a small component, by a reversible jump (Green 1995). A birth is:
//
//  1. Pick a parent by weight, and take a small weight from it. Its atom stays put.
//  2. Draw the child's atom from the base measure. If that is a kernel.Guide, mostly draw it
//     near one row instead, and prefer rows that the mixture explains badly.
//  3. Accept by the posterior, and by the chance of the death that would undo it.
//
// A death picks a child, preferring small ones, and gives its weight to a parent.
type Birth struct {
	*state.Marginal
	// guide is nil unless this sweep's births are guided by the rows.
	guide kernel.Guide
	// A guided birth picks a row with chance ∝ rowFactor × inverse. The first is the
	// guide's, on the scale of the densities. The second is the row's count over the mixture.
	rowFactor, inverse, trialInverse []float64
	scalings, mixings                int
}

const (
	// birthReach is the mean log ratio of a child's weight to the threshold.
	birthReach = 4.0
	// smallChild is the multiple of the threshold beyond which larger components are picked less often to die.
	smallChild = 100
	// blindBirths is the share of a guide's births that ignore the rows.
	blindBirths = 0.2
)

// NewBirth needs a mixture.
func NewBirth(m *state.Marginal) Move {
	if !m.Mixing.Mixes() {
		return nil
	}
	return &Birth{Marginal: m}
}

// Step implements Move.
func (m *Birth) Step() Stats {
	if m.scalings != m.Scalings {
		m.findRowFactors()
	}
	if m.Rand.Float64() < 0.5 {
		return m.birth()
	}
	return m.death()
}

func (m *Birth) birth() Stats {
	k, _ := m.Pick(-1, byWeight)
	whole, weight := m.At(k), m.Threshold*special.Exp(birthReach*m.Rand.Exp())
	if !m.Admits(whole.Weight, whole.Weight-weight) || m.Anchored(weight) {
		return rejected
	}
	m.Spend(state.Variate, 2*m.Groups())
	child, parent := m.Spare(0), state.Placed{Component: m.CopyComponent(whole.Component), Column: k}
	m.Process.Divide(&child.Share, &parent.Share, &whole.Share, weight/whole.Weight, &m.Rand)
	m.drawAtom(child.Atom)
	if !m.Rand.Accept(m.LogMembership(child.Atom)) { // a factor of the proposal, which so cancels the prior's
		m.Release(child.Component, parent.Component)
		return rejected
	}
	m.Evaluate(m.Lead(), child.Column, child.Atom)
	deaths := m.Sum(m.deathChance) - m.deathChance(whole.Weight) + m.deathChance(parent.Weight) + m.deathChance(child.Weight)
	ratio := m.logBirthOdds(child.Weight, whole.Weight, deaths) + m.LogGain(1, whole, child, parent) - m.logGuidance(child, m.inverse)
	return decideSplit(m.Marginal, ratio, k, child, parent)
}

func (m *Birth) death() Stats {
	if len(m.Active) < 2 {
		return Stats{}
	}
	l, deaths := m.Pick(-1, m.deathChance)
	k, _ := m.Pick(l, byWeight)
	child, parent := m.At(l), m.At(k)
	if m.Anchored(child.Weight) || !m.Admits(parent.Weight, parent.Weight+child.Weight) {
		return rejected
	}
	whole := state.Placed{Component: m.CopyComponent(parent.Component), Column: k}
	mixing.Join(&whole.Share, &child.Share, &parent.Share)
	ratio := m.LogGain(-1, whole, child, parent) - m.logBirthOdds(child.Weight, whole.Weight, deaths)
	if m.guide != nil {
		m.Invert(m.trialInverse, m.Trial)
	}
	return decideMerge(m.Marginal, ratio+m.logGuidance(child, m.trialInverse), k, l, whole)
}

func byWeight(w float64) float64 { return w }

// deathChance is the relative chance that a component of this weight is picked to die.
func (m *Birth) deathChance(w float64) float64 { return min(1, smallChild*m.Threshold/w) }

// logBirthOdds returns the log acceptance ratio of a birth, but for the likelihood and the
// atom. deaths is the total of deathChance, with the child among the components.
func (m *Birth) logBirthOdds(child, whole, deaths float64) float64 {
	m.Spend(state.Variate, 4+len(m.Active)/4)
	u, total := child/whole, m.Sum(byWeight)
	logChoices := special.Log(m.deathChance(child) / deaths * (1 - u) * total / (total - child))
	return m.Process.Current().LogDivideOdds(u) + logChoices - m.logWeightProposal(child, u)
}

// logWeightProposal returns the log density of a child's weight, per unit of its fraction u of the parent's.
func (m *Birth) logWeightProposal(child, u float64) float64 {
	return -special.Log(birthReach*u) - special.Log(child/m.Threshold)/birthReach
}

func (m *Birth) findRowFactors() {
	m.scalings = m.Scalings
	if m.guide, _ = m.Base.(kernel.Guide); m.guide == nil || !m.Bins.Exact {
		m.guide = nil
		return
	}
	n := m.Nodes.Rows
	m.Spend(state.Density, n)
	m.rowFactor, m.inverse, m.trialInverse = vec.Resize(m.rowFactor, n), vec.Resize(m.inverse, n), vec.Resize(m.trialInverse, n)
	m.guide.LogRowFactor(m.rowFactor, m.Nodes)
	m.Exponentiate(m.rowFactor)
}

func (m *Birth) drawAtom(a kernel.Atom) {
	m.Spend(state.Atom, 1)
	if m.guide != nil && m.mixings != m.Mixings {
		m.mixings = m.Mixings
		m.Invert(m.inverse, m.Mix)
	}
	if m.guide == nil || m.Rand.Float64() < blindBirths {
		m.Base.Draw(a, &m.Rand)
		return
	}
	// Skip whole runs of rows with vector sums, then walk the last.
	const run = 64
	left, row := m.Rand.Float64()*vec.Dot(m.inverse, m.rowFactor), 0
	for ; row+run < len(m.inverse); row += run {
		sum := vec.Dot(m.inverse[row:row+run], m.rowFactor[row:row+run])
		if sum >= left {
			break
		}
		left -= sum
	}
	for ; row+1 < len(m.inverse); row++ {
		if left -= m.inverse[row] * m.rowFactor[row]; left <= 0 {
			break
		}
	}
	m.guide.DrawNear(a, m.Nodes.Slice(row, row+1), &m.Rand)
}

// logGuidance returns the log ratio of a child's proposal density to its prior density,
// given the inverse of the mixture without it.
func (m *Birth) logGuidance(child state.Placed, inverse []float64) float64 {
	if m.guide == nil {
		return 0
	}
	m.Spend(state.Entry, 5*len(inverse))
	guided := (1 - blindBirths) * vec.Dot(inverse, m.Density.Col(child.Column)) / vec.Dot(inverse, m.rowFactor)
	return special.LogAddExp(special.Log(blindBirths), special.Log(guided)-m.guide.LogAtomFactor(child.Atom))
}
