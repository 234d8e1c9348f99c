package kernel

import (
	"context"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Sample is what a base measure sees of the data.
type Sample struct {
	// Points holds each observation in the kernel's coordinates.
	Points vec.Matrix
	// Counts says how often each occurred.
	Counts []float64
	// Exact marks those that are not rounded, whose ties the likelihood takes literally.
	Exact []bool
	// ExactIn, if not nil, does that for each coordinate that is a measurement or a covariate.
	ExactIn [][]bool
	// Steps, if not nil, holds the finest step of each column of measurements, or 0 if some are exact.
	Steps []float64
	// Stop, if not nil, abandons the work on a large sample, as package halt describes.
	Stop context.Context
}

// spread returns the mean and variance of one number for each observation.
func (s Sample) spread(x []float64) (mean, variance float64) {
	n := vec.Sum(s.Counts)
	mean = vec.Dot(s.Counts, x) / n
	for i, v := range x {
		variance += s.Counts[i] * (v - mean) * (v - mean)
	}
	return mean, max(variance/n, 1e-20)
}

// centredLogs describes each coordinate of points on the orthant, as its log less the mean of the
// logs. Variances and tie scatters are scaled to those of independent logs that are all alike.
type centredLogs struct{ means, variances, ties []float64 }

func (s Sample) centredLogs(dim int, rule TieRule) (logs centredLogs) {
	average, centred, d := make([]float64, s.Points.Rows), make([]float64, s.Points.Rows), float64(dim)
	for i := range dim {
		vec.Axpy(average, 1/d, s.Points.Col(i))
	}
	for i := range dim {
		copy(centred, s.Points.Col(i))
		vec.Axpy(centred, -1, average)
		mean, variance := s.spread(centred)
		logs.means, logs.variances = append(logs.means, mean), append(logs.variances, variance*(d/(d-1)))
		logs.ties = append(logs.ties, s.tieScatter(centred, rule)*d/(d-1))
	}
	return logs
}

// A TieRule says how narrow a component of exactly tied values may be. Without a limit,
// a spike on each tied value would fit better than any smooth density.
type TieRule struct {
	// GapShare is the least width, as a share of the gap between neighbouring values. The
	// local gap is used, and not the median, where three values in a row each have MinLattice ties.
	GapShare, MinLattice float64
	// A heap is MinHeap or more ties amid finer values. Its least width is HeapShare of the
	// span that holds as many rows on each side, but at most 1/HeapsPerSD of the data's deviation.
	MinHeap, HeapShare, HeapsPerSD float64
	// StepShare is the least width of the typical component, as a share of the step of rounded measurements.
	// They cannot show finer detail, so it takes the evidence of StepRows rows or more to give a component any.
	StepShare, StepRows float64
}

func (t TieRule) valid() bool {
	return t == TieRule{} || positive(t.GapShare, t.MinLattice, t.MinHeap, t.HeapShare, t.HeapsPerSD) && between(0, MaxSetting, t.StepShare, t.StepRows)
}

// tieScatter returns the prior sum of squares that keeps every component as wide as the rule asks.
func (s Sample) tieScatter(x []float64, rule TieRule) float64 {
	halt.Check(s.Stop)
	values, ties := s.distinct(x)
	halt.Check(s.Stop)
	if len(values) < 2 || slices.Max(ties) == 1 {
		return 0
	}
	gaps := make([]float64, len(values)-1)
	for i := range gaps {
		gaps[i] = values[i+1] - values[i]
	}
	usual := slices.Sorted(slices.Values(gaps))[len(gaps)/2] * rule.GapShare
	worst := slices.Max(ties) * usual * usual
	_, variance := s.spread(x)
	for i := 1; i < len(gaps); i++ {
		width := 0.0
		if min(ties[i-1], ties[i], ties[i+1]) >= rule.MinLattice {
			width = min(gaps[i-1], gaps[i]) * rule.GapShare
		}
		if ties[i] >= rule.MinHeap {
			width = max(width, min(rule.HeapShare*heapSpan(values, ties, i), math.Sqrt(variance)/rule.HeapsPerSD))
		}
		worst = max(worst, ties[i]*width*width)
	}
	return worst
}

// heapSpan returns the span about value i that holds as many rows on each side as it has
// ties, or 0 if it does not lie amid finer values.
func heapSpan(values, ties []float64, i int) float64 {
	lo, hi, below, above := i, i, 0.0, 0.0
	for ; below < ties[i] && lo > 0; below += ties[lo] {
		lo--
	}
	for ; above < ties[i] && hi < len(values)-1; above += ties[hi] {
		hi++
	}
	span := values[hi] - values[lo]
	if min(below, above) < ties[i] || values[i+1]-values[i-1] > span/2 {
		return 0
	}
	return span
}

// distinct returns the exact values in order, and how often each occurred.
func (s Sample) distinct(x []float64) (values, ties []float64) {
	extra := map[float64]float64{}
	sorted := make([]float64, 0, len(x))
	for i, v := range x {
		if !s.Exact[i] {
			continue
		}
		if sorted = append(sorted, v); s.Counts[i] > 1 {
			extra[v] += s.Counts[i] - 1
		}
	}
	vec.Sort(sorted)
	for i, v := range sorted {
		// Proportional rows, such as 1:2 and 3:6, are ties whose logs differ by rounding error.
		if i == 0 || v-sorted[i-1] > 1e-13 {
			values, ties = append(values, v), append(ties, 0)
		}
		if ties[len(ties)-1]++; i == 0 || v != sorted[i-1] {
			ties[len(ties)-1] += extra[v]
		}
	}
	return values, ties
}
