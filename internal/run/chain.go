package run

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/table"
)

// Until its first real draw a chain keeps the latest provisionalDraws of the sweeps
// that are powers of two or multiples of provisionalEvery.
const (
	provisionalDraws = 5
	provisionalEvery = 32
)

// A chain is a live sampler that writes to its record.
type chain struct {
	*Record
	live  *sampler.Chain
	plan  Plan
	stage stage
	// goal is the sweep at which to pause.
	goal int
}

func newChain(m *sampler.Model, plan Plan, record *Record) (*chain, error) {
	c := &chain{Record: record, plan: plan, stage: plan.stageAt(record.Sweeps)}
	if record.State == nil {
		c.live = sampler.NewChain(m, plan.Seed, record.Index, plan.Warmup)
		return c, nil
	}
	var err error
	if c.live, err = sampler.Restore(m, *record.State); err != nil {
		return nil, table.Errorf("chain %d cannot be continued from its saved state: %v", record.Index+1, err)
	}
	if c.live.Sweeps() != record.Sweeps {
		return nil, table.Errorf("chain %d cannot be continued: its saved state does not match its draws", record.Index+1)
	}
	return c, nil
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
			c.Draws = slices.DeleteFunc(c.Draws, func(d draw.Draw) bool { return !c.stage.keeps(d.Sweep - c.plan.Warmup) })
		}
		keep = c.stage.keeps(offset)
	}
	switch {
	case keep && c.Provisional:
		c.Provisional, c.Draws = false, []draw.Draw{c.live.Draw()}
	case keep:
		c.Draws = append(c.Draws, c.live.Draw())
	case c.Provisional && (bits.OnesCount(uint(c.Sweeps)) == 1 || c.Sweeps%provisionalEvery == 0):
		c.Draws = append(c.Draws[max(len(c.Draws)+1-provisionalDraws, 0):], c.live.Draw())
	}
	c.Work = c.live.Work()
}

// saveState brings the record's state up to date.
func (c *chain) saveState() {
	state := c.live.State()
	c.State = &state
}
