package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/demo"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) simulateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "simulate (--example NAME | --model FILE | --from FIT)",
		Short: "Write simulated data",
		Long: `Write CSV of rows drawn from an example of the projected Gamma paper (in radians), from
a finite mixture described in JSON, or from the posterior predictive of a fit. The first
two have a column "label" with each row's true component.`,
		Example: `  stickbreak simulate --example 4.1 -n 500 --seed 1 -o angles.csv
  stickbreak simulate --model mixture.json -n 1000
  stickbreak simulate --from leaves.sbfit -n 100`,
		Args: arguments(false),
	}
	var (
		example, model, from string
		rows                 int
		seed                 uint64
	)
	flags := command.Flags()
	addChoice(command, &example, "example", "the paper's example `NAME`: %s", demo.ExampleNames()...)
	flags.StringVar(&model, "model", "", "the mixture in the JSON `FILE`")
	flags.StringVar(&from, "from", "", "the posterior predictive of `FIT`")
	flags.VarP(positive{&rows}, "rows", "n", "draw `N` rows (default: as many as the example, model or fit has)")
	flags.Uint64Var(&seed, "seed", 0, "the `SEED` of the random numbers (default 0)")
	out := a.addOutput(command)
	command.RunE = func(*cobra.Command, []string) error {
		switch given := slices.DeleteFunc([]string{example, model, from}, func(s string) bool { return s == "" }); {
		case len(given) != 1:
			return input.Errorf("give exactly one of --example, --model and --from")
		case rows > table.MaxRows:
			return input.Errorf("-n can be at most %s", words.Int(table.MaxRows))
		case from != "":
			return a.simulateFit(out, from, rows, seed)
		}
		mixture, err := loadMixture(example, model)
		if err = cmp.Or(err, out.check(model)); err != nil {
			return err
		}
		if rows = cmp.Or(rows, mixture.Rows); rows == 0 {
			return input.Errorf("say how many rows to draw with -n")
		}
		return writeSample(out, mixture.Columns, "group", mixture.Groups, mixture.Draw(rows, seed))
	}
	return command
}

// loadMixture returns the named example, or else the mixture in a file.
func loadMixture(example, path string) (*stickbreak.Mixture, error) {
	if example != "" {
		return stickbreak.PaperExample(example)
	}
	document, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("cannot read the model: %w", err)
	}
	mixture, err := stickbreak.ParseMixture(document)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	return mixture, nil
}

func (a *app) simulateFit(out *output, path string, rows int, seed uint64) error {
	fit, err := a.openAnswers(out, path)
	if err != nil {
		return err
	}
	data := opaque.Get(fit).Model.Obs
	sample, err := fit.Posterior().Simulate(cmp.Or(rows, data.Len()), seed)
	if err != nil {
		return err
	}
	return writeSample(out, slices.Concat(data.Columns, data.Covariates()), data.GroupColumn, data.Groups, sample)
}

func writeSample(out *output, columns []string, groupColumn string, groups []string, s posterior.Sample) error {
	header := slices.Clone(columns)
	if s.Group != nil {
		header = append(header, groupColumn)
	}
	if s.Label != nil {
		header = append(header, "label")
	}
	return out.table(header, func(w table.Sink) error {
		for i := range s.Values[0] {
			for _, column := range s.Values {
				w.Number(column[i])
			}
			if s.Group != nil {
				w.Text(groups[s.Group[i]])
			}
			if s.Label != nil {
				w.Int(int64(s.Label[i]))
			}
			w.EndRow()
		}
		return nil
	})
}
