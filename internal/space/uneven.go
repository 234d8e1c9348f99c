package space

import (
	"maps"
	"math"
	"slices"
)

// Values that were rounded and then transformed, such as the sines of whole degrees,
// lie on an uneven lattice. Taken as exact, each would draw a cluster of its own.
const (
	minLevels, maxLevels = 10, 2000
	// Nine rows in ten must share their value with levelRows others or more.
	levelRows = 4
)

// findLevels returns the values of a column if they form such a lattice, well
// coarser than the even steps that were found in it.
func (o *Observations) findLevels(column []float64, steps []Step) []float64 {
	rows := map[float64]float64{}
	for i, x := range column {
		if rows[x] += float64(o.CountOf(i)); len(rows) > maxLevels {
			return nil
		}
	}
	levels, tied, total := slices.Sorted(maps.Keys(rows)), 0.0, 0.0
	for _, x := range levels {
		if total += rows[x]; rows[x] > levelRows {
			tied += rows[x]
		}
	}
	if len(levels) < minLevels || tied < 0.9*total || len(steps) > 0 && usualGap(levels) < 2.5*steps[0].Size {
		return nil
	}
	return levels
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
