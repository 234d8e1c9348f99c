package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/tri"
)

// With few rows and several locations, an atom's posterior is a funnel: the wider the
// atom, the less its rows say of where it is. The joint mode lies in the neck, where
// there is little mass. So laplace then proposes in two stages. The spreads, which are all the
// coordinates but the locations, come from a t about their mode with the locations
// integrated out. The locations then come from a t as wide as those spreads make them.
type funnel struct {
	kernel.Funnel
	spread        kernel.Atom
	second, block []float64
}

// newFunnel returns nil for a kernel that has no need of one.
func newFunnel(k kernel.Smooth) *funnel {
	widths, ok := k.(kernel.Funnel)
	if !ok || k.Locations() == 1 {
		return nil
	}
	p := k.Params()
	return &funnel{widths, make(kernel.Atom, k.Size()), make([]float64, p*p), make([]float64, p*p)}
}

func (f *laplace) inFunnel() bool { return f.funnel != nil && f.loaded.Size <= gaussianRows }

// proposeInStages returns the log density of a under the two stages, first drawing it if r is not nil.
func (f *laplace) proposeInStages(a kernel.Atom, r *rng.Rand) float64 {
	f.worker.Spend(state.Atom, 1)
	p, locations, spread := len(f.step), f.smooth.Locations(), f.funnel.spread
	logProposal := f.stage(a, f.factor, locations, p, r)
	copy(spread, f.mode[:locations])
	copy(spread[locations:], a[locations:p])
	f.Kernel.Prepare(spread)
	if !f.curvature(f.funnel.second, spread, 1) {
		return math.NaN()
	}
	logProposal += f.stage(a, f.funnel.second, 0, locations, r)
	if r != nil {
		f.Kernel.Prepare(a)
	}
	return logProposal
}

// stage does the same for coordinates lo to hi, under that diagonal block of a Cholesky factor.
func (f *laplace) stage(a kernel.Atom, factor []float64, lo, hi int, r *rng.Rand) float64 {
	p, n := len(f.step), hi-lo
	block, step, freedom := f.funnel.block[:n*n], f.step[:n], float64(3*n+4)
	for i := range n {
		copy(block[i*n:][:n], factor[(lo+i)*p+lo:])
	}
	if r != nil {
		scale := studentScale(freedom, r)
		for i := range step {
			step[i] = scale * r.Normal()
		}
		tri.SolveT(step, block)
		for i, s := range step {
			a[lo+i] = f.mode[lo+i] + s
		}
	}
	for i := range step {
		step[i] = a[lo+i] - f.mode[lo+i]
	}
	return logStudent(tri.NormT(step, block), n, freedom) + tri.LogDet(block, n)
}
