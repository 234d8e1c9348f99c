package space

import (
	"cmp"
	"math"
	"slices"
)

// Some rows of a column may have been rounded more coarsely than others, as when people prefer
// to write multiples of 5. This file only finds which steps are worth allowing for. How many rows
// had each, and which, is left to the likelihood: see ways.go.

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

// preferred returns those of the candidates that hold more rows than their neighbours, coarsest first, each
// with its share of the rows. Whole numbers also lie on the lattice of halves, so the coarsest step with about
// the most evidence is taken first. Each later one must nest with those, and is judged on rows that they leave.
func (s sample) preferred(base Step, candidates []Step) []Step {
	const nearlyMost = 0.8
	// chain runs from a lattice that holds nothing to the base.
	chain := []Step{{Size: math.Inf(1)}, base}
	place := func(c Step) int {
		return slices.IndexFunc(chain, func(other Step) bool { return other.Size <= c.Size })
	}
	slices.SortFunc(candidates, func(a, b Step) int { return cmp.Compare(b.Size, a.Size) })
	for evidence := make([]float64, len(candidates)); len(candidates) > 0; {
		for i, c := range candidates {
			k := place(c)
			finer, coarser := chain[k], chain[k-1]
			if evidence[i] = 0; finer.Size < c.Size && (k == len(chain)-1 || divides(finer.Size, c.Size)) && (k == 1 || divides(c.Size, coarser.Size)) {
				_, evidence[i] = s.excess(c, finer, coarser)
			}
		}
		best := slices.IndexFunc(evidence, func(e float64) bool { return e > max(nearlyMost*slices.Max(evidence), significant) })
		if best < 0 {
			break
		}
		chain = slices.Insert(chain, place(candidates[best]), candidates[best])
	}
	var steps []Step
	for k := 1; k+1 < len(chain); k++ {
		if rows, evidence := s.excess(chain[k], chain[k+1], chain[k-1]); evidence > significant {
			steps = append(steps, chain[k])
			steps[len(steps)-1].Share = min(rows/(1-chain[k].Size/chain[k-1].Size)/s.total, 1)
		}
	}
	return steps
}

// excess returns how many more rows lie on a lattice than one finer step beside it, leaving out the
// points of a coarser one, and the log likelihood ratio for that. The ratio is 0 where the rows
// might instead be a few popular values, or peaks of the density that happen to lie at round numbers.
func (s sample) excess(step, finer, coarser Step) (rows, evidence float64) {
	const fewestValues = 3
	// beside holds the rows at 0, 1 and 2 finer steps from a point, with both sides averaged.
	var beside [3]float64
	gap, most, last := max(finer.Size, 2*step.Tolerance), 0.0, math.Inf(-1)
	values, adjoining := 0, 0
	for i, x := range s.values {
		for k := range 2 { // the points below and above
			point := (math.Floor(x/step.Size) + float64(k)) * step.Size
			steps := math.Round(math.Abs(x-point) / gap)
			switch {
			case steps > 2 || point == 0 || coarser.holds(point) || finer.Size > 0 && !finer.holds(x):
			case steps > 0:
				beside[int(steps)] += s.rows[i] / 2
			default:
				beside[0], most, values = beside[0]+s.rows[i], max(most, s.rows[i]), values+1
				if point-last < 2.5*step.Size { // the point between may be the coarser lattice's
					adjoining++
				}
				last = point
			}
		}
	}
	on, near := beside[0]-most, beside[1]
	if values < fewestValues || 2*adjoining < values || on <= near || step.Size > 4.5*gap && on-near < 2*(near-beside[2]) {
		return 0, 0
	}
	// Without a preference, a third of the rows at 0 or 1 step would be on the lattice.
	n := on + 2*near
	if evidence = on * math.Log(3*on/n); near > 0 {
		evidence += 2 * near * math.Log(3*near/n)
	}
	return beside[0] - near, evidence
}

// holds reports whether x lies on the lattice.
func (s Step) holds(x float64) bool {
	return math.Abs(x-math.Round(x/s.Size)*s.Size) <= s.Tolerance
}
