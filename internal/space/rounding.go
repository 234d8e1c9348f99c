package space

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/table"
)

const (
	// A step below negligible times a column's standard deviation is treated as
	// exact, except within nearBoundary steps of the boundary.
	negligible   = 1.0 / 500
	nearBoundary = 50
)

// findRounding works out the steps of each column, without yet giving them to rows.
func (o *Observations) findRounding() error {
	if err := o.checkStep(); err != nil {
		return err
	}
	o.Rounding = make([]Rounding, len(o.Columns))
	for c, column := range o.Values {
		r := &o.Rounding[c]
		r.Column = o.Columns[c]
		switch {
		case o.Resolution.Fixed && o.Resolution.Step > 0:
			r.Steps = []Step{{Size: o.Resolution.Step, Tolerance: slack * o.Resolution.Step}}
			r.Floor = o.Resolution.Step
		case !o.Resolution.Fixed && o.Kind != Values:
			r.Steps = o.detect(column)
			r.Floor = o.floor(column, r.Steps)
		}
		spread := o.spread(column)
		for k := range r.Steps {
			r.Steps[k].Negligible = r.Steps[k].Size < negligible*spread
		}
	}
	return nil
}

func (o *Observations) checkStep() error {
	limit := maxMagnitude
	if o.Kind.angular() {
		limit = o.Unit.rightAngle() / 2
	}
	if o.Kind.periodic() {
		limit = o.period() / 2
	}
	if step := o.Resolution.Step; o.Resolution.Fixed && step > limit {
		return table.Errorf("--resolution %v is too coarse for --%s; give the step in the unit of the data, at most %v", step, o.Kind, limit)
	}
	return nil
}

// spread returns the standard deviation of a column, about the mean direction if
// it is periodic.
func (o *Observations) spread(column []float64) float64 {
	if o.Kind.periodic() {
		var x, y float64
		for i, angle := range column {
			sin, cos := math.Sincos(angle * o.turn())
			x, y = x+o.weight(i)*cos, y+o.weight(i)*sin
		}
		mean := math.Atan2(y, x) / o.turn()
		column = slices.Clone(column)
		for i, angle := range column {
			column[i] = math.Remainder(angle-mean, o.period())
		}
	}
	_, sd := o.moments(column)
	return sd
}

// floor returns the step of a boundary value: the finest in the column, or without
// a lattice one whose cell ends at the value nearest to the boundary.
func (o *Observations) floor(column []float64, steps []Step) float64 {
	if !o.Kind.bounded() {
		return 0
	}
	if len(steps) > 0 {
		return steps[len(steps)-1].Size
	}
	nearest := maxMagnitude
	if o.Kind == Angles {
		nearest = o.Unit.rightAngle() / 180 // half a degree
	}
	for _, x := range column {
		if d := o.clearance(x); d > 0 {
			nearest = min(nearest, d)
		}
	}
	return 2 * nearest
}

// clearance returns the distance from x to the boundary of the support.
func (s *Space) clearance(x float64) float64 {
	switch {
	case s.Kind == Angles:
		return min(x, s.Unit.rightAngle()-x)
	case s.Kind.scaleFree():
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
		for i := range column {
			column[i], steps[c][i] = o.round(column[i], r)
			rounded = rounded || steps[c][i] > 0
			if o.clearance(column[i]) > 0 {
				continue
			}
			if steps[c][i] == 0 {
				return o.cellError(c, i, "lies on the boundary, where an exact value has a density of 0 or infinity; "+
					"fit with --resolution auto, or with --resolution STEP for the step to which the values were rounded")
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

// round returns the lattice point and step of x, and counts it in r. An exact value
// has step 0.
func (o *Observations) round(x float64, r *Rounding) (value, step float64) {
	for k := range r.Steps {
		s := &r.Steps[k]
		point, holds := o.snap(x, *s)
		if holds {
			x = point
		} else if !o.Resolution.Fixed {
			continue
		}
		s.Rows++
		if s.Negligible && o.clearance(x) > nearBoundary*s.Size {
			return x, 0
		}
		return x, s.Size
	}
	if o.clearance(x) == 0 {
		return x, r.Floor
	}
	return x, 0
}

// snap returns the multiple of a step that is nearest to x, and whether x is that
// multiple within the step's tolerance. Equal cells get the very same number.
func (s *Space) snap(x float64, step Step) (point float64, holds bool) {
	k := math.Round(x / step.Size)
	point = k * step.Size
	// Dividing by 10 gives the number that the digits spell; multiplying by 0.1 may not.
	if per := math.Round(1 / step.Size); math.Abs(per*step.Size-1) < 1e-15 {
		point = k / per
	}
	holds = math.Abs(x-point) <= step.Tolerance+math.Abs(x)*storageError
	switch top := s.Unit.rightAngle(); {
	case s.Kind == Angles && point > top-slack*step.Size:
		return top, holds && point < top+slack*step.Size
	case s.Kind.periodic():
		// Count from the start of the period, so that 10 and 370 end up identical.
		if cells := math.Round(s.period() / step.Size); math.Abs(cells*step.Size-s.period()) < slack*step.Size && (k < 0 || k >= cells) {
			within, _ := s.snap(wrap(k, cells)*step.Size, step)
			return within + math.Floor(k/cells)*s.period(), holds
		}
	}
	return point + 0, holds
}

// reduce moves circular and axial values into one period, and counts those that move.
func (o *Observations) reduce() {
	if !o.Kind.periodic() {
		return
	}
	for i, x := range o.Values[0] {
		if reduced := wrap(x, o.period()); reduced != x {
			o.Values[0][i] = reduced
			o.Wrapped++
		}
	}
}

// checkBoxes refuses a row of parts or directions whose box holds the origin, around
// which the scale-free measure is infinite.
func (o *Observations) checkBoxes() error {
	if !o.Kind.scaleFree() || o.Steps == nil {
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
			return table.Errorf("%s: row %d: every value is within half a step of 0, so the row has no ratios; give a smaller --resolution",
				o.Source, o.Row[i])
		}
	}
	return nil
}
