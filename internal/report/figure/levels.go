package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
)

// shares are the probabilities inside the contours, outermost first.
var shares = []float64{0.95, 0.75, 0.5, 0.25}

// A relief holds a density's contours, by share, as outlines in the unit square.
type relief [][][][2]float64

// levels are a relief on the page.
type levels struct {
	outlines [][][]scene.Point
	// edge is that of the whole unit square.
	edge []scene.Point
}

func (r relief) placed(place func(u, v float64) scene.Point) levels {
	all := make([][][]scene.Point, len(r))
	for level, outlines := range r {
		all[level] = make([][]scene.Point, len(outlines))
		for i, outline := range outlines {
			for _, at := range outline {
				all[level][i] = append(all[level][i], place(at[0], at[1]))
			}
		}
	}
	// The sides of the square may be curves on the page.
	const pieces = 12
	var sides [4][]scene.Point
	for i := range pieces + 1 {
		t := float64(i) / pieces
		for side, at := range []scene.Point{place(t, 0), place(1, t), place(1-t, 1), place(0, 1-t)} {
			sides[side] = append(sides[side], at)
		}
	}
	return levels{all, slices.Concat(sides[:]...)}
}

// draw fills or outlines each level in turn, so that a fill deepens towards the middle.
func (l levels) draw(s *scene.Scene, paint scene.Paint) {
	for _, outlines := range l.outlines {
		s.Paths(paint, outlines...)
	}
}

// levelKeys explains the shades that a fill gives to so many levels, innermost first.
func levelKeys(fill scene.Paint, count int) (keys []chart.Key) {
	for level, share := range slices.Backward(shares[:count]) {
		keys = append(keys, chart.Key{Label: words.Percent(share), Paint: scene.Paint{Colour: fill.Colour, Fade: math.Pow(fill.Fade, float64(level+1))}})
	}
	keys[0].Label = "densest " + keys[0].Label
	return keys
}

// label writes its share on the longest outlines of each level, where that hides fewest dots and lies clearest of other levels.
func (l levels) label(s *scene.Scene, box scene.Box, dots []scene.Point) {
	// Outlines are walked in steps. Any label of a level after its first needs an outline of roomy steps.
	const step, roomy = 3, 50
	// A level may have one label for each widthEach of the panel.
	const widthEach = 190
	most := max(int(box.W/widthEach), 1)
	font, walks := scene.Font{Size: 10, Colour: chart.Ink, Anchor: scene.Middle}, make([][][]scene.Point, len(l.outlines))
	// A label on the edge could be taken for a tick of an axis.
	edge := along(l.edge, 2*step)
	onEdge := func(at scene.Point) bool { return among(at.Around(30, 16), edge) > 0 }
	for level, outlines := range l.outlines {
		for _, outline := range outlines {
			walks[level] = append(walks[level], slices.DeleteFunc(along(outline, step), onEdge))
		}
		slices.SortStableFunc(walks[level], func(a, b []scene.Point) int { return cmp.Compare(len(b), len(a)) })
	}
	// Inner levels have least room, so they choose first.
	for level, own := range slices.Backward(walks) {
		text, others := words.Percent(shares[level]), slices.Concat(slices.Concat(slices.Concat(walks[:level], walks[level+1:])...)...)
		clearness := func(at scene.Point) float64 {
			extent := font.Extent(at, text).Grown(2)
			return -among(extent, dots) - among(extent, others)
		}
		labels := 0
		for _, walk := range own {
			if labels == most || labels > 0 && len(walk) < roomy {
				break
			}
			if placeBest(walk, clearness, func(at scene.Point) bool { return label(s, font, at, text, box) }) {
				labels++
			}
		}
	}
}
