package move

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Atoms redraws each component's atom given its rows. Under a conjugate prior it draws from
// the exact posterior. Otherwise it is an independence sampler (Tierney 1994):
//
//  1. Fit a Student t to the posterior at its mode, as laplace.go describes.
//  2. Propose an atom from it.
//  3. Accept by the ratio of posterior to proposal, at the new atom and the old.
type Atoms struct {
	*state.State
	fitters []fitter // by worker
	bySize  []*state.Component
	stats   tally
}

// Where the rows are summed up in bins, a trajectory moves the atom of many for far less. So beyond
// manyRows, the chance that an atom is redrawn falls in proportion, down to leastRedrawn.
const (
	manyRows     = 1000
	leastRedrawn = 0.1
)

// NewAtoms applies everywhere.
func NewAtoms(s *state.State) Move { return &Atoms{State: s} }

// Step implements Move. Given the labels the atoms are independent, so threads share them.
func (m *Atoms) Step() Stats {
	for len(m.fitters) < len(m.Workers()) {
		m.fitters = append(m.fitters, newFitter(m.State, m.Workers()[len(m.fitters)]))
	}
	m.fitters[0].survey()
	// Threads finish together if they take the largest first.
	m.bySize = append(m.bySize[:0], m.Components...)
	slices.SortStableFunc(m.bySize, func(a, b *state.Component) int { return cmp.Compare(b.Size, a.Size) })
	m.stats = vec.Resize(m.stats, len(m.bySize))
	m.RunRandom(m, len(m.bySize))
	return m.stats.sum()
}

// Do moves one atom.
func (m *Atoms) Do(w *state.Worker, task int) {
	c := m.bySize[task]
	if m.stats[task] = (Stats{}); !m.CanPool() || w.Rand.Float64() < max(manyRows/float64(c.Size), leastRedrawn) {
		m.stats[task] = m.fitters[w.Index].update(c, &w.Rand)
	}
}
