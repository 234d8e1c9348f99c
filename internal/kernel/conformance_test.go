package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// These tests and those of Smooth run on every entry of the registry.

func TestDensityIsNormalisedAndAgreesWithDraws(t *testing.T) {
	const n = 3000
	eachAtom(t, func(t *testing.T, s subject, _ Kernel, a Atom) {
		draws := s.draws(a, n)
		if !s.oneDimensional() {
			checkLaw(t, draws, func(z ...[]float64) []float64 { return s.logDensity(a, z...) })
			return
		}
		support, sorted := s.support(), sortedColumn(draws, 0)
		checkClose(t, "log integral", s.logIntegral(a, support), 0, 1e-7)
		if !(sorted[0] >= support.Lo && sorted[n-1] <= support.Hi) {
			t.Errorf("draws run from %g to %g, outside %v", sorted[0], sorted[n-1], support)
		}
		for _, p := range []float64{0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99} {
			below := math.Exp(s.logIntegral(a, Interval{support.Lo, sorted[int(p*n)]}))
			checkClose(t, "probability below a quantile of the draws", below, p, maxZ*math.Sqrt(p*(1-p)/n))
		}
	})
}

func TestTransportOfNormalScoresHasTheDensity(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, k Elliptical, a Atom) {
		r, x, scores, points := rng.New(5), make([]float64, s.k.Dim()), make([]float64, 2*s.k.Dim()), make([][]float64, 3000)
		for i := range points {
			for c := range scores {
				scores[c] = r.Normal()
			}
			k.Transport(x, a, scores, r)
			points[i] = slices.Clone(s.toChart(x))
		}
		checkLaw(t, points, func(z ...[]float64) []float64 { return s.logDensity(a, z...) })
	})
}

func TestLogDensityAddsItsOffsetToAnyRunOfRows(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, k Kernel, a Atom) {
		features, _ := s.features(s.draws(a, 150))
		got := make([]float64, 140)
		k.LogDensity(got, a, features.Slice(3, 143), 2.5)
		for i, v := range got {
			checkClose(t, "log density", v, 2.5+logDensities(k, a, features.Slice(i+3, i+4))[0], 1e-7)
		}
	})
}

func TestLogMassAgreesWithQuadrature(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, k Integrator, a Atom) {
		if !s.oneDimensional() {
			return
		}
		// The draws give cells in the bulk. The fixed cuts give far tails and a sliver.
		support, cuts := s.support(), column(s.draws(a, 6), 0)
		cuts = append(cuts, support.Lo, support.Hi, -300, -20, -3, -1, 1e-4, 0.2, 0.20001, 1.5, 3, 40)
		cuts = slices.DeleteFunc(cuts, func(x float64) bool { return x < support.Lo || x > support.Hi })
		slices.Sort(cuts)
		var cells []Interval
		for i, hi := range cuts[1:] {
			cells = append(cells, Interval{cuts[i], hi})
		}
		checkClose(t, "log mass of a partition", special.LogSumExp(logMasses(k, a, cells...)), 0, 1e-8)
		cells = append(cells, support, Interval{0.1, 1.4})
		if _, ok := k.(Periodic); ok {
			cells = append(cells, Interval{3, 3.5}, Interval{-0.1, 0.1}, Interval{6.2, 6.4}, Interval{-7, -6.9})
		}
		for i, got := range logMasses(k, a, cells...) {
			checkClose(t, fmt.Sprint("log mass of ", cells[i]), got, s.logIntegral(a, cells[i]), 5e-8)
		}
		if got := logMasses(k, a, Interval{0.5, 0.5})[0]; !math.IsInf(got, -1) {
			t.Errorf("an empty interval has log mass %g", got)
		}
	})
}

func TestCentreIsNearTheModeOfAllButWideComponents(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, _ Kernel, a Atom) {
		heights, centre := s.logDensity(a, s.draws(a, 500)...), s.centre(a)
		slices.Sort(heights)
		if got := s.logDensity(a, centre)[0]; a[s.locations()] < 0 && !(got > heights[300]) {
			t.Errorf("the centre has log density %g, and two fifths of the draws more than %g", got, heights[300])
		}
		if support := s.support(); !(centre[0] > support.Lo && centre[0] < support.Hi) {
			t.Errorf("the centre %g is not inside %v", centre[0], support)
		}
	})
}

func TestPeriodicKernelsRepeat(t *testing.T) {
	eachAtom(t, func(t *testing.T, s subject, _ Periodic, a Atom) {
		turned := slices.Clone(a)
		turned[0] -= 2 * math.Pi
		s.k.Prepare(turned)
		for _, z := range s.draws(a, 5) {
			checkClose(t, "log density", s.logDensity(turned, z)[0], s.logDensity(a, z)[0], 1e-8)
		}
	})
}

