package move

import "github.com/stickbreak/stickbreak/internal/state"

// SumOut forgets the labels of the active components' rows, and finds those components'
// densities. Where many rows lie in overlapping components, labels and parameters pin each
// other. The moves that follow it are free of that, as in a collapsed Gibbs sampler (Liu 1994).
type SumOut struct{ *state.Marginal }

// NewSumOut applies everywhere.
func NewSumOut(m *state.Marginal) Move { return SumOut{m} }

// Step implements Move.
func (m SumOut) Step() Stats {
	m.SumOut()
	return Stats{}
}
