package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// latentMove is the job of moving the true value behind each rounded point. Given its
// atom, the value follows the kernel's density within its box.
//
// A place in the box is t, the log of the fraction of each side. A side that touches
// the boundary may hold almost all its mass at fractions that only logs can express.
type latentMove struct {
	chain *Chain
	key   uint64
}

// interiorChance is how often a point away from the boundary moves. The density is
// nearly flat across its box, so the rest of the chain hardly waits for it.
const interiorChance = 0.2

func (c *Chain) moveLatents() {
	if len(c.latent) == 0 {
		return
	}
	c.latentMove = latentMove{c, c.rand.Uint64()}
	c.team.run(&c.latentMove, chunksOf(len(c.data.rounded)))
	c.work += c.team.collectWork()
}

func (c *Chain) latentOf(i int) []float64 {
	n := len(c.model.Obs.Columns)
	return c.latent[i*n:][:n]
}

// copyFeatures gives the chain its own copy of the data's features. Those may be
// gigabytes, so it copies them in pieces between which it can stop.
func (c *Chain) copyFeatures() {
	const piece = 1 << 18
	shared := c.data.features.Data
	c.features.Data = make([]float64, len(shared))
	for lo := 0; lo < len(shared); lo += piece {
		halt.Check(c.stop)
		copy(c.features.Data[lo:], shared[lo:min(lo+piece, len(shared))])
	}
}

// placeLatents makes the chain's features follow the latent values of the rounded points.
func (c *Chain) placeLatents() {
	if len(c.data.rounded) == 0 {
		return
	}
	c.copyFeatures()
	b := &c.team.lead().box
	for i, point := range c.data.rounded {
		halt.Every(c.stop, i)
		b.Load(c.model.Obs, int(c.data.source[point]))
		c.model.Place(b, c.latentOf(i))
		c.features.SetRow(int(point), b.Features)
	}
}

// logDensityAt returns an atom's log density at one row of features.
func (w *worker) logDensityAt(k kernel.Kernel, a kernel.Atom, features []float64) float64 {
	k.LogDensity(w.top[:1], a, vec.Matrix{Data: features, Rows: 1, Stride: 1}, 0)
	return w.top[0]
}

func (m *latentMove) do(w *worker, chunk int) {
	c, b := m.chain, &w.box
	w.rand.Seed(m.key, uint64(chunk))
	lo, hi := chunkRange(chunk, len(c.data.rounded))
	for i := lo; i < hi; i++ {
		point := int(c.data.rounded[i])
		inside := w.rand.Float64() < interiorChance
		if !inside && !c.data.onBoundary[i] {
			continue
		}
		b.Load(c.model.Obs, int(c.data.source[point]))
		t := c.latentOf(i)
		current := m.logTarget(w, point, t)
		if inside {
			// Propose uniformly on every side that does not touch the boundary.
			logRatio := 0.0
			copy(b.T, t)
			for s, step := range b.Step {
				if step > 0 && !b.Touches(c.model.Obs, s) {
					b.T[s] = -w.rand.Exp()
					logRatio += t[s] - b.T[s]
				}
			}
			current = m.try(w, point, t, current, logRatio)
		}
		for s := range b.Step {
			if b.Touches(c.model.Obs, s) {
				// Near a shape α, −t is exponential with mean 1/α, so walk on its log.
				logRatio := 1.8 * w.rand.Normal()
				copy(b.T, t)
				b.T[s] *= math.Exp(logRatio)
				current = m.try(w, point, t, current, logRatio)
			}
		}
	}
}

func (m *latentMove) logTarget(w *worker, point int, t []float64) float64 {
	c := m.chain
	halt.Check(c.stop)
	w.work += float64(80 * (1 + len(t)))
	logWeight := c.model.Place(&w.box, t)
	return logWeight + w.logDensityAt(c.kernel, c.clusters[c.labels[point]].atom, w.box.Features)
}

// try moves t to the worker's proposal by Metropolis's rule, and returns the log target where it ends.
func (m *latentMove) try(w *worker, point int, t []float64, current, logProposalRatio float64) float64 {
	proposed := m.logTarget(w, point, w.box.T)
	if !w.rand.Accept(proposed - current + logProposalRatio) {
		return current
	}
	copy(t, w.box.T)
	m.chain.features.SetRow(point, w.box.Features)
	return proposed
}
