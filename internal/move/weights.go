package move

import "github.com/stickbreak/stickbreak/internal/state"

// Weights draws the concentrations and the top-level weights given the counts (Escobar and
// West 1995; Teh and others 2006). Each mixing states its own steps, at Update.
type Weights struct{ *state.State }

// NewWeights applies everywhere.
func NewWeights(s *state.State) Move { return Weights{s} }

// Step implements Move.
func (m Weights) Step() Stats {
	m.Spend(state.Variate, (3+len(m.Components))*(1+m.Groups()))
	m.Process.Update(m.Shares(), &m.Rand)
	return Stats{}
}
