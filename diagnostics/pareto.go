package diagnostics

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// smoothTail replaces the largest importance ratios, given as increasing logs that
// end at 0, by the quantiles of a generalised Pareto distribution fitted to their
// excess over cutoff. It returns those and the fitted shape, or nil if no fit exists.
func smoothTail(logRatio []float64, cutoff float64) (ratio []float64, shape float64) {
	if logRatio[0] == 0 {
		return nil, 0
	}
	ratio = make([]float64, len(logRatio))
	for i, v := range logRatio {
		ratio[i] = math.Exp(v) - cutoff
	}
	shape, scale := fitPareto(ratio)
	if !(scale > 0) {
		return nil, 0
	}
	// A weak prior, worth ten draws, pulls the shape towards 1/2.
	n := float64(len(ratio))
	shape = (n*shape + 5) / (n + 10)
	for i := range ratio {
		survival := 1 - (float64(i)+0.5)/n
		ratio[i] = min(cutoff+scale*math.Expm1(-shape*math.Log(survival))/shape, 1)
	}
	return ratio, shape
}

// fitPareto is Zhang and Stephens's estimate from increasing x: the posterior mean
// of theta = shape/scale over a grid, under the profile likelihood. The results are
// NaN when the lowest quarter of x is 0.
func fitPareto(x []float64) (shape, scale float64) {
	n := len(x)
	quartile, largest := x[(n+2)/4-1], x[n-1]
	points := 30 + int(math.Sqrt(float64(n)))
	grid, logLik, work := make([]float64, points), make([]float64, points), make([]float64, n)
	for j := range grid {
		grid[j] = (math.Sqrt(float64(points)/(float64(j)+0.5))-1)/(3*quartile) - 1/largest
		k := profileShape(work, grid[j], x)
		logLik[j] = float64(n) * (math.Log(grid[j]/k) - k - 1)
	}
	theta, total := 0.0, special.LogSumExp(logLik)
	for j, g := range grid {
		theta += g * math.Exp(logLik[j]-total)
	}
	shape = profileShape(work, theta, x)
	return shape, shape / theta
}

// profileShape returns the likeliest shape given theta: the mean of log(1 + theta*x).
func profileShape(work []float64, theta float64, x []float64) float64 {
	if math.Abs(theta*x[len(x)-1]) < 0.01 { // adding 1 would lose digits
		for i, v := range x {
			work[i] = math.Log1p(theta * v)
		}
		return mean(work)
	}
	vec.Fill(work, 1)
	vec.Axpy(work, theta, x)
	vec.Log(work, work)
	return mean(work)
}
