package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/tri"
)

// eachPrior runs a test on every kernel's default prior, after it has learned
// something, and on its published prior if it has one.
func eachPrior(t *testing.T, test func(*testing.T, subject, Prior)) {
	eachKernel(t, func(t *testing.T, s subject) {
		learned := s.prior()
		learn(s.k, learned, rng.New(9))
		t.Run("default", func(t *testing.T) { test(t, s, learned) })
		if _, ok := s.k.(published); ok {
			p, err := PaperPrior(s.k, nil, nil, Sample{})
			if err != nil {
				t.Fatal(err)
			}
			t.Run("paper", func(t *testing.T) { test(t, s, p) })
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
	checkPriorLaw(t, k, newGammaBase(k, gammaLaw{3, 5}, gammaLaw{2, 0.5}))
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

func TestPaperPriorsHaveTheirPublishedSettings(t *testing.T) {
	for _, c := range []struct {
		k          Kernel
		base, want string
	}{
		{projectedGamma{2}, `{}`, "each shape is Gamma(1, 0.05), the first rate is 1 and each other rate is Gamma(1, 0.05)"},
		{projectedGamma{2}, `{"beta": {"rate": 3}}`, "each shape is Gamma(1, 0.05), the first rate is 1 and each other rate is Gamma(1, 3)"},
		{gaussian{2}, `{}`, "on standardised columns, cluster means and covariances are normal-inverse-Wishart " +
			"with m0 = [0 0], kappa0 = 0.1, nu0 = 4 and Psi0 = [1 0 0 1] by rows"},
	} {
		if p, err := PaperPrior(c.k, []byte(c.base), nil, Sample{}); err != nil || fmt.Sprint(p) != c.want {
			t.Errorf("%s gives %q, %v", c.base, p, err)
		}
	}
	s := newSubject(t, VonMisesName, 1)
	if p, err := PaperPrior(s.k, nil, nil, exactSample(s.data())); err != nil || !sameBits(p.Hyper(), s.prior().Hyper()) {
		t.Errorf("a kernel with no published prior gets %v, %v", p, err)
	}
}

func TestGammaBaseDrawsItsShapesAndRates(t *testing.T) {
	k, r, rows := projectedGamma{3}, rng.New(15), make([][]float64, 5000)
	p := newGammaBase(k, gammaLaw{2, 0.5}, gammaLaw{3, 2})
	for i := range rows {
		a := drawAtom(k, p, r)
		rows[i] = slices.Concat(k.run(a, pgShape), k.run(a, pgRate))
	}
	for c, want := range []float64{4, 4, 4, 1, 1.5, 1.5} {
		checkMean(t, fmt.Sprint("parameter ", c), column(rows, c), want)
	}
}

func TestBadPriorFilesAreExplained(t *testing.T) {
	plane := &space.Space{
		Kind: space.Values, Columns: []string{"x", "y"}, Geometry: space.Euclidean,
		Centre: []float64{0, 0}, Scale: []float64{1, 1},
	}
	for _, c := range []struct {
		k          Kernel
		base, want string
	}{
		{projectedGamma{2}, `{"alfa": {}}`, `"alfa"`},
		{projectedGamma{2}, `{"alpha": {"scale": 1}}`, `"scale"`},
		{projectedGamma{2}, `{"alpha": 3}`, `each with a "shape" and a "rate"`},
		{projectedGamma{2}, `{"alpha": {"shape": 0}}`, "above 0"},
		{projectedGamma{2}, `{"beta": {"rate": -1}}`, "above 0"},
		{projectedGamma{2}, `{"beta": {"rate": 1e999}}`, "1e999"},
		{projectedGamma{2}, `{} {}`, "more text"},
		{projectedGamma{2}, `{}}`, "more text"},
		{gaussian{2}, `{"m0": [1, 2`, `"m0", "kappa0"`},
		{gaussian{2}, `{"m0": [1]}`, "m0 needs 2 numbers"},
		{gaussian{2}, `{"kappa0": 0}`, "kappa0 must be above 0"},
		{gaussian{2}, `{"nu0": 1}`, "nu0 above 1"},
		{gaussian{2}, `{"psi0": []}`, "psi0 must"},
		{gaussian{2}, `{"psi0": [[1, 0], [0]]}`, "psi0 must"},
		{gaussian{2}, `{"psi0": [[1, 0], [0, 1], [0, 0]]}`, "psi0 must"},
		{gaussian{2}, `{"psi0": [[1, 0.5], [0, 1]]}`, "symmetric"},
		{gaussian{2}, `{"psi0": [[1, 2], [2, 1]]}`, "positive definite"},
		{vonMises{}, `{}`, "remove it"},
	} {
		_, err := PaperPrior(c.k, []byte(c.base), plane, Sample{})
		checkError(t, c.base, err, c.want)
	}
}
