package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// A Standing is one fit's place in a comparison.
type Standing struct {
	posterior.Rank
	Name    string
	Remarks []string
	fit     *Fit
}

// Named enters the fit for a comparison. With an empty name it is numbered.
func (fit *Fit) Named(name string) Standing { return Standing{Name: name, fit: fit} }

// Compare ranks fits of the same data, best first.
func Compare(fits []Standing) ([]Standing, error) {
	posteriors := make([]*posterior.Posterior, len(fits))
	for i, s := range fits {
		posteriors[i] = s.fit.Posterior()
	}
	ranks, err := posterior.Compare(posteriors...)
	standings := make([]Standing, len(ranks))
	for place, rank := range ranks {
		s := &standings[place]
		*s = fits[rank.Fit]
		s.Rank, s.Name = rank, cmp.Or(s.Name, "fit "+words.Int(rank.Fit+1))
		s.remark(place, standings[0].Name)
	}
	return standings, err
}

func (s *Standing) remark(place int, best string) {
	say := func(format string, args ...any) {
		s.Remarks = append(s.Remarks, s.Name+" "+fmt.Sprintf(format, args...))
	}
	gap := fmt.Sprintf("elpd_loo %s, standard error %s", words.Fixed(s.LOODiff.Value, 1), words.Fixed(s.LOODiff.SE, 1))
	switch {
	case place == 0:
		say("has the best score.")
	case s.Undecided:
		say("cannot be ranked against %s: the gap (%s) rests on rows whose estimates are unreliable.", best, gap)
	case s.WithinNoise:
		say("is within noise of %s (%s): these data do not tell them apart.", best, gap)
	default:
		say("predicts worse than %s (%s).", best, gap)
	}
	if s.fit.Grade() == Poor {
		say("has not converged, so its scores are rough.")
	}
	if lone := s.fit.LoneGroups(); lone != "" {
		say("can gain little from its groups: %s", input.AsFlags(lone))
	}
	var rows []string
	for _, row := range s.Unreliable {
		rows = append(rows, strconv.Itoa(row))
	}
	if rows != nil {
		say("has %s whose leave-one-out estimate is unreliable (high Pareto k): %s.", words.Count(len(rows), "row"), words.List(rows, listed))
	}
}

// Comparison says which fit predicts best, and tabulates them all.
func Comparison(standings []Standing) document.Section {
	section := document.Section{
		Topic: document.Comparison, Title: "Predictive scores", Names: 1,
		Claim: fmt.Sprintf("Of %d fits, %s predicts best.", len(standings), standings[0].Name),
		Table: [][]document.Cell{document.Cells("fit", "elpd_loo", "behind the best", "LPML", "WAIC", "components", "modes", "settled")},
		Notes: []string{"The leave-one-out score elpd_loo, LPML and WAIC each estimate how well a fit predicts rows that it has not seen, as a log density: " +
			"higher is better. Each gap in elpd_loo has its standard error. The numbers of components and modes are the most probable ones."},
	}
	for place, s := range standings {
		p, m := s.fit.Posterior(), s.fit.Model
		row := []document.Cell{
			{Text: s.Name, Detail: m.Spec.Kernel + ", " + string(m.Mixing.Kind()) + given(m.Obs)},
			fixedCell(s.LOO.Value, 1), numberCell("best", 0), fixedCell(s.LPML.Value, 1), fixedCell(s.WAIC.Value, 1),
			likeliest(p.ComponentCount()), likeliest(p.Modes().Count), {Text: yesOrNo[s.fit.Grade() != Poor]},
		}
		if len(s.Unreliable) > 0 {
			remark(&row[1], words.Count(len(s.Unreliable), "unreliable row"))
		}
		if place > 0 {
			row[2] = plusOrMinusCell(-s.LOODiff.Value, "se", s.LOODiff.SE, func(x float64) string { return words.Fixed(x, 1) })
		}
		if s.Undecided {
			remark(&row[2], "unreliable")
		} else if s.WithinNoise {
			remark(&row[2], "within noise")
		}
		if s.WithinNoise {
			section.Claim = fmt.Sprintf("Of %d fits, no one clearly predicts best. %s has the best score.", len(standings), standings[0].Name)
		}
		section.Table, section.Details = append(section.Table, row), append(section.Details, s.Remarks...)
	}
	section.Details = section.Details[1:] // the first remark repeats the claim
	return section
}

func likeliest(d posterior.Distribution) document.Cell {
	if len(d) == 0 {
		return numberCell(words.NA, math.NaN())
	}
	n := d.Mode()
	return numberCell(fmt.Sprintf("%d (%s)", n, words.Percent(d[n])), float64(n), document.Value{Name: "probability", Number: d[n]})
}

// CountTable sets named distributions of the number of components side by side.
func CountTable(names []string, counts []posterior.Distribution) [][]document.Cell {
	const least = 0.0005 // anything less would show as 0.000
	table := [][]document.Cell{document.Cells(append([]string{"components"}, names...)...)}
	for n := range slices.MaxFunc(counts, func(a, b posterior.Distribution) int { return len(a) - len(b) }) {
		row, seen := document.Cells(strconv.Itoa(n)), false
		for _, d := range counts {
			cell := document.Cell{Text: "-"}
			if n < len(d) && d[n] >= least {
				cell.Text, seen = words.Fixed(d[n], 3), true
			}
			row = append(row, cell)
		}
		if seen {
			table = append(table, row)
		}
	}
	return table
}
