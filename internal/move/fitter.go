package move

import (
	"cmp"
	"math"
	"slices"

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

// isConjugate reports whether atoms can be drawn from their exact posterior.
func isConjugate(s *state.State) bool {
	_, ok := s.Base.(kernel.Conjugate)
	return ok && len(s.Intervals) == 0 // no prior is conjugate to the probabilities of intervals
}

func newFitter(s *state.State, w *state.Worker) fitter {
	if isConjugate(s) {
		return &conjugate{s, w, w.Base.(kernel.Conjugate), kernel.NewMoments(s.Kernel.Features())}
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

// eachComponent is the job of moving every atom. Given the labels they are independent.
type eachComponent struct {
	*state.State
	move    func(f fitter, c *state.Component, r *rng.Rand) Stats
	fitters []fitter // by worker
	bySize  []*state.Component
	stats   tally
}

// Step implements Move.
func (e *eachComponent) Step() Stats {
	for _, w := range e.Workers()[min(len(e.fitters), len(e.Workers())):] {
		e.fitters = append(e.fitters, newFitter(e.State, w))
	}
	// Threads finish together if they take the largest first.
	e.bySize = append(e.bySize[:0], e.Components...)
	slices.SortStableFunc(e.bySize, func(a, b *state.Component) int { return cmp.Compare(b.Size, a.Size) })
	e.stats.reset(len(e.bySize))
	e.RunRandom(e, len(e.bySize))
	return e.stats.sum()
}

// Do moves one atom.
func (e *eachComponent) Do(w *state.Worker, task int) {
	e.stats[task] = e.move(e.fitters[w.Index], e.bySize[task], &w.Rand)
}
