package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export FIT",
		Short: "Write the draws for R or Python",
		Long: `Write the draws of the number of components, the log likelihood and the concentrations: as
CSV for R's posterior package, or as a Zarr store for ArviZ 1.0 or later. The store is a
folder, and also holds each row's log likelihood unless that is too large. --force
replaces one.`,
		Example: `  stickbreak export leaves.sbfit -o draws.csv
  stickbreak export leaves.sbfit --format zarr -o draws.zarr`,
		Args: arguments(false, "FIT"),
	}
	format := "csv"
	addChoice(command, &format, "format", "the `FORMAT` to write: %s", "csv", "zarr")
	out := a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		switch format {
		case "csv":
			fit, err := out.openFit(args[0])
			if err != nil {
				return err
			}
			return out.write(func(w io.Writer) error { return store.WriteDraws(out.sink(w), opaque.Get(fit).Variables(false)) })
		case "zarr":
			return a.exportZarr(args[0], out)
		}
		return input.Errorf("--format %q: give csv or zarr", format)
	}
	return command
}

func (a *app) exportZarr(path string, out *output) error {
	if out.toStdout() {
		return input.Errorf("a Zarr store is a folder: name one with -o, such as -o draws.zarr")
	}
	fit, err := stickbreak.Open(path)
	if err != nil {
		return err
	}
	const manyValues, valuesInMB = 10_000_000, 1_000_000 / 8
	draws := int64(fit.Info().Draws * len(fit.Info().Chains))
	if rows := fit.Data().Total(); rows > manyValues/draws && rows <= stickbreak.MaxPointwise/draws {
		a.note("Writing the log likelihood of %s under %s, which takes up to %s MB. --format csv leaves it out.",
			words.Count(rows, "row"), words.Count(draws, "draw"), words.Int(rows*draws/valuesInMB))
	}
	pointwise, err := fit.ExportZarr(out.path, out.force)
	if err == nil && !pointwise {
		a.warn("The pointwise log likelihood is left out, since draws times rows exceed %s. `stickbreak compare` gives LOO and WAIC.",
			words.Int(stickbreak.MaxPointwise))
	}
	return err
}
