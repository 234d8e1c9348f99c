package sampler

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A mixScratch evaluates mixtures away from the sweep's pass over the data.
type mixScratch struct {
	density vec.Matrix
	top     []float64
}

// logMixture writes, for each row, the log of scale times the clusters' mixture in a group.
func (s *mixScratch) logMixture(dst []float64, k kernel.Kernel, clusters []*cluster, group int, scale float64, features vec.Matrix) {
	s.density, s.top = reshape(s.density, len(dst), len(clusters)), resize(s.top, len(dst))
	for l, cl := range clusters {
		k.LogDensity(s.density.Col(l), cl.atom, features, special.Log(scale*cl.Local[group]))
	}
	vec.Softmax(s.density, len(clusters), s.top)
	clear(dst)
	for l := range clusters {
		vec.Axpy(dst, 1, s.density.Col(l))
	}
	vec.Log(dst, dst)
	vec.Axpy(dst, 1, s.top)
}

// reshape returns a matrix of the given size in the storage of m, where it can.
func reshape(m vec.Matrix, rows, columns int) vec.Matrix {
	return vec.Matrix{Data: resize(m.Data, rows*columns), Rows: rows, Stride: rows}
}
