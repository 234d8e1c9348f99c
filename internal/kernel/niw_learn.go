package kernel

import (
	"cmp"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A niwLearner learns those of κ, ν and Ψ that its NIW does not fix.
type niwLearner struct {
	*NIW
	gaussian
	measured Measures
	// centres holds what the data add to the prior mean of each sₖ, and variances is room for each exp sₖ.
	centres, variances []float64
	// hyper holds κ, ν, s and Ψ. trial is a proposal for it.
	hyper, trial []float64

	// What the atoms say about ν and Ψ.
	atoms, logDets float64
	precisions     []float64

	work, root []float64
	// factors holds those of the components' precisions, and then of Ψ, while they are relaxed.
	factors []float64
}

// newNIWLearner returns a learner that starts in the middle of its hyperpriors.
func newNIWLearner(n *NIW, k gaussian, m Measures) *niwLearner {
	d, scales := k.d, k.Dim()
	l := &niwLearner{
		NIW: n, gaussian: k, measured: m, centres: make([]float64, scales), variances: make([]float64, scales),
		hyper: make([]float64, 2+scales+d*d), trial: make([]float64, 2+scales+d*d),
		precisions: make([]float64, d*d), work: make([]float64, d*d), root: make([]float64, tri.Packed(d)),
	}
	vec.Log(l.centres[:len(m.Variance)], m.Variance)
	nu := cmp.Or(n.Nu, float64(d+1)+n.NuExcess)
	l.hyper[0], l.hyper[1] = cmp.Or(n.Kappa, n.KappaLaw.Shape/n.KappaLaw.Rate), nu
	s, psi := l.split(l.hyper)
	for i, centre := range l.centres {
		l.variances[i] = nu*special.Exp(centre+n.LogScale.Mean) + 2*m.Floor[i]
		if m.Grain != nil {
			l.variances[i] += 2 * nu * m.Grain[i]
		}
		s[i] = math.Log(l.variances[i] / nu)
	}
	l.addCovariance(psi, 1, l.variances)
	copy(psi, n.Psi)
	return l
}

// addCovariance adds to dst a multiple of the embedding's covariance, where the coordinates are
// independent and have these variances.
func (l *niwLearner) addCovariance(dst []float64, times float64, variances []float64) {
	if variances == nil {
		return
	}
	shared := vec.Sum(variances[:l.reference])
	for i, v := range variances[l.reference:] {
		for j := 0; j <= i && i < l.ratios(); j++ {
			dst[i*l.d+j] += times * shared
		}
		dst[i*l.d+i] += times * v
	}
}

// invertScale finds the inverse of that covariance, for the variances exp s. It is
// diag(p), less shrink × ppᵀ among the log ratios. It also returns the covariance's log determinant.
func (l *niwLearner) invertScale(s []float64) (p []float64, shrink, logDet float64) {
	for i, v := range s {
		l.variances[i] = special.Exp(-v)
	}
	if l.reference == 0 {
		return l.variances, 0, vec.Sum(s)
	}
	total := vec.Sum(l.variances[:1+l.ratios()])
	return l.variances[1:], 1 / total, vec.Sum(s) + math.Log(total)
}

func (l *niwLearner) clone() *niwLearner {
	if l == nil {
		return nil
	}
	c := newNIWLearner(l.NIW, l.gaussian, l.measured)
	copy(c.hyper, l.hyper)
	return c
}

func (l *niwLearner) split(h []float64) (s, psi []float64) { return h[2 : 2+l.Dim()], h[2+l.Dim():] }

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
	p.adopt(h)
	p.refresh()
}

