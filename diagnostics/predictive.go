package diagnostics

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// minTail is the fewest importance ratios to which a Pareto tail is fitted.
const minTail = 5

// LOO returns one row's leave-one-out log predictive density, by Pareto-smoothed
// importance sampling, from its log-likelihood under each posterior draw. The draws
// are taken as independent (loo's r_eff = 1).
//
// elpd is unreliable when paretoK is above 0.7. paretoK is +Inf, and the ratios are
// left unsmoothed, when no tail can be fitted: there are 20 draws or fewer, or too
// many of the smallest log-likelihoods are equal.
func LOO(logLik []float64) (elpd, paretoK float64) {
	if len(logLik) == 0 || !vec.Finite(logLik...) {
		return math.NaN(), math.NaN()
	}
	draws := float64(len(logLik))
	size := int(math.Ceil(min(0.2*draws, 3*math.Sqrt(draws))))
	if size < minTail {
		return LogCPO(logLik), math.Inf(1)
	}
	logRatio := make([]float64, len(logLik))
	least := slices.Min(logLik)
	for i, v := range logLik {
		logRatio[i] = least - v
	}
	largestFirst(logRatio, size+1)
	slices.Sort(logRatio[:size+1])
	cutoff, tail, body := math.Exp(logRatio[0]), logRatio[1:size+1], logRatio[size+1:]

	smoothed, paretoK := smoothTail(tail, cutoff)
	if smoothed == nil {
		return LogCPO(logLik), math.Inf(1)
	}
	vec.Exp(body, body)
	weight := cutoff + vec.Sum(body) + vec.Sum(smoothed)
	// Weight times likelihood is exp(least) for every draw that was not smoothed.
	vec.Log(smoothed, smoothed)
	vec.Axpy(smoothed, -1, tail)
	weighted := special.LogAddExp(math.Log(draws-float64(size)), logSumExp(smoothed))
	return least + weighted - math.Log(weight), paretoK
}

// WAIC returns one row's term of the widely applicable information criterion, on
// the scale of LOO, and the penalty that it includes: the variance of logLik.
// Prefer LOO when a penalty is above 0.4.
func WAIC(logLik []float64) (elpd, penalty float64) {
	if len(logLik) < 2 || !vec.Finite(logLik...) {
		return math.NaN(), math.NaN()
	}
	penalty = variance(logLik)
	return logSumExp(slices.Clone(logLik)) - math.Log(float64(len(logLik))) - penalty, penalty
}

// LogCPO returns the log of one row's conditional predictive ordinate, the harmonic
// mean of its likelihoods; the sum over rows is the LPML. It estimates the same
// thing as LOO, less steadily, and is for comparison with published values.
func LogCPO(logLik []float64) float64 {
	if len(logLik) == 0 || !vec.Finite(logLik...) {
		return math.NaN()
	}
	negated := make([]float64, len(logLik))
	vec.Axpy(negated, -1, logLik)
	return math.Log(float64(len(logLik))) - logSumExp(negated)
}

// logSumExp is special.LogSumExp in vector arithmetic. It overwrites x.
func logSumExp(x []float64) float64 {
	top := slices.Max(x)
	for i := range x {
		x[i] -= top
	}
	vec.Exp(x, x)
	return top + math.Log(vec.Sum(x))
}

// largestFirst moves the k largest values to the front of x, in no useful order.
// They are kept in a heap, which most of the rest pass with one comparison.
func largestFirst(x []float64, k int) {
	heap := x[:k]
	for i := k/2 - 1; i >= 0; i-- {
		siftDown(heap, i)
	}
	for i := k; i < len(x); i++ {
		if x[i] > heap[0] {
			x[i], heap[0] = heap[0], x[i]
			siftDown(heap, 0)
		}
	}
}

// siftDown restores a heap that has its least value on top.
func siftDown(heap []float64, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[i] <= heap[child] {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
