// Package sampler runs one Markov chain on the posterior of a model. Every move leaves that
// posterior exactly invariant. There is no truncation and no cap on the components.
//
// table.go says which moves a sweep makes, and how often. They are in package move, and
// what they change is in package state.
package sampler

import (
	"context"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/state"
)

// A Chain is one Markov chain. It is not safe for concurrent use.
type Chain struct {
	state    *state.State
	marginal *state.Marginal
	moves    []*scheduled
	// sieve returns that of the thinnings, once one is needed.
	sieve func() *state.Sieve
	// queue holds the steps of a host's guests that are yet to be made.
	queue []*scheduled

	index, warmup, sweeps int
	work                  float64
}

// A scheduled is a row of a table, with its move and what that has done.
type scheduled struct {
	row
	move.Move
	stats MoveStats
}

// MoveStats count what one move has done in a chain, warm-up included.
type MoveStats struct {
	Name string
	// Accepted counts those of the Proposed changes that were made. Both are 0 for a
	// move that draws from a conditional distribution.
	Proposed, Accepted int64
	// Work is that of all its Steps, in the units of Chain.Work.
	Steps int64
	Work  float64
	// Rate is the expected number of steps in a sweep that warm-up added to the fixed ones.
	Rate float64
}

const (
	// leastTuning is the fewest sweeps in which a chain tunes its moves, whatever its warm-up.
	leastTuning = 20
	// recentSweeps is the memory of the running mean of the number of components.
	recentSweeps = 20
)

// NewChain returns a chain that tunes its moves during its first warmup sweeps.
// Chains with different indices draw independently and start far apart.
func NewChain(d *state.Data, seed uint64, index, warmup int) *Chain {
	s := state.New(d)
	s.Rand.Seed(seed, uint64(index))
	s.Tuning.LogStep, s.Tuning.Apart = move.FirstLogStep, 1
	c := &Chain{state: s, marginal: &state.Marginal{Finite: state.NewFinite(s)}, index: index, warmup: warmup}
	if c.sieve = c.sharedSieve; d.Spec.Sampler == model.Paper {
		c.use(paperTable)
	} else {
		c.use(defaultTable)
	}
	return c
}

// use makes the chain's sweep those of a table's moves that apply to it.
func (c *Chain) use(t moveTable) {
	c.moves = nil
	for _, r := range t {
		if m := r.build(c); m != nil {
			c.moves = append(c.moves, &scheduled{r, m, MoveStats{Name: r.name}})
		}
	}
}

// StopWith lets ctx abandon the chain in the middle of a sweep or a draw, which must
// then run under halt.Catch. Such a chain is of no more use: restore an earlier Snapshot.
func (c *Chain) StopWith(ctx context.Context) { c.state.Stop = ctx }

// SetThreads lets the chain use up to n threads. It never changes the draws.
func (c *Chain) SetThreads(n int) { c.state.SetThreads(n) }

// Work returns a deterministic estimate of the nanoseconds spent so far.
func (c *Chain) Work() float64 { return c.work }

// Sweep advances the chain by one sweep. The first also finds the chain's start.
func (c *Chain) Sweep() {
	if c.state.Components == nil {
		c.start()
	}
	c.sweeps++
	c.tune()
	for _, m := range c.moves {
		if m.host != "" {
			continue
		}
		for range c.steps(m) {
			if c.step(m); c.marginal.Bins != nil {
				c.shuffle(m.name)
			}
		}
	}
}

// steps draws how often a move is made.
func (c *Chain) steps(m *scheduled) int {
	return int(m.fixed(c.problem()) + m.stats.Rate + c.state.Rand.Float64())
}

// shuffle makes the steps of a host's guests, in random order.
func (c *Chain) shuffle(host string) {
	for _, m := range c.moves {
		if m.host == host {
			for range c.steps(m) {
				c.queue = append(c.queue, m)
			}
		}
	}
	for last := len(c.queue) - 1; last >= 0; last-- {
		i := c.state.Rand.IntN(last + 1)
		c.step(c.queue[i])
		c.queue[i], c.queue = c.queue[last], c.queue[:last]
	}
}

func (c *Chain) problem() problem {
	return problem{c.state.Data, c.state.Tuning.Components, 1 - c.state.Tuning.Apart}
}

func (c *Chain) step(m *scheduled) {
	before := c.state.Work()
	outcome := m.Step()
	work, s := c.state.Work()-before, &m.stats
	s.Steps, s.Proposed, s.Accepted = s.Steps+1, s.Proposed+outcome.Proposed, s.Accepted+outcome.Accepted
	s.Work, c.work = s.Work+work, c.work+work
}

// tune sets the rates of the moves, and tells the moves whether they may tune themselves.
func (c *Chain) tune() {
	t := &c.state.Tuning
	counted := c.moves[len(c.moves)-1].stats.Steps // a table ends with a move that is made once
	if t.Sweep = 0; c.sweeps > c.warmup && counted >= leastTuning {
		return
	}
	t.Sweep = c.sweeps
	t.Components += (float64(len(c.state.Components)) - t.Components) / float64(min(counted+1, recentSweeps))
	p, fixedWork := c.problem(), 0.0
	for _, m := range c.moves {
		fixedWork += m.fixed(p) * m.stats.Work / float64(max(m.stats.Steps, 1))
	}
	for _, m := range c.moves {
		work := fixedWork
		if m.host == sumOutMove {
			work /= max(visits(p), 1)
		}
		m.stats.Rate = extraSteps(m.worth(p), work, m.stats)
	}
}
