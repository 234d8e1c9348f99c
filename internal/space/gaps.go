package space

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A gap is a cell that holds no measurement. Like a rounded value it stands for a range, so it is one more
// side of its row's box. It has one of these in place of a step.
const (
	// Missing is the whole support. Its value is only a typical one, from which places on the side are measured.
	Missing = -1.0
	// Below and Above lie beyond a limit, which is their value.
	Below = -2.0
	Above = -3.0
	// Remainder is the one missing part of a row whose total is known. Its value is what the other parts leave.
	Remainder = -4.0
)

// IsGap reports whether a step is that of a gap.
func IsGap(step float64) bool { return step < 0 }

// IsOpen reports whether it is that of a gap that runs to an end of the support.
func IsOpen(step float64) bool { return IsGap(step) && step != Remainder }

// allowsGap reports whether a value and a step are those of a gap in this space.
func (s *Space) allowsGap(value, step float64) bool {
	if step == Remainder {
		return s.Kind.ScaleFree() && s.Slack > 0
	}
	return (step == Missing && len(s.Columns) > 1 || step == Below || step == Above) && !s.Kind.Periodic() && s.clearance(value) > 0
}

func (s *Space) gapSide(value, step float64) side {
	d := side{lo: math.Inf(-1), hi: math.Inf(1), low: true}
	if s.Kind.bounded() {
		d.lo = 0
	}
	if s.Kind == Angles {
		d.hi = s.RightAngle()
	}
	switch step {
	case Below:
		d.hi = value
	case Above:
		d.lo, d.low, d.high = value, false, true
	case Remainder:
		d.lo, d.hi = max(value-s.Slack, 0), value+s.Slack
		if squares := 2 * s.Whole * s.Slack; s.Kind == Directions {
			d.lo, d.hi = math.Sqrt(max(value*value-squares, 0)), math.Sqrt(value*value+squares)
		}
		d.low = d.lo == 0
	}
	return d
}

// placeOpen returns the coordinate at the place t < 0 of a side that has no end, where at is that of its value.
// Beyond a limit, −t is the distance from it. A missing cell has the whole line, with at in the middle, t = −log 2.
func placeOpen(at, step, t float64) float64 {
	switch step {
	case Below:
		return at + t
	case Above:
		return at - t
	}
	r := -t / math.Ln2
	return at + (r-1/r)/2
}

// logOpenSlope returns the log of how fast that coordinate changes with t.
func logOpenSlope(step, t float64) float64 {
	if step != Missing {
		return 0
	}
	return math.Log((1/math.Ln2 + math.Ln2/(t*t)) / 2)
}

// openPlaceOf undoes placeOpen.
func openPlaceOf(at, step, point float64) (t float64) {
	gap := point - at
	if step != Missing {
		return -math.Abs(gap)
	}
	r := math.Abs(gap) + math.Sqrt(gap*gap+1)
	if gap < 0 {
		r = 1 / r
	}
	return -math.Ln2 * r
}

// Recover writes the row whose true values have the kernel coordinates u. It keeps the scale of the given
// value, and each cell within its range.
func (s *Space) Recover(dst, value, step, u []float64) {
	s.FromKernel(dst, u)
	for c := range value {
		if s.Kind.ScaleFree() {
			held := Held(value, step)
			dst[c] = min(max(value[held]*math.Exp(u[c]-u[held]), 1/maxMagnitude), maxMagnitude)
		}
		if d := s.side(value[c], step[c]); step[c] != 0 {
			dst[c] = min(max(dst[c], d.lo), d.hi)
		}
	}
}

// Held returns the largest measured cell of a row of parts or directions, which gives the others their scale.
func Held(value, step []float64) int {
	held := -1
	for c, x := range value {
		if !IsGap(step[c]) && (held < 0 || x > value[held]) {
			held = c
		}
	}
	return held
}

// Step returns the step of one cell.
func (o *Observations) Step(c, i int) float64 {
	if o.Steps == nil {
		return 0
	}
	return o.Steps[c][i]
}

func (o *Observations) setStep(c, i int, step float64) {
	for len(o.Steps) < len(o.Columns) {
		o.Steps = append(o.Steps, make([]float64, o.Len()))
	}
	o.Steps[c][i] = step
}

// HasGaps reports whether any cell is a gap.
func (o *Observations) HasGaps() bool {
	return slices.ContainsFunc(o.Steps, func(steps []float64) bool { return slices.ContainsFunc(steps, IsGap) })
}

// Incomplete reports whether row i has a gap.
func (o *Observations) Incomplete(i int) bool {
	return slices.ContainsFunc(o.Steps, func(steps []float64) bool { return IsGap(steps[i]) })
}

// FirstMissing returns the column and row of a cell that is Missing, if there is one.
func (o *Observations) FirstMissing() (c, i int, found bool) {
	for c, steps := range o.Steps {
		if i := slices.Index(steps, Missing); i >= 0 {
			return c, i, true
		}
	}
	return 0, 0, false
}

// MostMissing returns the greatest share of any column's cells that are Missing.
func (o *Observations) MostMissing() (share float64) {
	for _, steps := range o.Steps {
		share = max(share, float64(floats.Count(func(step float64) bool { return step == Missing }, steps))/float64(len(steps)))
	}
	return share
}

// Unmeasured returns the kind of gap that a cell of column c is, or 0 for none. A part of 0 that stands for
// a limit of detection counts as Below, though it is held as a value with a wide step.
func (o *Observations) Unmeasured(c int, value, step float64) float64 {
	switch {
	case IsGap(step):
		return step
	case value == 0 && step > 0 && step == 2*o.DetectionLimit(c):
		return Below
	}
	return 0
}

// cells yields the row and value of each cell of a column that is no gap.
func (o *Observations) cells(c int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, x := range o.Values[c] {
			if !IsGap(o.Step(c, i)) && !yield(i, x) {
				return
			}
		}
	}
}

// measured returns those values, which may be the column itself.
func (o *Observations) measured(c int) (values []float64) {
	if o.Steps == nil || !slices.ContainsFunc(o.Steps[c], IsGap) {
		return o.Values[c]
	}
	for _, x := range o.cells(c) {
		values = append(values, x)
	}
	return values
}

// completeRows lists the rows that have no gap.
func (o *Observations) completeRows() []int32 {
	rows := make([]int32, 0, o.Len())
	for i := range o.Len() {
		if !o.Incomplete(i) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}
