package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Student is a multivariate Student t density.
type Student struct {
	whiten, shift           []float64
	precision, power, level float64
}

// NewStudent returns room for a density in dim dimensions.
func NewStudent(dim int) *Student {
	return &Student{whiten: make([]float64, tri.Packed(dim)), shift: make([]float64, dim)}
}

// Set makes the density proportional to (1 + precision × |C⁻¹(x − centre)|²) to the
// power −(freedom + dim)/2, for the Cholesky factor C.
func (s *Student) Set(centre, factor []float64, precision, freedom float64) {
	d := len(s.shift)
	tri.Invert(s.whiten, factor, d)
	tri.MulPacked(s.shift, s.whiten, centre)
	s.precision, s.power = precision, (freedom+float64(d))/2
	s.level = special.Lgamma(s.power) - special.Lgamma(freedom/2) +
		float64(d)/2*math.Log(precision/math.Pi) - tri.LogDet(factor, d)
}

// LogDensity writes the log density of each row.
func (s *Student) LogDensity(dst []float64, x vec.Matrix) {
	vec.Quadratic(dst, 1, s.precision, s.shift, s.whiten, x)
	vec.Log(dst, dst)
	for i, v := range dst {
		dst[i] = s.level - s.power*v
	}
}
