package space

import (
	"math"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
)

const (
	// totalRows is how many rows are examined for a total, and fewestTotalRows the least that can show one.
	totalRows, fewestTotalRows = 60, 5
	// Rounding may make a total differ from the sum by this share of itself. One row in ten may differ more.
	wholeSlack, subtotalSlack = 0.025, 0.005
)

// checkTotals refuses a "part" that is the sum of other parts, and would count them twice.
func (o *Observations) checkTotals() error {
	if o.Kind != Parts {
		return nil
	}
	complete := o.completeRows()
	n := min(len(complete), totalRows)
	rows := make([]runningSums, n)
	for k := range rows {
		rows[k] = make(runningSums, len(o.Columns)+1)
		for c, column := range o.Values {
			rows[k][c+1] = rows[k][c] + column[complete[int64(k)*int64(len(complete))/int64(n)]]
		}
	}
	for c, name := range o.Columns {
		if summands := o.summands(rows, c); summands != nil && n > 0 {
			return input.Errorf("%s: column %q is a total that includes %s, so it is not a part beside them; leave it out of Options.Columns for Parts, "+
				"and if it also covers parts that are not listed, add a column that holds only those", o.Source, name, words.List(summands, listed))
		}
	}
	return nil
}

// runningSums holds the sums of a row's first 0, 1, 2, … parts.
type runningSums []float64

func (r runningSums) over(from, to int) float64 { return r[to] - r[from] }

// summands returns the columns of which column c is the total: all the others, or a run of them.
func (o *Observations) summands(rows []runningSums, c int) []string {
	parts := len(o.Columns)
	others := func(r runningSums) float64 { return r.over(0, parts) - r.over(c, c+1) }
	named := slices.Contains([]string{"total", "sum", "tot"}, strings.ToLower(strings.Trim(o.Columns[c], " %()_.")))
	covers := !slices.ContainsFunc(rows, func(r runningSums) bool { return r.over(c, c+1) < (1-wholeSlack)*others(r) })
	if named && covers || parts > 2 && isSum(rows, c, others, wholeSlack) && othersVary(rows, c) {
		return slices.Delete(slices.Clone(o.Columns), c, c+1)
	}
	for from := range parts {
		for to := from + 2; to <= parts && (c < from || c >= to); to++ {
			if isSum(rows, c, func(r runningSums) float64 { return r.over(from, to) }, subtotalSlack) && othersVary(rows, c) {
				return o.Columns[from:to]
			}
		}
	}
	return nil
}

func isSum(rows []runningSums, c int, sum func(runningSums) float64, slack float64) bool {
	misses, positive := 0, 0
	for _, r := range rows {
		total := r.over(c, c+1)
		if math.Abs(total-sum(r)) > slack*total {
			misses++
		} else if total > 0 {
			positive++
		}
		if 10*misses > len(rows) {
			return false
		}
	}
	return positive >= fewestTotalRows
}

// othersVary reports whether the parts vary too much, beside column c, for a sum to match
// by chance. In a mineral of fixed formula, one part may well equal two others.
func othersVary(rows []runningSums, c int) bool {
	varying := 0
	for other := range len(rows[0]) - 1 {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, r := range rows {
			if total := r.over(c, c+1); total > 0 {
				lo, hi = min(lo, r.over(other, other+1)/total), max(hi, r.over(other, other+1)/total)
			}
		}
		if hi-lo > 4*wholeSlack {
			varying++
		}
	}
	return varying > 1
}
