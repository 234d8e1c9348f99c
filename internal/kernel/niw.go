package kernel

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// NIW is the Gaussian's conjugate base measure, the normal-inverse-Wishart, on standardised columns:
//
//	Σ ~ inverse Wishart(ν, Ψ),   μ | Σ ~ N(Mean, Σ/κ)
//
// Each of κ, ν and Ψ is fixed if it is given, and is learned if it is zero or nil:
//
//	κ              ~ KappaLaw
//	log(ν − d − 1) ~ N(log NuExcess, NuSD²)
//	Ψ/ν            ~ Wishart(PsiFreedom, diag(exp s) / PsiFreedom)
//	sₖ             ~ N(c, ColumnSD²),   c ~ LogScale
//
// A learned Ψ is restricted to Ψ − diag(floor + ν grain) positive definite. Ψ/ν is the typical
// component's covariance, and ν says how alike the components' covariances are, so that
// components with few rows and many columns borrow from each other.
//
// For the logistic normal, Mean is measured from the data's own. Each coordinate's log has an sₖ, about
// the log of its variance, and a floor. Either diagonal matrix gives way to the covariance of the
// log ratios that independent logs of those variances would have.
type NIW struct {
	Mean      []float64
	Kappa, Nu float64
	Psi       []float64 // by rows

	KappaLaw             GammaLaw
	NuExcess, NuSD       float64
	PsiFreedom, ColumnSD float64
	LogScale             NormalLaw
}

func (n *NIW) valid(k gaussian) bool {
	d := k.d
	kappa := positive(n.Kappa) || n.Kappa == 0 && positive(n.KappaLaw.Shape, n.KappaLaw.Rate)
	nu := positive(n.Nu-float64(d-1)) || n.Nu == 0 && positive(n.NuExcess, n.NuSD)
	psi := len(n.Psi) == d*d && between(-MaxSetting, MaxSetting, n.Psi...) && tri.Cholesky(slices.Clone(n.Psi), d) ||
		n.Psi == nil && positive(n.PsiFreedom-float64(d-1), n.ColumnSD, n.LogScale.SD) && isLog(n.LogScale.Mean)
	return len(n.Mean) == d && between(-MaxSetting, MaxSetting, n.Mean...) && kappa && nu && psi
}

func (k gaussian) measure(s Sample, b Base) Measures {
	if k.reference > 0 {
		return k.measureRatios(s, b)
	}
	floor := make([]float64, k.d)
	if b.NIW.Psi != nil {
		return Measures{Floor: floor}
	}
	for i := range floor {
		floor[i] = k.floorOf(s, i, b.Ties)
	}
	m := Measures{Floor: floor}
	for i := 0; i < len(s.Steps) && b.Ties.StepShare > 0; i++ {
		grain := b.Ties.StepShare * s.Steps[i]
		m.Grain = append(m.Grain, grain*grain)
		m.Floor[i] = max(m.Floor[i], b.Ties.StepRows*m.Grain[i])
	}
	return m
}

// floorOf returns the floor of a column of measurements, or of a covariate.
func (k gaussian) floorOf(s Sample, column int, rule TieRule) float64 {
	x := s.Points.Col(column)
	if s.ExactIn != nil {
		s.Exact = s.ExactIn[column]
	}
	// A covariate with a few levels, such as a dose, may change the response's shape from one level to the
	// next. So a component may keep to one of them, where the usual floor would lend it to the neighbours too.
	const fewLevels, narrower = 5, 2
	if column >= k.Dim()-k.given {
		if levels, _ := s.distinct(x); len(levels) <= fewLevels {
			rule.GapShare /= narrower
		}
	}
	return max(s.tieScatter(x, rule), s.leastFloor(s.spread(x)))
}

// leastFloor keeps collinear columns within reach of float64.
func (s Sample) leastFloor(mean, variance float64) float64 {
	return 1e-13 * vec.Sum(s.Counts) * (mean*mean + variance)
}

func (m Measures) suitsNIW(k gaussian) bool {
	return len(m.Floor) == k.Dim() && len(m.Mean) == k.reference*k.d && len(m.Variance) == k.reference*k.Dim() &&
		between(0, MaxSetting, m.Floor...) && between(-MaxSetting, MaxSetting, m.Mean...) && positive(m.Variance...) &&
		(m.Grain == nil || len(m.Grain) == k.Dim() && between(0, MaxSetting, m.Grain...))
}

