package state

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Component is one kernel of the mixture: an atom with its weights and rows.
type Component struct {
	mixing.Share
	Atom kernel.Atom
	// Points lists its points, and Pooled counts its rows at each of the cells' values, over all groups.
	Points []int32
	Pooled []float64
	// Evidence is kept by a sweep's run of splits and merges. It is not-a-number in a new component, and once a Finite has opened.
	Evidence float64
	// Stick is its place among the ordered sticks of the paper's slice sampler.
	Stick int

	// moments are those of its rows while measured is set. Threads that move its rows' true values may clear that at once.
	moments  *kernel.Moments
	measured atomic.Bool
	// dealt is the storage of Points while neighbourhoods deal them.
	dealt []int32
	// logMass caches LogMass, for the atom massAtom.
	logMass, massAtom []float64
}

// NewComponent returns an empty component, whose atom and weights the caller must set.
// Components are recycled so that a sweep allocates nothing.
func (s *State) NewComponent() *Component {
	if len(s.spare) == 0 {
		return &Component{Share: mixing.NewShare(s.Groups()), Atom: make(kernel.Atom, s.Kernel.Size()), Pooled: make([]float64, s.Values.Rows), Evidence: math.NaN()}
	}
	c := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	clear(c.Counts)
	clear(c.Pooled)
	c.SetPoints(nil)
	c.Stick, c.Evidence = 0, math.NaN()
	return c
}

// SetPoints gives a component these points, and counts no other rows in its Size.
func (c *Component) SetPoints(points []int32) {
	c.Points, c.Size = points, int64(len(points))
	c.measured.Store(false)
}

// Release recycles components that are no longer in use.
func (s *State) Release(components ...*Component) { s.spare = append(s.spare, components...) }

// CopyComponent returns an empty component with the atom and weights of c.
func (s *State) CopyComponent(c *Component) *Component {
	twin := s.NewComponent()
	twin.SetAtom(c)
	twin.Weight = c.Weight
	copy(twin.Local, c.Local)
	return twin
}

// SetAtom gives c the atom of another component.
func (c *Component) SetAtom(from *Component) {
	copy(c.Atom, from.Atom)
	c.logMass, c.massAtom = append(c.logMass[:0], from.logMass...), append(c.massAtom[:0], from.massAtom...)
}

// LogMass returns a component's log likelihood of each of the cells' values: the
// probability of an interval, or the density at an exact value.
func (w *Worker) LogMass(c *Component) []float64 {
	if slices.Equal(c.massAtom, c.Atom) {
		return c.logMass
	}
	s, intervals := w.state, len(w.state.Intervals)
	w.Spend(Interval, intervals)
	w.Spend(Density, s.Values.Rows-intervals)
	c.logMass, c.massAtom = vec.Resize(c.logMass, s.Values.Rows), append(c.massAtom[:0], c.Atom...)
	if intervals > 0 {
		s.Kernel.(kernel.Integrator).LogMass(c.logMass[:intervals], c.Atom, s.Intervals)
	}
	if intervals < s.Values.Rows {
		s.Kernel.LogDensity(c.logMass[intervals:], c.Atom, s.Values.Slice(intervals, s.Values.Rows), 0)
	}
	return c.logMass
}
