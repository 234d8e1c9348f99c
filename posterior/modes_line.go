package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/parallel"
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
	// lineChunks is the number of jobs among which the draws are shared.
	lineChunks = 16
	// maxEnd is the largest share of the line that is levelled at each end.
	maxEnd = 0.1
)

// A line is a partition of the one-dimensional chart into cells.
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
	var edges []float64
	for _, point := range sample {
		edges = append(edges, p.coordinate(point, 0))
	}
	slices.Sort(edges)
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
	inner := p.betweenEnds(l.span)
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

// A drawMode is a mode of one draw's density on a line.
type drawMode struct {
	cell     int
	at, mass float64
}

// lineModes finds the modes in one dimension, and the number that each draw has.
func (p *Posterior) lineModes() (sightings []sighting, counts []int) {
	l := p.newLine()
	var points [][]float64
	for _, t := range l.mid {
		points = append(points, p.pointAt(t))
	}
	mean, byDraw := p.scanLine(l, pointSet(points, nil))
	for _, found := range byDraw {
		counts = append(counts, len(found))
	}
	// Averaging over draws flattens bumps, so fainter ones count if the draws bear them out.
	for _, fainter := range []float64{10, 3} {
		if sightings = p.sightLine(l, mean, byDraw, p.minModeMass()/fainter); borneOut(sightings, counts) {
			return sightings, counts
		}
	}
	return p.sightLine(l, mean, byDraw, p.minModeMass()), counts
}

// borneOut reports whether a third of the draws have each mode, and a third have that many.
func borneOut(sightings []sighting, counts []int) bool {
	enough := 0
	for _, count := range counts {
		if count >= len(sightings) {
			enough++
		}
	}
	for _, s := range sightings {
		enough = min(enough, len(s.seen))
	}
	return 3*enough >= len(counts)
}

// sightLine returns the bumps of the mean density whose excess mass is at least minMass.
func (p *Posterior) sightLine(l *line, mean []float64, byDraw [][]drawMode, minMass float64) (sightings []sighting) {
	for _, bump := range modes.Line(mean, l.width, l.period > 0, minMass) {
		t, boundary := l.summit(mean, bump.Peak)
		s := sighting{Mode: Mode{At: p.pointAt(t), Boundary: boundary, Mass: min(bump.Mass, 1)}}
		if s.inside = s.At; boundary {
			s.inside = p.pointAt(max(l.at(0.5/evenCells), min(t, l.at(1-0.5/evenCells))))
		}
		for _, found := range byDraw {
			// A draw has the mode if it has one in the basin, and the heaviest stands for it.
			var best drawMode
			for _, m := range found {
				if bump.Holds(m.cell, len(mean)) && m.mass > best.mass {
					best = m
				}
			}
			if best.mass > 0 {
				s.seen = append(s.seen, p.pointAt(best.at))
			}
		}
		sightings = append(sightings, s)
	}
	return sightings
}

// scanLine returns the mean density of the line's cells, and each draw's modes.
func (p *Posterior) scanLine(l *line, rows rowSet) (mean []float64, byDraw [][]drawMode) {
	cost := p.atomCost(rows)
	mixtures := p.mixtures(min(maxModeDraws, p.afford(modeBudget, cost)))
	fresh := p.freshScores(rows, cost)

	byDraw = make([][]drawMode, len(mixtures))
	sums := newTable[float64](lineChunks, rows.n)
	parallel.For(p.threads, lineChunks, func(chunk int) {
		b, density := p.newBlock(rows, 0, rows.n), make([]float64, rows.n)
		b.fresh = fresh
		for s := chunk; s < len(mixtures); s += lineChunks {
			b.loadDensities(&mixtures[s])
			b.sum(density, &mixtures[s])
			l.levelEnds(density)
			vec.Axpy(sums[chunk], 1, density)
			for _, bump := range modes.Line(density, l.width, l.period > 0, p.minModeMass()) {
				at, _ := l.summit(density, bump.Peak)
				byDraw[s] = append(byDraw[s], drawMode{bump.Peak, at, bump.Mass})
			}
		}
	})
	mean = make([]float64, rows.n)
	for _, sum := range sums {
		vec.Axpy(mean, 1/float64(len(mixtures)), sum)
	}
	return mean, byDraw
}
