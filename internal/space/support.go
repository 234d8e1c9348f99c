package space

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
)

// maxMagnitude bounds values so that their squares are finite.
const maxMagnitude = 1e150

// holds reports whether a value lies in the support.
func (s *Space) holds(x float64) bool {
	switch {
	case s.Kind == Angles:
		return x >= 0 && x <= s.RightAngle()
	case s.Kind.ScaleFree():
		return x >= 0 && x <= maxMagnitude
	}
	return math.Abs(x) <= maxMagnitude
}

// outside reports whether a cell holds a value or a limit that is not in the support.
func (o *Observations) outside(c, i int) bool {
	return o.Step(c, i) != Missing && !o.holds(o.Values[c][i])
}

// checkSupport refuses values that the space does not hold.
func (o *Observations) checkSupport() error {
	o.restoreRightAngles()
	var outside, empty []int
	for i := range o.Len() {
		held, positive := true, false
		for c, column := range o.Values {
			if column[i] == 0 {
				column[i] = 0 // not -0
			}
			held, positive = held && !o.outside(c, i), positive || column[i] != 0
		}
		if !held {
			outside = append(outside, i)
		} else if o.Kind.ScaleFree() && !positive {
			empty = append(empty, i)
		}
	}
	switch {
	case outside != nil:
		i := outside[0]
		c := 0
		for !o.outside(c, i) {
			c++
		}
		problem, remedy := o.rangeAdvice(c, i)
		return o.cellError(c, i, "%s (%s). %s", problem, o.share(len(outside)), remedy)
	case empty != nil:
		return input.Errorf("%s: row %d: every one of %s is 0, so the row has no ratios (%s); remove such rows, or mark them as missing with NA",
			o.Source, o.Row[empty[0]], words.List(o.Columns, listed), o.share(len(empty)))
	}
	return nil
}

// listed is the most columns that a message names.
const listed = 12

func (o *Observations) share(rows int) string {
	return fmt.Sprintf("%s of the %s", words.Int(rows), words.Count(o.Len(), "row"))
}

// rangeAdvice says what is wrong with a value, and which analysis suits its column. It
// never offers to drop the rows, since dropping values for their size would bias the fit.
func (o *Observations) rangeAdvice(c, i int) (problem, remedy string) {
	const slip = "Correct any slips. "
	values := append(slices.Clip(o.measured(c)), o.Values[c][i])
	lo, hi := slices.Min(values), slices.Max(values)
	switch x := o.Values[c][i]; {
	case !(math.Abs(x) <= maxMagnitude):
		return fmt.Sprintf("is not a finite number within ±%v", maxMagnitude), "Correct it, or change the column's unit"
	case o.Kind == Parts:
		return "is negative, and Options.Columns for Parts cannot be", slip + "If the columns are log ratios or other signed measurements, fit them with Options.Kind = Values. " +
			"If a minus marks a limit of detection, write < in its place"
	case o.Kind == Directions && len(o.Columns) == 2:
		return "is negative, and Options.Columns for Directions cannot be", "For directions all round the plane, turn each row into an angle and fit that with Options.Kind = Circular"
	case o.Kind == Directions:
		return "is negative, and Options.Columns for Directions cannot be", "Directions on the whole sphere are not supported: Options.Kind = Directions covers the part where no coordinate is negative. " +
			"If a coordinate is negative in every row, change its sign"
	}
	problem, right := "is outside 0 to 90 degrees, the range of Options.Kind = Angles", o.RightAngle()
	if o.Unit == Radians {
		problem = "is outside 0 to π/2 radians, the range of Options.Kind = Angles"
	}
	switch {
	case o.Unit == Radians && hi > 2*math.Pi && !o.UnitInferred:
		return problem, `If the angles are degrees, fit them with Options.Unit = "deg"`
	case lo >= -right && hi <= right:
		return problem, slip + "Signed angles, such as elevations and latitudes, do not wrap round: fit them with Options.Kind = Values"
	case lo >= 0 && hi <= 2*right:
		return problem, slip + "Fit angles that do not wrap round, such as the angle between two directions, with Options.Kind = Values. " +
			"Use Options.Kind = Axial only for lines, where half a turn is the same as none, and Options.Kind = Circular for bearings"
	}
	return problem, slip + "Fit bearings with Options.Kind = Circular, and lines, where half a turn is the same as none, with Options.Kind = Axial"
}

// isRounded reports whether x is target written to three or more decimals, or
// stored in single precision.
func isRounded(x, target float64) bool {
	if math.Abs(x-target) > 5e-4 {
		return false
	}
	for scale := 1e3; scale <= 1e15; scale *= 10 {
		if x == math.Round(target*scale)/scale {
			return true
		}
	}
	return x > target && float32(x) == float32(target)
}

// restoreRightAngles puts π/2 back on the boundary where it was written to few digits.
func (o *Observations) restoreRightAngles() {
	if o.Kind != Angles || o.Unit != Radians {
		return
	}
	for c, column := range o.Values {
		noted := false
		for i, x := range column {
			if x == math.Pi/2 || !isRounded(x, math.Pi/2) {
				continue
			}
			if column[i] = math.Pi / 2; !noted {
				o.Notes, noted = append(o.Notes, fmt.Sprintf("read %v in column %q as π/2", x, o.Columns[c])), true
			}
		}
	}
}
