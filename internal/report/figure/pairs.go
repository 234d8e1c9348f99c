package figure

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// The most columns of a pairs plot, when brief and otherwise.
const (
	briefPairs = 4
	mostPairs  = 6
)

// pairs draws each pair of columns, with a histogram of each on the diagonal.
func (f *Fit) pairs(groups []int, small bool) ([]*chart.Figure, error) {
	limit := f.limit(briefPairs, mostPairs)
	if small || len(groups) > briefGroups {
		limit = 2
	}
	columns, notes := f.shownColumns(limit)
	switch {
	case small && len(columns) != 2:
		return nil, input.Errorf("each panel shows two columns: name two, not %d", len(columns))
	case len(columns) < 2:
		return nil, input.Errorf("a pairs plot needs at least two columns")
	}
	sets, err := f.peakSets(groups)
	if err != nil {
		return nil, err
	}
	return each(groups, func(group int) (*chart.Figure, error) {
		c, peaks := f.cloud(group, len(groups), 2000), sets[slices.Index(groups, group)].in(small)
		figure := &chart.Figure{
			Title:   "Each pair of columns",
			Caption: "Each dot is a row, in the colour of its cluster. On the diagonal are histograms of the columns." + peaks.caption(),
			Legend:  append(peaks.keys(), f.clusterKeys()...), Notes: slices.Concat(notes, c.notes, peaks.notes, f.scaleNotes()),
		}
		panel := chart.Panel{Title: f.groupTitle(group), Height: chart.Shaped(0.92, 340)}
		if small {
			figure.Caption = "Each dot is a row, in the colour of its cluster."
			figure.XLabel, figure.YLabel = columns[0].Label, columns[1].Label
			panel.Height, panel.Draw = chart.Shaped(0.9, 0), func(s *scene.Scene, box scene.Box) {
				c.scatter(s, chart.Frame(s, box, columns[0].bare(), columns[1].bare()), peaks, columns[0], columns[1])
			}
		} else {
			panel.Draw, figure.LeastWidth = f.pairGrid(group, c, peaks, columns), 64+68*float64(len(columns))
		}
		figure.Panels = []chart.Panel{panel}
		return figure, nil
	})
}

// scatter draws the dots and the peaks in two columns. Letters and numbers would hide too much of a narrow panel.
func (c cloud) scatter(s *scene.Scene, p chart.Plane, peaks peakSet, x, y column) {
	const labelled = 90
	dots := c.places(func(row int32) scene.Point { return p.At(x.values[row], y.values[row]) })
	place := func(one peak) scene.Point { return p.At(one.at[x.index], one.at[y.index]) }
	c.draw(s, p.Box, dots, x, y)
	peaks.in(p.Box.W < labelled).mark(s, p.Box, place)
	if peaks.tips(s, p.Box, place, x, y); p.Box.W >= labelled {
		c.number(s, p.Box, dots)
	}
}

func (f *Fit) pairGrid(group int, c cloud, peaks peakSet, columns []column) func(*scene.Scene, scene.Box) {
	const gap = 12
	n := float64(len(columns))
	var tallies []tally
	for _, column := range columns {
		tallies = append(tallies, f.tally(column, group, 24))
	}
	return func(s *scene.Scene, box scene.Box) {
		height := (box.H-20-2*chart.LineHeight+gap)/n - gap
		left := 0.0
		for _, y := range columns[1:] {
			left = max(left, y.TickWidth(height)+2*chart.LineHeight-4)
		}
		width := (box.W-left-6+gap)/n - gap
		for i, y := range columns {
			for j, x := range columns[:i+1] {
				cell := scene.Box{X: box.X + left + float64(j)*(width+gap), Y: box.Y + float64(i)*(height+gap), W: width, H: height}
				p := chart.Plane{Box: cell, X: x.bare(), Y: y.bare()}
				s.Paths(scene.Paint{Colour: 0xf6f7f9}, scene.Rect(p.At(x.Lo, y.Lo), p.At(x.Hi, y.Hi)))
				if i == len(columns)-1 {
					p.Below(s, cell.Inset(-4, 0, -7, 0))
					for l, line := range chart.LabelFont.TwoLines(x.Label, width+gap-3) {
						s.Text(chart.LabelFont.From(scene.Middle), scene.At(cell.X+width/2, cell.Y+height+30+13*float64(l)), line)
					}
				}
				if j == 0 && i > 0 {
					p.Beside(s, box.X)
					for l, line := range chart.LabelFont.TwoLines(y.Label, height+gap-3) {
						chart.SideLabel(s, scene.At(box.X+6+13*float64(l), cell.Y+height/2), height+gap, line)
					}
				}
				if i == j {
					heights := tallies[i].densities()
					p.Y = chart.Axis{Hi: 1.08 * slices.Max(heights)}
					tallies[i].stack(s, p, heights)
					s.Tips(cell, scene.AlongX, tallies[i].tips(p, x)...)
				} else {
					c.scatter(s, p, peaks, x, y)
				}
			}
		}
	}
}
