package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/table"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare (FIT... | DATA --angles COLS | DATA --parts COLS | DATA --directions COLS)",
		Short: "Rank models by how well they predict",
		Long: `Rank fits of the same data, best first, by LPML, PSIS-LOO and WAIC. All three estimate
the log density of unseen rows, so higher is better. The table is CSV; remarks on what
is within noise, and on rows whose estimates are unreliable, go to stderr.

Given DATA and one angle, fit the six models of the projected Gamma paper's Table 3, and
print its Tables 3 and 4 for those data. Given several angles, parts or directions, fit
mixtures of the projected Gamma and of the logistic normal. The flags of fit then
apply to each model.`,
		Example: `  stickbreak compare single.sbfit mixture.sbfit
  stickbreak compare backscatter.csv --angles phase_deg --save fits
  stickbreak compare soil.csv --parts sand,silt,clay`,
		Args: arguments(true, "FIT"),
	}
	var asJSON bool
	var folder string
	analysis := addAnalysis(command)
	flags := command.Flags()
	// These are here only so that giving one gets a helpful refusal.
	for _, name := range []string{"circular", "axial", "values", "kernel", "mixing", "given"} {
		flags.Lookup(name).Hidden = true
	}
	flags.StringVar(&folder, "save", "", "keep the fits in `FOLDER`; --force replaces earlier ones")
	var fitOnly []*pflag.Flag
	flags.VisitAll(func(f *pflag.Flag) { fitOnly = append(fitOnly, f) })
	flags.BoolVar(&asJSON, "json", false, "write JSON")
	out := a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := out.check(args...); err != nil {
			return err
		}
		if len(analysis.kinds()) > 0 {
			return a.compareRivals(args, analysis, folder, asJSON, out)
		}
		if len(args) == 1 && isRegular(args[0]) && !store.IsFit(args[0]) {
			return input.Errorf("%s is not a fit file: to fit and compare models on it, add --angles, --parts or --directions", args[0])
		}
		if i := slices.IndexFunc(fitOnly, func(f *pflag.Flag) bool { return f.Changed }); i >= 0 {
			return input.Errorf("--%s applies to `compare DATA`, not to fits that are already made", fitOnly[i].Name)
		}
		return a.compareFits(args, asJSON, out)
	}
	return command
}

func (a *app) compareFits(paths []string, asJSON bool, out *output) error {
	var standings []stickbreak.Standing
	err := a.await("Comparing", "opening and scoring the fits", 0, func() error {
		fits, err := out.openFits(paths)
		if err == nil {
			standings, err = stickbreak.Compare(fits...)
		}
		return err
	})
	if err != nil {
		return err
	}
	if asJSON {
		return out.json(standings)
	}
	header := []string{
		"fit", "lpml", "elpd_loo", "waic", "lpml_diff", "lpml_diff_se", "elpd_loo_diff", "elpd_loo_diff_se",
		"waic_diff", "waic_diff_se", "unreliable",
	}
	err = out.table(header, func(w table.Sink) error {
		for _, s := range standings {
			w.Text(s.Fit)
			for _, x := range []stickbreak.Number{s.LPML, s.LOO, s.WAIC, s.LPMLDiff, s.LPMLDiffSE, s.LOODiff, s.LOODiffSE, s.WAICDiff, s.WAICDiffSE} {
				w.Number(float64(x))
			}
			w.Int(int64(len(s.Unreliable)))
			w.EndRow()
		}
		return nil
	})
	for _, s := range standings {
		for _, remark := range s.Remarks {
			a.note("%s", remark)
		}
	}
	return err
}
