// Package scene records a drawing once, and writes it as SVG, PNG or PDF.
// Lengths are CSS pixels, and y runs down the page.
//
// It stands in for the canvases of gonum/plot (v0.17.0), whose SVG is five times the size:
// 427 kB against 76 kB for 5,000 dots, and 7.4 kB against 1.5 kB for a curve of 512 points.
// A report holds many figures in one page. Those canvases also have no tips for the pointer.
package scene

import (
	"math"
	"slices"
)

// A Point is a place in a scene.
type Point struct{ X, Y float64 }

// At returns the point (x, y).
func At(x, y float64) Point { return Point{x, y} }

// Plus returns the point moved by dx and dy.
func (p Point) Plus(dx, dy float64) Point { return Point{p.X + dx, p.Y + dy} }

// unplaced reports whether the point has a coordinate that no format can hold.
func (p Point) unplaced() bool { return math.IsNaN(p.X+p.Y) || math.IsInf(p.X+p.Y, 0) }

// A Box is a rectangle, given by its top left corner and its size.
type Box struct{ X, Y, W, H float64 }

// Rect returns the corners of the rectangle between two points.
func Rect(a, b Point) []Point { return []Point{a, {b.X, a.Y}, b, {a.X, b.Y}} }

// Inset returns the box without its margins.
func (b Box) Inset(left, top, right, bottom float64) Box {
	return Box{b.X + left, b.Y + top, b.W - left - right, b.H - top - bottom}
}

// A Colour is 0xRRGGBB.
type Colour uint32

func (c Colour) rgb() (r, g, b int) { return int(c >> 16 & 0xff), int(c >> 8 & 0xff), int(c & 0xff) }

// A Paint says how paths are drawn.
type Paint struct {
	Colour Colour
	// Width is that of a line. With 0 the paths are closed, and filled by the even-odd rule.
	Width float64
	// Fade is the transparency, from 0 to 1.
	Fade   float64
	Dashed bool
}

var dashes = []float64{5, 4}

// A device draws in one format.
type device interface {
	paths(paths [][]Point, paint Paint)
	dots(centres []Point, radius float64, paint Paint)
	// text draws one line, whose baseline passes through at.
	text(at Point, text string, font Font)
}

// A Scene is a drawing. Later marks cover earlier ones.
type Scene struct {
	Width, Height float64
	// Title names the drawing for those who cannot see it.
	Title string

	marks    []func(device)
	series   []series
	occupied []Box
	texts    []string
}

// Paths draws lines or areas.
func (s *Scene) Paths(paint Paint, paths ...[]Point) {
	var kept [][]Point
	for _, path := range paths {
		if path = slices.DeleteFunc(slices.Clone(path), Point.unplaced); len(path) > 1 {
			kept = append(kept, simplify([]Point{path[0]}, path))
		}
	}
	if kept != nil {
		s.marks = append(s.marks, func(d device) { d.paths(kept, paint) })
	}
}

// simplify appends to kept the points of path, after its first, that visibly bend it.
// This is the method of Douglas and Peucker.
func simplify(kept, path []Point) []Point {
	first, last := path[0], path[len(path)-1]
	dx, dy := last.X-first.X, last.Y-first.Y
	farthest, most := 0, 0.06 // the least deviation that shows in print
	for i, p := range path {
		along := 0.0
		if first != last {
			along = min(max(((p.X-first.X)*dx+(p.Y-first.Y)*dy)/(dx*dx+dy*dy), 0), 1)
		}
		if distance := math.Hypot(p.X-first.X-along*dx, p.Y-first.Y-along*dy); distance > most {
			farthest, most = i, distance
		}
	}
	if farthest == 0 || farthest == len(path)-1 {
		return append(kept, last)
	}
	return simplify(simplify(kept, path[:farthest+1]), path[farthest:])
}

// Line draws one line through the points.
func (s *Scene) Line(paint Paint, points ...Point) { s.Paths(paint, points) }

// Dots draws filled circles.
func (s *Scene) Dots(paint Paint, radius float64, centres ...Point) {
	if centres = slices.DeleteFunc(slices.Clone(centres), Point.unplaced); len(centres) > 0 {
		s.marks = append(s.marks, func(d device) { d.dots(centres, radius, paint) })
	}
}

// Text draws one line of text, whose middle is level with at.
func (s *Scene) Text(font Font, at Point, text string) {
	if text == "" || at.unplaced() {
		return
	}
	text = Clean(text)
	s.Occupy(font.Extent(at, text))
	const baseline = 0.35
	if font.Turned {
		at.X += baseline * font.Size
	} else {
		at.Y += baseline * font.Size
	}
	s.texts = append(s.texts, text)
	s.marks = append(s.marks, func(d device) { d.text(at, text, font) })
}

func (s *Scene) play(d device) {
	for _, mark := range s.marks {
		mark(d)
	}
}
