package rng

import "math"

// VonMises returns a von Mises draw about 0, in (-pi, pi], for a finite kappa >= 0.
func (r *Rand) VonMises(kappa float64) float64 {
	// Best and Fisher's wrapped Cauchy envelope, written in t = tan(theta/2) so that
	// nothing cancels at either extreme of kappa.
	floor := (1 + 1/(math.Hypot(1, 2*kappa)+2*kappa)) / 2
	width := math.Sqrt(floor / (floor + 2*kappa))
	for {
		t := width * math.Tan(math.Pi*(r.Float64()-0.5))
		c := floor + 2*kappa*t*t/(1+t*t)
		// Negated, so that a NaN comes out instead of looping.
		if u := r.Float64(); u < c*(2-c) || !(math.Log(c/u) < c-1) {
			return 2 * math.Atan(t)
		}
	}
}
