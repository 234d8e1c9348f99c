package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/demo"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// maxRuns keeps a slip of the finger from asking for days of work.
const maxRuns = 10_000

func (a *app) paperCommand(folder *demoFolder) *cobra.Command {
	command := &cobra.Command{
		Use:   "paper",
		Short: "The projected Gamma paper's examples",
		Long: `Simulate and fit Examples 4.1 to 4.5 of the projected Gamma paper, at its sample sizes
and priors, and set the results beside the truth and the paper's Tables 1 and 2. Example 4.5
is then run many times to look for false modes: on one sample, as in the paper, and on
fresh ones. The paper's real data are not included.`,
		Example: `  stickbreak demo paper
  stickbreak demo paper --example 4.2 --runs 20`,
		Args: arguments(false),
	}
	only, runs := "", demo.PaperRuns
	addChoice(command, &only, "example", "run only the example `NAME`: %s", demo.ExampleNames()...)
	command.Flags().Var(positive{&runs}, "runs", "repeat Example 4.5, or the one named, `N` times on one sample and N times on fresh ones")
	command.RunE = func(*cobra.Command, []string) error {
		if runs > maxRuns {
			return input.Errorf("--runs can be at most %s", words.Int(maxRuns))
		}
		examples, err := demo.Examples(only)
		if err != nil {
			return err
		}
		if only != "" && command.Flags().Changed("runs") {
			examples[0].Repeated = true
		}
		return a.demoPaper(folder, examples, runs)
	}
	return command
}

func exampleName(e demo.Example) string { return "example-" + e.Name }
func runsFile(e demo.Example) string    { return exampleName(e) + "-runs.csv" }

