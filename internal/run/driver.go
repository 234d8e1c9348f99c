package run

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/state"
)

const (
	// timeSlice is how long a chain holds a thread before the one furthest behind has a turn.
	timeSlice = 25 * time.Millisecond
	// reportEvery is the longest that sampling goes without a report of progress.
	reportEvery = 100 * time.Millisecond
	// checkpointShare keeps saving to about 1/checkpointShare of the time, however large the fit.
	checkpointShare = 20
	// firstRetry is the wait after a checkpoint fails. It doubles with each further failure.
	firstRetry = time.Second
)

// Options say how to spend the machine on a run. None of them changes a draw.
type Options struct {
	// Threads is at least 1.
	Threads int
	// Stage, if positive, takes an automatic run to the end of that stage and holds
	// it there unjudged, for chains that run apart.
	Stage int
	// Abandon, if set, ends the run even in the middle of a sweep or a chain's start.
	// Each chain that was running then stays where its last time slice left it.
	Abandon context.Context
	// Progress, if set, is called often, from the caller's goroutine. It may read the run.
	Progress func(Progress)
	// Checkpoint, if set, is called about every CheckpointEvery to save the run. It
	// reports whether it could. If not, sampling goes on and it is soon called again.
	Checkpoint      func() (saved bool)
	CheckpointEvery time.Duration
}

type driver struct {
	Options
	// data lays out the observations when the first chain needs them, so that progress is reported meanwhile.
	data           func() (*state.Data, error)
	chains         []*chain
	progress       Progress
	nextCheckpoint time.Time
	retry          time.Duration
	// The driver began at this time and work. forecast is the work at which the density should converge, or 0.
	began               time.Time
	firstWork, forecast float64
}

// Advance samples until the run is over or ctx is done, which is not an error: the
// outcome is then Unfinished. Unless it is abandoned, every chain then has a draw and
// a state. No chain is running when it returns.
func Advance(ctx context.Context, m *model.Model, r *Run, opt Options) error {
	d := newDriver(m, r, opt)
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

// Begin makes the first sweep of each chain that has made none.
func Begin(m *model.Model, r *Run, threads int) error {
	d := newDriver(m, r, Options{Threads: threads})
	for _, c := range d.chains {
		c.goal = 1
	}
	_, err := d.reachGoals(context.Background())
	return err
}

func newDriver(m *model.Model, r *Run, opt Options) *driver {
	d := &driver{Options: opt, progress: NoProgress(), nextCheckpoint: time.Now().Add(opt.CheckpointEvery)}
	if d.began, d.firstWork = time.Now(), r.work(); d.Abandon == nil {
		d.Abandon = context.Background()
	}
	d.data = sync.OnceValues(func() (*state.Data, error) {
		if err := sampler.Check(m); err != nil {
			return nil, err
		}
		return state.NewData(d.Abandon, m), nil
	})
	for i := range r.Chains {
		d.chains = append(d.chains, newChain(r.Plan, &r.Chains[i]))
	}
	return d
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
		d.report(Checking)
		var diagnosed Diagnostics
		if !halt.Catch(func() { diagnosed = diagnose(d.Abandon, r, nil) }) {
			return nil // the chains stand at the check, so a resumed run begins with it
		}
		if r.judge(diagnosed); r.Outcome != Unfinished {
			return nil
		}
		lagging := DensityVerdict
		if d.forecast = forecast(diagnosed, r.work()); diagnosed.Density {
			lagging, d.forecast = ClustersVerdict, 0
		}
		d.progress.RHat, d.progress.ESS = diagnosed.Worst(lagging)
	}
}

// A turn is the result of one chain's time slice.
type turn struct {
	chain *chain
	// whole tells that it ended between two sweeps.
	whole bool
	// threads is how many it was lent.
	threads int
	err     error
}

// reachGoals hands out time slices until every chain is at its goal, which it
// reports, or until it is time to stop.
func (d *driver) reachGoals(ctx context.Context) (reached bool, err error) {
	ticker := time.NewTicker(reportEvery)
	defer ticker.Stop()
	turns := make(chan turn, len(d.chains))
	for busy, free, broken := 0, d.Threads, false; ; {
		next, unfinished := d.furthestBehind(ctx.Err() != nil)
		if next != nil && free > 0 && !broken && d.Abandon.Err() == nil {
			threads := fairShare(free, unfinished-busy)
			next.running, busy, free = true, busy+1, free-threads
			go func() { turns <- d.take(ctx, next, threads) }()
			continue
		}
		if busy == 0 {
			return unfinished == 0, err
		}
		select {
		case t := <-turns:
			t.chain.running, busy, free = false, busy-1, free+t.threads
			if !t.whole {
				broken, err = true, cmp.Or(err, t.err)
				continue
			}
			t.chain.commit()
			d.report(Sampling)
			if d.Checkpoint != nil && !broken && time.Now().After(d.nextCheckpoint) && ctx.Err() == nil {
				d.checkpoint()
			}
		case <-ticker.C:
			d.report(Sampling)
		}
	}
}

// fairShare returns how many of the free threads the next of so many idle chains takes, so that none is left over.
func fairShare(free, idle int) int { return (free + idle - 1) / idle }

// furthestBehind returns the idle chain to run next, if any, and how many chains are
// short of their goals. A run that is stopping still gives each chain its first sweep,
// so that it has something to show.
func (d *driver) furthestBehind(stopping bool) (next *chain, unfinished int) {
	for _, c := range d.chains {
		sweeps := c.committed.Sweeps
		if sweeps >= c.goal {
			continue
		}
		unfinished++
		if !c.running && (!stopping || sweeps == 0) && (next == nil || sweeps < next.committed.Sweeps) {
			next = c
		}
	}
	return next, unfinished
}

// take runs one time slice of a chain.
func (d *driver) take(ctx context.Context, c *chain, threads int) turn {
	t := turn{chain: c, threads: threads}
	halt.Catch(func() {
		if t.err = c.wake(d.Abandon, d.data); t.err == nil {
			c.live.SetThreads(threads)
			c.advance(ctx, timeSlice)
			t.whole = true
		}
	})
	return t
}

// checkpoint saves the committed records, and sets the time of the next attempt.
func (d *driver) checkpoint() {
	d.report(Saving)
	for _, c := range d.chains {
		c.ownsState = false // Checkpoint may keep a Clone of the run
	}
	start, wait := time.Now(), d.CheckpointEvery
	if d.Checkpoint() {
		d.retry = 0
	} else {
		d.retry = min(max(2*d.retry, firstRetry), wait)
		wait = d.retry
	}
	d.nextCheckpoint = time.Now().Add(max(wait, checkpointShare*time.Since(start)))
}
