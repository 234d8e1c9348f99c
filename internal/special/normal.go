package special

import "math"

// LogNormalCDF returns the log of the standard normal distribution function.
func LogNormalCDF(x float64) float64 {
	switch {
	case x > 0:
		return math.Log1p(-math.Erfc(x/math.Sqrt2) / 2)
	case x < -30:
		return -x*x/2 - logRootTwoPi - Log(-x+1/millsFraction(-x))
	}
	return Log(math.Erfc(-x/math.Sqrt2) / 2)
}

// NormalPartial returns the log of psi(t) = phi(t) + t Phi(t), the mean of the
// positive part of a Normal(t, 1) variable, and that log's slope, Phi(t)/psi(t).
func NormalPartial(t float64) (logPsi, slope float64) {
	switch {
	case t > 8.3:
		return Log(t), 1 / t
	case t < -4: // phi(t) and t Phi(t) cancel
		f := millsFraction(-t)
		return -t*t/2 - logRootTwoPi - Log(1-t*f), f
	}
	cdf := math.Erfc(-t/math.Sqrt2) / 2
	psi := Exp(-t*t/2-logRootTwoPi) + t*cdf
	return Log(psi), cdf / psi
}

// millsFraction returns f = u + 2/(u + 3/(u + ...)) for u >= 4. By Laplace's
// continued fraction, Phi(-u) = phi(u) / (u + 1/f).
func millsFraction(u float64) float64 {
	f := u
	for k := 6 + int(140/u); k >= 2; k-- {
		f = u + float64(k)/f
	}
	return f
}