// adopt sets κ, ν and Ψ, but nothing that follows from them.
func (p *niw) adopt(h []float64) {
	_, psi := p.learner.split(h)
	p.kappa, p.nu = h[0], h[1]
	copy(p.psi, psi)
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
		distances += p.distance(a)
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

// distance returns the squared distance of an atom's mean from the prior's, in the atom's own metric.
func (p *niw) distance(a Atom) float64 {
	gap := p.postMean
	tri.MulPacked(gap, p.k.factor(a), p.mean)
	vec.Axpy(gap, -1, p.k.shift(a))
	return vec.Dot(gap, gap)
}

// drawPsi draws Ψ from its Wishart conditional, and keeps it if it is above the floor.
func (l *niwLearner) drawPsi(r *rng.Rand) {
	if freedom, ok := l.psiConditional(); ok {
		drawWishartFactor(l.root, freedom, l.work, l.d, r)
		l.tryRoot()
	}
}

// psiConditional returns the degrees of freedom of Ψ given the atoms, and leaves the Cholesky factor of its inverse scale in work.
func (l *niwLearner) psiConditional() (freedom float64, ok bool) {
	d, nu, g := l.d, l.hyper[1], l.PsiFreedom
	s, _ := l.split(l.hyper)
	copy(l.work, l.precisions)
	p, shrink, _ := l.invertScale(s)
	for i, u := range p {
		for j := 0; j <= i && i < l.ratios(); j++ {
			l.work[i*d+j] -= g / nu * shrink * u * p[j]
		}
		l.work[i*d+i] += g / nu * u
	}
	return g + l.atoms*nu, tri.Cholesky(l.work, d)
}

// tryRoot makes Ψ the square of root, and reports whether it could, as that is above the floor.
func (l *niwLearner) tryRoot() bool {
	copy(l.trial, l.hyper)
	_, psi := l.split(l.trial)
	clear(psi)
	tri.AddGram(psi, l.root, l.d)
	ok := l.aboveFloor(l.trial)
	if ok {
		copy(l.hyper, l.trial)
	}
	return ok
}

func (l *niwLearner) aboveFloor(h []float64) bool {
	_, psi := l.split(h)
	copy(l.work, psi)
	l.addCovariance(l.work, -1, l.measured.Floor)
	l.addCovariance(l.work, -h[1], l.measured.Grain)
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

// walkNu makes a Metropolis move on ν.
func (l *niwLearner) walkNu(current float64, r *rng.Rand) float64 {
	d := float64(l.d)
	return l.try(current, l.proposeNu(2*r.Normal()/math.Sqrt(1+l.atoms*d*(d+1)/4), 0), r)
}

// proposeNu makes the trial a step in log(ν − d − 1), and returns the log Jacobian. A learned
// Ψ is scaled with it, so that Ψ/(ν − offset) is held.
func (l *niwLearner) proposeNu(step, offset float64) float64 {
	d := float64(l.d)
	copy(l.trial, l.hyper)
	if l.trial[1] = d + 1 + (l.hyper[1]-d-1)*special.Exp(step); l.Psi != nil {
		return 0
	}
	_, psi := l.split(l.trial)
	ratio := (l.trial[1] - offset) / (l.hyper[1] - offset)
	vec.Scale(psi, ratio, psi)
	return d * (d + 1) / 2 * math.Log(ratio)
}

// walkColumn makes a Metropolis move on the scale of one column of Ψ, which is the only
// way to move while Ψ is pressed against the floor.
func (l *niwLearner) walkColumn(current float64, r *rng.Rand) {
	copy(l.trial, l.hyper)
	s, psi := l.split(l.trial)
	column, step := r.IntN(l.d), 2*r.Normal()/math.Sqrt(l.atoms*l.hyper[1])
	s[l.reference+column] += 2 * step
	ratio := special.Exp(step)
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
	p, shrink, logDet := l.invertScale(s)
	var trace, squares, residuals float64
	for i, u := range p {
		if trace += u * psi[i*l.d+i]; i < l.ratios() {
			trace -= shrink * u * (2*vec.Dot(p[:i], psi[i*l.d:]) + u*psi[i*l.d+i])
		}
	}
	for i, v := range s {
		e := (v - l.centres[i] - l.LogScale.Mean) / l.ColumnSD
		squares, residuals = squares+e*e, residuals+e
	}
	shared := residuals * residuals / (float64(len(s)) + l.ColumnSD*l.ColumnSD/(l.LogScale.SD*l.LogScale.SD))
	return (shared - squares - l.PsiFreedom*(logDet+trace/h[1])) / 2
}

// logJoint returns the log density of s, log(ν − d − 1), Ψ and the atoms' covariances.
func (l *niwLearner) logJoint(h []float64) float64 {
	_, psi := l.split(h)
	if !l.aboveFloor(h) {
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
