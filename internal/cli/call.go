package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/bridge"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
)

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "call FOLDER",
		Short:   "Run a command for the R or Python package",
		Example: "  stickbreak call stickbreak-1f3a",
		Hidden:  true,
		Args:    arguments(false, "FOLDER"),
		Run: func(_ *cobra.Command, args []string) {
			// If the caller dies, writing to it must not end the program before that has cleaned up.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			bridge.Answer(args[0], a.stdin, a.stdout, func(call *bridge.Call) error {
				return (&app{caller: call, stdout: call.Result, stderr: a.stderr, began: a.began}).answer()
			})
		},
	}
}

// answer runs the command that the caller asks for.
func (a *app) answer() error {
	root := a.rootCommand()
	root.AddCommand(a.openCommand(), saveCommand())
	command, _, err := root.Find([]string{a.caller.Command})
	if err != nil || command.RunE == nil {
		return fmt.Errorf("%w: there is no command %q", bridge.ErrMismatch, a.caller.Command)
	}
	command.Flags().AddFlagSet(root.PersistentFlags())
	if err := a.caller.SetFlags(command.Flags()); err != nil {
		return err
	}
	if err := command.ValidateArgs(a.caller.Arguments); err != nil {
		return input.Errorf("%w", err)
	}
	a.args = a.caller.CommandLine(command.Flags())
	err = command.RunE(command, a.caller.Arguments)
	// A function returns the fit that it has, where the command would end with a status.
	if a.sampled == nil {
		return err
	}
	a.describe(a.sampled)
	switch _, unfinished := errors.AsType[*unfinishedError](err); {
	case unfinished:
		a.warnUnconverged("%v.", err)
	case err != nil && !isStop(err):
		return err
	case !a.sampled.Diagnostics().Density:
		a.warnUnconverged("%s `stickbreak resume` continues it, given a larger --draws.", opaque.Get(a.sampled).Verdicts()[0])
	}
	return nil
}

// saveCommand lets a caller copy its fit to a file, which gets all of it or none.
func saveCommand() *cobra.Command {
	command := &cobra.Command{Use: "save FIT FILE", Args: arguments(false, "FIT", "FILE")}
	force := command.Flags().Bool("force", false, "replace the file if it exists")
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := os.ReadFile(args[0])
		if err = cmp.Or(err, store.CheckOutput(args[1], *force)); err != nil {
			return err
		}
		return store.WriteFile(args[1], *force, func(w io.Writer) error {
			_, err := w.Write(fit)
			return err
		})
	}
	return command
}

// openCommand lets a caller check a saved fit, and learn what it holds.
func (a *app) openCommand() *cobra.Command {
	return &cobra.Command{Use: "open FIT", Args: arguments(false, "FIT"), RunE: func(_ *cobra.Command, args []string) error {
		fit, err := stickbreak.Open(args[0])
		if err == nil {
			a.describe(fit)
		}
		return err
	}}
}

// A description is what a caller keeps beside a fit's bytes.
type description struct {
	Columns []string `json:"columns"`
	Given   []string `json:"given,omitempty"`
	Group   string   `json:"group,omitempty"`
	ID      string   `json:"id,omitempty"`
	// Rows is how many the data had. If they are Counted, more with a count of 0 may follow.
	Rows      int  `json:"rows"`
	Counted   bool `json:"counted"`
	Converged bool `json:"converged"`
}

// describe tells the caller of a fit, and gives it a few lines to print. Nothing here takes long, as a summary can.
func (a *app) describe(fit *stickbreak.Result) {
	found, rows, info := opaque.Get(fit), opaque.Get(fit).Model.Obs, fit.Info()
	d := description{
		Columns: rows.Columns, Given: rows.Covariates(), Group: rows.GroupColumn, ID: rows.IDColumn,
		Rows: max(rows.Len()+rows.Skipped, int(rows.Row[rows.Len()-1])), Counted: rows.CountColumn != "",
	}
	lines := []string{found.Data().Details[0], fmt.Sprintf("Kernel %s, mixing %s; %s of %s.",
		info.Kernel, info.Mixing, words.Count(len(info.Chains), "chain"), words.Count(info.Draws, "draw"))}
	if fit.CheckDraws() == nil {
		d.Converged, lines = fit.Diagnostics().Density, append(lines, found.Verdicts()...)
	}
	text := document.Text(document.Section{Title: "A stickbreak fit", Details: lines})
	a.caller.Send(bridge.Event{Kind: bridge.Fit, Text: strings.TrimSpace(text), Value: d})
}

// sendSummary gives the caller a fit's findings as text, with advice in its own language.
func (a *app) sendSummary(sections []document.Section) {
	for i, s := range sections {
		sections[i].Details, sections[i].Notes = a.reworded(s.Details), a.reworded(s.Notes)
	}
	a.caller.Send(bridge.Event{Kind: bridge.Summary, Text: strings.TrimSpace(document.Text(sections...))})
}

func (a *app) reworded(sentences []string) (reworded []string) {
	for _, sentence := range sentences {
		reworded = append(reworded, a.caller.Reword(sentence))
	}
	return reworded
}
