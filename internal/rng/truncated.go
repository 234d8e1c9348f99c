package rng

import "math"

// TruncatedNormal returns a standard normal variate given that it lies in [lo, hi]. It rejects
// from whichever of a normal, a uniform and an exponential suits the interval (Robert 1995).
func (r *Rand) TruncatedNormal(lo, hi float64) float64 {
	const wide = 2
	switch {
	case !(lo < hi) || math.IsInf(lo*lo, 1) && lo > 0: // also catches not-a-number
		return lo
	case hi < 0:
		return -r.TruncatedNormal(-hi, -lo)
	case lo > 0:
		return r.normalTail(lo, hi)
	}
	for hi-lo > wide {
		if x := r.Normal(); x >= lo && x <= hi {
			return x
		}
	}
	for {
		if x := lo + (hi-lo)*r.Float64(); r.Accept(-x * x / 2) {
			return x
		}
	}
}

func (r *Rand) normalTail(lo, hi float64) float64 {
	excess := 2 / (lo + math.Hypot(lo, 2)) // of the best rate over lo
	rate, least := lo+excess, max(excess-(hi-lo), 0)
	for {
		x := -math.Log1p(r.Float64()*math.Expm1(-rate*(hi-lo))) / rate
		if r.Accept((least*least - (x-excess)*(x-excess)) / 2) {
			return min(lo+x, hi)
		}
	}
}
