package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/demo"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/report"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo NAME",
		Short: "Run a bundled analysis from end to end",
		Long:  "Run a bundled analysis: print its findings, and write its data, fits and reports to a folder.",
		Example: `  stickbreak demo penguins
  stickbreak demo paper -o results`,
		Args: cobra.ArbitraryArgs,
	}
	folder := new(demoFolder)
	flags := command.PersistentFlags()
	flags.StringVarP(&folder.path, "output", "o", "", "write to the folder `DIR` (default: demo-NAME)")
	flags.BoolVar(&folder.force, "force", false, "replace the demo's files if they exist")
	command.AddCommand(a.penguinsCommand(folder), a.paperCommand(folder))
	command.RunE = func(_ *cobra.Command, args []string) error {
		list := document.Section{Title: "The demos are:", Names: 2}
		for _, sub := range command.Commands() {
			list.Table = append(list.Table, document.Cells("stickbreak demo "+sub.Name(), sub.Short))
		}
		if len(args) > 0 {
			return input.Errorf("there is no demo %q. %s", args[0], strings.TrimSpace(document.Text(list)))
		}
		_, err := io.WriteString(a.stdout, document.Text(list))
		return err
	}
	return command
}

func (a *app) penguinsCommand(folder *demoFolder) *cobra.Command {
	return &cobra.Command{
		Use:   "penguins",
		Short: "Clusters that three islands share",
		Long: `Fit four measurements of the Palmer penguins by island, at defaults, and compare the
clusters with the species, which the fit does not see.

` + demo.PenguinsCredit,
		Example: "  stickbreak demo penguins",
		Args:    arguments(false),
		RunE:    func(*cobra.Command, []string) error { return a.demoPenguins(folder) },
	}
}

func (a *app) demoPenguins(folder *demoFolder) error {
	const name, credit = "penguins", "penguins-credit.txt"
	if err := folder.prepare(name, append(analysisFiles(name), credit)); err != nil {
		return err
	}
	if err := cmp.Or(folder.output(name+".csv").text(demo.PenguinsCSV), folder.output(credit).text(demo.PenguinsCredit)); err != nil {
		return err
	}
	fit, err := a.analyse(folder, name, demo.PenguinOptions(), nil)
	if err != nil {
		return err
	}
	if err := a.writeSummary(a.stdout, fit, folder.file(name+fitExtension), findings.Terminal); err != nil {
		return err
	}
	if _, err := fmt.Fprint(a.stdout, "\n", document.Text(document.Section{Title: "Credit", Details: []string{demo.PenguinsCredit}})); err != nil {
		return err
	}
	return checkConverged(fit, folder.file(name+fitExtension))
}

// A demoFolder is where a demo writes.
type demoFolder struct {
	path  string
	force bool
}

// prepare makes the folder, and checks all the files before any is written.
func (f *demoFolder) prepare(demoName string, files []string) error {
	if f.path = cmp.Or(f.path, "demo-"+demoName); f.path == "-" {
		return input.Errorf("a demo writes several files: name a folder with -o")
	}
	if err := os.MkdirAll(f.path, 0o777); err != nil {
		return input.Errorf("cannot make the demo's folder: %w. Choose another with -o", err)
	}
	for _, name := range files {
		if err := store.CheckOutput(f.file(name), f.force); err != nil {
			return err
		}
	}
	return nil
}

func (f *demoFolder) file(name string) string { return filepath.Join(f.path, name) }

// output returns one of the files that prepare has checked.
func (f *demoFolder) output(name string) *output { return &output{path: f.file(name)} }

// analysisFiles names the data, the fit and the report of an analysis.
func analysisFiles(name string) []string {
	return []string{name + ".csv", name + fitExtension, name + ".html"}
}

// analyse fits the data of an analysis, and writes its fit and its report. The truth may be nil.
func (a *app) analyse(folder *demoFolder, name string, opt stickbreak.Options, truth *stickbreak.Mixture) (*stickbreak.Result, error) {
	control := stickbreak.Control{Output: folder.file(name + fitExtension), Force: folder.force}
	fit, interrupted, err := a.sample(name, control, fitting(stickbreak.File(folder.file(name+".csv")), opt))
	if err != nil {
		return nil, err
	}
	if interrupted {
		return nil, &unfinishedError{"interrupted. To start the demo again, add --force"}
	}
	a.note("Saved %s", control.Output)
	return fit, a.writeReport(folder.output(name+".html"), report.Options{Truth: truth}, report.Fit{Result: fit})
}

// checkConverged returns an unfinishedError if the fit saved at path needs more sampling.
func checkConverged(fit *stickbreak.Result, path string) error {
	if fit.Diagnostics().Density {
		return nil
	}
	return &unfinishedError{fmt.Sprintf("%s has not converged: continue it with `stickbreak resume %s`", path, words.ShellPath(path))}
}
