package figure

import (
	"fmt"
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
	peaks                        []peak
	// clustered tells whether to show the clusters of each bin's rows.
	clustered bool
	notes     []string
	// top is where the scale of densities ends.
	top float64
}

// A peak is a mode in a column's coordinate.
type peak struct{ x, density float64 }

// profiles returns the exact density, with its band, of each group of a fit that has one dimension.
func (f *Fit) profiles(groups []int, mostBins int) ([]profile, error) {
	c, cells := f.columns[0], 480
	if len(groups) > 1 {
		cells = 180
	}
	// With the modes among the points, no narrow peak slips between two.
	x := midpoints(c.Axis, cells)
	modes, notes := f.modes(groups[0])
	for _, mode := range modes {
		if at := f.shownPoint(mode.At)[0]; !mode.Boundary && at > c.Lo && at < c.Hi {
			x = append(x, at)
		}
	}
	slices.Sort(x)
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
		for _, mode := range modes {
			at := f.shownPoint(mode.At)[0]
			nearest, _ := slices.BinarySearch(x, at)
			p.peaks = append(p.peaks, peak{at, p.mean[min(nearest, len(x)-1)]})
		}
		p.notes = notes
		profiles[j] = p
	}
	for j := range onOneScale(profiles...) {
		if p := &profiles[j]; p.cut() {
			p.notes = append(slices.Clip(notes), cutNote)
		}
	}
	return profiles, nil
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
	if p.peaks != nil {
		keys = append(keys, modeKey)
	}
	if p.truth != nil {
		keys = append(keys, truthKey)
	}
	return keys
}

// drawCurves draws the band, the curves and the peaks wherever place puts them, and
// returns tips along the estimate.
func (p *profile) drawCurves(s *scene.Scene, tips int, curve func(y []float64) []scene.Point, place func(x, y float64) scene.Point) []scene.Tip {
	if p.upper != nil {
		s.Paths(bandPaint, p.band(curve))
	}
	s.Line(curvePaint, curve(p.mean)...)
	if p.truth != nil {
		s.Line(truthPaint, curve(p.truth)...)
	}
	for _, peak := range p.peaks {
		diamond(s, inkPaint, place(peak.x, peak.density))
	}
	var all []scene.Tip
	digit := slices.Max(p.mean) / 100
	for i := 0; i < len(p.x); i += max(len(p.x)/max(tips, 1), 1) {
		text := fmt.Sprintf("%s %s\ndensity %s", p.column.name, p.column.write(p.x[i]), chart.Number(p.mean[i], digit))
		if p.upper != nil {
			text += fmt.Sprintf(" (%s to %s)", chart.Number(p.lower[i], digit), chart.Number(p.upper[i], digit))
		}
		all = append(all, scene.Tip{At: place(p.x[i], p.mean[i]), Text: text})
	}
	return all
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
		}
		curve := func(y []float64) []scene.Point { return plane.Curve(p.x, y) }
		s.Tips(plane.Box, true, p.drawCurves(s, int(plane.Box.W/7), curve, plane.At))
	}}
}

const stripCaption = " The coloured strip shows to which clusters each bar's rows belong."

// densities draws histograms with the density.
func (f *Fit) densities(groups []int, small bool) ([]*chart.Figure, error) {
	if f.obs.Dimension() > 1 {
		return each(groups, f.marginals)
	}
	mostBins := 72
	if small && len(groups) > 1 {
		mostBins = 24
	}
	profiles, err := f.profiles(groups, mostBins)
	if err != nil {
		return nil, err
	}
	var figures []*chart.Figure
	for j, p := range profiles {
		figure := &chart.Figure{
			Title:   "Density of " + p.column.name,
			Caption: "The bars are the data. The line is the estimated density, and at each point the band holds the true density with 95% probability.",
			Legend:  append(p.legend(), f.clusterKeys()...), Notes: p.notes,
		}
		if p.clustered {
			figure.Caption += stripCaption
		}
		panel := p.panel(f.groupTitle(groups[j]), p.column.Axis, "density", chart.Shaped(0.55, 260))
		if small {
			panel = p.panel(panel.Title, p.column.bare(), "", chart.Shaped(0.72, 100))
			figure.XLabel, figure.YLabel = p.column.Label, "density"
		}
		figure.Panels = []chart.Panel{panel}
		figures = append(figures, figure)
	}
	return figures, nil
}

