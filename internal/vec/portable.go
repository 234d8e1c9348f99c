package vec

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

// The portable twins. They define what each routine means, and the tests hold the
// assembly to them. The exported routines have already checked the lengths.

// Limits on the argument of exp.
const (
	expFloor   = -708 // below it the result is 0, because subnormals are slow
	expCeiling = 709  // above it the result is +Inf
	expDiffCap = 700
)

func flushedExp(x float64) float64 {
	switch {
	case x < expFloor:
		return 0
	case x > expCeiling:
		return math.Inf(1)
	}
	return math.Exp(x)
}

func logPortable(dst, x []float64) {
	for i := range dst {
		dst[i] = special.Log(x[i])
	}
}

func expPortable(dst, x []float64) {
	for i := range dst {
		dst[i] = flushedExp(x[i])
	}
}

func expDiffPortable(dst, x, shift []float64) {
	for i := range dst {
		dst[i] = flushedExp(min(x[i]-shift[i], expDiffCap))
	}
}

func maxPortable(dst, x []float64) {
	for i := range dst {
		if x[i] > dst[i] {
			dst[i] = x[i]
		}
	}
}

func fillPortable(dst []float64, c float64) {
	for i := range dst {
		dst[i] = c
	}
}

func axpyPortable(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] += a * x[i]
	}
}

func mulPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func divPortable(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func sumPortable(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func dotPortable(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func dotLogPortable(w, x []float64) (sum float64) {
	for i, v := range w {
		if v != 0 {
			sum += v * special.Log(x[i])
		}
	}
	return sum
}

// combine returns c plus the sum of coef[k] * data[at + k*stride].
func combine(c float64, coef, data []float64, at, stride int) float64 {
	for _, a := range coef {
		c += a * data[at]
		at += stride
	}
	return c
}

func affinePortable(dst []float64, c float64, coef, data []float64, stride int) {
	for i := range dst {
		dst[i] = combine(c, coef, data, i, stride)
	}
}

func dotsPortable(dst, x, data []float64, stride int) {
	for k := range dst {
		dst[k] = dotPortable(x, data[k*stride:])
	}
}

func logLinearPortable(dst []float64, c float64, power []float64, total float64, rate, data []float64, stride int) {
	for i := range dst {
		inner := combine(0, rate, data, i+len(power)*stride, stride)
		dst[i] = combine(c, power, data, i, stride) - total*special.Log(inner)
	}
}

func quadraticPortable(dst []float64, c, scale float64, shift, lower, data []float64, stride int) {
	for i := range dst {
		squares, rest := 0.0, lower
		for j, s := range shift {
			z := combine(-s, rest[:j+1], data, i, stride)
			squares += z * z
			rest = rest[j+1:]
		}
		dst[i] = c + scale*squares
	}
}

func softmaxPortable(top, data []float64, stride, cols int) {
	fillPortable(top, math.Inf(-1))
	for k := range cols {
		maxPortable(top, data[k*stride:])
	}
	for k := range cols {
		col := data[k*stride:]
		for i, t := range top {
			// A finite shift turns a row of -Inf into zeros rather than NaNs.
			col[i] = flushedExp(col[i] - max(t, -math.MaxFloat64))
		}
	}
}

func choosePortable(labels []int32, total, u, data []float64, stride, cols int) {
	for i := range labels {
		all := 0.0
		for k := range cols {
			all += data[k*stride+i]
		}
		// The test against all matters when a subnormal target rounds up to it.
		target, label := u[i]*all, 0
		for sum := data[i]; sum <= target && sum < all; sum += data[label*stride+i] {
			label++
		}
		labels[i], total[i] = int32(label), all
	}
}
