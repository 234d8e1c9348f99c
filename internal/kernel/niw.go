package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// niw is the Gaussian's conjugate base measure:
//
//	Σ ~ inverse Wishart(ν, Ψ),   μ | Σ ~ N(m, Σ/κ)
type niw struct {
	k         gaussian
	mean, psi []float64
	kappa, nu float64
	// learner is nil when κ, ν and Ψ are fixed.
	learner *niwLearner

	logNormaliser float64 // of the prior
	predictive    *Student
	oneRow        *Moments
	postMean      []float64
	postFactor    []float64
}

func newNIW(k gaussian, mean, psi []float64, kappa, nu float64, learner *niwLearner) describedPrior {
	d := k.d
	p := &niw{
		k: k, mean: mean, psi: slices.Clone(psi), kappa: kappa, nu: nu, learner: learner,
		predictive: NewStudent(d), oneRow: NewMoments(d),
		postMean: make([]float64, d), postFactor: make([]float64, d*d),
	}
	p.refresh()
	if d == 1 {
		return niwLine{p}
	}
	return p
}

func (k gaussian) paperPrior(base json.RawMessage, s *space.Space) (describedPrior, error) {
	d := k.d
	settings := struct {
		M0          []float64
		Kappa0, Nu0 float64
		Psi0        [][]float64
	}{Kappa0: 0.1, Nu0: float64(d + 2)}
	if err := DecodeStrict(base, &settings); err != nil {
		return nil, fmt.Errorf(`%w (a Gaussian base has "m0", "kappa0", "nu0" and "psi0")`, err)
	}
	if settings.Kappa0 <= 0 || settings.Nu0 <= float64(d-1) {
		return nil, fmt.Errorf("kappa0 must be above 0, and nu0 above %d", d-1)
	}
	mean, psi := make([]float64, d), make([]float64, d*d)
	for i := range d {
		psi[i*d+i] = 1
	}
	if settings.M0 != nil {
		if len(settings.M0) != d {
			return nil, fmt.Errorf("m0 needs %d numbers, one for each column", d)
		}
		s.ToKernel(mean, settings.M0)
	}
	if settings.Psi0 != nil {
		var ok bool
		if psi, _, ok = flatten(settings.Psi0, d); !ok {
			return nil, errors.New("psi0 must be a symmetric positive definite matrix with a row for each column")
		}
		for i := range psi {
			psi[i] /= s.Scale[i/d] * s.Scale[i%d]
		}
	}
	return newNIW(k, mean, psi, settings.Kappa0, settings.Nu0, nil), nil
}

func (p *niw) String() string {
	if p.learner != nil {
		return "cluster means and covariances are normal-inverse-Wishart about the data's mean, with kappa0, nu0 and Psi0 learned"
	}
	return fmt.Sprintf("on standardised columns, cluster means and covariances are normal-inverse-Wishart "+
		"with m0 = %.4g, kappa0 = %g, nu0 = %g and Psi0 = %.4g by rows", p.mean, p.kappa, p.nu, p.psi)
}

func (p *niw) Clone() Prior { return newNIW(p.k, p.mean, p.psi, p.kappa, p.nu, p.learner.clone()) }

// refresh recomputes what follows from κ, ν and Ψ.
func (p *niw) refresh() {
	p.Predictive(p.predictive, nil)
	p.logNormaliser = p.normaliser(0)
}

// update sets postMean and postFactor to the posterior's mean and the Cholesky
// factor of its Ψ, given m or, if m is nil, no rows. It returns the number of rows.
func (p *niw) update(m *Moments) float64 {
	d, n := p.k.d, 0.0
	if m == nil {
		copy(p.postMean, p.mean)
		copy(p.postFactor, p.psi)
	} else {
		n = m.N
		m.Scatter(p.postMean, p.postFactor)
		vec.Axpy(p.postMean, -1, p.mean)
		pull := p.kappa * n / (p.kappa + n)
		for i, u := range p.postMean {
			for j, v := range p.postMean[:i+1] {
				p.postFactor[i*d+j] += p.psi[i*d+j] + pull*u*v
			}
		}
		for i, u := range p.postMean {
			p.postMean[i] = p.mean[i] + u*n/(p.kappa+n)
		}
	}
	if !tri.Cholesky(p.postFactor, d) {
		// Rounding swamped Ψ. What follows is not a number, and is rejected.
		vec.Fill(p.postFactor, math.NaN())
	}
	return n
}

