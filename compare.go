package stickbreak

import (
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/opaque"
)

// A NamedFit is a result with the name by which a comparison calls it. Without one it is numbered.
type NamedFit struct {
	Name string
	*Result
}

// A Standing is one fit's place in a comparison. Each score is a log density, so higher
// is better. Each Diff is the score less the best fit's, and has a standard error.
type Standing struct {
	// Fit is the name, and Index the fit's place among the arguments of [Compare].
	Fit        string `json:"fit"`
	Index      int    `json:"-"`
	LPML       Number `json:"lpml"`
	LOO        Number `json:"elpd_loo"`
	WAIC       Number `json:"waic"`
	LPMLDiff   Number `json:"lpml_diff"`
	LPMLDiffSE Number `json:"lpml_diff_se"`
	LOODiff    Number `json:"elpd_loo_diff"`
	LOODiffSE  Number `json:"elpd_loo_diff_se"`
	WAICDiff   Number `json:"waic_diff"`
	WAICDiffSE Number `json:"waic_diff_se"`
	// WithinNoise is true if the scores cannot tell this fit from the best. Undecided adds that
	// they seem to, but only through rows that are unreliable in one of the two.
	WithinNoise bool `json:"within_noise"`
	Undecided   bool `json:"undecided"`
	Converged   bool `json:"converged"`
	// Unreliable lists the input's rows whose leave-one-out estimate cannot be trusted.
	Unreliable []int `json:"unreliable_rows"`
	// Components gives the probability of each number of occupied components.
	Components map[int]float64 `json:"clusters"`
	// Remarks say in sentences what all this means.
	Remarks []string `json:"remarks"`
}

// Compare ranks fits of the same data and resolution by PSIS-LOO, best first.
func Compare(fits ...NamedFit) ([]Standing, error) {
	var entrants []findings.Standing
	for _, fit := range fits {
		entrants = append(entrants, opaque.Get(fit.Result).Named(fit.Name))
	}
	ranked, err := findings.Compare(entrants)
	var standings []Standing
	for _, s := range ranked {
		fit := fits[s.Fit]
		standings = append(standings, Standing{
			Fit: s.Name, Index: s.Fit, LPML: Number(s.LPML.Value), LOO: Number(s.LOO.Value), WAIC: Number(s.WAIC.Value),
			LPMLDiff: Number(s.LPMLDiff.Value), LPMLDiffSE: Number(s.LPMLDiff.SE),
			LOODiff: Number(s.LOODiff.Value), LOODiffSE: Number(s.LOODiff.SE),
			WAICDiff: Number(s.WAICDiff.Value), WAICDiffSE: Number(s.WAICDiff.SE),
			WithinNoise: s.WithinNoise, Undecided: s.Undecided, Converged: fit.Diagnostics().Density, Unreliable: append([]int{}, s.Unreliable...),
			Components: probabilities(fit.Posterior().ComponentCount()), Remarks: s.Remarks,
		})
	}
	return standings, err
}
