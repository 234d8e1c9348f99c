package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) weightsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "weights FIT",
		Short: "Write each cluster's share of each group",
		Long: `Write CSV with the weight of each cluster in each group, its credible interval, and the
probability that the cluster holds a row of the group. With the cluster "other", each
group's weights sum to 1. A fit without groups has the one group "all".
--contrast gives one group's weights less another's, with the probability that each
difference is positive.`,
		Example: `  stickbreak weights birds.sbfit --level 0.9
  stickbreak weights birds.sbfit --contrast Biscoe,Dream`,
		Args: arguments(false, "FIT"),
	}
	by, level, out := addDivision(command), addLevel(command.Flags()), a.addOutput(command)
	var choice groupChoice
	choice.addContrast(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openDivided(out, by, args[0])
		if err != nil {
			return err
		}
		if choice.contrasted() {
			return writeWeightContrast(out, fit, &choice, *level)
		}
		groups, err := fit.Partition().Weights(*level)
		if err != nil {
			return err
		}
		return out.table([]string{"group", "cluster", "weight", "lower", "upper", "p_present"}, func(w table.Sink) error {
			for _, g := range groups {
				row := func(cluster string, weight posterior.Weight) {
					w.Text(cmp.Or(g.Group, wholeName))
					w.Text(cluster)
					endRow(w, weight.Mean, weight.Lower, weight.Upper, weight.Present)
				}
				for k, weight := range g.Clusters {
					row(strconv.Itoa(k+1), weight)
				}
				row("other", g.Other)
			}
			return nil
		})
	}
	return command
}

func writeWeightContrast(out *output, fit *stickbreak.Result, choice *groupChoice, level float64) error {
	pair, err := choice.of(fit)
	if err != nil {
		return err
	}
	contrasts, err := fit.Partition().Contrast(pair[0], pair[1], level)
	if err != nil {
		return err
	}
	return out.table([]string{"group", "cluster", "weight", "lower", "upper", "p_positive"}, func(w table.Sink) error {
		for k, c := range contrasts {
			w.Text(contrastName(fit, pair))
			w.Int(int64(k + 1))
			endRow(w, c.Mean, c.Lower, c.Upper, c.PPositive)
		}
		return nil
	})
}
