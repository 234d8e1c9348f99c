package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// SumOut forgets the labels of the active components' rows, and finds those components'
// densities. Where many rows lie in overlapping components, labels and parameters pin each
// other. The moves that follow it are free of that, as in a collapsed Gibbs sampler (Liu 1994).
// In warm-up it also measures that overlap.
type SumOut struct{ *state.Marginal }

// overlapGain is the weight of the latest step in the running mean of Apart.
const overlapGain = 0.1

// NewSumOut applies everywhere.
func NewSumOut(m *state.Marginal) Move { return SumOut{m} }

// Step implements Move.
func (m SumOut) Step() Stats {
	if m.SumOut(); m.Tuning.Sweep > 0 && m.Bins != nil && m.Bins.Exact {
		m.noteOverlap()
	}
	return Stats{}
}

// noteOverlap tunes Apart by the chance that a row, labelled twice, has the same label both times.
func (m SumOut) noteOverlap() {
	same := 0.0
	for _, p := range m.Bins.Parts {
		for k, c := range m.Active {
			shares := m.Trial[:p.N]
			vec.Scale(shares, c.Local[p.Group], m.Density.Col(k)[p.Bin:])
			vec.Div(shares, shares, m.Mix[p.Entry:])
			vec.Mul(shares, shares, shares)
			same += vec.Dot(shares, m.Counts[p.Entry:])
		}
	}
	if same /= vec.Sum(m.Counts); !math.IsNaN(same) {
		m.Tuning.Apart += (same - m.Tuning.Apart) * overlapGain
	}
}
