// Package tri factors and solves the small dense systems of the sampler's inner
// loops without allocating. A matrix is an n×n row-major slice of which only the
// lower triangle is read.
package tri

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

// Cholesky replaces a by the lower triangular C with C Cᵀ = a, and reports whether
// a was positive definite.
func Cholesky(a []float64, n int) bool {
	for i := range n {
		row := a[i*n : i*n+i+1]
		for j := range row {
			s := row[j]
			for k, v := range a[j*n : j*n+j] {
				s -= row[k] * v
			}
			switch {
			case j < i:
				row[j] = s / a[j*n+j]
			case s > 0 && s <= math.MaxFloat64:
				row[j] = math.Sqrt(s)
			default:
				return false
			}
		}
	}
	return true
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
		for k, v := range c[i*n : i*n+i] {
			s -= v * x[k]
		}
		x[i] = s / c[i*n+i]
	}
}

// SolveT replaces x by C⁻ᵀx.
func SolveT(x, c []float64) {
	n := len(x)
	for i := n - 1; i >= 0; i-- {
		x[i] /= c[i*n+i]
		for k, v := range c[i*n : i*n+i] {
			x[k] -= v * x[i]
		}
	}
}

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
		row := b[Packed(i):Packed(i+1)]
		for j := i; j >= 0; j-- {
			row[j] /= c[j*n+j]
			for k, v := range c[j*n : j*n+j] {
				row[k] -= row[j] * v
			}
		}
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
		s := 0.0
		for k, v := range l[Packed(i):Packed(i+1)] {
			s += v * x[k]
		}
		dst[i] = s
	}
}

// SolvePacked replaces x by L⁻¹x for a lower triangular L packed by rows.
func SolvePacked(x, l []float64) {
	for i, s := range x {
		row := l[Packed(i):Packed(i+1)]
		for k, v := range row[:i] {
			s -= v * x[k]
		}
		x[i] = s / row[i]
	}
}

// AddGram adds LᵀL to the lower triangle of a, for a lower triangular L packed by rows.
func AddGram(a, l []float64, n int) {
	for i := range n {
		row := l[Packed(i):Packed(i+1)]
		for j, u := range row {
			for k, v := range row[:j+1] {
				a[j*n+k] += u * v
			}
		}
	}
}
