package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/rng"
)

const (
	// The last stick stands for all that remain, once they would be expected to take fewer rows than this.
	lastStickRows = 0.1
	// stickFactor is about how much the sticks add to the atoms of a draw.
	stickFactor = 1.3
)

// whole returns draw s with its leftover broken into sticks, each with an atom from the base measure. The prior
// predictive is only the leftover's mean, which is not enough for what is not linear in the density.
func (p *Posterior) whole(s int) mixture {
	m := p.prepare(s)
	if !p.hasLeftover() {
		return m
	}
	groups, r := 1, rng.New(fixedSeed, streamSticks, uint64(s))
	if p.hierarchical() {
		groups = len(p.groupSizes)
	}
	process, rest := p.process(m.Draw), mixing.NewShare(groups)
	rest.Weight = m.weights(NewGroup)[m.k]
	for j := range groups {
		rest.Local[j] = m.weights(j)[m.k]
	}
	var sticks []mixing.Share
	// All the leftover expects about γ rows. The bound is for a prior that expects far more components than there are.
	for rows := m.Gamma; rows > lastStickRows && len(sticks) < 4*m.k+8; {
		stick := mixing.NewShare(groups)
		u, left := process.Current().Break(1, r)
		process.Divide(&stick, &rest, &rest, u, r)
		sticks, rows = append(sticks, stick), rows*left
	}
	sticks = append(sticks, rest)

	d := &draw.Draw{
		Gamma: m.Gamma, Alpha: m.Alpha, Params: slices.Clone(m.Params), Weights: slices.Clone(m.Weights),
		Sizes: append(slices.Clone(m.Sizes), make([]int64, len(sticks))...),
	}
	prior, atom := p.model.Prior.Clone(), make(kernel.Atom, m.size)
	prior.SetHyper(m.Hyper)
	for _, stick := range sticks {
		prior.Draw(atom, r)
		d.Params, d.Weights = append(d.Params, atom[:p.kernel.Params()]...), append(d.Weights, stick.Weight)
	}
	for j := 0; j < groups && p.hierarchical(); j++ {
		d.GroupWeights = append(d.GroupWeights, m.GroupWeights[j*m.k:][:m.k]...)
		for _, stick := range sticks {
			d.GroupWeights = append(d.GroupWeights, float32(stick.Local[j]))
		}
	}
	whole := p.mixtureOf(d, s)
	d.GroupWeights = nil // the table has them now, and with many groups they are large
	return whole
}

// process returns the mixing at a draw's concentrations.
func (p *Posterior) process(d *draw.Draw) mixing.Process {
	process := p.model.Mixing.Start([]float64{float64(p.total)})
	*process.Current() = mixing.Values{Gamma: d.Gamma, Alpha: d.Alpha}
	return process
}
