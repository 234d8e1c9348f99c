package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/rng"
)

// ClusterCount returns the posterior of the number of occupied clusters.
func (p *Posterior) ClusterCount() Distribution {
	return distributionOf(p.draws(), func(s int) int { return p.draw(s).Clusters() })
}

// PriorClusterCount returns the prior of the number of occupied clusters, for data
// of the same size and groups. It is estimated by simulation.
func (p *Posterior) PriorClusterCount() Distribution {
	spec := p.model.Mixing
	if spec.Kind == mixing.Single {
		return Distribution{0, 1}
	}
	r := rng.New(fixedSeed, streamCounts)
	mass := func(c mixing.Concentration) float64 {
		if c.Fixed > 0 {
			return c.Fixed
		}
		return r.Gamma(c.Shape) / c.Rate
	}
	return distributionOf(clamp(200_000/p.weightRows(), 200, 20_000), func(int) int {
		customers := p.total
		if p.hierarchical() {
			alpha := mass(spec.Alpha)
			customers = 0
			for _, rows := range p.groupSizes {
				customers += r.Tables(rows, alpha)
			}
		}
		return int(r.Tables(customers, mass(spec.Gamma)))
	})
}

// A Concentration is a DP's "M", or an HDP's "alpha" or "gamma", with a 95% interval.
type Concentration struct {
	Name string
	Estimate
	Fixed bool
}

// Concentrations returns none for single mixing, M for a DP, and alpha and gamma for an HDP.
func (p *Posterior) Concentrations() []Concentration {
	var all []Concentration
	for _, q := range p.concentrations() {
		c := Concentration{Name: q.name, Estimate: Estimate{q.fixed, q.fixed, q.fixed}, Fixed: q.fixed > 0}
		if !c.Fixed {
			c.Estimate = estimate(slices.Concat(p.trace(q.name, q.of).Chains...), DefaultLevel)
		}
		all = append(all, c)
	}
	return all
}

// A quantity is a concentration as the draws record it.
type quantity struct {
	name  string
	fixed float64
	of    func(*draw.Draw) float64
}

func (p *Posterior) concentrations() []quantity {
	spec := p.model.Mixing
	gamma := func(d *draw.Draw) float64 { return d.Gamma }
	switch spec.Kind {
	case mixing.DP:
		return []quantity{{"M", spec.Gamma.Fixed, gamma}}
	case mixing.HDP:
		alpha := func(d *draw.Draw) float64 { return d.Alpha }
		return []quantity{{"alpha", spec.Alpha.Fixed, alpha}, {"gamma", spec.Gamma.Fixed, gamma}}
	}
	return nil
}

// A Trace is one quantity's draws, by chain.
type Trace struct {
	Name   string
	Chains [][]float64
	Probe  bool // it is the density at a probe point
}

// Traces returns clusters, log_lik, the concentrations and then the probes.
func (p *Posterior) Traces() []Trace {
	traces := []Trace{
		p.trace("clusters", func(d *draw.Draw) float64 { return float64(d.Clusters()) }),
		p.trace("log_lik", func(d *draw.Draw) float64 { return d.LogLik }),
	}
	for _, q := range p.concentrations() {
		traces = append(traces, p.trace(q.name, q.of))
	}
	for i, name := range p.model.ProbeNames() {
		t := p.trace(name, func(d *draw.Draw) float64 { return d.Probes[i] })
		t.Probe = true
		traces = append(traces, t)
	}
	return traces
}

func (p *Posterior) trace(name string, of func(*draw.Draw) float64) Trace {
	t := Trace{Name: name, Chains: newTable[float64](len(p.chains), len(p.chains[0]))}
	for c, chain := range p.chains {
		for s := range chain {
			t.Chains[c][s] = of(&chain[s])
		}
	}
	return t
}
