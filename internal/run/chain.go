package run

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/state"
)

// Until its first real draw a chain keeps the latest provisionalDraws of the sweeps
// that are powers of two or multiples of provisionalEvery.
const (
	provisionalDraws = 5
	provisionalEvery = 32
)

// reservedDraws is the most draws for which a chain makes room at once.
const reservedDraws = 1 << 16

// A chain is a live sampler with its record. It works on a copy of the record, and the
// driver commits that after each time slice. So the run can be saved at any moment,
// and a slice that is abandoned in the middle of a sweep leaves no trace in it.
type chain struct {
	Record
	committed *Record
	// ownsState tells that nothing else refers to the committed state, so that its storage can be reused.
	ownsState bool
	// live is nil until the chain's first slice.
	live  *sampler.Chain
	plan  Plan
	stage stage
	// goal is the sweep at which to pause.
	goal    int
	running bool
}

func newChain(plan Plan, record *Record) *chain {
	return &chain{Record: *record, committed: record, plan: plan, stage: plan.stageAt(record.Sweeps)}
}

// wake makes the live sampler, which abandon may stop in the middle of a sweep.
func (c *chain) wake(abandon context.Context, data func() (*state.Data, error)) error {
	if c.live != nil {
		return nil
	}
	d, err := data()
	switch {
	case err != nil:
		return err
	case c.State == nil:
		c.live = sampler.NewChain(d, c.plan.Seed, c.Index, c.plan.Warmup)
		c.live.StopWith(abandon)
	case c.State.Sweeps != c.Sweeps:
		return input.Errorf("chain %d cannot be continued: its saved state does not match its draws", c.Index+1)
	default:
		if c.live, err = sampler.Restore(abandon, d, *c.State); err != nil {
			return input.Errorf("chain %d cannot be continued from its saved state: %v", c.Index+1, err)
		}
	}
	return nil
}

// lastSweep returns the sweep that gives a fixed run its last draw.
func (c *chain) lastSweep() int {
	thin, missing := c.plan.Thin, c.plan.Draws-c.kept()
	if missing <= 0 {
		return c.Sweeps
	}
	done := max(c.Sweeps-c.plan.Warmup, 0) / thin
	return c.plan.Warmup + (done+missing)*thin
}

// advance makes at least one sweep, and more until the goal or the end of the slice.
func (c *chain) advance(ctx context.Context, slice time.Duration) {
	for start := time.Now(); ; {
		c.sweep()
		if c.Sweeps >= c.goal || ctx.Err() != nil || time.Since(start) >= slice {
			return
		}
	}
}

func (c *chain) sweep() {
	c.live.Sweep()
	c.Sweeps++
	offset := c.Sweeps - c.plan.Warmup
	keep := offset > 0 && offset%c.plan.Thin == 0
	if c.plan.Automatic() {
		if offset > c.stage.end {
			c.stage = c.stage.next()
			// The committed record shares the draws, so they are not thinned in place.
			c.Draws = slices.DeleteFunc(slices.Clone(c.Draws), func(d draw.Draw) bool { return !c.stage.keeps(d.Sweep - c.plan.Warmup) })
		}
		keep = c.stage.keeps(offset)
	}
	switch {
	case keep && c.Provisional:
		c.Provisional, c.Draws = false, append(make([]draw.Draw, 0, min(c.plan.Draws, reservedDraws)), c.live.Draw())
	case keep:
		c.Draws = append(c.Draws, c.live.Draw())
	case c.Provisional && (bits.OnesCount(uint(c.Sweeps)) == 1 || c.Sweeps%provisionalEvery == 0):
		c.Draws = append(c.Draws[max(len(c.Draws)+1-provisionalDraws, 0):], c.live.Draw())
	}
	c.Work = c.live.Work()
}

// commit brings the run's record up to date, after a whole sweep.
func (c *chain) commit() {
	if !c.ownsState {
		c.State, c.ownsState = new(sampler.Snapshot), true
	}
	c.live.CopySnapshot(c.State)
	*c.committed = c.Record
}
