// Package vec holds the vector arithmetic of the inner loops. Every routine has a
// portable twin, and the AVX2+FMA version is chosen at run time.
package vec

import "slices"

// Matrix is a view of numbers held column by column: column k starts at
// Data[k*Stride] and has Rows entries.
type Matrix struct {
	Data   []float64
	Rows   int
	Stride int
}

// NewMatrix returns a zeroed matrix.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Data: make([]float64, rows*cols), Rows: rows, Stride: rows}
}

// Col returns column k, sharing m's storage.
func (m Matrix) Col(k int) []float64 {
	return m.Data[k*m.Stride : k*m.Stride+m.Rows]
}

// Slice returns rows lo to hi-1, sharing m's storage.
func (m Matrix) Slice(lo, hi int) Matrix {
	return Matrix{Data: m.Data[lo:], Rows: hi - lo, Stride: m.Stride}
}

// From returns the columns from k on, sharing m's storage.
func (m Matrix) From(k int) Matrix {
	return Matrix{Data: m.Data[k*m.Stride:], Rows: m.Rows, Stride: m.Stride}
}

// SetRow copies x into row i.
func (m Matrix) SetRow(i int, x []float64) {
	for k, v := range x {
		m.Data[k*m.Stride+i] = v
	}
}

// Row copies the first len(dst) entries of row i into dst.
func (m Matrix) Row(dst []float64, i int) {
	for k := range dst {
		dst[k] = m.Data[k*m.Stride+i]
	}
}

// Reshape returns a matrix of the given size in m's storage, where it can. Its contents are arbitrary.
func (m Matrix) Reshape(rows, cols int) Matrix {
	stride := Stride(rows)
	return Matrix{Data: Resize(m.Data, stride*cols), Rows: rows, Stride: stride}
}

// Stride returns a good one for so many rows: an odd number of cache lines. With a power of two,
// the entries of one row would all compete for the same few places in the cache.
func Stride(rows int) int {
	const line = 8
	return (rows+line-1)&^(line-1) | line
}

// Gather fills the first cols columns of m with the given rows of src.
func (m Matrix) Gather(src Matrix, cols int, rows []int32) {
	k, n := 0, len(rows)
	for ; k+4 <= cols; k += 4 { // four columns share each row's number, and its check
		a, b, c, d := m.Col(k)[:n], m.Col(k + 1)[:n], m.Col(k + 2)[:n], m.Col(k + 3)[:n]
		p := src.Col(k)
		q, r, s := src.Col(k + 1)[:len(p)], src.Col(k + 2)[:len(p)], src.Col(k + 3)[:len(p)]
		for i, row := range rows {
			a[i], b[i], c[i], d[i] = p[row], q[row], r[row], s[row]
		}
	}
	for ; k < cols; k++ {
		to, from := m.Col(k)[:n], src.Col(k)
		for i, row := range rows {
			to[i] = from[row]
		}
	}
}

// Resize returns s with length n, keeping its storage, but not its contents, where it can.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// NewTable returns rows of zeros that share one allocation.
func NewTable[T any](rows, cols int) [][]T {
	flat, rowsOf := make([]T, rows*cols), make([][]T, rows)
	for i := range rowsOf {
		rowsOf[i] = flat[i*cols : (i+1)*cols : (i+1)*cols]
	}
	return rowsOf
}
