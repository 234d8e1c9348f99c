package space

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
)

const (
	// A step below negligible times a column's standard deviation is treated as
	// exact, except within nearBoundary steps of the boundary.
	negligible   = 1.0 / 500
	nearBoundary = 50
	// A gap of emptySteps above a column's zeros shows a limit of detection.
	emptySteps = 4
)

// findRounding works out the steps of each column, without yet giving them to rows.
func (o *Observations) findRounding(notations map[string]table.Notation) error {
	o.Rounding = make([]Rounding, len(o.Columns))
	for c := range o.Values {
		r, asked := &o.Rounding[c], o.Resolution.of(c)
		r.Column = o.Columns[c]
		switch compass := notations[r.Column].Step; {
		case asked.Fixed && asked.Step > 0 && !o.allowsStep(asked.Step):
			lo, hi := o.stepLimits()
			return input.Errorf("Options.Resolution %v does not suit %s; give a step in the unit of the data, from %.3g to %.3g", asked.Step, o.Kind.Setting(), lo, hi)
		case asked.Fixed && asked.Step > 0:
			r.Steps = []Step{{Size: asked.Step, Tolerance: slack * asked.Step}}
		case asked.Fixed:
		case compass > 0 && o.allowsStep(compass):
			r.Steps = []Step{{Size: compass}}
		default:
			o.detectRounding(r, c)
		}
		spread := o.spread(c)
		for k := range r.Steps {
			r.Steps[k].Negligible = r.Steps[k].Negligible || r.Steps[k].Size < negligible*spread
		}
		if r.Floor = asked.Step; !asked.Fixed {
			r.Floor = o.floor(c, r.Steps)
		}
		if k := len(r.Steps) - 1; k >= 0 && o.Whole > 0 { // parts may have been adjusted to add up
			o.Slack = max(o.Slack, min(r.Steps[k].Size/2, mostSlack*o.Whole))
		}
	}
	return nil
}

func (o *Observations) detectRounding(r *Rounding, c int) {
	// checkCodes made this tally too, but keeping them all would nearly double the peak memory.
	t := o.tally(c)
	if o.Kind == Values && (slices.Max(t.rows) == 1 || len(t.values) == 1) {
		return
	}
	if r.Steps = o.detect(t); o.Kind.Periodic() {
		return
	}
	if r.Levels = t.findLevels(r.Steps); o.Kind != Values {
		return
	}
	// Ties that are sparse on their lattice are not explained by it.
	coarse := o.coarse(t)
	even := len(r.Steps) > 0 && (len(t.values) < minLevels || usualGap(t.values) < unevenGap*r.Steps[0].Size)
	for k := range r.Steps {
		r.Steps[k].Negligible = !coarse || !even
	}
	if !coarse {
		r.Levels = nil
	}
}

// stepLimits returns the range of steps whose cells have ends that differ in floating
// point, and touch at most one boundary.
func (s *Space) stepLimits() (lo, hi float64) {
	switch top := s.RightAngle(); {
	case s.Kind == Angles:
		return top * 1e-12, top / 2
	case s.Kind.Periodic():
		return top * 1e-12, s.Period() / 2
	}
	return 1e-300, 2 * maxMagnitude
}

func (s *Space) allowsStep(step float64) bool {
	lo, hi := s.stepLimits()
	return step >= lo && step <= hi
}

// spread returns the standard deviation of a column, about the mean direction if
// it is periodic.
func (o *Observations) spread(c int) float64 {
	cells, origin := o.cells(c), o.measured(c)[0]
	if column := o.Values[c]; o.Kind.Periodic() {
		var x, y float64
		for i, angle := range column {
			sin, cos := math.Sincos(angle * o.toCircle())
			x, y = x+float64(o.CountOf(i))*cos, y+float64(o.CountOf(i))*sin
		}
		mean := math.Atan2(y, x) / o.toCircle()
		column = slices.Clone(column)
		for i, angle := range column {
			column[i] = math.Remainder(angle-mean, o.Period())
		}
		cells, origin = slices.All(column), column[0]
	}
	_, sd := o.moments(cells, origin, math.Inf(1))
	return sd
}

// floor returns the step for values on the boundary, which is the column's finest. Without
// a lattice, it is the step at which a boundary value's interval reaches the nearest other value.
func (o *Observations) floor(c int, steps []Step) float64 {
	if !o.Kind.bounded() {
		return 0
	}
	nearest := maxMagnitude
	if o.Kind == Angles {
		nearest = o.RightAngle() / 180 // half a degree
	}
	var zeros int64
	for i, x := range o.cells(c) {
		if d := o.clearance(x); d > 0 {
			nearest = min(nearest, d)
		} else {
			zeros += o.CountOf(i)
		}
	}
	if len(steps) > 0 {
		// Zeros far below every other value mark a limit of detection, not the last digit.
		finest := steps[len(steps)-1]
		gap := nearest / finest.Size
		if limit := finest.Negligible && gap > nearBoundary || zeros > 0 && gap > emptySteps; !limit || !o.Kind.ScaleFree() {
			return finest.Size
		}
	}
	lo, _ := o.stepLimits()
	return max(2*nearest, lo)
}

// DetectionLimit returns the value below which a part of 0 lies in a column, or 0 if such a part was only rounded down.
func (o *Observations) DetectionLimit(c int) float64 {
	r := &o.Rounding[c]
	if !o.Kind.ScaleFree() || len(r.Steps) > 0 && r.Floor == r.Steps[len(r.Steps)-1].Size {
		return 0
	}
	return r.Floor / 2
}

