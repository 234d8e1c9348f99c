package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An atom's margins are normal for measurements, need quadrature for one angle, and are otherwise simulated.

// atoms returns the mean number in a whole draw.
func (p *Posterior) atoms() float64 { return stickFactor*p.components + 1 }

func (t *margins) useNormals() {
	const farTail, edgeCost = 8, 12 // in standard deviations, and in work
	d := float64(len(t.axes))
	t.cost = t.atoms() * (edgeCost*float64(t.length) + d*d*d)
	t.tabulator = func() tabulate {
		return func(table []float64, m *mixture, k int, _ *rng.Rand) {
			natural := kernel.ToNatural(t.kernel, m.atom(k))
			for c, axis := range t.axes {
				mean, sd := t.obs.Centre[c]+t.obs.Scale[c]*natural.Mean[c], t.obs.Scale[c]*math.Sqrt(natural.Cov[c][c])
				own := t.momentsOf(table, c)
				own[firstMoment], own[secondMoment] = t.pointMoments(c, mean)
				if own[secondMoment] += sd * sd; !t.hasCells(table) {
					continue
				}
				masses, before, last := t.massesOf(table, c), 0.0, axis.Cell(mean+farTail*sd)
				for cell := axis.Cell(mean - farTail*sd); cell < last; cell++ {
					below := math.Erfc((mean-axis.Edges[cell+1])/(sd*math.Sqrt2)) / 2
					masses[cell], before = below-before, below
				}
				masses[last] = 1 - before
			}
		}
	}
}

// useQuadrature takes Gauss's rule of two nodes in each cell. That is far quicker than the kernel's own integrals,
// which serve for the cells at a boundary, and for any atom whose total the rule gets wrong.
func (t *margins) useQuadrature() {
	const endCells = 3
	// The total may be wrong by this share of the standard error of a proportion among the atom's rows.
	const tolerance = 0.04
	axis := t.axes[0]
	var cells, ends []int
	var nodes [2][][]float64
	powers, halfWidths := vec.NewMatrix(axis.Cells(), 2), make([]float64, axis.Cells())
	for cell := range axis.Cells() {
		x, width := axis.Middle(cell), axis.Width(cell)
		powers.Col(0)[cell], powers.Col(1)[cell] = t.pointMoments(0, x)
		if width == 0 {
			x = t.support().at(0.5) // anywhere with a finite density
		} else if cells = append(cells, cell); axis.Period == 0 && min(cell, axis.Cells()-1-cell) < endCells {
			ends = append(ends, cell)
		}
		nodes[0], nodes[1] = append(nodes[0], []float64{x - width/math.Sqrt(12)}), append(nodes[1], []float64{x + width/math.Sqrt(12)})
		halfWidths[cell] = width / 2
	}
	t.cost = t.atoms() * float64(20*axis.Cells()+300*len(ends))
	t.tabulator = func() tabulate {
		b := t.newBlock(pointSet(slices.Concat(nodes[0], nodes[1]), nil), 0, 2*axis.Cells())
		integrateEnds, integrateAll, masses := t.cellIntegrator(ends), t.cellIntegrator(cells), make([]float64, axis.Cells())
		return func(table []float64, m *mixture, k int, _ *rng.Rand) {
			density := b.total
			b.score(density, m.atom(k))
			vec.Axpy(density, 1, b.offset)
			vec.Exp(density, density)
			vec.Axpy(density[:len(masses)], 1, density[len(masses):])
			vec.Mul(masses, density[:len(masses)], halfWidths)
			integrateEnds(masses, m.atom(k))
			if !(math.Abs(vec.Sum(masses)-1) < tolerance/2/math.Sqrt(float64(m.Sizes[k]+1))) {
				clear(masses)
				integrateAll(masses, m.atom(k))
				// A kernel for the whole circle puts some mass beyond the nearer boundary.
				end := cells[0]
				if last := cells[len(cells)-1]; masses[last]/halfWidths[last] > masses[end]/halfWidths[end] {
					end = last
				}
				masses[end] += max(0, 1-vec.Sum(masses))
			}
			vec.Scale(masses, 1/vec.Sum(masses), masses)
			vec.Dots(table[:2], masses, powers)
			copy(table[t.starts[0]:], masses)
		}
	}
}

// cellIntegrator returns a function that writes an atom's exact probabilities of some cells of one angle.
func (t *margins) cellIntegrator(cells []int) func(masses []float64, a kernel.Atom) {
	intervals, logMasses := make([]kernel.Interval, len(cells)), make([]float64, len(cells))
	for i, cell := range cells {
		intervals[i].Lo, intervals[i].Hi, _ = t.obs.Interval(t.axes[0].Middle(cell), t.axes[0].Width(cell))
	}
	return func(masses []float64, a kernel.Atom) {
		t.kernel.(kernel.Integrator).LogMass(logMasses, a, intervals)
		for i, cell := range cells {
			masses[cell] = math.Exp(logMasses[i])
		}
	}
}

// usePoints simulates several points for each row, so that its own error is small beside the posterior's.
func (t *margins) usePoints() {
	const pointsEach, fewest, most, leastEach, columnCost = 6, 256, 1 << 15, 48, 70
	sampler := t.newEvenSampler(clamp(pointsEach*int(min(t.total, most)), fewest, most), leastEach)
	t.cost = (float64(sampler.points) + leastEach*t.atoms()) * columnCost * float64(len(t.axes))
	t.tabulator = func() tabulate {
		x := make([]float64, len(t.axes))
		return func(table []float64, m *mixture, k int, r *rng.Rand) {
			sampler.each(m, k, r, func(point []float64) {
				t.obs.FromKernel(x, point)
				for c, axis := range t.axes {
					own, from := t.momentsOf(table, c), x[c]-t.origins[c]
					own[firstMoment] += from
					own[secondMoment] += from * from
					if own[logMoment] += point[c]; t.hasCells(table) {
						table[t.starts[c]+axis.Cell(x[c])]++
					}
				}
			})
			vec.Scale(table, 1/float64(sampler.size(m, k)), table)
		}
	}
}
