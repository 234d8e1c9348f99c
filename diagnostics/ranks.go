package diagnostics

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/mathext"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// An entry is a draw and its place in sample.values.
type entry struct {
	value float64
	index int
}

// sorted returns the draws in increasing order, which is most of the cost of a convergence check.
func (s sample) sorted() []entry {
	order := make([]entry, len(s.values))
	for i, v := range s.values {
		order[i] = entry{v, i}
	}
	vec.SortBy(order, func(e entry) float64 { return e.value })
	return order
}

// quantile interpolates between sorted draws as R does by default. The conversions
// forbid fused arithmetic, whose rounding could move a draw across the quantile.
func quantile(order []entry, p float64) float64 {
	position, h := math.Modf(1 + float64(float64(len(order)-1)*p))
	lo, hi := order[int(position)-1].value, order[int(position)].value
	if lo == hi {
		return lo
	}
	return float64((1-h)*lo) + float64(h*hi)
}

// fold returns the sorted distances of sorted draws from their median, by merging
// the two sides from the middle outwards.
func fold(order []entry) []entry {
	median := quantile(order, 0.5)
	right := sort.Search(len(order), func(i int) bool { return order[i].value >= median })
	left := right - 1
	folded := make([]entry, len(order))
	for i := range folded {
		if left < 0 || right < len(order) && order[right].value-median < median-order[left].value {
			folded[i] = entry{order[right].value - median, order[right].index}
			right++
		} else {
			folded[i] = entry{median - order[left].value, order[left].index}
			left--
		}
	}
	return folded
}

// normalScores replaces each draw of the half chains by the normal quantile of its
// rank, with Blom's offset. Ties share their mean rank.
func (s sample) normalScores(order []entry) split {
	n := s.inHalves()
	scores := make([]float64, len(order))
	for below := 0; len(order) > 0; {
		run, ranked := 0, 0
		for ; run < len(order) && order[run].value == order[0].value; run++ {
			if order[run].index < n {
				ranked++
			}
		}
		rank := float64(below) + float64(ranked+1)/2
		z := mathext.NormalQuantile((rank - 0.375) / (float64(n) + 0.25))
		for _, e := range order[:run] {
			scores[e.index] = z
		}
		order, below = order[run:], below+ranked
	}
	return newSplit(scores[:n], s.halves)
}
