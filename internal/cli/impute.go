package cli

import (
	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/table"
)

func (a *app) imputeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "impute FIT",
		Short: "Write an estimate of each missing or censored cell",
		Long: `Write CSV with a line for each cell of the fit's data that was missing or held a limit,
such as <0.5: an estimate of its true value given the rest of its row, and a credible
interval. Parts and directions are on the scale of their own row.`,
		Example: "  stickbreak impute wine.sbfit -o cells.csv",
		Args:    arguments(false, "FIT"),
	}
	level, out := addLevel(command.Flags()), a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openAnswers(out, args[0])
		if err != nil {
			return err
		}
		cells, err := fit.Posterior().Impute(*level)
		if err != nil {
			return err
		}
		if cells == nil {
			a.note("No cell of the rows that %s used is missing or censored.", args[0])
		}
		rows := fit.Data()
		return out.table([]string{"row", "column", "estimate", "lower", "upper"}, func(w table.Sink) error {
			for _, cell := range cells {
				w.Int(int64(rows.Row(cell.Row).Number))
				w.Text(cell.Column)
				endRow(w, cell.Mean, cell.Lower, cell.Upper)
			}
			return nil
		})
	}
	return command
}
