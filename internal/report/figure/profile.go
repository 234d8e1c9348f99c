package figure

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// A profile is the data and the density of one column.
type profile struct {
	column column
	data   tally
	// The curves are given at x. The band and the truth may be nil.
	x, mean, lower, upper, truth []float64
	peaks                        peakSet
	// clustered tells whether to show the clusters of each bin's rows.
	clustered bool
	// numbered holds the clusters whose numbers are written there, if there is room.
	numbered []posterior.Cluster
	notes    []string
	// top is where the scale of densities ends.
	top float64
}

// profiles returns the exact density, with its band, of each group of a fit that has one dimension.
// sets holds each group's peaks, or is nil for none.
func (f *Fit) profiles(groups []int, sets []peakSet, mostBins int) ([]profile, error) {
	c, cells := f.columns[0], 480
	if len(groups) > 1 {
		cells = 180
	}
	// With the peaks among the points, no narrow one slips between two. Those of many groups would be too many points.
	x := midpoints(c.Axis, cells)
	for _, set := range sets {
		for _, p := range set.peaks {
			if len(sets) <= briefGroups && p.at[0] > x[0] && p.at[0] < x[cells-1] {
				x = append(x, p.at[0])
			}
		}
	}
	x = slices.Compact(slices.Sorted(slices.Values(x)))
	points, unit := make([][]float64, len(x)), 1.0
	for i, t := range x {
		switch f.obs.Kind {
		case space.Parts:
			points[i] = []float64{t, 1 - t}
		case space.Directions:
			points[i], unit = []float64{math.Cos(t * degree), math.Sin(t * degree)}, degree
		default:
			points[i] = []float64{t}
		}
	}
	bands, err := f.post.GroupDensities(points, groups, posterior.DefaultLevel)
	if err != nil {
		return nil, err
	}
	profiles := make([]profile, len(groups))
	for j, group := range groups {
		p := profile{column: c, data: f.tally(c, group, mostBins), x: x, truth: f.truthAt(group, points), clustered: f.mixture()}
		for _, e := range bands[j] {
			p.mean, p.lower, p.upper = append(p.mean, unit*e.Mean), append(p.lower, unit*e.Lower), append(p.upper, unit*e.Upper)
		}
		for i := range p.truth {
			p.truth[i] *= unit
		}
		if sets != nil {
			p.peaks, p.notes = sets[j], sets[j].notes
		}
		profiles[j] = p
	}
	for j := range onOneScale(profiles...) {
		if p := &profiles[j]; p.cut() {
			p.notes = append(slices.Clip(p.notes), cutNote)
		}
	}
	return profiles, nil
}

// peakedProfiles returns the profiles with their groups' own peaks.
func (f *Fit) peakedProfiles(groups []int, mostBins int, small bool) ([]profile, error) {
	sets, err := f.peakSets(groups)
	if err != nil {
		return nil, err
	}
	for j := range sets {
		sets[j] = sets[j].in(small)
	}
	return f.profiles(groups, sets, mostBins)
}

// A spike, as at a boundary, is cut off at spike times the usual height, since it would flatten all the rest.
const spike, headroom = 1.8, 1.06

// highest returns the greatest height of any curve.
func (p *profile) highest() float64 { return slices.Max(slices.Concat(p.mean, p.upper, p.truth)) }

// curveTop returns a height that holds the curves, but for a spike.
func (p *profile) curveTop() float64 {
	usual := slices.Sorted(slices.Values(p.mean))[len(p.mean)*97/100]
	return headroom * min(p.highest(), spike*usual)
}

// onOneScale gives the profiles one top, which holds their curves and bars. Beside other groups, the bars of a few rows are spikes too.
func onOneScale(profiles ...profile) []profile {
	var curves, bars, highest float64
	for _, p := range profiles {
		curves, bars, highest = max(curves, p.curveTop()), max(bars, slices.Max(p.data.densities())), max(highest, p.highest())
	}
	if len(profiles) > 1 {
		bars = min(bars, curves)
	}
	for i := range profiles {
		profiles[i].top = max(curves, headroom*max(bars, min(highest, spike*bars)))
	}
	return profiles
}

