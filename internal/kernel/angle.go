package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// circle is embedded by kernels for one angle anywhere on the circle. Their free
// coordinates start with the direction and a log variance. The features are cos θ and sin θ.
type circle struct{}

func (circle) Dim() int                     { return 1 }
func (circle) Features() int                { return 2 }
func (circle) Locations() int               { return 1 }
func (circle) Embedding() (int, int)        { return 0, 2 }
func (circle) Periodic()                    {}
func (circle) Encode(dst, x []float64)      { dst[1], dst[0] = math.Sincos(x[0]) }
func (circle) Centre(dst []float64, a Atom) { dst[0] = wrap(a[0]) }

// wrap reduces an angle to [−π, π].
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }

// resultant returns the direction and length of a mean of unit vectors, the length
// corrected to agree with cov, which may have been widened by a prior.
func resultant(mean, cov []float64) (direction, length, shortfall float64) {
	squared := mean[0]*mean[0] + mean[1]*mean[1]
	spread := cov[0] + cov[3]
	shortfall = spread / (spread + squared) // 1 − length², without cancellation
	return math.Atan2(mean[1], mean[0]), max(math.Sqrt(1-shortfall), 0.01), shortfall
}

func (circle) measure(s Sample, b Base) Measures {
	var x, y, n float64
	for i, theta := range s.Points.Col(0) {
		sin, cos := math.Sincos(theta)
		x, y, n = x+s.Counts[i]*cos, y+s.Counts[i]*sin, n+s.Counts[i]
	}
	variance := min(max(-2*math.Log(math.Hypot(x, y)/n), 1e-14), b.Scaled.MaxCircleSpread)
	// Gaps are measured about the centre, so that it does not matter where zero lies.
	centre, offsets := math.Atan2(y, x), make([]float64, s.Points.Rows)
	for i, theta := range s.Points.Col(0) {
		offsets[i] = wrap(theta - centre)
	}
	return b.Scaled.measures([]float64{centre}, []float64{variance}, min(variance, b.Scaled.MaxCircleVariance), s.tieScatter(offsets, b.Ties))
}

// quadrant is embedded by kernels for one angle in [0, π/2]. Their direction is
// measured from π/4, and so is θ in a third feature.
type quadrant struct{}

const midQuadrant = math.Pi / 4

func (quadrant) Dim() int              { return 1 }
func (quadrant) Features() int         { return 3 }
func (quadrant) Locations() int        { return 1 }
func (quadrant) Embedding() (int, int) { return 2, 1 }

func (quadrant) Encode(dst, x []float64) {
	dst[1], dst[0] = math.Sincos(x[0])
	dst[2] = x[0] - midQuadrant
}

func (quadrant) Centre(dst []float64, a Atom) {
	edge := midQuadrant - 1e-3*min(special.Exp(a[1]), 1) // just inside, on the component's own scale
	dst[0] = midQuadrant + min(max(wrap(a[0]), -edge), edge)
}

func (quadrant) measure(s Sample, b Base) Measures {
	mean, variance := s.spread(s.Points.Col(0))
	return b.Scaled.measures([]float64{midQuadrant, mean}, []float64{variance / 2, variance / 2}, variance, s.tieScatter(s.Points.Col(0), b.Ties))
}

// drawInQuadrant draws from a kernel truncated to [0, π/2]: by rejection from the
// whole circle, or, where that keeps failing, by inverting the distribution function.
func drawInQuadrant(r *rng.Rand, whole func() float64, logMass func(lo, hi float64) float64) float64 {
	for range 30 {
		if theta := wrap(whole()); theta > 0 && theta < math.Pi/2 {
			return theta
		}
	}
	lo, hi, target, belowLo := 0.0, math.Pi/2, -r.Exp(), math.Inf(-1)
	for range 45 {
		mid := (lo + hi) / 2
		if below := special.LogAddExp(belowLo, logMass(lo, mid)); below < target {
			lo, belowLo = mid, below
		} else {
			hi = mid
		}
	}
	return (lo + hi) / 2
}

// A scorer gives the log density at one angle and its gradient in the free coordinates.
type scorer interface {
	Params() int
	scoreAt(a Atom, cos, sin float64) (logDensity float64, grad [3]float64)
}

// addInformation adds n times the covariance of the score, by a coarse rule over
// the part of [lo, hi] where the density is not negligible.
func addInformation[K scorer](k K, dst []float64, a Atom, n, mode, lo, hi float64) {
	const nodes = 16
	sd, near := special.Exp(a[1]/2), min(max(mode, lo), hi)
	outside := math.Abs(mode - near)
	reach := math.Hypot(4.5*sd, outside) - outside
	lo, hi = max(lo, near-reach), min(hi, near+reach)
	var outer [3][3]float64
	total := 0.0
	for i := range nodes {
		sin, cos := math.Sincos(lo + (hi-lo)*(float64(i)+0.5)/nodes)
		logDensity, g := k.scoreAt(a, cos, sin)
		w := special.Exp(logDensity)
		total += w
		for j, u := range g {
			for l, v := range g {
				outer[j][l] += w * u * v
			}
		}
	}
	p := k.Params()
	for j := range p {
		for l := range p {
			dst[j*p+l] += n * outer[j][l] / total
		}
	}
}
