package figure

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// groupPaints are for the curves of groups. Their colours are from Paul Tol's schemes, and are not those of any cluster.
var groupPaints = []scene.Paint{
	{Colour: 0x004488}, {Colour: 0xbb5566}, {Colour: 0xddaa33}, {Colour: 0x117733},
	{Colour: 0x004488, Dashed: true}, {Colour: 0xbb5566, Dashed: true}, {Colour: 0xddaa33, Dashed: true}, {Colour: 0x117733, Dashed: true},
}

const (
	// Up to bandedGroups have their bands. Among more groups than there are paints, only that many stand out.
	bandedGroups = 4
	// overlaySample is how many simulated values make all the curves of several columns.
	overlaySample = 6_000_000
)

var unnamedPaint = scene.Paint{Colour: grey, Width: 0.7, Fade: 0.45}

// overlay draws the groups' densities on one axis for each column.
func (f *Fit) overlay() (*chart.Figure, error) {
	_, groups, notes, err := f.surveyed()
	if err != nil {
		return nil, err
	}
	figure := &chart.Figure{
		Title: "The groups on one axis", Caption: "Each line is the estimated density of one group.", Notes: append(notes, f.strayNotes()...), YLabel: "density",
	}
	paints, named := slices.Repeat([]scene.Paint{unnamedPaint}, len(groups)), len(groups)
	if named > len(groupPaints) {
		named = bandedGroups
	}
	// Like groups are together in the survey, so evenly spaced ones show the range.
	for k, paint := range groupPaints[:named] {
		i := k * (len(groups) - 1) / (named - 1)
		paint.Width = 1.8
		paints[i], figure.Legend = paint, append(figure.Legend, chart.Key{Label: f.obs.Groups[groups[i]], Paint: paint})
	}
	if named < len(groups) {
		figure.Legend = append(figure.Legend, chart.Key{Label: "other groups", Paint: unnamedPaint})
	}
	byColumn, err := f.groupCurves(figure, groups)
	if err != nil {
		return nil, err
	}
	height := chart.Shaped(0.5, 240)
	if len(byColumn) > 1 {
		height, figure.MinWidth = chart.Shaped(0.62, 165), 280
	}
	for _, curves := range byColumn {
		top := 0.0
		for _, p := range curves {
			top = max(top, p.curveTop())
		}
		if slices.ContainsFunc(curves, func(p profile) bool { return slices.Max(p.mean) > top }) && !slices.Contains(figure.Notes, cutNote) {
			figure.Notes = append(figure.Notes, cutNote)
		}
		figure.Panels = append(figure.Panels, chart.Panel{Height: height, Draw: func(s *scene.Scene, box scene.Box) {
			f.drawOverlay(s, chart.Frame(s, box, curves[0].column.Axis, chart.Axis{Hi: top}), curves, groups, paints)
		}})
	}
	return figure, nil
}

// groupCurves returns each group's density of each column that is shown, and says so in the figure.
func (f *Fit) groupCurves(figure *chart.Figure, groups []int) ([][]profile, error) {
	if f.obs.Dimension() == 1 {
		curves, err := f.profiles(groups, nil, 1)
		if len(groups) <= bandedGroups {
			figure.Caption += " Its band holds the true density at each point with 95% probability."
			return [][]profile{curves}, err
		}
		for i := range curves {
			curves[i].lower, curves[i].upper = nil, nil
		}
		return [][]profile{curves}, err
	}
	columns, notes := f.shownColumns(f.limit(briefMeans, mostMeans))
	figure.Notes = slices.Concat(figure.Notes, notes, f.scaleNotes())
	byColumn := make([][]profile, len(columns))
	for _, group := range groups {
		sample, err := f.post.SimulateGroup(group, min(200_000, max(20_000, overlaySample/len(f.columns)/len(groups))), seed)
		if err != nil {
			return nil, err
		}
		sample = f.shown(sample, nil)
		for i, c := range columns {
			values := sample[c.index]
			byColumn[i] = append(byColumn[i], profile{column: c, x: midpoints(c.Axis, smoothCells), mean: smooth(c.Axis, values)})
		}
	}
	return byColumn, nil
}

func (f *Fit) drawOverlay(s *scene.Scene, plane chart.Plane, curves []profile, groups []int, paints []scene.Paint) {
	const mostTips = 600
	for i, p := range curves {
		if p.upper != nil {
			s.Paths(scene.Paint{Colour: paints[i].Colour, Fade: 0.82}, p.band(func(y []float64) []scene.Point { return plane.Curve(p.x, y) }))
		}
		var tips []scene.Tip
		digit := plane.Y.Hi / 100
		for at := 0; at < len(p.x); at += max(len(p.x)*len(curves)/mostTips, 4) {
			tips = append(tips, scene.Say(plane.At(p.x[at], p.mean[at]), f.obs.Groups[groups[i]], p.column.read(p.x[at]), p.readDensity(at, digit)))
		}
		s.Tips(plane.Box, scene.Nearest, tips...)
	}
	for _, named := range []bool{false, true} {
		for i, p := range curves {
			if named == (paints[i] != unnamedPaint) {
				s.Line(paints[i], plane.Curve(p.x, p.mean)...)
			}
		}
	}
}
