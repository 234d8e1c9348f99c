package vec

import "math"

// The portable twins of the routines on slices. The exported routines have already checked the lengths.
//
// Each twin first cuts its slices to one length, which lets the compiler drop the bounds checks from
// its loops. Sums run in several strands, so that an addition need not wait for the one before.
// On arm64 the compiler also fuses each multiplication with the addition that follows it.

// pick returns a if take is set, and otherwise b. The compiler chooses between integers
// without a branch, but not between floats, and a branch on data is often mispredicted.
func pick(take bool, a, b float64) float64 {
	bits, other := math.Float64bits(b), math.Float64bits(a)
	if take {
		bits = other
	}
	return math.Float64frombits(bits)
}

func maxPortable(dst, x []float64) {
	x = x[:len(dst)]
	for i, v := range dst {
		dst[i] = pick(x[i] > v, x[i], v)
	}
}

func fillPortable(dst []float64, c float64) {
	for i := range dst {
		dst[i] = c
	}
}

func axpyPortable(dst []float64, a float64, x []float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] += a * x[i]
	}
}

func mulPortable(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func divPortable(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func sumPortable(x []float64) float64 {
	var a, b, c, d float64
	for ; len(x) > 4; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	for _, v := range x {
		a += v
	}
	return (a + b) + (c + d)
}

func dotPortable(x, y []float64) float64 {
	var a, b, c, d float64
	for ; len(x) > 4 && len(y) > 4; x, y = x[4:], y[4:] {
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	for i, v := range y[:len(x)] {
		a += x[i] * v
	}
	return (a + b) + (c + d)
}
