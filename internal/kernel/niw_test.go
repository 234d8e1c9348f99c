package kernel

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

func TestGaussianAgreesWithGonum(t *testing.T) {
	k, mean, cov := gaussian{d: 3}, []float64{1, -2, 0.5}, [][]float64{{2, 0.6, -0.3}, {0.6, 1, 0.2}, {-0.3, 0.2, 0.5}}
	a := natural(t, k, Natural{Mean: mean, Cov: cov})
	want, _ := distmv.NewNormal(mean, mat.NewSymDense(3, slices.Concat(cov...)), nil)
	for _, x := range newSubject(t, GaussianName, 3).data() {
		checkClose(t, "log density", logDensityAt(k, a, x...), want.LogProb(x), 1e-12)
	}
}

func precisionOf(k gaussian, a Atom) *mat.Dense {
	l := mat.NewDense(k.d, k.d, nil)
	for i := range k.d {
		copy(l.RawRowView(i), k.factor(a)[tri.Packed(i):tri.Packed(i+1)])
	}
	var precision mat.Dense
	precision.Mul(l.T(), l)
	return &precision
}

func TestDrawPosteriorHasTheTextbookMoments(t *testing.T) {
	const d, draws, kappa0, nu0 = 3, 6000, 0.7, 9.5
	k, m0, psi0 := gaussian{d: d}, []float64{0.5, -1, 2}, []float64{2, 0.6, -0.3, 0.6, 1, 0.2, -0.3, 0.2, 0.5}
	p := newNIW(k, m0, psi0, kappa0, nu0, nil).(Conjugate)
	for _, n := range []int{0, 1, 8} {
		// The posterior, found by adding one row at a time.
		rows := newSubject(t, GaussianName, d).data()[:n]
		mean, psi, kappa, nu := slices.Clone(m0), mat.NewSymDense(d, slices.Clone(psi0)), kappa0, nu0
		for _, x := range rows {
			e := slices.Clone(x)
			vec.Axpy(e, -1, mean)
			psi.SymRankOne(psi, kappa/(kappa+1), mat.NewVecDense(d, e))
			kappa, nu = kappa+1, nu+1
			vec.Axpy(mean, 1/kappa, e)
		}
		var inverse mat.Dense
		if err := inverse.Inverse(psi); err != nil {
			t.Fatal(err)
		}
		r, m, atoms, precisions := rng.New(21), momentsOf(d, rows...), make([][]float64, draws), make([][]float64, draws)
		for i := range atoms {
			atoms[i] = make(Atom, k.Size())
			p.DrawPosterior(atoms[i], m, r)
			precisions[i] = precisionOf(k, atoms[i]).RawMatrix().Data
		}
		for i := range d {
			checkMean(t, fmt.Sprintf("μ[%d] given %d rows", i, n), column(atoms, i), mean[i])
			for j := range i + 1 {
				what := fmt.Sprintf("[%d][%d] given %d rows", i, j, n)
				products, squares, expected := make([]float64, draws), make([]float64, draws), nu*inverse.At(i, j)
				for row, a := range atoms {
					e := precisions[row][i*d+j] - expected
					products[row], squares[row] = (a[i]-mean[i])*(a[j]-mean[j]), e*e
				}
				checkMean(t, "μ's covariance"+what, products, psi.At(i, j)/(kappa*(nu-d-1)))
				checkMean(t, "the precision"+what, column(precisions, i*d+j), expected)
				checkMean(t, "the precision's variance"+what, squares, expected*expected/nu+nu*inverse.At(i, i)*inverse.At(j, j))
			}
		}
	}
}

func TestMomentsAgreeHoweverRowsArrive(t *testing.T) {
	const d = 3
	rows := newSubject(t, GaussianName, d).data()
	got, rest, all := momentsOf(d, rows[0]), NewMoments(d), exactSample(rows).Points
	got.Reset()
	got.AddRows(all.Slice(0, 4))
	rest.AddRows(all.Slice(4, len(rows)))
	rest.Add([]float64{5, 6, 7}, 1)
	got.Merge(rest)
	got.Add([]float64{5, 6, 7}, -1)
	mean, scatter := make([]float64, d), make([]float64, d*d)
	got.Scatter(mean, scatter)
	checkClose(t, "count", got.N, float64(len(rows)), 0)
	for i := range d {
		checkClose(t, "mean", mean[i], vec.Sum(all.Col(i))/got.N, 1e-12)
		for j := range i + 1 {
			want := 0.0
			for _, x := range rows {
				want += (x[i] - mean[i]) * (x[j] - mean[j])
			}
			checkClose(t, "scatter", scatter[i*d+j], want, 1e-12)
		}
	}
}
