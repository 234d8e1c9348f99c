package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A difference in LOO is noise if it is within noiseErrors standard errors. Below
// noiseFloor the standard error is itself too unsure to say otherwise.
const (
	noiseErrors = 2
	noiseFloor  = 4
)

// A Rank is one fit's place in a comparison.
type Rank struct {
	Fit int // its index among the arguments of Compare
	Scores
	LPMLDiff, LOODiff, WAICDiff Score // this fit less the best one
	// WithinNoise tells that LOODiff cannot tell it from the best, and is false for the best itself. Undecided adds
	// that LOODiff would, but not without the rows that are unreliable in one of the two.
	WithinNoise, Undecided bool
}

// Compare ranks fits of the same data and resolution by PSIS-LOO, best first.
func Compare(fits ...*Posterior) ([]Rank, error) {
	if len(fits) == 0 {
		return nil, input.Errorf("there are no fits to compare")
	}
	for i, fit := range fits[1:] {
		if fault := difference(fits[0].obs, fit.obs); fault != "" {
			return nil, input.Errorf("fits 1 and %d cannot be compared: %s", i+2, fault)
		}
	}
	ranks := make([]Rank, len(fits))
	for i, fit := range fits {
		ranks[i] = Rank{Fit: i, Scores: fit.Scores()}
	}
	slices.SortStableFunc(ranks, func(a, b Rank) int { return cmp.Compare(b.LOO.Value, a.LOO.Value) })
	best := fits[ranks[0].Fit]
	top := best.scores()
	less := func(terms, others []float64) []float64 {
		terms = slices.Clone(terms)
		vec.Axpy(terms, -1, others)
		return terms
	}
	for i := 1; i < len(ranks); i++ {
		r := &ranks[i]
		own := fits[r.Fit].scores()
		gaps := less(own.loo, top.loo)
		r.LPMLDiff, r.LOODiff, r.WAICDiff = best.score(less(own.lpml, top.lpml)), best.score(gaps), best.score(less(own.waic, top.waic))
		for row := range gaps {
			if own.ParetoK[row] > own.limit || top.ParetoK[row] > top.limit {
				gaps[row] = 0
			}
		}
		r.Undecided = clearlyWorse(r.LOODiff) && !clearlyWorse(best.score(gaps))
		r.WithinNoise = !clearlyWorse(r.LOODiff) || r.Undecided
	}
	return ranks, nil
}

func clearlyWorse(gap Score) bool { return -gap.Value > max(noiseErrors*gap.SE, noiseFloor) }

// difference says why scores of two sets of rows do not compare, or is empty if they do.
func difference(a, b *space.Observations) string {
	same := func(x, y [][]float64) bool { return slices.EqualFunc(x, y, slices.Equal) }
	saturated := func(r space.Rounding) bool { return r.Saturated > 0 }
	switch {
	case !a.SameMeasure(&b.Space):
		return "their data are of different kinds or units, so their densities are in different measures"
	case len(a.Columns) != len(b.Columns) || a.Len() != b.Len() || a.Total() != b.Total():
		if a.Skipped != b.Skipped {
			return "they skipped different rows for missing values; fit both to a file that holds only the rows which both can use"
		}
		return "they are of different data; fit both to the same rows and columns"
	case slices.ContainsFunc(a.Rounding, saturated) != slices.ContainsFunc(b.Rounding, saturated):
		return `one takes a heap at a ceiling as censored, and the other does not; write those cells as limits, as in >100, and fit both again`
	case !same(a.Steps, b.Steps):
		return "their data or their resolution differ; fit both to the same rows with the same Options.Resolution"
	case !same(a.Values, b.Values) || a.Count != nil && b.Count != nil && !slices.Equal(a.Count, b.Count):
		return "they are of different data; fit both to the same rows and columns, in the same order"
	}
	return ""
}
