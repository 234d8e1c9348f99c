package demo

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// Accuracy says how near a fit's density is to the true one.
type Accuracy struct {
	// L1 is the integral of the absolute error: 0 is exact, and 2 the worst possible.
	L1 float64
	// Coverage is the share of the grid at which the 95% band holds the true density.
	Coverage float64
	// Modes counts the fit's modes, which stand clear of their surroundings, and Maxima
	// its local maxima inside the support, however slight.
	TrueModes, Modes, Maxima int
}

// A ModePair sets a fit's mode beside the true one. True is nil for a false mode,
// and Found for one that was missed.
type ModePair struct {
	True  []float64
	Found *posterior.Mode
}

// An Assessment compares a fit of one or two angles with the mixture behind its data.
type Assessment struct {
	Accuracy
	Pairs []ModePair
}

// Assess compares a fit of the example with the truth.
func (e Example) Assess(fit *stickbreak.Result) (Assessment, error) {
	p := fit.Posterior()
	grid, err := p.Grid(0)
	if err != nil {
		return Assessment{}, err
	}
	estimate, err := p.Density(grid.Points, posterior.Pooled, posterior.DefaultLevel)
	if err != nil {
		return Assessment{}, err
	}
	modes, err := trueModes(e.Truth, grid)
	if err != nil {
		return Assessment{}, err
	}
	accuracy, found := measure(grid, estimate, e.Truth.Density(grid.Points)), p.Modes().Peaks
	accuracy.TrueModes, accuracy.Modes = len(modes), len(found)
	return Assessment{accuracy, pairModes(modes, found)}, nil
}

func measure(grid *posterior.Grid, estimate []posterior.Estimate, truth []float64) Accuracy {
	var l1, covered float64
	mean := make([]float64, len(estimate))
	for i, e := range estimate {
		mean[i] = e.Mean
		l1 += grid.Sizes[i] * math.Abs(e.Mean-truth[i])
		if e.Lower <= truth[i] && truth[i] <= e.Upper {
			covered++
		}
	}
	return Accuracy{L1: l1, Coverage: covered / float64(len(truth)), Maxima: len(maxima(grid, mean))}
}

// maxima returns the inner cells of a line or a plane that are higher than all their
// neighbours. The edges are left out because a prior that allows shapes below 1 makes
// every predictive density rise there, whatever the data.
func maxima(grid *posterior.Grid, density []float64) []int {
	rows := len(grid.Axes[0])
	columns := len(density) / rows
	highest := func(cell int) bool {
		row, column := cell/columns, cell%columns
		if row == 0 || row == rows-1 || columns > 1 && (column == 0 || column == columns-1) {
			return false
		}
		for r := row - 1; r <= row+1; r++ {
			for c := max(column-1, 0); c <= min(column+1, columns-1); c++ {
				if other := r*columns + c; other != cell && density[other] >= density[cell] {
					return false
				}
			}
		}
		return true
	}
	var cells []int
	for cell := range density {
		if highest(cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// trueModes climbs from each maximum on the grid. No example has a mode on its boundary.
func trueModes(truth *stickbreak.Mixture, grid *posterior.Grid) ([][]float64, error) {
	depth := optimize.Problem{Func: func(x []float64) float64 { return -truth.Density([][]float64{x})[0] }}
	step := grid.Axes[0][1] - grid.Axes[0][0]
	var modes [][]float64
	for _, cell := range maxima(grid, truth.Density(grid.Points)) {
		top, err := optimize.Minimize(depth, grid.Points[cell], nil, &optimize.NelderMead{SimplexSize: step})
		if err != nil {
			return nil, err
		}
		modes = append(modes, top.X)
	}
	return modes, nil
}

// pairModes joins each true mode to a found one, where each is the other's nearest.
// The false modes come last.
func pairModes(truth [][]float64, found []posterior.Mode) []ModePair {
	pairs := make([]ModePair, len(truth))
	for t, at := range truth {
		pairs[t].True = at
	}
	var places [][]float64
	for _, mode := range found {
		places = append(places, mode.At)
	}
	for f, at := range places {
		if t := nearest(truth, at); nearest(places, truth[t]) == f {
			pairs[t].Found = &found[f]
		} else {
			pairs = append(pairs, ModePair{Found: &found[f]})
		}
	}
	return pairs
}

// nearest returns the index of the point that is closest to x.
func nearest(points [][]float64, x []float64) int {
	distances := make([]float64, len(points))
	for i, point := range points {
		distances[i] = floats.Distance(point, x, 2)
	}
	return floats.MinIdx(distances)
}
