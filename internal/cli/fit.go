package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/slurm"
)

const fitExtension = ".sbfit"

func (a *app) fitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fit DATA",
		Short: "Fit a mixture, save it and print its summary",
		Long: `Fit a mixture to columns of DATA: a text table, an Excel workbook or a Parquet file
or folder, or - for stdin. Exactly one of --angles, --directions, --parts, --circular,
--axial and --values names the columns, separated by commas; first:last is a run of them.

The chains run until they converge. Ctrl-C saves the fit, and resume continues it.`,
		Example: `  stickbreak fit leaves.csv --angles angle_deg --group species
  stickbreak fit soil.xlsx --parts sand,silt,clay -o soil.sbfit
  stickbreak fit lake.csv --parts sand,silt,clay --given depth
  stickbreak fit birds.csv --values bill_mm,mass_g --draws 2000`,
		Args: arguments(false, "DATA"),
	}
	analysis := addAnalysis(command)
	flags := command.Flags()
	flags.Var(positive{&analysis.opt.Chain}, "chain", "run only chain `I`, counted from 1, to be joined to others by merge")
	addStage(flags, &analysis.opt.Control)
	flags.StringVarP(&analysis.opt.Output, "output", "o", "", "save the fit to `FILE` (default: DATA's name with "+fitExtension+", in this folder)")
	flags.BoolVar(&analysis.opt.Force, "force", false, "replace the output if it exists")
	ending := addEnding(command)
	flags.StringVar(&ending.report, "report", "", "also write an HTML report to `FILE`")
	command.RunE = func(_ *cobra.Command, args []string) error {
		opt, err := analysis.options()
		if err != nil {
			return err
		}
		opt.Output = cmp.Or(opt.Output, defaultOutput(args[0], opt.Chain))
		if err := cmp.Or(checkFitOutput(opt.Output, args[0], opt.Prior), checkReport(ending.report, opt.Output, args[0], opt.Prior)); err != nil {
			return err
		}
		opt.Read = a.announceLosses
		if analysis.slurm.on {
			fits, err := a.fitOnSlurm(analysis, args[0], opt.Output+workExtension, slurm.Model{Options: opt})
			if err != nil {
				return err
			}
			return a.conclude(ending, fits[0], opt.Control, false)
		}
		fit, interrupted, err := a.sample("Sampling", opt.Control, fitting(a.data(args[0], analysis.format), opt))
		if err != nil {
			return err
		}
		return a.conclude(ending, fit, opt.Control, interrupted)
	}
	return command
}

// defaultOutput names a fit after its data, and after its chain if it has only one.
func defaultOutput(data string, chain int) string {
	name := strings.TrimSuffix(filepath.Base(data), ".gz")
	name = strings.TrimSuffix(name, filepath.Ext(name))
	if data == "-" {
		name = "stdin"
	}
	if chain > 0 {
		name += fmt.Sprintf(".chain%d", chain)
	}
	return name + fitExtension
}

func checkFitOutput(path string, inputs ...string) error {
	if path == "" || path == "-" {
		return input.Errorf("a fit is saved to a file: name one with -o, such as -o fit%s", fitExtension)
	}
	return checkDistinct(path, inputs...)
}
