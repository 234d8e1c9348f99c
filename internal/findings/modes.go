package findings

import (
	"slices"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// likely is the probability from which the number of peaks or clusters is stated as known.
const likely = 0.5

// PeaksUnsought stands in for the peaks of a group that is too far down the list to have them found.
var PeaksUnsought = "In several columns, peaks are sought for only the " + words.Int(posterior.MaxSurfaceGroups) + " largest groups."

// PeakName returns the letter of the peak at an index: A to Z, then AA, AB and so on.
// Clusters have numbers, so that neither can be taken for the other.
func PeakName(index int) string {
	const letters = 26
	name := string(rune('A' + index%letters))
	if index >= letters {
		return PeakName(index/letters-1) + name
	}
	return name
}

// Modes describes the peaks of a group, or of posterior.Pooled.
func (f *Findings) Modes(group int, modes posterior.Modes) document.Section {
	peaks, count := modes.Peaks, modes.Count
	s := document.Section{Topic: document.Modes, Title: "Modes (peaks of the density)", Claim: "No peak stands clear of its surroundings."}
	subject := "The distribution"
	switch {
	case group != posterior.Pooled:
		s.Title, subject = s.Title+" in "+f.fit.Quoted(group), "In "+f.fit.Quoted(group)+", the distribution"
	case f.obs.Groups != nil:
		s.Title, subject = s.Title+", "+AllGroups+" together", "All groups together, the distribution"
	}
	if len(peaks) == 0 {
		s.Details = []string{"An even spread predicts the data about as well as any shape with a peak."}
		if f.obs.Kind.Periodic() {
			s.Claim = "There is no preferred direction."
		}
		if f.obs.Groups != nil && group == posterior.Pooled {
			s.Details = append(s.Details, "That is for all groups together. Single groups may have peaks.")
		}
		return s
	}
	s.Claim = subject + " has " + words.Count(len(peaks), "peak") + "."
	s.Details = slices.Concat([]string{f.locate(peaks)}, f.weakPeaks(peaks), []string{sureOf(count, len(peaks), "peak")})
	s.Table = f.modeTable(peaks)
	key := `"Share of mass" is the part of the population on the peak's slopes. "In draws" is the share of the posterior that has the peak: a low one may be chance.`
	if f.modeIntervals() {
		key = "Each position has its 95% interval. " + key
	}
	if f.obs.Kind == space.Parts {
		key += " These are peaks of the density of the log ratios, which the units of the parts do not move."
	}
	if group != posterior.Pooled && f.fit.ComparesGroups() {
		key += " Each group's peaks are lettered afresh."
	}
	s.Notes = append(f.omitted(len(peaks), "peak"), key, "Number of modes: "+describeCount(count)+".")
	return s
}

// weakPeaks names those that may be chance, with their places where there is one column.
func (f *Findings) weakPeaks(peaks []posterior.Mode) []string {
	var weak []string
	for i, peak := range peaks {
		if peak.Support >= posterior.FirmMode {
			continue
		}
		if weak = append(weak, PeakName(i)); len(f.obs.Columns) == 1 {
			weak[len(weak)-1] += " (at " + f.position(peak, 0) + ")"
		}
	}
	switch len(weak) {
	case 0:
		return nil
	case 1:
		return []string{"The evidence for peak " + weak[0] + " is weak enough that chance could explain it."}
	}
	return []string{"The evidence for peaks " + words.List(weak, listed) + " is weak enough that chance could explain them."}
}

// locate says where the peaks are or, in several columns, where the largest is.
func (f *Findings) locate(peaks []posterior.Mode) string {
	top := 0
	for i, peak := range peaks {
		if peak.Mass > peaks[top].Mass {
			top = i
		}
	}
	largest, share := peaks[top], words.Percent(peaks[top].Mass)+" of the population"
	var places []string
	if len(f.obs.Columns) == 1 {
		for _, peak := range peaks {
			places = append(places, f.position(peak, 0))
		}
		text := "Values of " + f.obs.Columns[0] + " gather near " + words.List(places, listed) + "."
		if len(peaks) > 1 {
			text += " Peak " + PeakName(top) + ", at " + f.position(largest, 0) + ", accounts for the most, " + share + "."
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
	return "The largest, peak " + PeakName(top) + ", accounts for " + share + ", and lies " + where + "."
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
	table := [][]document.Cell{slices.Concat(document.Cells("peak", "share of mass", "in draws", "density"), columns)}
	for i, m := range first(peaks, f.room.rows) {
		row := []document.Cell{{Text: PeakName(i)}, percentCell(m.Mass), percentCell(m.Support), numberCell(words.Figure(m.Density), m.Density)}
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
