package state

import (
	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
)

// An Operation is a kind of step that a chain counts. Rates and budgets follow these
// counts and not a clock, so that a seed fixes the draws.
type Operation int

// The operations.
const (
	Entry       Operation = iota // arithmetic on one entry of a vector
	Row                          // indexing, copying or labelling one row
	Variate                      // a Gamma variate, or a few logs and exponentials
	Density                      // one atom's density or gradient at one row
	Moment                       // fetching one row alone, and adding it to sums of products
	BlockMoment                  // the same for one row of a block
	Factor                       // factorising a matrix of the embedding's size, or inverting its factor
	Interval                     // one atom's probability of one interval
	Atom                         // drawing an atom, or a gradient or a proposal of one
	operations
)

// costsOf returns about how many nanoseconds each operation takes with a kernel.
// BenchmarkAblation in package sampler holds the totals against a clock.
func costsOf(k kernel.Kernel) [operations]float64 {
	_, dim := k.Embedding()
	p, d := float64(k.Params()), float64(dim)
	atom := 400.0
	if _, smooth := k.(kernel.Smooth); smooth {
		atom = 170 * p // each coordinate needs special functions
	}
	return [...]float64{
		Entry: 0.17, Row: 2, Variate: 55, Density: 2.2 + p/20, Moment: 45 + d*d/6, BlockMoment: 0.5*d + d*d/20,
		Factor: 80 + 3*d*d + d*d*d/40, Interval: 210, Atom: atom + 10*d*d + d*d*d/10,
	}
}

// Spend counts n operations. It is also where a chain that has been stopped is abandoned.
func (w *Worker) Spend(op Operation, n int) {
	halt.Check(w.state.Stop)
	w.work += int64(w.state.costs[op] * float64(n)) // whole, so that sums do not depend on who did what
}

// Spend counts n operations of the calling thread.
func (s *State) Spend(op Operation, n int) { s.Lead().Spend(op, n) }

// Work returns the nanoseconds that all the operations so far are taken to have cost.
func (s *State) Work() float64 {
	var work int64
	for _, w := range s.team.workers {
		work += w.work
	}
	return float64(work)
}
