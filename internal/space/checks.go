package space

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
)

// minSpread is the least spread of angles in radians, or of log ratios, at which the
// concentration of a cluster can be computed.
const minSpread = 2e-6

// cellError describes a fault in the value of column c and row i.
func (o *Observations) cellError(c, i int, format string, args ...any) error {
	return input.Errorf("%s: row %d, column %q: %s %s", o.Source, o.Row[i], o.Columns[c], writeNumber(o.Values[c][i]), fmt.Sprintf(format, args...))
}

// writeNumber writes x as a file would have it, so that it can be looked for or given to a flag.
func writeNumber(x float64) string {
	if size := math.Abs(x); size >= 1e-4 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// checkRoles refuses a column that is used twice as data, covariate, count or group.
func checkRoles(t *table.Table) error {
	names := slices.Concat(t.NumberNames, t.TextNames)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return input.Errorf("%s: column %q is named twice; name each column once among the data, Options.Given, Options.Count and Options.Group", t.Name, name)
		}
	}
	return nil
}

func (o *Observations) errNoRows() error {
	if o.ZeroCounts > 0 {
		return input.Errorf("%s: every count in column %q is 0, so there is nothing to fit; check that this column holds counts", o.Source, o.CountColumn)
	}
	return input.Errorf("%s: there are no rows of data below the header", o.Source)
}

func (o *Observations) checkRows() error {
	switch {
	case o.Len() == 0:
		return o.errNoRows()
	case o.Total() == 1:
		return input.Errorf("%s: only a single row (row %d) can be used; a density needs at least two different rows", o.Source, o.Row[0])
	}
	return nil
}

// checkSpread refuses data that have no spread, and so no density.
func (o *Observations) checkSpread() error {
	var constant []int
	for c := range o.Values {
		if column := o.measured(c); slices.Min(column) == slices.Max(column) {
			constant = append(constant, c)
		}
	}
	switch {
	case len(constant) == len(o.Values):
		return input.Errorf("%s: all %d rows are identical (column %q is constant at %v); a density needs rows that differ",
			o.Source, o.Total(), o.Columns[0], o.measured(0)[0])
	case o.Kind.ScaleFree() && o.alike(1e-12):
		return input.Errorf("%s: all %d rows have the same ratios between %s, so as %s they are identical; a density needs rows that differ",
			o.Source, o.Total(), strings.Join(o.Columns, ", "), o.Kind.Setting())
	case o.Kind != Values && o.alike(minSpread):
		return input.Errorf("%s: the rows agree to about six digits, too closely for %s to tell them apart; fit their differences from one of the rows with Options.Kind = Values",
			o.Source, o.Kind.Setting())
	}
	for _, c := range constant {
		// A constant part is a legitimate reference: its share still varies.
		if x := o.measured(c)[0]; !o.Kind.ScaleFree() || x == 0 {
			return input.Errorf("%s: column %q is constant (always %v), so it has no density; leave it out of %s", o.Source, o.Columns[c], x, o.Kind.columns())
		}
	}
	return nil
}

// checkDependence refuses a measurement or a covariate that the others determine. The rows then lie
// on a plane, where a density would be infinite. Very few rows always do.
func (o *Observations) checkDependence() error {
	const tolerance = 1e-6 // of a column's spread
	var columns [][]float64
	names := o.Covariates()
	if o.Given != nil {
		columns = o.Given.Values
	}
	if o.Kind == Values {
		names, columns = slices.Concat(names, o.Columns), slices.Concat(columns, o.Values)
	}
	rows := o.completeRows()
	if len(rows) <= len(columns)+1 {
		return nil
	}
	basis := [][]float64{slices.Repeat([]float64{1 / math.Sqrt(float64(len(rows)))}, len(rows))}
	for c, column := range columns {
		rest := make([]float64, len(rows))
		for n, i := range rows {
			rest[n] = column[i] - column[rows[0]]
		}
		if slices.Min(rest) == slices.Max(rest) { // only the incomplete rows vary
			continue
		}
		floats.AddConst(-floats.Sum(rest)/float64(len(rest)), rest)
		floats.Scale(1/floats.Norm(rest, 2), rest)
		for _, direction := range basis {
			floats.AddScaled(rest, -floats.Dot(rest, direction), direction)
		}
		size := floats.Norm(rest, 2)
		if size < tolerance && c > 0 {
			remedy := "leave it out of Options.Columns for Values, or if the columns are shares of a whole, fit them with Options.Kind = Parts, without any column for their total"
			if o.Given != nil {
				remedy = "leave out one of them"
			}
			return input.Errorf("%s: column %q is a linear function of %s, so together they have no density; %s", o.Source, names[c], strings.Join(names[:c], ", "), remedy)
		}
		floats.Scale(1/size, rest)
		basis = append(basis, rest)
	}
	return nil
}

// alike reports whether every row is within a tolerance of the first, in kernel coordinates. Rows with gaps are not.
func (o *Observations) alike(tolerance float64) bool {
	if o.HasGaps() {
		return false
	}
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
