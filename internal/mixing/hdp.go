package mixing

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// hdp is the hierarchical Dirichlet process (Teh and others 2006):
//
//	G₀ ~ DP(γ, base),   Gⱼ ~ DP(α, G₀) in group j
//
// Given top-level weights βₖ, a group's weights are Dirichlet(α βₖ).
type hdp struct{ gamma, alpha Concentration }

func (hdp) Kind() Kind         { return HDP }
func (hdp) Mixes() bool        { return true }
func (hdp) GroupsDiffer() bool { return true }
func (m hdp) Pooled() Prior    { return dp{m.gamma} }

func (hdp) Describe(kernel string) string {
	return "a hierarchical Dirichlet process mixture of " + kernel + " components, which the groups share"
}

func (m hdp) Parameters() []Parameter {
	return []Parameter{{Name: "alpha", Concentration: m.alpha, Local: true}, {Name: "gamma", Concentration: m.gamma}}
}

func (m hdp) DrawCount(sizes []int64, r *rng.Rand) int {
	alpha, tables := m.alpha.Given(0, 0, r), int64(0)
	for _, rows := range sizes {
		tables += r.Tables(rows, alpha)
	}
	return int(r.Tables(tables, m.gamma.Given(0, 0, r)))
}

func (m hdp) Start(sizes []float64) Process {
	return &hdpProcess{Values{Gamma: m.gamma.Mean(), Alpha: m.alpha.Mean()}, m, sizes}
}

type hdpProcess struct {
	Values
	prior hdp
	sizes []float64 // of the groups
}

func (p *hdpProcess) Novelty() float64                    { return p.Alpha * p.Rest }
func (p *hdpProcess) LocalShape(weight float64) float64   { return p.Alpha * weight }
func (*hdpProcess) TopWeight(s *Share, _ float64) float64 { return s.Weight }

func (p *hdpProcess) RowWeight() float64 {
	tables := 0.0 // their expected number
	for _, n := range p.sizes {
		tables += max(1, p.Alpha*math.Log1p(n/p.Alpha))
	}
	return 1 / (tables + p.Gamma)
}

// Update draws the tables, γ, the top-level weights and α, in that order.
func (p *hdpProcess) Update(shares []*Share, r *rng.Rand) {
	for _, s := range shares {
		s.picks = 0
		for _, n := range s.Counts {
			if n > 0 {
				s.picks += float64(r.Tables(n, p.Alpha*s.Weight))
			}
		}
	}
	tables, exposures := p.drawTop(p.prior.gamma, shares, r), 0.0
	if p.prior.alpha.Fixed > 0 {
		return
	}
	for j := range p.sizes {
		var n int64 // which leaves out rows in heaps
		for _, s := range shares {
			n += s.Counts[j]
		}
		if n > 0 {
			count, exposure := augment(p.Alpha, float64(n), r)
			tables, exposures = tables+count, exposures+exposure
		}
	}
	p.Alpha = p.prior.alpha.Given(tables, exposures, r)
}

func (p *hdpProcess) DrawLocal(shares []*Share, r *rng.Rand) {
	// A weight that underflows is nil anyway. So is the total only for a group with every row in a heap.
	for j := range p.sizes {
		total := r.Gamma(p.Alpha*p.Rest) + math.SmallestNonzeroFloat64
		for _, s := range shares {
			s.Local[j] = r.Gamma(float64(s.Counts[j]) + p.Alpha*s.Weight)
			total += s.Local[j]
		}
		for _, s := range shares {
			s.Local[j] /= total
		}
	}
}

func (p *hdpProcess) Divide(a, b, whole *Share, u float64, r *rng.Rand) {
	a.Weight, b.Weight = u*whole.Weight, (1-u)*whole.Weight
	for j, w := range whole.Local {
		toA, toB := r.Beta(p.Alpha*a.Weight, p.Alpha*b.Weight)
		a.Local[j], b.Local[j] = w*toA, w*toB
	}
}

func (p *hdpProcess) ProposeWeights(a, b *Share, weight float64, r *rng.Rand) {
	toA, toB := r.Beta(p.likelyTables(a, weight), p.likelyTables(b, weight))
	a.Weight, b.Weight = toA*weight, toB*weight
}

// likelyTables returns about the number of tables that s would have with half the weight.
func (p *hdpProcess) likelyTables(s *Share, weight float64) float64 {
	sum, mass := 0.0, p.Alpha*weight/2
	for _, n := range s.Counts {
		if n > 0 {
			sum += 1 + mass*math.Log((mass+float64(n))/(mass+1))
		}
	}
	return sum
}

func (p *hdpProcess) LogSplitOdds(a, b *Share) float64 {
	odds, weight := math.Log(p.Gamma), a.Weight+b.Weight
	for j, na := range a.Counts {
		nb := b.Counts[j]
		odds += p.logUrn(a.Weight, na) + p.logUrn(b.Weight, nb) - p.logUrn(weight, na+nb)
	}
	// The prior density of the fraction u is γ / (u (1 − u)).
	ta, tb := p.likelyTables(a, weight), p.likelyTables(b, weight)
	return odds + logBeta(ta, tb) - ta*math.Log(a.Weight/weight) - tb*math.Log(b.Weight/weight)
}

// logUrn returns the log of the product of the weights with which n rows of one group
// join a component, one after another.
func (p *hdpProcess) logUrn(weight float64, n int64) float64 {
	if n == 0 { // common, and must hold even when the weight has underflowed
		return 0
	}
	return special.LogRising(p.Alpha*weight, float64(n))
}
