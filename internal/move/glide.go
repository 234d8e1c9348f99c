package move

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A glider moves atoms along a Trajectory. It keeps their momenta and forces whitened, so that each has unit mass.
// It serves one worker.
type glider interface {
	// begin sets a mover's mass, and reports whether it could.
	begin(v *mover) bool
	// findForce is given the share of each node's rows that the mover explains.
	findForce(v *mover, shares []float64)
	// drift moves and prepares the atom.
	drift(v *mover, step float64)
	// logDensity is that of the atom's prior, and of anything that begin drew.
	logDensity(v *mover) float64
}

func newGlider(m *state.Marginal, w *state.Worker) glider {
	k, smooth := m.Kernel.(kernel.Smooth)
	if !smooth {
		return &affineGlider{Marginal: m, worker: w, prior: w.Base.(kernel.Affine), moments: kernel.MomentsFor(m.Kernel)}
	}
	return &smoothGlider{
		Marginal: m, worker: w, smooth: k, prior: w.Base.(kernel.SmoothPrior),
		reference: make(kernel.Atom, k.Size()), work: kernel.NewWork(k), scratch: make([]float64, k.Params()),
	}
}

// smoothGlider moves in the free coordinates. The mass is the Fisher information at a
// noisy copy of the atom, its reference, since a mass may not depend on the position itself.
type smoothGlider struct {
	*state.Marginal
	worker        *state.Worker
	smooth        kernel.Smooth
	prior         kernel.SmoothPrior
	reference     kernel.Atom
	work, scratch []float64
}

func (g *smoothGlider) begin(v *mover) bool {
	g.worker.Spend(state.Atom, 2)
	p := g.Kernel.Params()
	v.reference, v.factor = vec.Resize(v.reference, p), vec.Resize(v.factor, p*p)
	clear(v.factor)
	clear(v.reference) // the information hardly depends on the locations, so they need none
	for i := g.smooth.Locations(); i < p; i++ {
		v.reference[i], v.factor[i*p+i] = v.atom[i]+referenceSD*g.Rand.Normal(), referencePrecision
	}
	copy(g.reference, v.reference)
	g.Kernel.Prepare(g.reference)
	g.smooth.Information(v.factor, g.reference, v.referenceJump, g.work)
	g.prior.Curvature(v.factor, g.reference)
	return tri.Cholesky(v.factor, p)
}

func (g *smoothGlider) findForce(v *mover, shares []float64) {
	g.worker.Spend(state.Density, 2*len(shares)/3)
	g.worker.Spend(state.Atom, 1)
	clear(v.force)
	for lo := 0; lo < len(shares); lo += kernel.Block {
		hi := min(lo+kernel.Block, len(shares))
		g.smooth.Score(v.force, v.atom, g.Nodes.Slice(lo, hi), shares[lo:hi], g.work)
	}
	g.prior.Score(v.force, v.atom)
	for i := g.smooth.Locations(); i < len(v.force); i++ {
		v.force[i] -= (v.atom[i] - v.reference[i]) * referencePrecision
	}
	tri.Solve(v.force, v.factor)
}

func (g *smoothGlider) drift(v *mover, step float64) {
	copy(g.scratch, v.momentum)
	tri.SolveT(g.scratch, v.factor)
	vec.Axpy(v.atom[:len(g.scratch)], step, g.scratch)
	g.Kernel.Prepare(v.atom)
}

func (g *smoothGlider) logDensity(v *mover) float64 {
	squares := 0.0
	for i := g.smooth.Locations(); i < len(v.reference); i++ {
		squares += (v.atom[i] - v.reference[i]) * (v.atom[i] - v.reference[i])
	}
	return g.prior.LogDensity(v.atom) - squares*referencePrecision/2
}

// affineGlider moves a Gaussian of several dimensions, whose mass needs only the reference jump.
type affineGlider struct {
	*state.Marginal
	worker  *state.Worker
	prior   kernel.Affine
	moments *kernel.Moments
}

func (g *affineGlider) begin(*mover) bool { return true }

func (g *affineGlider) findForce(v *mover, shares []float64) {
	g.worker.Spend(state.Entry, len(shares)*(len(v.force)+2*len(g.moments.Sum)))
	g.worker.Spend(state.Atom, 1)
	g.moments.Reset()
	g.moments.AddWeighted(g.Nodes, shares)
	g.prior.Force(v.force, v.atom, g.moments, v.referenceJump)
}

func (g *affineGlider) drift(v *mover, step float64) {
	g.prior.Glide(v.atom, v.momentum, step, v.referenceJump)
}

func (g *affineGlider) logDensity(v *mover) float64 { return g.prior.LogInvariant(v.atom) }
