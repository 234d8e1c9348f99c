package mixing

import (
	"fmt"

	"github.com/stickbreak/stickbreak/internal/rng"
)

// A Concentration is Fixed if that is above 0, and otherwise Gamma(Shape, Rate).
type Concentration struct{ Fixed, Shape, Rate float64 }

// A Parameter is one of a mixing's concentrations, under the name that users know.
type Parameter struct {
	Name string
	Concentration
	// Local tells that it acts within groups, as Values.Alpha, and not at the top level.
	Local bool
}

// Value picks the parameter from a draw's two concentrations.
func (p Parameter) Value(gamma, alpha float64) float64 {
	if p.Local {
		return alpha
	}
	return gamma
}

// Mean returns the prior mean.
func (c Concentration) Mean() float64 {
	if c.Fixed > 0 {
		return c.Fixed
	}
	return c.Shape / c.Rate
}

func (c Concentration) String() string {
	if c.Fixed > 0 {
		return fmt.Sprintf("fixed at %g", c.Fixed)
	}
	return fmt.Sprintf("Gamma(%g, %g)", c.Shape, c.Rate)
}

// Given draws the concentration given a likelihood ∝ c^count × exp(−c × exposure).
func (c Concentration) Given(count, exposure float64, r *rng.Rand) float64 {
	if c.Fixed > 0 {
		return c.Fixed
	}
	return max(r.Gamma(c.Shape+count)/(c.Rate+exposure), 1e-300)
}

// augment turns the factor Γ(c) / Γ(c + n) into c^count × exp(−c × exposure), with the
// auxiliary variables of Escobar and West (1995) and Teh and others (2006).
func augment(c, n float64, r *rng.Rand) (count, exposure float64) {
	logX, _ := r.LogBeta(c+1, n)
	if r.Float64()*(n+c) < n {
		count = -1
	}
	return count, -logX
}
