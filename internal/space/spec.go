package space

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
)

// maxColumns is the largest number of columns in one analysis.
const maxColumns = 200

// A Resolution says how values were rounded. The zero value finds out from the data.
type Resolution struct {
	// Fixed says that every column was rounded to Step, in input units. A Step of 0
	// means that the values are exact.
	Fixed bool
	Step  float64
	// Columns, if not nil, says that for each column instead.
	Columns []ColumnResolution
}

// A ColumnResolution is the Resolution of one column.
type ColumnResolution struct {
	Fixed bool
	Step  float64
}

func (c ColumnResolution) all() Resolution { return Resolution{Fixed: c.Fixed, Step: c.Step} }

// ParseResolution reads "auto" or a step, or a list of those. The empty string is "auto".
func ParseResolution(text string) (r Resolution, err error) {
	if text == "" {
		return r, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		var column ColumnResolution
		if item = strings.TrimSpace(item); !strings.EqualFold(item, "auto") {
			column.Fixed = true
			if column.Step, err = strconv.ParseFloat(item, 64); err != nil || !column.all().valid() {
				return Resolution{}, input.Errorf("Options.Resolution %q: give auto, a positive step such as 0.5, or 0 for exact values; "+
					"or one of those for each column, separated by commas", text)
			}
		}
		r.Columns = append(r.Columns, column)
	}
	if len(r.Columns) == 1 {
		return r.Columns[0].all(), nil
	}
	return r, nil
}

// String returns the form that ParseResolution reads.
func (r Resolution) String() string {
	var items []string
	for _, column := range r.Columns {
		items = append(items, column.all().String())
	}
	switch {
	case items != nil:
		return strings.Join(items, ",")
	case !r.Fixed:
		return "auto"
	}
	return strconv.FormatFloat(r.Step, 'g', -1, 64)
}

func (r Resolution) valid() bool {
	return r.Step >= 0 && !math.IsInf(r.Step, 1) && !slices.ContainsFunc(r.Columns, func(c ColumnResolution) bool { return !c.all().valid() })
}

// of returns one column's.
func (r Resolution) of(column int) Resolution {
	if r.Columns != nil {
		return r.Columns[column].all()
	}
	return r
}

// A Spec says which columns of a table to analyse, and what they are.
type Spec struct {
	Kind    Kind
	Columns []string
	// Given names the covariates.
	Given []string
	// Unit and Turn may both be zero if the data show their unit. Turn is one full turn
	// of periodic data, in their own unit.
	Unit Unit
	Turn float64
	// Geometry may be empty for that of the kind's default kernel.
	Geometry Geometry
	// Group, ID, Count and Labels each name an optional column: of groups, of row
	// names, of how often a row occurred, and of known classes to compare with.
	Group, ID, Count, Labels string
	Resolution               Resolution
	// WithoutStrays finds the centre and scale of measurements from all but those that
	// lie far from the rest. Every row is still fitted.
	WithoutStrays bool
	// WithoutHeaps gives no value a point mass, and finds no ceiling.
	WithoutHeaps bool
}

// Request returns the columns to read for Observe.
func (s Spec) Request() table.Request {
	return table.Request{
		Numbers: s.Columns, Incomplete: true,
		Given: s.Given,
		Count: s.Count,
		Texts: given(s.Group),
		Tags:  given(s.ID, s.Labels),
	}
}

