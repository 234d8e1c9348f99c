package kernel

import (
	"errors"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// projectedNormalCore is the angle of N(μ, diag(1, 1/λ)). Stretching the second axis
// by √λ makes the normal round, with mean ν. If the stretched direction of θ has
// length d, and ν lies t along it and r across it, the density is
//
//	√λ / d² × φ(r) × (φ(t) + t Φ(t))
//
// a form that neither overflows nor cancels. The free coordinates are the direction
// of μ, the log of the angle's approximate variance and, if it is not fixed at 1, log λ.
type projectedNormalCore struct{}

// The layout of an atom.
const (
	pnMeanX = 3 + iota // ν
	pnMeanY
	pnStretch // √λ
	pnLogConstant
	pnLogMass
	pnMassSlopeX // gradient of the log mass in ν
	pnMassSlopeY
	pnJacobian // derivatives of ν's two entries in each free coordinate
	pnSize     = pnJacobian + 6
)

func (projectedNormalCore) Size() int { return pnSize }

func (projectedNormalCore) prepareWhole(a Atom, direction, logLambda float64) {
	sin, cos := math.Sincos(direction)
	stretch := special.Exp(logLambda / 2)
	narrow := cos * cos / (stretch * stretch)
	across := sin*sin + narrow
	length := math.Sqrt(across) * special.Exp(-a[1]/2)
	a[pnLogConstant] = (logLambda - logTwoPi) / 2
	if !(length*max(stretch, 1) < 1e6 && math.Abs(logLambda) < 60) { // beyond float64: zero density
		clear(a[pnMeanX:pnSize])
		a[pnStretch], a[pnLogConstant] = 1, math.Inf(-1)
		return
	}
	x, y := length*cos, stretch*length*sin
	a[pnMeanX], a[pnMeanY], a[pnStretch] = x, y, stretch
	a[pnLogMass], a[pnMassSlopeX], a[pnMassSlopeY] = 0, 0, 0
	turn, widen := sin*cos*(1-1/(stretch*stretch))/across, -narrow/across/2
	*(*[6]float64)(a[pnJacobian:]) = [6]float64{
		x*turn - length*sin, y*turn + stretch*length*cos,
		-x / 2, -y / 2,
		x * widen, y * (widen + 0.5),
	}
}

func (projectedNormalCore) setNatural(a Atom, p Natural, origin, lambda float64) error {
	if len(p.Mu) != 2 || !(lambda > 1e-12 && lambda < 1e12) || !(math.Hypot(p.Mu[0], p.Mu[1]) < 1e5) {
		return errors.New("mu must be two numbers below 1e5, and lambda above 0")
	}
	direction := math.Atan2(p.Mu[1], p.Mu[0])
	sin, cos := math.Sincos(direction)
	length := max(math.Hypot(p.Mu[0], p.Mu[1]), 1e-100)
	a[0], a[1], a[2] = direction-origin, math.Log((sin*sin+cos*cos/lambda)/(length*length)), math.Log(lambda)
	return nil
}

// project returns the stretched unit vector of an angle, and 1/d².
func (projectedNormalCore) project(a Atom, cos, sin float64) (x, y, inverse float64) {
	sin *= a[pnStretch]
	inverse = 1 / (cos*cos + sin*sin)
	scale := math.Sqrt(inverse)
	return cos * scale, sin * scale, inverse
}

// partialIsLinear is where φ(t) + tΦ(t) equals t to the last bit.
const partialIsLinear = 8.3

func (k projectedNormalCore) LogDensity(dst []float64, a Atom, features vec.Matrix, offset float64) {
	offset += a[pnLogConstant] - a[pnLogMass]
	var factors [64]float64 // gathered so that their logs are taken together
	for lo := 0; lo < len(dst); lo += len(factors) {
		out := dst[lo:min(lo+len(factors), len(dst))]
		cos, sin := features.Col(0)[lo:], features.Col(1)[lo:]
		for i := range out {
			x, y, inverse := k.project(a, cos[i], sin[i])
			t, r := a[pnMeanX]*x+a[pnMeanY]*y, a[pnMeanX]*y-a[pnMeanY]*x
			out[i], factors[i] = offset-r*r/2, inverse*t
			if t < partialIsLinear {
				logPartial, _ := special.NormalPartial(t)
				out[i], factors[i] = out[i]+logPartial, inverse
			}
		}
		vec.Log(factors[:len(out)], factors[:len(out)])
		vec.Axpy(out, 1, factors[:len(out)])
	}
}

// rawScore returns the gradient at one angle in ν and, with ν held, in log λ.
func (k projectedNormalCore) rawScore(a Atom, cos, sin float64) (gx, gy, stretch float64) {
	x, y, _ := k.project(a, cos, sin)
	t, r := a[pnMeanX]*x+a[pnMeanY]*y, a[pnMeanX]*y-a[pnMeanY]*x
	slope := 1 / t
	if t < partialIsLinear {
		_, slope = special.NormalPartial(t)
	}
	return slope*x - r*y - a[pnMassSlopeX], slope*y + r*x - a[pnMassSlopeY], 0.5 - y*y - r*(t+slope)*x*y/2
}

func (projectedNormalCore) pullBack(a Atom, gx, gy, stretch float64) [3]float64 {
	j := a[pnJacobian:pnSize]
	return [3]float64{j[0]*gx + j[1]*gy, j[2]*gx + j[3]*gy, j[4]*gx + j[5]*gy + stretch}
}

func (k projectedNormalCore) scoreAt(a Atom, cos, sin float64) (float64, [3]float64) {
	x, y, inverse := k.project(a, cos, sin)
	r := a[pnMeanX]*y - a[pnMeanY]*x
	logPartial, _ := special.NormalPartial(a[pnMeanX]*x + a[pnMeanY]*y)
	gx, gy, stretch := k.rawScore(a, cos, sin)
	return a[pnLogConstant] - a[pnLogMass] + math.Log(inverse) - r*r/2 + logPartial, k.pullBack(a, gx, gy, stretch)
}

func (k projectedNormalCore) addScore(grad []float64, a Atom, features vec.Matrix, w []float64) {
	var sumX, sumY, sumStretch float64
	cos, sin := features.Col(0), features.Col(1)
	for i, weight := range w {
		if weight > 1e-6 {
			gx, gy, stretch := k.rawScore(a, cos[i], sin[i])
			sumX, sumY, sumStretch = sumX+weight*gx, sumY+weight*gy, sumStretch+weight*stretch
		}
	}
	g := k.pullBack(a, sumX, sumY, sumStretch)
	for i := range grad {
		grad[i] += g[i]
	}
}

// projectedNormalBump is the round projected normal whose mean has this length.
type projectedNormalBump float64

func (length projectedNormalBump) logHeight(halfSin, halfCos float64) float64 {
	r := 2 * float64(length) * halfSin * halfCos
	logPartial, _ := special.NormalPartial(float64(length) * (1 - 2*halfSin*halfSin))
	return logPartial - (r*r+logTwoPi)/2
}

// LogMass integrates in the stretched angle, where the density has one even bump.
func (projectedNormalCore) LogMass(dst []float64, a Atom, intervals []Interval) {
	if math.IsInf(a[pnLogConstant], 0) {
		vec.Fill(dst, math.Inf(-1))
		return
	}
	length, direction := math.Hypot(a[pnMeanX], a[pnMeanY]), math.Atan2(a[pnMeanY], a[pnMeanX])
	stretched := func(theta float64) float64 {
		if a[pnStretch] == 1 {
			return theta - direction
		}
		sin, cos := math.Sincos(theta)
		return theta + wrap(math.Atan2(a[pnStretch]*sin, cos)-theta) - direction
	}
	for i, span := range intervals {
		dst[i] = integrateArc(projectedNormalBump(length), 1/length, stretched(span.Lo), stretched(span.Hi)).log() - a[pnLogMass]
	}
}

func (projectedNormalCore) drawWhole(a Atom, r *rng.Rand) float64 {
	return math.Atan2((a[pnMeanY]+r.Normal())/a[pnStretch], a[pnMeanX]+r.Normal())
}

// projectedNormal is the angle of N(μ, I), on the whole circle.
type projectedNormal struct {
	circle
	projectedNormalCore
}

func (projectedNormal) Params() int                               { return 2 }
func (k projectedNormal) Draw(dst []float64, a Atom, r *rng.Rand) { dst[0] = k.drawWhole(a, r) }

func (k projectedNormal) Prepare(a Atom) {
	a[2] = 0 // log λ, which is not free here
	k.prepareWhole(a, a[0], a[2])
}

func (k projectedNormal) fromNatural(a Atom, p Natural) error {
	if p.Lambda != 0 && p.Lambda != 1 {
		return errors.New("lambda is 1 in the projected-normal kernel")
	}
	return k.setNatural(a, p, 0, 1)
}

func (projectedNormal) Guess(a Atom, mean, cov []float64) {
	direction, length, shortfall := resultant(mean, cov)
	a[0], a[1] = direction, math.Log(shortfall/(length*length*(1+1.5*shortfall)))
}

func (k projectedNormal) Score(grad []float64, a Atom, features vec.Matrix, w, _ []float64) {
	k.addScore(grad[:2], a, features, w)
}

func (k projectedNormal) Information(dst []float64, a Atom, n float64, _ []float64) {
	addInformation(k, dst, a, n, a[0], a[0]-math.Pi, a[0]+math.Pi)
}

// truncatedProjectedNormal is the angle of N(μ, diag(1, 1/λ)) conditioned on
// [0, π/2], whose probability is Φ(ν₁) Φ(ν₂).
type truncatedProjectedNormal struct {
	quadrant
	projectedNormalCore
}

func (truncatedProjectedNormal) Params() int { return 3 }

func (k truncatedProjectedNormal) fromNatural(a Atom, p Natural) error {
	return k.setNatural(a, p, midQuadrant, p.Lambda)
}

func (k truncatedProjectedNormal) Prepare(a Atom) {
	k.prepareWhole(a, midQuadrant+a[0], a[2])
	for i, mean := range a[pnMeanX : pnMeanY+1] {
		logMass := special.LogNormalCDF(mean)
		a[pnLogMass] += logMass
		a[pnMassSlopeX+i] = special.Exp(-(mean*mean+logTwoPi)/2 - logMass)
	}
}

func (k truncatedProjectedNormal) Draw(dst []float64, a Atom, r *rng.Rand) {
	dst[0] = drawInQuadrant(r, func() float64 { return k.drawWhole(a, r) }, func(lo, hi float64) float64 {
		var mass [1]float64
		k.LogMass(mass[:], a, []Interval{{lo, hi}})
		return mass[0]
	})
}

func (truncatedProjectedNormal) Guess(a Atom, mean, cov []float64) {
	a[0], a[1], a[2] = mean[0], math.Log(cov[0]), 0
}

func (k truncatedProjectedNormal) Score(grad []float64, a Atom, features vec.Matrix, w, _ []float64) {
	k.addScore(grad[:3], a, features, w)
}

func (k truncatedProjectedNormal) Information(dst []float64, a Atom, n float64, _ []float64) {
	addInformation(k, dst, a, n, midQuadrant+wrap(a[0]), 0, math.Pi/2)
}
