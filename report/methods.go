package report

import (
	"fmt"
	"strings"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/words"
)

// methods is a paragraph for a paper, and the commands that repeat the fit.
type methods struct {
	Name, Text string
	Commands   []string
}

// kindNames says what the columns of each kind of data are.
var kindNames = map[stickbreak.Kind]string{
	stickbreak.Angles: "angles between 0° and 90°", stickbreak.Directions: "directions", stickbreak.Parts: "parts of a whole",
	stickbreak.Circular: "directions on a circle", stickbreak.Axial: "axes", stickbreak.Values: "real measurements",
}

var modelNames = map[string]string{
	string(mixing.Single): "a single %s distribution",
	string(mixing.DP):     "a Dirichlet process mixture of %s distributions",
	string(mixing.HDP):    "a hierarchical Dirichlet process mixture of %s distributions, whose clusters were shared among the groups",
}

// kernelName writes the name of a kernel as prose does.
var kernelName = strings.NewReplacer("-", " ", "gaussian", "Gaussian", "gamma", "Gamma", "mises", "Mises").Replace

func methodsOf(fit Fit, named bool) methods {
	info, obs := fit.Info(), fit.Data()
	algorithm := "its default sampler"
	if info.Sampler == model.Paper {
		algorithm = "the published algorithm for this model"
	}
	sentences := []string{
		fmt.Sprintf("We treated %s as %s, and modelled the %s with "+modelNames[info.Mixing]+".",
			words.List(obs.Columns, 20), kindNames[obs.Kind], words.Count(obs.Total(), "observation"), kernelName(info.Kernel)),
		info.Priors,
		fmt.Sprintf("We sampled the posterior with stickbreak %s and %s, from seed %d: %s of up to %s, of which %s were warm-up, keeping %s from each (thinning %s).",
			info.Version, algorithm, info.Seed, words.Count(len(info.Chains), "chain"), words.Count(info.Sweeps, "sweep"),
			words.Int(min(info.Warmup, info.Sweeps)), words.Count(info.Draws, "draw"), words.Int(info.Thin)),
	}
	density, clusters := fit.Verdicts()
	if sentences = append(sentences, density); info.Mixing != string(mixing.Single) {
		sentences = append(sentences, clusters, "The reported clusters are the partition with the least expected variation of information that a search found.")
	}
	for _, c := range fit.Posterior().Concentrations() {
		if !c.Fixed {
			sentences = append(sentences, fmt.Sprintf("The concentration %s had posterior mean %s (%s to %s).",
				c.Name, words.Figure(c.Mean), words.Figure(c.Lower), words.Figure(c.Upper)))
		}
	}
	sentences = append(sentences, "The log pseudo-marginal likelihood (LPML) was "+words.Fixed(fit.Posterior().LPML(), 1)+".",
		"Intervals are equal-tailed 95% credible intervals.")
	m := methods{Text: strings.Join(sentences, " ")}
	if named {
		m.Name = fit.Name
	}
	for _, command := range info.Commands {
		m.Commands = append(m.Commands, words.Shell(command...))
	}
	return m
}
