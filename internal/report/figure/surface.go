package figure

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

var (
	regionPaint  = scene.Paint{Colour: bandPaint.Colour, Fade: 0.9}
	contourPaint = scene.Paint{Colour: chart.Ink, Width: 0.9, Fade: 0.2}
)

// pointAt maps the unit square onto the part of a two-dimensional space that figures
// show. size is the measure of a small cell there, up to a constant.
func (f *Fit) pointAt(u, v float64) (point []float64, size float64) {
	switch f.obs.Kind {
	case space.Parts:
		return []float64{u, (1 - u) * v, (1 - u) * (1 - v)}, 1 - u
	case space.Directions:
		return unitVector(u*math.Pi/2, v*math.Pi/2), math.Sin(u * math.Pi / 2)
	}
	return []float64{f.columns[0].At(u), f.columns[1].At(v)}, 1
}

// unitVector returns the direction that has two spherical angles.
func unitVector(theta, phi float64) []float64 {
	return []float64{math.Cos(theta), math.Sin(theta) * math.Cos(phi), math.Sin(theta) * math.Sin(phi)}
}

func reliefOf(field chart.Field, sizes []float64) relief {
	r := make(relief, len(shares))
	for i, share := range shares {
		r[i] = field.Contours(field.Level(sizes, share))
	}
	return r
}

// reliefs returns the contours of each group's density, and of the truth if there is one to show.
func (f *Fit) reliefs(groups []int) (estimates []relief, truth relief, err error) {
	n := 110
	if len(groups) > 1 {
		n = 64
	}
	var points [][]float64
	var sizes []float64
	for _, u := range midpoints(chart.Axis{Hi: 1}, n) {
		for _, v := range midpoints(chart.Axis{Hi: 1}, n) {
			point, size := f.pointAt(u, v)
			points, sizes = append(points, point), append(sizes, size)
		}
	}
	densities, err := f.post.GroupDensities(points, groups, posterior.DefaultLevel)
	if err != nil {
		return nil, nil, err
	}
	for _, density := range densities {
		field := chart.Field{N: n, Values: make([]float64, len(density))}
		for i, e := range density {
			field.Values[i] = e.Mean
		}
		estimates = append(estimates, reliefOf(field, sizes))
	}
	if values := f.truthAt(groups[0], points); values != nil {
		truth = reliefOf(chart.Field{N: n, Values: values}, sizes)
	}
	return estimates, truth, nil
}

// surfaces returns the view of contours over the data in a projection.
func surfaces(project func(f *Fit) projection) view {
	return func(f *Fit, groups []int, small bool) ([]*chart.Figure, error) {
		estimates, truth, err := f.reliefs(groups)
		if err != nil {
			return nil, err
		}
		sets, err := f.peakSets(groups)
		if err != nil {
			return nil, err
		}
		p := project(f)
		var figures []*chart.Figure
		for j, group := range groups {
			figure := surface{f.cloud(group, len(groups), 4000), estimates[j], truth, sets[j].in(small)}.figure(p, small)
			figure.Panels[0].Title = f.groupTitle(group)
			figures = append(figures, figure)
		}
		return figures, nil
	}
}

// A surface is one group's data and density in two dimensions.
type surface struct {
	cloud
	estimate, truth relief
	peaks           peakSet
}

func (u surface) figure(p projection, small bool) *chart.Figure {
	f := u.fit
	figure := &chart.Figure{
		Title: "Density of " + words.List(f.obs.Columns, listed) + p.where,
		Caption: "Each dot is a row. From the inside out, the contours enclose the densest 25%, 50%, 75% and 95% " +
			"of the estimated distribution." + p.reading + u.peaks.caption(),
		Legend: append(levelKeys(regionPaint, len(shares)), u.peaks.keys()...),
		Notes:  slices.Concat(u.notes, u.peaks.notes), MaxWidth: 600,
	}
	if u.truth != nil {
		figure.Legend = append(figure.Legend, truthKey)
	}
	if figure.Legend = append(figure.Legend, f.clusterKeys()...); !f.mixture() {
		figure.Legend = append(figure.Legend, chart.Key{Label: "data", Paint: scene.Paint{Colour: ClusterColour(1)}, Mark: dot})
	}
	if small {
		figure.XLabel, figure.YLabel = p.xLabel, p.yLabel
	}
	figure.Panels = []chart.Panel{{Height: chart.Shaped(0.9, 0), Draw: func(s *scene.Scene, box scene.Box) {
		u.drawIn(s, box, p.frame(s, box, small), small)
	}}}
	return figure
}

func (u surface) drawIn(s *scene.Scene, box scene.Box, place placing, small bool) {
	f := u.fit
	onPage := func(a, b float64) scene.Point {
		point, _ := f.pointAt(a, b)
		return place(point)
	}
	point := make([]float64, len(f.columns))
	dots := u.places(func(row int32) scene.Point {
		for c := range point {
			point[c] = f.columns[c].values[row]
		}
		return place(point)
	})
	line, dashed := contourPaint, truthPaint
	if dashed.Width = 1.1; small {
		line.Width, line.Fade = 0.6, 0.4
	}
	contours, placePeak := u.estimate.placed(onPage), func(p peak) scene.Point { return place(p.at) }
	contours.draw(s, regionPaint)
	u.draw(s, box, dots, f.columns...)
	contours.draw(s, line)
	u.truth.placed(onPage).draw(s, dashed)
	u.peaks.mark(s, box, placePeak)
	u.peaks.tips(s, box, placePeak, f.columns...)
	if !small {
		u.number(s, box, dots)
		contours.label(s, box, dots)
	}
}
