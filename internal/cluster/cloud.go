package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A cloud is the rival of a mixture: one population of whatever skew and tails. It is Student's t
// or a Gaussian, either in the coordinates themselves or after each has been bent towards a bell.

const (
	// leastCloudShare is the chance below which a row takes no part in a cloud.
	leastCloudShare = 0.05
	studentSteps    = 4
	// In a small sample two overlapping classes look flat too, and they are the commoner. So a flat cloud must beat them by this many nats.
	flatHandicap = 5
)

// The degrees of freedom that are tried, with and without bending.
var (
	bentFreedoms     = []float64{8, gaussianFreedom}
	straightFreedoms = []float64{2, 4, 8, gaussianFreedom}
)

// gaussianFreedom makes Student's t a Gaussian, for any number of rows that a sample has.
const gaussianFreedom = 1e5

// Advantage returns how much better than the mixture one cloud predicts a part of the rows, in nats, and by how much it must
// do so to be believed. The part is given by each row's share in it, and would otherwise be so many peaks or clusters.
// The result is -Inf if it has too few rows to fit a cloud.
func (r *Rows) Advantage(shares []float64, pieces int) (nats, handicap float64) {
	var members []member
	var picked []int32
	var w []float64
	for i, share := range shares {
		if share > leastCloudShare {
			members, picked, w = append(members, member{int32(i), float32(share)}), append(picked, int32(i)), append(w, share)
		}
	}
	d, n := float64(r.Dim), vec.Sum(w)
	if n < d+4 {
		return math.Inf(-1), 0
	}
	straight, bent := vec.NewMatrix(len(w), r.Dim), vec.NewMatrix(len(w), r.Dim)
	straight.Gather(r.Points, r.Dim, picked)
	if r.Period > 0 {
		origin := r.direction(members)
		for i, x := range straight.Col(0) {
			straight.Data[i] = math.Remainder(x-origin, r.Period)
		}
	}
	var logScale, logSlope float64
	for c := range r.Dim {
		sd := standardise(straight.Col(c), w)
		if !(sd > 0) {
			return math.Inf(-1), 0
		}
		logScale += n * math.Log(sd)
		slope, flat := bend(bent.Col(c), straight.Col(c), w)
		if logSlope += slope; flat && pieces <= 2 {
			handicap = flatHandicap
		}
	}
	// Akaike's correction for small samples turns a fit's likelihood into its prediction. A bend counts as one parameter.
	optimism := d * (d + 3) / 2 * n / (n - d - 2)
	mixture := r.mixtureScore(picked, w) + logScale
	// In one dimension the rows are quantiles, and carry the evidence of all the data. In more they have their own noise.
	weight := 1.0
	if r.Dim == 1 {
		weight = r.Weight
	}
	asIs := weight*(studentScore(straight, r.Dim, w, straightFreedoms)-mixture) - optimism - 1
	nats = weight*(studentScore(bent, r.Dim, w, bentFreedoms)+logSlope-mixture) - optimism - d
	return max(asIs, nats), min(handicap, max(0, nats-asIs))
}

// mixtureScore returns the mixture's log prediction of some rows, given that they are in the part.
// The part's density is the whole's, times each row's share, over the part's weight in the row's group.
func (r *Rows) mixtureScore(rows []int32, shares []float64) (score float64) {
	groupOf := r.Group
	if groupOf == nil {
		groupOf = make([]int32, len(r.LogDensity))
	}
	counts := vec.NewTable[float64](2, int(slices.Max(groupOf))+1)
	all, inside := counts[0], counts[1]
	for _, g := range groupOf {
		all[g]++
	}
	for i, row := range rows {
		inside[groupOf[row]] += shares[i]
	}
	for i, row := range rows {
		g := groupOf[row]
		score += shares[i] * (r.LogDensity[row] + math.Log(shares[i]*all[g]/inside[g]))
	}
	return score
}

// standardise gives x mean 0 and variance 1 under the weights w, and returns its standard deviation.
func standardise(x, w []float64) float64 {
	mean, variance := stat.PopMeanVariance(x, w)
	sd := math.Sqrt(variance)
	for i := range x {
		x[i] = (x[i] - mean) / sd
	}
	return sd
}

// studentScore returns the greatest weighted log likelihood of Student's t, among some degrees of freedom.
func studentScore(x vec.Matrix, dim int, w, freedoms []float64) float64 {
	d, n, best := float64(dim), vec.Sum(w), math.Inf(-1)
	m, mean, scale := kernel.NewMoments(dim), make([]float64, dim), make([]float64, dim*dim)
	whiten, shift := make([]float64, tri.Packed(dim)), make([]float64, dim)
	pull, spread := make([]float64, len(w)), make([]float64, len(w))
	for _, freedom := range freedoms {
		copy(pull, w)
		// Expectation and maximisation: a row pulls on the fit less the further out it lies.
		for range studentSteps {
			m.Reset()
			m.AddWeighted(x, pull)
			m.Scatter(mean, scale)
			if !tri.Cholesky(scale, dim) {
				break
			}
			tri.Invert(whiten, scale, dim)
			tri.MulPacked(shift, whiten, mean)
			vec.Quadratic(spread, 1, m.N/freedom, shift, whiten, x)
			level := special.Lgamma((freedom+d)/2) - special.Lgamma(freedom/2) - d/2*math.Log(freedom*math.Pi/m.N) - tri.LogDet(scale, dim)
			best = max(best, n*level-(freedom+d)/2*vec.DotLog(w, spread))
			if freedom == gaussianFreedom {
				break
			}
			for i := range pull {
				pull[i] = w[i] * (1 + d/freedom) / spread[i]
			}
		}
	}
	return best
}
