package kernel

import (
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
func (h hyperprior) check(t *testing.T, clusters int) {
	const runs, sweeps = 3000, 12
	r, atoms := rng.New(22), make([]Atom, clusters)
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
		d, clusters int
		floor       float64
	}{{2, 1, 0}, {2, 3, 0.05}, {4, 1, 0.2}, {4, 3, 0}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			s := newSubject(t, ProjectedGammaName, c.d)
			p := scaledBaseOf(s.prior())
			p.floor = c.floor
			draw := func(r *rng.Rand) []float64 {
				h := slices.Clone(p.hyperMean)
				h[0] += 2 * r.Normal()
				for i := range h[1:] {
					h[1+i] += r.Normal()
				}
				return h
			}
			// Only contrasts of δ matter to the atoms, so only they are learned.
			summarise := func(h []float64, atoms []Atom) []float64 {
				_, logVariance, shapes := p.split(atoms[0])
				numbers := []float64{h[0], logVariance - math.Log(c.floor+math.Exp(h[0]))}
				for i := 2; i < len(h); i++ {
					numbers = append(numbers, h[i]-h[i-1], shapes[i-2]-(h[i]-h[1]))
				}
				return numbers
			}
			hyperprior{s.k, p, draw, summarise}.check(t, c.clusters)
		})
	}
}

// drawNIWHyper draws κ, ν, s and Ψ, again and again until Ψ is above the floor.
func drawNIWHyper(d int, floor float64, r *rng.Rand) []float64 {
	for {
		g, nu, common := 2*d+2, float64(d+1)+float64(d+2)*math.Exp(r.Normal()), -1.5+2*r.Normal()
		h, z := []float64{r.Gamma(0.5) / 2, nu}, mat.NewDense(d, g, nil)
		for i := range d {
			s := common + r.Normal()
			h = append(h, s)
			for j := range g {
				z.Set(i, j, r.Normal()*math.Sqrt(nu*math.Exp(s)/float64(g)))
			}
		}
		var psi mat.SymDense
		psi.SymOuterK(1, z)
		lower := make([]float64, d*d)
		for i := range d {
			for j := range i + 1 {
				lower[i*d+j] = psi.At(i, j)
			}
			psi.SetSym(i, i, psi.At(i, i)-floor)
		}
		if new(mat.Cholesky).Factorize(&psi) {
			return append(h, lower...)
		}
	}
}

func TestNIWLearnsItsHyperprior(t *testing.T) {
	// A floor of 2 rules out more than half of the hyperprior.
	for _, c := range []struct {
		d, clusters int
		floor       float64
	}{{1, 1, 0}, {1, 3, 2}, {3, 1, 0}, {3, 3, 0}, {3, 2, 2}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			d, k := c.d, gaussian{c.d}
			l := newNIWLearner(d, slices.Repeat([]float64{c.floor}, d))
			draw := func(r *rng.Rand) []float64 { return drawNIWHyper(d, c.floor, r) }
			summarise := func(h []float64, atoms []Atom) []float64 {
				kappa, nu, a := h[0], h[1], atoms[0]
				s, psi := l.split(h)
				numbers := []float64{math.Log(kappa), math.Log(nu - float64(d+1)), math.Log(kappa * vec.Dot(k.shift(a), k.shift(a)))}
				for i := range d {
					typical := math.Log(psi[i*d+i] / nu)
					numbers = append(numbers, s[i], typical, typical-s[i], math.Sqrt(nu)*(a[d+i]-typical))
					for j := range i {
						numbers = append(numbers, s[i]-s[j], psi[i*d+j]/math.Sqrt(psi[i*d+i]*psi[j*d+j]))
					}
				}
				return numbers
			}
			_, psi := l.split(draw(rng.New(23)))
			hyperprior{k, newNIW(k, make([]float64, d), psi, 1, float64(2*d), l), draw, summarise}.check(t, c.clusters)
		})
	}
}
