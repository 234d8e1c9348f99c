package stickbreak

import (
	"time"

	"github.com/stickbreak/stickbreak/internal/run"
)

// A Phase is what a run is doing.
type Phase string

// The phases of a run.
const (
	Reading   Phase = "reading"   // the data are being read and checked
	Preparing Phase = "preparing" // the model is being built
	Starting  Phase = "starting"  // some chain has yet to finish its first sweep
	Sampling  Phase = "sampling"  // every chain is under way
	Checking  Phase = "checking"  // convergence is being judged
	Saving    Phase = "saving"    // a checkpoint or the last save is being written
)

// Progress says how far a run has come.
type Progress struct {
	Phase Phase
	// Sweeps is the mean number of sweeps that a chain has made. The run ends, or is next
	// checked, when it reaches Goal, which is at least 1.
	Sweeps, Goal int
	// Started is how many of the Chains have made a sweep.
	Started, Chains int
	// Warming is true while some chain is in warm-up.
	Warming bool
	// Stage counts an automatic run's stages from 1. It is 0 if Options.Draws was set.
	Stage int
	// RHat and ESS are the worst behind the two verdicts at the last check, or NaN.
	RHat, ESS float64
	// Left is about how long the density should take to converge, at the pace so far. It is 0
	// before the first check, and once the density has converged.
	Left time.Duration
}

// report tells the caller of the progress p, in the given phase.
func (c Control) report(phase run.Phase, p run.Progress) {
	if c.Progress != nil {
		c.Progress(Progress{Phase(phase), p.Sweeps, p.Goal, p.Started, p.Chains, p.Warming, p.Stage, p.RHat, p.ESS, p.Left})
	}
}
