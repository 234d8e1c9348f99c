package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
)

// reportEvery is the time between a task's reports of its progress.
const reportEvery = 5 * time.Second

// ErrStopped is the error of a task that was stopped early, and saved its chain.
var ErrStopped = errors.New("stopped by a signal, and saved")

// A Task is one chain of one model, to be taken to its last draw or the end of a stage.
type Task struct {
	// Folder is the work folder, and Name that of the jobs for which it was made.
	Folder, Name string
	// Index is the task's place in the array, from 1.
	Index int
	// Stage is 0 where the number of draws is fixed.
	Stage           int
	Threads         int
	CheckpointEvery time.Duration
}

// A report is a task's word on its chain, which is cheaper to poll than the chain.
type report struct {
	Stage int
	// Share is the part of the chain's sweeps, up to the end of Stage, that is made.
	Share float64
	Done  bool
}

// Run samples the task's chain, from its checkpoint if there is one. If ctx ends
// first, it saves a checkpoint and returns [ErrStopped].
func (t Task) Run(ctx context.Context, log io.Writer) error {
	f, err := readFolder(t.Folder)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read the work folder, which every node must see: %w", err)
	case f.Name != t.Name:
		return fmt.Errorf("%s now holds other work than this task's", t.Folder)
	case f.Version != stickbreak.Version():
		return fmt.Errorf("the job was made by stickbreak %s, but the program is now %s. Put that version back, or %s", f.Version, stickbreak.Version(), f.howToGiveUp())
	case t.Index < 1 || t.Index > f.Chains*len(f.Models):
		return input.Errorf("%s has no task %d", t.Folder, t.Index)
	}
	fit, err := t.sample(ctx, f, log)
	if err != nil {
		return err
	}
	if !reached(fit, t.Stage) {
		return fmt.Errorf("%w at sweep %d", ErrStopped, fit.Info().Sweeps)
	}
	fmt.Fprintf(log, "Done at sweep %d\n", fit.Info().Sweeps)
	return writeJSON(f.reportFile(t.Index), report{Stage: t.Stage, Share: 1, Done: true})
}

func (t Task) sample(ctx context.Context, f *folder, log io.Writer) (*stickbreak.Result, error) {
	var reported time.Time
	c := stickbreak.Control{
		Threads: t.Threads, Stage: t.Stage, CheckpointEvery: t.CheckpointEvery, Output: f.chainFile(t.Index), Force: true,
		Warn: func(message string) { fmt.Fprintln(log, "Warning:", input.AsFlags(message)) },
		CheckpointFailed: func(err error) {
			fmt.Fprintln(log, "A checkpoint failed, and will be tried again:", input.AsFlags(err.Error()))
		},
		Progress: func(p stickbreak.Progress) {
			if time.Since(reported) < reportEvery {
				return
			}
			reported = time.Now()
			if err := writeJSON(f.reportFile(t.Index), report{Stage: t.Stage, Share: float64(p.Sweeps) / float64(p.Goal)}); err != nil {
				fmt.Fprintln(log, "Cannot report progress:", err)
			}
		},
	}
	if !exists(c.Output) {
		fmt.Fprintf(log, "Starting %s\n", f.describe(t.Index))
		model, chain := f.locate(t.Index)
		return f.startChain(ctx, model, chain, c)
	}
	earlier, err := openChain(c.Output)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "Resuming %s from sweep %d\n", f.describe(t.Index), earlier.Info().Sweeps)
	return earlier.Resume(ctx, 0, c)
}

// reached reports whether a chain has all its draws, or stands at the end of stage.
func reached(chain *stickbreak.Result, stage int) bool {
	if stage == 0 {
		return chain.Info().Outcome == stickbreak.Complete
	}
	return chain.Info().Stage == stage
}

// openChain opens a task's checkpoint.
func openChain(path string) (*stickbreak.Result, error) {
	fit, err := stickbreak.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w. Delete that file and run the same command again: only its chain starts afresh", err)
	}
	return fit, nil
}
