package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// markedPeaks is the most peaks that a panel marks.
const markedPeaks = 12

var peakKey = chart.Key{Label: "peak", Paint: inkPaint, Mark: diamond}

// A peak is a mode as figures show it.
type peak struct {
	// letter is the one that tables and sentences give it. It is empty if none of them lists it.
	letter string
	// at has its place in each of the fit's columns.
	at            []float64
	mass, support float64
}

// Modes returns those of each of some groups. In several dimensions they are slow to find,
// so only the largest groups have an entry.
func (f *Fit) Modes(groups []int) (map[int]posterior.Modes, error) {
	if f.fit.ComparesGroups() && !f.post.SeeksModes(posterior.Question{Groups: groups}) {
		groups = slices.SortedFunc(slices.Values(groups), func(g, h int) int { return cmp.Or(cmp.Compare(f.size(h), f.size(g)), g-h) })[:posterior.MaxSurfaceGroups]
	}
	unknown := slices.DeleteFunc(slices.Clone(groups), func(group int) bool { _, known := f.modes[group]; return known })
	found, err := f.post.GroupModes(unknown)
	for j, modes := range found {
		f.modes[unknown[j]] = modes
	}
	return f.modes, err
}

// A peakSet is the peaks to mark for one group, the heaviest first, with a note if some are left out.
type peakSet struct {
	peaks []peak
	notes []string
}

// peakSets returns one for each group.
func (f *Fit) peakSets(groups []int) ([]peakSet, error) {
	found, err := f.Modes(groups)
	sets := make([]peakSet, len(groups))
	for j, group := range groups {
		modes, sought := found[group]
		if sets[j] = f.peakSet(modes.Peaks); !sought {
			sets[j].notes = []string{findings.PeaksUnsought}
		}
	}
	return sets, err
}

func (f *Fit) peakSet(modes []posterior.Mode) (set peakSet) {
	for i, mode := range modes {
		p, among := peak{findings.PeakName(i), f.shownPoint(mode.At), mode.Mass, mode.Support}, true
		for c, column := range f.columns {
			among = among && (column.strays == 0 || p.at[c] >= column.Lo && p.at[c] <= column.Hi)
		}
		if among {
			set.peaks = append(set.peaks, p)
		}
	}
	slices.SortStableFunc(set.peaks, func(a, b peak) int { return cmp.Compare(b.mass, a.mass) })
	if n := len(set.peaks); n > markedPeaks {
		set.peaks, set.notes = set.peaks[:markedPeaks], []string{fmt.Sprintf("The %d largest of %d peaks are marked.", markedPeaks, n)}
	}
	return set
}

// in returns the set for a figure. A small one has no letters, since in the panels beside it they would mean other peaks.
func (set peakSet) in(small bool) peakSet {
	if small {
		set.peaks = slices.Clone(set.peaks)
		for i := range set.peaks {
			set.peaks[i].letter = ""
		}
	}
	return set
}

func (set peakSet) caption() string {
	if len(set.peaks) == 0 || set.peaks[0].letter == "" {
		return ""
	}
	return " A peak's letter is as in the table of modes."
}

func (set peakSet) keys() []chart.Key {
	if len(set.peaks) == 0 {
		return nil
	}
	return []chart.Key{peakKey}
}

func (p peak) describe() string {
	name := "peak"
	if p.letter != "" {
		name += " " + p.letter
	}
	return fmt.Sprintf("%s: %s of the mass, in %s of draws", name, words.Percent(p.mass), words.Percent(p.support))
}

// mark draws a diamond on each peak. Its letter goes in the diamond or, where peaks crowd, beside it.
func (set peakSet) mark(s *scene.Scene, box scene.Box, place func(peak) scene.Point) {
	const lettered, beside, directions = 9.5, 13, 8
	// A plain diamond shrinks to this share of a narrow panel's width.
	const narrowShare = 1.0 / 24
	font, room := badgeFont, box.Grown(lettered)
	font.Colour = chart.White
	var crowded []peak
	for i, p := range set.peaks {
		at := place(p)
		large := at.Around(1.6*lettered, 1.6*lettered)
		covers := slices.ContainsFunc(set.peaks[i+1:], func(q peak) bool { return large.Grown(diamondRadius).Holds(place(q)) })
		if len(p.letter) == 1 && !covers && s.Vacant(large, room) {
			diamondOf(s, inkPaint, at, lettered)
			s.Text(font, at, p.letter)
			s.Occupy(large)
			continue
		}
		diamondOf(s, inkPaint, at, min(diamondRadius, narrowShare*box.W))
		s.Occupy(at.Around(2*diamondRadius, 2*diamondRadius))
		if p.letter != "" {
			crowded = append(crowded, p)
		}
	}
	for _, p := range crowded {
		var around []scene.Point
		for i := range directions {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / directions)
			around = append(around, place(p).Plus(beside*sin, -beside*cos))
		}
		// The letter keeps as far as it can from the other peaks, to which it could seem to belong.
		placeBest(around, func(at scene.Point) float64 {
			nearest := math.Inf(1)
			for _, q := range set.peaks {
				if other := place(q); q.letter != p.letter {
					nearest = min(nearest, math.Hypot(other.X-at.X, other.Y-at.Y))
				}
			}
			return nearest
		}, func(at scene.Point) bool { return label(s, badgeFont, at, p.letter, room) })
	}
}

// tips adds a series that gives each peak's place in some columns.
func (set peakSet) tips(s *scene.Scene, box scene.Box, place func(peak) scene.Point, columns ...column) {
	var tips []scene.Tip
	for _, p := range set.peaks {
		tip := scene.Say(place(p), p.describe())
		for _, c := range columns {
			tip.Lines = append(tip.Lines, c.read(p.at[c.index]))
		}
		tips = append(tips, tip)
	}
	s.Tips(box, scene.Nearest, tips...)
}
