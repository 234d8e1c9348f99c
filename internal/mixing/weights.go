package mixing

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
)

// Update draws the concentrations and the top-level weights given the counts of the
// occupied clusters. The order matters: γ's update integrates the weights out, so
// they must be drawn after it.
func (p *Process) Update(shares []*Share, r *rng.Rand) {
	if p.Kind == Single {
		shares[0].Weight = 1
		return
	}
	tables := 0.0
	for _, s := range shares {
		s.tables = float64(s.Size)
		if p.Kind == HDP {
			s.tables = 0
			for _, n := range s.Counts {
				if n > 0 {
					s.tables += float64(r.Tables(n, p.Alpha*s.Weight))
				}
			}
		}
		tables += s.tables
	}
	if p.Spec.Gamma.Fixed == 0 {
		count, exposure := augment(p.Gamma, tables, r)
		p.Gamma = p.Spec.Gamma.Given(float64(len(shares))+count, exposure, r)
	}
	p.Rest = r.Gamma(p.Gamma)
	total := p.Rest
	for _, s := range shares {
		s.Weight = r.Gamma(s.tables)
		total += s.Weight
	}
	p.Rest /= total
	for _, s := range shares {
		s.Weight /= total
	}
	if p.Kind == HDP && p.Spec.Alpha.Fixed == 0 {
		exposures := 0.0
		for _, n := range p.sizes {
			count, exposure := augment(p.Alpha, n, r)
			tables, exposures = tables+count, exposures+exposure
		}
		p.Alpha = p.Spec.Alpha.Given(tables, exposures, r)
	}
}

// augment turns the factor Γ(c) / Γ(c + n) into c^count × exp(−c × exposure), with the
// auxiliary variables of Escobar and West (1995) and Teh and others (2006).
func augment(c, n float64, r *rng.Rand) (count, exposure float64) {
	logX, _ := r.LogBeta(c+1, n)
	if r.Float64()*(n+c) < n {
		count = -1
	}
	return count, -logX
}

// Break breaks the next stick off a remaining weight.
func (p *Process) Break(remaining float64, r *rng.Rand) (stick, left float64) {
	logLeft := -r.Exp() / p.Gamma
	return -remaining * math.Expm1(logLeft), remaining * math.Exp(logLeft)
}

// DrawLocal draws each group's weights given the top-level weights and the counts.
// The shares may include clusters that hold no row.
func (p *Process) DrawLocal(shares []*Share, r *rng.Rand) {
	if p.Kind != HDP {
		for _, s := range shares {
			s.Local[0] = s.Weight
		}
		return
	}
	// Every group has a row, so the total cannot underflow, and a weight that does is nil anyway.
	for j := range p.sizes {
		total := r.Gamma(p.Alpha * p.Rest)
		for _, s := range shares {
			s.Local[j] = r.Gamma(p.Attraction(s, j))
			total += s.Local[j]
		}
		for _, s := range shares {
			s.Local[j] /= total
		}
	}
}

// Divide gives the fraction u of whole's top-level weight to a and the rest to b,
// and divides each group's weight as the prior would. It does not touch the counts.
func (p *Process) Divide(a, b, whole *Share, u float64, r *rng.Rand) {
	a.Weight, b.Weight = u*whole.Weight, (1-u)*whole.Weight
	if p.Kind != HDP {
		a.Local[0], b.Local[0] = a.Weight, b.Weight
		return
	}
	for j, w := range whole.Local {
		logA, logB := r.LogBeta(p.Alpha*a.Weight, p.Alpha*b.Weight)
		a.Local[j], b.Local[j] = w*math.Exp(logA), w*math.Exp(logB)
	}
}

// Join undoes Divide.
func Join(whole, a, b *Share) {
	whole.Weight = a.Weight + b.Weight
	for j := range whole.Local {
		whole.Local[j] = a.Local[j] + b.Local[j]
	}
}
