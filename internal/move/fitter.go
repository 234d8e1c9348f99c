package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
)

// A fitter proposes a component's atom from its rows alone. It serves one worker.
type fitter interface {
	// evidence returns log p(rows, atom) − log q(atom | rows), for the fitter's proposal
	// q. If r is not nil, it first draws the component's atom from q.
	evidence(c *state.Component, r *rng.Rand) float64
	// update moves the atom, leaving its posterior given the rows invariant.
	update(c *state.Component, r *rng.Rand) Stats
}

func newFitter(s *state.State, w *state.Worker) fitter {
	// No prior is conjugate to the probabilities of intervals.
	if prior, ok := w.Base.(kernel.Conjugate); ok && len(s.Intervals) == 0 {
		return &conjugate{s, w, prior, kernel.MomentsFor(s.Kernel)}
	}
	return newLaplace(s, w)
}

// SeedAtoms gives each component an atom under which its rows are possible.
func SeedAtoms(s *state.State) {
	const tries = 100
	fit := newFitter(s, s.Lead())
	for _, c := range s.Components {
		evidence := fit.evidence(c, &s.Rand)
		for try := 0; try < tries && !(evidence > math.Inf(-1)); try++ {
			s.Base.Draw(c.Atom, &s.Rand)
			evidence = fit.evidence(c, nil)
		}
	}
}
