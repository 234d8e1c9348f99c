package move

import "github.com/stickbreak/stickbreak/internal/state"

// Correction makes exact the moves that ran on approximate bins, as in the surrogate
// transition method (Liu 2001). Together they are reversible for the binned posterior.
//
//  1. Find the error of the binned log likelihood, before those moves and after them.
//  2. Accept them all by the change in that error, or else restore the components.
//  3. In warm-up, make the bins finer if too many sweeps are refused.
//
// Step 1 passes over the data, so it draws the labels too.
type Correction struct{ *state.Marginal }

// The bins are refined when the share of recent sweeps that were refused exceeds mostMisses.
// With many groups, finer bins cost far more, and the limit rises by up to moreMisses.
const (
	mostMisses, moreMisses = 0.4, 0.25
	recentSweeps           = 20
)

// NewCorrection needs data that may be binned.
func NewCorrection(m *state.Marginal) Move {
	if !m.OneDimensional() {
		return nil
	}
	return Correction{m}
}

// Step implements Move.
func (m Correction) Step() Stats {
	if m.Bins == nil || m.Bins.Exact {
		return Stats{}
	}
	errorBefore := m.ActiveLogLik(m.Original) - m.OriginalLogLik
	outcome := accepted
	if !m.Rand.Accept(m.Label() - m.BinnedLogLik - errorBefore) {
		m.Active, m.Original, m.Labelled, outcome = m.Original, m.Active, false, rejected
	}
	m.Release(m.Original...)
	m.Original = m.Original[:0]
	if t := &m.Tuning; t.Sweep > 0 {
		if t.Misses += (float64(1-outcome.Accepted) - t.Misses) / recentSweeps; t.Misses > mostMisses+moreMisses*(1-1/float64(m.Groups())) && t.Level < state.MaxLevel {
			t.Level, t.Misses = t.Level+1, 0
		}
	}
	return outcome
}
