package modes

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Peak is a local maximum of a Surface.
type Peak struct {
	At     []float64
	Height float64 // the log density
	Mass   float64 // the probability of its basin
}

const (
	// Saddles are sought towards this many of each peak's nearest neighbours,
	neighbours = 6
	// at this many points of the straight line between them.
	pathPoints = 11
	// sameHeight is the dip in log density below which two climbs reached one peak.
	sameHeight = 2e-3
)

// Find returns the index of the peak that is the same as p, or -1.
func Find(f Surface, peaks []Peak, p Peak) int {
	return slices.IndexFunc(peaks, func(q Peak) bool {
		return math.Abs(p.Height-q.Height) < sameHeight && saddle(f, p, q) > min(p.Height, q.Height)-sameHeight
	})
}

// Prune merges each peak whose excess mass is below minMass into a neighbour. It
// returns those that remain, at least one, and the place among them of each peak given.
func Prune(f Surface, peaks []Peak, minMass float64) (kept []Peak, owner []int) {
	peaks = slices.Clone(peaks)
	levels := saddles(f, peaks)
	into := make([]int, len(peaks))
	var alive []int
	for i := range peaks {
		into[i], alive = i, append(alive, i)
	}
	for len(alive) > 1 {
		least, target, leastExcess := -1, -1, minMass
		for _, i := range alive {
			j := highestSaddle(levels[i], alive, i)
			if e := peaks[i].Mass * shareAbove(peaks[i].Height-levels[i][j]); e < leastExcess {
				least, target, leastExcess = i, j, e
			}
		}
		if least < 0 {
			break
		}
		peaks[target].Mass += peaks[least].Mass
		alive = slices.DeleteFunc(alive, func(i int) bool { return i == least })
		for i := range peaks {
			level := max(levels[target][i], levels[least][i])
			levels[target][i], levels[i][target] = level, level
			if into[i] == least {
				into[i] = target
			}
		}
	}
	for _, i := range alive {
		kept = append(kept, peaks[i])
	}
	for _, i := range into {
		owner = append(owner, slices.Index(alive, i))
	}
	return kept, owner
}

func highestSaddle(levels []float64, alive []int, self int) int {
	best := -1
	for _, j := range alive {
		if j != self && (best < 0 || levels[j] > levels[best]) {
			best = j
		}
	}
	return best
}

// shareAbove returns the share of a normal curve that lies above a level, given
// how far below the top that is in log density. Judging a peak by its profile
// towards the saddle makes the rule mean the same in any number of dimensions.
func shareAbove(depth float64) float64 {
	if !(depth > 0) {
		return 0
	}
	t := math.Sqrt(min(depth, 100))
	return math.Erf(t) - 2/math.SqrtPi*t*math.Exp(-t*t)
}

// saddles returns the saddle levels between near peaks, and -Inf between far ones.
func saddles(f Surface, peaks []Peak) [][]float64 {
	n := len(peaks)
	levels := make([][]float64, n)
	for i := range levels {
		levels[i] = slices.Repeat([]float64{math.Inf(-1)}, n)
	}
	order, distance := make([]int, n), make([]float64, n)
	for i, p := range peaks {
		for j, q := range peaks {
			order[j], distance[j] = j, 0
			for c := range p.At {
				distance[j] = math.Hypot(distance[j], p.At[c]-q.At[c])
			}
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distance[a], distance[b]) })
		for _, j := range order[:min(n, neighbours+1)] {
			if j != i && math.IsInf(levels[i][j], -1) {
				levels[i][j] = saddle(f, p, peaks[j])
				levels[j][i] = levels[i][j]
			}
		}
	}
	return levels
}

// saddle returns the lowest log density on the line between two peaks.
func saddle(f Surface, p, q Peak) float64 {
	points := vec.NewTable[float64](pathPoints, len(p.At))
	for s, point := range points {
		t := float64(s+1) / (pathPoints + 1)
		for c := range point {
			point[c] = p.At[c] + t*(q.At[c]-p.At[c])
		}
	}
	heights := make([]float64, pathPoints)
	f(heights, points)
	return min(slices.Min(heights), p.Height, q.Height)
}
