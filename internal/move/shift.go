package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Shift lets each group pass from one component to a like one at once, which with labels would have
// to happen a row at a time. It is an independence sampler (Tierney 1994).
//
//  1. Pick a component, and a partner by how much their densities overlap.
//  2. In each group that has a use for them, propose from the prior how they divide their
//     joint weight, which is mostly very unevenly.
//  3. Accept by the likelihood of that group's rows.
type Shift struct {
	*state.Marginal
	scale, overlaps []float64
}

// usedRows is the least joint weight, in rows of the group, at which step 2 is worth its cost.
const usedRows = 0.3

// NewShift needs groups that differ.
func NewShift(m *state.Marginal) Move {
	if !m.Mixing.GroupsDiffer() {
		return nil
	}
	return &Shift{Marginal: m}
}

// Step implements Move.
func (m *Shift) Step() (stats Stats) {
	if len(m.Active) < 2 {
		return stats
	}
	k, _ := m.Pick(-1, math.Sqrt)
	l := m.pickPartner(k)
	for i, p := range m.Bins.Parts {
		if k != l && (m.Active[k].Local[p.Group]+m.Active[l].Local[p.Group])*m.Sizes[p.Group] > usedRows {
			stats.Add(m.shift(i, m.At(k), m.At(l)))
		}
	}
	return stats
}

// pickPartner looks only at atoms and top-level weights, which the move does not change.
func (m *Shift) pickPartner(k int) int {
	m.Spend(state.Entry, 2*m.Bins.Count*(2+len(m.Active)))
	density := m.Density.Slice(0, m.Bins.Count)
	m.scale, m.overlaps = vec.Resize(m.scale, m.Bins.Count), vec.Resize(m.overlaps, len(m.Active))
	for l, c := range m.Active {
		m.overlaps[l] = c.Weight
	}
	vec.Affine(m.scale, 1e-300, m.overlaps, density)
	vec.Div(m.scale, density.Col(k), m.scale)
	vec.Dots(m.overlaps, m.scale, density)
	for l, c := range m.Active {
		m.overlaps[l] *= m.overlaps[l] * math.Sqrt(c.Weight)
	}
	m.overlaps[k] = 0
	return m.Rand.Categorical(m.overlaps)
}

func (m *Shift) shift(part int, a, b state.Placed) Stats {
	m.Spend(state.Variate, 2)
	group := m.Bins.Parts[part].Group
	joint := a.Local[group] + b.Local[group]
	toA, toB := m.Rand.Beta(m.Process.LocalShape(a.Weight), m.Process.LocalShape(b.Weight))
	// A group that has no use for one of the two, before or after, would gain nothing for the price.
	if unseen := unseenRows / m.Sizes[group]; max(a.Local[group], joint*toA) < unseen || max(b.Local[group], joint*toB) < unseen {
		return Stats{}
	}
	if !m.Rand.Accept(m.Try(part, a.ChangeTo(group, joint*toA), b.ChangeTo(group, joint*toB))) {
		return rejected
	}
	a.Local[group], b.Local[group] = joint*toA, joint*toB
	m.Adopt(part)
	return accepted
}
