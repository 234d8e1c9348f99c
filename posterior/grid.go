package posterior

import (
	"math"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Grid is a set of cell midpoints that covers the support, or for values the
// data and a margin.
type Grid struct {
	Points [][]float64 // [point][column], in input units
	Sizes  []float64   // each cell's measure: the sum of size times density is the integral
	// In one dimension, Axes[0] holds the first column of each point, and rises. In two,
	// Points[i*len(Axes[1])+j] lies at Axes[0][i] and Axes[1][j], which for directions are
	// spherical angles in radians. Three parts have no Axes: their cells are equal triangles.
	Axes [][]float64
}

const (
	maxGridPoints = 4_000_000
	// gridSample is the size of the predictive sample that shows where the mass is.
	gridSample = 8000
)

// Grid returns a grid with n cells a side. With n = 0 it picks enough to resolve
// narrow components. It is an error for data of more than two dimensions.
func (p *Posterior) Grid(n int) (*Grid, error) {
	dim := p.obs.Dimension()
	if dim > 2 {
		return nil, input.Errorf("the columns %s span %d dimensions, too many for a grid",
			strings.Join(p.obs.Columns, ","), dim)
	}
	if most := int(math.Pow(maxGridPoints, 1/float64(dim))); n < 0 || n > most {
		return nil, input.Errorf("a grid for these data has from 1 to %d cells a side, but %d was given", most, n)
	}
	spans := p.gridSpans()
	if n == 0 {
		n = p.gridCells(spans)
	}
	switch {
	case dim == 1:
		return p.lineGrid(spans[0], n), nil
	case p.obs.Kind == space.Parts:
		return triangleGrid(n), nil
	}
	return p.planeGrid(spans, n), nil
}

// GridWithin returns the grid that Grid(0) picks, or a coarser one if that has more than
// limit points. It exceeds the limit where fewer points would miss a narrow component.
func (p *Posterior) GridWithin(limit int) (*Grid, error) {
	if p.obs.Dimension() != 1 { // only a line has cells to spare
		return p.Grid(0)
	}
	spans := p.gridSpans()
	n := p.gridCells(spans)
	if n > limit {
		// A multiple of step gives round coordinates.
		const step = 90
		needed := math.Ceil(p.deviationsAcross(spans)/step) * step
		allowed := max(limit/step, 1) * step
		n = int(min(max(needed, float64(allowed)), float64(n)))
	}
	return p.lineGrid(spans[0], n), nil
}

// gridSpans returns the range that a grid covers in each dimension.
func (p *Posterior) gridSpans() []span {
	sample := p.samplePoints(p.mixtures(minDraws), Pooled, gridSample, rng.New(fixedSeed, streamGrid))
	spans := make([]span, p.obs.Dimension())
	for c := range spans {
		spans[c] = p.extent(c, sample)
	}
	return spans
}

// gridCells returns a round number of cells a side that resolves the narrowest
// component. The midpoint rule needs one to a standard deviation, and a curve more.
func (p *Posterior) gridCells(spans []span) int {
	deviations := p.deviationsAcross(spans)
	if len(spans) == 1 {
		return 360 * int(max(2, min(math.Ceil(3*deviations/360), 50)))
	}
	affordable := math.Sqrt(2 * densityBudget / (minDraws * (p.components + 1) * (nodeCost(p.kernel) + 3)))
	return 30 * int(max(3, min(math.Ceil(deviations/30), affordable/30, 15)))
}

// deviationsAcross returns how many standard deviations of the narrowest component
// that matters fit into a span, in a typical draw.
func (p *Posterior) deviationsAcross(spans []span) float64 {
	// The lower quartile of the gaps between normal points is 0.45 standard
	// deviations. Unlike a variance it is proof against heavy tails and the wrap.
	const pairs, quartileGap = 64, 0.45
	sim := p.newSimulator(rng.New(fixedSeed, streamGrid, 1))
	directions := [][]float64{{1}}
	if len(spans) == 2 { // a component may be thin across a diagonal, as when the third part is small
		directions = [][]float64{{1, 0}, {0, 1}, {1, 1}, {1, -1}}
	}
	points, gaps := vec.NewTable[float64](2, len(p.obs.Columns)), vec.NewTable[float64](len(directions), pairs)
	gap := make([]float64, len(spans))
	mixtures := p.mixtures(9)
	most := make([]float64, len(mixtures))
	for s, m := range mixtures {
		for k, weight := range m.weights(Pooled)[:m.k] {
			if weight < p.minModeMass() {
				continue
			}
			for i := range pairs {
				sim.fromAtom(points[0], m.atom(k))
				sim.fromAtom(points[1], m.atom(k))
				for c, across := range spans {
					gap[c] = (p.coordinate(points[0], c) - p.coordinate(points[1], c)) / (across.hi - across.lo)
				}
				for d, direction := range directions {
					gaps[d][i] = math.Abs(vec.Dot(direction, gap))
				}
			}
			for _, along := range gaps {
				most[s] = max(most[s], quartileGap/quantile(along, 0.25))
			}
		}
	}
	return quantile(most, 0.5)
}

func (p *Posterior) lineGrid(s span, n int) *Grid {
	g := &Grid{Axes: [][]float64{s.midpoints(n)}, Sizes: slices.Repeat([]float64{(s.hi - s.lo) / float64(n)}, n)}
	for i, t := range g.Axes[0] {
		g.Points = append(g.Points, p.pointAt(t))
		g.Axes[0][i] = g.Points[i][0]
	}
	return g
}

func (p *Posterior) planeGrid(spans []span, n int) *Grid {
	g := &Grid{Axes: [][]float64{spans[0].midpoints(n), spans[1].midpoints(n)}}
	area := (spans[0].hi - spans[0].lo) * (spans[1].hi - spans[1].lo) / float64(n*n)
	for _, x := range g.Axes[0] {
		size := area
		if p.obs.Kind == space.Directions {
			size *= math.Sin(x)
		}
		for _, y := range g.Axes[1] {
			g.Points, g.Sizes = append(g.Points, p.pointAt(x, y)), append(g.Sizes, size)
		}
	}
	return g
}

func triangleGrid(n int) *Grid {
	g := &Grid{Sizes: slices.Repeat([]float64{0.5 / float64(n*n)}, n*n)}
	add := func(a, b int) {
		thirds := float64(3 * n)
		g.Points = append(g.Points, []float64{float64(a) / thirds, float64(b) / thirds, float64(3*n-a-b) / thirds})
	}
	for i := range n {
		for j := range n - i {
			add(3*i+1, 3*j+1)
			if i+j+1 < n { // the inverted triangle beside it
				add(3*i+2, 3*j+2)
			}
		}
	}
	return g
}
