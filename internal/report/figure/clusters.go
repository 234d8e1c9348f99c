package figure

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/vec"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// counts draws the posterior of the number of clusters, and the prior and posterior of the number of components.
func (f *Fit) counts() (*chart.Figure, error) {
	after, before := f.post.ComponentCount(), f.post.PriorComponentCount()
	// A prior's tail may be very long, and must not squeeze the posterior out of sight.
	last := max(len(after), min(before.Quantile(0.95), 3*len(after)), fewestCounts)
	figure := &chart.Figure{
		Title: "How many components?",
		Caption: "The probability of each number of components, before and after seeing the data. " +
			"This count includes components of one or two rows, so it is often more than the number of clusters.",
		Legend: []chart.Key{{Label: "posterior (after the data)", Paint: countPaint}, {Label: "prior (before)", Paint: curvePaint}},
		Panels: []chart.Panel{countPanel("component", "number of occupied components", after, before, last)},
	}
	if count := f.partition.Count; count != nil {
		figure.Title, figure.MinWidth = "How many clusters, and how many components?", 280
		figure.Caption = "The probability of each number of clusters, and of the components that make them up. " +
			"One skewed cluster can take several components, and a component can hold a single row."
		figure.Panels = slices.Insert(figure.Panels, 0, countPanel("cluster", "number of clusters", count, nil, max(len(count), fewestCounts)))
	}
	if beyond := vec.Sum(before[min(last+1, len(before)):]); beyond > 0.005 {
		figure.Notes = []string{fmt.Sprintf("The prior puts %s on more than %d components.", words.Percent(beyond), last)}
	}
	return figure, nil
}

// fewestCounts is the shortest axis of counts.
const fewestCounts = 5

var countPaint = scene.Paint{Colour: bandPaint.Colour, Fade: 0.35}

// countPanel draws the posterior of a count from 1 to last, with its prior unless that is nil.
func countPanel(noun, label string, after, before posterior.Distribution, last int) chart.Panel {
	counts := histogram{edges: []float64{0.5}}
	for k := 1; k <= last; k++ {
		counts.edges = append(counts.edges, float64(k)+0.5)
	}
	from1 := func(d posterior.Distribution) []float64 { return slices.Concat(d, make([]float64, last+1))[1 : last+1] }
	posteriors, priors := from1(after), from1(before)
	return chart.Panel{Height: chart.Shaped(0.4, 220), Draw: func(s *scene.Scene, box scene.Box) {
		p := chart.Frame(s, box,
			chart.Axis{Label: label, Lo: 0.5, Hi: float64(last) + 0.5, Scale: chart.Whole},
			chart.Axis{Label: "probability", Hi: 1.05 * max(slices.Max(posteriors), slices.Max(priors))})
		s.Paths(countPaint, counts.blocks(p, nil, posteriors, 6)...)
		if line := p.Curve(midpoints(p.X, last), priors); before != nil {
			s.Line(curvePaint, line...)
			s.Dots(inkPaint, min(2.5, p.Box.W/float64(4*last)), line...)
		}
		var tips []scene.Tip
		for i := range last {
			text := "posterior " + words.Percent(posteriors[i])
			if before != nil {
				text += ", prior " + words.Percent(priors[i])
			}
			tips = append(tips, scene.Say(p.At(float64(i+1), posteriors[i]), words.Count(i+1, noun), text))
		}
		s.Tips(p.Box, scene.AlongX, tips...)
	}}
}

// tones run from a probability near 0 to one near 1, in equal steps.
var tones = []scene.Colour{0xf6f7f9, 0xd2d8e2, 0xa3aec0, 0x7484a0, 0x485b7c, 0x1d2b47}

