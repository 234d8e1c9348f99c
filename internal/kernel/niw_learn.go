package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// niwLearner holds the hyperpriors of the default Gaussian base measure. On
// standardised columns, with m = 0,
//
//	κ              ~ Gamma(0.5, 2)
//	log(ν − d − 1) ~ N(log(d + 2), 1)
//	Ψ/ν            ~ Wishart(g, diag(exp s) / g),   g = 2d + 2
//	sₖ             ~ N(c, 1),   c ~ N(−1.5, 2²)
//
// restricted to Ψ − diag(floor) positive definite. Ψ/ν is the typical cluster's
// covariance, and ν says how alike the clusters' covariances are, so that clusters
// with few rows and many columns borrow from each other.
type niwLearner struct {
	d int
	// floor guards against ties; see Sample.tieScatter.
	floor []float64
	// hyper holds κ, ν, s and Ψ. trial is a proposal for it.
	hyper, trial []float64

	// What the atoms say about ν and Ψ.
	atoms, logDets float64
	precisions     []float64

	work, factor []float64
}

const (
	kappaShape, kappaRate = 0.5, 2.0
	logScaleMean          = -1.5
)

func newNIWLearner(d int, floor []float64) *niwLearner {
	return &niwLearner{
		d: d, floor: floor, hyper: make([]float64, 2+d+d*d), trial: make([]float64, 2+d+d*d),
		precisions: make([]float64, d*d), work: make([]float64, d*d), factor: make([]float64, tri.Packed(d)),
	}
}

func (l *niwLearner) clone() *niwLearner {
	if l == nil {
		return nil
	}
	c := newNIWLearner(l.d, l.floor)
	copy(c.hyper, l.hyper)
	return c
}

func (l *niwLearner) split(h []float64) (s, psi []float64) { return h[2 : 2+l.d], h[2+l.d:] }

func (k gaussian) defaultPrior(sample Sample) describedPrior {
	d := k.d
	l := newNIWLearner(d, make([]float64, d))
	kappa, nu := kappaShape/kappaRate, float64(2*d+3)
	l.hyper[0], l.hyper[1] = kappa, nu
	s, psi := l.split(l.hyper)
	for i := range d {
		// The least floor keeps collinear columns within reach of float64.
		mean, variance := sample.spread(sample.Points.Col(i))
		l.floor[i] = max(sample.tieScatter(sample.Points.Col(i)), 1e-13*vec.Sum(sample.Counts)*(mean*mean+variance))
		psi[i*d+i] = nu*math.Exp(logScaleMean) + 2*l.floor[i]
		s[i] = math.Log(psi[i*d+i] / nu)
	}
	return newNIW(k, make([]float64, d), psi, kappa, nu, l)
}

func (p *niw) Hyper() []float64 {
	if p.learner == nil {
		return nil
	}
	return p.learner.hyper
}

func (p *niw) SetHyper(h []float64) {
	if p.learner == nil {
		return
	}
	copy(p.learner.hyper, h)
	_, psi := p.learner.split(h)
	p.kappa, p.nu = h[0], h[1]
	copy(p.psi, psi)
	p.refresh()
}

func (p *niw) Learn(atoms []Atom, r *rng.Rand) {
	l := p.learner
	if l == nil {
		return
	}
	l.atoms, l.logDets = float64(len(atoms)), 0
	clear(l.precisions)
	distances := 0.0
	for _, a := range atoms {
		tri.AddGram(l.precisions, p.k.factor(a), l.d)
		l.logDets -= vec.Sum(a[l.d : 2*l.d])
		distances += vec.Dot(p.k.shift(a), p.k.shift(a))
	}
	l.hyper[0] = r.Gamma(kappaShape+l.atoms*float64(l.d)/2) / (kappaRate + distances/2)
	l.drawPsi(r)
	l.walk(r)
	p.SetHyper(l.hyper)
}

