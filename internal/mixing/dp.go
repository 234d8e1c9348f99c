package mixing

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// dp is the Dirichlet process (Ferguson 1973):
//
//	G ~ DP(γ, base),   where users know γ as M
//
// A partition into components of nₖ rows has prior ∝ Πₖ γ Γ(nₖ).
type dp struct{ gamma Concentration }

func (dp) Kind() Kind                { return DP }
func (dp) Mixes() bool               { return true }
func (dp) GroupsDiffer() bool        { return false }
func (m dp) Pooled() Prior           { return m }
func (m dp) Parameters() []Parameter { return []Parameter{{Name: "M", Concentration: m.gamma}} }

func (dp) Describe(kernel string) string {
	return "a Dirichlet process mixture of " + kernel + " components"
}

func (m dp) DrawCount(sizes []int64, r *rng.Rand) int {
	var rows int64
	for _, n := range sizes {
		rows += n
	}
	return int(r.Tables(rows, m.gamma.Given(0, 0, r)))
}

func (m dp) Start(sizes []float64) Process {
	return &dpProcess{Values{Gamma: m.gamma.Mean()}, m.gamma, sizes[0]}
}

type dpProcess struct {
	Values
	prior Concentration
	rows  float64
}

func (p *dpProcess) RowWeight() float64                      { return 1 / (p.rows + p.Gamma) }
func (p *dpProcess) Novelty() float64                        { return p.Gamma }
func (*dpProcess) LocalShape(float64) float64                { return 0 }
func (*dpProcess) TopWeight(_ *Share, local float64) float64 { return local }

func (p *dpProcess) Update(shares []*Share, r *rng.Rand) {
	for _, s := range shares {
		s.picks = float64(s.Size)
	}
	p.drawTop(p.prior, shares, r)
}

func (*dpProcess) DrawLocal(shares []*Share, _ *rng.Rand) {
	for _, s := range shares {
		s.Local[0] = s.Weight
	}
}

func (*dpProcess) Divide(a, b, whole *Share, u float64, _ *rng.Rand) {
	a.Weight, b.Weight = u*whole.Weight, (1-u)*whole.Weight
	a.Local[0], b.Local[0] = a.Weight, b.Weight
}

// ProposeWeights need not be random, as a DP's weights are drawn afresh before their next use.
func (*dpProcess) ProposeWeights(a, b *Share, weight float64, _ *rng.Rand) {
	a.Weight, b.Weight = weight/2, weight/2
}

func (p *dpProcess) LogSplitOdds(a, b *Share) float64 {
	return math.Log(p.Gamma) + logBeta(float64(a.Size), float64(b.Size))
}

// An Ordered process can also hold its weights as sticks in the order of their breaking.
type Ordered interface {
	// DrawGivenSticks draws the concentration given the first n sticks, which leave exp(logLeft).
	DrawGivenSticks(n int, logLeft float64, r *rng.Rand)
}

func (p *dpProcess) DrawGivenSticks(n int, logLeft float64, r *rng.Rand) {
	p.Gamma = p.prior.Given(float64(n), -logLeft, r)
}

func logBeta(a, b float64) float64 {
	return special.Lgamma(a) + special.Lgamma(b) - special.Lgamma(a+b)
}
