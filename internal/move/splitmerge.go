package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// SplitMerge divides a component's rows in two, or joins those of two components (Jain and
// Neal 2004), by sequential allocation (Dahl and Newcomb 2022). The groups' weights are
// integrated out. A split is:
//
//  1. Pick a component, and two of its rows as anchors.
//  2. Allocate its other rows between the anchors, or give up, as allocation.go describes.
//  3. Divide its weight, and propose an atom for each side from that side's rows.
//  4. Accept by the posterior, and by the chance of the merge that would undo it.
//
// A merge picks a component and an anchor in it, then a partner that suits the anchor.
// It must find the chance that step 2 would have parted their rows as they are.
// Where rows have zeros, either move may also slide the second side, as align.go describes.
type SplitMerge struct {
	*state.State
	// Patience is the number of rows after which an allocation may be given up.
	Patience int64

	fit        fitter
	allocation *allocation
	aligner    *aligner
	chances    []float64
}

// NewSplitMerge needs a mixture.
func NewSplitMerge(s *state.State) Move {
	if !s.Mixing.Mixes() {
		return nil
	}
	fit := newFitter(s, s.Lead())
	return &SplitMerge{State: s, Patience: patience(len(s.Spread)), fit: fit, allocation: newAllocation(s), aligner: newAligner(s, fit)}
}

// Step implements Move.
func (m *SplitMerge) Step() Stats {
	m.fit.survey()
	k := m.Rand.IntN(len(m.Components))
	switch splitting := m.Rand.Float64() < 0.5; {
	case splitting && m.Components[k].Size > 1:
		return m.split(k)
	case !splitting && len(m.Components) > 1:
		return m.merge(k)
	}
	return Stats{}
}

func (m *SplitMerge) split(k int) Stats {
	whole, rows := m.Components[k], m.allocation
	rows.reset()
	rows.add(k)
	rows.pickAnchor()
	rows.pickAnchor()
	a, b := m.NewComponent(), m.NewComponent()
	logAllocation := rows.allocate(a, b, whole.Weight, atRandom, m.Patience)
	if rows.left > 0 {
		m.Release(a, b)
		return rejected
	}
	m.Process.ProposeWeights(&a.Share, &b.Share, whole.Weight, &m.Rand)
	ratio := m.fit.evidence(a, &m.Rand) - m.evidence(whole) - logAllocation
	ratio += m.aligner.align(a, b, false)
	ratio += m.fit.evidence(b, &m.Rand)
	last := len(m.Components)
	m.Components = append(m.Components, b)
	// The chance of the partner can only lower the ratio, so most splits are refused without it.
	margin := m.Rand.Exp() + ratio + m.logSplitOdds(a, b, 1)
	if margin > 0 {
		m.fit.settle(b, &m.Rand)
		margin += math.Log(m.partnerChances(k)[last])
	}
	if !(margin > 0) {
		m.Components = m.Components[:last]
		m.aligner.undo()
		m.Release(a, b)
		return rejected
	}
	m.fit.settle(a, &m.Rand)
	for _, i := range b.Points {
		m.Labels[i] = int32(last)
	}
	m.CellCounts = slices.DeleteFunc(m.CellCounts, func(n state.CellCount) bool { return int(n.Component) == k })
	m.CellCounts = rows.appendCounts(m.CellCounts, k, last)
	m.replace(k, a)
	return accepted
}

func (m *SplitMerge) merge(k int) Stats {
	rows := m.allocation
	rows.reset()
	rows.add(k)
	rows.pickAnchor()
	chances := m.partnerChances(k)
	l := m.Rand.Categorical(chances)
	a, b, whole := m.Components[k], m.Components[l], m.NewComponent()
	whole.Size, whole.Weight = a.Size+b.Size, a.Weight+b.Weight
	copy(whole.Pooled, a.Pooled)
	vec.Axpy(whole.Pooled, 1, b.Pooled)
	// The allocation's chance can only lower the ratio, so most merges are refused without it.
	margin := m.Rand.Exp() - m.evidence(a) - m.evidence(b) - m.logSplitOdds(a, b, chances[l])
	margin += m.aligner.align(a, b, true)
	m.fit.join(whole, a, b)
	margin += m.fit.evidence(whole, &m.Rand)
	if margin > 0 {
		rows.add(l)
		rows.pickAnchor()
		first, second := m.NewComponent(), m.NewComponent()
		margin += rows.allocate(first, second, whole.Weight, int32(l), m.Patience)
		m.Release(first, second)
	}
	if !(margin > 0) {
		m.aligner.undo()
		m.Release(whole)
		return rejected
	}
	for _, i := range b.Points {
		m.Labels[i] = int32(k)
	}
	for i, n := range m.CellCounts {
		if int(n.Component) == l {
			m.CellCounts[i].Component = int32(k)
		}
	}
	b.Weight = 0
	m.fit.settle(whole, &m.Rand)
	m.replace(k, whole)
	return accepted
}

// evidence returns that of a component's present atom. Most steps change nothing, so it is kept.
func (m *SplitMerge) evidence(c *state.Component) float64 {
	if math.IsNaN(c.Evidence) {
		c.Evidence = m.fit.evidence(c, nil)
	}
	return c.Evidence
}

// replace makes c component k, once the rows have their new labels.
func (m *SplitMerge) replace(k int, c *state.Component) {
	m.Release(m.Components[k])
	m.Components[k] = c
	m.Regroup()
}

// partnerChances returns the probability of each component as the partner in a merge
// with component k, which holds the first anchor.
func (m *SplitMerge) partnerChances(k int) []float64 {
	// Densities to a small power favour neighbours without ruling out the next ones,
	// and a share of the choices ignore them.
	const power, blind, logRange = 0.25, 0.1, 600
	anchor := m.allocation.firstAnchor()
	m.chances = vec.Resize(m.chances, len(m.Components))
	for l, c := range m.Components {
		m.chances[l] = min(max(power*m.Lead().LogDensityAt(c.Atom, anchor), -logRange), logRange)
	}
	vec.Exp(m.chances, m.chances)
	m.chances[k] = 0
	sum := vec.Sum(m.chances)
	for l, chance := range m.chances {
		m.chances[l] = (1-blind)*chance/sum + blind/float64(len(m.Components)-1)
	}
	m.chances[k] = 0
	return m.chances
}

// logSplitOdds returns the terms of a split's log acceptance ratio that come from the mixing
// and from the choices. The components are those after it, and b is a's partner by chance.
func (m *SplitMerge) logSplitOdds(a, b *state.Component, chance float64) float64 {
	m.Spend(state.Row, 4*m.Groups())
	k := float64(len(m.Components))
	return m.Process.LogSplitOdds(&a.Share, &b.Share) + math.Log(chance*(k-1)/k) + logAnchorOdds(float64(a.Size), float64(b.Size))
}

// logAnchorOdds compares a merge's chance of picking two anchors, one from each side, with a split's.
func logAnchorOdds(a, b float64) float64 { return math.Log((a + b) * (a + b - 1) / (a * b)) }
