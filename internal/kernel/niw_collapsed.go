package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Among dozens of columns, the atoms' covariances pin ν and Ψ, which would take thousands of sweeps to
// move. The steps here take each component's rows instead, and leave its atom to be drawn afresh.

func (p *niw) LearnFromRows(components []*Moments, r *rng.Rand) (factorings int) {
	l := p.learner
	if l == nil {
		return 0
	}
	if l.Nu == 0 {
		p.walkCollapsedNu(components, r)
		factorings += 2 * (3 + len(components))
	}
	if cycles := p.relaxingCycles(components, r); l.Psi == nil && cycles > 1 {
		p.relaxPsi(components, cycles, r)
		factorings += (cycles + 1) * (4 + 3*len(components))
	}
	p.SetHyper(l.hyper)
	return factorings + 2
}

// walkCollapsedNu makes a Metropolis move on ν, with the atoms integrated out.
func (p *niw) walkCollapsedNu(components []*Moments, r *rng.Rand) {
	l := p.learner
	l.atoms, l.logDets = 0, 0
	clear(l.precisions)
	// The scale of Ψ that suits the rows lies between that of the atoms' precisions and that of their determinants.
	const longestStep, stepRange = 1.5, 2
	step, offset := longestStep*special.Exp(-stepRange*r.Float64())*r.Normal(), r.Float64()*float64(l.d)/2
	ratio := l.proposeNu(step, offset) - p.logCollapsed(l.hyper, components)
	if r.Accept(ratio + p.logCollapsed(l.trial, components)) {
		copy(l.hyper, l.trial)
	}
}

// logCollapsed adopts some hyperparameters, and returns their log density together with the rows'.
func (p *niw) logCollapsed(h []float64, components []*Moments) float64 {
	p.adopt(h)
	sum := p.learner.logJoint(h) - float64(len(components))*p.normaliser(p.update(nil))
	for _, m := range components {
		sum += p.normaliser(p.update(m))
	}
	return sum
}

// relaxingCycles draws about as many as take Ψ a quarter turn round its posterior. One turns it by twice
// the root of the ratio of what the rows say of Ψ to what the atoms would.
func (p *niw) relaxingCycles(components []*Moments, r *rng.Rand) int {
	const mostCycles = 40
	l := p.learner
	nu, fromRows := l.hyper[1], l.PsiFreedom
	for _, m := range components {
		fromRows += nu * m.N / (nu + m.N)
	}
	quarter := math.Pi / 4 * math.Sqrt((l.PsiFreedom+nu*float64(len(components)))/fromRows)
	return int(min(quarter, mostCycles)*(0.5+r.Float64()) + 0.5)
}

// relaxPsi draws the components' precisions, and then reflects Ψ and those in turn within their Wishart
// conditionals. That is over-relaxation (Adler 1981): the steps keep their direction, where draws would wander.
func (p *niw) relaxPsi(components []*Moments, cycles int, r *rng.Rand) {
	l, d, packed := p.learner, p.k.d, tri.Packed(p.k.d)
	l.factors, l.atoms = vec.Resize(l.factors, (len(components)+1)*packed), float64(len(components))
	root := l.factors[len(components)*packed:]
	if _, psi := l.split(l.hyper); !l.factorise(root, psi) {
		return
	}
	for cycle := range cycles {
		p.adopt(l.hyper)
		clear(l.precisions)
		for k, m := range components {
			factor, freedom := l.factors[k*packed:][:packed], p.nu+p.update(m)
			if cycle == 0 {
				drawWishartFactor(factor, freedom, p.postFactor, d, r)
			} else {
				reflectWishartFactor(factor, freedom, p.postFactor, p.glide, d, r)
			}
			tri.AddGram(l.precisions, factor, d)
		}
		freedom, ok := l.psiConditional()
		if !ok {
			return
		}
		copy(l.root, root)
		if reflectWishartFactor(l.root, freedom, l.work, p.glide, d, r); l.tryRoot() {
			copy(root, l.root)
		}
	}
}

// factorise writes the lower triangular R, packed by rows, for which RᵀR is a. It is Cholesky's factor with the order reversed.
func (l *niwLearner) factorise(dst, a []float64) bool {
	d, last := l.d, l.d-1
	for i := range d {
		for j := range i + 1 {
			l.work[(last-j)*d+last-i] = a[i*d+j]
		}
	}
	ok := tri.Cholesky(l.work, d)
	for i := range d {
		for j := range i + 1 {
			dst[tri.Packed(i)+j] = l.work[(last-j)*d+last-i]
		}
	}
	return ok
}

// reflectWishartFactor moves an L such as drawWishartFactor draws to the other side of its law, which it leaves
// invariant. The entries of T = LC are independent. Those below the diagonal are normal, and change their signs.
func reflectWishartFactor(l []float64, nu float64, c, scratch []float64, d int, r *rng.Rand) {
	tri.Invert(scratch, c, d)
	for i := range d {
		row := l[tri.Packed(i):tri.Packed(i+1)]
		t := row[i] * c[i*d+i]
		vec.Scale(row, -1, row)
		tri.AddRow(row, t+reflectChi(t, nu-float64(d-1-i), r), scratch[tri.Packed(i):])
	}
}

// reflectChi is a Metropolis move on the root of a χ² variable. It reflects the variable's cube root, which is nearly normal, about its mode.
func reflectChi(t, freedom float64, r *rng.Rand) float64 {
	from := math.Cbrt(t * t)
	to := 2*math.Cbrt(freedom-2.0/3) - from
	// The ratio is often 0 to rounding error, whose sign must not decide whether a number is drawn.
	if logRatio := (1.5*freedom-1)*special.Log(to/from) - (to*to*to-t*t)/2; !(r.Exp()+logRatio > 0) {
		return t
	}
	return to * math.Sqrt(to)
}
