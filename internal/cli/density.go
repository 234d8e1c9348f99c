package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// manyLines is the length of a table beyond which the user is told of it beforehand.
const manyLines = 1_000_000

func (a *app) densityCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "density FIT",
		Short: "Write the predictive density, with a credible band",
		Long: `Write the predictive density and its pointwise credible band as CSV: on a grid, or at
the points in a file that has the fit's columns. A grouped fit has a density for each
group. A table of over a million lines is announced first. Data of more than two
dimensions have no grid, and need --at.

For a fit with covariates, the density is given those in the file. A file that has only
the covariates gets a grid for each of its rows.`,
		Example: `  stickbreak density leaves.sbfit --grid 90 -o density.csv
  stickbreak density leaves.sbfit --at points.csv --draws
  stickbreak density soil.sbfit --at depths.csv --grid 30`,
		Args: arguments(false, "FIT"),
	}
	var (
		cells         int
		at            string
		draws, pooled bool
	)
	flags := command.Flags()
	flags.Var(positive{&cells}, "grid", "use `N` cells a side (default: enough for the narrowest component)")
	flags.StringVar(&at, "at", "", "use the points in `FILE`, or - for stdin")
	flags.BoolVar(&draws, "draws", false, "with --at: write each draw's density")
	flags.BoolVar(&pooled, "pooled", false, "write the density of all groups together")
	level, format, out := addLevel(flags), addFormat(flags), a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if at == "" && draws {
			return input.Errorf("--draws needs points: give them with --at")
		}
		fit, err := a.openAnswers(out, args[0], at)
		if err != nil {
			return err
		}
		if at == "" {
			return a.writeGrids(out, fit, a.overall(fit), cells, pooled, *level)
		}
		rows, err := fit.ReadPoints(a.data(at, format))
		if err != nil {
			return err
		}
		if pooled {
			opaque.Get(rows).Group, opaque.Get(rows).GroupColumn = nil, ""
		}
		switch {
		case len(rows.Columns) > 0 && cells > 0:
			return input.Errorf("--grid and --at each choose the points: give only one")
		case len(rows.Columns) == 0 && (draws || opaque.Get(fit).Model.Obs.Dimension() > 2):
			return input.Errorf("%s has only the covariates, but this needs points: add the columns %s", rows.Source, words.List(fit.Data().Columns, listed))
		case len(rows.Columns) == 0:
			standpoints, err := a.standpoints(fit, rows)
			if err != nil {
				return err
			}
			return a.writeGrids(out, fit, standpoints, cells, pooled, *level)
		}
		a.noteRows(fit, rows)
		if draws {
			info := fit.Info()
			total := info.Draws * len(info.Chains)
			if lines := total * rows.Len(); lines > manyLines {
				a.note("Writing %s, for %s at %s. Fewer points in --at give fewer, and without --draws there is one a point.",
					words.Count(lines, "line"), words.Count(total, "draw"), words.Count(rows.Len(), "point"))
			}
			return writeDensityDraws(out, fit.Posterior(), rows)
		}
		return writeDensityAt(out, fit.Posterior(), rows, *level)
	}
	return command
}

func (s standpoint) densityHeader(fit *stickbreak.Observations, grouped bool) []string {
	own, columns := []string{"density", "lower", "upper"}, fit.Columns
	if grouped {
		own = slices.Insert(own, 0, "group")
	}
	if s.covariates != nil {
		columns = slices.Concat(columns, fit.Given)
	}
	return s.header(append(table.Apart(columns, s.header(own...)...), own...)...)
}

func (s standpoint) writeDensity(w table.Sink, point []float64, group string, e posterior.Estimate) {
	s.begin(w)
	writeNumbers(w, point...)
	writeNumbers(w, s.covariates...)
	if group != "" {
		w.Text(group)
	}
	s.end(w, e.Mean, e.Lower, e.Upper)
}

func writeDensityAt(out *output, p *posterior.Posterior, rows *stickbreak.Observations, level float64) error {
	points := posterior.Points(rows)
	densities, err := p.DensityAt(points, p.GroupsOf(rows), level)
	if err != nil {
		return err
	}
	// R and Python line the answers up with their own rows, some of which may have been skipped.
	n, at, numbered := len(rows.Columns), standpoint{Posterior: p}, out.caller != nil
	if numbered {
		at.row = 1
	}
	if rows.Given != nil {
		at.covariates = make([]float64, len(rows.Given))
	}
	return out.table(at.densityHeader(rows, opaque.Get(rows).Group != nil), func(w table.Sink) error {
		for i, point := range points {
			if copy(at.covariates, point[n:]); numbered {
				at.row = rows.Row(i).Number
			}
			at.writeDensity(w, point[:n], rows.Row(i).Group, densities[i])
		}
		return nil
	})
}

func writeDensityDraws(out *output, p *posterior.Posterior, rows *stickbreak.Observations) error {
	return out.table([]string{".chain", ".iteration", "row", "density"}, func(w table.Sink) error {
		return p.DensityDraws(posterior.Points(rows), p.GroupsOf(rows), func(chain, iteration int, density []float64) error {
			for i := range density {
				w.Int(int64(chain + 1))
				w.Int(int64(iteration + 1))
				w.Int(int64(rows.Row(i).Number))
				endRow(w, density[i])
			}
			return nil
		})
	})
}
