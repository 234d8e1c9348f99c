package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// linesHeld is about how many lines of a grid's densities are in memory at once: 100 MB.
const linesHeld = 4_000_000

func (a *app) writeGrid(out *output, fit *stickbreak.Result, cells int, pooled bool, level float64) error {
	p := fit.Posterior()
	groups := []int{posterior.Pooled}
	grouped := p.Groups() != nil && !pooled
	if grouped {
		groups = make([]int, len(p.Groups()))
		for j := range groups {
			groups[j] = j
		}
	}
	grid, err := a.chooseGrid(p, cells, len(groups))
	if err != nil {
		return err
	}
	var mass float64
	err = out.table(densityHeader(fit.Data().Columns, grouped), func(w *table.Writer) (err error) {
		mass, err = writeGroups(w, p, grid, groups, level, linesHeld)
		return err
	})
	const tolerance = 0.1
	if err == nil && math.Abs(mass-1) > tolerance {
		a.note("On this grid the density sums to %s, not 1: it has peaks narrower than a cell, or mass beyond the grid. "+
			"Give a larger --grid, or choose the points with --at.", words.Figure(mass))
	}
	return err
}

// chooseGrid returns a grid of so many cells a side, or for 0 the default, which is
// coarser for many groups. It says so if the table will be long.
func (a *app) chooseGrid(p *posterior.Posterior, cells, groups int) (grid *posterior.Grid, err error) {
	if cells == 0 {
		grid, err = p.GridWithin(manyLines / groups)
	} else {
		grid, err = p.Grid(cells)
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Give a file of points with --at", err)
	}
	switch lines := groups * len(grid.Points); {
	case lines <= manyLines:
	case groups > 1:
		a.note("Writing %s, for %s at %s. For fewer, give --pooled, a smaller --grid, or points with --at.",
			words.Count(lines, "line"), words.Count(groups, "group"), words.Count(len(grid.Points), "point"))
	default:
		a.note("Writing %s. For fewer, give a smaller --grid, or points with --at.", words.Count(lines, "line"))
	}
	return grid, nil
}

// writeGroups writes each group's density on a grid, in batches of about held lines. It
// returns the mean of the densities' sums over the grid.
func writeGroups(w *table.Writer, p *posterior.Posterior, grid *posterior.Grid, groups []int, level float64, held int) (mass float64, err error) {
	batches := (len(groups)*len(grid.Points) + held - 1) / held
	for batch := range slices.Chunk(groups, (len(groups)+batches-1)/batches) {
		densities, err := p.GroupDensities(grid.Points, batch, level)
		if err != nil {
			return 0, err
		}
		for j, group := range batch {
			name := ""
			if group != posterior.Pooled {
				name = p.Groups()[group]
			}
			for i, e := range densities[j] {
				writeDensityRow(w, grid.Points[i], name, e)
				mass += e.Mean * grid.Sizes[i] / float64(len(groups))
			}
		}
		// A full disk is found here, and not after all the batches.
		if err := w.Flush(); err != nil {
			return 0, err
		}
	}
	return mass, nil
}
