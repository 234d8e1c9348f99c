package findings

import (
	"cmp"
	"fmt"
	"math"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A Grade says how far the findings can be trusted.
type Grade string

// The grades.
const (
	Good    Grade = "good"
	Partial Grade = "partial" // the density has converged, but not the number of components
	Poor    Grade = "poor"
)

// Grade judges the fit's convergence.
func (fit *Fit) Grade() Grade {
	switch d := fit.Diagnostics(); {
	case !d.Density:
		return Poor
	case !d.Clusters && fit.Model.Mixing.Mixes():
		return Partial
	}
	return Good
}

// Cautions returns what a figure must say of its fit, since it may travel without the findings.
// subject names the fit, at the start of a sentence.
func (fit *Fit) Cautions(subject string, showsClusters bool) []string {
	switch grade := fit.Grade(); {
	case grade == Poor:
		return []string{subject + " has not converged: do not rely on it yet."}
	case grade == Partial && showsClusters:
		return []string{subject + " has not converged in its number of clusters, so they are provisional."}
	}
	return nil
}

const resume = "`stickbreak resume` continues it."

func (fit *Fit) convergence() document.Section {
	s := document.Section{Topic: document.Convergence, Title: "Convergence"}
	switch fit.Grade() {
	case Poor:
		s.Claim = "Do not rely on these results yet."
		s.Details = append([]string{"The computation has not settled, so everything here is rough and may change."}, fit.Obstacle()...)
	case Partial:
		s.Claim = "The shape of the distribution has settled, but the number of clusters has not."
		s.Details = []string{"You can use the density and its peaks. Treat the clusters as provisional until the computation has run for longer.", resume}
	case Good:
		s.Claim = "The computation has settled."
		s.Details = []string{"Running it for longer should change little. Whether the model suits the data is a separate question, which the report's check helps to answer."}
	}
	if chains := fit.Run.Chains; len(chains) == 1 {
		s.Details = append(s.Details, fmt.Sprintf("Chain %d alone cannot show that different starts agree, so this verdict is weak.", chains[0].Index+1))
	}
	s.Notes = append(fit.sampling(), fit.Verdicts()...)
	return s
}

// Verdicts says whether the density has converged and, for a mixture, the number of components.
func (fit *Fit) Verdicts() []string {
	d := fit.Diagnostics()
	verdicts := []string{"The density has " + fit.verdict(d.Density, run.DensityVerdict)}
	if fit.Model.Mixing.Mixes() {
		verdicts = append(verdicts, "The number of components has "+fit.verdict(d.Clusters, run.ClustersVerdict))
	}
	return verdicts
}

func (fit *Fit) verdict(converged bool, name string) string {
	rHat, ess := fit.Diagnostics().Worst(name)
	switch {
	case fit.Run.Provisional():
		return "NOT converged: a chain has yet to make its first draw, so these results come from warm-up."
	case converged && math.IsNaN(rHat):
		return "converged: it is the same in every draw of every chain."
	case converged:
		return "converged (" + Evidence(rHat, ess) + ")."
	case math.IsNaN(ess):
		return "NOT converged: the draws are too few, or vary too little, to tell."
	}
	return fmt.Sprintf("NOT converged (%s; it needs at most %v and at least %d).", Evidence(rHat, ess), run.MaxRHat, run.MinESS)
}

// Evidence writes the two figures on which a verdict rests.
func Evidence(rHat, ess float64) string {
	return fmt.Sprintf("R-hat %s, effective sample size %s", words.Fixed(rHat, 3), words.Fixed(ess, 0))
}

// TraceName returns the name for people of a quantity that the chains record.
func (fit *Fit) TraceName(name string) string {
	if place, group, ok := fit.Model.GroupProbe(name); ok {
		return place + " in " + fit.Quoted(group)
	}
	return cmp.Or(map[string]string{
		"log_lik": "log likelihood", "clusters": "occupied components", "major_clusters": "components with 1% of the rows",
		"M": "concentration M", "alpha": "concentration alpha", "gamma": "concentration gamma",
	}[name], name)
}

var yesOrNo = map[bool]string{true: "yes", false: "no"}

// diagnostics tabulates the quantities behind the verdicts, and the moves if the fit records them.
func (fit *Fit) diagnostics() []document.Section {
	d := fit.Diagnostics()
	quantities := document.Section{
		Topic: document.Diagnostics, Title: "Diagnostics", Names: 1,
		Table: [][]document.Cell{document.Cells("quantity", "settled", "R-hat", "bulk ESS", "tail ESS", "mean")},
		Notes: []string{fmt.Sprintf("A quantity has settled when R-hat, which compares the chains, is at most %v, and the bulk effective sample size (ESS) is at least %d. "+
			"Each mean has its Monte Carlo standard error.", run.MaxRHat, run.MinESS)},
	}
	for _, q := range d.Quantities {
		mean := plusOrMinusCell(q.Mean, "mcse", q.MCSE, words.Figure)
		if q.Constant {
			mean.Detail = ""
			remark(&mean, "constant")
		}
		row := append(document.Cells(fit.TraceName(q.Name), yesOrNo[q.Converged]), fixedCell(q.RHat, 3), fixedCell(q.BulkESS, 0), fixedCell(q.TailESS, 0), mean)
		if q.Verdict == "" {
			row[0].Detail = "not part of the verdict"
		}
		quantities.Table = append(quantities.Table, row)
	}
	if len(d.Moves) == 0 {
		return []document.Section{quantities}
	}
	moves := document.Section{
		Topic: document.Moves, Title: "The sampler's moves", Names: 1,
		Table: [][]document.Cell{document.Cells("move", "accepted", "share of time")},
		Notes: []string{"The figures are for all sweeps of all chains. A move marked " + words.NA + " proposes nothing that could be refused. " +
			"Time is reckoned from counted work, and not from a clock."},
	}
	for _, m := range d.Moves {
		moves.Table = append(moves.Table, []document.Cell{{Text: m.Name}, percentCell(m.Acceptance), percentCell(m.TimeShare)})
	}
	return []document.Section{quantities, moves}
}