// each makes a figure for each group.
func each(groups []int, build func(group int) (*chart.Figure, error)) (figures []*chart.Figure, err error) {
	figures = make([]*chart.Figure, len(groups))
	for j, group := range groups {
		if figures[j], err = build(group); err != nil {
			return nil, err
		}
	}
	return figures, nil
}

// The most columns that get a panel each, when brief and otherwise.
const (
	briefPanels = 15
	mostPanels  = 60
)

// marginals draws each column on its own. No formula gives these densities for every
// kernel, so they come from a large sample of the predictive.
func (f *Fit) marginals(group int) (*chart.Figure, error) {
	n := min(200_000, 4_000_000/len(f.columns))
	sample, err := f.post.SimulateGroup(group, n, seed)
	if err != nil {
		return nil, err
	}
	sample = f.shown(sample, nil)
	var truth [][]float64
	if f.Truth != nil && group == posterior.Pooled {
		truth = f.shown(f.Truth.Draw(n, seed).Values, nil)
	}
	columns, notes := f.shownColumns(f.limit(briefPanels, mostPanels))
	figure := &chart.Figure{
		Title: "Density of each column", Caption: "The bars are the data, and the line is the estimated density of that column on its own.",
		Notes: append(notes, f.scaleNotes()...), MinWidth: 210, YLabel: "density",
	}
	if f.mixture() {
		figure.Caption += stripCaption
	}
	if group != posterior.Pooled {
		figure.Notes = append(figure.Notes, f.obs.GroupColumn+": "+f.groupTitle(group)+".")
	}
	for _, c := range columns {
		i := slices.Index(f.obs.Columns, c.name)
		p := profile{column: c, data: f.tally(c, group, 36), x: midpoints(c.Axis, smoothCells), mean: smooth(c.Axis, sample[i]), clustered: f.mixture()}
		if truth != nil {
			p.truth = smooth(c.Axis, truth[i])
		}
		if p = onOneScale(p)[0]; p.cut() && !slices.Contains(figure.Notes, cutNote) {
			figure.Notes = append(figure.Notes, cutNote)
		}
		figure.Legend = append(p.legend(), f.clusterKeys()...)
		figure.Panels = append(figure.Panels, p.panel("", c.Axis, "", chart.Shaped(0.62, 165)))
	}
	return figure, nil
}

// scaleNotes explains log scales, where there are any.
func (f *Fit) scaleNotes() []string {
	if !f.logarithmic() {
		return nil
	}
	note := "Shares are on log scales."
	if f.obs.Boundary > 0 {
		note += " A zero is drawn at a quarter of its rounding step."
	}
	return []string{note}
}

const smoothCells = 120

// smooth returns the density of a large sample at the midpoints of smoothCells cells.
func smooth(a chart.Axis, sample []float64) []float64 {
	density, weight := make([]float64, smoothCells), smoothCells/(a.Hi-a.Lo)/float64(len(sample))
	for _, x := range sample {
		if share := a.Share(x); share >= 0 && share < 1 {
			density[int(share*smoothCells)] += weight
		}
	}
	// Two passes of a three-point filter take out the noise of simulation, and blur by one cell.
	for range 2 {
		rough := slices.Clone(density)
		for i := range rough {
			density[i] = (rough[max(i-1, 0)] + 2*rough[i] + rough[min(i+1, smoothCells-1)]) / 4
		}
	}
	return density
}
