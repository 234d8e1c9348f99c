package kernel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A hyperprior is a learning prior together with the law that its comment states.
type hyperprior struct {
	k     Kernel
	prior Prior
	draw  func(r *rng.Rand) []float64
	// summarise returns numbers of moderate tails, each of which Learn must move.
	summarise func(hyper []float64, atoms []Atom) []float64
}

// check is a joint-distribution test (Geweke 2004). A draw of the hyperparameters
// keeps its law when atoms are drawn given it and it is learned given them. Short
// independent runs make the standard errors exact.
func (h hyperprior) check(t *testing.T, components int) {
	const runs, sweeps = 3000, 12
	r, atoms := rng.New(22), make([]Atom, components)
	for i := range atoms {
		atoms[i] = make(Atom, h.k.Size())
	}
	before, after := make([][]float64, runs), make([][]float64, runs)
	for run := range runs {
		h.prior.SetHyper(h.draw(r))
		for sweep := range sweeps {
			for _, a := range atoms {
				h.prior.Draw(a, r)
			}
			if sweep == 0 {
				before[run] = h.summarise(h.prior.Hyper(), atoms)
			}
			h.prior.Learn(atoms, r)
		}
		after[run] = h.summarise(h.prior.Hyper(), atoms)
	}
	for c := range before[0] {
		x, y := column(before, c), column(after, c)
		if correlation := stat.Correlation(x, y, nil); !(correlation < 0.97) {
			t.Errorf("summary %d hardly moves: correlation %.3f", c, correlation)
		}
		centre, shifts, spreads := stat.Mean(x, nil), make([]float64, runs), make([]float64, runs)
		for i := range runs {
			shifts[i], spreads[i] = y[i]-x[i], math.Abs(y[i]-centre)-math.Abs(x[i]-centre)
		}
		checkMean(t, fmt.Sprint("the change in summary ", c), shifts, 0)
		checkMean(t, fmt.Sprint("the change in the spread of summary ", c), spreads, 0)
	}
}

func TestScaledBaseLearnsItsHyperprior(t *testing.T) {
	for _, c := range []struct {
		d, components int
		floor         float64
	}{{2, 1, 0}, {2, 3, 0.05}, {4, 1, 0.2}, {4, 3, 0}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			s := newSubject(t, ProjectedGammaName, c.d)
			p := scaledBaseOf(s.prior())
			p.floor = c.floor
			draw := func(r *rng.Rand) []float64 {
				h := slices.Clone(p.hyperMean)
				h[0] += p.LogScale.SD * r.Normal()
				for i := 1; i < len(h); i++ {
					h[i] += map[bool]float64{true: p.ShapeMeanSD, false: p.PrecisionShapeSD}[i <= c.d] * r.Normal()
				}
				return h
			}
			// Only contrasts of δ matter to the atoms, so only they are learned.
			summarise := func(h []float64, atoms []Atom) []float64 {
				_, logVariance, shapes := p.split(atoms[0])
				numbers := []float64{h[0], logVariance - math.Log(c.floor+math.Exp(h[0]))}
				if c.d > 2 {
					numbers = append(numbers, h[c.d+1], h[c.d+1]-h[0])
				}
				for i := 2; i < len(h)-1; i++ {
					numbers = append(numbers, h[i]-h[i-1], shapes[i-2]-(h[i]-h[1]))
				}
				return numbers
			}
			hyperprior{s.k, p, draw, summarise}.check(t, c.components)
		})
	}
}

