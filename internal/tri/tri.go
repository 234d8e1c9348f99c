// Package tri factors and solves the dense systems of the sampler's inner
// loops without allocating. A matrix is an n×n row-major slice of which only the
// lower triangle is read.
package tri

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// shortRun is the length below which a plain loop beats a call of package vec.
const shortRun = 8

// dot returns the sum of x*y over the length of x.
func dot(x, y []float64) (sum float64) {
	if len(x) >= 2*shortRun {
		return vec.Dot(x, y)
	}
	for k, v := range y[:len(x)] {
		sum += x[k] * v
	}
	return sum
}

// AddRow adds u × x to dst. It is vec.Axpy for the rows of a triangle, many of which are short.
func AddRow(dst []float64, u float64, x []float64) {
	if len(dst) >= shortRun {
		vec.Axpy(dst, u, x)
		return
	}
	for k, v := range x[:len(dst)] {
		dst[k] += u * v
	}
}

// Cholesky replaces a by the lower triangular C with C Cᵀ = a, and reports whether
// a was positive definite. It works column by column.
func Cholesky(a []float64, n int) bool {
	for j := range n {
		row := a[j*n:][:j]
		if j >= shortRun {
			subtractDots(a[j*n+j:], row, vec.Matrix{Data: a[j*n:], Rows: j, Stride: n}, n-j)
		} else {
			for i := j; i < n; i++ {
				s := a[i*n+j]
				for k, v := range a[i*n:][:j] {
					s -= row[k] * v
				}
				a[i*n+j] = s
			}
		}
		pivot := a[j*n+j]
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		root := math.Sqrt(pivot)
		inverse := 1 / root
		a[j*n+j] = root
		for i := j + 1; i < n; i++ {
			a[i*n+j] *= inverse
		}
	}
	return true
}

// subtractDots takes the products of x with so many of m's columns from entries of dst that are a stride apart.
func subtractDots(dst, x []float64, m vec.Matrix, cols int) {
	var scratch [32]float64
	for first := 0; first < cols; first += len(scratch) {
		dots := scratch[:min(len(scratch), cols-first)]
		vec.Dots(dots, x, m.From(first))
		for k, v := range dots {
			dst[(first+k)*m.Stride] -= v
		}
	}
}

// LogDet returns the log determinant of the triangular c.
func LogDet(c []float64, n int) float64 {
	// Multiplying first saves most of the logarithms.
	sum, product := 0.0, 1.0
	for i := range n {
		product *= c[i*n+i]
		if product > 1e100 || product < 1e-100 {
			sum, product = sum+special.Log(product), 1
		}
	}
	return sum + special.Log(product)
}

// Solve replaces x by C⁻¹x.
func Solve(x, c []float64) {
	n := len(x)
	for i, s := range x {
		x[i] = (s - dot(x[:i], c[i*n:])) / c[i*n+i]
	}
}

// SolveT replaces x by C⁻ᵀx.
func SolveT(x, c []float64) { divideRow(x, c, len(x)) }

// NormT returns |Cᵀx|².
func NormT(x, c []float64) float64 {
	n, sum := len(x), 0.0
	for k := range n {
		s := 0.0
		for i := k; i < n; i++ {
			s += c[i*n+k] * x[i]
		}
		sum += s * s
	}
	return sum
}

// Packed returns the length of a triangle packed by rows, which is also where row n starts.
func Packed(n int) int { return n * (n + 1) / 2 }

// Divide replaces the lower triangular B, packed by rows, by B C⁻¹.
func Divide(b, c []float64, n int) {
	for i := range n {
		divideRow(b[Packed(i):Packed(i+1)], c, n)
	}
}

// divideRow replaces x by x C⁻¹, as if zeros filled it out to length n. It works from the right,
// a panel of columns at a time, and takes each panel's part out of all the columns before it at once.
func divideRow(x, c []float64, n int) {
	for hi := len(x); hi > 0; {
		lo := (hi - 1) &^ (shortRun - 1)
		for j := hi - 1; j >= lo; j-- {
			u := x[j] / c[j*n+j]
			x[j] = u
			before := x[lo:j]
			for k, v := range c[j*n+lo:][:len(before)] {
				before[k] -= u * v
			}
		}
		if lo > 0 {
			subtractRows(x[:lo], x[lo:hi], c[lo*n:], n)
		}
		hi = lo
	}
}

// subtractRows takes from x the first rows of c, each times its coefficient.
func subtractRows(x, coef, c []float64, n int) {
	var scratch [64]float64
	for first := 0; first < len(x); first += len(scratch) {
		sum := scratch[:min(len(scratch), len(x)-first)]
		vec.Affine(sum, 0, coef, vec.Matrix{Data: c[first:], Stride: n})
		vec.Axpy(x[first:][:len(sum)], -1, sum)
	}
}

// Invert writes C⁻¹, packed by rows.
func Invert(dst, c []float64, n int) {
	clear(dst[:Packed(n)])
	for i := range n {
		dst[Packed(i)+i] = 1
	}
	Divide(dst, c, n)
}

// MulPacked writes L x for a lower triangular L packed by rows.
func MulPacked(dst, l, x []float64) {
	for i := range dst {
		dst[i] = dot(l[Packed(i):Packed(i+1)], x)
	}
}

// SolvePacked replaces x by L⁻¹x for a lower triangular L packed by rows.
func SolvePacked(x, l []float64) {
	for i, s := range x {
		row := l[Packed(i):Packed(i+1)]
		x[i] = (s - dot(row[:i], x)) / row[i]
	}
}

// AddGram adds LᵀL to the lower triangle of a, for a lower triangular L packed by rows.
func AddGram(a, l []float64, n int) {
	for i := range n {
		row := l[Packed(i):Packed(i+1)]
		for j, u := range row {
			AddRow(a[j*n:][:j+1], u, row)
		}
	}
}
