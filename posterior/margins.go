package posterior

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/margin"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Each column's distribution is linear in the weights. So every atom of a draw is tabulated once, and any group's
// table is a weighted sum of those. A table holds the moments of each column, and then the probabilities of each one's cells.

// The moments of a column.
const (
	firstMoment  = iota // about the origin; on a circle, the mean cosine
	secondMoment        // the same; the mean sine
	logMoment           // on the orthant, the mean log, up to a constant that the columns share
	moments
)

const (
	// A column's axis is cut at axisCuts quantiles of a sample, and at more for each component, up to mostAxisCuts.
	axisCuts, axisCutsEach, mostAxisCuts = 100, 10, 1000
	axisSampleEach                       = 30
	axisDraws                            = 32
)

// margins lay out the tables of a fit.
type margins struct {
	*Posterior
	axes    []*margin.Axis
	origins []float64
	// starts holds where each column's cells start, and then the length of a table.
	starts []int
	// length is how much of a table is wanted: all of it, or only the moments.
	length int
	// heaped holds the table of each heap, and heapRows each group's rows in each heap and then outside them.
	heaped, heapRows [][]float64
	// tabulator returns a function for one thread, whose work for one draw is about cost.
	tabulator func() tabulate
	cost      float64
}

// tabulate adds the table of atom k to one of zeros. It may be given only the room for the moments.
type tabulate func(table []float64, m *mixture, k int, r *rng.Rand)

// newMargins takes, for each column, the values at which a cell should end.
func (p *Posterior) newMargins(marks func(column int) []float64) *margins {
	t := &margins{Posterior: p, starts: []int{moments * len(p.obs.Columns)}}
	cuts := min(axisCuts+int(axisCutsEach*p.components), mostAxisCuts)
	// Half of the sample favours no group, so that a small one's narrow peak has its cells.
	groups := make([]int32, axisSampleEach*cuts)
	for i := range groups {
		if groups[i] = Pooled; i%2 == 1 {
			groups[i] = int32(spaced(i, len(groups), len(p.groupSizes)))
		}
	}
	heaps := p.realHeaps()
	for c, sample := range p.sample(p.mixtures(axisDraws), len(groups), groups, fixedSeed, streamMargins, 0).Values {
		support := p.support()
		plan := margin.Plan{Sample: sample, Cuts: cuts, Lo: support.lo, Hi: support.hi, Periodic: p.period() > 0, Marks: marks(c)}
		for _, heap := range heaps {
			plan.Points = append(plan.Points, heap.Value)
		}
		axis := margin.NewAxis(plan)
		t.axes, t.origins, t.starts = append(t.axes, axis), append(t.origins, quantile(sample, 0.5)), append(t.starts, t.starts[c]+axis.Cells())
	}
	t.length = t.starts[len(t.axes)]
	t.tabulateHeaps(heaps)
	switch {
	case p.obs.Kind == space.Values:
		t.useNormals()
	case p.obs.OneAngle():
		t.useQuadrature()
	default:
		t.usePoints()
	}
	return t
}

// support returns the range of every column. Parts are proportions, and directions have length 1.
func (p *Posterior) support() span {
	switch {
	case p.obs.Kind == space.Values:
		return span{math.Inf(-1), math.Inf(1)}
	case p.obs.Kind.ScaleFree():
		return span{0, 1}
	}
	return p.extent(0, nil)
}

// momentsOf and massesOf return one column's part of a table.
func (t *margins) momentsOf(table []float64, c int) []float64 { return table[c*moments:][:moments] }
func (t *margins) massesOf(table []float64, c int) []float64 {
	return table[t.starts[c]:t.starts[c+1]]
}

// hasCells reports whether a table has more than moments.
func (t *margins) hasCells(table []float64) bool { return len(table) > t.starts[0] }

// pointMoments returns the first two moments of a point mass in a column.
func (t *margins) pointMoments(c int, x float64) (first, second float64) {
	if period := t.axes[c].Period; period > 0 {
		second, first = math.Sincos(2 * math.Pi * x / period)
		return first, second
	}
	x -= t.origins[c]
	return x, x * x
}