// drawNIWHyper draws κ, ν, s and Ψ, again and again until Ψ is above the floor.
func drawNIWHyper(n *NIW, k gaussian, m Measures, r *rng.Rand) []float64 {
	// embedding takes the coordinates to the columns, or to the log ratios.
	d, g, embedding := k.d, int(n.PsiFreedom), mat.NewDense(k.d, k.Dim(), nil)
	for i := range d {
		if i < k.ratios() {
			embedding.Set(i, 0, -1)
		}
		embedding.Set(i, k.reference+i, 1)
	}
	var floor mat.Dense
	floor.Product(embedding, mat.NewDiagDense(k.Dim(), m.Floor), embedding.T())
	for {
		common, nu := n.LogScale.Mean+n.LogScale.SD*r.Normal(), cmp.Or(n.Nu, float64(d+1)+n.NuExcess*math.Exp(n.NuSD*r.Normal()))
		h, coordinates := []float64{cmp.Or(n.Kappa, r.Gamma(n.KappaLaw.Shape)/n.KappaLaw.Rate), nu}, mat.NewDense(k.Dim(), g, nil)
		for i := range k.Dim() {
			s := common + n.ColumnSD*r.Normal()
			if k.reference > 0 {
				s += math.Log(m.Variance[i])
			}
			h = append(h, s)
			for j := range g {
				coordinates.Set(i, j, r.Normal()*math.Sqrt(nu*math.Exp(s)/float64(g)))
			}
		}
		if n.Psi != nil {
			return append(h, n.Psi...)
		}
		var z mat.Dense
		var psi mat.SymDense
		z.Mul(embedding, coordinates)
		psi.SymOuterK(1, &z)
		lower := make([]float64, d*d)
		for i := range d {
			for j := range i + 1 {
				lower[i*d+j] = psi.At(i, j)
				psi.SetSym(i, j, psi.At(i, j)-floor.At(i, j))
			}
			if m.Grain != nil {
				psi.SetSym(i, i, psi.At(i, i)-nu*m.Grain[i])
			}
		}
		if new(mat.Cholesky).Factorize(&psi) {
			return append(h, lower...)
		}
	}
}

func TestNIWLearnsWhatItDoesNotFix(t *testing.T) {
	for _, c := range []struct {
		d, reference, given, components int
		// A floor of 2 rules out more than half of the hyperprior.
		floor, grain, kappa, nu, mean float64
		psi                           []float64
	}{
		{d: 1, components: 1}, {d: 1, components: 3, floor: 2},
		{d: 3, components: 1}, {d: 3, components: 3}, {d: 3, components: 2, floor: 2},
		{d: 2, components: 2, kappa: 0.3}, {d: 2, components: 2, nu: 2.5}, {d: 2, components: 2, psi: []float64{2, 0.5, 0.5, 1}},
		{d: 2, components: 2, mean: 3}, {d: 2, components: 2, grain: 0.2},
		{d: 1, reference: 1, components: 2}, {d: 2, reference: 1, components: 1}, {d: 3, reference: 1, components: 2, floor: 1},
		{d: 3, reference: 1, given: 1, components: 2, floor: 1},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			d, k, n := c.d, gaussian{c.d, c.reference, c.given}, testNIW(c.d)
			n.Kappa, n.Nu, n.Psi = c.kappa, c.nu, c.psi
			vec.Fill(n.Mean, c.mean)
			m := Measures{Floor: slices.Repeat([]float64{c.floor}, k.Dim())}
			if c.grain > 0 {
				m.Grain = slices.Repeat([]float64{c.grain}, d)
			}
			if c.reference > 0 {
				m.Mean, m.Variance = []float64{2, -1, 0.5}[:d], []float64{0.7, 2, 0.3, 1.2}[:d+1]
			}
			p := n.prior(k, m)
			draw := func(r *rng.Rand) []float64 { return drawNIWHyper(n, k, m, r) }
			summarise := func(h []float64, atoms []Atom) (numbers []float64) {
				kappa, nu, s, psi, a := h[0], h[1], h[2:2+k.Dim()], h[2+k.Dim():], atoms[0]
				if c.kappa != 0 && kappa != c.kappa || c.nu != 0 && nu != c.nu || c.psi != nil && !slices.Equal(psi, c.psi) {
					t.Fatalf("a fixed setting has moved: %v", h)
				}
				if numbers = append(numbers, math.Log(kappa*p.Clone().(interface{ distance(Atom) float64 }).distance(a))); c.kappa == 0 {
					numbers = append(numbers, math.Log(kappa))
				}
				if c.nu == 0 {
					numbers = append(numbers, math.Log(nu-float64(d+1)))
				}
				if c.reference > 0 {
					numbers, s = append(numbers, s[0], s[0]-s[1]), s[1:]
				}
				for i := range d {
					typical := math.Log(psi[i*d+i] / nu)
					if numbers = append(numbers, math.Sqrt(nu)*(a[d+i]-typical)); c.psi != nil {
						continue
					}
					numbers = append(numbers, s[i], typical, typical-s[i])
					for j := range i {
						numbers = append(numbers, s[i]-s[j], psi[i*d+j]/math.Sqrt(psi[i*d+i]*psi[j*d+j]))
					}
				}
				return numbers
			}
			hyperprior{k, p, draw, summarise}.check(t, c.components)
		})
	}
}
