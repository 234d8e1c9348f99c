// Package margin holds the distribution of one column as the probabilities of narrow cells,
// and reads shares, quantiles and the measures of leaf angles from them.
package margin

import (
	"math"
	"slices"
	"sort"
)

const (
	// A cell is at most growth times as wide as its neighbour, and on a bounded axis 1/fewestCells of the whole.
	growth      = 1.25
	fewestCells = 120
	// An unbounded axis ends this many times the sample's range beyond it.
	reach = 100
	// sliver is the least width of a cell, as a share of the sample's interquartile range.
	sliver = 1e-5
)

// An Axis divides a line or a circle into cells. A cell of no width is a point mass.
type Axis struct {
	Edges []float64 // rising; one more than the cells
	// Period is 0 on a line. On a circle the edges run from 0 to it.
	Period float64
	// opposite holds, on a circle, the place half a turn from each edge.
	opposite []place
}

// A place lies a fraction of the way through a cell.
type place struct {
	cell     int
	fraction float64
}

// A Plan says where an axis needs its cells.
type Plan struct {
	// Sample shows where the mass is, and is cut at about Cuts of its quantiles.
	Sample []float64
	Cuts   int
	// Lo and Hi bound the support, and are either both finite or both infinite.
	Lo, Hi   float64
	Periodic bool
	// Marks become edges, and Points become point masses.
	Marks, Points []float64
}

// NewAxis returns an axis whose cells are narrow where the sample is dense, and widen smoothly away from it.
func NewAxis(plan Plan) *Axis {
	sample := slices.DeleteFunc(slices.Clone(plan.Sample), func(x float64) bool { return !(x > plan.Lo && x < plan.Hi) })
	slices.Sort(sample)
	lo, hi, widest := plan.Lo, plan.Hi, (plan.Hi-plan.Lo)/fewestCells
	if len(sample) == 0 {
		sample = []float64{max(lo, min(0, hi))}
	}
	at := func(p float64) float64 { return sample[int(p*float64(len(sample)-1))] }
	if math.IsInf(widest, 0) {
		lo, hi = at(0)-reach*(at(1)-at(0)), at(1)+reach*(at(1)-at(0))
	}
	cuts, least := []float64{lo}, sliver*(at(0.75)-at(0.25))
	for i := 1; i < plan.Cuts; i++ {
		// These probabilities crowd towards 0 and 1, since the tails have quantiles too.
		x := at((1 - math.Cos(math.Pi*float64(i)/float64(plan.Cuts))) / 2)
		if x-cuts[len(cuts)-1] > least && hi-x > least {
			cuts = append(cuts, x)
		}
	}
	a := &Axis{Edges: slices.Concat(graded(append(cuts, hi), widest), plan.Marks, plan.Points)}
	slices.Sort(a.Edges)
	a.Edges = append(slices.Compact(a.Edges), plan.Points...)
	slices.Sort(a.Edges)
	if plan.Periodic {
		a.Period = hi
		for _, x := range a.Edges {
			a.opposite = append(a.opposite, a.locate(math.Mod(x+hi/2, hi)))
		}
	}
	return a
}

// graded fills each gap between cuts with cells that grow inwards from the widths of the gaps beside it.
func graded(cuts []float64, widest float64) []float64 {
	edges := slices.Clone(cuts)
	width := func(i int) float64 {
		if i < 0 || i+1 == len(cuts) {
			return widest
		}
		return min(growth*(cuts[i+1]-cuts[i]), widest)
	}
	for i := range len(cuts) - 1 {
		lo, hi, left, right := cuts[i], cuts[i+1], width(i-1), width(i+1)
		for hi-lo > 1.5*min(left, right) {
			if left <= right {
				lo, left = lo+left, min(growth*left, widest)
				edges = append(edges, lo)
			} else {
				hi, right = hi-right, min(growth*right, widest)
				edges = append(edges, hi)
			}
		}
	}
	return edges
}

// Cells returns the number of cells.
func (a *Axis) Cells() int { return len(a.Edges) - 1 }

// Middle returns that of a cell.
func (a *Axis) Middle(cell int) float64 { return (a.Edges[cell] + a.Edges[cell+1]) / 2 }

// Width returns that of a cell.
func (a *Axis) Width(cell int) float64 { return a.Edges[cell+1] - a.Edges[cell] }

// Cell returns the last cell that starts at or below x, or the first if there is none.
func (a *Axis) Cell(x float64) int {
	cell := 0
	for n := a.Cells(); n > 1; n -= n / 2 {
		if a.Edges[cell+n/2] <= x {
			cell += n / 2
		}
	}
	return cell
}

// PointCell returns the cell of a point mass.
func (a *Axis) PointCell(x float64) int { return sort.SearchFloat64s(a.Edges, x) }

func (a *Axis) locate(x float64) place {
	cell := a.Cell(x)
	if x >= a.Edges[cell+1] {
		return place{cell, 1}
	}
	return place{cell, max(0, (x-a.Edges[cell])/a.Width(cell))}
}
