// Package kernel holds the densities of single components and their priors.
//
// A kernel sees points in its own coordinates, which package space converts from
// the user's: logs of the coordinates on the orthant, radians on the circle,
// standardised values in Euclidean space.
package kernel

import (
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An Atom is one component's parameters: Params free coordinates, then the
// constants that Prepare derives from them, Size numbers in all.
type Atom []float64

// A Kernel is a family of densities. It is immutable and safe for concurrent use.
type Kernel interface {
	// Dim is the number of coordinates of a point.
	Dim() int
	// Features is the number of columns that Encode writes for a point.
	Features() int
	// Params is the number of free coordinates of an atom.
	Params() int
	// Size is the length of an atom.
	Size() int
	// Embedding returns the range of features in which a component looks roughly Gaussian.
	// Proposals are built from the mean and covariance of those features.
	Embedding() (first, count int)
	// Encode writes the features of point x.
	Encode(dst, x []float64)
	// Prepare derives the rest of an atom from its free coordinates.
	Prepare(a Atom)
	// LogDensity writes offset plus the log density of each row of features.
	LogDensity(dst []float64, a Atom, features vec.Matrix, offset float64)
	// Draw writes a random point. On the orthant its length is arbitrary.
	Draw(dst []float64, a Atom, r *rng.Rand)
	// Centre writes a typical point of the component, near its mode.
	Centre(dst []float64, a Atom)
}

// An Elliptical kernel gives the shape of a component. Every kernel of several columns is one.
type Elliptical interface {
	// Transport is Draw, with most of its randomness taken from 2 × Dim standard normal scores.
	// So scores that are spread evenly give points that are.
	Transport(dst []float64, a Atom, scores []float64, r *rng.Rand)
	// AddPrecision adds the precision of a Gaussian that resembles the component, in its embedding,
	// to the lower triangle of a row-major matrix.
	AddPrecision(dst []float64, a Atom)
}

// An Interval is a range of one column: of log tan θ on the orthant, where the ends
// may be infinite, of radians on the circle, and of standardised values on the line.
type Interval struct{ Lo, Hi float64 }

// An Integrator is a kernel for one column that gives the probability of intervals.
type Integrator interface {
	// LogMass writes the log probability of each interval. It is quickest when
	// neighbours share their ends.
	LogMass(dst []float64, a Atom, intervals []Interval)
}

// A Prior is the base measure from which atoms are drawn, with the current value
// of any hyperparameters that it learns. It is not safe for concurrent use.
type Prior interface {
	// Clone returns an independent copy.
	Clone() Prior
	// Draw writes a prepared atom.
	Draw(a Atom, r *rng.Rand)
	// Hyper returns the learned hyperparameters, in storage that the prior owns.
	Hyper() []float64
	// SetHyper restores values that Hyper returned.
	SetHyper(h []float64)
	// Learn updates the hyperparameters given the atoms of the occupied components.
	Learn(atoms []Atom, r *rng.Rand)
}

// A Predictor is a prior whose predictive density has a closed form.
type Predictor interface {
	// LogPredictive writes the log density of each row under a new component.
	LogPredictive(dst []float64, features vec.Matrix)
	// DrawScaled writes a prepared atom whose expected density is that too. Unlike the prior's
	// own, such atoms differ only in scale, so a few of them give the probability of a box.
	DrawScaled(a Atom, r *rng.Rand)
}

// A Conjugate prior integrates a component's atom out, given the moments of its rows.
// Those are of the kernel's embedding, which comes first among its features. The methods
// below give densities of the embedding too.
type Conjugate interface {
	Prior
	Predictor
	// LogMarginal returns the log density of the rows as one component.
	LogMarginal(m *Moments) float64
	// Predictive sets s to the density of one more row of the component.
	Predictive(s *Student, m *Moments)
	// DrawPosterior writes a prepared atom drawn given the rows.
	DrawPosterior(a Atom, m *Moments, r *rng.Rand)
	// LearnFromRows updates hyperparameters given each component's rows, and returns how many
	// matrices it factorised. The atoms must then be drawn afresh.
	LearnFromRows(components []*Moments, r *rng.Rand) (factorings int)
}

// Block is the most rows that one call of Score may be given.
const Block = 256

// NewWork returns scratch space for the methods of Smooth.
func NewWork(k Kernel) []float64 {
	p := k.Params() + 1
	return make([]float64, 2*Block+2*p*p+4*p)
}

// A Smooth kernel has derivatives, from which the sampler builds all its proposals.
// They need not be exact: an error costs speed, never correctness.
//
// Its free coordinates are unconstrained, and ordered as the locations, then a log
// variance, then any that set the shape. Every kernel is Smooth or has a Conjugate prior.
type Smooth interface {
	Kernel
	// Locations is the number of location coordinates.
	Locations() int
	// Guess writes free coordinates that match a mean and covariance (row-major,
	// lower triangle) of the embedding.
	Guess(a Atom, mean, cov []float64)
	// Score adds the gradient of the log density of the rows, each weighted by w.
	Score(grad []float64, a Atom, features vec.Matrix, w, work []float64)
	// Information adds n times the Fisher information to a row-major matrix.
	Information(dst []float64, a Atom, n float64, work []float64)
}

// A Funnel is a Smooth kernel that can tell how its spreads widen its locations' posterior.
type Funnel interface {
	// WidthScore adds the gradient of −½ log det of the locations' Fisher information.
	WidthScore(grad []float64, a Atom, work []float64)
}

// A SmoothPrior is the prior of a Smooth kernel.
type SmoothPrior interface {
	Prior
	// LogDensity is normalised, and with respect to the free coordinates.
	LogDensity(a Atom) float64
	// Score adds the gradient of LogDensity, or an approximation.
	Score(grad []float64, a Atom)
	// Curvature adds a positive definite stand-in for minus its Hessian.
	Curvature(dst []float64, a Atom)
}

// A Periodic kernel is unchanged when its one location turns by 2π.
type Periodic interface {
	Periodic()
}

// A Radial kernel is the direction of a random vector, and can draw the length that was lost.
type Radial interface {
	// Lift draws the radius of one point and scales its features by it.
	Lift(features []float64, a Atom, r *rng.Rand)
	// Nudge takes a step along axis i of coordinates that suit lifted points. The change
	// from the free coordinates has Jacobian 1. It does not prepare the atom.
	Nudge(a Atom, i int, step float64)
	// LiftedLogDensity returns the log density of n lifted points from the sums of their features.
	LiftedLogDensity(a Atom, sums []float64, n float64) float64
}

const logTwoPi = 1.8378770664093453