// logMultiGamma is the log of the multivariate Gamma function at ν/2, less its constant.
func logMultiGamma(nu float64, d int) float64 {
	// Legendre's duplication formula takes the terms in pairs.
	sum := 0.0
	for ; d >= 2; d, nu = d-2, nu-2 {
		sum += special.Lgamma(nu-1) - nu*math.Ln2
	}
	if d == 1 {
		sum += special.Lgamma(nu / 2)
	}
	return sum
}

// normaliser returns the log normalising constant after update has seen n rows.
func (p *niw) normaliser(n float64) float64 {
	d := p.k.d
	return logMultiGamma(p.nu+n, d) - (p.nu+n)*tri.LogDet(p.postFactor, d) -
		float64(d)/2*(math.Log(p.kappa+n)+n*(logTwoPi-math.Ln2))
}

func (p *niw) LogMarginal(m *Moments) float64 { return p.normaliser(p.update(m)) - p.logNormaliser }

func (p *niw) Draw(a Atom, r *rng.Rand) { p.DrawPosterior(a, nil, r) }

func (p *niw) DrawPosterior(a Atom, m *Moments, r *rng.Rand) {
	d, n, l := p.k.d, p.update(m), p.k.factor(a)
	drawWishartFactor(l, p.nu+n, p.postFactor, d, r)
	p.k.adoptFactor(a)
	sd := 1 / math.Sqrt(p.kappa+n)
	for i := range d {
		a[i] = sd * r.Normal()
	}
	tri.SolvePacked(a[:d], l)
	vec.Axpy(a[:d], 1, p.postMean)
	p.k.Prepare(a)
}

// drawWishartFactor writes a lower triangular L, packed by rows, for which LᵀL is
// Wishart(ν, (CCᵀ)⁻¹). It is Bartlett's construction with the order reversed.
func drawWishartFactor(l []float64, nu float64, c []float64, d int, r *rng.Rand) {
	for i := range d {
		row := l[tri.Packed(i):tri.Packed(i+1)]
		for j := range i {
			row[j] = r.Normal()
		}
		row[i] = math.Sqrt(max(2*r.Gamma((nu-float64(d-1-i))/2), 1e-200))
	}
	tri.Divide(l, c, d)
}

func (p *niw) Predictive(s *Student, m *Moments) {
	n := p.update(m)
	s.Set(p.postMean, p.postFactor, (p.kappa+n)/(p.kappa+n+1), p.nu+n+1-float64(p.k.d))
}

func (p *niw) LogPredictive(dst []float64, features vec.Matrix) {
	p.predictive.LogDensity(dst, features)
}

// niwLine adds the methods of SmoothPrior in one dimension.
type niwLine struct{ *niw }

// scatter returns Ψ + κ(μ − m)² over the variance.
func (p niwLine) scatter(a Atom) float64 {
	e := a[0] - p.mean[0]
	return (p.psi[0] + p.kappa*e*e) * math.Exp(-a[1])
}

func (p niwLine) LogDensity(a Atom) float64 {
	return -p.logNormaliser - (p.nu*math.Ln2+logTwoPi+(p.nu+1)*a[1]+p.scatter(a))/2
}

func (p niwLine) Score(grad []float64, a Atom) {
	grad[0] -= p.kappa * (a[0] - p.mean[0]) * math.Exp(-a[1])
	grad[1] += (p.scatter(a) - p.nu - 1) / 2
}

func (p niwLine) Curvature(dst []float64, a Atom) {
	dst[0] += p.kappa * math.Exp(-a[1])
	dst[3] += (p.nu + 1) / 2
}
