package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) summaryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "summary FIT",
		Short: "Print the findings of a fit",
		Long: `Print what was read, the density, its modes, the clusters, their weights in each group,
the predictive score and whether the chains converged. The JSON also has the R-hat,
effective sample sizes and Monte Carlo error of every quantity behind the verdicts.`,
		Example: `  stickbreak summary leaves.sbfit
  stickbreak summary leaves.sbfit --json`,
		Args: arguments(false, "FIT"),
	}
	asJSON := command.Flags().Bool("json", false, "write JSON")
	out := a.addOutput(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := out.openFit(args[0])
		if err != nil {
			return err
		}
		if !*asJSON {
			return out.write(func(w io.Writer) error { return writeSummary(w, fit, args[0], nil) })
		}
		summary, err := fit.Summary()
		if err != nil {
			return err
		}
		return out.json(summary)
	}
	return command
}

// writeSummary writes the summary for people of the fit that is saved at path. It
// leaves out the notes that were told already.
func writeSummary(w io.Writer, fit *stickbreak.Result, path string, told []string) error {
	var p page
	if !fit.Diagnostics().Density {
		p.heading("Warning: this fit has not converged, so all that follows is rough. See Convergence, below.")
	}
	p.data(fit, told)
	p.model(fit)
	if err := p.density(fit); err != nil {
		return err
	}
	p.modes(fit)
	if err := p.clusters(fit, path); err != nil {
		return err
	}
	p.heading("Predictive score")
	p.paragraph(fmt.Sprintf("LPML %s. Higher is better, among fits of the same data.", words.Fixed(fit.Posterior().LPML(), 1)))
	p.convergence(fit, words.ShellPath(path))
	return p.writeTo(w)
}

func (p *page) data(fit *stickbreak.Result, told []string) {
	o := fit.Data()
	p.heading("Data")
	text := fmt.Sprintf("%s of %s", words.Count(o.Len(), "row"), o.Source)
	if o.Count != nil {
		text += fmt.Sprintf(", which %s makes %s", o.CountColumn, words.Count(o.Total(), "observation"))
	}
	kind := string(o.Kind)
	if unit := o.UnitName(); unit != "" {
		kind += ", " + unit
	}
	text += fmt.Sprintf(": %s (%s)", words.List(o.Columns, 2*listed), kind)
	if o.Groups != nil {
		text += fmt.Sprintf(", in %s by %s", words.Count(len(o.Groups), "group"), o.GroupColumn)
	}
	p.paragraph(text + ".")
	for _, note := range fit.Notes() {
		if !slices.Contains(told, note) {
			p.paragraph(input.AsFlags(note))
		}
	}
}

func (p *page) model(fit *stickbreak.Result) {
	info := fit.Info()
	shape := map[string]string{
		string(mixing.Single): "A single %s distribution",
		string(mixing.DP):     "A Dirichlet process mixture of %s clusters",
		string(mixing.HDP):    "A hierarchical Dirichlet process mixture of %s clusters",
	}[info.Mixing]
	prior := map[string]string{model.Default: "the default prior", model.Paper: "the paper's prior", model.File: "a prior from a file"}[info.Prior]
	p.heading("Model")
	p.paragraph(fmt.Sprintf(shape, info.Kernel) + ", with " + prior + ".")
	for _, c := range fit.Posterior().Concentrations() {
		value := words.Figure(c.Mean) + " (95% interval " + words.Figure(c.Lower) + " to " + words.Figure(c.Upper) + ")"
		if c.Fixed {
			value = words.Figure(c.Mean) + " (fixed)"
		}
		meaning := "larger means more clusters"
		if c.Name == "alpha" {
			meaning = "larger means that groups are more alike"
		}
		p.paragraph(fmt.Sprintf("Concentration %s: %s; %s.", c.Name, value, meaning))
	}
}

// describeCount lists the likeliest values of a count, in rising order.
func describeCount(d posterior.Distribution) string {
	const shown, least = 6, 0.005
	var counts []int
	for count, probability := range d {
		if probability >= least {
			counts = append(counts, count)
		}
	}
	if counts == nil {
		return words.NA
	}
	slices.SortStableFunc(counts, func(a, b int) int { return cmp.Compare(d[b], d[a]) })
	var parts []string
	for _, count := range slices.Sorted(slices.Values(counts[:min(len(counts), shown)])) {
		parts = append(parts, fmt.Sprintf("%d (%s)", count, words.Percent(d[count])))
	}
	text := strings.Join(parts, ", ")
	if len(counts) > shown {
		text += fmt.Sprintf("; 95%% interval %d to %d", d.Quantile(0.025), d.Quantile(0.975))
	}
	return text
}

func (p *page) convergence(fit *stickbreak.Result, path string) {
	info, d := fit.Info(), fit.Diagnostics()
	p.heading("Convergence")
	chains := words.Count(len(info.Chains), "chain")
	if len(info.Chains) == 1 {
		chains = "Chain " + strconv.Itoa(info.Chains[0]) + " alone"
	}
	p.paragraph(fmt.Sprintf("%s: %s each, from %s (warm-up %s, thinning %s, seed %d).",
		chains, words.Count(info.Draws, "draw"), words.Count(info.Sweeps, "sweep"), words.Int(info.Warmup), words.Int(info.Thin), info.Seed))
	density, clusters := fit.Verdicts()
	p.paragraph(density)
	if info.Mixing != string(mixing.Single) {
		p.paragraph(clusters)
	}
	if len(info.Chains) == 1 {
		p.paragraph("One chain cannot show that different starts agree, so these verdicts are weak.")
	}
	p.heading("Next")
	resume := "stickbreak resume " + path
	if info.Outcome == stickbreak.Complete {
		resume += " --draws " + strconv.Itoa(max(2*info.Draws, 1000))
	}
	switch {
	case !d.Density:
		p.paragraph("Sample more before you rely on this fit:")
		p.line(indent + resume)
		return
	case !d.Clusters:
		p.paragraph("The density and its modes can be used. Sample more before you rely on the number of clusters:")
		p.line(indent + resume)
	}
	p.paragraph("For tables of the density with its band, and of each row's cluster:")
	p.line(indent + "stickbreak density " + path + densityPoints(fit))
	p.line(indent + "stickbreak clusters " + path)
}

// densityPoints returns the flag that density needs for data that have no grid.
func densityPoints(fit *stickbreak.Result) string {
	if _, err := fit.Posterior().Grid(2); err != nil {
		return " --at POINTS.csv"
	}
	return ""
}
