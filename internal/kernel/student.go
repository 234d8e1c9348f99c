package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Student is a multivariate Student t density.
type Student struct {
	whiten, shift, gap, work        []float64
	precision, power, level, logDet float64
}

// NewStudent returns room for a density in dim dimensions.
func NewStudent(dim int) *Student {
	return &Student{whiten: make([]float64, tri.Packed(dim)), shift: make([]float64, dim), gap: make([]float64, dim), work: make([]float64, dim)}
}

// Set makes the density proportional to (1 + precision × |C⁻¹(x − centre)|²) to the
// power −(freedom + dim)/2, for the Cholesky factor C.
func (s *Student) Set(centre, factor []float64, precision, freedom float64) {
	d := len(s.shift)
	tri.Invert(s.whiten, factor, d)
	tri.MulPacked(s.shift, s.whiten, centre)
	s.logDet = tri.LogDet(factor, d)
	s.setShape(precision, (freedom+float64(d))/2)
}

func (s *Student) setShape(precision, power float64) {
	half := float64(len(s.shift)) / 2
	s.precision, s.power = precision, power
	s.level = special.Lgamma(power) - special.Lgamma(power-half) + half*special.Log(precision/math.Pi) - s.logDet
}

// Add is for the predictive density of a Conjugate prior. It puts so many more rows at x behind it, or takes
// one away if rows is −1. That costs the square of the dimension, where fitting it afresh costs the cube.
func (s *Student) Add(x []float64, rows float64) {
	kappa := s.precision / (1 - s.precision)
	tri.MulPacked(s.gap, s.whiten, x)
	tri.AddRow(s.gap, -1, s.shift)
	tri.AddRow(s.shift, rows/(kappa+rows), s.gap)
	s.logDet += tri.Update(s.whiten, s.shift, s.gap, kappa*rows/(kappa+rows), s.work)
	s.setShape((kappa+rows)/(kappa+rows+1), s.power+rows/2)
}

// Without is for the predictive density of a Conjugate prior. Given its log at one of the
// rows behind it, it returns the log density of that row given only the others.
func (s *Student) Without(logDensity float64) float64 {
	// With κ and ν the posterior's, precision is κ / (κ + 1) and power is (ν + 1) / 2.
	d, kappa := float64(len(s.shift)), s.precision/(1-s.precision)
	squared := math.Expm1((s.level-logDensity)/s.power) / s.precision
	return special.Lgamma(s.power-0.5) - special.Lgamma(s.power-0.5-d/2) - s.logDet +
		d/2*special.Log((kappa-1)/(kappa*math.Pi)) + (s.power-1)*special.Log(1-kappa/(kappa-1)*squared)
}

// LogDensity writes the log density of each row.
func (s *Student) LogDensity(dst []float64, x vec.Matrix) {
	vec.Quadratic(dst, 1, s.precision, s.shift, s.whiten, x)
	vec.Log(dst, dst)
	for i, v := range dst {
		dst[i] = s.level - s.power*v
	}
}
