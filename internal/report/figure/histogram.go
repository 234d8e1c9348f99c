package figure

import (
	"math"
	"slices"
	"sort"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// A histogram counts values between edges.
type histogram struct {
	edges, counts []float64
	// period, unless 0, is that of values that wrap. The edges span one period.
	period float64
	// total includes values beyond the edges.
	total float64
}

// bins returns an empty histogram that suits n observations, with about most bins at
// most. Its edges lie midway between the points of the column's lattice, and its
// bins hold equally many of them, or some would stand out for no reason.
func (c column) bins(n float64, most int) histogram {
	span := c.Hi - c.Lo
	count := math.Round(min(max(3.5*math.Cbrt(n), 8), float64(most)))
	width, start := span/count, c.Lo
	switch {
	case c.step > span/1e4:
		steps := max(math.Round(width/c.step), 1)
		if around := math.Round(span / c.step); c.periodic {
			for try := steps; try <= 2*steps; try++ {
				if math.Mod(around, try) == 0 {
					steps = try
					break
				}
			}
		}
		width = steps * c.step
		start = c.origin - (math.Floor((steps-1)/2)+0.5)*c.step
		start += width * math.Floor((c.Lo-start)/width)
	case c.Scale == chart.Degrees && c.Lo == 0:
		width = chart.Degrees.Step(0.7 * width)
	}
	h := histogram{edges: []float64{max(start, c.floor)}}
	end := min(start+width*math.Ceil((c.Hi-start)/width-1e-9), c.ceiling)
	if c.periodic {
		h.edges[0], h.period, end = start, span, start+span
	}
	// A sliver at either end joins its neighbour.
	for i := 1.0; start+i*width < end-0.3*width; i++ {
		if edge := start + i*width; edge > h.edges[0]+0.3*width {
			h.edges = append(h.edges, edge)
		}
	}
	h.edges = append(h.edges, end)
	return h.emptied()
}

// emptied returns a histogram with the same edges and no values.
func (h histogram) emptied() histogram {
	return histogram{edges: h.edges, counts: make([]float64, len(h.edges)-1), period: h.period}
}

// bin returns the index of the bin that holds x, or -1.
func (h *histogram) bin(x float64) int {
	last := len(h.counts)
	if h.period > 0 && x >= h.edges[last] {
		x -= h.period
	}
	if !(x >= h.edges[0] && x <= h.edges[last]) {
		return -1
	}
	return sort.Search(last-1, func(i int) bool { return x < h.edges[i+1] })
}

func (h *histogram) add(x, count float64) {
	h.total += count
	if i := h.bin(x); i >= 0 {
		h.counts[i] += count
	}
}

// of returns a histogram of the values, with the same edges.
func (h histogram) of(values []float64) histogram {
	h = h.emptied()
	for _, x := range values {
		h.add(x, 1)
	}
	return h
}

func (h *histogram) densities() []float64 {
	densities := make([]float64, len(h.counts))
	for i, count := range h.counts {
		densities[i] = count / h.total / (h.edges[i+1] - h.edges[i])
	}
	return densities
}

// blocks returns a rectangle for each bin, from low to high, with gap between neighbours.
// A bin that straddles the wrap appears at both ends.
func (h *histogram) blocks(p chart.Plane, low, high []float64, gap float64) [][]scene.Point {
	var blocks [][]scene.Point
	for i := range high {
		for _, shift := range slices.Compact([]float64{0, h.period}) {
			bottom := 0.0
			if low != nil {
				bottom = low[i]
			}
			a, b := p.At(h.edges[i]+shift, bottom), p.At(h.edges[i+1]+shift, high[i])
			if inset := min(gap, (b.X-a.X)/6) / 2; b.X > a.X && high[i] > bottom {
				blocks = append(blocks, scene.Rect(a.Plus(inset, 0), b.Plus(-inset, 0)))
			}
		}
	}
	return blocks
}

// A tally is a histogram of a group's rows, whole and by the colour of their clusters.
type tally struct {
	histogram
	shades [][]float64 // counts by [shade][bin]
}

func (f *Fit) tally(c column, group, mostBins int) tally {
	t := tally{histogram: c.bins(f.size(group), mostBins), shades: make([][]float64, len(palette)+1)}
	for shade := range t.shades {
		t.shades[shade] = make([]float64, len(t.counts))
	}
	for _, row := range f.rows[group] {
		t.add(c.values[row], f.count(row))
		if i := t.bin(c.values[row]); i >= 0 {
			t.shades[f.shade(row)][i] += f.count(row)
		}
	}
	return t
}

// stack draws bars of the given heights, each shared among its clusters.
func (t *tally) stack(s *scene.Scene, p chart.Plane, heights []float64) {
	low := make([]float64, len(heights))
	for shade, counts := range t.shades {
		high := slices.Clone(low)
		for i, count := range counts {
			if count > 0 {
				high[i] += heights[i] * count / t.counts[i]
			}
		}
		s.Paths(scene.Paint{Colour: ClusterColour(shade + 1), Fade: 0.1}, t.blocks(p, low, high, 1)...)
		low = high
	}
}

// tips gives the count of each bin of a column, at the top of its bar.
func (h *histogram) tips(p chart.Plane, c column) (tips []scene.Tip) {
	for i, height := range h.densities() {
		from, to := h.edges[i], h.edges[i+1]
		tips = append(tips, scene.Say(p.At((from+to)/2, height), c.readBin(from, to), words.Count(int64(h.counts[i]), "observation")))
	}
	return tips
}

// number writes each cluster's number on the strip, on the middle one of the bins in which it has most of the rows.
func (t *tally) number(s *scene.Scene, strip chart.Plane, clusters []posterior.Cluster) {
	const radius = 6.5
	for k, cluster := range clusters[:min(len(clusters), len(palette))] {
		var places []scene.Point
		for i, count := range t.shades[k] {
			if 2*count > t.counts[i] && count >= numberedRows {
				places = append(places, strip.At((t.edges[i]+t.edges[i+1])/2, 0.5))
			}
		}
		if !cluster.Transient && len(clusters) > 1 {
			placeBest(places, func(at scene.Point) float64 { return -math.Abs(at.X - places[len(places)/2].X) },
				func(at scene.Point) bool { return badge(s, k+1, at, radius, strip.Box.Grown(radius)) })
		}
	}
}
