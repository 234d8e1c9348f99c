package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

func information(k Smooth, a Atom, n float64) []float64 {
	dst := make([]float64, k.Params()*k.Params())
	k.Information(dst, a, n, NewWork(k))
	return dst
}

func TestScoreIsTheGradient(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, k Smooth, a Atom) {
		features, _ := s.features(s.draws(a, Block))
		p, w, info := k.Params(), make([]float64, Block), information(k, a, 1)
		rng.New(7).Fill(w)
		grad := slices.Repeat([]float64{1}, p) // Score must add to it
		k.Score(grad, a, features, w, NewWork(k))
		for i, got := range grad {
			scale := 1 / math.Sqrt(1+info[i*p+i])
			want := slope(k, a, i, 0.05*scale, func(a Atom) float64 { return vec.Dot(w, logDensities(k, a, features)) })
			checkClose(t, fmt.Sprint("scaled score ", i), (got-1)*scale, want*scale, 2e-3)
		}
	})
}

func TestInformationIsNearTheCovarianceOfTheScore(t *testing.T) {
	const n = 2000
	eachAtom(t, func(t *testing.T, s subject, k Smooth, a Atom) {
		if s.twoEnded(a) {
			return
		}
		features, _ := s.features(s.draws(a, n))
		p, work, scores := k.Params(), NewWork(k), make([][]float64, n)
		for i := range scores {
			scores[i] = make([]float64, p)
			k.Score(scores[i], a, features.Slice(i, i+1), []float64{1}, work)
		}
		info, products := information(k, a, 5), make([]float64, n)
		for i := range p {
			for j := range p {
				vec.Mul(products, column(scores, i), column(scores, j))
				want, se := meanAndError(products)
				// The kernels on the circle use a coarse rule.
				slack := 0.15 * math.Sqrt(info[i*p+i]*info[j*p+j]) / 5
				if got := info[i*p+j] / 5; !(math.Abs(got-want) <= slack+maxZ*se) {
					t.Errorf("information[%d][%d] = %.4g, want %.4g ± %.2g", i, j, got, want, se)
				}
			}
		}
	})
}

func TestInformationWithCurvatureIsPositiveDefinite(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, k Smooth, a Atom) {
		prior := s.prior().(SmoothPrior)
		for _, n := range []float64{0, 1, 1e6} {
			matrix := information(k, a, n)
			if prior.Curvature(matrix, a); !tri.Cholesky(matrix, k.Params()) {
				t.Errorf("not positive definite with %g rows", n)
			}
		}
	})
}

func TestWidthScoreIsTheGradient(t *testing.T) {
	k := projectedGamma{4}
	a := natural(t, k, Natural{Alpha: []float64{0.4, 3, 20, 1}, Beta: []float64{1, 0.2, 5, 2}})
	logWidth := func(a Atom) float64 {
		info, sum := information(k, a, 1), 0.0
		tri.Cholesky(info, k.Params()) // whose top left is the factor of the locations' block
		for i := range k.Locations() {
			sum -= math.Log(info[i*k.Params()+i])
		}
		return sum
	}
	grad := make([]float64, k.Params())
	k.WidthScore(grad, a, NewWork(k))
	for i, got := range grad {
		checkClose(t, fmt.Sprint("score ", i), got, slope(k, a, i, 0.01, logWidth), 1e-5)
	}
}

func TestGuessLandsNearTheTruth(t *testing.T) {
	const n = 2000
	eachAtom(t, func(t *testing.T, s subject, k Smooth, a Atom) {
		if s.twoEnded(a) {
			return
		}
		features, _ := s.features(s.draws(a, n))
		first, count := k.Embedding()
		m, mean, cov := NewMoments(count), make([]float64, count), make([]float64, count*count)
		m.AddRows(features.From(first))
		m.Scatter(mean, cov)
		for i := range cov {
			cov[i] /= n
		}
		guess := make(Atom, k.Size())
		k.Guess(guess, mean, cov)
		k.Prepare(guess)
		// A Gaussian with the moments of an exponential, the worst that truncation leaves, loses 0.25.
		limit := 0.3
		if a[k.Locations()] < -10 {
			limit = 0.02
		}
		if loss := (vec.Sum(logDensities(k, a, features)) - vec.Sum(logDensities(k, guess, features))) / n; !(loss < limit) {
			t.Errorf("the guess %.3g loses %.3g a row against the truth %.3g", guess[:k.Params()], loss, a[:k.Params()])
		}
	})
}

func TestLiftRestoresTheGammaVariables(t *testing.T) {
	const n = 5000
	k, p := projectedGamma{3}, Natural{Alpha: []float64{0.4, 3, 20}, Beta: []float64{1, 0.2, 5}}
	a, r := natural(t, k, p), rng.New(8)
	lifted, sums, want := make([][]float64, n), make([]float64, k.Features()), 0.0
	for i := range lifted {
		x, row := make([]float64, k.d), make([]float64, k.Features())
		k.Draw(x, a, r)
		vec.Axpy(x, -x[2], []float64{1, 1, 1}) // forget the radius
		k.Encode(row, x)
		k.Lift(row, a, r)
		lifted[i] = row
		vec.Axpy(sums, 1, row)
		for c, alpha := range p.Alpha {
			logGamma, _ := math.Lgamma(alpha)
			want += alpha*math.Log(p.Beta[c]) - logGamma + (alpha-1)*math.Log(row[k.d+c]) - p.Beta[c]*row[k.d+c]
		}
	}
	for c, alpha := range p.Alpha {
		x := column(lifted, k.d+c)
		checkMean(t, "a lifted coordinate", x, alpha/p.Beta[c])
		vec.Mul(x, x, x)
		checkMean(t, "its square", x, alpha*(alpha+1)/(p.Beta[c]*p.Beta[c]))
	}
	checkClose(t, "lifted log density", k.LiftedLogDensity(a, sums, n), want, 1e-10)
}
