package posterior

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	densityBudget = 1.5e9
	// A band is taken from at most maxBandDraws of the draws that make the mean.
	maxBandDraws = 8000
	// bandNumbers bounds what one thread holds to find quantiles.
	bandNumbers = 1 << 19
	// bandCost is the work of one draw's part in one band at one point.
	bandCost = 15
)

// Density returns one group's predictive density at each point, with a pointwise
// band. On the boundary of the support, where it would be 0 or +Inf, it is the mean over
// the interval that such a value stands for in the data, unless they were declared exact.
//
// In a fit with covariates, points that end with a value for each get the density given those.
func (p *Posterior) Density(points [][]float64, group int, level float64) ([]Estimate, error) {
	densities, err := p.GroupDensities(points, []int{group}, level)
	if err != nil {
		return nil, err
	}
	return densities[0], nil
}

// GroupDensities is Density for several groups at once, by [group][point]. It is
// far quicker than a call for each.
func (p *Posterior) GroupDensities(points [][]float64, groups []int, level float64) ([][]Estimate, error) {
	p = p.holding(points)
	if err := cmp.Or(p.checkPoints(points, nil), p.checkGroups(groups...), checkLevel(level)); err != nil {
		return nil, err
	}
	if p.obs.Given != nil { // each group has its own density of the covariates to divide by
		densities := make([][]Estimate, len(groups))
		for g, group := range groups {
			densities[g], _ = p.DensityAt(points, slices.Repeat([]int{group}, len(points)), level)
		}
		return densities, nil
	}
	return p.bands(p.densityRows(points, nil), len(groups), level, func(dst []float64, b *block, m *mixture, series int) {
		vec.Affine(dst, 0, m.weights(groups[series]), b.terms)
	}), nil
}

// DensityAt is Density with a group for each point. Nil groups means Pooled.
func (p *Posterior) DensityAt(points [][]float64, groups []int, level float64) ([]Estimate, error) {
	p = p.holding(points)
	if err := cmp.Or(p.checkPoints(points, groups), checkLevel(level)); err != nil {
		return nil, err
	}
	return p.bands(p.densityRows(points, groups), 1, level, func(dst []float64, b *block, m *mixture, _ int) {
		b.sum(dst, m)
	})[0], nil
}

// holding returns the joint posterior if the points have more than the columns, and otherwise p.
func (p *Posterior) holding(points [][]float64) *Posterior {
	if len(points) > 0 && len(points[0]) > len(p.obs.Columns) {
		return p.joint
	}
	return p
}

// densityRows is pointSet, but gives each value on the boundary its column's step.
func (p *Posterior) densityRows(points [][]float64, groups []int) rowSet {
	rows, total := pointSet(points, groups), 0.0
	for _, column := range p.obs.Values {
		total += vec.Sum(column) / float64(len(column))
	}
	rows.at = func(value, step []float64, i int) {
		copy(value, points[i])
		for c, rounding := range p.obs.Rounding {
			switch x := value[c]; {
			case x == 0 && p.obs.Kind.ScaleFree():
				// The point may have any total, and the step is for that of a typical row.
				step[c] = rounding.Floor * vec.Sum(value) / total
			case p.obs.Kind == space.Angles && (x == 0 || x == p.obs.RightAngle()):
				step[c] = rounding.Floor
			default:
				step[c] = 0
			}
		}
	}
	rows.covariates = func(dst []float64, i int) { p.obs.Given.ToKernel(dst, points[i][len(p.obs.Columns):]) }
	rows.nodes = p.typicalNodes(rows)
	return rows.givenCovariates()
}

// densityDraws returns the draws that the budget allows for several series of densities.
func (p *Posterior) densityDraws(rows rowSet, atomCost float64, series int) []mixture {
	return p.mixtures(p.afford(densityBudget, atomCost+float64(rows.n*series)*(0.5+bandCost/(p.components+1))))
}

