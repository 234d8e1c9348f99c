package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// comparedGroups is the most groups that findings and figures compare: the largest.
const comparedGroups = 150

// A Survey compares the largest groups of a fit.
type Survey struct {
	*posterior.Distances
	// Notes say if there are more groups.
	Notes []string

	estimates *posterior.Estimates
	index     map[surveyKey]posterior.Estimate
}

type surveyKey struct {
	group        int
	column, name string
}

// ComparesGroups reports whether there are several groups, each with a distribution of its own.
func (fit *Fit) ComparesGroups() bool {
	return fit.Model.Mixing.GroupsDiffer() && len(fit.Model.Obs.Groups) > 1
}

// NewSurvey makes that of a fit which ComparesGroups. For several columns it has only their means and spreads.
func (fit *Fit) NewSurvey() (s *Survey, err error) {
	groups, notes := fit.LargestGroups(comparedGroups)
	slices.Sort(groups)
	s = &Survey{Notes: notes, index: map[surveyKey]posterior.Estimate{}}
	question := posterior.Question{Groups: groups, MomentsOnly: len(fit.Model.Obs.Columns) > 1}
	if s.estimates, err = fit.Posterior().Estimate(question, posterior.DefaultLevel); err != nil {
		return nil, err
	}
	for _, q := range s.estimates.Quantities {
		s.index[surveyKey{q.Group, q.Column, q.Name}] = q.Estimate
	}
	s.Distances, err = fit.Posterior().Distances(groups, posterior.DefaultLevel)
	return s, err
}

// Of returns a quantity of a column in a group, and whether the survey has it.
func (s *Survey) Of(group int, column, name string) (posterior.Estimate, bool) {
	e, ok := s.index[surveyKey{group, column, name}]
	return e, ok
}

// Spread returns the name of the quantity that best shows how widely the data vary.
func (fit *Fit) Spread() string {
	if fit.Model.Obs.Kind.Periodic() {
		return posterior.ResultantLength
	}
	return posterior.SD
}

// QuantityName puts that of a mean or a spread into words.
func (fit *Fit) QuantityName(name string) string {
	switch kind := fit.Model.Obs.Kind; {
	case name == posterior.SD:
		return "standard deviation"
	case name == posterior.ResultantLength:
		return "resultant length"
	case kind.Periodic():
		return "mean direction"
	case kind == space.Parts:
		return "mean share"
	}
	return "mean"
}

// DifferingColumns returns, in their order, the n columns whose means vary most between groups beside their uncertainty,
// with a note if there are more.
func (fit *Fit) DifferingColumns(s *Survey, n int) (columns []int, notes []string) {
	names := fit.Model.Obs.Columns
	columns, ratios := make([]int, len(names)), make([]float64, len(names))
	for c, name := range names {
		var means, precisions []float64
		for _, group := range s.Groups {
			e, _ := s.Of(group, name, posterior.Mean)
			means, precisions = append(means, e.Mean), append(precisions, math.Pow(e.Upper-e.Lower, -2))
		}
		columns[c], ratios[c] = c, stat.PopVariance(means, precisions)*floats.Sum(precisions)
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(ratios[b], ratios[a]) })
	if n < len(names) {
		notes = []string{fmt.Sprintf("These are the %d of %s in which the groups differ most clearly.", n, words.Count(len(names), "column"))}
	}
	return slices.Sorted(slices.Values(first(columns, n))), notes
}

// EstimateNotes says what the answer to a question leaves out, or takes in, that a reader may not expect.
func (fit *Fit) EstimateNotes(q posterior.Question) (notes []string) {
	obs := fit.Model.Obs
	if len(obs.Groups) > 1 && !fit.ComparesGroups() {
		notes = append(notes, groupsAlike+` To tell them apart, fit them with Options.Mixing = "hdp".`)
	}
	if fit.ComparesGroups() && fit.favoursFew() {
		notes = append(notes, "This fit's prior favours few components, so the intervals of slight differences between groups may be too narrow. The default prior does not: refit with it.")
	}
	if !fit.Posterior().SeeksModes(q) {
		notes = append(notes, fmt.Sprintf("Modes in several columns are left out for more than %d groups. Pick some with Question.Groups.", posterior.MaxSurfaceGroups))
	}
	for _, heap := range fit.Posterior().Heaps() {
		verb := "counts in all these estimates but the modes"
		if obs.Kind.Periodic() {
			verb = "is left out of these estimates, since on a circle it is likely to be a code"
		}
		notes = append(notes, fmt.Sprintf("The heap of %s at %g %s.", words.Count(heap.Rows, "observation"), heap.Value, verb))
	}
	return notes
}

// favoursFew reports whether the top-level concentration's prior is small, and the data have not overruled it.
func (fit *Fit) favoursFew() bool {
	const smallMean, fewComponents = 1, 6
	small := slices.ContainsFunc(fit.Model.Mixing.Parameters(), func(p mixing.Parameter) bool { return !p.Local && p.Mean() <= smallMean })
	return small && fit.Posterior().ComponentCount().Mean() < fewComponents
}
