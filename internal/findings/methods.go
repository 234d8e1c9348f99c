package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

var (
	kindNames = map[space.Kind]string{
		space.Angles: "angles between 0° and 90°", space.Directions: "directions", space.Parts: "parts of a whole",
		space.Circular: "directions on a circle", space.Axial: "axes", space.Values: "real measurements",
	}
	priorNames       = map[string]string{model.Default: "the default prior", model.Paper: "the paper's prior", model.File: "a prior from a file"}
	samplerNames     = map[string]string{model.Default: "its default sampler", model.Paper: "the published algorithm for this model"}
	partitionMethods = map[posterior.Loss]string{
		"": "In each draw, components were joined unless a valley in the rows, or a border on which the draws agreed, kept them apart. " +
			"The reported clusters are the consensus of those draws, joined further where one skewed or flat distribution predicted their rows better.",
		posterior.VI:     "The reported clusters are the partition by component with the least expected variation of information that a search found.",
		posterior.Binder: "The reported clusters are the partition by component with the least expected Binder loss that a search found.",
	}
	// kernelName writes the name of a kernel as prose does.
	kernelName = strings.NewReplacer("-", " ", "gaussian", "Gaussian", "gamma", "Gamma", "mises", "Mises").Replace
)

// describe names the model in prose.
func (fit *Fit) describe() string {
	return fit.Model.Mixing.Describe(kernelName(fit.Model.Spec.Kernel))
}

func (fit *Fit) model() document.Section {
	text := "The model is " + fit.describe() + ", with " + priorNames[fit.Model.Spec.Prior] + "."
	return document.Section{Topic: document.Model, Title: "Model", Details: append([]string{text}, fit.concentrations()...)}
}

func (fit *Fit) concentrations() []string {
	var sentences []string
	for i, c := range fit.Posterior().Concentrations() {
		value, meaning := "is fixed at "+words.Figure(c.Mean), "more components"
		if !c.Fixed {
			value = fmt.Sprintf("has posterior mean %s (95%% interval %s to %s)", words.Figure(c.Mean), words.Figure(c.Lower), words.Figure(c.Upper))
		}
		if fit.Model.Mixing.Parameters()[i].Local {
			meaning = "that groups are more alike"
		}
		sentences = append(sentences, fmt.Sprintf("The concentration %s %s; larger means %s.", c.Name, value, meaning))
	}
	return sentences
}

// rowMethods says how the rows of the file became the observations.
func (fit *Fit) rowMethods() (sentences []string) {
	o := fit.Model.Obs
	if o.Count != nil {
		sentences = append(sentences, fmt.Sprintf("They came from %s, each counted as often as the column %s says.", words.Count(o.Len(), "row"), o.CountColumn))
	}
	if o.Groups != nil {
		treatment := "which the model gave one distribution"
		if fit.Model.Mixing.GroupsDiffer() {
			treatment = "each with its own weights"
		}
		sentences = append(sentences, fmt.Sprintf("The column %s put them in %s, %s.", o.GroupColumn, words.Count(len(o.Groups), "group"), treatment))
	}
	if o.Skipped > 0 {
		sentences = append(sentences, "We left out "+words.Count(o.Skipped, "row")+" with a missing value.")
	}
	return sentences
}

func covariateMethods(o *space.Observations) []string {
	if o.Given == nil {
		return nil
	}
	return []string{"The mixture was of those columns together with " + words.List(o.Covariates(), 20) +
		", on which we then conditioned (Müller, Erkanli and West 1996). Predictive scores are conditional too."}
}

// Methods returns a paragraph for a paper, with the commands that repeat the fit.
func (fit *Fit) Methods() document.Section {
	m := fit.Model
	sentences := slices.Concat([]string{
		fmt.Sprintf("We treated %s as %s, and modelled the %s with %s.",
			words.List(m.Obs.Columns, 20), kindNames[m.Obs.Kind], words.Count(m.Obs.Total(), "observation"), fit.describe()),
	}, fit.rowMethods(), gapMethods(m.Obs), covariateMethods(m.Obs), []string{
		m.Describe(),
		fmt.Sprintf("We sampled the posterior with stickbreak %s and %s, in", fit.Program, samplerNames[m.Spec.Sampler]),
	}, fit.sampling(), fit.stopping(), fit.Verdicts(), fit.concentrations())
	if m.Mixing.Mixes() {
		sentences = append(sentences, partitionMethods[fit.Partition().Loss])
	}
	sentences = append(sentences, "The log pseudo-marginal likelihood (LPML) was "+words.Fixed(fit.Posterior().LPML(), 1)+".",
		"Intervals are equal-tailed 95% credible intervals.")
	s := document.Section{Topic: document.Methods, Title: "Methods", Details: []string{strings.Join(sentences, " ")}}
	for _, command := range fit.Commands {
		s.Commands = append(s.Commands, words.Shell(command...))
	}
	return s
}
