package run

import (
	"context"
	"math"
	"time"

	"github.com/stickbreak/stickbreak/internal/sampler"
)

const (
	// timeSlice is how long a chain holds a thread before the one furthest behind has a turn.
	timeSlice = 25 * time.Millisecond
	// checkpointShare keeps saving to about 1/checkpointShare of the time, however large the fit.
	checkpointShare = 20
)

// Progress says how far a run has come.
type Progress struct {
	// Sweeps is the mean number of sweeps a chain. The run ends, or is next checked,
	// when it reaches Goal.
	Sweeps, Goal int
	// Warming tells that some chain is still in warm-up.
	Warming bool
	// Stage counts an automatic run's stages from 1. It is 0 in a fixed run.
	Stage int
	// RHat and ESS are the worst behind the two verdicts at the last check, or NaN.
	RHat, ESS float64
}

// Options say how to spend the machine on a run. None of them changes a draw.
type Options struct {
	// Threads is at least 1.
	Threads int
	// Stage, if positive, takes an automatic run to the end of that stage and holds
	// it there unjudged, for chains that run apart.
	Stage int
	// Progress, if set, is called often, from the caller's goroutine.
	Progress func(Progress)
	// Checkpoint, if set, is called about every CheckpointEvery, while the run is
	// fit to be saved. An error from it ends the run.
	Checkpoint      func() error
	CheckpointEvery time.Duration
}

type driver struct {
	Options
	chains         []*chain
	progress       Progress
	nextCheckpoint time.Time
}

// Advance samples until the run is over or ctx is done, which is not an error: the
// outcome is then Unfinished. Either way every chain has a draw and a state.
func Advance(ctx context.Context, m *sampler.Model, r *Run, opt Options) error {
	d := &driver{
		Options:        opt,
		progress:       Progress{RHat: math.NaN(), ESS: math.NaN()},
		nextCheckpoint: time.Now().Add(opt.CheckpointEvery),
	}
	for i := range r.Chains {
		c, err := newChain(m, r.Plan, &r.Chains[i])
		if err != nil {
			return err
		}
		d.chains = append(d.chains, c)
	}
	defer d.saveStates()
	if r.Plan.Automatic() {
		return d.runStages(ctx, r)
	}
	for _, c := range d.chains {
		c.goal = c.lastSweep()
	}
	reached, err := d.reachGoals(ctx)
	if reached {
		r.Outcome = Complete
	}
	return err
}

func (d *driver) runStages(ctx context.Context, r *Run) error {
	for s := r.stage(); ; s = s.next() {
		d.progress.Stage = s.number
		for _, c := range d.chains {
			c.goal = r.Plan.Warmup + s.end
		}
		if reached, err := d.reachGoals(ctx); !reached {
			return err
		}
		if d.Stage > 0 {
			if s.number >= d.Stage {
				return nil
			}
			continue
		}
		diagnosed := Diagnose(r, nil)
		if r.judge(diagnosed); r.Outcome != Unfinished {
			return nil
		}
		lagging := DensityVerdict
		if diagnosed.Density {
			lagging = ClustersVerdict
		}
		d.progress.RHat, d.progress.ESS = diagnosed.Worst(lagging)
	}
}

// reachGoals takes every chain to its goal, pausing for checkpoints.
func (d *driver) reachGoals(ctx context.Context) (reached bool, err error) {
	for !d.share(ctx) {
		if ctx.Err() != nil {
			return false, nil
		}
		start := time.Now()
		d.saveStates()
		if err := d.Checkpoint(); err != nil {
			return false, err
		}
		d.nextCheckpoint = time.Now().Add(max(d.CheckpointEvery, checkpointShare*time.Since(start)))
	}
	return true, nil
}

// share hands out time slices until every chain is at its goal, which it reports,
// or until it is time to pause. No chain is running when it returns.
func (d *driver) share(ctx context.Context) bool {
	// A running chain's record is its goroutine's, so the counts are kept here.
	sweeps := make([]int, len(d.chains))
	running := make([]bool, len(d.chains))
	for i, c := range d.chains {
		sweeps[i] = c.Sweeps
	}
	done := make(chan int)
	for busy, moved := 0, false; ; {
		pause := ctx.Err() != nil || moved && d.Checkpoint != nil && time.Now().After(d.nextCheckpoint)
		next, unfinished := -1, 0
		for i, c := range d.chains {
			if sweeps[i] >= c.goal {
				continue
			}
			unfinished++
			// A chain needs one sweep before it can be saved, so that one ignores a pause.
			if !running[i] && (!pause || sweeps[i] == 0) && (next < 0 || sweeps[i] < sweeps[next]) {
				next = i
			}
		}
		if next >= 0 && busy < d.Threads {
			c := d.chains[next]
			c.live.SetThreads(max(d.Threads/unfinished, 1))
			running[next] = true
			busy++
			go func() {
				c.advance(ctx, timeSlice)
				done <- next
			}()
			continue
		}
		if busy == 0 {
			return unfinished == 0
		}
		i := <-done
		sweeps[i], running[i], moved = d.chains[i].Sweeps, false, true
		busy--
		d.report(sweeps)
	}
}

func (d *driver) report(sweeps []int) {
	if d.Progress == nil {
		return
	}
	p := d.progress
	for i, c := range d.chains {
		p.Sweeps += sweeps[i]
		p.Goal += c.goal
		p.Warming = p.Warming || sweeps[i] < c.plan.Warmup
	}
	p.Sweeps /= len(sweeps)
	p.Goal /= len(sweeps)
	d.Progress(p)
}

func (d *driver) saveStates() {
	for _, c := range d.chains {
		c.saveState()
	}
}
