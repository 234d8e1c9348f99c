package cluster

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// trialRows is about the most rows on which the bends are tried.
const trialRows = 400

// A curve is a rising or falling map of one standardised coordinate. It returns the new value, and the log of its slope.
type curve func(x float64) (y, logSlope float64)

// bend writes x under the curve that brings it nearest to a bell, and returns the weighted sum of the log slopes, and whether x is flat.
// A Gaussian that is bent back by any of the curves has a single peak.
func bend(dst, x, w []float64) (logSlope float64, isFlat bool) {
	// Evenly spaced in order of size, a few rows give the shape without noise.
	order := identity(len(x))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(x[a], x[b]) })
	var few, weights []float64
	stride := 1 + len(x)/trialRows
	for run := range slices.Chunk(order, stride) {
		weight := 0.0
		for _, i := range run {
			weight += w[i]
		}
		few, weights = append(few, x[run[len(run)/2]]), append(weights, weight)
	}
	lo, hi, n := x[order[0]], x[order[len(x)-1]], vec.Sum(w)
	// A sample falls short of its range's ends by about one gap.
	gap := (hi - lo) / n
	flat := func(x float64) (float64, float64) {
		return probit((x-lo+gap)/(hi-lo+2*gap), -math.Log(hi-lo+2*gap))
	}
	y := make([]float64, len(few))
	score := func(f curve) (logLikelihood, variance float64) {
		logSlope := apply(y, few, weights, f)
		_, variance = stat.PopMeanVariance(y, weights)
		return logSlope - n/2*math.Log(variance), variance
	}
	curves := append(skews(few, lo, hi), decay(lo-gap/10), decay(hi+gap/10))
	scores := make([]float64, len(curves))
	for i, f := range curves {
		scores[i], _ = score(f)
	}
	// The flat curve makes a uniform variable a standard normal. One with clearly more variance would peak at both ends.
	if level, variance := score(flat); variance < 1+2.5*math.Sqrt(2/n) && level > slices.Max(scores) {
		return apply(dst, x, w, flat), true
	}
	return apply(dst, x, w, curves[floats.MaxIdx(scores)]), false
}

func apply(dst, x, w []float64, f curve) (logSlope float64) {
	for i, v := range x {
		y, slope := f(v)
		dst[i], logSlope = y, logSlope+w[i]*slope
	}
	return logSlope
}

// probit returns the normal score of a value, and the log of its slope, given the value's tail probability and log density.
func probit(tail, logDensity float64) (y, logSlope float64) {
	y = mathext.NormalQuantile(tail)
	return y, logDensity + (y*y+math.Log(2*math.Pi))/2
}

// decay returns the curve that makes a standard normal of an exponential variable with mean 0 that starts at an edge.
func decay(edge float64) curve {
	const farthest = 700 // beyond it the tail underflows
	return func(x float64) (float64, float64) {
		lengths := min(1-x/edge, farthest)
		return probit(math.Exp(-lengths), -lengths-math.Log(math.Abs(edge)))
	}
}

// skews returns the curves for values that are sorted and lie from lo to hi: logs and cube roots from a little
// beyond either end, which suit lognormal and Gamma shapes, and Johnson's (1949) asinh, which suits two long tails.
func skews(sorted []float64, lo, hi float64) (curves []curve) {
	for _, gap := range []float64{0.002, 0.01, 0.03, 0.1, 0.25, 0.6, 1.5, 4} {
		for _, end := range []float64{lo - gap, hi + gap} {
			curves = append(curves, func(x float64) (float64, float64) {
				y := math.Log(math.Abs(x - end))
				return y, -y
			}, func(x float64) (float64, float64) {
				log := math.Log(math.Abs(x - end))
				return 3 * math.Exp(log/3), -2 * log / 3
			})
		}
	}
	for _, quantile := range []float64{0.1, 0.3, 0.5, 0.7, 0.9} {
		centre := sorted[int(quantile*float64(len(sorted)))]
		for _, width := range []float64{0.1, 0.3, 1, 3} {
			curves = append(curves, func(x float64) (float64, float64) {
				return math.Asinh((x - centre) / width), -math.Log((x-centre)*(x-centre)+width*width) / 2
			})
		}
	}
	return curves
}
