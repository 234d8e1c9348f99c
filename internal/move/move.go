// Package move holds the steps of the default sampler. Each leaves the exact posterior
// invariant, is one type in one file, and keeps its own scratch space. Its constructor takes
// the form of the state that it needs, and returns nil where the move cannot apply.
//
// A move of a state.Marginal must also be reversible, so that Correction can treat any
// number of them as one proposal.
//
// The files that hold no move serve several. fitter.go, conjugate.go, laplace.go and
// funnel.go propose an atom from its rows, and allocation.go and sides.go divide rows in two.
package move

import "github.com/stickbreak/stickbreak/internal/state"

// A Move changes a chain's state.
type Move interface {
	// Step makes the move once, and says what happened.
	Step() Stats
}

// Stats count the changes that a move proposed, and those of them that it made. A draw
// from a conditional distribution proposes nothing.
type Stats struct{ Proposed, Accepted int64 }

// Add adds other's counts to s.
func (s *Stats) Add(other Stats) {
	s.Proposed, s.Accepted = s.Proposed+other.Proposed, s.Accepted+other.Accepted
}

// The outcomes of one proposal.
var (
	accepted = Stats{1, 1}
	rejected = Stats{1, 0}
)

// decideSplit puts a and b in place of active component k, or discards them, by Metropolis's rule.
func decideSplit(m *state.Marginal, logRatio float64, k int, a, b state.Placed) Stats {
	if !m.Rand.Accept(logRatio) {
		m.Release(a.Component, b.Component)
		return rejected
	}
	m.Split(k, a, b)
	return accepted
}

// decideMerge does the same for whole, in place of active components k and l.
func decideMerge(m *state.Marginal, logRatio float64, k, l int, whole state.Placed) Stats {
	if !m.Rand.Accept(logRatio) {
		m.Release(whole.Component)
		return rejected
	}
	m.Merge(k, l, whole)
	return accepted
}

// A tally holds the Stats of each task of a job, so that threads need not share one.
type tally []Stats

func (t tally) sum() (sum Stats) {
	for _, s := range t {
		sum.Add(s)
	}
	return sum
}
