package vec

// In every routine, dst may be one of the input slices, but must not overlap one at an
// offset, nor a matrix. Inputs may be longer than needed. The bounds are checked
// here, since the assembly checks nothing.

// span returns the part of a matrix's data that holds so many rows and columns. It
// is not a method, because copying the Matrix would slow short calls.
func span(data []float64, stride, rows, cols int) []float64 {
	if rows == 0 || cols <= 0 {
		return nil
	}
	return data[:(cols-1)*stride+rows]
}

// Log sets dst to log(x), to about 2 ulp, subnormal x included.
func Log(dst, x []float64) {
	x = x[:len(dst)]
	if accelerated {
		logAVX2(dst, x)
		return
	}
	logPortable(dst, x)
}

// Exp sets dst to exp(x), to about 2 ulp. The result is 0 for x below -708 and
// +Inf for x above 709.
func Exp(dst, x []float64) {
	x = x[:len(dst)]
	if accelerated {
		expAVX2(dst, x)
		return
	}
	expPortable(dst, x)
}

// ExpDiff sets dst to exp(min(x-shift, 700)), with Exp's lower limit.
func ExpDiff(dst, x, shift []float64) {
	x, shift = x[:len(dst)], shift[:len(dst)]
	if accelerated {
		expDiffAVX2(dst, x, shift)
		return
	}
	expDiffPortable(dst, x, shift)
}

// Max replaces dst by x wherever x is greater.
func Max(dst, x []float64) {
	x = x[:len(dst)]
	if accelerated {
		maxAVX2(dst, x)
		return
	}
	maxPortable(dst, x)
}

// Fill sets every entry of dst to c.
func Fill(dst []float64, c float64) {
	if accelerated {
		fillAVX2(dst, c)
		return
	}
	fillPortable(dst, c)
}

// Axpy adds a*x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	x = x[:len(dst)]
	if accelerated {
		axpyAVX2(dst, a, x)
		return
	}
	axpyPortable(dst, a, x)
}

// Mul sets dst to x*y.
func Mul(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if accelerated {
		mulAVX2(dst, x, y)
		return
	}
	mulPortable(dst, x, y)
}

// Div sets dst to x/y.
func Div(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if accelerated {
		divAVX2(dst, x, y)
		return
	}
	divPortable(dst, x, y)
}

// Sum returns the sum of x.
func Sum(x []float64) float64 {
	if accelerated {
		return sumAVX2(x)
	}
	return sumPortable(x)
}

// Dot returns the sum of x*y over the length of x.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	if accelerated {
		return dotAVX2(x, y)
	}
	return dotPortable(x, y)
}

// DotLog returns the sum of w*log(x) over the length of w. A term with w == 0 is 0
// whatever x is.
func DotLog(w, x []float64) float64 {
	x = x[:len(w)]
	if accelerated {
		return dotLogAVX2(w, x)
	}
	return dotLogPortable(w, x)
}

// Scale sets dst to a*x.
func Scale(dst []float64, a float64, x []float64) {
	coef := [...]float64{a}
	Affine(dst, 0, coef[:], Matrix{Data: x})
}

// Affine sets dst to c plus the sum of coef[k]*m.Col(k). dst may be the first column.
func Affine(dst []float64, c float64, coef []float64, m Matrix) {
	data := span(m.Data, m.Stride, len(dst), len(coef))
	if accelerated {
		affineAVX2(dst, c, coef, data, m.Stride)
		return
	}
	affinePortable(dst, c, coef, data, m.Stride)
}

// Subtract takes the sum of coef[k]*m.Col(k) from dst.
func Subtract(dst, coef []float64, m Matrix) {
	data := span(m.Data, m.Stride, len(dst), len(coef))
	if accelerated {
		subtractAVX2(dst, coef, data, m.Stride)
		return
	}
	subtractPortable(dst, coef, data, m.Stride)
}

// Dots sets dst[k] to Dot(x[:m.Rows], m.Col(k)). dst must not overlap the inputs.
func Dots(dst, x []float64, m Matrix) {
	x, data := x[:m.Rows], span(m.Data, m.Stride, m.Rows, len(dst))
	if m.Rows == 0 {
		clear(dst)
		return
	}
	if accelerated {
		dotsAVX2(dst, x, data, m.Stride)
		return
	}
	dotsPortable(dst, x, data, m.Stride)
}

// LogLinear sets dst, with D = len(power), to
//
//	c + sum_k power[k]*m.Col(k) - total*log(sum_k rate[k]*m.Col(D+k)).
func LogLinear(dst []float64, c float64, power []float64, total float64, rate []float64, m Matrix) {
	data := span(m.Data, m.Stride, len(dst), len(power)+len(rate))
	if accelerated {
		logLinearAVX2(dst, c, power, total, rate, data, m.Stride)
		return
	}
	logLinearPortable(dst, c, power, total, rate, data, m.Stride)
}

// Quadratic sets dst to c + scale*|L x - shift|^2, where x is the first len(shift)
// entries of a row of m, and lower packs the triangle L by rows: L00, L10, L11, L20...
func Quadratic(dst []float64, c, scale float64, shift, lower []float64, m Matrix) {
	d := len(shift)
	lower, data := lower[:d*(d+1)/2], span(m.Data, m.Stride, len(dst), d)
	if accelerated {
		quadraticAVX2(dst, c, scale, shift, lower, data, m.Stride)
		return
	}
	quadraticPortable(dst, c, scale, shift, lower, data, m.Stride)
}

// Softmax sets top to the row maxima of the first cols columns of m, and those
// columns to exp(m - top). A row of -Inf gives top = -Inf and zeros. A NaN is left
// out of the maximum and stays NaN. top must not overlap m.
func Softmax(m Matrix, cols int, top []float64) {
	top, data := top[:m.Rows], span(m.Data, m.Stride, m.Rows, cols)
	if m.Rows == 0 {
		return
	}
	if accelerated {
		softmaxAVX2(top, data, m.Stride, cols)
		return
	}
	softmaxPortable(top, data, m.Stride, cols)
}

// Choose draws a column for each row of m, whose first cols >= 1 columns hold
// non-negative weights. It sets total to the row sums, and labels to the first column
// whose running sum exceeds u*total, for u in [0, 1). A label is always in [0, cols),
// and its weight is positive if the total is positive and finite.
// total must not overlap m.
func Choose(labels []int32, total []float64, m Matrix, cols int, u []float64) {
	labels, total, u = labels[:m.Rows], total[:m.Rows], u[:m.Rows]
	data := span(m.Data, m.Stride, m.Rows, max(cols, 1))
	if accelerated {
		chooseAVX2(labels, total, u, data, m.Stride, cols)
		return
	}
	choosePortable(labels, total, u, data, m.Stride, cols)
}