// clearance returns the distance from x to the boundary of the support.
func (s *Space) clearance(x float64) float64 {
	switch {
	case s.Kind == Angles:
		return min(x, s.RightAngle()-x)
	case s.Kind.ScaleFree():
		return x
	}
	return math.Inf(1)
}

// applyRounding gives each value the step that o.Rounding holds for it, and counts
// the rows of each step and on the boundary.
func (o *Observations) applyRounding() error {
	boundary := make([]bool, o.Len())
	steps, rounded := make([][]float64, len(o.Columns)), false
	for c, column := range o.Values {
		r := &o.Rounding[c]
		r.Boundary = 0
		for k := range r.Steps {
			r.Steps[k].Rows = 0
		}
		steps[c] = make([]float64, o.Len())
		uneven := o.levelSteps(r.Levels)
		for i, x := range column {
			if steps[c][i] = o.Step(c, i); IsGap(steps[c][i]) {
				rounded = true
				continue
			}
			if steps[c][i] = uneven[x]; steps[c][i] == 0 {
				column[i], steps[c][i] = o.round(x, r, o.Resolution.of(c).Fixed)
			}
			rounded = rounded || steps[c][i] > 0
			if o.clearance(column[i]) > 0 {
				continue
			}
			if steps[c][i] == 0 {
				return o.cellError(c, i, "lies on the boundary, where an exact value has a density of 0 or infinity; "+
					`fit with Options.Resolution = "auto", or with Options.Resolution = STEP for the step to which the values were rounded`)
			}
			r.Boundary++
			if !boundary[i] {
				boundary[i] = true
				o.Boundary++
			}
		}
	}
	if rounded {
		o.Steps = steps
	}
	o.reduce()
	return o.checkBoxes()
}

// round returns the lattice point and likeliest step of x, and counts it in r. An exact value
// has step 0.
func (o *Observations) round(x float64, r *Rounding, fixed bool) (value, step float64) {
	for k := range r.Steps {
		s := &r.Steps[k]
		point, holds := o.snap(x, *s)
		if !holds && !fixed || holds && r.finerIsLikelier(k) {
			continue
		}
		if holds {
			x = o.reduceCell(point, *s)
		}
		// 0 lies on every lattice. As a part it gets the finest step, since more than that would
		// have been written down.
		if x == 0 && o.Kind.ScaleFree() && s.Size != r.Floor {
			continue
		}
		s.Rows++
		if s.Negligible && o.clearance(x) > (nearBoundary+0.5)*s.Size {
			return x, 0
		}
		return x, s.Size
	}
	if o.clearance(x) == 0 {
		return x, r.Floor
	}
	return x, 0
}

// finerIsLikelier reports whether a value on the lattice of step k more likely had a finer one.
func (r *Rounding) finerIsLikelier(k int) bool {
	odds, rest := 0.0, 1.0
	for _, s := range r.Steps {
		rest -= s.Share
	}
	for _, s := range r.Steps[k+1:] {
		if !s.Negligible {
			odds += cmp.Or(s.Share, rest) * s.Size
		}
	}
	return r.Steps[k].Share > 0 && odds > r.Steps[k].Share*r.Steps[k].Size
}

// snap returns the point of a lattice that is nearest to x, and whether x is that
// point within the lattice's tolerance. Equal cells get the very same number.
func (s *Space) snap(x float64, step Step) (point float64, holds bool) {
	k := math.Round(x / step.Size)
	if step.Shifted {
		k = math.Floor(x/step.Size) + 0.5
	}
	point = k * step.Size
	// Dividing by 10 gives the number that the digits spell; multiplying by 0.1 may not.
	if per := math.Round(1 / step.Size); math.Abs(per*step.Size-1) < 1e-15 {
		point = k / per
	}
	if k == 0 {
		point = 0 // not -0
	}
	holds = math.Abs(x-point) <= step.Tolerance+math.Abs(x)*doubleError
	if top := s.RightAngle(); s.Kind == Angles && point > top-slack*step.Size {
		return top, holds && point < top+slack*step.Size
	}
	return point, holds
}

// reduceCell is reduce for a lattice point: 10.1 and 370.1 end up the same number.
func (o *Observations) reduceCell(point float64, step Step) float64 {
	if !o.Kind.Periodic() {
		return point
	}
	turns := math.Floor((point + slack*step.Size) / o.Period())
	if turns == 0 {
		return point
	}
	o.Wrapped++
	point = Wrap(max(0, point-turns*o.Period()), o.Period())
	if again, holds := o.snap(point, step); holds {
		return again
	}
	return point
}

// reduce moves circular and axial values into one period, and counts those that move.
func (o *Observations) reduce() {
	if !o.Kind.Periodic() {
		return
	}
	for i, x := range o.Values[0] {
		if reduced := Wrap(x, o.Period()); reduced != x {
			o.Values[0][i] = reduced
			o.Wrapped++
		}
	}
}

// checkBoxes refuses a row of parts or directions whose box holds the origin, around
// which the scale-free measure is infinite.
func (o *Observations) checkBoxes() error {
	if !o.Kind.ScaleFree() || o.Steps == nil {
		return nil
	}
	for i := range o.Len() {
		touching := 0
		for c, column := range o.Values {
			if o.Touches(column[i], o.Steps[c][i]) {
				touching++
			}
		}
		if touching == len(o.Values) {
			return input.Errorf("%s: row %d: every value is within half a step of 0, so the row has no ratios; give a smaller Options.Resolution",
				o.Source, o.Row[i])
		}
	}
	return nil
}
