package mixing

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// These methods serve splits and merges of labelled rows, in which the groups'
// weights are integrated out. An HDP keeps its top-level weights, so a split must
// propose how to divide one.

// ProposeWeights divides a top-level weight between two clusters, given their counts.
func (p *Process) ProposeWeights(a, b *Share, weight float64, r *rng.Rand) {
	u := 0.5 // a DP's weights are integrated out, and drawn afresh before their next use
	if p.Kind == HDP {
		u = r.Beta(p.likelyTables(a, weight), p.likelyTables(b, weight))
	}
	a.Weight, b.Weight = u*weight, (1-u)*weight
}

func (p *Process) likelyTables(s *Share, weight float64) float64 {
	sum, mass := 0.0, p.Alpha*weight/2
	for _, n := range s.Counts {
		if n > 0 {
			sum += 1 + mass*math.Log((mass+float64(n))/(mass+1))
		}
	}
	return sum
}

// LogSplitRatio returns the log prior odds of clusters a and b against their union,
// less the log density with which ProposeWeights gave them their weights.
func (p *Process) LogSplitRatio(a, b *Share) float64 {
	ratio := math.Log(p.Gamma)
	if p.Kind != HDP {
		return ratio + logBeta(float64(a.Size), float64(b.Size))
	}
	weight := a.Weight + b.Weight
	for j, na := range a.Counts {
		nb := b.Counts[j]
		ratio += p.logSeating(a.Weight, na) + p.logSeating(b.Weight, nb) - p.logSeating(weight, na+nb)
	}
	// The prior density of the fraction u is γ / (u (1 − u)).
	ta, tb := p.likelyTables(a, weight), p.likelyTables(b, weight)
	return ratio + logBeta(ta, tb) - ta*math.Log(a.Weight/weight) - tb*math.Log(b.Weight/weight)
}

func logBeta(a, b float64) float64 {
	return special.Lgamma(a) + special.Lgamma(b) - special.Lgamma(a+b)
}

// logSeating returns the log of the product of the attractions with which n rows of
// one group join a cluster.
func (p *Process) logSeating(weight float64, n int64) float64 {
	if n == 0 { // common, and must hold even when the weight has underflowed
		return 0
	}
	return special.LogRising(p.Alpha*weight, float64(n))
}
