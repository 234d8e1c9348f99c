package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
)

// A fitter proposes a component's atom from its rows alone. It serves one worker.
type fitter interface {
	// survey prepares for work on all the components, with the threads' help.
	survey()
	// join lets whole be fitted to the rows of a and b together.
	join(whole, a, b *state.Component)
	// evidence returns log p(rows, atom) − log q(atom | rows), for the fitter's proposal q.
	// If r is not nil, the atom is a new draw from q, which settle completes if it is to be kept.
	evidence(c *state.Component, r *rng.Rand) float64
	settle(c *state.Component, r *rng.Rand)
	// update moves the atom, leaving its posterior given the rows invariant.
	update(c *state.Component, r *rng.Rand) Stats
}

func newFitter(s *state.State, w *state.Worker) fitter {
	// No prior is conjugate to the probabilities of intervals.
	if prior, ok := w.Base.(kernel.Conjugate); ok && len(s.Intervals) == 0 {
		return &conjugate{s, w, prior}
	}
	return newLaplace(s, w)
}

// SeedAtoms gives each component an atom under which its rows are possible.
func SeedAtoms(s *state.State) {
	const tries = 100
	fit := newFitter(s, s.Lead())
	for _, c := range s.Components {
		evidence := fit.evidence(c, &s.Rand)
		fit.settle(c, &s.Rand)
		for try := 0; try < tries && !(evidence > math.Inf(-1)); try++ {
			s.Base.Draw(c.Atom, &s.Rand)
			evidence = fit.evidence(c, nil)
		}
	}
}
