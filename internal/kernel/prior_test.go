package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/tri"
)

// eachPrior runs a test on every kernel's learning prior, after it has learned
// something, and on its fixed prior if it has one.
func eachPrior(t *testing.T, test func(*testing.T, subject, Prior)) {
	eachKernel(t, func(t *testing.T, s subject) {
		learned := s.prior()
		learn(s.k, learned, rng.New(9))
		t.Run("learning", func(t *testing.T) { test(t, s, learned) })
		fixed, ok := map[string]Base{
			ProjectedGammaName: {Gammas: &Gammas{GammaLaw{1, 0.05}, GammaLaw{1, 0.05}}},
			GaussianName:       {NIW: &NIW{Mean: make([]float64, s.k.Dim()), Kappa: 0.1, Nu: float64(s.k.Dim() + 2), Psi: identity(s.k.Dim())}},
		}[s.name]
		if ok {
			t.Run("fixed", func(t *testing.T) { test(t, s, mustPrior(s.k, fixed.Measure(s.k, Sample{}))) })
		}
	})
}

// learn updates a prior given atoms of its own, and returns one more.
func learn(k Kernel, p Prior, r *rng.Rand) Atom {
	for range 3 {
		p.Learn([]Atom{drawAtom(k, p, r), drawAtom(k, p, r)}, r)
	}
	return drawAtom(k, p, r)
}

func TestEveryPriorSuitsTheSampler(t *testing.T) {
	eachPrior(t, func(t *testing.T, s subject, p Prior) {
		_, smooth := s.k.(Smooth)
		_, smoothPrior := p.(SmoothPrior)
		if _, conjugate := p.(Conjugate); smooth != smoothPrior || !smooth && !conjugate {
			t.Errorf("smooth kernel %t, smooth prior %t, conjugate %t", smooth, smoothPrior, conjugate)
		}
		if _, ok := p.(fmt.Stringer); !ok {
			t.Error("the prior cannot describe itself")
		}
		checkPrepareForgets(t, s.k, drawAtom(s.k, p, rng.New(10)))
	})
}

func checkPriorLaw(t *testing.T, k Kernel, p SmoothPrior) {
	t.Helper()
	r, draws := rng.New(11), make([][]float64, 12000)
	for i := range draws {
		draws[i] = drawAtom(k, p, r)[:k.Params()]
	}
	_, periodic := k.(Periodic)
	checkLaw(t, draws, func(points ...[]float64) []float64 {
		logs, a := make([]float64, len(points)), make(Atom, k.Size())
		for i, x := range points {
			copy(a, x)
			k.Prepare(a)
			if logs[i] = p.LogDensity(a); periodic && math.Abs(x[0]) > math.Pi {
				logs[i] = math.Inf(-1)
			}
		}
		return logs
	})
}

func TestPriorDensityIsNormalisedAndAgreesWithDraws(t *testing.T) {
	eachPrior(t, func(t *testing.T, s subject, p Prior) {
		if p, ok := p.(SmoothPrior); ok {
			checkPriorLaw(t, s.k, p)
		}
	})
	// Small shapes are where the map to the free coordinates bends most.
	k := projectedGamma{2}
	checkPriorLaw(t, k, newGammaBase(k, GammaLaw{3, 5}, GammaLaw{2, 0.5}))
}

func TestPriorScoreAndCurvature(t *testing.T) {
	eachPrior(t, func(t *testing.T, s subject, prior Prior) {
		p, ok := prior.(SmoothPrior)
		if !ok {
			return
		}
		r, size := rng.New(12), s.k.Params()
		for range 20 {
			a, grad, matrix := drawAtom(s.k, p, r), slices.Repeat([]float64{1}, size), make([]float64, size*size)
			p.Score(grad, a)
			for i, got := range grad {
				checkClose(t, fmt.Sprint("score ", i), got-1, slope(s.k, a, i, 1e-4, p.LogDensity), 1e-6)
			}
			if p.Curvature(matrix, a); !tri.Cholesky(matrix, size) {
				t.Errorf("the curvature at %v is not positive definite", a[:size])
			}
		}
	})
}

func TestClonesAreIndependentAndHyperRestoresThem(t *testing.T) {
	eachPrior(t, func(t *testing.T, s subject, p Prior) {
		saved, first := slices.Clone(p.Hyper()), drawAtom(s.k, p, rng.New(13))
		clone := p.Clone()
		want := learn(s.k, clone, rng.New(14))
		if !sameBits(p.Hyper(), saved) || !sameBits(drawAtom(s.k, p, rng.New(13)), first) {
			t.Fatal("learning in a clone changed the original")
		}
		if len(saved) > 0 && sameBits(clone.Hyper(), saved) {
			t.Fatal("the clone learned nothing")
		}
		clone.SetHyper(saved)
		if !sameBits(drawAtom(s.k, clone, rng.New(13)), first) {
			t.Error("a restored prior draws another atom")
		}
		for name, q := range map[string]Prior{"restored prior": clone, "original": p} {
			if !sameBits(learn(s.k, q, rng.New(14)), want) {
				t.Errorf("the %s goes another way than a clone", name)
			}
		}
	})
}

func TestGammaBaseDrawsItsShapesAndRates(t *testing.T) {
	k, r, rows := projectedGamma{3}, rng.New(15), make([][]float64, 5000)
	p := newGammaBase(k, GammaLaw{2, 0.5}, GammaLaw{3, 2})
	for i := range rows {
		a := drawAtom(k, p, r)
		rows[i] = slices.Concat(k.run(a, pgShape), k.run(a, pgRate))
	}
	for c, want := range []float64{4, 4, 4, 1, 1.5, 1.5} {
		checkMean(t, fmt.Sprint("parameter ", c), column(rows, c), want)
	}
}

func TestBaseMustSuitItsKernel(t *testing.T) {
	gammas := &Gammas{GammaLaw{1, 1}, GammaLaw{1, 1}}
	for name, c := range map[string]struct {
		k Kernel
		b Base
	}{
		"no form":                  {vonMises{}, Base{}},
		"two forms":                {projectedGamma{2}, Base{Scaled: &testScaled, Gammas: gammas}},
		"Gammas for an angle":      {vonMises{}, Base{Gammas: gammas}},
		"an NIW for an angle":      {vonMises{}, Base{NIW: testNIW(1)}},
		"a scaled Gaussian":        {gaussian{d: 2}, Base{Scaled: &testScaled}},
		"an NIW of the wrong size": {gaussian{d: 2}, Base{NIW: testNIW(3)}},
	} {
		if c.b.Check(c.k) == nil {
			t.Errorf("%s passes", name)
		}
	}
}
