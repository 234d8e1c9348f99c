package kernel

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Boxed kernel is Gaussian in the coordinates of its points. So within a box, each
// coordinate given the others is a truncated normal.
type Boxed interface {
	Kernel
	// Open sets n to an atom's density.
	Open(n *Normal, a Atom)
	// LogMasses writes the LogMass of each box under an atom, for which it opens n.
	LogMasses(dst []float64, n *Normal, a Atom, b *Boxes)
	// Shift moves an atom along one coordinate, and prepares it.
	Shift(a Atom, coordinate int, by float64)
}

// Sides are a box in a kernel's coordinates, with a Point in it. Only the Wide sides
// are integrated over. The other coordinates are taken to be the Point's.
type Sides struct {
	Lo, Hi, Point []float64
	Wide          []int
	// Endless says that every wide side is the whole line, as for missing cells.
	Endless bool
}

// Clone returns an independent copy.
func (s *Sides) Clone() Sides {
	return Sides{slices.Clone(s.Lo), slices.Clone(s.Hi), slices.Clone(s.Point), slices.Clone(s.Wide), s.Endless}
}

// A Normal is an atom of a Boxed kernel, as a function of a point's coordinates. On the
// orthant it is the density of the log ratios, which does not change with the point's length.
type Normal struct {
	mean, precision []float64
	logConstant     float64
	// Given the other coordinates, the wide ones have the mean centre, and a precision with this Cholesky factor.
	centre, factor    []float64
	gap, inverse, cov []float64
}

func (k gaussian) Open(n *Normal, a Atom) {
	dim := k.Dim()
	n.mean, n.gap, n.centre = vec.Resize(n.mean, dim), vec.Resize(n.gap, dim), vec.Resize(n.centre, dim)
	for _, matrix := range [...]*[]float64{&n.precision, &n.factor, &n.inverse, &n.cov} {
		*matrix = vec.Resize(*matrix, dim*dim)
		clear(*matrix)
	}
	k.Centre(n.mean, a)
	n.logConstant = a[k.Params()]
	tri.AddGram(n.cov, k.factor(a), k.d)
	for i := range k.d {
		for j := range k.d {
			p, row, column := n.cov[max(i, j)*k.d+min(i, j)], k.reference+i, k.reference+j
			n.precision[row*dim+column] = p
			if i < k.ratios() { // raising the reference lowers every ratio
				n.precision[column], n.precision[column*dim] = n.precision[column]-p, n.precision[column]-p
			}
		}
	}
	n.precision[0] -= vec.Sum(n.precision[1:][:k.ratios()])
}

func (k gaussian) Shift(a Atom, coordinate int, by float64) {
	for i := range k.d {
		if coordinate < k.reference && i < k.ratios() {
			a[i] -= by
		} else if coordinate == k.reference+i {
			a[i] += by
		}
	}
	k.Prepare(a)
}

// Widen multiplies every standard deviation, and moves the mean to centre unless that is nil. It does not renormalise.
func (n *Normal) Widen(times float64, centre []float64) {
	for i := range n.precision {
		n.precision[i] /= times * times
	}
	copy(n.mean, centre)
}

// Conditional returns the mean and standard deviation of one coordinate, given the point's others.
func (n *Normal) Conditional(point []float64, coordinate int) (mean, sd float64) {
	curvature := n.precision[coordinate*(len(point)+1)]
	return point[coordinate] - n.slope(point, coordinate)/curvature, 1 / math.Sqrt(curvature)
}

// Along returns the mean and standard deviation of a shift that is added to each of some coordinates of a point.
func (n *Normal) Along(point []float64, coordinates []int) (mean, sd float64) {
	var slope, curvature float64
	for _, c := range coordinates {
		slope += n.slope(point, c)
		for _, other := range coordinates {
			curvature += n.precision[c*len(point)+other]
		}
	}
	return -slope / curvature, 1 / math.Sqrt(curvature)
}

// slope returns that of minus the log density, along one coordinate.
func (n *Normal) slope(point []float64, coordinate int) (slope float64) {
	row, mean := n.precision[coordinate*len(point):][:len(point)], n.mean[:len(point)]
	for i, x := range point {
		slope += row[i] * (x - mean[i])
	}
	return slope
}

// squared returns the squared distance of a point from the mean.
func (n *Normal) squared(point []float64) (squared float64) {
	dim := len(n.mean)
	gap := n.gap[:dim]
	for i, x := range point[:dim] {
		gap[i] = x - n.mean[i]
	}
	for i, u := range gap {
		row, sum := n.precision[i*dim:][:i+1], 0.0
		for j, v := range gap[:i] {
			sum += row[j] * v
		}
		squared += u * (2*sum + row[i]*u)
	}
	return squared
}

// condition takes the Point's squared distance. It sets centre and factor, and returns the log density of the other coordinates.
func (n *Normal) condition(s *Sides, squared float64) float64 {
	dim, m := len(n.mean), len(s.Wide)
	centre := n.centre[:m]
	for i, c := range s.Wide {
		centre[i] = n.slope(s.Point, c)
		for j, other := range s.Wide[:i+1] {
			n.factor[i*m+j] = n.precision[c*dim+other]
		}
	}
	if !tri.Cholesky(n.factor, m) {
		return math.Inf(-1)
	}
	tri.Solve(centre, n.factor)
	for _, z := range centre {
		squared -= z * z
	}
	tri.SolveT(centre, n.factor)
	for i, c := range s.Wide {
		centre[i] = s.Point[c] - centre[i]
	}
	return n.logConstant - (max(squared, 0)-float64(m)*logTwoPi)/2 - tri.LogDet(n.factor, m)
}

