package model

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
)

// Rules hold every constant from which a Spec is resolved. docs/models.md explains today's.
type Rules struct {
	// The default priors. Concentrations go by the names of a mixing's Parameters.
	Scaled         kernel.Scaled
	NIW            kernel.NIW
	Ties           kernel.TieRule
	Concentrations map[string]mixing.Concentration

	// The papers' priors. The Gaussian's Ψ is PaperPsi times the identity.
	PaperGammas                   kernel.Gammas
	PaperKappa, PaperNu, PaperPsi float64
	// The Gaussian comes from another source than the rest, with other concentrations.
	PaperConcentrations, PaperGaussianConcentrations map[string]mixing.Concentration

	Probes ProbeRule
}

// defaults returns the rules of new fits, for data of d dimensions. A saved fit
// holds its own numbers, so these may change.
func defaults(d float64) Rules {
	unit, logScale := mixing.Concentration{Shape: 1, Rate: 1}, kernel.NormalLaw{Mean: -1.5, SD: 2}
	// Under a base measure that fits the data, spare components cost almost nothing, so
	// it is this prior that keeps them few.
	few := mixing.Concentration{Shape: 1, Rate: 4}
	// Groups differ only through their weights, so those that share one component are exactly alike. Under a prior
	// that favours few, slight differences then get intervals far too narrow. These expect several in each group.
	several, spread := mixing.Concentration{Shape: 16, Rate: 8}, mixing.Concentration{Shape: 2, Rate: 1}
	vague := kernel.GammaLaw{Shape: 1, Rate: 0.05}
	return Rules{
		Scaled: kernel.Scaled{
			LocationFreedom: 4, PrecisionShape: 1.5, PrecisionShapeSD: 0.7, LogScale: logScale, ShapeSD: 1, ShapeMeanSD: 1, MaxCircleSpread: 9, MaxCircleVariance: 2,
		},
		NIW: kernel.NIW{
			KappaLaw: kernel.GammaLaw{Shape: 0.5, Rate: 2}, NuExcess: d + 2, NuSD: 1, PsiFreedom: 2*d + 2, ColumnSD: 1, LogScale: logScale,
		},
		// Fewer than eight ties could not pay for a component of their own. A heap of
		// this width adds about a quarter to the density around it.
		Ties:           kernel.TieRule{GapShare: 0.5, MinLattice: 5, MinHeap: 8, HeapShare: 0.8, HeapsPerSD: 6, StepShare: 0.6, StepRows: 6},
		Concentrations: map[string]mixing.Concentration{"M": few, "gamma": several, "alpha": spread},

		PaperGammas: kernel.Gammas{Shape: vague, Rate: vague},
		PaperKappa:  0.1, PaperNu: d + 2, PaperPsi: 1,
		PaperConcentrations:         map[string]mixing.Concentration{"M": {Shape: 2, Rate: 8}, "gamma": unit, "alpha": unit},
		PaperGaussianConcentrations: map[string]mixing.Concentration{"M": unit, "gamma": unit, "alpha": unit},

		Probes: ProbeRule{Pooled: 7, Groups: 4, Candidates: 20_000},
	}
}

// priors returns the default priors of a kernel in d dimensions, or the papers'.
func (r Rules) priors(kernelName string, d int, paper bool) (kernel.Base, map[string]mixing.Concentration) {
	base := kernel.Base{Scaled: &r.Scaled, Ties: r.Ties}
	switch gaussian := kernelName == kernel.GaussianName; {
	case gaussian && paper:
		psi := make([]float64, d*d)
		for i := range d {
			psi[i*d+i] = r.PaperPsi
		}
		return kernel.Base{NIW: &kernel.NIW{Mean: make([]float64, d), Kappa: r.PaperKappa, Nu: r.PaperNu, Psi: psi}}, r.PaperGaussianConcentrations
	case paper && kernelName == kernel.ProjectedGammaName:
		return kernel.Base{Gammas: &r.PaperGammas}, r.PaperConcentrations
	case gaussian || kernelName == kernel.LogisticNormalName:
		r.NIW.Mean = make([]float64, d)
		base.Scaled, base.NIW = nil, &r.NIW
	}
	if paper { // which gives the other kernels no base measure
		return base, r.PaperConcentrations
	}
	return base, r.Concentrations
}
