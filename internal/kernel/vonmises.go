package kernel

import (
	"errors"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// vonMisesCore is a density proportional to exp(κ cos(θ − μ)), with free
// coordinates μ and −log κ. The two kernels below differ in its normaliser.
type vonMisesCore struct{}

// The layout of an atom.
const (
	vmKappaCos = 2 + iota // κ cos μ
	vmKappaSin
	vmKappa
	vmDirection
	vmLogNorm     // log of the integral of exp(κ (cos(θ − μ) − 1))
	vmMeanSine    // E κ sin(θ − μ)
	vmMeanVersine // E κ (1 − cos(θ − μ))
	vmSize
)

type vonMisesBump float64

func (kappa vonMisesBump) logHeight(sin, _ float64) float64 { return -2 * float64(kappa) * sin * sin }

func (vonMisesCore) Params() int { return 2 }
func (vonMisesCore) Size() int   { return vmSize }

// prepareWhole prepares a for the whole circle.
func (vonMisesCore) prepareWhole(a Atom, direction float64) {
	kappa := special.Exp(-a[1])
	a[vmLogNorm] = logTwoPi + special.LogI0Scaled(kappa)
	if !(kappa < 1e12 && vec.Finite(direction)) { // beyond float64: zero density
		kappa, direction, a[vmLogNorm] = 0, 0, math.Inf(1)
	}
	sin, cos := math.Sincos(direction)
	a[vmKappaCos], a[vmKappaSin], a[vmKappa], a[vmDirection] = kappa*cos, kappa*sin, kappa, direction
	a[vmMeanSine], a[vmMeanVersine] = 0, kappa*(1-special.BesselRatio(kappa))
}

func (vonMisesCore) setNatural(a Atom, p Natural, origin float64) error {
	if len(p.Mu) != 1 || !(p.Kappa >= 0 && p.Kappa < 1e12) {
		return errors.New("mu must be one angle, and kappa between 0 and 1e12")
	}
	a[0], a[1] = p.Mu[0]-origin, -math.Log(max(p.Kappa, 1e-300))
	return nil
}

func (vonMisesCore) LogDensity(dst []float64, a Atom, features vec.Matrix, offset float64) {
	vec.Affine(dst, offset-a[vmKappa]-a[vmLogNorm], a[vmKappaCos:vmKappaSin+1], features)
}

func (vonMisesCore) integrate(a Atom, lo, hi float64) arcIntegral {
	return integrateArc(vonMisesBump(a[vmKappa]), 1/math.Sqrt(a[vmKappa]), lo-a[vmDirection], hi-a[vmDirection])
}

func (k vonMisesCore) LogMass(dst []float64, a Atom, intervals []Interval) {
	for i, span := range intervals {
		dst[i] = k.integrate(a, span.Lo, span.Hi).log() - a[vmLogNorm]
	}
}

// scoreOfSums returns the gradient for n rows from the sums of their features.
func (vonMisesCore) scoreOfSums(a Atom, n, cos, sin float64) [3]float64 {
	return [3]float64{
		a[vmKappaCos]*sin - a[vmKappaSin]*cos - n*a[vmMeanSine],
		n*(a[vmKappa]-a[vmMeanVersine]) - a[vmKappaCos]*cos - a[vmKappaSin]*sin,
	}
}

func (k vonMisesCore) scoreAt(a Atom, cos, sin float64) (float64, [3]float64) {
	return a[vmKappaCos]*cos + a[vmKappaSin]*sin - a[vmKappa] - a[vmLogNorm], k.scoreOfSums(a, 1, cos, sin)
}

func (k vonMisesCore) Score(grad []float64, a Atom, features vec.Matrix, w, work []float64) {
	vec.Dots(work[:2], w, features)
	g := k.scoreOfSums(a, vec.Sum(w), work[0], work[1])
	grad[0] += g[0]
	grad[1] += g[1]
}

// vonMises is the von Mises density on the whole circle.
type vonMises struct {
	circle
	vonMisesCore
}

func (k vonMises) Prepare(a Atom)                      { k.prepareWhole(a, a[0]) }
func (k vonMises) fromNatural(a Atom, p Natural) error { return k.setNatural(a, p, 0) }

func (vonMises) Draw(dst []float64, a Atom, r *rng.Rand) {
	dst[0] = wrap(a[0] + r.VonMises(a[vmKappa]))
}

// Guess inverts the mean resultant length by the approximation of Banerjee and others (2005).
func (vonMises) Guess(a Atom, mean, cov []float64) {
	direction, length, shortfall := resultant(mean, cov)
	a[0], a[1] = direction, math.Log(shortfall/(length*(1+shortfall)))
}

func (k vonMises) Information(dst []float64, a Atom, n float64, _ []float64) {
	addInformation(k, dst, a, n, a[0], a[0]-math.Pi, a[0]+math.Pi)
}

// truncatedVonMises is the von Mises density conditioned on [0, π/2].
type truncatedVonMises struct {
	quadrant
	vonMisesCore
}

func (k truncatedVonMises) fromNatural(a Atom, p Natural) error {
	return k.setNatural(a, p, midQuadrant)
}

func (k truncatedVonMises) Prepare(a Atom) {
	offset := wrap(a[0])
	k.prepareWhole(a, midQuadrant+offset)
	b := vonMisesBump(a[vmKappa])
	atZero := b.logHeight(math.Sincos(a[vmDirection] / 2))
	atRight := b.logHeight(math.Sincos((math.Pi/2 - a[vmDirection]) / 2))
	if math.IsInf(a[vmLogNorm], 0) || math.Abs(offset) < midQuadrant && max(atZero, atRight) < -30 {
		return // nothing is cut off
	}
	t := k.integrate(a, 0, math.Pi/2)
	a[vmLogNorm] = t.log()
	a[vmMeanSine] = special.Exp(atZero-a[vmLogNorm]) - special.Exp(atRight-a[vmLogNorm])
	a[vmMeanVersine] = a[vmKappa] * t.versine / t.mass
}

func (k truncatedVonMises) Draw(dst []float64, a Atom, r *rng.Rand) {
	dst[0] = drawInQuadrant(r,
		func() float64 { return a[vmDirection] + r.VonMises(a[vmKappa]) },
		func(lo, hi float64) float64 { return k.integrate(a, lo, hi).log() - a[vmLogNorm] })
}

func (truncatedVonMises) Guess(a Atom, mean, cov []float64) { a[0], a[1] = mean[0], math.Log(cov[0]) }

func (k truncatedVonMises) Information(dst []float64, a Atom, n float64, _ []float64) {
	addInformation(k, dst, a, n, a[vmDirection], 0, math.Pi/2)
}
