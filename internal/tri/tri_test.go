package tri

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// randomLower returns a well-conditioned lower triangular matrix.
func randomLower(n int, r *rng.Rand) *mat.Dense {
	c := mat.NewDense(n, n, nil)
	for i := range n {
		for j := range i {
			c.Set(i, j, r.Normal()/math.Sqrt(float64(4+n)))
		}
		c.Set(i, i, 0.5+2*r.Float64())
	}
	return c
}

// square lays out the lower triangle of m, with NaN where nothing should be read.
func square(m mat.Matrix) []float64 {
	n, _ := m.Dims()
	a := slices.Repeat([]float64{math.NaN()}, n*n)
	for i := range n {
		copy(a[i*n:], mat.Row(nil, i, m)[:i+1])
	}
	return a
}

func packed(m mat.Matrix) []float64 {
	var a []float64
	n, _ := m.Dims()
	for i := range n {
		a = append(a, mat.Row(nil, i, m)[:i+1]...)
	}
	return a
}

func product(a, b mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Mul(a, b)
	return &p
}

func TestRoutinesAgreeWithGonum(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		n, r := rapid.OneOf(rapid.IntRange(1, 20), rapid.IntRange(1, 20), rapid.IntRange(21, 140)).Draw(t, "n"), rng.New(rapid.Uint64().Draw(t, "seed"))
		c, b, x := randomLower(n, r), randomLower(n, r), make([]float64, n)
		r.Fill(x)
		var inverse, sum mat.Dense
		if err := inverse.Inverse(c); err != nil {
			t.Fatal(err)
		}
		times := func(m mat.Matrix) []float64 { return mat.Col(nil, 0, product(m, mat.NewVecDense(n, x))) }
		check := func(name string, start, want []float64, routine func(dst []float64)) {
			got := slices.Clone(start)
			routine(got)
			if !slices.EqualFunc(got, want, func(u, v float64) bool {
				return math.Abs(u-v) <= 1e-9*max(1, math.Abs(v)) || math.IsNaN(u) && math.IsNaN(v)
			}) {
				t.Fatalf("%s gives %v, want %v", name, got, want)
			}
		}
		check("Cholesky", square(product(c, c.T())), square(c), func(dst []float64) {
			if !Cholesky(dst, n) {
				t.Fatal("Cholesky refused a positive definite matrix")
			}
		})
		check("Solve", x, times(&inverse), func(dst []float64) { Solve(dst, square(c)) })
		check("SolveT", x, times(inverse.T()), func(dst []float64) { SolveT(dst, square(c)) })
		check("SolvePacked", x, times(&inverse), func(dst []float64) { SolvePacked(dst, packed(c)) })
		check("MulPacked", x, times(c), func(dst []float64) { MulPacked(dst, packed(c), x) })
		check("Divide", packed(b), packed(product(b, &inverse)), func(dst []float64) { Divide(dst, square(c), n) })
		check("Invert", packed(b), packed(&inverse), func(dst []float64) { Invert(dst, square(c), n) })
		sum.Add(b, product(c.T(), c))
		check("AddGram", square(b), square(&sum), func(dst []float64) { AddGram(dst, packed(c), n) })
		for _, weight := range []float64{2, -0.9 / mat.Dot(mat.NewVecDense(n, times(&inverse)), mat.NewVecDense(n, times(&inverse)))} {
			var changed mat.Dense
			changed.RankOne(product(c, c.T()), weight, mat.NewVecDense(n, x), mat.NewVecDense(n, x))
			factor, want := square(&changed), make([]float64, Packed(n)+n)
			Cholesky(factor, n)
			Invert(want, factor, n)
			MulPacked(want[Packed(n):], want, x)
			check("Update", slices.Concat(packed(&inverse), times(&inverse), []float64{0}), append(want, LogDet(factor, n)-LogDet(square(c), n)), func(dst []float64) {
				dst[len(dst)-1] = Update(dst, dst[Packed(n):], times(&inverse), weight, make([]float64, n))
			})
		}
		logDet, _ := mat.LogDet(c)
		v := mat.NewVecDense(n, times(c.T()))
		check("LogDet and NormT", []float64{0, 0}, []float64{logDet, mat.Dot(v, v)}, func(dst []float64) {
			dst[0], dst[1] = LogDet(square(c), n), NormT(x, square(c))
		})
	})
}

func TestCholeskyRefusesWhatIsNotPositiveDefinite(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, a := range [][]float64{
		{0, 0, 0, 1}, {-1, 0, 0, 1}, {1, 0, 1, 1}, {1, 0, 2, 1},
		{nan, 0, 0, 1}, {1, 0, nan, 1}, {inf, 0, 0, 1}, {1, 0, inf, 1}, {1, 0, 0, inf},
	} {
		if Cholesky(slices.Clone(a), 2) {
			t.Errorf("accepted %v", a)
		}
	}
}

func TestLogDetNeitherOverflowsNorUnderflows(t *testing.T) {
	const n = 12
	for _, diagonal := range []float64{1e150, 1e60, 1e-60, 1e-150} {
		if got, want := LogDet(slices.Repeat([]float64{diagonal}, n*n), n), n*math.Log(diagonal); !(math.Abs(got/want-1) < 1e-13) {
			t.Errorf("diagonal %g: got %g, want %g", diagonal, got, want)
		}
	}
}
