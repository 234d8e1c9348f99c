package mixing

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// A mean count of 1, or of every row, is only a limit, so the aim stays this share inside.
	expectMargin = 0.05
	// A count that falls short by more than this share is refused.
	expectShortfall = 0.1
	// The groups' concentration is raised until they open this many tables for each component.
	tablesPerComponent = 2
	// minConcentration is the least prior mean that is tried.
	minConcentration = 1e-6
	// A prior is averaged over so many of its quantiles.
	expectQuantiles = 64
)

// Expect returns p's Parameters with priors under which groups of these sizes
// hold about count occupied components on average. Each keeps its shape and gets a new rate,
// for a mean of at most limit. Those that are named in keep do not change.
//
// Mostly the top-level concentration alone changes. But it can only choose among the tables
// that the groups open, so the concentration within groups is raised if they open too few.
// Errors continue a sentence that states the count and ends in "but".
func Expect(p Prior, sizes []float64, count, limit float64, keep []string) ([]Parameter, error) {
	rows, parameters := vec.Sum(sizes), p.Parameters()
	switch {
	case !p.Mixes():
		return nil, fmt.Errorf("%s mixing always has one component: leave it out", p.Kind())
	case !(count >= 1 && count <= rows):
		return nil, fmt.Errorf("it must be from 1 to the number of rows, %.0f", rows)
	}
	aim, remedy := min(max(count, 1+expectMargin), (1-expectMargin)*rows), "ask for fewer"
	top := &parameters[slices.IndexFunc(parameters, func(q Parameter) bool { return !q.Local })]
	if slices.Contains(keep, top.Name) {
		return nil, fmt.Errorf("the prior file sets the concentration %s too: give only one of them", top.Name)
	}
	// 1. Find how often the top level is drawn from: once a row, or once a table.
	picks := []float64{rows}
	if i := slices.IndexFunc(parameters, func(q Parameter) bool { return q.Local }); i >= 0 {
		local := &parameters[i]
		tables := func(c float64) float64 { return totalTables(c, sizes) }
		if needed := min(tablesPerComponent*aim, (aim+rows)/2); slices.Contains(keep, local.Name) {
			remedy += ", or leave " + local.Name + " out of the prior file"
		} else if meanOver(local.quantiles(), tables) < needed {
			local.Concentration = local.solve(tables, needed, limit)
		}
		picks = local.quantiles()
		for j, c := range picks {
			picks[j] = tables(c)
		}
	}
	// 2. Solve for the top level. Putting the mean number of tables for the random one errs by a few percent.
	components := func(c float64) float64 { return totalTables(c, picks) / float64(len(picks)) }
	top.Concentration = top.solve(components, aim, limit)
	if reached := meanOver(top.quantiles(), components); reached < (1-expectShortfall)*count {
		return nil, fmt.Errorf("these rows and priors allow about %.0f at most: %s", reached, remedy)
	}
	return parameters, nil
}

// totalTables returns the mean number of distinct values that samples of these sizes
// have between them, each from its own Dirichlet process of concentration c.
func totalTables(c float64, sizes []float64) (total float64) {
	first := special.Digamma(c + 1)
	for _, n := range sizes {
		total += 1 + c*(special.Digamma(c+n)-first)
	}
	return total
}

func meanOver(xs []float64, f func(float64) float64) (mean float64) {
	for _, x := range xs {
		mean += f(x) / float64(len(xs))
	}
	return mean
}

// quantiles returns equally likely values that stand for the prior.
func (c Concentration) quantiles() []float64 {
	if c.Fixed > 0 {
		return []float64{c.Fixed}
	}
	values := make([]float64, expectQuantiles)
	for i := range values {
		values[i] = mathext.GammaIncRegInv(c.Shape, (float64(i)+0.5)/expectQuantiles) / c.Rate
	}
	return values
}

// solve returns c with the rate at which the rising function f has the mean aim, or comes nearest.
func (c Concentration) solve(f func(float64) float64, aim, limit float64) Concentration {
	unit := Concentration{Shape: c.Shape, Rate: 1}.quantiles()
	lo, hi := c.Shape/limit, c.Shape/minConcentration
	for hi > 1.001*lo {
		if rate := math.Sqrt(lo * hi); meanOver(unit, func(x float64) float64 { return f(x / rate) }) > aim {
			lo = rate
		} else {
			hi = rate
		}
	}
	// Three digits read well, and are the same on every processor.
	_, _ = fmt.Sscan(fmt.Sprintf("%.3g", lo), &c.Rate)
	return c
}
