package space

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
)

// A column's core is the interquartile range of its distinct values, which a code for
// missing values cannot widen however often it occurs. A stray is an extreme outlier.
const (
	// strayCores is the distance from the middle, in cores, beyond which a value is a stray.
	strayCores = 30
	// maxCores is the largest standard deviation, in cores, at which float64 can still
	// tell the clusters of the other rows apart.
	maxCores = 1e4
	// fewStrays is the largest share of the rows that a picture may leave out as strays.
	fewStrays = 0.02
	// coreRows is the most rows that are sorted to find the core.
	coreRows = 20_000
)

// standardise finds the centre and scale of each column of measurements. It points out
// strays, and refuses any that would swamp the other rows.
func (o *Observations) standardise(withoutStrays bool) error {
	if o.Kind != Values {
		return nil
	}
	for c, column := range o.Values {
		middle, core := findCore(o.measured(c))
		far := -1
		for i, x := range o.cells(c) {
			if far < 0 || math.Abs(x-middle) > math.Abs(column[far]-middle) {
				far = i
			}
		}
		mean, sd := o.moments(o.cells(c), middle, math.Inf(1))
		if sd > maxCores*core {
			return o.cellError(c, far, "is so far from the other values, which lie near %v, that they could not be told apart beside it; "+
				"correct it if it is a slip, name it with Format.NA if it stands for a missing value, and otherwise fit the column's logarithm", middle)
		}
		if math.Abs(column[far]-middle) > strayCores*core {
			o.Notes = append(o.Notes, fmt.Sprintf("row %d has %v in column %q, far from most of its values; "+
				"if that stands for a missing value, name it with --na", o.Row[far], column[far], o.Columns[c]))
			if withoutStrays {
				mean, sd = o.moments(o.cells(c), middle, strayCores*core)
			}
		}
		if sd < 1/maxMagnitude {
			return input.Errorf("%s: column %q varies by only %v, too little to compute with; change its unit", o.Source, o.Columns[c], sd)
		}
		o.Centre, o.Scale = append(o.Centre, mean), append(o.Scale, sd)
	}
	return nil
}

// Range returns the range of a column that a picture should show, and the number of
// observations beyond it. It leaves out a few stray measurements, which would squeeze the rest into a line.
func (o *Observations) Range(c int) (lo, hi float64, beyond int64) {
	column := o.Values[c]
	if o.Kind == Values {
		middle, core := findCore(column)
		lo, hi = middle, middle
		for i, x := range column {
			if math.Abs(x-middle) > strayCores*core {
				beyond += o.CountOf(i)
			} else {
				lo, hi = min(lo, x), max(hi, x)
			}
		}
		if float64(beyond) <= fewStrays*float64(o.Total()) {
			return lo, hi, beyond
		}
	}
	return slices.Min(column), slices.Max(column), 0
}

// DropStrays removes the strays from values, in place.
func DropStrays(values []float64) []float64 {
	middle, core := findCore(values)
	return slices.DeleteFunc(values, func(x float64) bool { return math.Abs(x-middle) > strayCores*core })
}

// findCore returns the median of a column's distinct values, and its core. That is
// infinite if they are too few to have one.
func findCore(column []float64) (middle, core float64) {
	values := make([]float64, min(len(column), coreRows))
	for i := range values {
		values[i] = column[int64(i)*int64(len(column))/int64(len(values))]
	}
	slices.Sort(values)
	values = slices.Compact(values)
	n := len(values)
	if n < 5 {
		return values[n/2], math.Inf(1)
	}
	return values[n/2], values[n-1-n/4] - values[n/4]
}

// moments returns the mean and population standard deviation of the values that lie
// within reach of origin, which must be one of them.
func (o *Observations) moments(column iter.Seq2[int, float64], origin, reach float64) (mean, sd float64) {
	// Deviations from the origin, in units of the largest, neither overflow nor cancel.
	unit, total := 0.0, 0.0
	for i, x := range column {
		if d := math.Abs(x - origin); d <= reach {
			unit, total = max(unit, d), total+float64(o.CountOf(i))
		}
	}
	if unit == 0 {
		return origin, 0
	}
	sum := func(term func(deviation float64) float64) (sum float64) {
		for i, x := range column {
			if math.Abs(x-origin) <= reach {
				sum += float64(o.CountOf(i)) * term((x-origin)/unit)
			}
		}
		return sum
	}
	mean = sum(func(d float64) float64 { return d }) / total
	variance := sum(func(d float64) float64 { return (d - mean) * (d - mean) }) / total
	return origin + unit*mean, unit * math.Sqrt(variance)
}
