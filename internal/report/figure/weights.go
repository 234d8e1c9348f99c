package figure

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

var intervalPaint = scene.Paint{Colour: chart.Ink, Width: 1.2}

var intervalKey = chart.Key{Label: "95% interval", Paint: intervalPaint}

// A bar is one cell of the weight table.
type bar struct {
	posterior.Estimate
	colour scene.Colour
	name   string
}

// draw draws the bar in a track that runs from 0 to full, and returns its tip.
func (b bar) draw(s *scene.Scene, track scene.Box, full float64) scene.Tip {
	p := chart.Plane{Box: track, X: chart.Axis{Hi: full}, Y: chart.Axis{Hi: 1}}
	s.Paths(scene.Paint{Colour: 0xf0f2f5}, scene.Rect(p.At(0, 0), p.At(full, 1)))
	s.Paths(scene.Paint{Colour: b.colour, Fade: 0.15}, scene.Rect(p.At(0, 0), p.At(b.Mean, 1)))
	text := "weight " + words.Fixed(b.Mean, 2)
	if b.Upper > b.Lower {
		s.Line(intervalPaint, p.At(b.Lower, 0.5), p.At(b.Upper, 0.5))
		text += fmt.Sprintf(" (%.2f to %.2f)", b.Lower, b.Upper)
	}
	return scene.Say(p.At(full/2, 0.5), b.name, text)
}

// bars returns a group's bars for the first n clusters, and one for all the rest.
func bars(g posterior.GroupWeights, n int) []bar {
	prefix := ""
	if g.Group != "" {
		prefix = g.Group + ", "
	}
	rest := bar{g.Other.Estimate, grey, prefix + "other clusters"}
	var all []bar
	for k, weight := range g.Clusters {
		if k < n {
			all = append(all, bar{weight.Estimate, ClusterColour(k + 1), prefix + "cluster " + strconv.Itoa(k+1)})
		} else {
			// The ends of intervals do not add up, so a sum has none.
			rest.Estimate = posterior.Estimate{Mean: rest.Mean + weight.Mean}
		}
	}
	return append(all, rest)
}

// barName returns the heading of bar k of n.
func barName(k, n int, prefix string) string {
	if k == n-1 {
		return "other"
	}
	return prefix + strconv.Itoa(k+1)
}

const weightRow = 20

// weights draws each cluster's share of each group.
func (f *Fit) weights() (*chart.Figure, error) {
	table, err := f.partition.Weights(posterior.DefaultLevel)
	if err != nil {
		return nil, err
	}
	figure := &chart.Figure{Legend: []chart.Key{{Label: "weight", Paint: scene.Paint{Colour: grey}}, intervalKey}}
	if f.obs.Groups == nil {
		figure.Title = "Weight of each cluster"
		figure.Caption = `The share of the population that each cluster makes up. "Other" covers the clusters that are not listed, and components that belong to none.`
		figure.Panels = []chart.Panel{weightList(bars(table[0], f.limit(20, 100)))}
		return figure, nil
	}
	groups, notes := f.fit.LargestGroups(f.limit(briefGroups, mostGroups))
	figure.Title = "Weight of each cluster in each " + f.obs.GroupColumn
	figure.Caption = `Each row shares one group among the clusters. "Other" covers the clusters that are not listed, and components that belong to none.`
	figure.Notes = append([]string{"Each grey track runs from 0 to 1."}, notes...)
	figure.Panels = []chart.Panel{{
		Height: func(float64) float64 { return 2*chart.LineHeight + weightRow*float64(len(groups)) },
		Draw:   func(s *scene.Scene, box scene.Box) { f.drawWeightTable(s, box, table, groups) },
	}}
	return figure, nil
}

// weightList draws one group's bars, one under another.
func weightList(all []bar) chart.Panel {
	full := 0.0
	for _, b := range all {
		full = max(full, 1.05*b.Mean, 1.05*b.Upper)
	}
	height := weightRow * float64(len(all))
	return chart.Panel{Height: func(float64) float64 { return height + 38 }, Draw: func(s *scene.Scene, box scene.Box) {
		p := chart.Plane{Box: box.Inset(70, 0, 14, 38), X: chart.Axis{Label: "weight", Hi: min(full, 1)}, Y: chart.Axis{Hi: 1}}
		for k, b := range all {
			track := scene.Box{X: p.Box.X, Y: box.Y + weightRow*float64(k), W: p.Box.W, H: weightRow - 5}
			s.Text(chart.LabelFont.From(scene.End), scene.At(track.X-6, track.Y+track.H/2), barName(k, len(all), "cluster "))
			s.Tips(track, scene.AlongX, b.draw(s, track, p.X.Hi))
		}
		p.Below(s, box)
	}}
}

func (f *Fit) drawWeightTable(s *scene.Scene, box scene.Box, table []posterior.GroupWeights, groups []int) {
	const narrowest, numbered, gap = 30, 105, 5
	names := chart.TitleFont.Width(f.obs.GroupColumn)
	for _, group := range groups {
		names = max(names, chart.LabelFont.Width(f.obs.Groups[group]))
	}
	names = min(names, 0.28*box.W)
	left := box.X + chart.Slack*names + 8
	room := box.X + box.W - left + gap
	shown := min(len(f.partition.Clusters), max(int(room/(narrowest+gap))-1, 1))
	// Clusters are in order of size, so the fleeting ones at the end are of least interest.
	for shown > 1 && f.partition.Clusters[shown-1].Transient && slices.ContainsFunc(f.partition.Clusters, stable) {
		shown--
	}
	width := room/float64(shown+1) - gap
	top := box.Y + 2*chart.LineHeight
	s.Text(chart.TitleFont.From(scene.End), scene.At(left-8, top-10), chart.TitleFont.Fit(f.obs.GroupColumn, names))
	s.Text(chart.TickFont, scene.At(left, top-26), "cluster")
	for k := range shown + 1 {
		s.Text(chart.TitleFont, scene.At(left+float64(k)*(width+gap), top-10), barName(k, shown+1, ""))
	}
	for i, group := range groups {
		var tips []scene.Tip
		y := top + weightRow*float64(i)
		s.Text(chart.LabelFont.From(scene.End), scene.At(left-8, y+7.5), chart.LabelFont.Fit(f.obs.Groups[group], names))
		for k, b := range bars(table[group], shown) {
			track := scene.Box{X: left + float64(k)*(width+gap), Y: y, W: width, H: weightRow - 5}
			if width >= numbered {
				s.Text(chart.TickFont, scene.At(track.X, y+7.5), words.Fixed(b.Mean, 2))
				track = track.Inset(26, 0, 6, 0)
			}
			tips = append(tips, b.draw(s, track, 1))
		}
		s.Tips(scene.Box{X: left, Y: y, W: room, H: weightRow}, scene.AlongX, tips...)
	}
}

func stable(c posterior.Cluster) bool { return !c.Transient }
