package kernel

import (
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Moments holds the count, sums and sums of products of some rows.
type Moments struct {
	N   float64
	Sum []float64
	// Outer is row-major, and only its lower triangle is kept.
	Outer    []float64
	dots     []float64
	weighted [Block]float64
}

// NewMoments returns the moments of no rows with dim columns.
func NewMoments(dim int) *Moments {
	return &Moments{Sum: make([]float64, dim), Outer: make([]float64, dim*dim), dots: make([]float64, dim)}
}

// MomentsFor returns the moments of no rows of a kernel's embedding.
func MomentsFor(k Kernel) *Moments {
	_, dim := k.Embedding()
	return NewMoments(dim)
}

// Reset forgets every row.
func (m *Moments) Reset() {
	m.N = 0
	clear(m.Sum)
	clear(m.Outer)
}

// Add adds a row with weight w. A weight of -1 takes it away again.
func (m *Moments) Add(x []float64, w float64) {
	d := len(m.Sum)
	m.N += w
	for i, u := range x[:d] {
		m.Sum[i] += w * u
		tri.AddRow(m.Outer[i*d:][:i+1], w*u, x)
	}
}

// Fewer than fewRows do not repay the vector calls.
const fewRows = 6

// AddRows adds every row of x.
func (m *Moments) AddRows(x vec.Matrix) {
	d := len(m.Sum)
	if x.Rows < fewRows {
		for i := range x.Rows {
			x.Row(m.dots, i)
			m.Add(m.dots, 1)
		}
		return
	}
	m.N += float64(x.Rows)
	for i := range d {
		m.Sum[i] += vec.Sum(x.Col(i))
		vec.Dots(m.dots[:i+1], x.Col(i), x)
		tri.AddRow(m.Outer[i*d:][:i+1], 1, m.dots)
	}
}

// AddWeighted adds each row of x with its weight.
func (m *Moments) AddWeighted(x vec.Matrix, weights []float64) {
	d := len(m.Sum)
	if len(weights) < fewRows {
		for i, w := range weights {
			if w != 0 {
				x.Row(m.dots, i)
				m.Add(m.dots, w)
			}
		}
		return
	}
	m.N += vec.Sum(weights)
	for lo := 0; lo < len(weights); lo += Block {
		hi := min(lo+Block, len(weights))
		block, weighted := x.Slice(lo, hi), m.weighted[:hi-lo]
		for i := range d {
			vec.Mul(weighted, weights[lo:hi], block.Col(i))
			m.Sum[i] += vec.Sum(weighted)
			vec.Dots(m.dots[:i+1], weighted, block)
			tri.AddRow(m.Outer[i*d:][:i+1], 1, m.dots)
		}
	}
}

// Merge adds the rows of other.
func (m *Moments) Merge(other *Moments) {
	m.N += other.N
	vec.Axpy(m.Sum, 1, other.Sum)
	vec.Axpy(m.Outer, 1, other.Outer)
}

// Scatter writes the mean, and the lower triangle of the sums of products about it.
func (m *Moments) Scatter(mean, scatter []float64) {
	d := len(m.Sum)
	for i, s := range m.Sum {
		mean[i] = s / max(m.N, 1)
		row := scatter[i*d:][:i+1]
		copy(row, m.Outer[i*d:])
		tri.AddRow(row, -s, mean)
		scatter[i*d+i] = max(scatter[i*d+i], 0)
	}
}
