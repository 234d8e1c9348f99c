package cli

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/report"
)

// An ending is what fit, resume and merge do once their fit is saved.
type ending struct {
	noSummary bool
	report    string // a path, or empty
}

func addEnding(command *cobra.Command) *ending {
	e := new(ending)
	command.Flags().BoolVar(&e.noSummary, "no-summary", false, "save the fit without printing its summary")
	return e
}

// announce says where a fit was saved, writes any report, and prints its summary. A
// signal or --max-time leaves out what is not yet made, which is an error for a report.
func (a *app) announce(e *ending, fit *stickbreak.Result, c stickbreak.Control) error {
	if a.caller == nil {
		a.note("Saved %s", c.Output)
	}
	if err := fit.CheckDraws(); err != nil {
		return &unfinishedError{"some chain has yet to start, so there are no draws. " + resumeAdvice(c.Output)}
	}
	if e.report != "" {
		// The page is made in memory, so that a stop leaves no part of a file.
		var page bytes.Buffer
		err := a.await("Finishing", "making the report", c.MaxTime, func() error {
			return report.Write(&page, report.Options{}, report.Fit{Result: fit})
		})
		if isStop(err) {
			return fmt.Errorf("%w before the report was made. `stickbreak report %s` makes it", err, words.ShellPath(c.Output))
		}
		if err == nil {
			err = a.alsoReport(e.report, &page)
		}
		if err != nil {
			return err
		}
	}
	if e.noSummary {
		return nil
	}
	var summary bytes.Buffer
	err := a.await("Finishing", "making the summary", c.MaxTime, func() error { return a.writeSummary(&summary, fit, c.Output, findings.Terminal) })
	switch {
	case err == nil:
		_, err = summary.WriteTo(a.stdout)
	case errors.Is(err, errOutOfTime):
		a.warn("--max-time left no time for the summary. `stickbreak summary %s` prints it.", words.ShellPath(c.Output))
		return nil
	case isStop(err):
		return fmt.Errorf("%w before the summary was made. `stickbreak summary %s` prints it", err, words.ShellPath(c.Output))
	}
	return err
}

func resumeAdvice(path string) string {
	return fmt.Sprintf("The fit is saved: continue it with `stickbreak resume %s`", words.ShellPath(path))
}

// conclude announces a fit that was sampled under c, and returns an unfinishedError
// if it needs more sampling.
func (a *app) conclude(e *ending, fit *stickbreak.Result, c stickbreak.Control, interrupted bool) error {
	a.sampled = fit
	info, resume := fit.Info(), resumeAdvice(c.Output)
	switch {
	case interrupted && info.Outcome == stickbreak.Unfinished:
		// Whoever sent the signal is waiting, and a summary of a large fit takes time.
		return &unfinishedError{"interrupted. " + resume}
	case interrupted:
		return fmt.Errorf("%w, but the fit is saved. `stickbreak summary %s` prints its summary", errInterrupted, words.ShellPath(c.Output))
	case info.Draws == 0:
		// Time spent on a start that was abandoned is not made up by more runs as short.
		return &unfinishedError{"--max-time ran out before every chain had started, so there are no draws yet. " + resume + ", and allow more time"}
	}
	err := a.announce(e, fit, c)
	if err != nil && !isStop(err) {
		return err
	}
	var shortfall string
	switch {
	case info.Outcome == stickbreak.Exhausted:
		shortfall = "the budget of work ran out before the density converged. " + strings.Join(opaque.Get(fit).Obstacle(), " ") + " "
		if opaque.Get(fit).Stuck() {
			resume = fmt.Sprintf("The fit is saved, and `stickbreak summary %s` describes it", words.ShellPath(c.Output))
		}
	case info.Outcome != stickbreak.Unfinished, c.Stage > 0 && info.Stage >= c.Stage:
		return err
	case info.Planned == 0 && (c.Stage > 0 || !fit.Diagnostics().Density):
		shortfall = "--max-time ran out before the density converged. "
	default:
		a.warn("Stopped by --max-time. %s.", resume)
		return err
	}
	if err != nil {
		a.warn("stickbreak: %v", err)
	}
	return &unfinishedError{shortfall + resume}
}
