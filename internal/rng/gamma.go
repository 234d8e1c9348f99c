package rng

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

// tinyShape is the shape below which even the log of a Gamma draw may overflow.
const tinyShape = 1e-305

// Gamma returns a Gamma draw of rate 1. It may underflow to 0 for shapes below
// about 0.05, where LogGamma should be used.
func (r *Rand) Gamma(shape float64) float64 {
	if shape < 1 {
		g, logFactor := r.gammaFactors(shape)
		return g * special.Exp(logFactor)
	}
	return r.largeGamma(shape)
}

// LogGamma returns the log of a Gamma draw of rate 1; -Inf for shape 0.
func (r *Rand) LogGamma(shape float64) float64 {
	g, logFactor := r.gammaFactors(shape)
	return special.Log(g) + logFactor
}

// gammaFactors returns a Gamma draw as g × exp(logFactor), neither of which underflows.
func (r *Rand) gammaFactors(shape float64) (g, logFactor float64) {
	if shape < 1 { // Gamma(a) is Gamma(a+1) times U^(1/a)
		return r.largeGamma(shape + 1), -r.Exp() / shape
	}
	return r.largeGamma(shape), 0
}

// largeGamma is Marsaglia and Tsang's method, for shapes of at least 1. A shape
// that is NaN or +Inf is returned as it is.
func (r *Rand) largeGamma(shape float64) float64 {
	if !(shape <= math.MaxFloat64) {
		return shape
	}
	return r.GammaFrom(shape, r.Normal())
}

// GammaFrom is Gamma for a finite shape of at least 1, given the standard normal score x of its first try.
// That try is nearly always kept, so the draw mostly rises with the score.
func (r *Rand) GammaFrom(shape, x float64) float64 {
	d := shape - 1.0/3
	for c := 1 / math.Sqrt(9*d); ; x = r.Normal() {
		t := c * x
		if t <= -1 {
			continue
		}
		excess := t * (3 + t*(3+t)) // (1+t)^3 - 1, kept apart for large shapes
		u, xx := r.Float64(), x*x
		if u < 1-0.0331*xx*xx || special.Log(u) < xx/2+d*(3*math.Log1p(t)-excess) {
			return d * (1 + t) * (1 + t) * (1 + t)
		}
	}
}

// Beta returns a Beta(a, b) draw X and 1-X, each to full relative accuracy. Either may
// underflow to 0 for small shapes, where LogBeta should be used.
func (r *Rand) Beta(a, b float64) (x, rest float64) {
	if min(a, b) < tinyShape {
		logX, logRest := r.LogBeta(a, b)
		return special.Exp(logX), special.Exp(logRest)
	}
	x, logX := r.gammaFactors(a)
	rest, logRest := r.gammaFactors(b)
	if logX < logRest {
		x *= special.Exp(logX - logRest)
	} else {
		rest *= special.Exp(logRest - logX)
	}
	return x / (x + rest), rest / (x + rest)
}

// LogBeta returns log(X) and log(1-X) for a Beta(a, b) draw X, both to full
// relative accuracy. One of the shapes may be 0.
func (r *Rand) LogBeta(a, b float64) (logX, log1mX float64) {
	if max(a, b) < tinyShape {
		// In the limit one side, chosen in proportion to its shape, takes everything.
		if r.Categorical([]float64{a / tinyShape, b / tinyShape}) == 0 {
			return 0, math.Inf(-1)
		}
		return math.Inf(-1), 0
	}
	logit := r.LogGamma(a) - r.LogGamma(b)
	rest := math.Log1p(special.Exp(-math.Abs(logit)))
	return min(logit, 0) - rest, min(-logit, 0) - rest
}
