package cluster

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A border describes how two sets of components meet in one draw.
type border struct {
	// moved is the number of rows that the median witness puts on the other side, and smaller that of the smaller set.
	moved, smaller float64
	// depth is that of the valley below the lower peak, and step is the gap between the peaks, in log density.
	depth, step float64
	// contested, ripple and chain are as in a link.
	contested, ripple, chain float64
	// contrast is the total variation between the two sets' shares of the groups.
	contrast float64
}

// The weights of the evidence at a border. They were set on labelled and simulated data, where
// the results change little around them. docs/clusters.md lists them.
const (
	// Later rounds need more, since witnesses that show their sets move more rows than those that show components.
	firstOdds, laterOdds = 1.9, 1.3

	depthWeight, mostDepth = 0.8, 6
	stepWeight, mostStep   = 0.35, 3
	chainWeight, mostChain = 1.7, 6
	mostRipple             = 3
	contrastWeight         = 4
	// Overlap counts between peaks that differ by less than levelStep. A lower one is rather a tail or a halo.
	levelStep = 2
)

// odds returns a score that is positive if the two sides are one cluster.
func (b border) odds(round int) float64 {
	odds := firstOdds
	if round > 0 {
		odds = laterOdds
	}
	// The witnesses put the border elsewhere.
	odds += math.Log((b.moved + 0.5) / (b.smaller + 0.5))
	// The border moves by fewer rows than it leaves in doubt: that is how real classes overlap.
	odds += min(0, math.Log((b.moved+1)/(b.contested+1))) * max(0, 1-b.step/levelStep)
	// There is a valley, unless the rows say that it is a ripple.
	odds += -depthWeight*min(b.depth, mostDepth) + max(-mostRipple, min(b.ripple, mostRipple)) + chainWeight*math.Log1p(min(b.chain, mostChain))
	// The sides differ in density, or in their groups.
	return odds - stepWeight*min(b.step, mostStep) - contrastWeight*b.contrast
}

// contrast returns the total variation between two sets' shares of the groups. A group's part
// fades when the two sets have few of its rows, for then their division is mostly chance.
func contrast(a, b []float64) (variation float64) {
	const fewRows = 10
	if a == nil {
		return 0
	}
	totalA, totalB := vec.Sum(a), vec.Sum(b)
	for g := range a {
		variation += math.Abs(a[g]/totalA-b[g]/totalB) / 2 * (a[g] + b[g]) / (a[g] + b[g] + fewRows)
	}
	return variation * min(totalA, totalB) / (min(totalA, totalB) + fewRows)
}
