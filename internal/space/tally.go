package space

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A tally holds the distinct values of a column in rising order, and how often each occurs.
type tally struct{ values, rows []float64 }

// tally returns that of a column's measured cells.
func (o *Observations) tally(c int) tally {
	values := slices.Clone(o.measured(c))
	vec.Sort(values)
	t := tally{values: values[:0]} // compacted in place
	for _, x := range values {
		if n := len(t.values); n == 0 || x != t.values[n-1] {
			t.values, t.rows = append(t.values, x), append(t.rows, 0)
		}
		t.rows[len(t.rows)-1]++
	}
	for i, n := range o.Count {
		if k, _ := slices.BinarySearch(t.values, o.Values[c][i]); !IsGap(o.Step(c, i)) {
			t.rows[k] += float64(n - 1)
		}
	}
	return t
}

func (t tally) slice(from, to int) tally { return tally{t.values[from:to], t.rows[from:to]} }

// usualRows returns the mean number of rows on a value.
func (t tally) usualRows() float64 { return floats.Sum(t.rows) / float64(len(t.rows)) }

func (t tally) span() float64 { return t.values[len(t.values)-1] - t.values[0] }
