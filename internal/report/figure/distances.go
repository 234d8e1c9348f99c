package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// distanceShades colour distances in equal steps from 0 to 1.
var distanceShades = []scene.Colour{0xf4f7fb, 0xdce7f3, 0xc0d5ea, 0x9fc0df, 0x7aa7d2, 0x588cc1, 0x3c71ac, 0x285792, 0x193f74, 0x0d2852}

// The sides of a cell: the largest, and the least that has room for a number or for a name.
const widestCell, numberedCell, namedCell = 56, 30, 11

// distances draws the distance between each two groups, with like groups together.
func (f *Fit) distances() (*chart.Figure, error) {
	survey, groups, notes, err := f.surveyed()
	if err != nil {
		return nil, err
	}
	figure := &chart.Figure{
		Title: "Distances between the groups",
		Caption: "A distance is the share of one group's distribution that would have to move to match the other's: 0 if they are the same, " +
			"and 1 if they do not overlap. Like groups are listed together, so a pale block is a set of similar groups.",
		Notes: notes,
	}
	for shade := 0; shade < len(distanceShades); shade += 3 {
		step := 1 / float64(len(distanceShades))
		label := fmt.Sprintf("%.1f to %.1f", step*float64(shade), step*float64(shade+1))
		figure.Legend = append(figure.Legend, chart.Key{Label: label, Paint: scene.Paint{Colour: distanceShades[shade]}})
	}
	// layout returns the room for the names, and the side of a cell.
	layout := func(width float64) (names, side float64) {
		names = f.nameWidth(chart.TickFont, groups, scene.Box{W: 0.7 * width})
		return names, min((width-chart.Slack*names-8)/float64(len(groups)), widestCell)
	}
	figure.Panels = []chart.Panel{{
		Height: func(width float64) float64 {
			names, side := layout(width)
			return side*float64(len(groups)) + chart.Slack*names + 8
		},
		Draw: func(s *scene.Scene, box scene.Box) {
			names, side := layout(box.W)
			corner := scene.At(box.X+chart.Slack*names+8, box.Y)
			f.drawDistances(s, corner, side, survey, groups)
			// Where cells are too small for every name, some are passed over.
			turned := chart.TickFont.From(scene.End)
			turned.Turned = true
			for i := 0; i < len(groups); i += int(math.Ceil(namedCell / side)) {
				name, along := chart.TickFont.Fit(f.obs.Groups[groups[i]], names), side*(float64(i)+0.5)
				s.Text(chart.TickFont.From(scene.End), corner.Plus(-6, along), name)
				s.Text(turned, corner.Plus(along, side*float64(len(groups))+6), name)
			}
		},
	}}
	return figure, nil
}

func (f *Fit) drawDistances(s *scene.Scene, corner scene.Point, side float64, survey *findings.Survey, groups []int) {
	cells, n := make([][][]scene.Point, len(distanceShades)), float64(len(groups))
	places := make([]int, len(groups)) // in the survey
	for i, group := range groups {
		places[i] = slices.Index(survey.Groups, group)
	}
	var numbers []func()
	for row, i := range places {
		var tips []scene.Tip
		for column, j := range places {
			e, at := survey.Between[i][j], corner.Plus(side*float64(column), side*float64(row))
			shade := min(int(e.Mean*float64(len(distanceShades))), len(distanceShades)-1)
			font, middle := chart.TickFont.From(scene.Middle), at.Plus(side/2, side/2)
			if cells[shade] = append(cells[shade], scene.Rect(at, at.Plus(side, side))); i == j {
				tips = append(tips, scene.Say(middle, f.fit.Quoted(groups[row])+" with itself"))
				continue
			}
			if font.Colour = chart.Ink; 2*shade >= len(distanceShades) {
				font.Colour = chart.White
			}
			if side >= numberedCell {
				numbers = append(numbers, func() { s.Text(font, middle, fmt.Sprintf("%.2f", e.Mean)) })
			}
			tips = append(tips, scene.Say(middle, f.fit.Quoted(groups[row])+" and", f.fit.Quoted(groups[column]), fmt.Sprintf("distance %.2f (%.2f to %.2f)", e.Mean, e.Lower, e.Upper)))
		}
		s.Tips(scene.Box{X: corner.X, Y: corner.Y + side*float64(row), W: side * n, H: side}, scene.AlongX, tips...)
	}
	for shade, rects := range cells {
		s.Paths(scene.Paint{Colour: distanceShades[shade]}, rects...)
	}
	for _, write := range numbers {
		write()
	}
}
