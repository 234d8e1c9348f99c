// Package special holds the scalar special functions of the sampler's inner loops,
// on the log scale wherever the plain value could underflow.
package special

import "math"

const (
	smallestNormal = 0x1p-1022
	logRootTwoPi   = 0.918938533204672741780329736406
)

// Log is the natural logarithm, to about 2 ulp. Unlike math.Log on amd64, it is right
// for subnormal x, and it needs no division, which makes it several times as quick.
func Log(x float64) float64 {
	if !(x >= smallestNormal && x <= math.MaxFloat64) {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	// x is 2^k × z, where z is within a factor √2 of 1, and z is c × (1 + r) for the nearest c of the table.
	bits := math.Float64bits(x)
	offset := bits - logTableStart
	k, c := float64(int64(offset)>>52), &logTable[offset>>(52-logTableBits)%(1<<logTableBits)]
	r := (math.Float64frombits(bits-offset&(0xfff<<52)) - c.centre) * c.inverse
	square := r * r
	series := (-1.0/2 + r*(1.0/3)) + square*((-1.0/4+r*(1.0/5))+square*(-1.0/6+r*(1.0/7)))
	return (k*math.Ln2 + c.log) + (r + square*series)
}

// The table divides the numbers from about √½ to √2 evenly by their bits. One of its stretches is centred on 1.
const (
	logTableBits  = 7
	logTableStart = 0x3fe6_b000_0000_0000
)

var logTable = func() (table [1 << logTableBits]struct{ centre, inverse, log float64 }) {
	for i := range table {
		c := math.Float64frombits(logTableStart + uint64(2*i+1)<<(51-logTableBits))
		table[i].centre, table[i].inverse, table[i].log = c, 1/c, math.Log(c)
	}
	return table
}()

// LogAddExp returns log(exp(a) + exp(b)).
func LogAddExp(a, b float64) float64 {
	if a == b { // equal infinities have no difference
		return a + math.Ln2
	}
	return max(a, b) + math.Log1p(Exp(-math.Abs(a-b)))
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
	return a + math.Log1p(-Exp(d))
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
			rest += Exp(v - top)
		}
	}
	return top + math.Log1p(rest)
}
