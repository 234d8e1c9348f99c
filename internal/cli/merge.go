package cli

import (
	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
)

func (a *app) mergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge FIT... -o FIT",
		Short: "Join chains that were run apart",
		Long: `Join fits that hold different chains of one analysis, made by the same fit command with
only --chain changed. With --draws, the result has the draws of running them together.`,
		Example: `  stickbreak fit leaves.csv --angles angle_deg --draws 1000 --chain 1
  stickbreak fit leaves.csv --angles angle_deg --draws 1000 --chain 2
  stickbreak merge leaves.chain1.sbfit leaves.chain2.sbfit -o leaves.sbfit`,
		Args: arguments(true, "FIT"),
	}
	control := stickbreak.Control{Command: a.commandLine()}
	command.Flags().StringVarP(&control.Output, "output", "o", "", "save the joined fit to `FILE`")
	command.Flags().BoolVar(&control.Force, "force", false, "replace the output if it exists")
	ending := addEnding(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if err := checkFitOutput(control.Output, paths...); err != nil {
			return err
		}
		var fits []*stickbreak.Result
		for _, path := range paths {
			fit, err := stickbreak.Open(path)
			if err != nil {
				return err
			}
			fits = append(fits, fit)
		}
		merged, err := stickbreak.Merge(fits, control)
		if err != nil {
			return err
		}
		used := merged.Info().Draws
		for i, fit := range fits {
			if own := fit.Info().Draws; own > used {
				a.warn("%s has %d draws a chain. Results use %d of them until resume brings the other chains level.", paths[i], own, used)
			}
		}
		return a.announce(ending, merged, control)
	}
	return command
}
