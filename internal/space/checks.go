package space

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/table"
)

// maxMagnitude bounds values so that their squares are finite.
const maxMagnitude = 1e150

// minSpread is the least spread of angles in radians, or of log ratios, at which the
// concentration of a cluster can be computed.
const minSpread = 2e-6

// cellError describes a fault in the value of column c and row i.
func (o *Observations) cellError(c, i int, format string, args ...any) error {
	return table.Errorf("%s: row %d, column %q: %v %s", o.Source, o.Row[i], o.Columns[c], o.Values[c][i], fmt.Sprintf(format, args...))
}

// checkRoles refuses a column that is used twice as data, count or group.
func checkRoles(t *table.Table) error {
	names := slices.Concat(t.NumberNames, t.TextNames)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return table.Errorf("%s: column %q is named twice; name each column once among the data, --count and --group", t.Name, name)
		}
	}
	return nil
}

func (o *Observations) errNoRows() error {
	var causes []string
	for _, m := range o.Missing {
		causes = append(causes, fmt.Sprintf("column %q is missing in %d", m.Column, m.Rows))
	}
	if o.ZeroCounts > 0 {
		causes = append(causes, fmt.Sprintf("the count is 0 in %d", o.ZeroCounts))
	}
	if causes == nil {
		return table.Errorf("%s: there are no rows of data below the header", o.Source)
	}
	return table.Errorf("%s: none of the %d rows can be used: %s; check the column names and any --na codes",
		o.Source, o.Skipped+o.ZeroCounts, strings.Join(causes, ", "))
}

func (o *Observations) checkRows() error {
	switch {
	case o.Len() == 0:
		return o.errNoRows()
	case o.Total() == 1:
		return table.Errorf("%s: only a single row (row %d) can be used; a density needs at least two different rows", o.Source, o.Row[0])
	}
	return nil
}

func (o *Observations) inferUnit() error {
	if !o.Kind.angular() || o.Unit != "" {
		return nil
	}
	largest := 0.0
	for _, column := range o.Values {
		largest = max(largest, slices.Max(column), -slices.Min(column))
	}
	if largest <= 2*math.Pi || isRounded(largest, 2*math.Pi) {
		return table.Errorf("%s: no angle in %q exceeds 2π (the largest is %v), so they could be degrees or radians; say which with --unit deg or --unit rad",
			o.Source, strings.Join(o.Columns, ","), largest)
	}
	o.Unit, o.UnitInferred = Degrees, true
	return nil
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

// checkSupport refuses values that the space does not hold.
func (o *Observations) checkSupport() error {
	o.restoreRightAngles()
	for i := range o.Len() {
		positive := false
		for c, column := range o.Values {
			if err := o.checkValue(c, i); err != nil {
				return err
			}
			if column[i] == 0 {
				column[i] = 0 // not -0
			}
			positive = positive || column[i] > 0
		}
		if o.Kind.ScaleFree() && !positive {
			return table.Errorf("%s: row %d: every one of %s is 0, so the row has no ratios; remove it, or mark it as missing with NA",
				o.Source, o.Row[i], strings.Join(o.Columns, ", "))
		}
	}
	return nil
}

func (o *Observations) checkValue(c, i int) error {
	const orMissing = "name it with --na if it stands for a missing value"
	switch x := o.Values[c][i]; {
	case math.IsNaN(x) || math.Abs(x) > maxMagnitude:
		return o.cellError(c, i, "is not a finite number within ±%v; correct it, or "+orMissing, maxMagnitude)
	case o.Kind.ScaleFree() && x < 0:
		return o.cellError(c, i, "is negative, and --%s cannot be; use --values for real measurements, or "+orMissing, o.Kind)
	case o.Kind == Angles && (x < 0 || x > o.Unit.RightAngle()):
		limits := "0 to 90 degrees"
		if o.Unit == Radians {
			limits = "0 to π/2 radians (see --unit)"
		}
		return o.cellError(c, i, "is outside %s, the range of --angles; use --axial for lines of period 180 degrees or --circular for directions of period 360, or "+orMissing, limits)
	}
	return nil
}

// checkSpread refuses data that have no spread, and so no density.
func (o *Observations) checkSpread() error {
	var constant []int
	for c, column := range o.Values {
		if slices.Min(column) == slices.Max(column) {
			constant = append(constant, c)
		}
	}
	switch {
	case len(constant) == len(o.Values):
		return table.Errorf("%s: all %d rows are identical (column %q is constant at %v); a density needs rows that differ",
			o.Source, o.Total(), o.Columns[0], o.Values[0][0])
	case o.Kind.ScaleFree() && o.alike(1e-12):
		return table.Errorf("%s: all %d rows have the same ratios between %s, so as --%s they are identical; a density needs rows that differ",
			o.Source, o.Total(), strings.Join(o.Columns, ", "), o.Kind)
	case o.Kind != Values && o.alike(minSpread):
		return table.Errorf("%s: the rows agree to about six digits, too closely for --%s to tell them apart; fit them with --values",
			o.Source, o.Kind)
	}
	for _, c := range constant {
		// A constant part is a legitimate reference: its share still varies.
		if x := o.Values[c][0]; !o.Kind.ScaleFree() || x == 0 {
			return table.Errorf("%s: column %q is constant (always %v), so it has no density; leave it out of --%s", o.Source, o.Columns[c], x, o.Kind)
		}
	}
	return nil
}

// checkDependence refuses a measurement that the others determine. The rows then lie
// on a plane, where a density would be infinite. Very few rows always do.
func (o *Observations) checkDependence() error {
	const tolerance = 1e-6 // of a column's spread
	if o.Kind != Values || o.Len() <= len(o.Values)+1 {
		return nil
	}
	basis := [][]float64{slices.Repeat([]float64{1 / math.Sqrt(float64(o.Len()))}, o.Len())}
	for c, column := range o.Values {
		rest := slices.Clone(column)
		floats.AddConst(-o.Centre[c], rest)
		floats.Scale(1/floats.Norm(rest, 2), rest)
		for _, direction := range basis {
			floats.AddScaled(rest, -floats.Dot(rest, direction), direction)
		}
		size := floats.Norm(rest, 2)
		if size < tolerance && c > 0 {
			return table.Errorf("%s: column %q is a linear function of %s, so together they have no density; "+
				"leave it out of --values, or use --parts if the columns are shares of a total", o.Source, o.Columns[c], strings.Join(o.Columns[:c], ", "))
		}
		floats.Scale(1/size, rest)
		basis = append(basis, rest)
	}
	return nil
}

// alike reports whether every row is within a tolerance of the first, in kernel coordinates.
func (o *Observations) alike(tolerance float64) bool {
	near := func(a, b float64) bool {
		if o.Geometry == Circle {
			return math.Abs(math.Remainder(a-b, 2*math.Pi)) < tolerance
		}
		return a == b || math.Abs(a-b) < tolerance
	}
	first, row := make([]float64, o.Dim()), make([]float64, o.Dim())
	value := make([]float64, len(o.Columns))
	o.At(value, nil, 0)
	o.ToKernel(first, value)
	for i := 1; i < o.Len(); i++ {
		o.At(value, nil, i)
		o.ToKernel(row, value)
		if !slices.EqualFunc(first, row, near) {
			return false
		}
	}
	return true
}
