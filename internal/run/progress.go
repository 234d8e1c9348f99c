package run

import (
	"math"
	"time"
)

// A Phase is what a run is doing.
type Phase string

// The phases, in the order in which they first occur.
const (
	Reading   Phase = "reading"   // the data are being read and checked
	Preparing Phase = "preparing" // the model is being built
	Starting  Phase = "starting"  // some chain has yet to finish its first sweep
	Sampling  Phase = "sampling"
	Checking  Phase = "checking" // convergence is being judged
	Saving    Phase = "saving"
)

// Progress says how far a run has come.
type Progress struct {
	Phase Phase
	// Sweeps is the mean number of sweeps a chain. The run ends, or is next checked,
	// when it reaches Goal, which is at least 1.
	Sweeps, Goal int
	// Started is how many of the Chains have made a sweep.
	Started, Chains int
	// Warming tells that some chain is still in warm-up.
	Warming bool
	// Stage counts an automatic run's stages from 1. It is 0 in a fixed run.
	Stage int
	// RHat and ESS are the worst behind the two verdicts at the last check, or NaN.
	RHat, ESS float64
	// Left is about how long the density should take to converge, or 0 if it has or that is not known.
	Left time.Duration
}

// NoProgress returns the progress of a run of which nothing is known yet.
func NoProgress() Progress { return Progress{Goal: 1, RHat: math.NaN(), ESS: math.NaN()} }

// report tells the caller how far the committed records have come.
func (d *driver) report(phase Phase) {
	if d.Progress == nil {
		return
	}
	p := d.progress
	p.Phase, p.Goal, p.Chains = phase, 0, len(d.chains)
	work := 0.0
	for _, c := range d.chains {
		sweeps := c.committed.Sweeps
		work += c.committed.Work
		p.Sweeps += sweeps
		p.Goal += c.goal
		p.Started += min(sweeps, 1)
		p.Warming = p.Warming || sweeps < c.plan.Warmup
	}
	p.Sweeps /= p.Chains
	p.Goal /= p.Chains
	if work > d.firstWork && d.forecast > work {
		p.Left = seconds((d.forecast - work) / (work - d.firstWork) * time.Since(d.began).Seconds())
	}
	if phase == Sampling && p.Started < p.Chains {
		p.Phase = Starting
	}
	d.Progress(p)
}
