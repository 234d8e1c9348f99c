package vec

import "math"

// The portable twins of the routines on matrices. Each makes passes down a few columns at once,
// over a block of rows that stays in the cache.

// blockRows is the length of the scratch columns that some keep on the stack.
const blockRows = 128

// addColumns adds to dst an even number of columns, each times its coefficient and a sign.
func addColumns(dst []float64, sign float64, coef, data []float64, stride int) {
	n, k := len(dst), 0
	for ; k+4 <= len(coef); k += 4 {
		a, b, c, d := sign*coef[k], sign*coef[k+1], sign*coef[k+2], sign*coef[k+3]
		w, x, y, z := data[k*stride:][:n], data[(k+1)*stride:][:n], data[(k+2)*stride:][:n], data[(k+3)*stride:][:n]
		for i := range dst {
			dst[i] = dst[i] + a*w[i] + b*x[i] + c*y[i] + d*z[i]
		}
	}
	if k < len(coef) {
		a, b, x, y := sign*coef[k], sign*coef[k+1], data[k*stride:][:n], data[(k+1)*stride:][:n]
		for i := range dst {
			dst[i] = dst[i] + a*x[i] + b*y[i]
		}
	}
}

func affinePortable(dst []float64, c float64, coef, data []float64, stride int) {
	if len(dst) == 0 || len(coef) == 0 {
		fillPortable(dst, c)
		return
	}
	a, x, first := coef[0], data[:len(dst)], 2-len(coef)%2
	if first == 1 {
		for i := range dst {
			dst[i] = c + a*x[i]
		}
	} else {
		b, y := coef[1], data[stride:][:len(dst)]
		for i := range dst {
			dst[i] = c + a*x[i] + b*y[i]
		}
	}
	if first < len(coef) {
		addColumns(dst, 1, coef[first:], data[first*stride:], stride)
	}
}

func subtractPortable(dst, coef, data []float64, stride int) {
	even := len(coef) &^ 1
	if len(data) == 0 {
		return
	}
	if addColumns(dst, -1, coef[:even], data, stride); even < len(coef) {
		axpyPortable(dst, -coef[even], data[even*stride:])
	}
}

func dotsPortable(dst, x, data []float64, stride int) {
	n, k := len(x), 0
	for ; k+4 <= len(dst); k += 4 {
		p, q, r, s := data[k*stride:][:n], data[(k+1)*stride:][:n], data[(k+2)*stride:][:n], data[(k+3)*stride:][:n]
		var a, b, c, d float64
		for i, v := range x {
			a, b, c, d = a+v*p[i], b+v*q[i], c+v*r[i], d+v*s[i]
		}
		dst[k], dst[k+1], dst[k+2], dst[k+3] = a, b, c, d
	}
	for ; k < len(dst); k++ {
		dst[k] = dotPortable(x, data[k*stride:])
	}
}

func logLinearPortable(dst []float64, c float64, power []float64, total float64, rate, data []float64, stride int) {
	if len(data) == 0 {
		fillPortable(dst, c-total*math.Inf(-1))
		return
	}
	affinePortable(dst, 0, rate, data[len(power)*stride:], stride)
	logPortable(dst, dst)
	a, x, first := power[0], data[:len(dst)], 2-len(power)%2
	if first == 1 {
		for i := range dst {
			dst[i] = c - total*dst[i] + a*x[i]
		}
	} else {
		b, y := power[1], data[stride:][:len(dst)]
		for i := range dst {
			dst[i] = c - total*dst[i] + a*x[i] + b*y[i]
		}
	}
	addColumns(dst, 1, power[first:], data[first*stride:], stride)
}

// cornerSide is the most coordinates whose squares are written out.
const cornerSide = 4