// LogMass returns the log of the density's integral over the wide sides. That is exact for one side.
// With more, it truncates one at a time and takes what is left as normal (Mendell and Elston 1974).
// It may return −∞ for a result below least.
func (n *Normal) LogMass(s *Sides, least float64) float64 {
	return n.logMass(s, n.squared(s.Point), least)
}

func (n *Normal) logMass(s *Sides, squared, least float64) float64 {
	if s.Endless && len(s.Wide) == 1 { // the commonest gap needs no factor
		slope, curvature := n.slope(s.Point, s.Wide[0]), n.precision[s.Wide[0]*(len(s.Point)+1)]
		return n.logConstant - (max(squared-slope*slope/curvature, 0)-logTwoPi+special.Log(curvature))/2
	}
	sum, m := n.condition(s, squared), len(s.Wide)
	if !(sum > least) {
		return math.Inf(-1)
	}
	if s.Endless {
		return sum
	}
	tri.Invert(n.inverse, n.factor, m)
	clear(n.cov[:m*m])
	tri.AddGram(n.cov, n.inverse, m)
	for i, c := range s.Wide {
		sd := math.Sqrt(n.cov[i*m+i])
		lo, hi := (s.Lo[c]-n.centre[i])/sd, (s.Hi[c]-n.centre[i])/sd
		logMass := logNormalMass(lo, hi, (s.Hi[c]-s.Lo[c])/sd)
		if sum += logMass; !(sum > least) {
			return math.Inf(-1)
		}
		if i == m-1 {
			break
		}
		mean, variance := truncatedMoments(lo, hi, logMass)
		for j := i + 1; j < m; j++ {
			n.centre[j] += n.cov[j*m+i] / sd * mean
			for l := i + 1; l <= j; l++ {
				n.cov[j*m+l] -= n.cov[j*m+i] * n.cov[l*m+i] / (sd * sd) * (1 - variance)
			}
		}
	}
	return sum
}

// truncatedMoments are those of a standard normal within an interval that has the given log probability.
func truncatedMoments(lo, hi, logMass float64) (mean, variance float64) {
	atLo, atHi := special.Exp(-(lo*lo+logTwoPi)/2-logMass), special.Exp(-(hi*hi+logTwoPi)/2-logMass)
	mean = min(max(atLo-atHi, lo), hi) // rounding error grows in a far tail
	return mean, min(max(1+lo*atLo-hi*atHi-mean*mean, 0), 1)
}

// Weigh returns the log ratio of the density at the Point to that of a proposal for its wide
// coordinates, first drawing those if r is not nil. The proposal takes them in turn, each
// from its normal given the earlier ones, truncated to its side (Geweke, Hajivassiliou and Keane).
func (n *Normal) Weigh(s *Sides, r *rng.Rand) float64 {
	logMarginal, logMasses, _ := n.takeInTurn(s, r)
	return logMarginal + logMasses
}

// Propose is Weigh, but returns the log density of the proposal.
func (n *Normal) Propose(s *Sides, r *rng.Rand) float64 {
	_, logMasses, logConditionals := n.takeInTurn(s, r)
	return logConditionals - logMasses
}

func (n *Normal) takeInTurn(s *Sides, r *rng.Rand) (logMarginal, logMasses, logConditionals float64) {
	m := len(s.Wide)
	if logMarginal = n.condition(s, n.squared(s.Point)); math.IsInf(logMarginal, -1) {
		return logMarginal, math.NaN(), math.NaN()
	}
	for i := m - 1; i >= 0; i-- {
		c, mean, sd := s.Wide[i], n.centre[i], 1/n.factor[i*m+i]
		for j := i + 1; j < m; j++ {
			mean -= sd * n.factor[j*m+i] * (s.Point[s.Wide[j]] - n.centre[j])
		}
		if r != nil {
			s.Draw(c, mean, sd, r)
		}
		z := (s.Point[c] - mean) / sd
		if logConditionals -= (z*z + logTwoPi) / 2; !s.Endless {
			logMasses += logNormalMass((s.Lo[c]-mean)/sd, (s.Hi[c]-mean)/sd, (s.Hi[c]-s.Lo[c])/sd)
		}
	}
	return logMarginal, logMasses, logConditionals + tri.LogDet(n.factor, m)
}

// Redraw moves the Point on the wide sides, and leaves its distribution within them as it was. It draws
// endless sides together, and others one at a time. It changes only spare, so that threads can share n.
func (n *Normal) Redraw(s *Sides, spare *Normal, r *rng.Rand) {
	if m := len(s.Wide); s.Endless && m > 1 {
		spare.mean, spare.precision = n.mean, n.precision
		spare.centre, spare.factor = vec.Resize(spare.centre, m), vec.Resize(spare.factor, m*m)
		if math.IsInf(spare.condition(s, 0), -1) {
			return
		}
		noise := vec.Resize(spare.gap, m)
		for i := range noise {
			noise[i] = r.Normal()
		}
		tri.SolveT(noise, spare.factor)
		for i, c := range s.Wide {
			s.Point[c] = spare.centre[i] + noise[i]
		}
		spare.gap = noise
		return
	}
	for _, side := range s.Wide {
		mean, sd := n.Conditional(s.Point, side)
		s.Draw(side, mean, sd, r)
	}
}

// Draw gives the Point one coordinate from a normal, truncated to that side.
func (s *Sides) Draw(coordinate int, mean, sd float64, r *rng.Rand) {
	if x := mean + sd*r.TruncatedNormal((s.Lo[coordinate]-mean)/sd, (s.Hi[coordinate]-mean)/sd); vec.Finite(x) {
		s.Point[coordinate] = x
	}
}
