package space

import "slices"

// Measurements that are taken as exact are far quicker to fit in several columns, and the base
// measure's floor keeps components off their ties. That fails once ties are the rule.
const (
	// Rounding is coarse if, among pairs of rows within nearSteps usual gaps of each other, more than tiedPairs are tied.
	// A normal distribution passes that when the step is a third of its standard deviation.
	nearSteps, tiedPairs = 10, 0.1
	// With manyTies rows on a value, a component on it would pay for itself at any step. One column
	// needs only fewTies on average, as its intervals cost no more than its rows.
	manyTies, fewTies = 500, 4
	// Boxes need a label for each row, so a table whose counts add more than mostExpanded rows stays exact.
	mostExpanded = 50_000
)

// coarse reports whether a column of measurements must be taken as intervals.
// The most popular value is no evidence, as it may be a heap.
func (o *Observations) coarse(t tally) bool {
	alone := len(o.Columns) == 1
	if !alone && o.Total()-int64(o.Len()) > mostExpanded {
		return false
	}
	step, top := usualGap(t.values), slices.Index(t.rows, slices.Max(t.rows))
	t = tally{slices.Delete(slices.Clone(t.values), top, top+1), slices.Delete(slices.Clone(t.rows), top, top+1)}
	var rows, tied, near, window float64
	from := 0
	for i, n := range t.rows {
		for ; t.values[i]-t.values[from] > (nearSteps+0.5)*step; from++ {
			window -= t.rows[from]
		}
		rows, tied, near, window = rows+n, tied+n*(n-1), near+n*(n-1+2*window), window+n
	}
	return tied > rows && (tied > tiedPairs*near || slices.Max(t.rows) >= manyTies || alone && t.usualRows() >= fewTies)
}
