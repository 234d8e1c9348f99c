package model

import (
	"context"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Box is scratch space for placing a point in one observation's rounding box.
type Box struct {
	// Value and Step are the observation's, in the user's units.
	Value, Step []float64
	// T is a place in the box, as the log of the fraction of each side.
	T []float64
	// X is that place in the kernel's coordinates, with any covariates, and Features is the kernel's encoding of X.
	X, Features []float64
	// Sides are set by Open.
	Sides kernel.Sides
}

// NewBox returns a box for the observations, with room for so many features.
func NewBox(obs *space.Observations, features int) Box {
	columns := func() []float64 { return make([]float64, len(obs.Columns)) }
	sides := func() []float64 { return make([]float64, len(obs.Columns)+len(obs.Covariates())) }
	return Box{
		Value: columns(), Step: columns(), T: columns(), X: make([]float64, obs.JointDim()), Features: make([]float64, features),
		Sides: kernel.Sides{Lo: sides(), Hi: sides(), Point: sides()},
	}
}

// Load reads observation i, and reports whether it is rounded or has a gap.
func (b *Box) Load(obs *space.Observations, i int) bool {
	obs.At(b.Value, b.Step, i)
	obs.CovariatesAt(b.X[obs.Dim():], i)
	return !b.Exact()
}

// Exact reports whether the box is a single point.
func (b *Box) Exact() bool {
	return !slices.ContainsFunc(b.Step, func(step float64) bool { return step != 0 })
}

// Scatter writes a random place in the box from which to start. A missing cell keeps to the middle half of
// its side, which may be endless. If all began at one place, a spike of a component could hold them there.
func (b *Box) Scatter(t []float64, r *rng.Rand) {
	for side, step := range b.Step {
		if t[side] = -r.Exp(); step == space.Missing {
			t[side] = math.Log(0.25 + r.Float64()/2)
		}
	}
}

// Centre sets X to the middle of the box, and returns the log Jacobian there.
func (b *Box) Centre(obs *space.Observations) float64 {
	vec.Fill(b.T, -math.Ln2)
	logJacobian := obs.Place(b.X, b.Value, b.Step, b.T)
	for _, step := range b.Step {
		if step != 0 {
			logJacobian += math.Ln2 // Place's weight is per unit of t
		}
	}
	return logJacobian
}

// Touches reports whether the given side of the box reaches an end of the support.
func (b *Box) Touches(obs *space.Observations, side int) bool {
	return obs.Touches(b.Value[side], b.Step[side])
}

// OnBoundary reports whether any side does.
func (b *Box) OnBoundary(obs *space.Observations) bool {
	for side := range b.Step {
		if b.Touches(obs, side) {
			return true
		}
	}
	return false
}

// Centres returns the first n observations in the kernel's coordinates, each at the middle of its
// box if it is rounded, with the log Jacobian there. Those in a heap have no count.
func Centres(ctx context.Context, obs *space.Observations, n int) (kernel.Sample, []float64) {
	b := NewBox(obs, 0)
	s := kernel.Sample{Points: vec.NewMatrix(n, obs.JointDim()), Counts: make([]float64, n), Exact: make([]bool, n), Stop: ctx}
	logJacobians := make([]float64, n)
	for i := range n {
		halt.Every(ctx, i)
		s.Exact[i], s.Counts[i] = !b.Load(obs, i) && obs.HeapOf(i) < 0, float64(obs.SmoothCount(i))
		logJacobians[i] = b.Centre(obs)
		s.Points.SetRow(i, b.X)
	}
	if obs.Given != nil || obs.HasGaps() {
		s.ExactIn = exactCells(obs, n)
	}
	for c := 0; c < len(obs.Steps) && obs.Kind == space.Values; c++ {
		finest := math.Inf(1)
		for _, step := range obs.Steps[c] {
			if !space.IsGap(step) {
				finest = min(finest, step)
			}
		}
		s.Steps = append(s.Steps, finest/obs.Scale[c])
	}
	if s.Steps != nil {
		s.Steps = append(s.Steps, make([]float64, len(obs.Covariates()))...)
	}
	return s, logJacobians
}

// exactCells marks, for each coordinate that is a measurement or a covariate, which of the first n observations have it exactly.
func exactCells(obs *space.Observations, n int) [][]bool {
	exact := slices.Repeat([][]bool{slices.Repeat([]bool{true}, n)}, obs.JointDim())
	for c := 0; c < len(obs.Columns) && obs.Kind == space.Values; c++ {
		exact[c] = make([]bool, n)
		for i := range n {
			exact[c][i] = obs.Step(c, i) == 0 && obs.HeapOf(i) < 0
		}
	}
	return exact
}

// Place sets b's features to those at t in its box, and returns the log of the factor
// that turns the kernel's density there into a density of t.
func (m *Model) Place(b *Box, t []float64) float64 {
	logWeight := m.Obs.Place(b.X, b.Value, b.Step, t)
	m.Kernel.Encode(b.Features, b.X)
	return logWeight
}
