package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) distancesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "distances FIT",
		Short: "Write how far apart each two groups are",
		Long: `Write CSV with the total variation between each two groups' densities, and its credible
interval. It is the share of one group that would have to move to match the other: 0 if
they are the same, and 1 if they do not overlap. Each pair comes once, and the groups
come in an order that puts like ones together.`,
		Example: `  stickbreak distances leaves.sbfit -o distances.csv
  stickbreak distances leaves.sbfit --order`,
		Args: arguments(false, "FIT"),
	}
	order := command.Flags().Bool("order", false, "write only that order, with each group's distance from the one before")
	choice, level, out := addGroupChoice(command), addLevel(command.Flags()), a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openAnswers(out, args[0])
		if err != nil {
			return err
		}
		groups, err := choice.of(fit)
		if err != nil {
			return err
		}
		names := fit.Data().Groups
		if n := len(names); groups == nil && n > posterior.MaxDistanceGroups {
			return input.Errorf("%s has %s, which make %s: pick at most %d of them with --largest or --groups",
				args[0], words.Count(n, "group"), words.Count(n*(n-1)/2, "pair"), posterior.MaxDistanceGroups)
		}
		d, err := fit.Posterior().Distances(groups, *level)
		if err != nil {
			return err
		}
		if *order {
			return writeOrder(out, names, d)
		}
		return out.table([]string{"group", "other", "distance", "lower", "upper"}, func(w table.Sink) error {
			for i, group := range d.Groups {
				for j := i + 1; j < len(d.Groups); j++ {
					w.Text(names[group])
					w.Text(names[d.Groups[j]])
					endRow(w, d.Between[i][j].Mean, d.Between[i][j].Lower, d.Between[i][j].Upper)
				}
			}
			return nil
		})
	}
	return command
}

func writeOrder(out *output, names []string, d *posterior.Distances) error {
	return out.table([]string{"order", "group", "distance"}, func(w table.Sink) error {
		for i, group := range d.Groups {
			step := math.NaN()
			if i > 0 {
				step = d.Between[i][i-1].Mean
			}
			w.Int(int64(i + 1))
			w.Text(names[group])
			endRow(w, step)
		}
		return nil
	})
}
