package figure

import (
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// palette holds colours from the schemes of Okabe and Ito and of Paul Tol, which stay
// distinct under the common forms of colour blindness. More than these would not.
var palette = []scene.Colour{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288, 0x882255}

const grey scene.Colour = 0x9aa1ab

// ClusterColour returns the colour of the cluster with a number, from 1.
func ClusterColour(number int) scene.Colour {
	if number > len(palette) {
		return grey
	}
	return palette[number-1]
}

// No cluster has the colours of these.
var (
	barPaint   = scene.Paint{Colour: 0xdfd9cf}
	bandPaint  = scene.Paint{Colour: 0x3d5f99, Fade: 0.7}
	curvePaint = scene.Paint{Colour: chart.Ink, Width: 1.6}
	truthPaint = scene.Paint{Colour: chart.Alarm, Width: 1.6, Dashed: true}
	inkPaint   = scene.Paint{Colour: chart.Ink}
	whitePaint = scene.Paint{Colour: chart.White}
)

var (
	dataKey  = chart.Key{Label: "data", Paint: barPaint}
	curveKey = chart.Key{Label: "estimate", Paint: curvePaint}
	bandKey  = chart.Key{Label: "95% band", Paint: bandPaint}
	truthKey = chart.Key{Label: "true density", Paint: truthPaint}
)

const diamondRadius = 4.8

func diamond(s *scene.Scene, paint scene.Paint, at scene.Point) {
	diamondOf(s, paint, at, diamondRadius)
}

func diamondOf(s *scene.Scene, paint scene.Paint, at scene.Point, radius float64) {
	outline := func(r float64) []scene.Point {
		return []scene.Point{at.Plus(-r, 0), at.Plus(0, -r), at.Plus(r, 0), at.Plus(0, r)}
	}
	s.Paths(whitePaint, outline(radius+1.7))
	s.Paths(paint, outline(radius))
}

func dot(s *scene.Scene, paint scene.Paint, at scene.Point) { s.Dots(paint, 4, at) }

// clusterKeys explains the colours of the clusters.
func (f *Fit) clusterKeys() []chart.Key {
	if !f.mixture() {
		return nil
	}
	var keys []chart.Key
	for number := 1; number <= min(len(f.partition.Clusters), len(palette)+1); number++ {
		label := "cluster " + strconv.Itoa(number)
		if number > len(palette) {
			label = "smaller clusters"
		}
		keys = append(keys, chart.Key{Label: label, Paint: scene.Paint{Colour: ClusterColour(number)}, Mark: dot})
	}
	return keys
}

// shade returns the index of a row's colour. The clusters that have no colour of their own share the last.
func (f *Fit) shade(row int32) int { return min(int(f.partition.Labels[row])-1, len(palette)) }
