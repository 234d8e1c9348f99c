// Package vec holds the vector arithmetic of the inner loops. Every routine has a
// portable twin, and the AVX2+FMA version is chosen at run time.
package vec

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
