package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
)

func (a *app) clustersCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "clusters FIT",
		Short: "Write each row's cluster",
		Long: `Write CSV with the partition of the rows that has the least expected loss over all the
draws, and the probability that each row belongs to its cluster. Clusters are numbered
from 1 by falling size. The Binder loss tends to split off more small clusters.`,
		Example: "  stickbreak clusters birds.sbfit -o clusters.csv",
		Args:    arguments(false, "FIT"),
	}
	loss, out := addLoss(command), a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openAnswers(out, args[0])
		if err != nil {
			return err
		}
		partition, err := fit.Posterior().Partition(*loss)
		if err != nil {
			return err
		}
		rows, header := opaque.Get(fit).Model.Obs, []string{"row", "cluster", "probability"}
		if rows.Group != nil {
			header = slices.Insert(header, 1, "group")
		}
		if rows.IDs != nil {
			header = slices.Insert(header, 1, table.Apart([]string{rows.IDColumn}, header...)...)
		}
		if index, err := partition.AdjustedRand(rows.Labels); err == nil {
			a.note("Adjusted Rand index against %s: %s", rows.LabelColumn, words.Fixed(index, 3))
		}
		return out.table(header, func(w *table.Writer) error {
			for i, row := range rows.Row {
				w.Int(int64(row))
				if rows.IDs != nil {
					w.Text(rows.IDs[i])
				}
				if rows.Group != nil {
					w.Text(rows.GroupName(i))
				}
				endRow(w, float64(partition.Labels[i]), partition.Probability[i])
			}
			return nil
		})
	}
	return command
}
