package sampler

import (
	"errors"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/mixing"
)

// Draw returns a record of the latest sweep. It does not affect the chain.
func (c *Chain) Draw() draw.Draw {
	k, p := len(c.clusters), c.kernel.Params()
	d := draw.Draw{
		Sweep: c.sweeps, LogLik: c.logLik, Gamma: c.process.Gamma, Alpha: c.process.Alpha,
		Hyper: slices.Clone(c.prior.Hyper()), Probes: c.probeDensities(),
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
	if c.process.Kind == mixing.HDP {
		d.GroupWeights, d.Present = make([]float32, k*c.data.groups()), make([]bool, k*c.data.groups())
		for i, cl := range c.clusters {
			for j, w := range cl.Local {
				d.GroupWeights[j*k+i], d.Present[j*k+i] = float32(w), cl.Counts[j] > 0
			}
		}
	}
	return d
}

// CheckDraw reports whether a draw from a file could have come from the model.
func CheckDraw(m *Model, d *draw.Draw) error {
	k, grouped := d.Clusters(), 0
	if m.Mixing.Kind == mixing.HDP {
		grouped = k * m.data.groups()
	}
	if k == 0 || len(d.Params) != k*m.Kernel.Params() || len(d.Sole) != k || len(d.Weights) != k ||
		len(d.GroupWeights) != grouped || len(d.Present) != grouped ||
		len(d.Hyper) != len(m.Prior.Hyper()) || len(d.Probes) != len(m.probes.names) {
		return errors.New("a draw has the wrong shape for the model")
	}
	if !allFinite(d.Params) || !allFinite(d.Hyper) || !within(d.Weights, 0, 1+1e-9) || !within(d.GroupWeights, 0, 1+1e-6) ||
		!within(d.Sizes, 1, int64(m.data.total)) || !within(d.Sole, -1, int32(m.Obs.Len()-1)) ||
		!within([]float64{d.Gamma, d.Alpha}, 0, math.MaxFloat64) {
		return errors.New("a draw has a value out of range")
	}
	return nil
}

func within[T int32 | int64 | int | float32 | float64](values []T, lo, hi T) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return v < lo || v > hi || math.IsNaN(float64(v)) })
}

func allFinite(values []float64) bool { return within(values, -math.MaxFloat64, math.MaxFloat64) }
