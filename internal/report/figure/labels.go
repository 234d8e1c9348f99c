package figure

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// numberedRows is the fewest rows on which a cluster's number is written.
const numberedRows = 3

var badgeFont = scene.Font{Size: 10, Bold: true, Colour: chart.Ink, Anchor: scene.Middle}

// label writes a text on a pale ground, if it has that place within a box to itself.
func label(s *scene.Scene, font scene.Font, at scene.Point, text string, within scene.Box) bool {
	ground := font.Extent(at, text).Grown(1)
	if !s.Vacant(ground, within) {
		return false
	}
	s.Paths(scene.Paint{Colour: chart.White, Fade: 0.15}, scene.Rect(scene.At(ground.X, ground.Y), scene.At(ground.X+ground.W, ground.Y+ground.H)))
	s.Text(font, at, text)
	return true
}

// badge writes a cluster's number in a ring of its colour, if it has that place within a box to itself.
func badge(s *scene.Scene, number int, at scene.Point, radius float64, within scene.Box) bool {
	ring := at.Around(2*radius, 2*radius)
	if !s.Vacant(ring, within) {
		return false
	}
	s.Dots(scene.Paint{Colour: ClusterColour(number)}, radius, at)
	s.Dots(whitePaint, radius-1.3, at)
	s.Text(badgeFont, at, strconv.Itoa(number))
	s.Occupy(ring)
	return true
}

// placeBest offers put an even sample of places, from the highest score down, until it takes one.
func placeBest(places []scene.Point, score func(scene.Point) float64, put func(scene.Point) bool) bool {
	const tried = 60
	type offer struct {
		at    scene.Point
		score float64
	}
	var offers []offer
	for i := 0; i < len(places); i += (len(places) + tried - 1) / tried {
		offers = append(offers, offer{places[i], score(places[i])})
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.score, a.score) })
	return slices.ContainsFunc(offers, func(o offer) bool { return put(o.at) })
}

// among counts the points in a box.
func among(box scene.Box, points []scene.Point) (n float64) {
	for _, p := range points {
		if box.Holds(p) {
			n++
		}
	}
	return n
}

// along returns points on a path that are about a step apart.
func along(path []scene.Point, step float64) (points []scene.Point) {
	next := 0.0
	for i := 1; i < len(path); i++ {
		dx, dy := path[i].X-path[i-1].X, path[i].Y-path[i-1].Y
		length := math.Hypot(dx, dy)
		for ; next < length; next += step {
			points = append(points, path[i-1].Plus(dx*next/length, dy*next/length))
		}
		next -= length
	}
	return points
}