// coClustering draws the probability that pairs of rows share a cluster.
func (f *Fit) coClustering() (*chart.Figure, error) {
	matrix := f.partition.CoClustering(150)
	n := len(matrix.Rows)
	figure := &chart.Figure{
		Title: "Which rows go together?",
		Caption: "Each cell is the probability that two rows share a cluster. Dark blocks with pale surroundings are clear clusters; " +
			"middling tones show rows, or whole clusters, that could go either way.",
		XLabel: "rows, in order of cluster", MaxWidth: 520,
	}
	for i, tone := range tones {
		figure.Legend = append(figure.Legend, chart.Key{Label: strconv.Itoa(100*i/(len(tones)-1)) + "%", Paint: scene.Paint{Colour: tone}})
	}
	if float64(n) < f.size(posterior.Pooled) {
		figure.Notes = []string{fmt.Sprintf("An even sample of %d of the %s.", n, words.Count(f.obs.Total(), "observation"))}
	}
	figure.Panels = []chart.Panel{{Height: chart.Shaped(1, 0), Draw: func(s *scene.Scene, box scene.Box) {
		p := chart.Plane{Box: box.Inset(28, 28, 0, 0), X: chart.Axis{Hi: float64(n)}, Y: chart.Axis{Lo: float64(n)}}
		for level, tone := range tones {
			s.Paths(scene.Paint{Colour: tone}, runs(p, matrix.Probability, (float64(level)-0.5)/float64(len(tones)-1))...)
		}
		drawBlocks(s, p, matrix)
	}}}
	return figure, nil
}

// runs returns a rectangle for each run of cells in a row that reach a level.
func runs(p chart.Plane, matrix [][]float64, level float64) [][]scene.Point {
	var rectangles [][]scene.Point
	for i, row := range matrix {
		for j := 0; j < len(row); j++ {
			start := j
			for j < len(row) && row[j] >= level {
				j++
			}
			if j > start {
				rectangles = append(rectangles, scene.Rect(p.At(float64(start), float64(i)), p.At(float64(j), float64(i+1))))
			}
		}
	}
	return rectangles
}

// drawBlocks marks the rows of each cluster along two sides of the matrix.
func drawBlocks(s *scene.Scene, p chart.Plane, matrix posterior.CoClustering) {
	const mostTips = 12
	type block struct{ number, from, to int }
	var blocks []block
	for i, label := range matrix.Labels {
		if i == 0 || label != matrix.Labels[i-1] {
			blocks = append(blocks, block{int(label), i, i})
		}
		blocks[len(blocks)-1].to++
	}
	for i, a := range blocks {
		from, to, paint := float64(a.from), float64(a.to), scene.Paint{Colour: ClusterColour(a.number)}
		s.Paths(paint, scene.Rect(p.At(from, 0).Plus(0.3, -9), p.At(to, 0).Plus(-0.3, -3)), scene.Rect(p.At(0, from).Plus(-9, 0.3), p.At(0, to).Plus(-3, -0.3)))
		if label := strconv.Itoa(a.number); p.At(to, 0).X-p.At(from, 0).X > max(chart.TickFont.Width(label)+2, 11) {
			s.Text(chart.TickFont.From(scene.Middle), p.At((from+to)/2, 0).Plus(0, -18), label)
			s.Text(chart.TickFont.From(scene.End), p.At(0, (from+to)/2).Plus(-13, 0), label)
		}
		for j, b := range blocks {
			if max(i, j) >= mostTips {
				break
			}
			mean := 0.0
			for _, row := range matrix.Probability[a.from:a.to] {
				for _, probability := range row[b.from:b.to] {
					mean += probability / float64((a.to-a.from)*(b.to-b.from))
				}
			}
			middle, cell := p.At(float64(b.from+b.to)/2, (from+to)/2), p.Box.W/p.X.Hi
			s.Tips(middle.Around(cell*float64(b.to-b.from), cell*(to-from)), scene.AlongX,
				scene.Say(middle, fmt.Sprintf("rows of clusters %d and %d", a.number, b.number), "go together in "+words.Percent(mean)+" of draws"))
		}
	}
}
