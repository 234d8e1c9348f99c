package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare (FIT... | DATA --angles COL)",
		Short: "Rank models by how well they predict",
		Long: `Rank fits of the same data, best first, by LPML, PSIS-LOO and WAIC. All three estimate
the log density of unseen rows, so higher is better. The table is CSV; remarks on what
is within noise, and on rows whose estimates are unreliable, go to stderr.

Given DATA and one angle, fit the six models of the projected Gamma paper's Table 3, and
print its Tables 3 and 4 for those data. The flags of fit then apply to each model.`,
		Example: `  stickbreak compare single.sbfit mixture.sbfit
  stickbreak compare backscatter.csv --angles phase_deg --save fits`,
		Args: arguments(true, "FIT"),
	}
	var asJSON bool
	var folder string
	analysis := addAnalysis(command)
	flags := command.Flags()
	// These are here only so that giving one gets a helpful refusal.
	for _, name := range []string{"directions", "parts", "circular", "axial", "values", "kernel", "mixing"} {
		flags.Lookup(name).Hidden = true
	}
	flags.StringVar(&folder, "save", "", "keep the six fits in `FOLDER`; --force replaces earlier ones")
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
			return input.Errorf("%s is not a fit file: to fit and compare the six models on it, add --angles COL", args[0])
		}
		if i := slices.IndexFunc(fitOnly, func(f *pflag.Flag) bool { return f.Changed }); i >= 0 {
			return input.Errorf("--%s applies to `compare DATA --angles COL`, not to fits that are already made", fitOnly[i].Name)
		}
		return a.compareFits(args, asJSON, out)
	}
	return command
}

// A standing is one fit's place in a comparison. Differences are from the best.
type standing struct {
	Fit         string            `json:"fit"`
	LPML        stickbreak.Number `json:"lpml"`
	LOO         stickbreak.Number `json:"elpd_loo"`
	WAIC        stickbreak.Number `json:"waic"`
	LPMLDiff    stickbreak.Number `json:"lpml_diff"`
	LPMLDiffSE  stickbreak.Number `json:"lpml_diff_se"`
	LOODiff     stickbreak.Number `json:"elpd_loo_diff"`
	LOODiffSE   stickbreak.Number `json:"elpd_loo_diff_se"`
	WAICDiff    stickbreak.Number `json:"waic_diff"`
	WAICDiffSE  stickbreak.Number `json:"waic_diff_se"`
	WithinNoise bool              `json:"within_noise"`
	Converged   bool              `json:"converged"`
	Unreliable  []int             `json:"unreliable_rows"`
	Clusters    map[int]float64   `json:"clusters"`
	Remarks     []string          `json:"remarks"`

	index int // among the fits that were compared
}

// rank compares named fits, and returns them best first.
func rank(names []string, fits []*stickbreak.Result) ([]standing, error) {
	posteriors := make([]*posterior.Posterior, len(fits))
	for i, fit := range fits {
		posteriors[i] = fit.Posterior()
	}
	ranks, err := posterior.Compare(posteriors...)
	if err != nil {
		return nil, err
	}
	type number = stickbreak.Number
	standings := make([]standing, len(ranks))
	for place, r := range ranks {
		s := standing{
			Fit: names[r.Fit], LPML: number(r.LPML.Value), LOO: number(r.LOO.Value), WAIC: number(r.WAIC.Value),
			LPMLDiff: number(r.LPMLDiff.Value), LPMLDiffSE: number(r.LPMLDiff.SE),
			LOODiff: number(r.LOODiff.Value), LOODiffSE: number(r.LOODiff.SE),
			WAICDiff: number(r.WAICDiff.Value), WAICDiffSE: number(r.WAICDiff.SE),
			WithinNoise: r.WithinNoise, Converged: fits[r.Fit].Diagnostics().Density,
			Unreliable: append([]int{}, r.Unreliable...), Clusters: map[int]float64{}, index: r.Fit,
		}
		for count, p := range posteriors[r.Fit].ComponentCount() {
			if p > 0 {
				s.Clusters[count] = p
			}
		}
		s.Remarks = s.remarks(place, names[ranks[0].Fit])
		standings[place] = s
	}
	return standings, nil
}

func (s *standing) remarks(place int, best string) []string {
	gap := fmt.Sprintf("elpd_loo %s, standard error %s", words.Fixed(float64(s.LOODiff), 1), words.Fixed(float64(s.LOODiffSE), 1))
	var remarks []string
	switch {
	case place == 0:
		remarks = append(remarks, s.Fit+" has the best score.")
	case s.WithinNoise:
		remarks = append(remarks, fmt.Sprintf("%s is within noise of %s (%s): these data do not tell them apart.", s.Fit, best, gap))
	default:
		remarks = append(remarks, fmt.Sprintf("%s predicts worse than %s (%s).", s.Fit, best, gap))
	}
	if !s.Converged {
		remarks = append(remarks, s.Fit+" has not converged, so its scores are rough.")
	}
	if len(s.Unreliable) > 0 {
		rows := make([]string, len(s.Unreliable))
		for i, row := range s.Unreliable {
			rows[i] = strconv.Itoa(row)
		}
		remarks = append(remarks, fmt.Sprintf("%s has %s whose leave-one-out estimate is unreliable (high Pareto k): %s.",
			s.Fit, words.Count(len(rows), "row"), words.List(rows, listed)))
	}
	return remarks
}

func (a *app) compareFits(paths []string, asJSON bool, out *output) error {
	var standings []standing
	err := a.await("Comparing", "opening and scoring the fits", 0, func() error {
		fits, err := openFits(paths)
		if err == nil {
			err = out.checkSource(fits[0])
		}
		if err == nil {
			standings, err = rank(paths, fits)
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
	err = out.table(header, func(w *table.Writer) error {
		for _, s := range standings {
			w.Text(s.Fit)
			for _, x := range []stickbreak.Number{s.LPML, s.LOO, s.WAIC, s.LPMLDiff, s.LPMLDiffSE, s.LOODiff, s.LOODiffSE, s.WAICDiff, s.WAICDiffSE} {
				w.Number(float64(x))
			}
			endRow(w, float64(len(s.Unreliable)))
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
