package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
)

// Reweigh moves top-level weight between two components. With many groups, that weight and the groups'
// use of a component hold each other back, so it must move as often as they Shift. A group's fraction v of its
// joint weight on the two is Beta(a, b), whose shapes follow the top-level weights. A tiny v would pin
// a, as its log is about −1/a, so the move is partly non-centred (Papaspiliopoulos, Roberts and Sköld 2007).
//
//  1. Pick two components, and walk on the log ratio of their top-level weights.
//  2. In a group that has no use for either, draw v afresh.
//  3. Where v is below some ε that the rows can hardly tell from 0, hold (v/ε)ᵃ. Do likewise for 1 − v.
//  4. Accept by the Beta densities, the Jacobian and the likelihood.
type Reweigh struct {
	*state.Marginal
	// proposed holds each group's new weights on the two.
	proposed [2][]float64
}

// unseenRows is the weight at ε, in rows of the group.
const unseenRows = 0.1

// NewReweigh needs groups that differ.
func NewReweigh(m *state.Marginal) Move {
	if !m.Mixing.GroupsDiffer() {
		return nil
	}
	return &Reweigh{m, [2][]float64{make([]float64, m.Groups()), make([]float64, m.Groups())}}
}

// Step implements Move.
func (m *Reweigh) Step() Stats {
	if len(m.Active) < 2 {
		return Stats{}
	}
	k := m.Rand.IntN(len(m.Active))
	l := (k + 1 + m.Rand.IntN(len(m.Active)-1)) % len(m.Active)
	a, b := m.Active[k], m.Active[l]
	// The prior is flat in the log ratio. Steps vary from that for a component of all groups to that for one of few.
	odds := a.Weight / b.Weight * special.Exp(2*m.Rand.Normal()*math.Pow(float64(m.Groups()), -m.Rand.Float64()/2))
	newA, newB := (a.Weight+b.Weight)*odds/(1+odds), (a.Weight+b.Weight)/(1+odds)
	if !(min(newA, newB) > m.Threshold) {
		return rejected
	}
	shapes := func(a, b float64) [2]float64 { return [2]float64{m.Process.LocalShape(a), m.Process.LocalShape(b)} }
	ratio := m.carry(a, b, shapes(a.Weight, b.Weight), shapes(newA, newB))
	// The likelihood changes little, so it is found only if the rest is accepted.
	if !m.Rand.Accept(ratio) {
		return rejected
	}
	gain := 0.0
	for i, p := range m.Bins.Parts {
		gain += m.Try(i, m.At(k).ChangeTo(p.Group, m.proposed[0][p.Group]), m.At(l).ChangeTo(p.Group, m.proposed[1][p.Group]))
	}
	if !m.Rand.Accept(gain) {
		return rejected
	}
	a.Weight, b.Weight = newA, newB
	copy(a.Local, m.proposed[0])
	copy(b.Local, m.proposed[1])
	for i := range m.Bins.Parts {
		m.Adopt(i)
	}
	return accepted
}

// carry takes each group's weights from the old shapes to the new, and returns the log ratio but for the likelihood.
func (m *Reweigh) carry(a, b *state.Component, old, fresh [2]float64) (ratio float64) {
	m.Spend(state.Variate, 2*m.Groups())
	logNormaliser := special.Lgamma(old[0]) + special.Lgamma(old[1]) - special.Lgamma(fresh[0]) - special.Lgamma(fresh[1])
	for j, rows := range m.Sizes {
		joint := a.Local[j] + b.Local[j]
		if joint*rows <= usedRows {
			toA, toB := m.Rand.Beta(fresh[0], fresh[1])
			m.proposed[0][j], m.proposed[1][j] = joint*toA, joint*toB
			continue
		}
		less, v := 0, min(a.Local[j], b.Local[j])/joint
		if b.Local[j] < a.Local[j] {
			less = 1
		}
		more, epsilon, w := 1-less, unseenRows/(joint*rows), v
		if v < epsilon {
			w = epsilon * special.Exp(special.Log(v/epsilon)*old[less]/fresh[less])
			ratio += logCarryJacobian(old[less], fresh[less])
		}
		ratio += logNormaliser + (fresh[less]-old[less])*special.Log(max(v, epsilon)) + (fresh[more]-1)*special.Log(1-w) - (old[more]-1)*special.Log(1-v)
		m.proposed[less][j], m.proposed[more][j] = joint*w, joint*(1-w)
	}
	return ratio
}

// logCarryJacobian is that of step 3, in the log of v.
func logCarryJacobian(old, fresh float64) float64 { return special.Log(old / fresh) }
