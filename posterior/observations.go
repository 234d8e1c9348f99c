package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

type rowsBox = opaque.Box[*space.Observations] //nolint:unused // package opaque reads it

// Observations are a read-only view of rows that a fit has read. Package stickbreak makes
// them, in Result.Data, Result.ReadRows and Result.ReadPoints.
type Observations struct {
	rowsBox //nolint:unused // package opaque reads it
	// Source is the name of the data.
	Source string
	// Columns names the coordinates of a row. Given names its covariates, and Groups the groups, if there are any.
	Columns, Given, Groups []string
	// Skipped counts the rows that were left out for a missing value.
	Skipped int
}

// A Row says where one row of [Observations] came from.
type Row struct {
	Number    int    // among the input's rows of data, from 1
	ID, Group string // each empty if no column was named for it
	Count     int64  // how often it occurred
}

// Len returns the number of rows.
func (o *Observations) Len() int { return opaque.Get(o).Len() }

// Total returns the number of observations, which is the sum of the rows' counts.
func (o *Observations) Total() int64 { return opaque.Get(o).Total() }

// Row returns row i, from 0.
func (o *Observations) Row(i int) Row {
	rows := opaque.Get(o)
	row := Row{Number: int(rows.Row[i]), Group: rows.GroupName(i), Count: rows.CountOf(i)}
	if rows.IDs != nil {
		row.ID = rows.IDs[i]
	}
	return row
}

// Labels returns each row's known class as a number, or -1 where it is missing, for
// [Partition.AdjustedRand]. It is nil if no column of labels was named.
func (o *Observations) Labels() []int32 { return slices.Clone(opaque.Get(o).Labels) }

// Points returns the rows' values and then their covariates, point by point, as [Posterior.Density] takes them.
// A missing cell is NaN, and a censored one has its limit.
func Points(rows *Observations) [][]float64 {
	o := opaque.Get(rows)
	points := vec.NewTable[float64](o.Len(), len(o.Columns)+len(o.Covariates()))
	for i, point := range points {
		if o.At(point, nil, i); o.Given != nil {
			o.GivenRows().At(point[len(o.Columns):], nil, i)
		}
		for c := range o.Columns {
			if step := o.Step(c, i); step == space.Missing || step == space.Remainder {
				point[c] = math.NaN()
			}
		}
	}
	return points
}
