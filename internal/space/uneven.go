package space

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Values that were rounded and then transformed, such as the sines of whole degrees,
// lie on an uneven lattice. Taken as exact, each would attract a component of its own.
const (
	minLevels, maxLevels = 10, 2000
	// Nine rows in ten must share their value with levelRows others or more.
	levelRows = 4
	// Their usual gap is at least unevenGap even steps.
	unevenGap = 2.5
)

// findLevels returns the values of a column if they form such a lattice, well
// coarser than the even steps that were found in it.
func (t tally) findLevels(steps []Step) []float64 {
	tied := 0.0
	for _, rows := range t.rows {
		if rows > levelRows {
			tied += rows
		}
	}
	if n := len(t.values); n < minLevels || n > maxLevels || tied < 0.9*floats.Sum(t.rows) || len(steps) > 0 && usualGap(t.values) < unevenGap*steps[0].Size {
		return nil
	}
	return slices.Clone(t.values)
}

func usualGap(levels []float64) float64 {
	gaps := make([]float64, len(levels)-1)
	for i := range gaps {
		gaps[i] = levels[i+1] - levels[i]
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// levelSteps returns the step of each level: the distance to its nearer neighbour,
// unless that is unusually far or would reach the boundary.
func (s *Space) levelSteps(levels []float64) map[float64]float64 {
	if len(levels) < minLevels {
		return nil
	}
	least, most := s.stepLimits()
	most = min(most, 3*usualGap(levels))
	steps := map[float64]float64{}
	for i, x := range levels {
		below, above := math.Inf(1), math.Inf(1)
		if i > 0 {
			below = x - levels[i-1]
		}
		if i+1 < len(levels) {
			above = levels[i+1] - x
		}
		step := min(below, above, most)
		if clearance := s.clearance(x); clearance > 0 {
			step = min(step, clearance)
		}
		if step >= least {
			steps[x] = step
		}
	}
	return steps
}
