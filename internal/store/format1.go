package store

import (
	"context"
	"encoding/json"
	"regexp"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
)

// migrate1 resolves the model of a format-1 file, which only named its priors. All else
// in such a file reads as in format 2.
func migrate1(obs *space.Observations, spec model.Spec) (*model.Model, error) {
	spec.ExpectComponents = 0 // it had no effect
	if spec.Prior == model.File {
		// A prior file changed the papers' priors, and a null in a list stood for 0.
		var file map[string]any
		if err := json.Unmarshal(nullInList.ReplaceAll(spec.PriorJSON, []byte("${1}0")), &file); err != nil {
			return nil, err
		}
		if file == nil {
			file = map[string]any{}
		}
		file["from"] = model.Paper
		spec.PriorJSON, _ = json.Marshal(file) // it came from JSON
	}
	outline, err := rules1(float64(obs.Dim())).Outline(obs, spec)
	if err != nil {
		return nil, err
	}
	return outline.Build(context.Background())
}

var nullInList = regexp.MustCompile(`([\[,]\s*)null`)

// rules1 returns the constants of format 1, for points with d coordinates. They must never
// change. A test compares what the code makes of them with fits that hold those numbers.
func rules1(d float64) model.Rules {
	unit, few := mixing.Concentration{Shape: 1, Rate: 1}, mixing.Concentration{Shape: 1, Rate: 4}
	logScale, vague := kernel.NormalLaw{Mean: -1.5, SD: 2}, kernel.GammaLaw{Shape: 1, Rate: 0.05}
	return model.Rules{
		Scaled: kernel.Scaled{
			LocationFreedom: 4, PrecisionShape: 1.5, LogScale: logScale, ShapeSD: 1, ShapeMeanSD: 1, MaxCircleSpread: 9, MaxCircleVariance: 2,
		},
		NIW: kernel.NIW{
			KappaLaw: kernel.GammaLaw{Shape: 0.5, Rate: 2}, NuExcess: d + 2, NuSD: 1, PsiFreedom: 2*d + 2, ColumnSD: 1, LogScale: logScale,
		},
		Ties:           kernel.TieRule{GapShare: 0.5, MinLattice: 5, MinHeap: 8, HeapShare: 0.8, HeapsPerSD: 6},
		Concentrations: map[string]mixing.Concentration{"M": few, "gamma": few, "alpha": unit},

		PaperGammas: kernel.Gammas{Shape: vague, Rate: vague},
		PaperKappa:  0.1, PaperNu: d + 2, PaperPsi: 1,
		PaperConcentrations:         map[string]mixing.Concentration{"M": {Shape: 2, Rate: 8}, "gamma": unit, "alpha": unit},
		PaperGaussianConcentrations: map[string]mixing.Concentration{"M": unit, "gamma": unit, "alpha": unit},

		Probes: model.ProbeRule{Pooled: 7, Groups: 4, Candidates: 20_000},
	}
}
