package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// correlated returns a Gaussian or a logistic normal with an atom in three dimensions.
func correlated(t *testing.T, reference int) (gaussian, Atom) {
	k := gaussian{d: 3, reference: reference}
	return k, natural(t, k, Natural{Mean: []float64{1, -2, 0.5}, Cov: [][]float64{{2, 0.6, -0.3}, {0.6, 1, 0.2}, {-0.3, 0.2, 0.5}}})
}

func TestBoxesAgreeWithTheDensity(t *testing.T) {
	const draws = 40_000
	for reference := range 2 {
		for _, wide := range [][]int{{}, {0}, {2}, {0, 1}, {0, 1, 2}} {
			k, a := correlated(t, reference)
			var n Normal
			k.Open(&n, a)
			point := []float64{0.3, -0.2, -1, 0.4}[:k.Dim()]
			s := Sides{Lo: []float64{-1, -3, -1.5, 0}, Hi: []float64{1, 0, 0.5, 1}, Point: slices.Clone(point), Wide: wide}
			// The mean of the density over even draws, and of the weights of the proposal's own, both estimate the integral.
			r, even, weights := rng.New(30), make([]float64, draws), make([]float64, draws)
			for i := range draws {
				volume := 1.0
				for _, c := range wide {
					point[c], volume = s.Lo[c]+(s.Hi[c]-s.Lo[c])*r.Float64(), volume*(s.Hi[c]-s.Lo[c])
				}
				even[i] = volume * math.Exp(logDensityAt(k, a, point...)+float64(reference)*vec.Sum(point))
				weights[i] = math.Exp(n.Weigh(&s, r))
			}
			what, want := fmt.Sprintf("with reference %d and wide sides %v, ", reference, wide), vec.Sum(weights)/draws
			checkClose(t, what+"the log mass", n.LogMass(&s, math.Inf(-1)), math.Log(want), []float64{1e-9, 1e-9, 0.02, 0.02}[len(wide)])
			if len(wide) == 0 {
				checkClose(t, what+"the density", even[0], want, 1e-9)
				continue
			}
			vec.Axpy(even, -1, weights)
			checkMean(t, what+"the difference of the integrals", even, 0)
			logDensity := logDensityAt(k, a, s.Point...) + float64(reference)*vec.Sum(s.Point)
			checkClose(t, what+"the proposal's log density", n.Propose(&s, nil), logDensity-n.Weigh(&s, nil), 1e-9)
		}
	}
}

func TestGlideIsReversibleAndFollowsItsForce(t *testing.T) {
	const rows, step = 20, 1e-5
	for reference := range 2 {
		k, a := correlated(t, reference)
		s := newSubject(t, []string{GaussianName, LogisticNormalName}[reference], k.Dim())
		p, features, r := s.prior().(Affine), encode(k, s.data()[:rows]...), rng.New(31)
		velocity, force, m := make([]float64, k.Params()), make([]float64, k.Params()), MomentsFor(k)
		for i := range velocity {
			velocity[i] = r.Normal()
		}
		m.AddWeighted(features, slices.Repeat([]float64{1}, rows))
		p.Force(force, a, m, 7)
		logPosterior := func(time float64) float64 {
			b := slices.Clone(a)
			p.Glide(b, velocity, time, 7)
			return p.LogInvariant(b) + vec.Sum(logDensities(k, b, features))
		}
		checkClose(t, "the slope", (logPosterior(step)-logPosterior(-step))/(2*step), vec.Dot(force, velocity), 1e-6)
		b := slices.Clone(a)
		p.Glide(b, velocity, 0.8, 7)
		p.Glide(b, velocity, -0.8, 7)
		for i := range a {
			checkClose(t, "an entry of the atom, there and back", b[i], a[i], 1e-12)
		}
	}
}

func TestAPredictiveCanLeaveOutOneOfItsRows(t *testing.T) {
	s := newSubject(t, GaussianName, 3)
	p, rows, with, without := s.prior().(Conjugate), s.data()[:4], NewStudent(3), NewStudent(3)
	p.Predictive(with, momentsOf(3, rows...))
	p.Predictive(without, momentsOf(3, rows[1:]...))
	var logs [2]float64
	with.LogDensity(logs[:1], encode(s.k, rows[0]))
	without.LogDensity(logs[1:], encode(s.k, rows[0]))
	checkClose(t, "the log density", with.Without(logs[0]), logs[1], 1e-10)
}

func TestAPredictiveFollowsRowsThatComeAndGo(t *testing.T) {
	s := newSubject(t, GaussianName, 3)
	p, rows, followed, fitted := s.prior().(Conjugate), s.data(), NewStudent(3), NewStudent(3)
	p.Predictive(followed, momentsOf(3, rows[:4]...))
	followed.Add(rows[4], 2)
	followed.Add(rows[0], -1)
	p.Predictive(fitted, momentsOf(3, rows[1], rows[2], rows[3], rows[4], rows[4]))
	for _, x := range rows {
		var logs [2]float64
		followed.LogDensity(logs[:1], encode(s.k, x))
		fitted.LogDensity(logs[1:], encode(s.k, x))
		checkClose(t, "the log density", logs[0], logs[1], 1e-10)
	}
}

func TestScaledAtomsAverageToThePredictive(t *testing.T) {
	for _, s := range []subject{newSubject(t, GaussianName, 3), newSubject(t, LogisticNormalName, 3)} {
		p, r, a, row := s.prior().(Conjugate), rng.New(32), make(Atom, s.k.Size()), encode(s.k, s.data()[0])
		want, densities := make([]float64, 1), make([]float64, 5000)
		p.LogPredictive(want, row)
		for i := range densities {
			p.DrawScaled(a, r)
			densities[i] = math.Exp(logDensities(s.k, a, row)[0])
		}
		checkMean(t, s.name+"'s predictive density", densities, math.Exp(want[0]))
	}
}
