package findings

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// Title names the analysis.
func (fit *Fit) Title() string {
	if columns := fit.Model.Obs.Columns; len(columns) > 1 {
		return words.List(columns, 4) + given(fit.Model.Obs)
	}
	return "The distribution of " + fit.Model.Obs.Columns[0] + given(fit.Model.Obs)
}

func given(o *space.Observations) string {
	if o.Given == nil {
		return ""
	}
	return ", given " + words.List(o.Covariates(), listed)
}

// Subtitle says how much was read, without the path of the file.
func (fit *Fit) Subtitle() string {
	o := fit.Model.Obs
	text := words.Count(o.Total(), "observation") + " from " + filepath.Base(o.Source) + inGroups(o)
	if o.Skipped > 0 {
		text += "; " + words.Count(o.Skipped, "row") + " with a missing value left out"
	}
	return text
}

func inGroups(o *space.Observations) string {
	if o.Groups == nil {
		return ""
	}
	return ", in " + words.Count(len(o.Groups), "group") + " by " + o.GroupColumn
}

// Data says what was read.
func (fit *Fit) Data() document.Section {
	o := fit.Model.Obs
	text, kind := words.Count(o.Len(), "row")+" of "+o.Source, string(o.Kind)
	if o.Count != nil {
		text += fmt.Sprintf(", which %s makes %s", o.CountColumn, words.Count(o.Total(), "observation"))
	}
	if unit := o.UnitName(); unit != "" {
		kind += ", " + unit
	}
	text += fmt.Sprintf(": %s (%s)%s%s.", words.List(o.Columns, 16), kind, given(o), inGroups(o))
	return document.Section{Topic: document.Data, Title: "Data", Details: []string{text}, Notes: fit.Notes()}
}

// Losses says which rows of the input were left out, or were used though they seem not meant to be.
func Losses(o *space.Observations) []string {
	var losses, missing []string
	for _, m := range o.Missing {
		missing = append(missing, fmt.Sprintf("%s (%s)", m.Column, words.Int(m.Rows)))
	}
	if o.Skipped > 0 {
		losses = append(losses, fmt.Sprintf("Skipped %s with a missing value in %s.", words.Count(o.Skipped, "row"), words.List(missing, listed)))
	}
	for _, m := range o.Missing {
		if m.Label != "" {
			losses = append(losses, fmt.Sprintf("If %s in %s is a name, keep its rows with --keep %s.", m.Label, m.Column, words.Shell(m.Label)))
		}
	}
	for _, warning := range o.Warnings {
		losses = append(losses, "Warning: "+warning+".")
	}
	return losses
}

// Notes says what was skipped, inferred and found in the data, starting with the Losses.
func (fit *Fit) Notes() []string {
	o := fit.Model.Obs
	notes := Losses(o)
	add := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	lone := input.AsFlags(fit.LoneGroups())
	add(lone != "", "Warning: %s", lone)
	add(o.ZeroCounts > 0, "Left out %s with a count of 0.", words.Count(o.ZeroCounts, "row"))
	for _, note := range o.Notes {
		add(true, "Note: %s.", strings.TrimSuffix(note, "."))
	}
	add(o.UnitInferred && o.Unit == space.Degrees, "The angles are taken as degrees, which their range or their heading shows.")
	add(o.UnitInferred && o.Unit == space.Radians, "The angles are taken as radians, as their heading says.")
	add(o.Wrapped > 0, "Reduced %s to one period.", words.Count(o.Wrapped, "angle"))
	if notes = slices.Concat(notes, gapNotes(o), roundingNotes(o)); fit.Run.Begun() {
		notes = append(notes, fit.heapNotes()...)
	}
	add(o.Boundary > 0, "On the boundary: %s, each taken as the interval that reaches it.", words.Count(o.Boundary, "row"))
	add(o.Kind == space.Angles && WholeCircle(fit.Model.Spec.Kernel),
		"The %s kernel covers the whole circle, so some of its mass lies outside 0° to 90°, and the density within that range integrates to less than 1.",
		fit.Model.Spec.Kernel)
	return notes
}

// WholeCircle reports whether a kernel has mass at every angle.
func WholeCircle(name string) bool {
	return name == kernel.ProjectedNormalName || name == kernel.VonMisesName
}

// roundingNotes gives one sentence to each set of columns that were rounded alike.
func roundingNotes(o *space.Observations) []string {
	var order []string
	columns := map[string][]string{}
	for _, rounding := range o.Rounding {
		var text string
		switch {
		case len(rounding.Levels) > 0:
			text = "unevenly spaced values, each standing for the stretch that is nearest to it"
		case o.Kind == space.Values && !slices.ContainsFunc(rounding.Steps, func(s space.Step) bool { return !s.Negligible }):
			continue // as measurements mostly are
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

// heapNotes says what the fit has learned of how the values were written down.
func (fit *Fit) heapNotes() (notes []string) {
	o, p := fit.Model.Obs, fit.Posterior()
	share := func(e posterior.Estimate) string {
		return fmt.Sprintf("%s%% of the rows (95%% interval %s%% to %s%%)",
			words.Beside(100*e.Mean, 100*e.Mean), words.Beside(100*e.Lower, 100*e.Mean), words.Beside(100*e.Upper, 100*e.Mean))
	}
	for _, step := range p.Preferences() {
		notes = append(notes, fmt.Sprintf("Round numbers were preferred in %s: about %s were rounded to steps of %s.", step.Column, share(step.Share), withUnit(step.Step, o)))
	}
	for _, heap := range p.Heaps() {
		place := withUnit(heap.Value, o)
		if o.Kind == space.Values && heap.Value == slices.Max(o.Values[0]) {
			place += ", the highest value, as at an instrument's ceiling"
		}
		notes = append(notes, fmt.Sprintf("A heap at %s: %s have that value, far more than its neighbours explain. It is fitted as a point mass with %s, "+
			"and is no part of the density or its peaks.", place, words.Count(heap.Rows, "observation"), share(heap.Share)))
	}
	return notes
}

func withUnit(x float64, o *space.Observations) string {
	return strings.TrimSpace(strconv.FormatFloat(x, 'g', 6, 64) + " " + string(o.Unit))
}

func describeSteps(steps []space.Step, o *space.Observations) string {
	var coarse []string
	for _, step := range steps {
		text := withUnit(step.Size, o)
		if step.Rows < o.Len() && steps[0].Share == 0 { // otherwise the fit learns how many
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
