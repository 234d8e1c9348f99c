package sampler

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
)

// Draw returns a record of the latest sweep. It does not affect the chain.
func (c *Chain) Draw() draw.Draw {
	c.atoms = c.atoms[:0]
	for _, cl := range c.clusters {
		c.atoms = append(c.atoms, cl.atom)
	}
	k, p := len(c.clusters), c.kernel.Params()
	d := draw.Draw{
		Sweep: c.sweeps, LogLik: c.logLik, Gamma: c.process.Current().Gamma, Alpha: c.process.Current().Alpha,
		Hyper: slices.Clone(c.prior.Hyper()), Probes: c.model.ProbeDensities(c.atoms, c.listShares()),
		Params: make([]float64, 0, k*p), Sizes: make([]int64, k), Sole: make([]int32, k), Weights: make([]float64, k),
	}
	if len(c.latent) > 0 {
		d.LogLik = c.boxLogLik()
	}
	d.LogLik += c.data.logJacobian
	for i, cl := range c.clusters {
		d.Params = append(d.Params, cl.atom[:p]...)
		d.Sizes[i], d.Weights[i], d.Sole[i] = cl.Size, cl.Weight, -1
		if cl.Size == 1 && len(cl.rows) == 1 {
			d.Sole[i] = c.data.source[cl.rows[0]]
		}
	}
	for _, s := range c.seats {
		if d.Sizes[s.cluster] == 1 {
			d.Sole[s.cluster] = c.data.cells[s.cell].source
		}
	}
	if c.mixing.GroupsDiffer() {
		d.GroupWeights, d.Present = make([]float32, k*c.data.groups()), make([]bool, k*c.data.groups())
		for i, cl := range c.clusters {
			for j, w := range cl.Local {
				d.GroupWeights[j*k+i], d.Present[j*k+i] = float32(w), cl.Counts[j] > 0
			}
		}
	}
	return d
}
