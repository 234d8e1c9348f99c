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
func SolveT(x, c []float64) { solveT(x, c, len(x)) }

// solveT is SolveT for the corner of a matrix whose rows are a stride apart.
func solveT(x, c []float64, stride int) {
	for i := len(x) - 1; i >= 0; i-- {
		x[i] /= c[i*stride+i]
		AddRow(x[:i], -x[i], c[i*stride:])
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

// Divide replaces the lower triangular B, packed by rows, by B C⁻¹. It works from the right,
// four columns at a time, and takes their part out of all the columns before them at once.
func Divide(b, c []float64, n int) {
	const panel = 4
	for lo := (n - 1) &^ (panel - 1); lo >= 0; lo -= panel {
		corner := c[lo*n+lo:]
		for i := lo; i < min(lo+panel-1, n); i++ {
			solveT(b[Packed(i)+lo:Packed(i+1)], corner, n)
		}
		if lo+panel <= n {
			p, q, r, s := corner[:1], corner[n:][:2], corner[2*n:][:3], corner[3*n:][:4]
			overP, overQ, overR, overS := 1/p[0], 1/q[1], 1/r[2], 1/s[3]
			for i := lo + panel - 1; i < n; i++ {
				x := (*[panel]float64)(b[Packed(i)+lo:])
				x[3] *= overS
				x[2] = (x[2] - x[3]*s[2]) * overR
				x[1] = (x[1] - x[3]*s[1] - x[2]*r[1]) * overQ
				x[0] = (x[0] - x[3]*s[0] - x[2]*r[0] - x[1]*q[0]) * overP
			}
		}
		for i := lo; i < n && lo > 0; i++ {
			row := b[Packed(i):Packed(i+1)]
			vec.Subtract(row[:lo], row[lo:min(lo+panel, i+1)], vec.Matrix{Data: c[lo*n:], Stride: n})
		}
	}
}

// Update replaces W, packed by rows, by M⁻¹W, where M is the Cholesky factor of I + weight × ppᵀ. If W whitens a
// matrix A and p is W x, the result whitens A + weight × xxᵀ. It does the same to the vector v, and returns
// the log determinant of M, which is not a number if there is no such factor. work needs the length of p.
func Update(w, v, p []float64, weight float64, work []float64) (logDet float64) {
	// Below the diagonal, Mᵢⱼ is pᵢ × a number of column j (Gill, Golub, Murray and Saunders 1974).
	clear(work)
	before, product := 0.0, 1.0
	for j, u := range p {
		square := 1 + weight*u*u
		row, root := w[Packed(j):Packed(j+1)], math.Sqrt(square)
		inverse := 1 / root
		AddRow(row[:j], -u, work)
		scaleRow(row, inverse)
		v[j] = (v[j] - u*before) * inverse
		AddRow(work[:j+1], weight*u*inverse, row)
		before += weight * u * inverse * v[j]
		weight, product = weight/square, product*root
	}
	return special.Log(product)
}

func scaleRow(x []float64, u float64) {
	if len(x) >= 2*shortRun {
		vec.Scale(x, u, x)
		return
	}
	for k := range x {
		x[k] *= u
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
	for first := 0; first < n; first += gramRows {
		// The corner of these rows is ragged, but before it they make a rectangle.
		if first > 0 {
			addGramOfRectangle(a, l, first, min(first+gramRows, n), n)
		}
		for i := first; i < min(first+gramRows, n); i++ {
			row := l[Packed(i):Packed(i+1)]
			for j := first; j <= i; j++ {
				AddRow(a[j*n:][:j+1], row[j], row)
			}
		}
	}
}

const gramRows = 8

// addGramOfRectangle adds the part of LᵀL that comes from the first lo columns of rows lo to hi-1.
func addGramOfRectangle(a, l []float64, lo, hi, n int) {
	const width = 72
	var panel [gramRows * width]float64
	var coef [gramRows]float64
	for first := 0; first < lo; first += width {
		end := min(first+width, lo)
		for i := lo; i < hi; i++ {
			copy(panel[(i-lo)*width:], l[Packed(i):][first:end])
		}
		for j := first; j < lo; j++ {
			for i := lo; i < hi; i++ {
				coef[i-lo] = -l[Packed(i)+j]
			}
			vec.Subtract(a[j*n:][first:min(end, j+1)], coef[:hi-lo], vec.Matrix{Data: panel[:], Stride: width})
		}
	}
}
