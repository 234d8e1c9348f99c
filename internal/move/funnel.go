package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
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

// funnelRows is the most rows for which the two stages repay their cost.
const funnelRows = 30

func (f *laplace) inFunnel() bool { return f.funnel != nil && f.loaded.Size <= funnelRows }

// proposeInStages returns the log density of a under the two stages, first drawing it if r is not nil.
func (f *laplace) proposeInStages(a kernel.Atom, r *rng.Rand) float64 {
	p, locations, spread := len(f.step), f.smooth.Locations(), f.funnel.spread
	logProposal := f.stage(a, f.factor, locations, p, r)
	copy(spread, f.mode[:locations])
	copy(spread[locations:], a[locations:p])
	f.Kernel.Prepare(spread)
	if !f.curvature(f.funnel.second, spread, 1) {
		return math.NaN()
	}
	return logProposal + f.stage(a, f.funnel.second, 0, locations, r)
}

// stage does the same for coordinates lo to hi, under that diagonal block of a Cholesky factor.
func (f *laplace) stage(a kernel.Atom, factor []float64, lo, hi int, r *rng.Rand) float64 {
	p, n := len(f.step), hi-lo
	block := f.funnel.block[:n*n]
	for i := range n {
		copy(block[i*n:][:n], factor[(lo+i)*p+lo:])
	}
	return f.student(a, block, lo, n, float64(3*n+4), r)
}