func TestPrepareReadsOnlyFreeCoordinates(t *testing.T) {
	eachAtom(t, func(t *testing.T, _ subject, k Kernel, a Atom) { checkPrepareForgets(t, k, a) })
}

func checkPrepareForgets(t *testing.T, k Kernel, a Atom) {
	t.Helper()
	for _, junk := range []float64{math.NaN(), 7} {
		b := slices.Clone(a)
		vec.Fill(b[k.Params():], junk)
		if k.Prepare(b); !sameBits(a, b) {
			t.Fatalf("prepared over %g, the atom is %v and not %v", junk, b, a)
		}
	}
}

// Proposals can go anywhere, and one NaN density would spoil a row's whole allocation.
func TestExtremeAtomsGiveNoNaN(t *testing.T) {
	extremes := []float64{math.NaN(), math.Inf(1), math.MaxFloat64, 1e200, 1e17, 1500, 740, 700, 300, 55, 27, 20, 0}
	eachKernel(t, func(t *testing.T, s subject) {
		r, prior, features := rng.New(5), s.prior(), encode(s.k, s.data()[:9]...)
		grad, work := make([]float64, s.k.Params()*s.k.Params()), NewWork(s.k)
		for range 600 {
			a := drawAtom(s.k, prior, r)
			for range 1 + r.IntN(3) {
				a[r.IntN(s.k.Params())] = math.Copysign(extremes[r.IntN(len(extremes))], r.Normal())
			}
			free := slices.Clone(a[:s.k.Params()])
			if s.k.Prepare(a); !sameBits(free, a[:len(free)]) {
				t.Fatalf("Prepare changed the free coordinates %v", free)
			}
			checkPrepareForgets(t, s.k, a)
			logs := logDensities(s.k, a, features)
			if k, ok := s.k.(Integrator); ok && s.oneDimensional() {
				logs = append(logs, logMasses(k, a, s.support(), Interval{0.1, 0.2}, Interval{0.2, 1.5})...)
			}
			if !(slices.Max(logs) < math.Inf(1)) {
				t.Fatalf("the free coordinates %v give log densities and masses %v", free, logs)
			}
			// These need only return.
			s.k.Draw(work, a, r)
			s.k.Centre(work, a)
			if k, ok := s.k.(Smooth); ok {
				k.Score(grad[:len(free)], a, features, slices.Repeat([]float64{1}, features.Rows), work)
				k.Information(grad, a, 1, work)
			}
		}
	})
}

func TestHotMethodsDoNotAllocate(t *testing.T) {
	eachKernel(t, func(t *testing.T, s subject) {
		k, r, prior, data := s.k, rng.New(6), s.prior(), s.data()
		atoms := []Atom{drawAtom(k, prior, r), drawAtom(k, prior, r)}
		a, features, work := atoms[0], encode(k, data...), NewWork(k)
		dst, w := make([]float64, len(data)), slices.Repeat([]float64{1}, len(data))
		calls := map[string]func(){
			"Encode":     func() { k.Encode(dst, data[0]) },
			"Prepare":    func() { k.Prepare(a) },
			"LogDensity": func() { k.LogDensity(dst, a, features, 0) },
			"Draw":       func() { k.Draw(dst, a, r) },
			"Prior.Draw": func() { prior.Draw(atoms[1], r) },
			"Learn":      func() { prior.Learn(atoms, r) },
		}
		if k, ok := k.(Integrator); ok && s.oneDimensional() {
			cells := []Interval{{0, 0.5}, {0.5, 1}}
			calls["LogMass"] = func() { k.LogMass(dst[:2], a, cells) }
		}
		if k, ok := k.(Smooth); ok {
			prior, grad, matrix := prior.(SmoothPrior), dst[:k.Params()], make([]float64, k.Params()*k.Params())
			calls["Score"] = func() { k.Score(grad, a, features, w, work); prior.Score(grad, a) }
			calls["Information"] = func() { k.Information(matrix, a, 1, work); prior.Curvature(matrix, a) }
			calls["Prior.LogDensity"] = func() { prior.LogDensity(a) }
		}
		if prior, ok := prior.(Conjugate); ok {
			m := MomentsFor(k)
			m.AddRows(features)
			student := NewStudent(len(m.Sum))
			calls["Predictive"] = func() { prior.Predictive(student, m) }
			calls["AddRows"] = func() { m.AddRows(features) }
			calls["LogMarginal"] = func() { prior.LogMarginal(m) }
			calls["DrawPosterior"] = func() { prior.DrawPosterior(atoms[1], m, r) }
			calls["LogPredictive"] = func() { prior.LogPredictive(dst, features) }
		}
		for name, call := range calls {
			if n := testing.AllocsPerRun(20, call); n > 0 {
				t.Errorf("%s allocates %g times", name, n)
			}
		}
	})
}
