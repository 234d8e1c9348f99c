package mixing

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
)

// Values are the numbers that a process holds. Their methods serve the top level, which
// is a Dirichlet process under every mixing that has more than one component.
type Values struct {
	// Gamma and Alpha are the concentrations at the top level and within groups, or 0 where there is none.
	Gamma, Alpha float64
	// Rest is the top-level weight outside the listed components.
	Rest float64
}

// Current returns v, so that a Process can embed it.
func (v *Values) Current() *Values { return v }

// Break breaks the next stick off a remaining weight.
func (v *Values) Break(remaining float64, r *rng.Rand) (stick, left float64) {
	logLeft := -r.Exp() / v.Gamma
	return -remaining * math.Expm1(logLeft), remaining * math.Exp(logLeft)
}

// LogDivideOdds returns the log prior odds of two components that take the fractions
// u and 1 − u of a top-level weight, against one that takes it all. They are per unit of u.
func (v *Values) LogDivideOdds(u float64) float64 { return math.Log(v.Gamma / (u * (1 - u))) }

// drawTop draws γ and then the top-level weights, given the shares' picks, and returns their
// total. The order matters: γ's update integrates the weights out, so they must come after it.
func (v *Values) drawTop(prior Concentration, shares []*Share, r *rng.Rand) (picks float64) {
	for _, s := range shares {
		picks += s.picks
	}
	v.drawGamma(prior, len(shares), picks, r)
	v.Rest = r.Gamma(v.Gamma)
	total := v.Rest
	for _, s := range shares {
		s.Weight = r.Gamma(s.picks)
		total += s.Weight
	}
	v.Rest /= total
	for _, s := range shares {
		s.Weight /= total
	}
	return picks
}

func (v *Values) drawGamma(prior Concentration, components int, picks float64, r *rng.Rand) {
	if prior.Fixed == 0 {
		count, exposure := augment(v.Gamma, picks, r)
		v.Gamma = prior.Given(float64(components)+count, exposure, r)
	}
}
