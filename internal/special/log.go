// Package special holds the scalar special functions of the sampler's inner loops,
// on the log scale wherever the plain value could underflow.
package special

import "math"

const (
	smallestNormal = 0x1p-1022
	logRootTwoPi   = 0.918938533204672741780329736406
)

// Log is the natural logarithm. Unlike math.Log on amd64, it is right for subnormal x.
func Log(x float64) float64 {
	if x < smallestNormal {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// LogAddExp returns log(exp(a) + exp(b)).
func LogAddExp(a, b float64) float64 {
	if a == b { // equal infinities have no difference
		return a + math.Ln2
	}
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}

// LogSubExp returns log(exp(a) - exp(b)): -Inf when a == b, and NaN when a < b.
func LogSubExp(a, b float64) float64 {
	if math.IsInf(b, -1) {
		return a
	}
	d := b - a
	if d > -math.Ln2 {
		return a + Log(-math.Expm1(d))
	}
	return a + math.Log1p(-math.Exp(d))
}

// LogSumExp returns the log of the sum of exp(x[i]); -Inf for an empty x.
func LogSumExp(x []float64) float64 {
	top, at := math.Inf(-1), -1
	for i, v := range x {
		if v > top {
			top, at = v, i
		} else if math.IsNaN(v) {
			return v
		}
	}
	if math.IsInf(top, 0) {
		return top
	}
	rest := 0.0
	for i, v := range x {
		if i != at {
			rest += math.Exp(v - top)
		}
	}
	return top + math.Log1p(rest)
}
