package sampler

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
)

// conjugateFitter proposes from the exact posterior, so the evidence is the marginal likelihood.
type conjugateFitter struct {
	chain   *Chain
	worker  *worker
	prior   kernel.Conjugate
	moments *kernel.Moments
}

func (f *conjugateFitter) measure(rows []int32, pooled []float64) {
	d := len(f.moments.Sum)
	f.moments.Reset()
	for block := range slices.Chunk(rows, kernel.Block) {
		halt.Check(f.chain.stop)
		f.moments.AddRows(gather(f.worker.block, f.chain.features, d, block))
	}
	f.worker.work += float64(len(rows)*(d+d*d/12) + 40*d*d)
	x := f.worker.box.Features
	for spot, count := range pooled { // every site is a spot
		if halt.Every(f.chain.stop, spot); count > 0 {
			f.chain.data.spots.Row(x, spot)
			f.moments.Add(x, count)
			f.worker.work += float64(4*d + d*d)
		}
	}
}

func (f *conjugateFitter) evidence(rows []int32, pooled []float64, atom kernel.Atom, r *rng.Rand) float64 {
	f.measure(rows, pooled)
	if r != nil {
		f.prior.DrawPosterior(atom, f.moments, r)
	}
	return f.prior.LogMarginal(f.moments)
}

func (f *conjugateFitter) update(cl *cluster, r *rng.Rand) {
	f.measure(cl.rows, cl.pooled)
	f.prior.DrawPosterior(cl.atom, f.moments, r)
	cl.massKnown = false
}
