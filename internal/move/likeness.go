package move

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
)

// Likeness updates the typical component of a conjugate base measure, and how alike the components are,
// given their rows and not their atoms (Liu 1994). The prior states its steps, at LearnFromRows. Atoms must come next.
type Likeness struct {
	*state.State
	prior   kernel.Conjugate
	moments []*kernel.Moments
}

// NewLikeness needs several dimensions, and a conjugate base measure that learns.
func NewLikeness(s *state.State) Move {
	fit, ok := newFitter(s, s.Lead()).(*conjugate)
	if !ok || len(s.Base.Hyper()) == 0 || s.OneDimensional() {
		return nil
	}
	return &Likeness{State: s, prior: fit.prior}
}

// Step implements Move.
func (m *Likeness) Step() Stats {
	m.Measure()
	m.moments = m.moments[:0]
	for _, c := range m.Components {
		m.moments = append(m.moments, m.Lead().Moments(c))
	}
	m.Spend(state.Factor, m.prior.LearnFromRows(m.moments, &m.Rand))
	return Stats{}
}
