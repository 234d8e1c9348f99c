package space

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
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

// markGaps gives the steps of gaps to a column that has just been read.
func (o *Observations) markGaps(c int, bounds []table.Bound) {
	for i, x := range o.Values[c] {
		switch {
		case bounds != nil && bounds[i] == table.Below:
			o.setStep(c, i, Below)
		case bounds != nil && bounds[i] == table.Above:
			o.setStep(c, i, Above)
		case math.IsNaN(x):
			o.setStep(c, i, Missing)
		}
	}
}

// checkMeasured refuses a column that holds no measurement.
func (o *Observations) checkMeasured() error {
	for c, name := range o.Columns {
		if len(o.measured(c)) > 0 {
			continue
		}
		fault := "is missing in every row; check its name and any Format.NA codes, or leave it out of"
		if slices.ContainsFunc(o.Steps[c], func(step float64) bool { return step != Missing }) {
			fault = "holds limits but no measured value, so nothing shows its scale; leave it out of"
		}
		return input.Errorf("%s: column %q %s %s", o.Source, name, fault, o.Kind.columns())
	}
	return nil
}

// settleLimits refuses the limits that make no sense. It takes any that the file left unstated
// to be the least value that was measured in that column of a fit.
func (o *Observations) settleLimits(fit *Observations) error {
	for c, steps := range o.Steps {
		unstated := math.NaN()
		for i, step := range steps {
			x := &o.Values[c][i]
			if step != Below && step != Above {
				continue
			}
			if o.Kind.Periodic() {
				return input.Errorf("%s: row %d, column %q holds a limit, but on a circle no angle is below or above another; "+
					"if the angles do not wrap round, fit them with Options.Kind = Angles or Values", o.Source, o.Row[i], o.Columns[c])
			}
			if math.IsNaN(*x) && math.IsNaN(unstated) {
				unstated = fit.leastMeasured(c)
				o.Notes = append(o.Notes, fmt.Sprintf("took the limit of detection in column %q to be its least measured value, %s", o.Columns[c], writeNumber(unstated)))
			}
			if math.IsNaN(*x) {
				*x = unstated
			}
			if o.clearance(*x) == 0 {
				return o.cellError(c, i, "is a limit on the very boundary, so it says nothing or the impossible; correct it, or leave the cell empty")
			}
		}
	}
	return nil
}

// partLimitsFromCells keeps a limit's range apart from that of a column's last rounded value, such as <20 beside 20 in
// whole numbers. Where the two overlapped, a spike of density would count for the rows of both.
func (o *Observations) partLimitsFromCells() {
	for c, steps := range o.Steps {
		if slices.Contains(steps, Below) {
			o.partLimit(c, Below, 1)
		}
		if slices.Contains(steps, Above) {
			o.partLimit(c, Above, -1)
		}
	}
}

// partLimit does that at one end, from which the values lie in a direction, 1 or −1. If the limit was applied after rounding,
// its range ends at 19.5. If it came first, 20 has only half its interval, which shows in half the rows of its neighbour.
func (o *Observations) partLimit(c int, kind, inwards float64) {
	const halved = 0.75
	t, column, steps := o.tally(c), o.Values[c], o.Steps[c]
	end, next := 0, min(1, len(t.values)-1)
	if kind == Above {
		end, next = len(t.values)-1, max(len(t.values)-2, 0)
	}
	last, step, limited := t.values[end], 0.0, false
	for i, x := range column {
		if x == last {
			step, limited = max(step, steps[i]), limited || steps[i] == kind
		}
	}
	if !limited || o.clearance(last) <= step/2 {
		return
	}
	limitFirst := t.rows[end] < halved*t.rows[next]
	for i, x := range column {
		switch {
		case x != last:
		case steps[i] == kind && !limitFirst:
			column[i] -= inwards * step / 2
		case steps[i] > 0 && limitFirst:
			column[i], steps[i] = x+inwards*step/4, step/2
		}
	}
}

// leastMeasured leaves out values on the boundary.
func (o *Observations) leastMeasured(c int) float64 {
	least := math.Inf(1)
	for _, x := range o.cells(c) {
		if x != 0 || !o.Kind.bounded() {
			least = min(least, x)
		}
	}
	return least
}

// dropRowsWithoutRatios skips the rows of parts or directions that say nothing of any ratio.
func (o *Observations) dropRowsWithoutRatios() error {
	if !o.Kind.ScaleFree() || !o.HasGaps() {
		return nil
	}
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	stays, first := make([]bool, o.Len()), int32(0)
	o.Missing = slices.Clone(o.Missing)
	for i := range stays {
		o.At(value, step, i)
		held, cells := Held(value, step), 0
		for _, s := range step {
			if s != Missing {
				cells++
			}
		}
		if stays[i] = held >= 0 && value[held] > 0 && cells > 1; stays[i] {
			continue
		}
		if o.Skipped++; first == 0 {
			first = o.Row[i]
		}
		o.countMissing(step)
	}
	if first == 0 {
		return nil
	}
	o.keep(stays)
	reason := "too few of its parts are measured to give a ratio"
	if o.Len() == 0 {
		return input.Errorf("%s: no row can be used, as in each %s; leave out the columns that are seldom filled", o.Source, reason)
	}
	o.Notes = append(o.Notes, fmt.Sprintf("a row is skipped if %s, as in row %d", reason, first))
	return nil
}

// countMissing adds a skipped row's gaps to those of their columns.
func (o *Observations) countMissing(step []float64) {
	for c, name := range o.Columns {
		if !IsGap(step[c]) {
			continue
		}
		if k := slices.IndexFunc(o.Missing, func(m table.Missing) bool { return m.Column == name }); k >= 0 {
			o.Missing[k].Rows++
		} else {
			o.Missing = append(o.Missing, table.Missing{Column: name, Rows: 1})
		}
	}
}

// fillMissing gives each missing cell a value that is typical of a fit's column, and for parts and
// directions in scale with the rest of its row. No answer depends on it, but chains start there.
func (o *Observations) fillMissing(fit *Observations) {
	if _, _, found := o.FirstMissing(); !found {
		return
	}
	typical := make([]float64, len(o.Columns))
	for c := range typical {
		values := slices.DeleteFunc(slices.Clone(fit.measured(c)), func(x float64) bool { return o.clearance(x) == 0 })
		if typical[c] = o.RightAngle() / 2; len(values) > 0 {
			typical[c], _ = findCore(values)
		}
	}
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	for i := range o.Len() {
		o.At(value, step, i)
		scale := 1.0
		if held := Held(value, step); o.Kind.ScaleFree() {
			scale = value[held] / typical[held]
		}
		for c, x := range typical {
			if step[c] == Missing && o.Kind.ScaleFree() {
				o.Values[c][i] = min(max(scale*x, 1/maxMagnitude), maxMagnitude)
			} else if step[c] == Missing {
				o.Values[c][i] = x
			}
		}
	}
}
