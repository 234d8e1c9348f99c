// Package state holds what a Markov chain knows of the posterior, and evaluates its
// likelihood. It makes no move. A sweep sees it in three forms, each built on the one before:
//
//	State     the occupied components, and a label for every row
//	Finite    the components above a threshold of weight, whose rows may change labels
//	Marginal  those components' densities at the data, with the labels summed out
package state

import (
	"context"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A State is one chain's values of the model's unknowns. It is not safe for concurrent use.
type State struct {
	*Data
	Rand rng.Rand
	// Stop, if not nil, abandons the chain when it is done, as package halt describes.
	Stop context.Context

	// Base is the base measure, with its current hyperparameters.
	Base    kernel.Prior
	Process mixing.Process
	// Components lists the occupied components. Labels, one for each point, and CellCounts index it.
	Components []*Component
	Labels     []int32
	CellCounts []CellCount
	// Rows counts each cell's. They vary only in a Tangle.
	Rows []int64
	// Chances holds each group's chances of the Ways. Steps is nil unless there are Doubts, and is then like Latent.
	Chances, Steps []float64
	// Latent holds each rounded point's place in its box, as model.Box's T. Features
	// are the points' at those places.
	Latent   []float64
	Features vec.Matrix
	// LogLik is the log likelihood that the last sweep found, in the kernel's measure.
	LogLik float64
	Tuning Tuning

	team     team
	grouping grouping
	census   census
	pass     pass
	spare    []*Component
	shares   []*mixing.Share
	atoms    []kernel.Atom
	normal   kernel.Normal
}

// Tuning holds the settings that moves adapt during warm-up.
type Tuning struct {
	// Sweep counts the sweeps from 1 while settings may change, and is 0 once they are frozen.
	Sweep int
	// Components is a running mean of their number.
	Components float64
	// LogStep is the log of the trajectories' mean step size.
	LogStep float64
	// Apart is a running mean of how sure the rows' labels are, from 0 to 1.
	Apart float64
	// Level says how finely a Marginal bins the data. Misses is a running share of the
	// sweeps in which the exact likelihood refused the moves made on those bins.
	Level  int
	Misses float64
}

// New returns a state with no components.
func New(d *Data) *State {
	s := &State{
		Data: d, Base: d.Prior.Clone(), Process: d.Mixing.Start(d.Sizes),
		Labels: make([]int32, d.Points()), Latent: make([]float64, len(d.Rounded)*len(d.Obs.Columns)), Features: d.centres,
	}
	s.SetThreads(1)
	for _, cell := range d.Cells {
		s.Rows = append(s.Rows, cell.Count)
	}
	for i := 0; i < len(d.Rounded) && len(d.Doubts) > 0; i++ {
		b := &s.Lead().Box
		b.Load(d.Obs, int(d.Source[d.Rounded[i]]))
		s.Steps = append(s.Steps, b.Step...)
	}
	return s
}

// Shares lists the components' shares, until the next call.
func (s *State) Shares() []*mixing.Share {
	s.shares = s.shares[:0]
	for _, c := range s.Components {
		s.shares = append(s.shares, &c.Share)
	}
	return s.shares
}

// Atoms lists the components' atoms, until the next call.
func (s *State) Atoms() []kernel.Atom {
	s.atoms = s.atoms[:0]
	for _, c := range s.Components {
		s.atoms = append(s.atoms, c.Atom)
	}
	return s.atoms
}

// Appeal returns the prior weight with which a row of a group joins a component, the groups' weights being integrated out.
func (s *State) Appeal(c *Component, group int) float64 {
	return float64(c.Counts[group]) + s.Process.LocalShape(c.Weight)
}

// LatentOf returns the place of the i-th of the Rounded points.
func (s *State) LatentOf(i int) []float64 {
	n := len(s.Obs.Columns)
	return s.Latent[i*n:][:n]
}

// LoadRounded reads the box of the i-th of the Rounded points.
func (s *State) LoadRounded(b *model.Box, i int) {
	if b.Load(s.Obs, int(s.Source[s.Rounded[i]])); s.Steps != nil {
		copy(b.Step, s.Steps[i*len(b.Step):])
	}
}

// Settle moves the i-th of the Rounded points to the point of the worker's open box.
func (w *Worker) Settle(i int) {
	s, t := w.state, w.state.LatentOf(i)
	w.Box.Close(&s.Obs.Space, t)
	w.Spend(Variate, 1+len(t))
	s.Place(&w.Box, t)
	s.SetFeatures(int(s.Rounded[i]), w.Box.Features)
}

// SetFeatures gives a point the features of a new true value.
func (s *State) SetFeatures(point int, features []float64) {
	s.Features.SetRow(point, features)
	if c := s.Components[s.Labels[point]]; c.measured.Load() {
		c.measured.Store(false)
	}
}

// ScatterLatents starts the latent values at random.
func (s *State) ScatterLatents() {
	for i := range s.Rounded {
		halt.Every(s.Stop, i)
		s.LoadRounded(&s.Lead().Box, i)
		s.Lead().Box.Scatter(s.LatentOf(i), &s.Rand)
	}
	s.PlaceLatents()
}

// PlaceLatents gives the state its own Features, which follow Latent.
func (s *State) PlaceLatents() {
	if len(s.Rounded) == 0 {
		return
	}
	s.Features = vec.NewMatrix(s.Points(), s.Kernel.Features())
	b, next := &s.Lead().Box, 0
	for point := range s.Source {
		halt.Every(s.Stop, point)
		s.centres.Row(b.Features, point)
		if next < len(s.Rounded) && int(s.Rounded[next]) == point {
			s.LoadRounded(b, next)
			s.Place(b, s.LatentOf(next))
			next++
		}
		s.Features.SetRow(point, b.Features)
	}
}
