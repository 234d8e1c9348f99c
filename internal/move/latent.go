package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Latent moves the true value behind each rounded point, as data augmentation (Tanner and
// Wong 1987). Given its atom, the value follows the kernel's density within its box. A place
// in the box is t, the log of the fraction of each side. For each point:
//
//  1. Sometimes propose a place evenly on the sides that do not touch the boundary.
//  2. On each side that does, walk on log(−t). Such a side may hold almost all its mass
//     at fractions that only logs can express.
type Latent struct {
	*state.State
	stats tally
}

const (
	// interiorChance is how often step 1 is taken. The density is nearly flat across those
	// sides, so the rest of the chain hardly waits for them.
	interiorChance = 0.2
	// boundaryStep is the standard deviation of step 2. There −t is about exponential, whatever the atom.
	boundaryStep = 1.8
)

// NewLatent needs rounded points.
func NewLatent(s *state.State) Move {
	if len(s.Rounded) == 0 {
		return nil
	}
	return &Latent{State: s}
}

// Step implements Move.
func (m *Latent) Step() Stats {
	m.stats = vec.Resize(m.stats, state.Chunks(len(m.Rounded)))
	m.RunRandom(m, len(m.stats))
	return m.stats.sum()
}

// Do moves one chunk of the points.
func (m *Latent) Do(w *state.Worker, chunk int) {
	var stats Stats
	b := &w.Box
	lo, hi := state.ChunkRange(chunk, len(m.Rounded))
	w.Spend(state.Row, hi-lo)
	for i := lo; i < hi; i++ {
		inside := w.Rand.Float64() < interiorChance
		if !inside && !m.OnBoundary[i] {
			continue
		}
		point, t := int(m.Rounded[i]), m.LatentOf(i)
		b.Load(m.Obs, int(m.Source[point]))
		current := m.logTarget(w, point, t)
		try := func(logProposalOdds float64) {
			stats.Proposed++
			if proposed := m.logTarget(w, point, b.T); w.Rand.Accept(proposed - current + logProposalOdds) {
				stats.Accepted, current = stats.Accepted+1, proposed
				copy(t, b.T)
				m.Features.SetRow(point, b.Features)
			}
		}
		if inside {
			try(m.proposeInterior(w, t))
		}
		for side := range t {
			if b.Touches(m.Obs, side) {
				try(proposeAtBoundary(w, t, side))
			}
		}
	}
	m.stats[chunk] = stats
}

// proposeInterior puts a proposal in the worker's box, and returns the log odds of the reverse one against it.
func (m *Latent) proposeInterior(w *state.Worker, t []float64) (logOdds float64) {
	b := &w.Box
	copy(b.T, t)
	for side, step := range b.Step {
		if step > 0 && !b.Touches(m.Obs, side) {
			b.T[side] = -w.Rand.Exp()
			logOdds += t[side] - b.T[side]
		}
	}
	return logOdds
}

// proposeAtBoundary does the same for one side that touches the boundary.
func proposeAtBoundary(w *state.Worker, t []float64, side int) (logOdds float64) {
	logOdds = boundaryStep * w.Rand.Normal()
	copy(w.Box.T, t)
	w.Box.T[side] *= math.Exp(logOdds)
	return logOdds
}

func (m *Latent) logTarget(w *state.Worker, point int, t []float64) float64 {
	w.Spend(state.Variate, 1+len(t))
	logWeight := m.Place(&w.Box, t)
	return logWeight + w.LogDensityAt(m.Components[m.Labels[point]].Atom, w.Box.Features)
}
