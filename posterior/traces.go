package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// ComponentCount returns the posterior of the number of occupied components.
func (p *Posterior) ComponentCount() Distribution {
	return distributionOf(p.draws(), func(s int) int { return p.draw(s).Components() })
}

// PriorComponentCount returns the prior of the number of occupied components, for data
// of the same size and groups. It is estimated by simulation.
func (p *Posterior) PriorComponentCount() Distribution { return p.priorCount() }

func (p *Posterior) findPriorCount() Distribution {
	r := rng.New(fixedSeed, streamCounts)
	count := func(int) int { return p.model.Mixing.DrawCount(p.groupSizes, r) }
	// A draw's cost grows with the groups and with its count, which a few draws gauge.
	cost := p.weightRows() + int(distributionOf(20, count).Mean())
	return distributionOf(clamp(200_000/cost, 200, 20_000), count)
}

// A Concentration is a DP's "M", or an HDP's "alpha" or "gamma", with a 95% interval.
type Concentration struct {
	Name string
	Estimate
	Fixed bool
}

// Concentrations returns those of the mixing. A single distribution has none.
func (p *Posterior) Concentrations() []Concentration {
	var all []Concentration
	for _, q := range p.model.Mixing.Parameters() {
		c := Concentration{Name: q.Name, Estimate: Estimate{q.Fixed, q.Fixed, q.Fixed}, Fixed: q.Fixed > 0}
		if !c.Fixed {
			c.Estimate = estimate(slices.Concat(p.concentrationTrace(q).Chains...), DefaultLevel)
		}
		all = append(all, c)
	}
	return all
}

// A Trace is one quantity's draws, by chain.
type Trace struct {
	Name   string
	Chains [][]float64
	Probe  bool // it is the density at a probe point
}

// Traces returns the number of components (named "clusters", as in the exports), the log
// likelihood ("log_lik"), the concentrations and then the densities at the probe points.
func (p *Posterior) Traces() []Trace {
	traces := []Trace{
		p.trace("clusters", func(d *draw.Draw) float64 { return float64(d.Components()) }),
		p.trace("log_lik", func(d *draw.Draw) float64 { return d.LogLik }),
	}
	for _, q := range p.model.Mixing.Parameters() {
		traces = append(traces, p.concentrationTrace(q))
	}
	for i, name := range p.model.ProbeNames() {
		t := p.trace(name, func(d *draw.Draw) float64 { return d.Probes[i] })
		t.Probe = true
		traces = append(traces, t)
	}
	return traces
}

func (p *Posterior) concentrationTrace(q mixing.Parameter) Trace {
	return p.trace(q.Name, func(d *draw.Draw) float64 { return q.Value(d.Gamma, d.Alpha) })
}

func (p *Posterior) trace(name string, of func(*draw.Draw) float64) Trace {
	t := Trace{Name: name, Chains: vec.NewTable[float64](len(p.chains), len(p.chains[0]))}
	for c, chain := range p.chains {
		for s := range chain {
			t.Chains[c][s] = of(&chain[s])
		}
	}
	return t
}
