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

func (a *app) writeGrids(out *output, fit *stickbreak.Result, standpoints []standpoint, cells int, pooled bool, level float64) error {
	p := fit.Posterior()
	groups := []int{posterior.Pooled}
	grouped := p.Groups() != nil && !pooled
	switch {
	case standpoints[0].groups != nil:
		groups = standpoints[0].groups
	case grouped:
		groups = make([]int, len(p.Groups()))
		for j := range groups {
			groups[j] = j
		}
	}
	// One grid serves them all, so that their densities can be set side by side.
	grid, err := a.chooseGrid(standpoints[len(standpoints)/2].Posterior, cells, len(groups)*len(standpoints))
	if err != nil {
		return err
	}
	var mass float64
	err = out.table(standpoints[0].densityHeader(fit.Data(), grouped), func(w table.Sink) error {
		for _, s := range standpoints {
			if s.groups != nil {
				groups = s.groups
			}
			sum, err := s.writeGroups(w, grid, groups, level, linesHeld)
			if mass += sum / float64(len(standpoints)); err != nil {
				return err
			}
		}
		return nil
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
		return nil, fmt.Errorf("%w. Give points with --at", err)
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
func (s standpoint) writeGroups(w table.Sink, grid *posterior.Grid, groups []int, level float64, held int) (mass float64, err error) {
	batches := (len(groups)*len(grid.Points) + held - 1) / held
	for batch := range slices.Chunk(groups, (len(groups)+batches-1)/batches) {
		densities, err := s.GroupDensities(grid.Points, batch, level)
		if err != nil {
			return 0, err
		}
		for j, group := range batch {
			name := ""
			if group != posterior.Pooled {
				name = s.Groups()[group]
			}
			for i, e := range densities[j] {
				s.writeDensity(w, grid.Points[i], name, e)
				mass += e.Mean * grid.Sizes[i] / float64(len(groups))
			}
		}
		// A full disk is found here, and not after all the batches.
		if err := w.Err(); err != nil {
			return 0, err
		}
	}
	return mass, nil
}
