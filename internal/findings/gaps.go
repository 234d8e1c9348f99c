package findings

import (
	"fmt"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
)

// Gaps count the cells of the rows in use that hold no measurement.
type Gaps struct {
	// Missing includes the Remainders, which follow from their rows' totals. Censored includes zeros below a limit of detection.
	Missing, Remainders, Censored int
	// Rows counts those that have any.
	Rows int

	missing, censored []string // by column, with their counts
}

// CountGaps counts them.
func CountGaps(o *space.Observations) (g Gaps) {
	incomplete := make([]bool, o.Len()*min(len(o.Steps), 1))
	for c, steps := range o.Steps {
		kinds := map[float64]int{}
		for i, step := range steps {
			if kind := o.Unmeasured(c, o.Values[c][i], step); kind != 0 {
				if kinds[kind]++; !incomplete[i] {
					incomplete[i], g.Rows = true, g.Rows+1
				}
			}
		}
		if n := kinds[space.Missing] + kinds[space.Remainder]; n > 0 {
			g.Missing, g.Remainders, g.missing = g.Missing+n, g.Remainders+kinds[space.Remainder], append(g.missing, fmt.Sprintf("%s (%s)", o.Columns[c], words.Int(n)))
		}
		if n := kinds[space.Below] + kinds[space.Above]; n > 0 {
			g.Censored, g.censored = g.Censored+n, append(g.censored, fmt.Sprintf("%s (%s)", o.Columns[c], words.Int(n)))
		}
	}
	return g
}

// gapNotes says which cells hold no measurement, and what is made of them.
func gapNotes(o *space.Observations) (notes []string) {
	g := CountGaps(o)
	if g.Missing > 0 {
		notes = append(notes, fmt.Sprintf("Used the rows that hold %s, in %s. That takes them to be missing at random: "+
			"whether a cell is blank may depend on the rest of its row, but not on its own value. --complete-rows skips such rows.",
			words.Count(g.Missing, "missing cell"), words.List(g.missing, listed)))
	}
	if g.Remainders > 0 {
		notes = append(notes, fmt.Sprintf("Every complete row comes to about %s, so what the rest of the row leaves gives %s.",
			words.Figure(o.Whole), words.Count(g.Remainders, "missing cell")))
	}
	for c, r := range o.Rounding {
		if r.Saturated > 0 {
			notes = append(notes, fmt.Sprintf("A ceiling in %s: %s have its highest value, %v, as when an instrument saturates. "+
				"They are taken to lie at or above it. If they are exact, give --resolution 0.", r.Column, words.Count(r.Saturated, "observation"), r.Ceiling))
		}
		if limit := o.DetectionLimit(c); limit > 0 && r.Boundary > 0 {
			notes = append(notes, fmt.Sprintf("The positive values of %s stop at %.6g, so a 0 there is taken as below that limit of detection.", r.Column, limit))
		}
	}
	if g.Censored > 0 {
		notes = append(notes, fmt.Sprintf("Used %s, in %s. Each stands for all the values beyond its limit, where the density rests on the model alone.",
			words.Count(g.Censored, "censored cell"), words.List(g.censored, listed)))
	}
	if g.Rows > 0 {
		notes[len(notes)-1] += " `stickbreak impute` estimates each such cell."
	}
	return notes
}

// gapMethods says the same for a paper.
func gapMethods(o *space.Observations) (sentences []string) {
	g := CountGaps(o)
	if g.Missing > 0 {
		sentences = append(sentences, "We integrated over "+words.Count(g.Missing, "missing cell")+", taken to be missing at random.")
	}
	if g.Censored > 0 {
		sentences = append(sentences, "We treated "+words.Count(g.Censored, "cell")+" as censored at their limits.")
	}
	return sentences
}