// given returns the names that are not empty.
func given(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// The range of a Turn, well within that of floating point.
const minTurn, maxTurn = 1e-9, 1e15

// Check reports faults that show without any data.
func (s Spec) Check() error {
	// A run of columns, first:last, may prove to be several.
	return s.check(slices.ContainsFunc(s.Columns, func(name string) bool { return strings.Contains(name, ":") }))
}

// check is Check. mayGrow allows too few columns, since a run has yet to be expanded.
func (s Spec) check(mayGrow bool) error {
	n := len(s.Columns)
	switch {
	case !s.Kind.bounded() && !s.Kind.Periodic() && s.Kind != Values:
		return input.Errorf("say what the columns are with one of Options.Kind = Angles, Directions, Parts, Circular, Axial and Values")
	case n == 0 || slices.Contains(s.Columns, ""):
		return input.Errorf("%s has an empty column name; give names separated by commas", s.Kind.columns())
	case n > maxColumns:
		return input.Errorf("%s names %d columns, and the limit is %d; choose fewer", s.Kind.columns(), n, maxColumns)
	case slices.Contains(s.Given, ""):
		return input.Errorf("Options.Given has an empty column name; give names separated by commas")
	case s.Given != nil && n+len(s.Given) > maxColumns:
		return input.Errorf("%s and Options.Given name %d columns, and the limit is %d; choose fewer", s.Kind.columns(), n+len(s.Given), maxColumns)
	case s.Kind.Periodic() && n != 1:
		return input.Errorf("%s takes one column, not %d", s.Kind.columns(), n)
	case s.Kind == Parts && n < 2 && !mayGrow:
		return input.Errorf("Options.Kind = Parts needs at least two columns: each part needs its own column, and each sample one row. " +
			"If the table has a row for each sample and part, reshape it from long to wide")
	case s.Kind == Directions && n < 2 && !mayGrow:
		return input.Errorf("Options.Kind = Directions needs at least two columns, one for each coordinate; for a column of angles, use Options.Kind = Angles, Circular or Axial")
	case s.Turn != 0 && !s.Kind.Periodic():
		return input.Errorf("Options.Period applies to Options.Kind = Circular and Axial, not to %s", s.Kind.Setting())
	case s.Turn != 0 && !(s.Turn >= minTurn && s.Turn <= maxTurn):
		return input.Errorf("Options.Period %v: give one full turn in the column's own unit, such as 24 for hours", s.Turn)
	case s.Turn != 0 && s.Unit != "":
		return input.Errorf("Options.Unit and Options.Period each give the unit: give only one")
	case s.Unit != "" && s.Unit != Degrees && s.Unit != Radians:
		return input.Errorf("Options.Unit %q: give deg or rad, or for another unit its full turn with Options.Period, such as 24 for hours", s.Unit)
	case s.Unit != "" && !s.Kind.angular():
		return input.Errorf("Options.Unit applies to angles, not to %s; leave it out", s.Kind.Setting())
	case !s.Resolution.valid():
		return input.Errorf("Options.Resolution %v: give auto, a positive step, or 0 for exact values", s.Resolution)
	case s.Resolution.Columns != nil && len(s.Resolution.Columns) != n && !mayGrow:
		return input.Errorf("Options.Resolution %v has %d entries, but %s names %s; give one for all of them or one for each, with a point for decimals",
			s.Resolution, len(s.Resolution.Columns), s.Kind.columns(), words.Count(n, "column"))
	case s.geometry() != s.Kind.geometry() && (s.Kind != Angles || n != 1 || s.Geometry != Circle):
		return input.Errorf("a kernel with %s coordinates does not suit %s with %d columns; choose another Options.Kernel", s.Geometry, s.Kind.Setting(), n)
	}
	return nil
}

func (s Spec) geometry() Geometry { return cmp.Or(s.Geometry, s.Kind.geometry()) }

// geometry returns the geometry of the kind's default kernel.
func (k Kind) geometry() Geometry {
	switch {
	case k.bounded():
		return Orthant
	case k.Periodic():
		return Circle
	}
	return Euclidean
}

// NewRows says how to read further rows into the space of a fit.
type NewRows struct {
	// Exact treats the rows as points, at which to evaluate a density, and allows the
	// boundary. Otherwise they are observations, rounded as the fit's rows were.
	Exact bool
	// GivenAlone allows points that have only the covariates, and OnlyGiven reads no more than those.
	GivenAlone, OnlyGiven bool
}

// RequestNew returns the columns to read for ObserveNew. A file need not have those of the groups and the ids.
func (o *Observations) RequestNew(rows NewRows) table.Request {
	req := table.Request{
		Numbers: o.Columns, Incomplete: !rows.Exact, Given: o.Covariates(), GivenAlone: rows.GivenAlone && o.Given != nil,
		Texts: given(o.GroupColumn), Tags: given(o.IDColumn), Optional: true, Again: true, Known: o.Groups,
	}
	if rows.OnlyGiven {
		req.Numbers = nil
	}
	return req
}
