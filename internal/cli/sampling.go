package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
)

// interruptible returns a context that SIGINT or SIGTERM ends, and a function that
// restores the signals. A further signal ends the program, but only after a pause:
// job runners often send one to a process and at once another to its group.
func interruptible() (context.Context, func()) {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	cancel := context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, restore) })
	return ctx, func() {
		if cancel() {
			restore()
		}
	}
}

// A sampling is a call of the library that runs chains.
type sampling func(context.Context, stickbreak.Control) (*stickbreak.Result, error)

// sample runs chains with progress shown under label. It reports whether a signal
// stopped them.
func (a *app) sample(label string, c stickbreak.Control, run sampling) (fit *stickbreak.Result, interrupted bool, err error) {
	ctx, restore := interruptible()
	defer restore()
	show, end := a.showProgress(label)
	defer end()
	c.Progress, c.Command = show, a.commandLine()
	fit, err = run(ctx, c)
	return fit, ctx.Err() != nil, err
}

// fitting returns the sampling of a new fit.
func fitting(data stickbreak.Data, opt stickbreak.Options) sampling {
	return func(ctx context.Context, c stickbreak.Control) (*stickbreak.Result, error) {
		opt.Control = c
		return stickbreak.Fit(ctx, data, opt)
	}
}

// An ending is what fit, resume and merge do once their fit is saved.
type ending struct {
	noSummary bool
	report    *reportFlag
}

func addEnding(command *cobra.Command) *ending {
	e := new(ending)
	command.Flags().BoolVar(&e.noSummary, "no-summary", false, "save the fit without printing its summary")
	return e
}

// announce says where a fit was saved, writes any report, and prints its summary.
func (a *app) announce(e *ending, fit *stickbreak.Result, path string) error {
	a.note("Saved %s", path)
	if err := a.alsoReport(e.report, fit); err != nil || e.noSummary {
		return err
	}
	return writeSummary(a.stdout, fit, path)
}

// conclude announces a fit that was sampled under c, and returns an unfinishedError
// if it needs more sampling.
func (a *app) conclude(e *ending, fit *stickbreak.Result, c stickbreak.Control, interrupted bool) error {
	info := fit.Info()
	resume := fmt.Sprintf("The fit is saved: continue it with `stickbreak resume %s`", shellPath(c.Output))
	if interrupted && info.Outcome == stickbreak.Unfinished {
		// Whoever sent the signal is waiting, and a summary of a large fit takes time.
		return &unfinishedError{"interrupted. " + resume}
	}
	if err := a.announce(e, fit, c.Output); err != nil {
		return err
	}
	switch {
	case info.Outcome == stickbreak.Exhausted:
		return &unfinishedError{"the budget of work ran out before the density converged. " + resume}
	case info.Outcome != stickbreak.Unfinished, c.Stage > 0 && info.Stage >= c.Stage:
	case info.Planned == 0 && (c.Stage > 0 || !fit.Diagnostics().Density):
		return &unfinishedError{"--max-time ran out before the density converged. " + resume}
	default:
		a.warn("Stopped by --max-time. %s.", resume)
	}
	return nil
}
