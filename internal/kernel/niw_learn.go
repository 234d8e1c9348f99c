package kernel

import (
	"cmp"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A niwLearner learns those of κ, ν and Ψ that its NIW does not fix.
type niwLearner struct {
	*NIW
	d     int
	floor []float64
	// hyper holds κ, ν, s and Ψ. trial is a proposal for it.
	hyper, trial []float64

	// What the atoms say about ν and Ψ.
	atoms, logDets float64
	precisions     []float64

	work, factor []float64
}

// newNIWLearner returns a learner that starts in the middle of its hyperpriors.
func newNIWLearner(n *NIW, floor []float64) *niwLearner {
	d := len(floor)
	l := &niwLearner{
		NIW: n, d: d, floor: floor, hyper: make([]float64, 2+d+d*d), trial: make([]float64, 2+d+d*d),
		precisions: make([]float64, d*d), work: make([]float64, d*d), factor: make([]float64, tri.Packed(d)),
	}
	nu := cmp.Or(n.Nu, float64(d+1)+n.NuExcess)
	l.hyper[0], l.hyper[1] = cmp.Or(n.Kappa, n.KappaLaw.Shape/n.KappaLaw.Rate), nu
	s, psi := l.split(l.hyper)
	for i := range d {
		psi[i*d+i] = nu*math.Exp(n.LogScale.Mean) + 2*floor[i]
		s[i] = math.Log(psi[i*d+i] / nu)
	}
	copy(psi, n.Psi)
	return l
}

func (l *niwLearner) clone() *niwLearner {
	if l == nil {
		return nil
	}
	c := newNIWLearner(l.NIW, l.floor)
	copy(c.hyper, l.hyper)
	return c
}

func (l *niwLearner) split(h []float64) (s, psi []float64) { return h[2 : 2+l.d], h[2+l.d:] }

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
	if l.Kappa == 0 {
		l.hyper[0] = r.Gamma(l.KappaLaw.Shape+l.atoms*float64(l.d)/2) / (l.KappaLaw.Rate + distances/2)
	}
	if l.Psi == nil {
		l.drawPsi(r)
		l.walkScales(r)
	}
	current := l.logJoint(l.hyper)
	if l.Nu == 0 {
		current = l.walkNu(current, r)
	}
	if l.Psi == nil {
		l.walkColumn(current, r)
	}
	p.SetHyper(l.hyper)
}

// drawPsi draws Ψ from its Wishart conditional, and keeps it if it is above the floor.
func (l *niwLearner) drawPsi(r *rng.Rand) {
	d, nu, g := l.d, l.hyper[1], l.PsiFreedom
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

// walkScales makes a Metropolis move on each sₖ.
func (l *niwLearner) walkScales(r *rng.Rand) {
	s, _ := l.split(l.hyper)
	current := l.logScales(l.hyper)
	for i, old := range s {
		s[i] += 2 * r.Normal() / math.Sqrt(float64(l.d+2))
		if proposed := l.logScales(l.hyper); r.Accept(proposed - current) {
			current = proposed
		} else {
			s[i] = old
		}
	}
}

// walkNu makes a Metropolis move on ν. A learned Ψ is scaled with it, so that Ψ/ν is held.
func (l *niwLearner) walkNu(current float64, r *rng.Rand) float64 {
	d := float64(l.d)
	copy(l.trial, l.hyper)
	l.trial[1] = d + 1 + (l.hyper[1]-d-1)*math.Exp(2*r.Normal()/math.Sqrt(1+l.atoms*d*(d+1)/4))
	if l.Psi != nil {
		return l.try(current, 0, r)
	}
	_, psi := l.split(l.trial)
	ratio := l.trial[1] / l.hyper[1]
	for i := range psi {
		psi[i] *= ratio
	}
	return l.try(current, d*(d+1)/2*math.Log(ratio), r)
}

// walkColumn makes a Metropolis move on the scale of one column of Ψ, which is the only
// way to move while Ψ is pressed against the floor.
func (l *niwLearner) walkColumn(current float64, r *rng.Rand) {
	copy(l.trial, l.hyper)
	s, psi := l.split(l.trial)
	column, step := r.IntN(l.d), 2*r.Normal()/math.Sqrt(l.atoms*l.hyper[1])
	s[column] += 2 * step
	ratio := math.Exp(step)
	for i := range l.d {
		psi[i*l.d+column] *= ratio
		psi[column*l.d+i] *= ratio
	}
	l.try(current, float64(l.d+1)*step, r)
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
	d, g := float64(l.d), l.PsiFreedom
	var sum, residuals float64
	for i, v := range s {
		e := (v - l.LogScale.Mean) / l.ColumnSD
		residuals += e
		sum -= (e*e + g*(v+psi[i*l.d+i]*math.Exp(-v)/h[1])) / 2
	}
	return sum + residuals*residuals/(d+l.ColumnSD*l.ColumnSD/(l.LogScale.SD*l.LogScale.SD))/2
}

// logJoint returns the log density of s, log(ν − d − 1), Ψ and the atoms' covariances.
func (l *niwLearner) logJoint(h []float64) float64 {
	_, psi := l.split(h)
	if !l.aboveFloor(psi) {
		return math.Inf(-1)
	}
	d, nu, g := float64(l.d), h[1], l.PsiFreedom
	trace := 2 * vec.Dot(psi, l.precisions) // the upper triangle of precisions is zero
	for i := range l.d {
		trace -= psi[i*l.d+i] * l.precisions[i*l.d+i]
	}
	copy(l.work, psi)
	tri.Cholesky(l.work, l.d)
	logRoot := tri.LogDet(l.work, l.d) // half of log det Ψ
	sum := l.atoms*(nu*(logRoot-d/2*math.Ln2)-logMultiGamma(nu, l.d)) + (nu*l.logDets-trace)/2
	if l.Nu == 0 {
		z := math.Log((nu-d-1)/l.NuExcess) / l.NuSD
		sum -= z * z / 2
	}
	if l.Psi == nil {
		sum += l.logScales(h) - g*d/2*math.Log(nu) + (g-d-1)*logRoot
	}
	return sum
}