// quadraticCorner is Quadratic for up to cornerSide coordinates.
func quadraticCorner(dst []float64, c, scale float64, shift, lower, data []float64, stride int) {
	n := len(dst)
	switch len(shift) {
	case 1:
		s, l := shift[0], lower[0]
		for i, x := range data[:n] {
			p := l*x - s
			dst[i] = c + scale*(p*p)
		}
	case 2:
		s0, s1, l0, l1, l2, ys := shift[0], shift[1], lower[0], lower[1], lower[2], data[stride:][:n]
		for i, x := range data[:n] {
			p, q := l0*x-s0, l1*x-s1+l2*ys[i]
			dst[i] = c + scale*(p*p+q*q)
		}
	case 3:
		s0, s1, s2, ys, zs := shift[0], shift[1], shift[2], data[stride:][:n], data[2*stride:][:n]
		l0, l1, l2, l3, l4, l5 := lower[0], lower[1], lower[2], lower[3], lower[4], lower[5]
		for i, x := range data[:n] {
			y := ys[i]
			p, q, r := l0*x-s0, l1*x-s1+l2*y, l3*x-s2+l4*y+l5*zs[i]
			dst[i] = c + scale*(p*p+q*q+r*r)
		}
	case 4:
		s, ys, zs, ws := (*[4]float64)(shift), data[stride:][:n], data[2*stride:][:n], data[3*stride:][:n]
		l0, l1, l2, l3, l4, l5, l := lower[0], lower[1], lower[2], lower[3], lower[4], lower[5], (*[10]float64)(lower)
		for i, x := range data[:n] {
			y, z := ys[i], zs[i]
			p, q, r := x*l0-s[0], (x*l1-s[1])+y*l2, (x*l3-s[2])+(y*l4+z*l5)
			t := (l[6]*x - s[3]) + l[7]*y + (l[8]*z + l[9]*ws[i])
			dst[i] = c + scale*((p*p+q*q)+(r*r+t*t))
		}
	}
}

func quadraticPortable(dst []float64, c, scale float64, shift, lower, data []float64, stride int) {
	if len(data) == 0 {
		fillPortable(dst, c+scale*0)
		return
	}
	if len(shift) <= cornerSide {
		quadraticCorner(dst, c, scale, shift, lower, data, stride)
		return
	}
	quadraticCorner(dst, 0, 1, shift[:cornerSide], lower, data, stride)
	var scratch [blockRows]float64
	for lo := 0; lo < len(dst); lo += blockRows {
		squares := dst[lo:min(lo+blockRows, len(dst))]
		z := scratch[:len(squares)]
		for j := cornerSide; j < len(shift); j++ {
			affinePortable(z, -shift[j], lower[j*(j+1)/2:][:j+1], data[lo:], stride)
			for i, v := range z {
				squares[i] += v * v
			}
		}
	}
	for i, v := range dst {
		dst[i] = c + scale*v
	}
}

func softmaxPortable(top, data []float64, stride, cols int) {
	fillPortable(top, math.Inf(-1))
	for k := range cols {
		maxPortable(top, data[k*stride:])
	}
	var scratch [blockRows]float64
	for lo := 0; lo < len(top); lo += blockRows {
		tops := top[lo:min(lo+blockRows, len(top))]
		shift := scratch[:len(tops)]
		for i, t := range tops { // a finite shift turns a row of -Inf into zeros rather than NaNs
			if shift[i] = t; t < -math.MaxFloat64 {
				shift[i] = -math.MaxFloat64
			}
		}
		for k := range cols {
			column := data[k*stride+lo:][:len(tops)]
			expDiffPortable(column, column, shift)
		}
	}
}

// choosePortable counts the running sums that do not exceed the target, so nothing branches
// on the data.
func choosePortable(labels []int32, total, u, data []float64, stride, cols int) {
	var targets, sums [blockRows]float64
	for lo := 0; lo < len(labels); lo += blockRows {
		n := min(blockRows, len(labels)-lo)
		count, all, uniform, target, running := labels[lo:][:n], total[lo:][:n], u[lo:][:n], targets[:n], sums[:n]
		column := func(k int) []float64 { return data[k*stride+lo:][:n] }
		copy(all, column(0))
		for k := 1; k < cols; k += 2 {
			if x := column(k)[:n]; k+1 == cols {
				axpyPortable(all, 1, x)
			} else {
				for i, y := range column(k + 1)[:n] {
					all[i] = all[i] + x[i] + y
				}
			}
		}
		for i, sum := range all {
			// A subnormal target may round up to the total. One less than the bits of a total of 0 is a NaN, which gives label 0.
			if target[i], running[i], count[i] = uniform[i]*sum, 0, 0; target[i] == sum {
				target[i] = math.Float64frombits(math.Float64bits(sum) - 1)
			}
		}
		for k := 0; k < cols-1; k += 2 { // the total is never below the target, so the last column counts for nothing
			x := column(k)[:n]
			for i, y := range column(k + 1)[:n] {
				first := running[i] + x[i]
				second := first + y
				running[i], count[i] = second, count[i]+oneIf(first <= target[i])+oneIf(second <= target[i])
			}
		}
	}
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
