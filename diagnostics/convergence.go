// Package diagnostics judges Markov chain output: whether chains agree, how much
// their draws are worth, and how well a model predicts a row that is left out.
//
// The convergence measures are the rank-normalised ones of the R package posterior,
// and the predictive ones are those of the R package loo. Draws are given by chain,
// and are never modified. NaN means "not available": the draws are constant, not all
// finite or too few, or the chains differ in length.
package diagnostics

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// Summary holds the convergence measures of one quantity, as the functions of the
// same names give them.
type Summary struct {
	RHat, BulkESS, TailESS, MCSE float64
}

// Summarise returns all four measures, and sorts the draws only once.
func Summarise(chains [][]float64) Summary {
	s, ok := newSample(chains)
	if !ok {
		nan := math.NaN()
		return Summary{nan, nan, nan, nan}
	}
	order := s.sorted()
	bulk := s.normalScores(order)
	return Summary{RHat: s.rHat(order, bulk), BulkESS: bulk.ess(), TailESS: s.tailESS(order), MCSE: s.mcse()}
}

// RHat returns the larger of the split R-hats of the draws' ranks and of the ranks
// of their distances from the median, so it notices chains that differ in location
// or in spread. Values above 1.01 mean that the chains do not yet agree. It needs
// four draws in each chain.
func RHat(chains [][]float64) float64 {
	return measure(chains, func(s sample) float64 {
		order := s.sorted()
		return s.rHat(order, s.normalScores(order))
	})
}

// BulkESS returns the effective sample size of the draws' ranks, which tells how
// well the centre of the distribution is known. Aim for 100 for each chain. Like
// TailESS and MCSE, it needs six draws in each chain.
func BulkESS(chains [][]float64) float64 {
	return measure(chains, func(s sample) float64 { return s.normalScores(s.sorted()).ess() })
}

// TailESS returns the smaller of the effective sample sizes of the 5% and 95%
// quantiles, which tells how well an interval's ends are known. It is NaN for a
// discrete quantity whose 95% quantile is also its largest value.
func TailESS(chains [][]float64) float64 {
	return measure(chains, func(s sample) float64 { return s.tailESS(s.sorted()) })
}

// MCSE returns the Monte Carlo standard error of the mean of the draws.
func MCSE(chains [][]float64) float64 { return measure(chains, sample.mcse) }

// measure returns one measure of the chains, or NaN if they have none.
func measure(chains [][]float64, of func(sample) float64) float64 {
	if s, ok := newSample(chains); ok {
		return of(s)
	}
	return math.NaN()
}

// A sample holds draws with every chain split in two, so that a drifting chain
// disagrees with itself.
type sample struct {
	// values has the half chains, then the middle draws of chains of odd length.
	// Those count towards quantiles and the standard deviation only.
	values       []float64
	halves, half int // how many half chains there are, and their length
}

func newSample(chains [][]float64) (s sample, ok bool) {
	if len(chains) == 0 || len(chains[0]) < 4 {
		return s, false
	}
	n := len(chains[0])
	s = sample{values: make([]float64, 0, n*len(chains)), halves: 2 * len(chains), half: n / 2}
	for _, c := range chains {
		if len(c) != n || !vec.Finite(c...) {
			return s, false
		}
		s.values = append(append(s.values, c[:s.half]...), c[n-s.half:]...)
	}
	for _, c := range chains {
		s.values = append(s.values, c[s.half:n-s.half]...)
	}
	return s, true
}

// inHalves returns how many of the values belong to half chains.
func (s sample) inHalves() int { return s.halves * s.half }

func (s sample) rHat(order []entry, bulk split) float64 {
	return max(bulk.rHat(), s.normalScores(fold(order)).rHat())
}

func (s sample) tailESS(order []entry) float64 {
	least := math.Inf(1)
	below := make([]float64, s.inHalves())
	for _, p := range []float64{0.05, 0.95} {
		q := quantile(order, p)
		for i, v := range s.values[:len(below)] {
			below[i] = 0
			if v <= q {
				below[i] = 1
			}
		}
		least = min(least, newSplit(below, s.halves).ess())
	}
	return least
}

func (s sample) mcse() float64 {
	// Rescaling keeps the squares of very small or very large draws in range.
	scale := 0.0
	for _, v := range s.values {
		if a := math.Abs(v); a > scale {
			scale = a
		}
	}
	if scale == 0 {
		return math.NaN()
	}
	x := make([]float64, len(s.values))
	for i, v := range s.values {
		x[i] = v / scale
	}
	spread := variance(x)
	return scale * math.Sqrt(spread/newSplit(x[:s.inHalves()], s.halves).ess())
}

func mean(x []float64) float64 { return vec.Sum(x) / float64(len(x)) }

// variance is the sample variance, with divisor len(x)-1.
func variance(x []float64) float64 {
	centre, squares := mean(x), 0.0
	for _, v := range x {
		squares += (v - centre) * (v - centre)
	}
	return squares / float64(len(x)-1)
}
