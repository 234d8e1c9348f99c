package space

import "github.com/stickbreak/stickbreak/internal/table"

// Observations are the rows of an analysis, with a record of how they were read.
// Every field is plain data, so that they can be saved.
type Observations struct {
	Space
	// Values is indexed by column and then row, in input units. Circular and axial
	// angles are reduced to one period, and a rounded value is its lattice point.
	Values [][]float64
	// Steps has the shape of Values and gives the step to which each was most likely rounded,
	// or 0 for an exact value, or says what kind of gap the cell is. It is nil when every value is exact.
	Steps [][]float64
	// Given is nil if there are no covariates.
	Given *Covariates
	// Row is the 1-based data row of the input.
	Row []int32
	// Count says how often each row occurred, at least once. Nil means once each.
	Count       []int64
	CountColumn string
	// Group indexes Groups, and is nil for ungrouped data. In the result of
	// ObserveNew it is -1 for a group that the fit has not seen.
	Group       []int32
	Groups      []string
	GroupColumn string
	// Unseen holds, by index of row, the label of each row whose Group is -1.
	Unseen map[int]string
	// IDs names each row, or is nil.
	IDs      []string
	IDColumn string
	// Labels holds known classes as indices of LabelNames, -1 where missing, or is nil.
	Labels      []int32
	LabelNames  []string
	LabelColumn string

	// Source is the name of the file.
	Source string
	// Skipped counts the rows left out for a missing value, and Missing says where.
	Skipped int
	Missing []table.Missing
	// ZeroCounts counts the further rows left out because their count was 0.
	ZeroCounts int
	// Wrapped counts the circular or axial values that lay outside one period.
	Wrapped int
	// UnitInferred says that the unit was not given, but follows from the values or their heading.
	UnitInferred bool
	// Resolution is what was asked for, and Rounding what it meant for each column.
	Resolution Resolution
	Rounding   []Rounding
	// Boundary counts the rows with a value on the boundary of the support.
	Boundary int
	// Warnings say which other rows were left out, and which hidden ones were used.
	Warnings []string
	// Notes say in words what the reader passed over, and what else to know.
	Notes []string
}

// Rounding describes the precision of one column.
type Rounding struct {
	Column string
	// Steps lists the steps in use, coarsest first. It is empty for exact values.
	Steps []Step
	// Levels lists the values of a column that lies on an uneven lattice. Each of them
	// stands for the stretch that is nearest to it, whatever Steps says.
	Levels []float64
	// Heaps lists the values that have a point mass, the largest first.
	Heaps []Heap
	// Saturated counts the rows that heap at the column's highest value, its Ceiling, and so are taken to lie Above it.
	Saturated int
	Ceiling   float64
	// Floor is the step that a value on the boundary gets if it has no other.
	Floor float64
	// Boundary counts the rows whose value lies on the boundary.
	Boundary int
}

// A Step is the spacing of a lattice to which values were rounded.
type Step struct {
	// Size is in input units.
	Size float64
	// Tolerance is how far from the lattice a stored value may lie.
	Tolerance float64
	// Shifted says that the values are midpoints of classes, such as 2.5, 7.5 and 12.5.
	Shifted bool
	// Share is about that of the rows which were rounded to this step in preference to a finer one. It
	// is 0 for a column's base lattice, and in fits from before rows' steps were part of the likelihood.
	Share float64
	// Rows counts the rows whose likeliest step this is.
	Rows int
	// Negligible says that the step is so small beside the column's spread that
	// its rows are treated as exact, except near the boundary.
	Negligible bool
}

// Len returns the number of rows.
func (o *Observations) Len() int { return len(o.Row) }

// CountOf returns how often row i occurred.
func (o *Observations) CountOf(i int) int64 {
	if o.Count == nil {
		return 1
	}
	return o.Count[i]
}

// Total returns the number of observations, counts included.
func (o *Observations) Total() int64 {
	if o.Count == nil {
		return int64(o.Len())
	}
	var total int64
	for _, n := range o.Count {
		total += n
	}
	return total
}

// At copies the values and steps of row i. A nil step is left alone.
func (o *Observations) At(value, step []float64, i int) {
	for c, column := range o.Values {
		value[c] = column[i]
	}
	clear(step)
	if step != nil {
		for c, column := range o.Steps {
			step[c] = column[i]
		}
	}
}

// GroupName returns the label of the group of row i, or "" for ungrouped data.
func (o *Observations) GroupName(i int) string {
	switch {
	case o.Group == nil:
		return ""
	case o.Group[i] < 0:
		return o.Unseen[i]
	}
	return o.Groups[o.Group[i]]
}
