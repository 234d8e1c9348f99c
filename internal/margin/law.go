package margin

import (
	"math"
	"sort"
)

// A Law is a distribution that is even within each cell of an axis. It is not safe for concurrent use.
type Law struct {
	*Axis
	// Masses holds the probability of each cell.
	Masses []float64
	below  []float64 // each edge
}

// Set gives the law new probabilities, which sum to 1. It keeps the slice.
func (l *Law) Set(masses []float64) {
	if l.Masses = masses; l.below == nil {
		l.below = make([]float64, len(masses)+1)
	}
	sum, below := 0.0, l.below[1:]
	for i, mass := range masses {
		sum += mass
		below[i] = sum
	}
}

func (l *Law) upTo(at place) float64 { return l.below[at.cell] + at.fraction*l.Masses[at.cell] }

// Above returns the probability of a value greater than x.
func (l *Law) Above(x float64) float64 { return max(0, l.below[l.Cells()]-l.upTo(l.locate(x))) }

// Between returns the probability of a value from lo to hi. On a circle lo may exceed hi, for an arc across the wrap.
func (l *Law) Between(lo, hi float64) float64 {
	share := l.Above(lo) - l.Above(hi)
	if point := l.PointCell(lo); point < l.Cells() && l.Edges[point+1] == lo {
		share += l.Masses[point]
	}
	if lo > hi {
		share++
	}
	return min(max(share, 0), 1)
}

// Quantile returns the value below which lies a share p. On a circle that is counted from the point opposite the median.
func (l *Law) Quantile(p float64) float64 {
	if l.Period > 0 {
		_, p = math.Modf(l.upTo(l.locate(l.circularMedian())) + p + 0.5)
	}
	cell := sort.SearchFloat64s(l.below[1:l.Cells()], p)
	if !(l.Masses[cell] > 0) {
		return l.Edges[cell]
	}
	return l.Edges[cell] + l.Width(cell)*min((p-l.below[cell])/l.Masses[cell], 1)
}

// circularMedian returns the direction with the least mean distance round the circle (Fisher 1993).
// That distance falls while more than half of the mass lies in the half turn ahead.
func (l *Law) circularMedian() (median float64) {
	slope := func(edge int) float64 {
		ahead := l.upTo(l.opposite[edge]) - l.below[edge]
		if l.Edges[edge] >= l.Period/2 {
			ahead++
		}
		return 1 - 2*ahead
	}
	distance, least, from := 0.0, math.Inf(1), slope(0)
	for cell := range l.Cells() {
		to, width := slope(cell+1), l.Width(cell)
		if from <= 0 && to > 0 {
			part := width * from / (from - to)
			if here := distance + part*from/2; here < least {
				least, median = here, l.Edges[cell]+part
			}
		}
		distance, from = distance+width*(from+to)/2, to
	}
	return median
}
