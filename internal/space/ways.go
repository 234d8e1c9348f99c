package space

import "slices"

// A Way is one way in which a column's true values came to be written down (Heitjan and Rubin 1990):
// rounded to a step, as they are, or as the value of a heap, whatever they were. Each row took one
// at random, with chances π that the model learns. So a value y has the probability
//
//	Σ over the steps whose lattice holds y of π × P(y's interval)  +  the π of a heap at y
type Way struct {
	Column int
	// Step is the zero Step for values that are as good as exact, and for a Heap.
	Step Step
	Heap *Heap
	// Share is about how many of the rows took it, to within the noise of the data.
	Share float64
}

// Ways lists the ways of each column that has several, by column. A column's heaps come last.
func (o *Observations) Ways() (ways []Way) {
	for c := range o.Rounding {
		ways = append(ways, o.Rounding[c].ways(c)...)
	}
	return ways
}

func (r *Rounding) ways(column int) (ways []Way) {
	rest := 1.0
	for _, step := range r.Steps {
		if step.Share > 0 && !step.Negligible {
			ways, rest = append(ways, Way{Column: column, Step: step, Share: step.Share}), rest-step.Share
		}
	}
	if len(ways)+len(r.Heaps) == 0 {
		return nil
	}
	// The finest takes the rest.
	const leastRest = 0.01
	finest := Way{Column: column}
	if k := len(r.Steps) - 1; k >= 0 && r.Steps[k].Share == 0 && !r.Steps[k].Negligible {
		finest.Step = r.Steps[k]
	}
	at := len(ways)
	ways = append(ways, finest)
	for k := range r.Heaps {
		ways, rest = append(ways, Way{Column: column, Heap: &r.Heaps[k], Share: r.Heaps[k].Share}), rest-r.Heaps[k].Share
	}
	ways[at].Share = max(rest, leastRest)
	return ways
}

// WaysTo appends the indices of the ways that could have given a column this value, if it has any.
// Exact values fall on a lattice or a heap too seldom to count there.
func (o *Observations) WaysTo(dst []int, ways []Way, column int, value float64) []int {
	first, finest := len(dst), -1
	for k, w := range ways {
		switch {
		case w.Column != column:
		case w.Heap != nil:
			if w.Heap.Value == value {
				dst = append(dst, k)
			}
		default:
			// A part of 0 has the finest step, since more than that would have been written down.
			if finest = k; w.Step.Size > 0 && (value != 0 || !o.Kind.ScaleFree()) && (w.Step.Share == 0 || w.Step.holds(value)) {
				dst = append(dst, k)
			}
		}
	}
	if len(dst) == first && finest >= 0 {
		return append(dst, finest)
	}
	return dst
}

// WaysOf is WaysTo for one cell. A gap took none, but a limit beside heaps takes the finest, to count as no heap.
func (o *Observations) WaysOf(dst []int, ways []Way, column, i int) []int {
	if !IsGap(o.Step(column, i)) {
		return o.WaysTo(dst, ways, column, o.Values[column][i])
	}
	if heap := slices.IndexFunc(ways, func(w Way) bool { return w.Heap != nil }); heap > 0 {
		return append(dst, heap-1)
	}
	return dst
}

// HeapOf returns the index of the heap at the value of row i, or −1. Only one column can have heaps.
func (o *Observations) HeapOf(i int) int {
	if len(o.Rounding) != 1 || IsGap(o.Step(0, i)) {
		return -1
	}
	return slices.IndexFunc(o.Rounding[0].Heaps, func(h Heap) bool { return h.Value == o.Values[0][i] })
}

// SmoothCount is CountOf, but 0 at a heap, whose rows say little of the density.
func (o *Observations) SmoothCount(i int) int64 {
	if o.HeapOf(i) >= 0 {
		return 0
	}
	return o.CountOf(i)
}

// Width returns the size of a rounded value's range, which the boundary may cut. A score is a probability over
// this. It is 1 for a limit or a missing cell, whose score is the probability itself.
func (s *Space) Width(value, step float64) float64 {
	if IsOpen(step) {
		return 1
	}
	return s.side(value, step).width()
}

// HeapWidth returns the width over which a heap's probability is spread, to score it beside densities:
// that of its interval, or else of the finest step, or else 1.
func (o *Observations) HeapWidth(value, step float64) float64 {
	if steps := o.Rounding[0].Steps; step == 0 && len(steps) > 0 {
		return steps[len(steps)-1].Size
	} else if step == 0 {
		return 1
	}
	return o.Width(value, step)
}
