package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// referenceTolerance is for values that were computed independently with 60 digits.
const referenceTolerance = 1e-9

func eachReference[C any](t *testing.T, section string, test func(*testing.T, C)) {
	text, err := os.ReadFile(testenv.Testdata("logpdf.json"))
	if err != nil {
		t.Fatal(err)
	}
	var sections map[string]json.RawMessage
	if err := json.Unmarshal(text, &sections); err != nil {
		t.Fatal(err)
	}
	var cases []C
	decoder := json.NewDecoder(bytes.NewReader(sections[section]))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&cases); err != nil || len(cases) == 0 {
		t.Fatalf("%s has %d cases: %v", section, len(cases), err)
	}
	for i, c := range cases {
		t.Run(fmt.Sprint(section, "/", i), func(t *testing.T) { test(t, c) })
	}
}

func natural(t *testing.T, k Kernel, p Natural) Atom {
	t.Helper()
	a, err := FromNatural(k, p)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func logDensityAt(k Kernel, a Atom, x ...float64) float64 { return logDensities(k, a, encode(k, x))[0] }

func logMasses(k Integrator, a Atom, intervals ...Interval) []float64 {
	dst := make([]float64, len(intervals))
	k.LogMass(dst, a, intervals)
	return dst
}

func TestProjectedGammaReference(t *testing.T) {
	eachReference(t, "projected_gamma", func(t *testing.T, c struct {
		Theta, Alpha, Beta []float64
		LogPDF             float64
		Surface            float64 `json:"logpdf_surface"`
	}) {
		k := projectedGamma{len(c.Alpha)}
		a := natural(t, k, Natural{Alpha: c.Alpha, Beta: c.Beta})
		through := func(kind space.Kind, x []float64) float64 {
			s := space.Space{Kind: kind, Columns: make([]string, len(x)), Unit: space.Radians, Geometry: space.Orthant}
			u := make([]float64, k.d)
			logJacobian := s.ToKernel(u, x)
			return logDensityAt(k, a, u...) + logJacobian
		}
		logUnit, unit, logSines, logArea := make([]float64, k.d), make([]float64, k.d), 0.0, 0.0
		for i, theta := range c.Theta {
			logArea += logSines
			logUnit[i], logSines = logSines+math.Log(math.Cos(theta)), logSines+math.Log(math.Sin(theta))
		}
		logUnit[k.d-1] = logSines
		surface := logDensityAt(k, a, logUnit...)
		checkClose(t, "log density per area", surface, c.Surface, referenceTolerance)
		checkClose(t, "log density per angle", surface+logArea, c.LogPDF, referenceTolerance)
		if vec.Exp(unit, logUnit); slices.Min(unit) > 0 { // else the direction underflows
			checkClose(t, "log density of the direction", through(space.Directions, unit), c.Surface, referenceTolerance)
		}
		// The reference takes the float nearest π/2 to lie inside the quadrant, and a space on its boundary.
		if !slices.Contains(c.Theta, math.Pi/2) {
			checkClose(t, "log density of the angles", through(space.Angles, c.Theta), c.LogPDF, referenceTolerance)
		}
	})
}

func TestVonMisesReference(t *testing.T) {
	eachReference(t, "truncated_von_mises", func(t *testing.T, c struct {
		Theta, Mu, Kappa, Lower, Upper, LogPDF float64
		LogNorm                                float64 `json:"log_norm"`
	}) {
		p, whole := Natural{Mu: []float64{c.Mu}, Kappa: c.Kappa}, vonMises{}
		a := natural(t, whole, p)
		logMass := logMasses(whole, a, Interval{c.Lower, c.Upper})[0]
		checkClose(t, "conditioned log density", logDensityAt(whole, a, c.Theta)-logMass, c.LogPDF, referenceTolerance)
		checkClose(t, "log norm", c.Kappa+a[vmLogNorm]+logMass, c.LogNorm, referenceTolerance)
		if c.Lower == 0 && c.Upper == math.Pi/2 {
			k := truncatedVonMises{}
			a := natural(t, k, p)
			checkClose(t, "truncated log density", logDensityAt(k, a, c.Theta), c.LogPDF, referenceTolerance)
			checkClose(t, "truncated log norm", c.Kappa+a[vmLogNorm], c.LogNorm, referenceTolerance)
		}
	})
}

type projectedNormalCase struct {
	Theta, Lambda, Lower, Upper, LogPDF float64
	Mu                                  []float64
	LogMass                             float64 `json:"log_mass"`
}

// whole returns an atom on the whole circle with any λ, which no kernel offers.
func (c projectedNormalCase) whole(t *testing.T) Atom {
	k, a := projectedNormalCore{}, make(Atom, pnSize)
	if err := k.setNatural(a, Natural{Mu: c.Mu}, 0, c.Lambda); err != nil {
		t.Fatal(err)
	}
	k.prepareWhole(a, a[0], a[2])
	return a
}

func TestProjectedNormalReference(t *testing.T) {
	k := projectedNormal{}
	eachReference(t, "projected_normal", func(t *testing.T, c projectedNormalCase) {
		checkClose(t, "log density", logDensityAt(k, c.whole(t), c.Theta), c.LogPDF, referenceTolerance)
		if c.Lambda == 1 {
			a := natural(t, k, Natural{Mu: c.Mu, Lambda: 1})
			checkClose(t, "round log density", logDensityAt(k, a, c.Theta), c.LogPDF, referenceTolerance)
		}
	})
	eachReference(t, "truncated_projected_normal", func(t *testing.T, c projectedNormalCase) {
		logMass := logMasses(k, c.whole(t), Interval{c.Lower, c.Upper})[0]
		checkClose(t, "log mass", logMass, c.LogMass, referenceTolerance)
		checkClose(t, "conditioned log density", logDensityAt(k, c.whole(t), c.Theta)-logMass, c.LogPDF, referenceTolerance)
		if c.Lower == 0 && c.Upper == math.Pi/2 {
			k := truncatedProjectedNormal{}
			a := natural(t, k, Natural{Mu: c.Mu, Lambda: c.Lambda})
			checkClose(t, "truncated log density", logDensityAt(k, a, c.Theta), c.LogPDF, referenceTolerance)
			checkClose(t, "truncated log mass", a[pnLogMass], c.LogMass, referenceTolerance)
		}
	})
}

func momentsOf(dim int, rows ...[]float64) *Moments {
	m := NewMoments(dim)
	for _, x := range rows {
		m.Add(x, 1)
	}
	return m
}

// The cases go through a standardisation, as a user's would.
func TestNIWReference(t *testing.T) {
	eachReference(t, "niw_predictive", func(t *testing.T, c struct {
		X, M0               []float64
		Data, Psi0          [][]float64
		Kappa0, Nu0, LogPDF float64
		LogMarginal         float64 `json:"log_marginal"`
	}) {
		d := len(c.X)
		s := &space.Space{Kind: space.Values, Columns: make([]string, d), Geometry: space.Euclidean}
		for i, m := range c.M0 {
			s.Centre, s.Scale = append(s.Centre, m+0.25), append(s.Scale, 1.5+float64(i))
		}
		k, base := newGaussian(d), &NIW{Mean: make([]float64, d), Kappa: c.Kappa0, Nu: c.Nu0}
		s.ToKernel(base.Mean, c.M0)
		for i := range d * d {
			base.Psi = append(base.Psi, c.Psi0[i/d][i%d]/(s.Scale[i/d]*s.Scale[i%d]))
		}
		prior := mustPrior(k, Base{NIW: base}.Measure(k, Sample{}))
		p, m, u := prior.(Conjugate), NewMoments(d), make([]float64, d)
		for _, x := range c.Data {
			s.ToKernel(u, x)
			m.Add(u, 1)
		}
		logJacobian, before := s.ToKernel(u, c.X), p.LogMarginal(m)
		checkClose(t, "log marginal", before+m.N*logJacobian, c.LogMarginal, referenceTolerance)
		got, student := []float64{0}, NewStudent(d)
		p.Predictive(student, m)
		student.LogDensity(got, encode(k, u))
		checkClose(t, "log predictive", got[0]+logJacobian, c.LogPDF, referenceTolerance)
		m.Add(u, 1)
		checkClose(t, "ratio of marginals", p.LogMarginal(m)-before+logJacobian, c.LogPDF, referenceTolerance)
		p.LogPredictive(got, encode(k, u))
		checkClose(t, "prior predictive", got[0], p.LogMarginal(momentsOf(d, u)), referenceTolerance)
	})
}