const cutNote = "A narrow spike is cut off at the end of the scale."

// cut reports whether a curve or a bar passes the top.
func (p *profile) cut() bool {
	return max(p.highest(), slices.Max(p.data.densities())) > p.top
}

// band returns the outline of the band, wherever curve puts it.
func (p *profile) band(curve func(y []float64) []scene.Point) []scene.Point {
	lower := curve(p.lower)
	slices.Reverse(lower)
	return append(curve(p.upper), lower...)
}

func (p *profile) legend() []chart.Key {
	keys := []chart.Key{dataKey, curveKey}
	if p.upper != nil {
		keys = append(keys, bandKey)
	}
	keys = append(keys, p.peaks.keys()...)
	if p.truth != nil {
		keys = append(keys, truthKey)
	}
	return keys
}

// drawCurves draws the band and the curves, wherever curve puts them.
func (p *profile) drawCurves(s *scene.Scene, curve func(y []float64) []scene.Point) {
	if p.upper != nil {
		s.Paths(bandPaint, p.band(curve))
	}
	s.Line(curvePaint, curve(p.mean)...)
	if p.truth != nil {
		s.Line(truthPaint, curve(p.truth)...)
	}
}

// annotate marks the peaks wherever place puts them, and returns about so many tips along the estimate.
func (p *profile) annotate(s *scene.Scene, box scene.Box, tips int, place func(x, y float64) scene.Point) []scene.Tip {
	p.peaks.mark(s, box, func(one peak) scene.Point { return place(one.at[0], p.mean[p.summit(one)]) })
	summits := map[int][]string{}
	for _, one := range p.peaks.peaks {
		summits[p.summit(one)] = []string{one.describe()}
	}
	var all []scene.Tip
	stride, digit := max(len(p.x)/max(tips, 1), 1), slices.Max(p.mean)/100
	for i, x := range p.x {
		if i%stride == 0 || summits[i] != nil {
			all = append(all, scene.Say(place(x, p.mean[i]), append(summits[i], p.column.read(x), p.readDensity(i, digit))...))
		}
	}
	return all
}

// summit returns the index of the point of the curve that stands for a peak: the higher of the two beside it.
func (p *profile) summit(one peak) int {
	i, exact := slices.BinarySearch(p.x, one.at[0])
	if !exact && i > 0 && (i == len(p.x) || p.mean[i-1] > p.mean[i]) {
		return i - 1
	}
	return i
}

// readDensity names that at the i-th point in a tip, to the precision of digit.
func (p *profile) readDensity(i int, digit float64) string {
	return "density " + p.height(i, func(y float64) string { return chart.Number(y, digit) })
}

// height writes that of the curve at its i-th point, with any band.
func (p *profile) height(i int, write func(float64) string) string {
	if p.upper == nil {
		return write(p.mean[i])
	}
	return write(p.mean[i]) + " (" + write(p.lower[i]) + " to " + write(p.upper[i]) + ")"
}

// panel draws the profile over the axis x.
func (p *profile) panel(title string, x chart.Axis, yLabel string, height func(float64) float64) chart.Panel {
	top := p.top
	return chart.Panel{Title: title, Height: height, Top: &top, Draw: func(s *scene.Scene, box scene.Box) {
		y := chart.Axis{Label: yLabel, Hi: top}
		if p.clustered {
			y.Lo = -top * 14 / box.H // room for the strip of clusters
		}
		plane := chart.Frame(s, box, x, y)
		s.Paths(barPaint, p.data.blocks(plane, nil, p.data.densities(), 1)...)
		if p.clustered {
			zero := plane.At(x.Lo, 0).Y
			strip := chart.Plane{Box: plane.Box.Inset(0, zero-plane.Box.Y+2, 0, 1), X: x, Y: chart.Axis{Hi: 1}}
			p.data.stack(s, strip, slices.Repeat([]float64{1}, len(p.data.counts)))
			p.data.number(s, strip, p.numbered)
		}
		p.drawCurves(s, func(y []float64) []scene.Point { return plane.Curve(p.x, y) })
		s.Tips(plane.Box, scene.AlongX, p.annotate(s, plane.Box, int(plane.Box.W/7), plane.At)...)
	}}
}
