package figure

import (
	"math"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A placing puts a point, in the coordinates of the fit's columns, on the page.
type placing func(point []float64) scene.Point

// A projection is a way to flatten a space of two dimensions.
type projection struct {
	// where ends the figure's title, and reading its caption.
	where, reading string
	// xLabel and yLabel name the axes of small panels, which leave them out.
	xLabel, yLabel string
	// frame draws the outline, grid and labels in box.
	frame func(s *scene.Scene, box scene.Box, small bool) placing
}

// flat shows two columns, or a direction's two spherical angles, on rectangular axes.
func flat(f *Fit) projection {
	x, y := f.columns[0].Axis, f.columns[1].Axis
	coordinates := func(point []float64) (float64, float64) { return point[0], point[1] }
	if names := f.obs.Columns; f.obs.Kind == space.Directions {
		x = chart.Axis{Label: "angle from " + names[0] + " (degrees)", Hi: 90, Scale: chart.Degrees}
		y = chart.Axis{Label: "angle from " + names[1] + " to " + names[2] + " (degrees)", Hi: 90, Scale: chart.Degrees}
		coordinates = func(p []float64) (float64, float64) {
			return math.Atan2(math.Hypot(p[1], p[2]), p[0]) / degree, math.Atan2(p[2], p[1]) / degree
		}
	}
	return projection{xLabel: x.Label, yLabel: y.Label, frame: func(s *scene.Scene, box scene.Box, small bool) placing {
		x, y := x, y
		if small {
			x.Label, y.Label = "", ""
		}
		plane := chart.Frame(s, box, x, y)
		return func(point []float64) scene.Point { return plane.At(coordinates(point)) }
	}}
}

// ternary shows three parts in a triangle: the first at the top, then anticlockwise.
func ternary(f *Fit) projection {
	frame := func(s *scene.Scene, box scene.Box, small bool) placing {
		side := min(box.W-40, (box.H-56)/math.Sin(math.Pi/3))
		if small {
			side = min(box.W-8, (box.H-36)/math.Sin(math.Pi/3))
		}
		height := side * math.Sin(math.Pi/3)
		top := scene.At(box.X+box.W/2, box.Y+20)
		place := func(p []float64) scene.Point { return top.Plus(side/2*(p[2]-p[1]), height*(1-p[0])) }
		// on returns the point of a side with a share of part c, and the rest in part c+rest.
		on := func(c, rest int, share float64) scene.Point {
			p := make([]float64, 3)
			p[c], p[(c+rest)%3] = share, 1-share
			return place(p)
		}
		for c, tick := range []struct {
			dx, dy float64
			anchor scene.Anchor
		}{{6, -2, scene.Start}, {-6, -2, scene.End}, {0, 11, scene.Middle}} {
			for percent := 20; percent < 100; percent += 20 {
				share := float64(percent) / 100
				s.Line(chart.GridLine, on(c, 1, share), on(c, 2, share))
				if !small {
					s.Text(chart.TickFont.From(tick.anchor), on(c, 2, share).Plus(tick.dx, tick.dy), strconv.Itoa(percent)+"%")
				}
			}
		}
		s.Line(chart.AxisLine, on(0, 1, 1), on(1, 1, 1), on(2, 1, 1), on(0, 1, 1))
		cornerLabels(s, box, f.obs.Columns, top, on(1, 1, 1), on(2, 1, 1), small)
		return place
	}
	return projection{reading: " A corner is 100% of its part, and each side's scale rises towards the corner that it measures.", frame: frame}
}

// cornerLabels names the corners of a triangle, above the top one and below the others.
func cornerLabels(s *scene.Scene, box scene.Box, names []string, top, left, right scene.Point, small bool) {
	font, drop := chart.TitleFont, 27.0
	if small {
		font, drop = chart.TickFont, 10
	}
	s.Text(font.From(scene.Middle), top.Plus(0, -11), font.Fit(names[0], box.W))
	room := (right.X-left.X)/2 - 4
	s.Text(font, left.Plus(0, drop), font.Fit(names[1], room))
	s.Text(font.From(scene.End), right.Plus(0, drop), font.Fit(names[2], room))
}

// octantLines is the number of steps of the octant's grid in a right angle.
const octantLines = 6

// octantAngles labels the lines of the grid where they meet the sides and the foot: all that have room, or every second if small.
func octantAngles(s *scene.Scene, box scene.Box, angles []string, place placing, small bool) {
	put := func(anchor scene.Anchor, at scene.Point, text string) {
		if font := chart.TickFont.From(anchor); s.Vacant(font.Extent(at, text), box.Grown(3)) {
			s.Text(font, at, text)
		}
	}
	for i := 1; i <= octantLines; i++ {
		if small && i%2 == 1 {
			continue
		}
		// The sides slope most near the top, where a label must rise to clear them.
		angle := math.Pi / 2 * float64(i) / octantLines
		rise := 5 * math.Cos(angle)
		put(scene.End, place(unitVector(angle, 0)).Plus(-5, -rise), angles[i])
		put(scene.Start, place(unitVector(angle, math.Pi/2)).Plus(5, -rise), angles[i])
		if i < octantLines {
			put(scene.Middle, place(unitVector(math.Pi/2, angle)).Plus(0, 10), angles[i])
		}
	}
}

// octant shows the positive eighth of the unit sphere from above its middle, with the
// pole of the first angle at the top.
func octant(f *Fit) projection {
	names, toRadians := f.obs.Columns, math.Pi/2/f.obs.RightAngle()
	vector := func(point []float64) []float64 { return point }
	var reading string
	angles := []string{"0°", "15°", "30°", "45°", "60°", "75°", "90°"}
	if f.obs.Kind == space.Angles {
		if f.obs.Unit == space.Radians {
			angles = []string{"0", "π/12", "π/6", "π/4", "π/3", "5π/12", "π/2"}
		}
		reading = " " + names[0] + " runs down the sides from the top, and " + names[1] + " along the foot from left to right."
		names = []string{names[0] + " = 0", names[1] + " = 0", names[1] + " = " + angles[octantLines]}
		vector = func(point []float64) []float64 { return unitVector(toRadians*point[0], toRadians*point[1]) }
	} else {
		reading = " A corner is the direction of its column. The sides give the angle from " + names[0] + ", and the foot that from " + names[1] + " to " + names[2] + "."
	}
	frame := func(s *scene.Scene, box scene.Box, small bool) placing {
		// The outline is sqrt(2) radii wide, and as high from the pole to the foot of the equator.
		// Its angles are written beside it and below it.
		radius := min(box.W-68, box.H-52) / math.Sqrt2
		if small {
			radius = min(box.W-12, box.H-44) / math.Sqrt2
		}
		top := scene.At(box.X+box.W/2, box.Y+20)
		place := func(v []float64) scene.Point {
			return top.Plus(radius*(v[2]-v[1])/math.Sqrt2, radius*(2-2*v[0]+v[1]+v[2])/math.Sqrt(6))
		}
		const lines, steps = octantLines, 30
		var grid, outline [][]scene.Point
		for i := 0; i <= lines; i++ {
			fixed := math.Pi / 2 * float64(i) / lines
			var parallel, meridian []scene.Point
			for j := 0; j <= steps; j++ {
				moving := math.Pi / 2 * float64(j) / steps
				parallel, meridian = append(parallel, place(unitVector(fixed, moving))), append(meridian, place(unitVector(moving, fixed)))
			}
			if grid = append(grid, parallel, meridian); i%lines == 0 {
				outline = append(outline, parallel, meridian)
			}
		}
		s.Paths(chart.GridLine, grid...)
		s.Paths(chart.AxisLine, outline...)
		// The lower labels go under the bulge of the equator.
		foot := place(unitVector(math.Pi/2, math.Pi/4)).Y - 4
		if small {
			foot += 14
		}
		cornerLabels(s, box, names, top, scene.At(top.X-radius/math.Sqrt2, foot), scene.At(top.X+radius/math.Sqrt2, foot), small)
		octantAngles(s, box, angles, place, small)
		return func(point []float64) scene.Point { return place(vector(point)) }
	}
	return projection{where: " on the sphere", reading: reading, frame: frame}
}
