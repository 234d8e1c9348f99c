package space

import (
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
// with its share of the rows. Whole numbers also lie on the lattice of halves, so the step with most
// evidence is taken first. Each later one must nest with those, and is judged on rows that they leave.
func (s sample) preferred(base Step, candidates []Step) []Step {
	var steps []Step
	for {
		best, place, strongest := Step{}, 0, float64(significant)
		for _, c := range candidates {
			k := slices.IndexFunc(append(slices.Clip(steps), base), func(other Step) bool { return other.Size <= c.Size })
			finer, coarser := base, Step{Size: math.Inf(1)}
			if k < len(steps) {
				finer = steps[k]
			}
			if k > 0 {
				coarser = steps[k-1]
			}
			if k < len(steps) && (finer.Size == c.Size || !divides(finer.Size, c.Size)) || k > 0 && !divides(c.Size, coarser.Size) {
				continue
			}
			if excess, evidence := s.excess(c, finer, coarser); evidence > strongest {
				c.Share = excess / (1 - c.Size/coarser.Size) / s.total
				best, place, strongest = c, k, evidence
			}
		}
		if best.Size == 0 {
			return steps
		}
		steps = slices.Insert(steps, place, best)
	}
}

// excess returns how many more rows lie on a lattice than one finer step beside it, leaving out the
// points of a coarser one, and the log likelihood ratio for that. The ratio is 0 where the rows
// might instead be one popular value, or peaks of the density that happen to lie at round numbers.
func (s sample) excess(step, finer, coarser Step) (rows, evidence float64) {
	const fewestValues = 3
	// beside holds the rows at 0, 1 and 2 finer steps from a point, with both sides averaged.
	var beside [3]float64
	gap, most, values := max(finer.Size, 2*step.Tolerance), 0.0, 0
	for i, x := range s.values {
		point := math.RoundToEven(x/step.Size) * step.Size
		steps := math.Round(math.Abs(x-point) / gap)
		if steps > 2 || point == 0 || coarser.holds(point) || finer.Size > 0 && !finer.holds(x) {
			continue
		}
		if steps == 0 {
			beside[0], most, values = beside[0]+s.rows[i], max(most, s.rows[i]), values+1
		} else if sides := min(2, math.Round(step.Size/gap/steps)-1); sides > 0 {
			beside[int(steps)] += s.rows[i] / 2 * (3 - sides) // a value midway is beside two points
		}
	}
	on, near := beside[0]-most, beside[1]
	if values < fewestValues || on <= near || step.Size > 4.5*gap && on-near < 2*(near-beside[2]) {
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
