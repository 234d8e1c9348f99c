package cli

import (
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/words"
)

func (a *app) summaryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "summary FIT",
		Short: "Print the findings of a fit",
		Long: `Print what was read, the density, its modes, the clusters, their weights in each group,
the predictive score and whether the chains converged. --diagnostics and the JSON also
have the R-hat, effective sample sizes and Monte Carlo error of every quantity behind the
verdicts, and each of the sampler's moves with its acceptance and share of time.`,
		Example: `  stickbreak summary leaves.sbfit
  stickbreak summary leaves.sbfit --json`,
		Args: arguments(false, "FIT"),
	}
	asJSON := command.Flags().Bool("json", false, "write JSON")
	room := findings.Terminal
	command.Flags().BoolVar(&room.Diagnostics, "diagnostics", false, "add tables of the figures behind the verdicts, and of the sampler's moves")
	by, out := addDivision(command), a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := out.openFit(args[0])
		if err != nil {
			return err
		}
		if fit, err = by.apply(fit); err != nil {
			return err
		}
		if !*asJSON {
			return out.write(func(w io.Writer) error { return a.writeSummary(w, fit, args[0], room) })
		}
		if a.caller != nil {
			found, err := opaque.Get(fit).Interpret(room)
			if err != nil {
				return err
			}
			a.sendSummary(found.Sections)
		}
		summary, err := fit.Summary()
		if err != nil {
			return err
		}
		return out.json(summary)
	}
	return command
}

// writeSummary writes the findings of the fit that is saved at path, and what to type next.
func (a *app) writeSummary(w io.Writer, fit *stickbreak.Result, path string, room findings.Room) error {
	found, err := opaque.Get(fit).Interpret(room)
	if err != nil {
		return err
	}
	sections := append(a.untold(found.Sections), nextSteps(fit, words.ShellPath(path))...)
	_, err = io.WriteString(w, document.Text(sections...))
	return err
}

// untold drops the notes that are already on the screen.
func (a *app) untold(sections []document.Section) []document.Section {
	for i, s := range sections {
		sections[i].Notes = slices.DeleteFunc(s.Notes, func(note string) bool { return slices.Contains(a.onScreen, note) })
	}
	return sections
}

func nextSteps(fit *stickbreak.Result, path string) []document.Section {
	resume, density := "stickbreak resume "+path, "stickbreak density "+path
	if info := fit.Info(); info.Outcome == stickbreak.Complete {
		resume += " --draws " + strconv.Itoa(max(2*info.Draws, 1000))
	}
	if _, err := fit.Posterior().Grid(2); err != nil {
		density += " --at POINTS.csv"
	}
	steps := []document.Section{{Title: "Next"}}
	grade := opaque.Get(fit).Grade()
	if grade != findings.Good && !opaque.Get(fit).Stuck() {
		steps = append(steps, document.Section{Details: []string{"To sample more:"}, Commands: []string{resume}})
	}
	if grade != findings.Poor && fit.Data().Given != nil {
		steps = append(steps, document.Section{
			Details:  []string{"For a figure of the data against the covariates, and estimates at values in a file:"},
			Commands: []string{"stickbreak plot " + path, "stickbreak estimate " + path + " --at VALUES.csv"},
		})
	} else if grade != findings.Poor {
		steps = append(steps, document.Section{
			Details:  []string{"For tables of the density with its band, and of each row's cluster:"},
			Commands: []string{density, "stickbreak clusters " + path},
		})
	}
	if len(steps) == 1 {
		return nil
	}
	return steps
}
