package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// shiftWeights redraws, in each group of an HDP, how two atoms divide their joint
// weight. The proposal is the prior, which favours giving nearly all to one of them,
// so a group can take up or drop an atom at once. With labels it would have to
// happen a row at a time.
func (m *marginal) shiftWeights() {
	c, r := m.chain, &m.chain.rand
	if len(m.heavy) < 2 {
		return
	}
	for _, p := range m.view.parts {
		k, _ := m.pick(-1, byWeight)
		l, _ := m.pick(k, math.Sqrt)
		a, b := m.heavy[k], m.heavy[l]
		joint := a.Local[p.group] + b.Local[p.group]
		logA, logB := r.LogBeta(c.process.Current().Alpha*a.Weight, c.process.Current().Alpha*b.Weight)
		newA, newB := joint*math.Exp(logA), joint*math.Exp(logB)
		counts, mix, trial := m.counts[p.entry:][:p.n], m.mix[p.entry:][:p.n], m.trial[p.entry:][:p.n]
		density := m.density.Slice(p.site, p.site+p.n)
		copy(trial, mix)
		vec.Axpy(trial, newA-a.Local[p.group], density.Col(k))
		vec.Axpy(trial, newB-b.Local[p.group], density.Col(l))
		if r.Accept(vec.DotLog(counts, trial) - vec.DotLog(counts, mix)) {
			a.Local[p.group], b.Local[p.group] = newA, newB
		}
	}
	c.work += 3*float64(len(m.mix)) + 300*float64(len(m.view.parts))
	m.remix()
}
