package special

import "math"

// Exp is the exponential function, to about 1 ulp. A table makes it several times as quick as math.Exp.
func Exp(x float64) float64 {
	if !(math.Abs(x) < expReach) {
		return math.Exp(x)
	}
	// x is n steps of the table, and a remainder r of at most half a step.
	rounded := x*(1/expStep) + expRounder
	n, bits := rounded-expRounder, math.Float64bits(rounded)
	r := (x - n*expStepHead) - n*(expStep-expStepHead)
	scale := math.Float64frombits(expTable[bits%(1<<expTableBits)] + bits>>expTableBits<<52)
	square := r * r
	return scale + scale*(r+square*((1.0/2+r*(1.0/6))+square*(1.0/24+r*(1.0/120))))
}

const (
	// Within expReach, the result is a normal float64.
	expReach     = 708
	expTableBits = 7
	expStep      = math.Ln2 / (1 << expTableBits)
	// expStepHead is the step's first 32 bits, whose multiples are exact.
	expStepHead = 0x1.62e42feep-8
	// Adding expRounder rounds to a whole number, and leaves that in the low bits.
	expRounder = 0x1.8p52
)

// expTable holds the bits of exp(i × expStep), which runs from 1 towards 2.
var expTable = func() (table [1 << expTableBits]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / float64(len(table))))
	}
	return table
}()
