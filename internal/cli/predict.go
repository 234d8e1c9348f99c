package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// listed is the most names that a sentence lists.
const listed = 8

func (a *app) predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict FIT DATA",
		Short: "Score new rows, and assign them to clusters",
		Long: `Write CSV with each new row's log density, its most probable cluster, the probability
p_new that it belongs to none of the clusters, and p_tail, the predictive mass of lower
density: a small p_tail marks an atypical row. DATA has the fit's columns, in its units.
Its id and group columns, if it has the fit's, are carried through. A row may have missing
or censored cells. If the fit has covariates, all is given the row's own.`,
		Example: "  stickbreak predict leaves.sbfit next-year.csv -o scores.csv",
		Args:    arguments(false, "FIT", "DATA"),
	}
	by, format, out := addDivision(command), addFormat(command.Flags()), a.addOutput(command)
	all := addAll(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openAnswers(out, args[0], args[1])
		if err != nil {
			return err
		}
		rows, err := fit.ReadRows(a.data(args[1], format))
		if err != nil {
			return err
		}
		a.noteRows(fit, rows)
		if fit, err = by.apply(fit); err != nil {
			return err
		}
		partition := fit.Partition()
		header := []string{"log_density", "cluster", "probability", "p_new", "p_tail"}
		var predictions []posterior.Prediction
		var memberships [][]float64
		if *all {
			header = append(header, membershipColumns(partition)...)
			predictions, memberships, err = partition.PredictAll(rows)
		} else {
			predictions, err = partition.Predict(rows)
		}
		if err != nil {
			return err
		}
		if rows.Given != nil {
			header = append(header, extrapolatedColumn)
		}
		return out.table(rowHeader(opaque.Get(rows), header...), func(w table.Sink) error {
			for i, p := range predictions {
				startRow(w, opaque.Get(rows), i)
				w.Number(p.LogDensity)
				w.Int(int64(p.Cluster))
				if writeNumbers(w, p.Probability, p.PNew, p.PTail); *all {
					writeNumbers(w, memberships[i]...)
				}
				if rows.Given != nil {
					w.Int(oneIf(p.Extrapolated))
				}
				w.EndRow()
			}
			return nil
		})
	}
	return command
}

// noteReading says what was passed over in reading new rows, and which lie beyond the fit's covariates.
func (a *app) noteReading(fit *stickbreak.Result, view *stickbreak.Observations) {
	rows := opaque.Get(view)
	for _, note := range rows.Notes {
		a.note("%s: %s", rows.Source, note)
	}
	a.announceLosses(view)
	if rows.Wrapped > 0 {
		a.note("%s: reduced %s to one period", rows.Source, words.Count(rows.Wrapped, "angle"))
	}
	a.warnBeyond(fit, view)
}

// noteRows adds what is assumed of their groups.
func (a *app) noteRows(fit *stickbreak.Result, view *stickbreak.Observations) {
	a.noteReading(fit, view)
	rows := opaque.Get(view)
	if rows.GroupColumn != "" && rows.Group == nil {
		a.warn("%s has no column %q, so its rows are taken as from all groups together", rows.Source, rows.GroupColumn)
	}
	if unseen := slices.Compact(slices.Sorted(maps.Values(rows.Unseen))); len(unseen) > 0 {
		a.warn("%s: the fit has not seen %s, so each is taken as a new group", rows.Source, words.List(unseen, listed))
	}
}