// bands summarises several series of densities, which mix makes from a block's terms.
func (p *Posterior) bands(rows rowSet, series int, level float64, mix func(dst []float64, b *block, m *mixture, series int)) [][]Estimate {
	bands := vec.NewTable[Estimate](series, rows.n)
	if series == 0 {
		return bands
	}
	cost := p.atomCost(rows)
	mixtures := p.densityDraws(rows, cost, series)
	kept := min(len(mixtures), maxBandDraws)
	size := clamp(bandNumbers/(series*kept)/8*8, 16, rows.blockSize())
	p.eachBlock(rows, size, p.freshComponents(cost), func(b *block) {
		means, density := vec.NewTable[float64](series, b.n), make([]float64, b.n)
		samples := vec.NewMatrix(kept, series*b.n)
		next := 0
		for s := range mixtures {
			b.loadDensities(&mixtures[s])
			keep := next < kept && s == spaced(next, kept, len(mixtures))
			for g, mean := range means {
				mix(density, b, &mixtures[s], g)
				vec.Axpy(mean, 1/float64(len(mixtures)), density)
				if keep {
					samples.From(g*b.n).SetRow(next, density)
				}
			}
			if keep {
				next++
			}
		}
		for g, mean := range means {
			for i := range mean {
				lower, upper := interval(samples.Col(g*b.n+i), level)
				bands[g][b.lo+i] = Estimate{b.unbounded(i, mean[i]), b.unbounded(i, lower), b.unbounded(i, upper)}
			}
		}
	})
	return bands
}

// DensityDraws calls yield with every draw's density at the points, in order, until
// it fails. Chains and iterations count from 0, groups is as for DensityAt, and the
// slice is reused.
func (p *Posterior) DensityDraws(points [][]float64, groups []int, yield func(chain, iteration int, density []float64) error) error {
	p = p.holding(points)
	if err := p.checkPoints(points, groups); err != nil {
		return err
	}
	rows := p.densityRows(points, groups)
	fresh := p.freshScores(rows, p.atomCost(rows))
	return p.stream(rows.n, yield, func(values [][]float64, draws []int) {
		mixtures := p.prepareAll(draws)
		p.eachScoredBlock(rows, fresh, func(b *block) {
			for s := range mixtures {
				density := values[s][b.lo : b.lo+b.n]
				b.loadDensities(&mixtures[s])
				b.sum(density, &mixtures[s])
				for i := range density {
					density[i] = b.unbounded(i, density[i])
				}
			}
		})
	})
}

// checkPoints refuses points outside the support, and groups that do not go with them.
func (p *Posterior) checkPoints(points [][]float64, groups []int) error {
	if groups != nil && len(groups) != len(points) {
		return input.Errorf("there are %d points but %d groups; give one group for each point", len(points), len(groups))
	}
	lo, hi := -math.MaxFloat64, math.MaxFloat64
	if p.obs.Kind == space.Angles {
		lo, hi = 0, p.obs.RightAngle()
	} else if p.obs.Kind.ScaleFree() {
		lo = 0
	}
	for i, point := range points {
		if len(point) != len(p.obs.Columns)+len(p.obs.Covariates()) {
			return input.Errorf("point %d has %d values, but the fit's columns are %q", i+1, len(point), slices.Concat(p.obs.Columns, p.obs.Covariates()))
		}
		if p.obs.Given != nil {
			if err := p.checkCovariates(point[len(p.obs.Columns):]); err != nil {
				return err
			}
			point = point[:len(p.obs.Columns)]
		}
		for c, x := range point {
			if !(x >= lo && x <= hi) {
				return input.Errorf("point %d, column %q: %v is outside the range of %s data", i+1, p.obs.Columns[c], x, p.obs.Kind)
			}
		}
		if p.obs.Kind.ScaleFree() && slices.Max(point) == 0 {
			return input.Errorf("point %d is 0 in every column; at least one must be positive", i+1)
		}
	}
	return p.checkGroups(groups...)
}
