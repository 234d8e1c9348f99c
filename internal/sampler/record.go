package sampler

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
)

// Draw returns a record of the latest sweep. It does not affect the chain.
func (c *Chain) Draw() draw.Draw {
	s := c.state
	k, p, top := len(s.Components), s.Kernel.Params(), s.Process.Current()
	d := draw.Draw{
		Sweep: c.sweeps, LogLik: s.RecordedLogLik(), Gamma: top.Gamma, Alpha: top.Alpha,
		Hyper: slices.Clone(s.Base.Hyper()), Probes: s.ProbeDensities(s.Atoms(), s.Shares()), Ways: s.PooledChances(),
		Params: make([]float64, 0, k*p), Sizes: make([]int64, k), Sole: make([]int32, k), Weights: make([]float64, k),
	}
	for i, component := range s.Components {
		d.Params = append(d.Params, component.Atom[:p]...)
		d.Sizes[i], d.Weights[i], d.Sole[i] = component.Size, component.Weight, -1
		if component.Size == 1 && len(component.Points) == 1 {
			d.Sole[i] = s.Source[component.Points[0]]
		}
	}
	for _, n := range s.CellCounts {
		if d.Sizes[n.Component] == 1 {
			d.Sole[n.Component] = s.Cells[n.Cell].Source
		}
	}
	if s.Mixing.GroupsDiffer() {
		d.GroupWeights, d.Present = make([]float32, k*s.Groups()), make([]bool, k*s.Groups())
		for i, component := range s.Components {
			for j, w := range component.Local {
				d.GroupWeights[j*k+i], d.Present[j*k+i] = float32(w), component.Counts[j] > 0
			}
		}
	}
	return d
}
