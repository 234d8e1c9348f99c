package special

import "math"

// stirlingFrom is where the asymptotic series reach full accuracy. Smaller
// arguments are moved to within 1/2 of 2 by the recurrence, and a polynomial takes over.
const stirlingFrom = 10

// A polynomial holds coefficients from the constant term up.
type polynomial [18]float64

// at evaluates c by Estrin's scheme, whose chain of dependent steps is a quarter
// as long as Horner's.
func (c *polynomial) at(t float64) float64 {
	t2 := t * t
	t4 := t2 * t2
	t8 := t4 * t4
	low := (c[2] + c[3]*t) + t2*(c[4]+c[5]*t) + t4*((c[6]+c[7]*t)+t2*(c[8]+c[9]*t))
	high := (c[10] + c[11]*t) + t2*(c[12]+c[13]*t) + t4*((c[14]+c[15]*t)+t2*(c[16]+c[17]*t))
	return c[0] + c[1]*t + t2*(low+t8*high)
}

// reduce writes Gamma(x) as Gamma(2+t) * p^sign, with |t| <= 1/2. slope is dp/dx.
func reduce(x float64) (t, p, slope, sign float64) {
	switch {
	case x < 0.5:
		return x, x * (x + 1), 2*x + 1, -1
	case x < 1.5:
		return x - 1, x, 1, -1
	}
	p = 1
	for x > 2.5 {
		x--
		p, slope = p*x, slope*x+p
	}
	return x - 2, p, slope, 1
}

// stirlingSeries is Lgamma(x) less Stirling's formula, given r = 1/x.
func stirlingSeries(r float64) float64 {
	s := r * r
	s2 := s * s
	return r * ((1.0/12 - s*(1.0/360)) + s2*((1.0/1260-s*(1.0/1680))+s2*((1.0/1188-s*(691.0/360360))+s2*(1.0/156))))
}

// digammaSeries is log(x) - Digamma(x), given r = 1/x.
func digammaSeries(r float64) float64 {
	s := r * r
	s2 := s * s
	return r/2 + s*((1.0/12-s*(1.0/120))+s2*((1.0/252-s*(1.0/240))+s2*((1.0/132-s*(691.0/32760))+s2*(1.0/12))))
}

// stirling is Stirling's formula for Lgamma(x), given log(x).
func stirling(x, logX float64) float64 {
	return (x-0.5)*(logX-1) + (logRootTwoPi - 0.5)
}

// stirlingError is Lgamma(x) less Stirling's formula, for any x > 0.
func stirlingError(x float64) float64 {
	if x >= stirlingFrom {
		return stirlingSeries(1 / x)
	}
	return Lgamma(x) - stirling(x, Log(x))
}

// Lgamma returns the log of the Gamma function, for x > 0. It is as quick and as accurate
// as math.Lgamma, except for subnormal x, where that is up to 5% out on amd64. In Gammas it shares
// its work with Digamma, which is 1.4 times as quick as the two libraries (BenchmarkAgainstLibraries).
func Lgamma(x float64) float64 {
	if x >= stirlingFrom {
		return stirling(x, Log(x)) + stirlingSeries(1/x)
	}
	t, p, _, sign := reduce(x)
	return t*lgammaNearTwo.at(t) + sign*Log(p)
}

// Digamma returns the derivative of Lgamma, for x > 0. Near its root at 1.46 the
// error is small in absolute terms only. On the tests' reference values the relative
// error is at most 3e-15, where that of gonum's mathext.Digamma reaches 9e-10.
func Digamma(x float64) float64 {
	if x >= stirlingFrom {
		return Log(x) - digammaSeries(1/x)
	}
	t, p, slope, sign := reduce(x)
	return digammaNearTwo.at(t) + sign*slope/p
}

// Gammas returns Lgamma(x) and Digamma(x), for less than the cost of both.
func Gammas(x float64) (lgamma, digamma float64) {
	if x >= stirlingFrom {
		logX, r := Log(x), 1/x
		return stirling(x, logX) + stirlingSeries(r), logX - digammaSeries(r)
	}
	t, p, slope, sign := reduce(x)
	return t*lgammaNearTwo.at(t) + sign*Log(p), digammaNearTwo.at(t) + sign*slope/p
}

// Trigamma returns the derivative of Digamma, for x > 0, and NaN for negative x.
func Trigamma(x float64) float64 {
	if x < 0 {
		return math.NaN()
	}
	sum := 0.0
	for ; x < stirlingFrom; x += 2 {
		a, b := x*x, (x+1)*(x+1)
		sum += (a + b) / (a * b)
	}
	r := 1 / x
	s := r * r
	s2 := s * s
	series := (1.0/6 - s*(1.0/30)) + s2*((1.0/42-s*(1.0/30))+s2*((5.0/66-s*(691.0/2730))+s2*(7.0/6-s*(3617.0/510))))
	return sum + r + s*(0.5+r*series)
}

// LogRising returns Lgamma(x+n) - Lgamma(x), without the cancellation that the
// difference suffers for large x. Both x and x+n must be positive.
func LogRising(x, n float64) float64 {
	y := x + n
	if min(x, y) < stirlingFrom || y < x/2 {
		return Lgamma(y) - Lgamma(x)
	}
	return (x-0.5)*math.Log1p(n/x) + n*(Log(y)-1) + (stirlingSeries(1/y) - stirlingSeries(1/x))
}
