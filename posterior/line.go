package posterior

import (
	"math"
	"slices"
	"sort"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// The search for modes on a line uses evenCells equal cells, cut further at
	// quantiles of the predictive so that no component is too narrow to see.
	evenCells        = 240
	cutsPerComponent = 24
	minCuts          = 160
	// maxEnd is the largest share of the line that is levelled at each end.
	maxEnd = 0.1
	// farRatio bounds a log ratio, so that the lesser part does not underflow.
	farRatio = 500
)

// A line is a partition of the one dimension into cells.
type line struct {
	span
	mid, width []float64
	period     float64
	bounded    bool
	// Cells before first, and from end on, lie in a rounding interval that touches the boundary.
	first, end int
}

func (p *Posterior) newLine() *line {
	cuts := max(minCuts, int(cutsPerComponent*p.components))
	sample := p.samplePoints(p.mixtures(minDraws), Pooled, max(gridSample, 10*cuts), rng.New(fixedSeed, streamGrid))
	l := &line{span: p.extent(0, sample), period: p.period()}
	l.bounded = l.period == 0 && p.obs.Kind != space.Values
	inner := p.betweenEnds(l.span)
	var edges []float64
	for _, point := range sample {
		edges = append(edges, p.along(point))
	}
	if slices.Sort(edges); p.obs.Kind == space.Parts {
		// Log ratios have no ends, so the line covers the data and all but the far tails of the predictive.
		const tail, margin = 0.001, 0.1
		data := p.scatter().Points.Col(0)
		l.span = span{min(slices.Min(data), edges[int(tail*float64(len(edges)))]), max(slices.Max(data), edges[int((1-tail)*float64(len(edges)))])}
		l.span = span{max(l.lo, -farRatio), min(l.hi, farRatio)}
		l.span, inner = span{l.at(-margin), l.at(1 + margin)}, span{p.along(p.pointAt(inner.lo)), p.along(p.pointAt(inner.hi))}
	}
	edges = thin(edges, cuts)
	for i := range evenCells {
		edges = append(edges, l.at(float64(i)/evenCells))
	}
	slices.Sort(edges)
	// Slivers would turn rounding errors into bumps.
	least, from := 1e-9*(l.hi-l.lo), l.lo
	for _, to := range append(edges, l.hi) {
		if to-from > least && to <= l.hi {
			l.mid, l.width, from = append(l.mid, (from+to)/2), append(l.width, to-from), to
		}
	}
	l.first, _ = slices.BinarySearch(l.mid, inner.lo)
	l.end, _ = slices.BinarySearch(l.mid, inner.hi)
	return l
}

// betweenEnds returns the part of a chart that lies between the narrowest rounding
// intervals of the data that touch each end.
func (p *Posterior) betweenEnds(whole span) span {
	columns := len(p.obs.Columns)
	x, step, far, u := make([]float64, columns), make([]float64, columns), make([]float64, columns), make([]float64, p.kernel.Dim())
	inner := whole
	for i := range p.obs.Len() {
		p.obs.At(x, step, i)
		if !p.obs.Touches(x[0], step[0]) && !p.obs.Touches(x[columns-1], step[columns-1]) {
			continue
		}
		p.obs.Place(u, x, step, far)
		p.obs.FromKernel(x, u)
		switch t := p.coordinate(x, 0); {
		case t < whole.at(maxEnd) && (inner.lo == whole.lo || t < inner.lo):
			inner.lo = t
		case t > whole.at(1-maxEnd) && (inner.hi == whole.hi || t > inner.hi):
			inner.hi = t
		}
	}
	return inner
}

// levelEnds spreads the mass in each end's rounding interval evenly. The data say
// nothing of the shape within it, so a heap there is one mode, on the boundary.
func (l *line) levelEnds(density []float64) {
	for _, cells := range [][2]int{{0, l.first}, {l.end, len(density)}} {
		if part, width := density[cells[0]:cells[1]], l.width[cells[0]:cells[1]]; len(part) > 0 {
			vec.Fill(part, vec.Dot(part, width)/vec.Sum(width))
		}
	}
}

// summit returns the place of a bump's peak, between the cells' midpoints.
func (l *line) summit(density []float64, cell int) (t float64, boundary bool) {
	n := len(l.mid)
	switch {
	case l.bounded && cell < max(l.first, 1):
		return l.lo, true
	case l.bounded && cell >= min(l.end, n-1):
		return l.hi, true
	case l.period == 0 && (cell == 0 || cell == n-1):
		return l.mid[cell], false
	}
	var x, y [3]float64
	for i := range x {
		at := cell + i - 1
		x[i] = l.mid[(at+n)%n] + l.period*math.Floor(float64(at)/float64(n))
		y[i] = math.Log(density[(at+n)%n])
	}
	if t = modes.Vertex(x, y); l.period > 0 {
		t = space.Wrap(t, l.period)
	}
	return t, false
}

// cellAt returns the cell that holds a place, or the nearest.
func (l *line) cellAt(t float64) int {
	return sort.Search(len(l.mid)-1, func(i int) bool { return t < l.mid[i]+l.width[i]/2 })
}
