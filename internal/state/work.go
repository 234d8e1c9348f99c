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
	Entry    Operation = iota // arithmetic on one entry of a vector
	Row                       // indexing, copying or labelling one row
	Variate                   // a Gamma variate, or a few logs and exponentials
	Density                   // one atom's density or gradient at one row
	Moment                    // adding one row to sums of products
	Interval                  // one atom's probability of one interval
	Atom                      // drawing an atom, or factorising a matrix of its size
	operations
)

// costsOf returns about how many nanoseconds each operation takes with a kernel.
// BenchmarkAblation in package sampler holds the totals against a clock.
func costsOf(k kernel.Kernel) [operations]float64 {
	_, dim := k.Embedding()
	p, d := float64(k.Params()), float64(dim)
	return [...]float64{Entry: 0.3, Row: 3, Variate: 50, Density: 3 + p/8, Moment: 4 + d*d, Interval: 170, Atom: 300 + 40*p + d*d*d}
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
