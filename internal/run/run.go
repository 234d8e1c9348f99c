package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/sampler"
)

// An Outcome says why sampling last stopped.
type Outcome string

// The outcomes. Fit files hold these words.
const (
	Unfinished Outcome = "unfinished" // interrupted, checkpointed or held at a stage
	Complete   Outcome = "complete"   // every chain has the draws that were asked for
	Converged  Outcome = "converged"  // the density converged, and perhaps the clusters
	Exhausted  Outcome = "exhausted"  // the budget ran out with the density unconverged
)

// A Record is all that is known of one chain.
type Record struct {
	// Index selects the chain's random stream and start, from 0.
	Index  int
	Sweeps int
	Work   float64
	// Provisional marks Draws as a few from warm-up, kept so that a run that is
	// stopped early has something to show. The first real draw replaces them.
	Provisional bool
	Draws       []draw.Draw
	// State is nil until the chain has made a sweep.
	State *sampler.Snapshot
}

// kept returns the number of real draws.
func (c *Record) kept() int {
	if c.Provisional {
		return 0
	}
	return len(c.Draws)
}

// A Run is a plan and how far its chains have come.
type Run struct {
	Plan    Plan
	Outcome Outcome
	// BudgetFrom is the work done before the present budget was granted.
	BudgetFrom float64
	// DensityWork is the work done when the density first converged, or 0.
	DensityWork float64
	// Chains is in order of index.
	Chains []Record
}

// New returns a run of the chains with these indices, which are yet to start.
func New(plan Plan, indices []int) *Run {
	r := &Run{Plan: plan, Outcome: Unfinished}
	for _, index := range indices {
		r.Chains = append(r.Chains, Record{Index: index, Provisional: true})
	}
	return r
}

// Clone returns a run that can go on without changing r. It shares the draws and
// states, which are never modified.
func (r *Run) Clone() *Run {
	clone := *r
	clone.Chains = slices.Clone(r.Chains)
	for i := range clone.Chains {
		clone.Chains[i].Draws = slices.Clone(r.Chains[i].Draws)
	}
	return &clone
}

// Check validates a run that was read from a file, apart from its draws.
func (r *Run) Check() error {
	if err := r.Plan.check(); err != nil {
		return err
	}
	if !slices.Contains([]Outcome{Unfinished, Complete, Converged, Exhausted}, r.Outcome) {
		return fmt.Errorf("its outcome %q is unknown", r.Outcome)
	}
	if len(r.Chains) == 0 {
		return errors.New("it has no chains")
	}
	previous := -1
	for _, c := range r.Chains {
		if c.Index <= previous || c.Index >= MaxChains {
			return errors.New("its chains are wrongly numbered")
		}
		begun := c.State != nil && len(c.Draws) > 0 && c.Sweeps > 0
		waiting := c.State == nil && len(c.Draws) == 0 && c.Sweeps == 0 && c.Provisional && r.Outcome == Unfinished
		if !begun && !waiting || !(c.Work >= 0) {
			return fmt.Errorf("chain %d is incomplete", c.Index+1)
		}
		previous = c.Index
	}
	return nil
}

// Draws returns the same number of draws from each chain: the first so many.
func (r *Run) Draws() [][]draw.Draw {
	n := len(r.Chains[0].Draws)
	for _, c := range r.Chains {
		n = min(n, len(c.Draws))
	}
	draws := make([][]draw.Draw, len(r.Chains))
	for i, c := range r.Chains {
		draws[i] = c.Draws[:n:n]
	}
	return draws
}

// Begun reports whether every chain has made a sweep. Until then Draws has none.
func (r *Run) Begun() bool {
	return !slices.ContainsFunc(r.Chains, func(c Record) bool { return c.Sweeps == 0 })
}

// Provisional reports whether some chain has only draws from warm-up.
func (r *Run) Provisional() bool {
	return slices.ContainsFunc(r.Chains, func(c Record) bool { return c.Provisional })
}

// Sweeps returns the number of sweeps of the chain that has made most.
func (r *Run) Sweeps() int {
	sweeps := 0
	for _, c := range r.Chains {
		sweeps = max(sweeps, c.Sweeps)
	}
	return sweeps
}

// MostDraws returns the number of draws that a chain may come to hold.
func (r *Run) MostDraws() int {
	if r.Plan.Automatic() {
		return maxKept
	}
	return r.Plan.Draws
}

// Thin returns the present number of sweeps a draw.
func (r *Run) Thin() int {
	if r.Plan.Automatic() {
		return r.stage().thin
	}
	return r.Plan.Thin
}

// StagesDone returns the number of stages of an automatic run that every chain has finished.
func (r *Run) StagesDone() int {
	if !r.Plan.Automatic() {
		return 0
	}
	behind := slices.MinFunc(r.Chains, func(a, b Record) int { return cmp.Compare(a.Sweeps, b.Sweeps) })
	return r.Plan.stageAt(behind.Sweeps+1).number - 1
}

// stage returns the stage that the furthest chain is in.
func (r *Run) stage() stage { return r.Plan.stageAt(r.Sweeps()) }

func (r *Run) work() float64 {
	var work float64
	for _, c := range r.Chains {
		work += c.Work
	}
	return work
}

// Reopen readies a run to go on: to a total of draws a chain, or, if that is 0,
// as planned. An automatic run that had stopped gets a fresh budget.
func (r *Run) Reopen(draws int) error {
	if draws > 0 {
		for _, c := range r.Chains {
			if c.kept() > draws {
				return input.Errorf("chain %d already has %d draws: the number of draws is the total to reach, so give at least that", c.Index+1, c.kept())
			}
		}
		r.Plan.Thin, r.Plan.Draws = r.Thin(), draws
	}
	if r.Outcome == Converged || r.Outcome == Exhausted {
		r.BudgetFrom, r.DensityWork = r.work(), 0
	}
	r.Outcome = Unfinished
	return nil
}

// Join returns one run of the chains of several that share a plan and no chain.
func Join(runs []*Run) *Run {
	joined := &Run{Plan: runs[0].Plan, Outcome: Unfinished}
	for _, r := range runs {
		joined.Chains = append(joined.Chains, r.Chains...)
	}
	slices.SortFunc(joined.Chains, func(a, b Record) int { return cmp.Compare(a.Index, b.Index) })
	switch {
	case !joined.Plan.Automatic():
		if !slices.ContainsFunc(joined.Chains, func(c Record) bool { return c.kept() < joined.Plan.Draws }) {
			joined.Outcome = Complete
		}
	case joined.atCheck():
		joined.judge(Diagnose(joined, nil))
	}
	return joined
}

// atCheck reports whether every chain stands at the end of the same stage.
func (r *Run) atCheck() bool {
	end := r.Plan.Warmup + r.stage().end
	return !slices.ContainsFunc(r.Chains, func(c Record) bool { return c.Sweeps != end })
}
