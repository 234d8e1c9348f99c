package space

import (
	"math"
	"slices"
)

// Only the ratios of parts are modelled. But where every row adds up to 100, a row's one missing part is what
// the others leave. The same holds for directions of length 1.

const (
	// The totals of at least fewestWhole complete rows must agree to within mostSlack of themselves, but for one in a hundred.
	fewestWhole, mostSlack = 10, 0.02
	// leastSlack allows for the rounding error of a sum.
	leastSlack = 1e-7
)

// findWhole sets Whole and Slack.
func (o *Observations) findWhole() {
	if _, _, found := o.FirstMissing(); !found || !o.Kind.ScaleFree() {
		return
	}
	var sizes []float64
	value := make([]float64, len(o.Columns))
	for _, i := range o.completeRows() {
		o.At(value, nil, int(i))
		size, _ := o.closedSize(value, nil)
		sizes = append(sizes, size)
	}
	if len(sizes) < fewestWhole {
		return
	}
	slices.Sort(sizes)
	whole, odd := sizes[len(sizes)/2], len(sizes)/200
	if slack := max(whole-sizes[odd], sizes[len(sizes)-1-odd]-whole); slack <= mostSlack*whole {
		o.Whole, o.Slack = whole, max(slack, leastSlack*whole)
	}
}

// Left returns the size that a row's missing cells must have together, which is negative if the others
// already exceed the whole. It is NaN unless the whole and those others are all known.
func (s *Space) Left(value, step []float64) float64 {
	size, _ := s.closedSize(value, step)
	switch {
	case s.Whole == 0 || slices.ContainsFunc(step, func(step float64) bool { return IsGap(step) && step != Missing }):
		return math.NaN()
	case s.Kind == Directions && size < s.Whole:
		return math.Sqrt((s.Whole - size) * (s.Whole + size))
	}
	return s.Whole - size
}

// takeRemainders gives each row's only missing cell what the others leave.
func (o *Observations) takeRemainders() {
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	for i := 0; i < o.Len() && o.Whole > 0; i++ {
		o.At(value, step, i)
		c := slices.Index(step, Missing)
		if left := o.Left(value, step); c >= 0 && !slices.Contains(step[c+1:], Missing) && left >= -o.Slack {
			o.Values[c][i], o.Steps[c][i] = max(left, 0), Remainder
		}
	}
}