// realHeaps returns those that count in estimates. On a line a heap is near the truth, as dry days are. On a circle
// it is a code that may be anywhere, as when a calm is written as north.
func (p *Posterior) realHeaps() []Heap {
	if p.period() > 0 {
		return nil
	}
	return p.Heaps()
}

// tabulateHeaps shares each heap among the groups as its value's rows are shared.
func (t *margins) tabulateHeaps(heaps []Heap) {
	if heaps == nil {
		return
	}
	t.heaped, t.heapRows = vec.NewTable[float64](len(heaps), t.length), vec.NewTable[float64](len(t.groupSizes), len(heaps)+1)
	for h, heap := range heaps {
		t.heaped[h][firstMoment], t.heaped[h][secondMoment] = t.pointMoments(0, heap.Value)
		t.massesOf(t.heaped[h], 0)[t.axes[0].PointCell(heap.Value)] = 1
		for _, rows := range t.heapRows {
			rows[h] = heap.Share.Mean // one row's worth of the other groups
		}
	}
	for i := range t.obs.Len() {
		rows, n := t.heapRows[0], float64(t.obs.CountOf(i))
		if t.groupsDiffer() {
			rows = t.heapRows[t.obs.Group[i]]
		}
		if h := t.obs.HeapOf(i); h >= 0 {
			excess := n * min(1, heaps[h].Share.Mean*float64(t.total)/float64(heaps[h].Rows))
			rows[h], n = rows[h]+excess, n-excess
		}
		rows[len(heaps)] += n
	}
}

// A blend holds the tables of one draw's atoms and heaps, and mixes them. It is not safe for concurrent use.
type blend struct {
	*margins
	tabulate tabulate
	tables   vec.Matrix
	weights  func(group int) []float64
}

func (t *margins) newBlend() *blend { return &blend{margins: t, tabulate: t.tabulator()} }

// load tabulates draw s.
func (b *blend) load(s int) {
	m, r := b.whole(s), rng.New(fixedSeed, streamMargins, 1, uint64(s))
	b.tables = b.tables.Reshape(b.length, m.k+len(b.heaped))
	for k := range m.k {
		clear(b.tables.Col(k))
		b.tabulate(b.tables.Col(k), &m, k, r)
	}
	for h, table := range b.heaped {
		copy(b.tables.Col(m.k+h), table)
	}
	if b.weights = func(group int) []float64 { return m.weights(group)[:m.k] }; b.heaped != nil {
		b.weights = b.withHeaps(&m, r)
	}
}

// withHeaps returns the weights of the atoms and then the heaps, whose shares it draws for each group.
func (t *margins) withHeaps(m *mixture, r *rng.Rand) func(group int) []float64 {
	sizes := []int64{t.total}
	if t.groupsDiffer() {
		sizes = t.groupSizes
	}
	weights := vec.NewTable[float64](len(sizes)+1, m.k+len(t.heaped))
	pooled, shares := weights[len(sizes)], make([]float64, len(t.heaped)+1)
	for j, size := range sizes {
		for h, rows := range t.heapRows[j] {
			shares[h] = r.Gamma(rows) + minWeight
		}
		vec.Scale(shares, 1/vec.Sum(shares), shares)
		vec.Scale(weights[j][:m.k], shares[len(t.heaped)], m.weights(j)[:m.k])
		copy(weights[j][m.k:], shares)
		vec.Axpy(pooled, float64(size)/float64(t.total), weights[j])
	}
	return func(group int) []float64 {
		if group == Pooled || !t.groupsDiffer() {
			return pooled
		}
		return weights[group]
	}
}

// mix writes a group's table.
func (b *blend) mix(dst []float64, group int) { vec.Affine(dst, 0, b.weights(group), b.tables) }

// noMarks suits newMargins where no share is asked for.
func noMarks(int) []float64 { return nil }