// demoPaper prints each example as soon as it is done.
func (a *app) demoPaper(folder *demoFolder, examples []demo.Example, runs int) error {
	var files []string
	for _, e := range examples {
		if files = append(files, analysisFiles(exampleName(e))...); e.Repeated {
			files = append(files, runsFile(e))
		}
	}
	if err := folder.prepare("paper", files); err != nil {
		return err
	}
	var unconverged error
	for _, e := range examples {
		fit, err := a.fitExample(folder, e)
		if err != nil {
			return err
		}
		unconverged = cmp.Or(unconverged, checkConverged(fit, folder.file(exampleName(e)+fitExtension)))
		if e.Repeated {
			if err := a.repeatExample(folder, e, runs); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(a.stdout, document.Text(document.Section{Title: "Reading these results", Details: []string{
		"Angles are in radians. The L1 error is the area between the fitted and the true density, from 0 to 2. " +
			"The authors' samples were not published, so ours differ, and the probabilities of Tables 1 and 2 vary widely from one sample to the next. " +
			"The paper's USGS data are not included, and its Tables 3 and 4 are not reproduced.",
	}}))
	return cmp.Or(err, unconverged)
}

func (a *app) fitExample(folder *demoFolder, e demo.Example) (*stickbreak.Result, error) {
	name := exampleName(e)
	if err := writeSample(folder.output(name+".csv"), e.Truth.Columns, "", nil, e.Sample(demo.SampleSeed)); err != nil {
		return nil, err
	}
	fit, err := a.analyse(folder, name, e.Options(), e.Truth)
	if err != nil {
		return nil, err
	}
	assessment, err := e.Assess(fit)
	if err != nil {
		return nil, err
	}
	modes := document.Section{
		Title: fmt.Sprintf("Example %s: %s, %s", e.Name, e.Title, words.Count(fit.Data().Len(), "row")), Table: modePairs(assessment.Pairs), Names: 3,
		Notes: []string{fmt.Sprintf("L1 error %s. The 95%% band holds the true density at %s of the grid.", words.Fixed(assessment.L1, 3), words.Percent(assessment.Coverage))},
	}
	names, counts := []string{"probability"}, []posterior.Distribution{fit.Posterior().ComponentCount()}
	if e.Table > 0 {
		names, counts = append(names, fmt.Sprintf("the paper's Table %d", e.Table)), append(counts, e.Components)
	}
	_, err = fmt.Fprintln(a.stdout, document.Text(modes, document.Section{Table: findings.CountTable(names, counts), Notes: opaque.Get(fit).Verdicts()}))
	return fit, err
}

func modePairs(pairs []demo.ModePair) [][]document.Cell {
	table := [][]document.Cell{document.Cells("true mode", "found", "95% interval", "in draws")}
	for _, pair := range pairs {
		row := []string{"none", "missed"}
		if pair.True != nil {
			row[0] = radians(pair.True)
		}
		if m := pair.Found; m != nil {
			row = []string{row[0], radians(m.At), radians(m.Lower) + " to " + radians(m.Upper), words.Percent(m.Support)}
		}
		table = append(table, document.Cells(row...))
	}
	return table
}

// radians writes one angle, or several in brackets.
func radians(point []float64) string {
	var parts []string
	for _, x := range point {
		parts = append(parts, words.Fixed(x, 3))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// repeatExample runs an example n times on its sample and n times on fresh ones.
func (a *app) repeatExample(folder *demoFolder, e demo.Example, n int) error {
	var (
		rows [][]document.Cell
		all  []demo.Run
	)
	for _, study := range []struct {
		data  string
		fresh bool
	}{{"the same sample", false}, {"fresh samples", true}} {
		a.note("Example %s: %s on %s", e.Name, words.Count(n, "run"), study.data)
		runs, err := e.Repeat(context.Background(), n, study.fresh, runtime.GOMAXPROCS(0))
		if err != nil {
			return err
		}
		rows, all = append(rows, tallyRuns(study.data, runs)), append(all, runs...)
	}
	if err := writeRuns(folder.output(runsFile(e)), all); err != nil {
		return err
	}
	a.note("Wrote %s", folder.file(runsFile(e)))
	truth := all[0].TrueModes
	header := document.Cells("data", "runs", "with "+words.Count(truth, "mode"), "with "+words.Count(truth, "bump"), "mean L1", "mean coverage", "converged")
	s := document.Section{
		Title: fmt.Sprintf("Example %s repeated: how many predictive densities have the true number of modes?", e.Name),
		Table: slices.Insert(rows, 0, header), Names: 1,
		Notes: []string{fmt.Sprintf("Each run keeps %s draws, converged or not. A mode stands clear of its surroundings; "+
			"a bump is any local maximum inside the range, however slight.", words.Int(demo.RunDraws))},
	}
	if e.Finding != "" {
		s.Notes = append(s.Notes, "The paper: "+e.Finding+".")
	}
	_, err := fmt.Fprintln(a.stdout, document.Text(s))
	return err
}

func tallyRuns(data string, runs []demo.Run) []document.Cell {
	var rightModes, rightMaxima, converged int
	var l1, coverage float64
	for _, run := range runs {
		l1 += run.L1 / float64(len(runs))
		coverage += run.Coverage / float64(len(runs))
		if run.Modes == run.TrueModes {
			rightModes++
		}
		if run.Maxima == run.TrueModes {
			rightMaxima++
		}
		if run.Converged {
			converged++
		}
	}
	return document.Cells(data, words.Int(len(runs)), words.Int(rightModes), words.Int(rightMaxima), words.Fixed(l1, 3), words.Percent(coverage), words.Int(converged))
}

func writeRuns(out *output, runs []demo.Run) error {
	return out.table([]string{"sample_seed", "seed", "modes", "bumps", "converged", "l1", "coverage"}, func(w table.Sink) error {
		for _, run := range runs {
			w.Int(int64(run.SampleSeed))
			w.Int(int64(run.Seed))
			w.Int(int64(run.Modes))
			w.Int(int64(run.Maxima))
			w.Text(strconv.FormatBool(run.Converged))
			endRow(w, run.L1, run.Coverage)
		}
		return nil
	})
}
