package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// positive is a flag for a whole number of at least 1, so that 0 can mean "not given".
type positive struct{ value *int }

func (p positive) Type() string   { return "int" }
func (p positive) String() string { return strconv.Itoa(*p.value) }

func (p positive) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("give a whole number of at least 1")
	}
	*p.value = n
	return nil
}

// numberList is a flag for numbers with commas between them.
type numberList struct{ values *[]float64 }

func (numberList) Type() string   { return "numbers" }
func (numberList) String() string { return "" }

func (l numberList) Set(text string) error {
	for field := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return errors.New("give plain numbers, with a point for decimals and commas between them")
		}
		*l.values = append(*l.values, x)
	}
	return nil
}

// addChoice adds a flag that takes one of a few words, which the shell can complete.
func addChoice(command *cobra.Command, value *string, name, usage string, choices ...string) {
	command.Flags().StringVar(value, name, *value, strings.ReplaceAll(usage, "%s", strings.Join(choices, ", ")))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// addFormat adds the flags that say how a data file is read.
func addFormat(flags *pflag.FlagSet) *stickbreak.Format {
	format := new(stickbreak.Format)
	flags.StringVar(&format.Sheet, "sheet", "", "the worksheet `NAME` of a workbook (default: the first with the columns)")
	flags.StringVar(&format.Encoding, "encoding", "", "the encoding `NAME` of a text file, such as windows-1252 (default: UTF-8)")
	flags.StringVar(&format.Decimal, "decimal", "", "the decimal `MARK`, a point or a comma (default: found from the numbers)")
	flags.StringSliceVar(&format.NA, "na", nil, "further `CODES` for a missing value, such as -999")
	flags.StringSliceVar(&format.Keep, "keep", nil, "numbers and `LABELS` that are real, though they look like a code or a summary, such as NA or Total")
	flags.BoolVar(&format.NoHeader, "no-header", false, "the first row is data; name the columns 1, 2 and so on")
	flags.BoolVar(&format.CompleteRows, "complete-rows", false, "skip every row that has a missing value, even if that is most of them")
	return format
}

// stdinName is what messages and fits call the data on stdin.
const stdinName = "stdin"

// data returns the table in a file, or on stdin if the path is "-".
func (a *app) data(path string, format *stickbreak.Format) stickbreak.Data {
	data := stickbreak.File(path)
	if path == "-" {
		data = stickbreak.Reader(a.stdin, stdinName)
	}
	if a.caller != nil {
		data.Name = a.caller.Names[path]
	}
	data.Format = *format
	return data
}

func addLevel(flags *pflag.FlagSet) *float64 {
	level := new(posterior.DefaultLevel)
	flags.Func("level", fmt.Sprintf("the probability `P` of each interval (default %v)", *level), func(text string) (err error) {
		if *level, err = strconv.ParseFloat(text, 64); err != nil || !(*level > 0 && *level < 1) {
			return errors.New("give a probability between 0 and 1, such as 0.95")
		}
		return nil
	})
	return level
}

// The choices of --by.
const (
	byCluster   = "cluster"
	byComponent = "component"
)

// A division holds the flags that say how the rows are divided.
type division struct{ by, loss string }

func addDivision(command *cobra.Command) *division {
	d := new(division)
	addChoice(command, &d.by, "by", "divide the rows by `UNIT`: %s (default: cluster, which joins the components of one shape)", byCluster, byComponent)
	addChoice(command, &d.loss, "loss", "divide them by component, with the least expected `LOSS`: %s (default: vi)", string(posterior.VI), string(posterior.Binder))
	return d
}

// apply returns the fit as the flags ask to see it.
func (d *division) apply(fit *stickbreak.Result) (*stickbreak.Result, error) {
	switch {
	case d.by != "" && d.by != byCluster && d.by != byComponent:
		return nil, input.Errorf("--by %s: give %s or %s", d.by, byCluster, byComponent)
	case d.by == byCluster && d.loss != "":
		return nil, input.Errorf("--loss divides the rows by component, so it cannot go with --by cluster: give only one")
	case d.by == byComponent || d.loss != "":
		return fit.ByComponent(posterior.Loss(d.loss))
	}
	return fit, nil
}

// addControl adds the flags that every command that samples has.
func addControl(flags *pflag.FlagSet, c *stickbreak.Control) {
	flags.Var(positive{&c.Threads}, "threads", "use `N` threads, which never changes the draws (default: all processors)")
	flags.DurationVar(&c.MaxTime, "max-time", 0, "stop and save after this `TIME`, such as 90s, 20m or 2h")
	flags.DurationVar(&c.CheckpointEvery, "checkpoint", 0, "save a long run about this often, as a `TIME` (default 1m)")
}

// addStage adds the flag with which a workflow engine keeps lone chains in step.
func addStage(flags *pflag.FlagSet, c *stickbreak.Control) {
	flags.Var(positive{&c.Stage}, "stage", "without --draws: run to the end of stage `N` and stop there, converged or not")
}

// dataKinds lists the flags that say what the columns are.
var dataKinds = []struct {
	kind  stickbreak.Kind
	usage string
}{
	{stickbreak.Angles, "`COLS` are angles from 0° to 90° (spherical coordinates, if several)"},
	{stickbreak.Directions, "`COLS` are the non-negative coordinates of a direction, of any length"},
	{stickbreak.Parts, "`COLS` are the parts of a composition, of any total"},
	{stickbreak.Circular, "`COL` is an angle of period 360°, or a time of day or of the year"},
	{stickbreak.Axial, "`COL` is an angle of period 180°"},
	{stickbreak.Values, "`COLS` are real measurements"},
}

// analysisFlags are the flags that describe an analysis, which fit and compare share.
type analysisFlags struct {
	flags   *pflag.FlagSet
	columns map[stickbreak.Kind]*[]string
	format  *stickbreak.Format
	slurm   *slurmFlags
	warmup  int
	opt     stickbreak.Options
}

func addAnalysis(command *cobra.Command) *analysisFlags {
	flags := command.Flags()
	flags.SortFlags = false
	f := &analysisFlags{flags: flags, columns: map[stickbreak.Kind]*[]string{}}
	o := &f.opt
	for _, k := range dataKinds {
		f.columns[k.kind] = flags.StringSlice(string(k.kind), nil, k.usage)
	}
	addChoice(command, &o.Unit, "unit", "the `UNIT` of angles: %s (default: found, if the data leave no doubt)", string(space.Degrees), string(space.Radians))
	flags.Float64Var(&o.Period, "period", 0, "one full turn `P` of --circular or --axial data in another unit: 24 for hours, 12 for months, 400, 1")
	flags.StringSliceVar(&o.Given, "given", nil, "`COLS` are numeric covariates, on which the density is to depend")
	flags.StringVar(&o.Group, "group", "", "`COL` holds groups, which share components in their own proportions")
	flags.StringVar(&o.ID, "id", "", "`COL` holds a name for each row, to carry through")
	flags.StringVar(&o.Count, "count", "", "`COL` says how often each row occurred")
	flags.StringVar(&o.Labels, "labels", "", "`COL` holds known classes, to compare with the clusters; the fit does not use them")
	flags.StringVar(&o.Resolution, "resolution", "auto", "the `STEP` to which values were rounded, or 0 for exact values; A,B,… gives one for each column")
	f.format = addFormat(flags)
	addChoice(command, &o.Kernel, "kernel", "the shape of a component, by `NAME`: %s (default: suits the data)", stickbreak.Kernels()...)
	addChoice(command, &o.Mixing, "mixing", "the `KIND` of mixture: %s (default: dp, or hdp with --group)", string(mixing.Single), string(mixing.DP), string(mixing.HDP))
	flags.StringVar(&o.Prior, "prior", model.Default, "default, paper, or a JSON `FILE`")
	flags.Float64Var(&o.ExpectComponents, "expect-components", 0, "set the concentration's prior so that about `N` components are expected")
	o.Sampler = model.Default
	addChoice(command, &o.Sampler, "sampler", "the algorithm, by `NAME`: %s", model.Default, model.Paper)
	flags.Var(positive{&o.Chains}, "chains", fmt.Sprintf("run `N` chains (default %d)", stickbreak.DefaultChains))
	flags.Uint64Var(&o.Seed, "seed", 0, "the `SEED` of the random numbers (default 0)")
	flags.IntVar(&f.warmup, "warmup", 0, "discard the first `N` sweeps of each chain (default: suits the model)")
	flags.Var(positive{&o.Draws}, "draws", "keep `N` draws a chain (default: run until converged)")
	flags.Var(positive{&o.Thin}, "thin", "make `N` sweeps a draw (default 1)")
	addControl(flags, &o.Control)
	f.slurm = addSlurm(command)
	return f
}

// kinds returns the kinds of data whose flags were given.
func (f *analysisFlags) kinds() []stickbreak.Kind {
	var given []stickbreak.Kind
	for _, k := range dataKinds {
		if f.flags.Changed(string(k.kind)) {
			given = append(given, k.kind)
		}
	}
	return given
}

// options returns the analysis that the flags describe.
func (f *analysisFlags) options() (stickbreak.Options, error) {
	opt, kinds := f.opt, f.kinds()
	if len(kinds) > 1 {
		return opt, input.Errorf("--%s and --%s each say what the columns are: give only one", kinds[0], kinds[1])
	}
	if len(kinds) == 1 {
		opt.Kind, opt.Columns = kinds[0], *f.columns[kinds[0]]
	}
	if f.flags.Changed("period") && opt.Period == 0 {
		return opt, input.Errorf("--period 0: give one full turn in the column's own unit, such as 24 for hours")
	}
	if f.flags.Changed("expect-components") && opt.ExpectComponents == 0 {
		return opt, input.Errorf("--expect-components 0: give at least 1")
	}
	if f.flags.Changed("warmup") {
		opt.Warmup = &f.warmup
	}
	return opt, f.slurm.check(opt)
}
