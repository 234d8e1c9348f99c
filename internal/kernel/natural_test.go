package kernel

import (
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
)

func TestNaturalParametersGiveTheSameDensity(t *testing.T) {
	eachKernel(t, func(t *testing.T, s subject) {
		r := rng.New(1)
		for range 5 {
			a := drawAtom(s.k, s.prior(), r)
			back, err := FromNatural(s.k, ToNatural(s.k, a))
			if err != nil {
				t.Fatal(err)
			}
			point := s.centre(a)
			point[0] += 1e-3
			checkClose(t, "the log density", s.logDensity(back, point)[0], s.logDensity(a, point)[0], 1e-6)
		}
	})
}

func TestPrecisionIsTheCurvatureOfTheEmbedding(t *testing.T) {
	for k, p := range map[Kernel]Natural{
		projectedGamma{3}:    {Alpha: []float64{300, 500, 800}, Beta: []float64{1, 2, 3}},
		newLogisticNormal(3): {Mean: []float64{1, 2}, Cov: [][]float64{{0.02, 0.01}, {0.01, 0.03}}},
	} {
		a, _ := FromNatural(k, p)
		precision := make([]float64, 4)
		k.(Elliptical).AddPrecision(precision, a)
		s := subject{registry[0], k}
		for _, v := range [][]float64{{1, 0}, {0, 1}, {1, 1}} {
			const h = 1e-3
			along := func(step float64) float64 { return s.logDensity(a, []float64{a[0] + step*v[0], a[1] + step*v[1]})[0] }
			want := (2*along(0) - along(h) - along(-h)) / (h * h)
			if got := precision[0]*v[0] + 2*precision[2]*v[0]*v[1] + precision[3]*v[1]; math.Abs(got/want-1) > 0.01 {
				t.Errorf("%T: the precision along %v is %v, want %v", k, v, got, want)
			}
		}
	}
}
