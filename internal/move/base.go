package move

import "github.com/stickbreak/stickbreak/internal/state"

// Base draws the base measure's hyperparameters given the occupied components' atoms, as
// in Richardson and Green (1997). Each prior of package kernel states its own steps, at Learn.
type Base struct{ *state.State }

// NewBase needs a base measure that learns.
func NewBase(s *state.State) Move {
	if len(s.Base.Hyper()) == 0 {
		return nil
	}
	return Base{s}
}

// Step implements Move.
func (m Base) Step() Stats {
	m.Spend(state.Atom, 2+len(m.Components))
	m.Base.Learn(m.Atoms(), &m.Rand)
	return Stats{}
}
