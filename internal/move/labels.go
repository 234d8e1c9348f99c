package move

import "github.com/stickbreak/stickbreak/internal/state"

// Labels is the last step of a blocked Gibbs sampler (Ishwaran and James 2001).
//
//  1. Label each row of an active component afresh, among the active components.
//  2. Return the frozen components to the mixture, and drop those that hold no row.
type Labels struct{ *state.Marginal }

// NewLabels applies everywhere.
func NewLabels(m *state.Marginal) Move { return Labels{m} }

// Step implements Move.
func (m Labels) Step() Stats {
	if !m.Labelled {
		m.Label()
	}
	m.Close()
	return Stats{}
}
