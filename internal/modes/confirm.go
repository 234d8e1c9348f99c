package modes

import (
	"math"
	"slices"
)

// These are in nats.
const (
	// A further peak, or any peak at all, is as likely as not when it predicts the rows better by this much.
	peakCost, flatCost = 1, 2
	// CutCost is what two clouds gain over one by the free choice of where to cut the rows.
	CutCost = 5
)

// Confirm holds the bumps that Line found against a rival: one skewed, flat or long-tailed cloud. advantage returns how much
// better than the density such a cloud predicts the rows in a basin that has so many bumps, in nats.
//
// The bumps are divided at their lowest valley, again and again. A run of them that one cloud predicts better than
// its two halves are predicted, each in the best way, becomes one bump. If it is nearly so, the lesser half's
// peak loses Credence. The result includes how much better than the density the best account of all the rows is.
func Confirm(bumps []Bump, density []float64, advantage func(basin Bump, bumps int) float64) (kept []Bump, gain float64) {
	highest := func(run []Bump) *Bump {
		best := &run[0]
		for i, b := range run {
			if density[b.Peak] > density[best.Peak] {
				best = &run[i]
			}
		}
		return best
	}
	whole, cut := Bump{Peak: highest(bumps).Peak, Credence: 1, first: bumps[0].first}, 1
	for i, b := range bumps {
		whole.Mass, whole.cells = whole.Mass+b.Mass, whole.cells+b.cells
		if i > 1 && density[b.first] < density[bumps[cut].first] {
			cut = i
		}
	}
	asOne := advantage(whole, len(bumps))
	if whole.Plain = Logistic(asOne + peakCost); len(bumps) == 1 {
		return []Bump{whole}, max(asOne, 0)
	}
	left, leftGain := Confirm(bumps[:cut], density, advantage)
	right, rightGain := Confirm(bumps[cut:], density, advantage)
	gain = max(0, leftGain+rightGain-CutCost)
	evidence := gain - asOne - peakCost
	if evidence < 0 {
		whole.Plain = Logistic(-evidence)
		return []Bump{whole}, max(asOne, 0)
	}
	lesser := highest(left)
	if other := highest(right); density[other.Peak] < density[lesser.Peak] {
		lesser = other
	}
	lesser.Credence *= Logistic(evidence)
	return slices.Concat(left, right), gain
}

// UnlessFlat returns no bumps if a uniform density predicts the rows about as well as they do. It takes
// the uniform's advantage, in nats. If that is nearly so, every bump loses Credence.
func UnlessFlat(bumps []Bump, advantage float64) []Bump {
	evidence := -advantage - flatCost
	if evidence < 0 {
		return nil
	}
	for i := range bumps {
		bumps[i].Credence *= Logistic(evidence)
	}
	return bumps
}

// Logistic turns log odds into a probability.
func Logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// Among reports whether draw s is among a share of the draws that is spread evenly through them.
func Among(s int, share float64) bool {
	return math.Round(float64(s+1)*share) > math.Round(float64(s)*share)
}