func (n *NIW) prior(k gaussian, m Measures) describedPrior {
	mean := slices.Clone(n.Mean)
	vec.Axpy(mean[:len(m.Mean)], 1, m.Mean)
	if n.Kappa > 0 && n.Nu > 0 && n.Psi != nil {
		return newNIW(k, mean, n.Psi, n.Kappa, n.Nu, nil)
	}
	l := newNIWLearner(n, k, m)
	_, psi := l.split(l.hyper)
	return newNIW(k, mean, psi, l.hyper[0], l.hyper[1], l)
}

// niw is the Prior of NIW.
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
	glide         []float64
}

func newNIW(k gaussian, mean, psi []float64, kappa, nu float64, learner *niwLearner) describedPrior {
	p := makeNIW(k, mean, slices.Clone(psi), learner)
	p.kappa, p.nu = kappa, nu
	if p.refresh(); k.d == 1 {
		return niwLine{p}
	}
	return p
}

// makeNIW leaves κ and ν to be set, and the prior to be refreshed.
func makeNIW(k gaussian, mean, psi []float64, learner *niwLearner) *niw {
	d := k.d
	return &niw{
		k: k, mean: mean, psi: psi, learner: learner, predictive: NewStudent(d), oneRow: NewMoments(d),
		postMean: make([]float64, d), postFactor: make([]float64, d*d), glide: make([]float64, tri.Packed(d)),
	}
}

func (p *niw) String() string {
	mean, kappa, nu, psi := "0", fmt.Sprint("= ", p.kappa), fmt.Sprint("= ", p.nu), fmt.Sprintf("= %.4g by rows", p.psi)
	if !between(0, 0, p.mean...) {
		mean = fmt.Sprintf("%.4g", p.mean)
	}
	l := p.learner
	if l != nil && l.Kappa == 0 {
		kappa = "learned"
	}
	if l != nil && l.Nu == 0 {
		nu = "learned"
	}
	if l != nil && l.Psi == nil {
		psi = "learned"
	}
	scale := "standardised columns"
	if p.k.reference > 0 {
		scale, mean = "log ratios", "the data's mean"
	}
	if p.k.given > 0 {
		scale += " together with standardised covariates"
	}
	return fmt.Sprintf("on %s, component means and covariances are normal-inverse-Wishart "+
		"with m0 = %s, kappa0 %s, nu0 %s and Psi0 %s", scale, mean, kappa, nu, psi)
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
			row := p.postFactor[i*d:][:i+1]
			tri.AddRow(row, 1, p.psi[i*d:])
			tri.AddRow(row, pull*u, p.postMean)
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
		float64(d)/2*(special.Log(p.kappa+n)+n*(logTwoPi-math.Ln2))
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
	p.k.addJacobian(dst, features)
}

func (p *niw) DrawScaled(a Atom, r *rng.Rand) {
	t := p.predictive
	scale := math.Sqrt(t.precision * max(2*r.Gamma(t.power-float64(p.k.d)/2), 1e-200))
	for i, v := range t.whiten {
		p.k.factor(a)[i] = scale * v
	}
	copy(a, p.mean)
	p.k.adoptFactor(a)
	p.k.Prepare(a)
}

// niwLine adds the methods of SmoothPrior in one dimension.
type niwLine struct{ *niw }

// scatter returns Ψ + κ(μ − m)² over the variance.
func (p niwLine) scatter(a Atom) float64 {
	e := a[0] - p.mean[0]
	return (p.psi[0] + p.kappa*e*e) * special.Exp(-a[1])
}

func (p niwLine) LogDensity(a Atom) float64 {
	return -p.logNormaliser - (p.nu*math.Ln2+logTwoPi+(p.nu+1)*a[1]+p.scatter(a))/2
}

func (p niwLine) Score(grad []float64, a Atom) {
	grad[0] -= p.kappa * (a[0] - p.mean[0]) * special.Exp(-a[1])
	grad[1] += (p.scatter(a) - p.nu - 1) / 2
}

func (p niwLine) Curvature(dst []float64, a Atom) {
	dst[0] += p.kappa * special.Exp(-a[1])
	dst[3] += (p.nu + 1) / 2
}
