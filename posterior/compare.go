package posterior

import (
	"cmp"
	"math"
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
	WithinNoise                 bool  // LOODiff is too small to tell it from the best; false for the best itself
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
	less := func(terms, others []float64) Score {
		terms = slices.Clone(terms)
		vec.Axpy(terms, -1, others)
		return best.score(terms)
	}
	for i := 1; i < len(ranks); i++ {
		r := &ranks[i]
		own, top := fits[r.Fit].scores(), best.scores()
		r.LPMLDiff, r.LOODiff, r.WAICDiff = less(own.lpml, top.lpml), less(own.loo, top.loo), less(own.waic, top.waic)
		r.WithinNoise = math.Abs(r.LOODiff.Value) <= max(noiseErrors*r.LOODiff.SE, noiseFloor)
	}
	return ranks, nil
}

// difference says why scores of two sets of rows do not compare, or is empty if they do.
func difference(a, b *space.Observations) string {
	same := func(x, y [][]float64) bool { return slices.EqualFunc(x, y, slices.Equal) }
	switch {
	case !a.SameMeasure(&b.Space):
		return "their data are of different kinds or units, so their densities are in different measures"
	case len(a.Columns) != len(b.Columns) || a.Len() != b.Len() || a.Total() != b.Total():
		return "they are of different data; fit both to the same rows and columns"
	case !same(a.Steps, b.Steps):
		return "their data or their resolution differ; fit both to the same rows with the same Options.Resolution"
	case !same(a.Values, b.Values) || a.Count != nil && b.Count != nil && !slices.Equal(a.Count, b.Count):
		return "they are of different data; fit both to the same rows and columns, in the same order"
	}
	return ""
}
