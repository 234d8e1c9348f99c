package findings

import (
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
)

const (
	// Chains have settled apart when R-hat is above apartRHat, though each alone has apartESS effective draws.
	apartRHat, apartESS = 1.05, 30
	// Beyond manyComponents, the kernel is likely a poor match for the data. So are manyColumns for few rows.
	manyComponents, manyColumns = 20, 6
	// Ties matter when a column of exact values has fewer distinct ones than tiedShare of its rows.
	tiedShare = 0.2
)

// Stuck reports whether the density is unconverged in a way that more sampling is unlikely to mend soon.
func (fit *Fit) Stuck() bool {
	return fit.Grade() == Poor && fit.Run.Outcome == run.Exhausted && fit.apart()
}

// apart reports whether the chains each move freely, but about different answers.
func (fit *Fit) apart() bool {
	q, found := fit.Diagnostics().Slowest()
	return found && q.RHat > apartRHat && q.OwnESS() >= apartESS
}

// Obstacle says what keeps the density from converging, and what would help.
func (fit *Fit) Obstacle() []string {
	d := fit.Diagnostics()
	q, found := d.Slowest()
	if !found || fit.Run.Provisional() {
		return []string{resume}
	}
	sentences := []string{fmt.Sprintf("What is slowest to settle is the %s (%s).", fit.TraceName(q.Name), Evidence(q.RHat, q.BulkESS))}
	if fit.Stuck() {
		means := q.ChainMeans()
		lo, hi := slices.Min(means), slices.Max(means)
		sentences = append(sentences, fmt.Sprintf("The chains have each settled, but on different answers: their means of it run from %s to %s. "+
			"The data can be divided among components in several ways, and a chain seldom passes between them. More sampling is unlikely to mend that soon.",
			words.Beside(lo, hi-lo), words.Beside(hi, hi-lo)))
	} else {
		sentences = append(sentences, fmt.Sprintf("At this pace it needs about %s more of processor time. %s", words.Duration(fit.Run.TimeLeft(d)), resume))
	}
	if fit.Run.Outcome != run.Exhausted {
		return sentences
	}
	return append(sentences, fit.remedies()...)
}

// remedies lists the changes to the analysis that are likely to make it converge.
func (fit *Fit) remedies() (remedies []string) {
	m, o := fit.Model, fit.Model.Obs
	add := func(when bool, format string, args ...any) {
		if when {
			remedies = append(remedies, fmt.Sprintf(format, args...))
		}
	}
	tied := tiedColumns(o)
	add(tied != nil, "Many values are tied in %s, and are taken as exact. If they were rounded, give the steps with --resolution.", words.List(tied, listed))
	components := fit.Posterior().ComponentCount().Mean()
	other := map[string]string{kernel.ProjectedGammaName: kernel.LogisticNormalName, kernel.LogisticNormalName: kernel.ProjectedGammaName}[m.Spec.Kernel]
	add(other != "", "The data take about %.0f components, and may take fewer with --kernel %s.", components, other)
	add(o.Kind == space.Values && components > manyComponents,
		"The data take about %.0f Gaussian components. If a column is skewed, fit its logarithm, which takes fewer.", components)
	add(o.Kind.ScaleFree() && 2*o.Boundary > o.Len(), "Most rows have a zero. Leave out the parts that are mostly zero, or add them to others.")
	add(len(o.Columns) > manyColumns, "Fewer columns would leave the rows fewer ways to be divided.")
	add(len(m.Sizes) > 1, "Fewer groups, or --mixing dp to pool them, would be quicker.")
	add(remedies == nil, "A random sample of the rows would take fewer components, and be quicker.")
	return remedies
}

// tiedColumns names those in which many values are tied though they are taken as exact.
func tiedColumns(o *space.Observations) (names []string) {
	for c, column := range o.Values {
		exact := o.Steps == nil || slices.Max(o.Steps[c]) == 0
		if exact && float64(len(slices.Compact(slices.Sorted(slices.Values(column))))) < tiedShare*float64(o.Total()) {
			names = append(names, o.Columns[c])
		}
	}
	return names
}
