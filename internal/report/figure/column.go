package figure

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/space"
)

const degree = math.Pi / 180

// A column is one coordinate of the data, as figures show it.
type column struct {
	name string
	// index is its place among the fit's columns.
	index int
	chart.Axis
	values []float64
	// strays counts the observations that lie beyond the axis.
	strays int64
	// floor and ceiling bound the support.
	floor, ceiling float64
	periodic       bool
	// step, unless 0, is the spacing of the lattice through origin on which the values lie.
	step, origin float64
}

// logarithmic reports whether parts are shown by their logs. Among many parts, most are traces.
func (f *Fit) logarithmic() bool { return f.obs.Kind == space.Parts && f.obs.Dimension() > 2 }

// shown converts values, by [column][row], to the coordinates of the fit's columns:
// parts become proportions or their logs, directions get length 1, and two directions
// become one angle. steps, which may be nil, place a zero on a log scale.
func (f *Fit) shown(values, steps [][]float64) [][]float64 {
	if !f.obs.Kind.ScaleFree() {
		return values
	}
	shown := make([][]float64, len(values))
	for c := range shown {
		shown[c] = make([]float64, len(values[c]))
	}
	logarithmic := f.logarithmic()
	for i := range values[0] {
		size := 0.0
		for _, column := range values {
			if f.obs.Kind == space.Parts {
				size += column[i]
			} else {
				size = math.Hypot(size, column[i])
			}
		}
		for c, column := range values {
			x := column[i]
			if logarithmic && x == 0 && steps != nil {
				x = steps[c][i] / 4 // the middle of the values that round to 0
			}
			if shown[c][i] = x / size; logarithmic {
				shown[c][i] = math.Log10(max(x/size, 1e-300))
			}
		}
		if f.obs.Kind == space.Directions && len(values) == 2 {
			shown[0][i] = math.Atan2(values[1][i], values[0][i]) / degree
		}
	}
	if f.obs.Dimension() == 1 {
		return shown[:1]
	}
	return shown
}

// shownPoint is shown for one point.
func (f *Fit) shownPoint(point []float64) []float64 {
	values := make([][]float64, len(point))
	for c := range point {
		values[c] = point[c : c+1]
	}
	return slices.Concat(f.shown(values, nil)...)
}

func (f *Fit) makeColumns() []column {
	var columns []column
	for i, values := range f.shown(f.post.Completed(), f.obs.Steps) {
		c := f.support(i)
		c.values = values
		lo, hi := slices.Min(values), slices.Max(values)
		if f.obs.Kind == space.Values {
			lo, hi, c.strays = (&space.Observations{Space: f.obs.Space, Values: f.post.Completed(), Row: f.obs.Row, Count: f.obs.Count}).Range(i)
			values = f.obs.Values[i] // which keep to their lattice
		}
		c.Lo, c.Hi = c.floor, c.ceiling
		// The axis is the whole support, unless the data fill little of it.
		if !c.periodic && hi-lo < 0.4*(c.ceiling-c.floor) {
			around := chart.Around(lo, hi, 0.1)
			c.Lo, c.Hi = max(around.Lo, c.floor), min(around.Hi, c.ceiling)
		}
		c.step, c.origin = f.lattice(i, values)
		columns = append(columns, c)
	}
	return columns
}

// support returns the label and bounds of a column.
func (f *Fit) support(i int) column {
	name := f.obs.Columns[i]
	c := column{name: name, index: i, floor: 0, ceiling: 1, periodic: f.obs.Kind.Periodic()}
	switch kind := f.obs.Kind; {
	case kind == space.Values:
		c.Label, c.floor, c.ceiling = name, math.Inf(-1), math.Inf(1)
		if unit := f.obs.UnitOf(i); unit != "" {
			c.Label += " (" + unit + ")"
		}
	case f.logarithmic():
		c.Label, c.Scale, c.floor, c.ceiling = name+" (share)", chart.Decades, math.Inf(-1), 0
	case kind == space.Parts:
		c.Label = name + " (share)"
	case kind == space.Directions && f.obs.Dimension() == 1:
		c.Label, c.Scale, c.ceiling = "angle from "+name+" to "+f.obs.Columns[1]+" (degrees)", chart.Degrees, 90
	case kind == space.Directions:
		c.Label = name + " (unit length)"
	default:
		c.Label, c.ceiling = name+" ("+f.obs.UnitName()+")", f.obs.RightAngle()
		switch {
		case f.obs.Unit == space.Degrees:
			c.Label, c.Scale = name+" (degrees)", chart.Degrees
		case f.obs.Unit == space.Radians:
			c.Label = name + " (radians)"
		case f.obs.Turn == 12 || f.obs.Turn == 24:
			c.Scale = chart.Dozens
		}
		if c.periodic {
			c.ceiling = f.obs.Period()
		}
	}
	return c
}

// lattice returns the coarsest lattice that holds enough of a column's values to
// make a comb of a histogram that ignored it.
func (f *Fit) lattice(i int, values []float64) (step, origin float64) {
	unit := 1.0
	if f.obs.Kind.ScaleFree() {
		unit = f.commonTotal()
	}
	if i < len(f.obs.Rounding) && unit > 0 {
		for _, s := range f.obs.Rounding[i].Steps {
			if s.Rows < f.obs.Len()/50 {
				continue
			}
			if s.Shifted {
				origin = s.Size / 2
			}
			return s.Size / unit, origin / unit
		}
	}
	// The model takes measurements as exact, but they too are rounded.
	distinct := slices.Compact(slices.Sorted(slices.Values(values[:min(len(values), 5000)])))
	if len(distinct) < 2 {
		return 0, 0
	}
	step = math.Inf(1)
	for j, x := range distinct[1:] {
		step = min(step, x-distinct[j])
	}
	for _, x := range distinct {
		if steps := (x - distinct[0]) / step; math.Abs(steps-math.Round(steps)) > 0.01 {
			return 0, 0
		}
	}
	return step, distinct[0]
}

// commonTotal returns the sum that all rows of parts nearly share, or 0 if a rounding
// step means no one step on their axes.
func (f *Fit) commonTotal() float64 {
	if f.obs.Kind != space.Parts || f.logarithmic() {
		return 0
	}
	totals := make([]float64, f.obs.Len())
	for _, column := range f.obs.Values {
		for i, x := range column {
			totals[i] += x
		}
	}
	if slices.Sort(totals); totals[len(totals)-1] > 1.05*totals[0] {
		return 0
	}
	return totals[len(totals)/2]
}

// write writes a value of the column for people.
func (c column) write(x float64) string {
	if c.Scale == chart.Decades {
		return chart.Number(math.Pow(10, x), math.Pow(10, math.Floor(x)-2))
	}
	return chart.Number(x, (c.Hi-c.Lo)/200)
}

// read names a value of the column in a tip.
func (c column) read(x float64) string { return c.name + " " + c.write(x) }

// readBin names the values between two edges in a tip.
func (c column) readBin(from, to float64) string { return c.read(from) + " to " + c.write(to) }

// bare returns the column's axis without its label.
func (c column) bare() chart.Axis {
	c.Label = ""
	return c.Axis
}

// midpoints returns those of n equal cells along an axis.
func midpoints(a chart.Axis, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = a.At((float64(i) + 0.5) / float64(n))
	}
	return x
}
