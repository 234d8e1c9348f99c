package stickbreak

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
)

// listed is the most names that a sentence lists.
const listed = 6

// Losses says in sentences which rows of the input were left out, or were used though
// they seem not meant to be. A program should always show them.
func Losses(o *Observations) []string {
	var losses, missing []string
	for _, m := range o.Missing {
		missing = append(missing, fmt.Sprintf("%s (%s)", m.Column, words.Int(m.Rows)))
	}
	if o.Skipped > 0 {
		losses = append(losses, fmt.Sprintf("Skipped %s with a missing value in %s.", words.Count(o.Skipped, "row"), words.List(missing, listed)))
	}
	for _, m := range o.Missing {
		if m.Label != "" {
			losses = append(losses, fmt.Sprintf("If %s in %s is a name, keep its rows with Format.Keep = []string{%[1]q}.", m.Label, m.Column))
		}
	}
	for _, warning := range o.Warnings {
		losses = append(losses, "Warning: "+warning+".")
	}
	return losses
}

// Notes says in sentences what was skipped, inferred and found in the data, starting
// with the [Losses]. They hold the user's text as it was given.
func (r *Result) Notes() []string {
	o := r.Data()
	notes := Losses(o)
	add := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	add(o.ZeroCounts > 0, "Left out %s with a count of 0.", words.Count(o.ZeroCounts, "row"))
	for _, note := range o.Notes {
		add(true, "Note: %s.", strings.TrimSuffix(note, "."))
	}
	add(o.UnitInferred && o.Unit == space.Degrees, "The angles are taken as degrees, which their range or their heading shows.")
	add(o.UnitInferred && o.Unit == space.Radians, "The angles are taken as radians, as their heading says.")
	add(o.Wrapped > 0, "Reduced %s to one period.", words.Count(o.Wrapped, "angle"))
	notes = append(notes, roundingNotes(o)...)
	add(o.Boundary > 0, "On the boundary: %s, each taken as the interval that reaches it.", words.Count(o.Boundary, "row"))
	add(o.Kind == Angles && wholeCircle(r.fit.Model.Spec.Kernel),
		"The %s kernel covers the whole circle, so some of its mass lies outside 0° to 90°, and the density within that range integrates to less than 1.",
		r.fit.Model.Spec.Kernel)
	return notes
}

// wholeCircle reports whether a kernel has mass at every angle.
func wholeCircle(name string) bool {
	return name == kernel.ProjectedNormalName || name == kernel.VonMisesName
}

// roundingNotes gives one sentence to each set of columns that were rounded alike.
func roundingNotes(o *Observations) []string {
	var order []string
	columns := map[string][]string{}
	for _, rounding := range o.Rounding {
		var text string
		switch {
		case len(rounding.Levels) > 0:
			text = "unevenly spaced values, each standing for the stretch that is nearest to it"
		case len(rounding.Steps) > 0:
			text = describeSteps(rounding.Steps, o)
		default:
			continue
		}
		if columns[text] == nil {
			order = append(order, text)
		}
		columns[text] = append(columns[text], rounding.Column)
	}
	var notes []string
	for _, text := range order {
		notes = append(notes, fmt.Sprintf("Rounding in %s: %s.", words.List(columns[text], listed), text))
	}
	return notes
}

func describeSteps(steps []space.Step, o *Observations) string {
	var coarse []string
	for _, step := range steps {
		text := strings.TrimSpace(strconv.FormatFloat(step.Size, 'g', 6, 64) + " " + string(o.Unit))
		if step.Rows < o.Len() {
			text += " (" + words.Count(step.Rows, "row") + ")"
		}
		if !step.Negligible {
			coarse = append(coarse, text)
		}
	}
	if coarse == nil {
		return "fine enough to treat as exact"
	}
	text := "steps of " + words.List(coarse, listed) + ", where a value stands for its interval"
	if len(coarse) < len(steps) {
		text += "; the rest is fine enough to treat as exact"
	}
	return text
}

// Verdicts says in a sentence each whether the density and the clusters converged,
// and on what evidence.
func (r *Result) Verdicts() (density, clusters string) {
	d := r.Diagnostics()
	return r.verdict("The density has", d.Density, run.DensityVerdict),
		r.verdict("The number of clusters has", d.Clusters, run.ClustersVerdict)
}

func (r *Result) verdict(subject string, converged bool, name string) string {
	rHat, ess := r.Diagnostics().Worst(name)
	evidence := fmt.Sprintf("R-hat %s, effective sample size %s", words.Fixed(rHat, 3), words.Fixed(ess, 0))
	switch {
	case r.fit.Run.Provisional():
		return subject + " NOT converged: a chain has yet to make its first draw, so these results come from warm-up."
	case converged && math.IsNaN(rHat):
		return subject + " converged: it is the same in every draw of every chain."
	case converged:
		return fmt.Sprintf("%s converged (%s).", subject, evidence)
	case math.IsNaN(ess):
		return subject + " NOT converged: the draws are too few, or vary too little, to tell."
	}
	return fmt.Sprintf("%s NOT converged (%s; it needs at most %v and at least %d).", subject, evidence, run.MaxRHat, run.MinESS)
}