// drawPsi draws Ψ from its Wishart conditional, and keeps it if it is above the floor.
func (l *niwLearner) drawPsi(r *rng.Rand) {
	d, nu, g := l.d, l.hyper[1], float64(2*l.d+2)
	copy(l.trial, l.hyper)
	s, psi := l.split(l.trial)
	copy(l.work, l.precisions)
	for i := range d {
		l.work[i*d+i] += g / nu * math.Exp(-s[i])
	}
	if !tri.Cholesky(l.work, d) {
		return
	}
	drawWishartFactor(l.factor, g+l.atoms*nu, l.work, d, r)
	clear(psi)
	tri.AddGram(psi, l.factor, d)
	if l.aboveFloor(psi) {
		copy(l.hyper, l.trial)
	}
}

func (l *niwLearner) aboveFloor(psi []float64) bool {
	copy(l.work, psi)
	for i, f := range l.floor {
		l.work[i*l.d+i] -= f
	}
	return tri.Cholesky(l.work, l.d)
}

// walk makes Metropolis moves on s, on ν with Ψ/ν held, and on the scale of one
// column of Ψ, which is the only way to move while Ψ is pressed against the floor.
func (l *niwLearner) walk(r *rng.Rand) {
	d := float64(l.d)
	s, psi := l.split(l.hyper)
	current := l.logScales(l.hyper)
	for i, old := range s {
		s[i] += 2 * r.Normal() / math.Sqrt(d+2)
		if proposed := l.logScales(l.hyper); r.Accept(proposed - current) {
			current = proposed
		} else {
			s[i] = old
		}
	}

	copy(l.trial, l.hyper)
	s, trialPsi := l.split(l.trial)
	l.trial[1] = d + 1 + (l.hyper[1]-d-1)*math.Exp(2*r.Normal()/math.Sqrt(1+l.atoms*d*(d+1)/4))
	ratio := l.trial[1] / l.hyper[1]
	for i, v := range psi {
		trialPsi[i] = v * ratio
	}
	current = l.try(l.logJoint(l.hyper), d*(d+1)/2*math.Log(ratio), r)

	copy(l.trial, l.hyper)
	column, step := r.IntN(l.d), 2*r.Normal()/math.Sqrt(l.atoms*l.hyper[1])
	s[column] += 2 * step
	ratio = math.Exp(step)
	for i := range l.d {
		trialPsi[i*l.d+column] *= ratio
		trialPsi[column*l.d+i] *= ratio
	}
	l.try(current, (d+1)*step, r)
}

// try moves to the trial by Metropolis's rule, and returns the log density where it ends.
func (l *niwLearner) try(current, logJacobian float64, r *rng.Rand) float64 {
	proposed := l.logJoint(l.trial)
	if !r.Accept(proposed - current + logJacobian) {
		return current
	}
	copy(l.hyper, l.trial)
	return proposed
}

// logScales returns the terms of logJoint that involve s.
func (l *niwLearner) logScales(h []float64) float64 {
	s, psi := l.split(h)
	d, g := float64(l.d), float64(2*l.d+2)
	var sum, residuals float64
	for i, v := range s {
		e := v - logScaleMean
		residuals += e
		sum -= (e*e + g*(v+psi[i*l.d+i]*math.Exp(-v)/h[1])) / 2
	}
	return sum + residuals*residuals/(d+1/(logScaleSD*logScaleSD))/2
}

// logJoint returns the log density of s, log(ν − d − 1), Ψ and the atoms' covariances.
func (l *niwLearner) logJoint(h []float64) float64 {
	_, psi := l.split(h)
	if !l.aboveFloor(psi) {
		return math.Inf(-1)
	}
	d, nu, g := float64(l.d), h[1], float64(2*l.d+2)
	trace := 2 * vec.Dot(psi, l.precisions) // both upper triangles are zero
	for i := range l.d {
		trace -= psi[i*l.d+i] * l.precisions[i*l.d+i]
	}
	copy(l.work, psi)
	tri.Cholesky(l.work, l.d)
	z := math.Log((nu - d - 1) / (d + 2))
	return l.logScales(h) - z*z/2 - g*d/2*math.Log(nu) + (g-d-1+l.atoms*nu)*tri.LogDet(l.work, l.d) +
		(nu*l.logDets-trace)/2 - l.atoms*(nu*d/2*math.Ln2+logMultiGamma(nu, l.d))
}
