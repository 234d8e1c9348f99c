package special

import "math"

const (
	// largeShapes is the a+b above which log B(a, b) is too big to subtract accurately.
	largeShapes = 256
	// maxFractionTerms is several times what shapes of 1e9 need at their mean, the worst case.
	maxFractionTerms = 20000
)

// LogBetaTail returns the log of one tail of Beta(a, b) at z = 1/(1+exp(-logit)):
// the upper tail if upper is true, else the lower. It chooses the tail that lies
// away from the bulk, so a far tail keeps its relative accuracy. logBeta is
// log B(a, b), which callers reuse over many points. logit may be infinite, and the
// shapes may range from 1e-4 to 1e9.
func LogBetaTail(a, b, logBeta, logit float64) (logTail float64, upper bool) {
	if math.IsInf(logit, 0) {
		return math.Inf(-1), logit > 0
	}
	e := Exp(-math.Abs(logit))
	near, logNear := 1/(1+e), -math.Log1p(e)
	x, y := e*near, near
	logX, logY := logNear-math.Abs(logit), logNear
	if logit > 0 {
		x, y, logX, logY = y, x, logY, logX
	}
	if upper = x*(b+1) > y*(a+1); upper {
		a, b, x, y, logX, logY = b, a, y, x, logY, logX
	}
	gap := a*y - b*x // a+b times the distance of x below the mean
	front := a*logX + b*logY - logBeta
	if n := a + b; n > largeShapes {
		// Stirling's formula lets the large terms cancel on paper.
		front = Log(a*b/n)/2 - logRootTwoPi + stirlingError(n) - stirlingError(a) - stirlingError(b) -
			deviance(a, -gap, n, logX) - deviance(b, gap, n, logY)
	}
	return min(front-Log(betaFraction(a, b, x, y, gap)), 0), upper
}

// deviance returns a (e - log(1+e)) for e = gap/a, where 1+e = exp(logX) n/a.
func deviance(a, gap, n, logX float64) float64 {
	e := gap / a
	switch {
	case e < -0.5:
		return gap - a*(logX+Log(n/a))
	case math.Abs(e) > 0.1:
		return gap - a*math.Log1p(e)
	}
	// log(1+e) = 2 atanh(v), whose first term cancels against e.
	v := e / (2 + e)
	s := v * v
	return gap*v - 2*a*v*s*(1.0/3+s*(1.0/5+s*(1.0/7+s*(1.0/9+s*(1.0/11+s*(1.0/13))))))
}

// betaFraction returns f such that the lower tail at x is x^a y^b / (B(a, b) f),
// where y = 1-x. This is DiDonato and Morris's continued fraction, which stays
// accurate for x near 1. The convergents p/q come from the forward recurrence, so
// no step waits for a division.
func betaFraction(a, b, x, y, gap float64) float64 {
	r := 1 / (a + 1)
	p0, q0 := 1.0, 0.0
	p, q := a*(gap+1)*r, 1.0
	cross := 1.0 // |p q0 - p0 q|: over p q0, it is the last relative change
	for k := 0.0; k < maxFractionTerms; k++ {
		m := k + 1
		next := 1 / (a + 2*m + 1)
		w := m * (b - m) * x * r
		num := (a + k) * (a + b + k) * w * x * r
		den := m + w + (a+m)*(gap+1+m*(1+y))*next
		p0, p = p, den*p+num*p0
		q0, q = q, den*q+num*q0
		cross *= math.Abs(num)
		if !(cross > 1e-15*math.Abs(p*q0)) {
			break
		}
		if math.Abs(q) > 0x1p300 {
			p0, q0, p, q = p0*0x1p-300, q0*0x1p-300, p*0x1p-300, q*0x1p-300
			cross *= 0x1p-600
		}
		r = next
	}
	return p / q
}
