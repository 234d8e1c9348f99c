package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) componentsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "components FIT",
		Short: "Write each component's weight and parameters",
		Long: `Write CSV with the weight and the kernel's parameters of each major component, in the
data's units, with credible intervals and the cluster to which it belongs. Components are
numbered from 1 by falling weight. --draws lists all the components of every draw instead.`,
		Example: `  stickbreak components birds.sbfit
  stickbreak components birds.sbfit --draws -o draws.csv`,
		Args: arguments(false, "FIT"),
	}
	draws := command.Flags().Bool("draws", false, "write each draw's own components")
	level, out := addLevel(command.Flags()), a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openAnswers(out, args[0])
		if err != nil {
			return err
		}
		if *draws {
			return writeComponentDraws(out, fit.Posterior())
		}
		components, err := fit.Posterior().Components(*level)
		if err != nil {
			return err
		}
		return out.table([]string{"component", "cluster", "parameter", "estimate", "lower", "upper"}, func(w table.Sink) error {
			for k, c := range components {
				for _, p := range c.Parameters {
					startParameter(w, k, c.Cluster, p.Name)
					endRow(w, p.Mean, p.Lower, p.Upper)
				}
			}
			return nil
		})
	}
	return command
}

func writeComponentDraws(out *output, p *posterior.Posterior) error {
	return out.table([]string{".chain", ".iteration", "component", "cluster", "parameter", "estimate"}, func(w table.Sink) error {
		return p.ComponentDraws(func(chain, iteration int, components []posterior.DrawnComponent) error {
			for k, c := range components {
				for _, v := range c.Values {
					w.Int(int64(chain + 1))
					w.Int(int64(iteration + 1))
					startParameter(w, k, c.Cluster, v.Name)
					endRow(w, v.Value)
				}
			}
			return nil
		})
	})
}

// startParameter writes the number of component k, its cluster or NA, and the parameter's name.
func startParameter(w table.Sink, k, cluster int, name string) {
	if w.Int(int64(k + 1)); cluster > 0 {
		w.Int(int64(cluster))
	} else {
		w.Number(math.NaN())
	}
	w.Text(name)
}
