package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Shift lets a group take up or drop a component at once, which with labels would have to
// happen a row at a time. It is an independence sampler (Tierney 1994). In each group:
//
//  1. Pick two components.
//  2. Propose from the prior how they divide their joint weight, which is mostly very unevenly.
//  3. Accept by the likelihood of the group's rows.
type Shift struct{ *state.Marginal }

// NewShift needs groups that differ.
func NewShift(m *state.Marginal) Move {
	if !m.Mixing.GroupsDiffer() {
		return nil
	}
	return Shift{m}
}

// Step implements Move.
func (m Shift) Step() (stats Stats) {
	if len(m.Active) < 2 {
		return stats
	}
	m.SpendOnEntries(12)
	m.Spend(state.Variate, len(m.Bins.Parts)*(4+len(m.Active)/4))
	for _, p := range m.Bins.Parts {
		k, _ := m.Pick(-1, byWeight)
		l, _ := m.Pick(k, math.Sqrt)
		a, b := m.Active[k], m.Active[l]
		joint := a.Local[p.Group] + b.Local[p.Group]
		logA, logB := m.Rand.LogBeta(m.Process.LocalShape(a.Weight), m.Process.LocalShape(b.Weight))
		newA, newB := joint*math.Exp(logA), joint*math.Exp(logB)
		counts, mix, trial := m.Counts[p.Entry:][:p.N], m.Mix[p.Entry:][:p.N], m.Trial[p.Entry:][:p.N]
		density := m.Density.Slice(p.Bin, p.Bin+p.N)
		copy(trial, mix)
		vec.Axpy(trial, newA-a.Local[p.Group], density.Col(k))
		vec.Axpy(trial, newB-b.Local[p.Group], density.Col(l))
		if stats.Proposed++; m.Rand.Accept(vec.DotLog(counts, trial) - vec.DotLog(counts, mix)) {
			a.Local[p.Group], b.Local[p.Group] = newA, newB
			stats.Accepted++
		}
	}
	m.Remix()
	return stats
}
