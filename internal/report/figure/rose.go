package figure

import (
	"math"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
)

// roses draws circular and axial data as a compass does: clockwise from the top.
func (f *Fit) roses(groups []int, small bool) ([]*chart.Figure, error) {
	mostBins := 48
	if f.obs.Kind == space.Axial {
		mostBins /= 2
	}
	profiles, err := f.peakedProfiles(groups, mostBins, small)
	if err != nil {
		return nil, err
	}
	var figures []*chart.Figure
	for j, p := range profiles {
		figure := &chart.Figure{
			Title: "Directions of " + p.column.name,
			Caption: "The area of each petal is in proportion to its number of observations. " +
				"The line is the estimated density on the same scale, with its 95% band." + p.peaks.caption(),
			Legend: p.legend(), Notes: p.notes, XLabel: p.column.Label, MaxWidth: 480,
		}
		if f.obs.Kind == space.Axial {
			figure.Caption += " An axis points both ways, so each half repeats the other."
		}
		top := p.top
		figure.Panels = []chart.Panel{{
			Title: f.groupTitle(groups[j]), Height: chart.Shaped(0.92, 0), Top: &top,
			Draw: func(s *scene.Scene, box scene.Box) { f.drawRose(s, box, &p, top, small) },
		}}
		figures = append(figures, figure)
	}
	return figures, nil
}

// A compass maps angles and densities to the page, so that area is probability.
type compass struct {
	centre scene.Point
	// radius is the distance of the density top, and turn is the full circle.
	radius, top, turn float64
}

func (c compass) at(angle, density float64) scene.Point {
	return c.polar(angle, c.radius*math.Sqrt(min(density/c.top, 1)))
}

func (c compass) polar(angle, distance float64) scene.Point {
	sin, cos := math.Sincos(2 * math.Pi * angle / c.turn)
	return c.centre.Plus(distance*sin, -distance*cos)
}

func (c compass) arc(from, to, density float64) []scene.Point {
	steps := int(math.Ceil(90 * (to - from) / c.turn))
	points := make([]scene.Point, steps+1)
	for i := range points {
		points[i] = c.at(from+(to-from)*float64(i)/float64(steps), density)
	}
	return points
}

func (f *Fit) drawRose(s *scene.Scene, box scene.Box, p *profile, top float64, small bool) {
	c := compass{scene.At(box.X+box.W/2, box.Y+box.H/2), min(box.W/2-30, box.H/2-18), top, 4 * f.obs.RightAngle()}
	shifts := []float64{0}
	if f.obs.Kind == space.Axial {
		shifts = append(shifts, c.turn/2)
	}
	c.drawDial(s, spokes(&f.obs.Space), small)
	var petals [][]scene.Point
	for i, density := range p.data.densities() {
		for _, shift := range shifts {
			if density > 0 {
				petals = append(petals, append(c.arc(p.data.edges[i]+shift, p.data.edges[i+1]+shift, density), c.centre))
			}
		}
	}
	s.Paths(barPaint, petals...)
	s.Paths(scene.Paint{Colour: chart.White, Width: 0.6}, petals...)
	loop := func(density []float64) []scene.Point {
		var points []scene.Point
		for _, shift := range shifts {
			for i, x := range p.x {
				points = append(points, c.at(x+shift, density[i]))
			}
		}
		return append(points, points[0])
	}
	p.drawCurves(s, loop)
	var tips []scene.Tip
	for _, shift := range shifts {
		tips = append(tips, p.annotate(s, box, int(c.radius/2), func(angle, density float64) scene.Point { return c.at(angle+shift, density) })...)
	}
	s.Tips(box, scene.Nearest, tips...)
	if !small {
		s.Text(chart.TickFont, scene.At(box.X, box.Y+box.H-chart.LineHeight), "rim: density")
		s.Text(chart.TickFont, scene.At(box.X, box.Y+box.H-4), words.Figure(top))
	}
}

// spokes returns the labels of evenly spaced directions, from the top.
func spokes(s *space.Space) []string {
	if s.Unit == space.Radians {
		return []string{"0", "π/4", "π/2", "3π/4", "π", "5π/4", "3π/2", "7π/4"}
	}
	turn, count, suffix := 4*s.RightAngle(), 8, ""
	switch {
	case s.Unit == space.Degrees:
		suffix = "°"
	case turn <= 12 && turn >= 4 && turn == math.Trunc(turn):
		count = int(turn) // months, or days of the week
	}
	labels, digit := make([]string, count), math.Pow10(int(math.Floor(math.Log10(turn)))-3)
	for i := range labels {
		labels[i] = strconv.FormatFloat(math.Round(turn*float64(i)/float64(count)/digit)*digit, 'g', 6, 64) + suffix
	}
	return labels
}

// drawDial draws the rim, rings at a quarter and a half of its density, and labelled spokes.
func (c compass) drawDial(s *scene.Scene, labels []string, small bool) {
	s.Paths(chart.GridLine, c.arc(0, c.turn, c.top/4), c.arc(0, c.turn, c.top/2))
	s.Paths(chart.AxisLine, c.arc(0, c.turn, c.top))
	for i, label := range labels {
		if small && i%2 == 1 {
			continue
		}
		share := float64(i) / float64(len(labels))
		s.Line(chart.GridLine, c.centre, c.polar(share*c.turn, c.radius))
		across := math.Abs(math.Sin(2 * math.Pi * share))
		s.Text(chart.TickFont.From(scene.Middle), c.polar(share*c.turn, c.radius+9+across*(chart.TickFont.Width(label)/2-4)), label)
	}
}
