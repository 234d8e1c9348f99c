package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) clustersCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "clusters FIT",
		Short: "Write each row's cluster",
		Long: `Write CSV with each row's cluster, and the probability that it belongs there. A cluster
is one component of the mixture, or several that make up one shape. Clusters are numbered
from 1 by falling size. --by component divides the rows by single components instead.`,
		Example: `  stickbreak clusters birds.sbfit -o clusters.csv
  stickbreak clusters birds.sbfit --all`,
		Args: arguments(false, "FIT"),
	}
	by, out := addDivision(command), a.addOutput(command)
	all := addAll(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openDivided(out, by, args[0])
		if err != nil {
			return err
		}
		partition := fit.Partition()
		rows, header := opaque.Get(fit).Model.Obs, []string{"cluster", "probability"}
		var memberships [][]float64
		if *all {
			memberships, header = partition.Memberships(), append(header, membershipColumns(partition)...)
		}
		if index, err := partition.AdjustedRand(rows.Labels); err == nil {
			a.note("Adjusted Rand index against %s: %s", rows.LabelColumn, words.Fixed(index, 3))
		}
		return out.table(rowHeader(rows, header...), func(w table.Sink) error {
			for i := range rows.Len() {
				startRow(w, rows, i)
				w.Int(int64(partition.Labels[i]))
				if w.Number(partition.Probability[i]); *all {
					endRow(w, memberships[i]...)
				} else {
					w.EndRow()
				}
			}
			return nil
		})
	}
	return command
}

func addAll(command *cobra.Command) *bool {
	return command.Flags().Bool("all", false, "add the probability of every cluster, as p_1, p_2 and so on")
}

// membershipColumns returns the names of the columns that --all adds.
func membershipColumns(partition *posterior.Partition) (names []string) {
	for k := range partition.Clusters {
		names = append(names, "p_"+strconv.Itoa(k+1))
	}
	return names
}

// rowHeader returns the header of a table that has a line for each row: its number, id and group, and then these columns.
func rowHeader(rows *space.Observations, columns ...string) []string {
	header := append([]string{"row"}, columns...)
	if rows.Group != nil {
		header = slices.Insert(header, 1, "group")
	}
	if rows.IDs != nil {
		header = slices.Insert(header, 1, table.Apart([]string{rows.IDColumn}, header...)...)
	}
	return header
}

// startRow writes the number, id and group of row i.
func startRow(w table.Sink, rows *space.Observations, i int) {
	w.Int(int64(rows.Row[i]))
	if rows.IDs != nil {
		w.Text(rows.IDs[i])
	}
	if rows.Group != nil {
		w.Text(rows.GroupName(i))
	}
}
