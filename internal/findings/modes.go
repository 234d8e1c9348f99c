package findings

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// likely is the probability from which the number of peaks or clusters is stated as known.
const likely = 0.5

func (f *Findings) modes() document.Section {
	modes := f.fit.Posterior().Modes()
	peaks, count := modes.Peaks, modes.Count
	s := document.Section{
		Topic: document.Modes, Title: "Modes (peaks of the density)",
		Claim: "No peak stands clear of its surroundings.", Notes: []string{"Number of modes: " + describeCount(count) + "."},
	}
	if len(peaks) == 0 {
		s.Details, s.Notes = []string{"An even spread predicts the data about as well as any shape with a peak."}, nil
		if f.obs.Kind.Periodic() {
			s.Claim = "There is no preferred direction."
		}
		if f.obs.Groups != nil {
			s.Details = append(s.Details, "That is for all groups together. Single groups may have peaks.")
		}
		return s
	}
	n := words.Count(len(peaks), "peak")
	if s.Claim = "The distribution has " + n + "."; f.obs.Groups != nil {
		s.Claim = "All groups together, the distribution has " + n + "."
	}
	s.Details = []string{f.locate(peaks)}
	var weak []string
	for i, peak := range peaks {
		if peak.Support >= posterior.FirmMode {
			continue
		}
		if weak = append(weak, strconv.Itoa(i+1)); len(f.obs.Columns) == 1 {
			weak[len(weak)-1] += " (at " + f.position(peak, 0) + ")"
		}
	}
	if weak != nil {
		noun := "mode "
		if len(weak) > 1 {
			noun = "modes "
		}
		s.Details = append(s.Details, "The evidence for "+noun+words.List(weak, listed)+" is weak enough that chance could explain it.")
	}
	s.Details = append(s.Details, sureOf(count, len(peaks), "peak"))
	s.Table = f.modeTable(peaks)
	key := `"Share of mass" is the part of the population on the mode's slopes. "In draws" is the share of the posterior that has the mode: a low one may be chance.`
	if f.modeIntervals() {
		key = "Each position has its 95% interval. " + key
	}
	if f.obs.Kind == space.Parts {
		key += " These are peaks of the density of the log ratios, which the units of the parts do not move."
	}
	s.Notes = slices.Concat(f.omitted(len(peaks), "mode"), []string{key}, s.Notes)
	return s
}

// locate says where the peaks are or, in several columns, where the largest is.
func (f *Findings) locate(peaks []posterior.Mode) string {
	largest := slices.MaxFunc(peaks, func(p, q posterior.Mode) int { return cmp.Compare(p.Mass, q.Mass) })
	share := words.Percent(largest.Mass) + " of the population"
	var places []string
	if len(f.obs.Columns) == 1 {
		for _, peak := range peaks {
			places = append(places, f.position(peak, 0))
		}
		text := "Values of " + f.obs.Columns[0] + " gather near " + words.List(places, listed) + "."
		if len(peaks) > 1 {
			text += " The peak at " + f.position(largest, 0) + " accounts for the most, " + share + "."
		}
		return text
	}
	where := "where the table of modes shows"
	if len(f.obs.Columns) <= listed {
		for c, name := range f.obs.Columns {
			places = append(places, name+" "+f.position(largest, c))
		}
		where = "at " + words.List(places, listed)
	}
	if len(peaks) == 1 {
		return "It lies " + where + "."
	}
	return "The largest accounts for " + share + ", and lies " + where + "."
}

// modeEstimate returns where a mode lies in a column.
func modeEstimate(m posterior.Mode, column int) posterior.Estimate {
	return posterior.Estimate{Mean: m.At[column], Lower: m.Lower[column], Upper: m.Upper[column]}
}

// position writes that with the unit.
func (f *Findings) position(m posterior.Mode, column int) string {
	return f.withUnit(f.estimateCell(modeEstimate(m, column), column).Text, column)
}

func (f *Findings) modeIntervals() bool { return f.room.wide || len(f.obs.Columns) <= 2 }

func (f *Findings) modeTable(peaks []posterior.Mode) [][]document.Cell {
	columns := f.dataColumns()
	table := [][]document.Cell{slices.Concat(document.Cells("mode", "share of mass", "in draws", "density"), columns)}
	for i, m := range first(peaks, f.room.rows) {
		row := document.Cells(strconv.Itoa(i+1), words.Percent(m.Mass), words.Percent(m.Support), words.Figure(m.Density))
		if m.Boundary {
			row[0].Detail = "on the boundary"
		}
		for _, c := range f.columns {
			cell := f.estimateCell(modeEstimate(m, c), c)
			if !f.modeIntervals() {
				cell.Detail = ""
			}
			row = append(row, cell)
		}
		table = append(table, row)
	}
	return table
}
