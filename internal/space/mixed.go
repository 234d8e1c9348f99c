package space

import (
	"cmp"
	"math"
	"slices"
)

// excess is how many times more rows than chance explains a coarser lattice must hold.
const excess = 3

// roundSteps returns the steps to which some rows of a column may have been rounded
// more coarsely than to its base lattice, which is the zero Step if there is none.
func (s sample) roundSteps(base Step, unit Unit) []Step {
	var steps []Step
	add := func(from, tolerance float64) {
		for decade := 0; from*math.Pow10(decade) < s.largest; decade++ {
			for _, factor := range []float64{1, 2, 2.5, 4, 5} {
				size := tidy(factor * from * math.Pow10(decade))
				if size > 1.5*base.Size && size > 8*tolerance {
					steps = append(steps, Step{Size: size, Tolerance: tolerance})
				}
			}
		}
	}
	if base.Size > 0 {
		add(base.Size, base.Tolerance)
		steps = slices.DeleteFunc(steps, func(c Step) bool { return !divides(base.Size, c.Size) })
	} else if s.largest > 1/maxMagnitude {
		add(math.Pow10(int(math.Log10(s.largest))-9), doubleError*s.largest)
	}
	// Whole degrees among finer readings, all since converted to radians.
	if unit == Radians && (base.Size == 0 || !divides(base.Size, degree)) {
		add(1e-3*degree, max(base.Size/2*(1+slack), doubleError*s.largest)+singleError*s.largest)
	}
	return steps
}

func divides(fine, coarse float64) bool {
	ratio := coarse / fine
	return math.Abs(ratio-math.Round(ratio)) < 1e-12*ratio
}

// A coverage is a lattice, with the part of a column that lies on it.
type coverage struct {
	Step
	rows     float64
	distinct int
	heap     float64 // the rows on its most popular point
	// density is the share of all possible values that lie on it.
	density float64
}

func (s sample) coverage(step, base Step) coverage {
	l := coverage{Step: step, density: max(base.Size, 2*step.Tolerance) / step.Size}
	per, last := 1/step.Size, math.NaN()
	for i, x := range s.values {
		if k := math.RoundToEven(x * per); k != 0 && math.Abs(x-k*step.Size) <= step.Tolerance {
			l.rows, l.heap = l.rows+s.rows[i], max(l.heap, s.rows[i])
			if k != last {
				l.distinct, last = l.distinct+1, k
			}
		}
	}
	return l
}

// mixed returns those of the candidates, coarsest first, to which a part of the column
// was rounded. Whole numbers also lie on the lattice of halves, so the step with most evidence
// is taken first. Each later one is judged only on rows that no coarser step explains.
func (s sample) mixed(base Step, candidates []Step) []Step {
	var open []coverage
	for _, c := range candidates {
		if l := s.coverage(c, base); l.distinct >= handful {
			open = append(open, l)
		}
	}
	// The chain runs from a lattice that holds everything to one that holds nothing.
	chain := []coverage{{rows: s.total, density: 1}, {Step: Step{Size: math.Inf(1)}}}
	for {
		best, place, strongest := coverage{}, 0, float64(significant)
		for _, l := range open {
			k, taken := slices.BinarySearchFunc(chain, l.Size, func(a coverage, size float64) int { return cmp.Compare(a.Size, size) })
			nested := !taken && (k == 1 || divides(chain[k-1].Size, l.Size)) && (k == len(chain)-1 || divides(l.Size, chain[k].Size))
			if !nested {
				continue
			}
			if strength := l.strength(chain[k-1], chain[k]); strength > strongest {
				best, place, strongest = l, k, strength
			}
		}
		if place == 0 {
			break
		}
		chain = slices.Insert(chain, place, best)
	}
	var steps []Step
	for _, l := range slices.Backward(chain[1 : len(chain)-1]) {
		steps = append(steps, l.Step)
	}
	return steps
}

// strength returns the log likelihood ratio for an excess on l among the rows that are
// on the finer lattice and not the coarser, or 0 if the excess is too small.
func (l coverage) strength(finer, coarser coverage) float64 {
	on, off := l.rows-coarser.rows, finer.rows-l.rows
	if l.heap > coarser.heap {
		on -= l.heap // one popular value, such as 45 degrees, is not a lattice
	}
	chance := (l.density - coarser.density) / (finer.density - coarser.density)
	n := on + off
	if on <= 0 || on < excess*chance*n || l.distinct-coarser.distinct < handful {
		return 0
	}
	strength := on * math.Log(on/(n*chance))
	if off > 0 {
		strength += off * math.Log(off/(n*(1-chance)))
	}
	return strength
}
