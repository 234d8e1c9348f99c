package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/cluster"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	maxItems = 5000
	// maxLabels bounds items times draws.
	maxLabels     = 2 << 20
	maxLabelDraws = 8000
	labelBudget   = 3e8
)

// An itemSample holds the rows and the draws from which partitions are found: all the rows, or an even
// sample of them. An item is one occurrence of a row.
type itemSample struct {
	cells    []int32 // those that have items, in order
	rows     rowSet  // the same cells
	starts   []int   // the items of cells[i] are starts[i] to starts[i+1]-1
	total    int64   // the rows that they stand for
	mixtures []mixture
}

func (p *Posterior) sampleItems() *itemSample {
	l := p.itemsOf(p.cells().all())
	l.mixtures = p.mixtures(min(maxLabels/l.starts[len(l.cells)], maxLabelDraws, p.afford(labelBudget, p.atomCost(l.rows))))
	return l
}

// itemsOf samples the rows of some cells. The sample has no draws.
func (p *Posterior) itemsOf(cells []int32) *itemSample {
	c, l, counts := p.cells(), &itemSample{}, make([]int64, len(cells))
	for i, cell := range cells {
		counts[i], l.total = c.count[cell], l.total+c.count[cell]
	}
	picks := systematic(counts, int(min(l.total, maxItems)))
	for item, i := range picks {
		if item == 0 || i != picks[item-1] {
			l.cells, l.starts = append(l.cells, cells[i]), append(l.starts, item)
		}
	}
	l.starts, l.rows = append(l.starts, len(picks)), c.pick(l.cells)
	return l
}

// eachDraw calls job, in parallel, with each of n draws and a block of all the rows.
func (p *Posterior) eachDraw(rows rowSet, n int, job func(b *block, s int)) {
	workers := min(p.threads, n)
	parallel.For(workers, workers, func(first int) {
		b := p.newBlock(rows, 0, rows.n)
		for s := first; s < n; s += workers {
			job(b, s)
		}
	})
}

// A scatter holds the items outside heaps as points: along the line in one dimension, and otherwise as
// standardised values or log ratios, and any covariates. A rounded row lies at a random place in its box, and a gap is drawn from its posterior.
type scatter struct {
	cluster.Rows
	cell []int32 // of each point, as an index into the items' cells
}

// newScatter takes the log of each observation's density given the others.
func (p *Posterior) newScatter(l *itemSample, logCPO []float64, byGroup bool) *scatter {
	c, r := p.cells(), rng.New(fixedSeed, streamScatter)
	weight := float64(l.total) / float64(l.starts[len(l.cells)])
	s := &scatter{Rows: cluster.Rows{Dim: p.obs.JointDimension(), Period: p.period(), Weight: weight}}
	heaped := func(cell int32) bool { return p.obs.HeapOf(int(c.example[cell])) >= 0 }
	onlyHeaps := !slices.ContainsFunc(l.cells, func(cell int32) bool { return !heaped(cell) })
	for i, cell := range l.cells {
		if onlyHeaps || !heaped(cell) {
			s.cell = append(s.cell, slices.Repeat([]int32{int32(i)}, l.starts[i+1]-l.starts[i])...)
		}
	}
	s.Points = vec.NewMatrix(len(s.cell), s.Dim)
	box, x := model.NewBox(p.obs, 0), make([]float64, len(p.obs.Columns))
	place, u := box.T, box.X
	rows, logOfGaps := p.completeWithDensities(l.rows.pick(s.cell))
	logSmooth := math.Log(p.smoothShare())
	for point, i := range s.cell {
		p.loadBox(&box, rows, point)
		for j := range place {
			place[j] = -r.Exp()
		}
		// Tied rows take turns along the first side of their box.
		tied := l.starts[i+1] - l.starts[i]
		place[0] = math.Log((float64(point%tied) + math.Exp(place[0])) / float64(tied))
		p.obs.Place(u, box.Value, box.Step, place)
		example := c.example[l.cells[i]]
		s.LogDensity = append(s.LogDensity, logCPO[example]-logSmooth+logOfGaps[point]+p.flatten(x, u[:p.obs.Dim()]))
		if s.Points.SetRow(point, u[len(u)-s.Dim:]); byGroup {
			s.Group = append(s.Group, p.obs.Group[example])
		}
	}
	return s
}

// completeWithDensities is complete, and also returns the log density of the values that it drew, given the rest of their rows.
func (p *Posterior) completeWithDensities(rows rowSet) (completed rowSet, logDensities []float64) {
	logDensities = make([]float64, rows.n)
	completed, incomplete := p.complete(rows)
	if incomplete == nil {
		return rows, logDensities
	}
	mixtures, fresh := p.mixtures(minDraws), p.freshComponents(p.cells().cost)
	before := p.logPredictive(rows.pick(incomplete), mixtures, fresh)
	for n, after := range p.logPredictive(completed.pick(incomplete), mixtures, fresh) {
		logDensities[incomplete[n]] = after - before[n]
	}
	return completed, logDensities
}

// flatten turns kernel coordinates into a scatter's, which end u. It returns what that adds
// to a log density in the user's measure. x is scratch.
func (p *Posterior) flatten(x, u []float64) (logFactor float64) {
	const leastLog = -700 // for an exact 0
	if p.obs.Geometry == space.Orthant {
		for c := range u {
			u[c] = max(u[c], leastLog)
		}
	}
	if p.obs.FromKernel(x, u); p.obs.JointDimension() == 1 {
		u[len(u)-1] = p.along(x)
		return p.logRatioFactor(x)
	}
	logFactor = -p.obs.ToKernel(make([]float64, len(u)), x)
	if p.obs.Geometry == space.Orthant {
		logFactor += vec.Sum(u)
		for c := len(u) - 1; c >= 0; c-- {
			u[c] -= u[0]
		}
	}
	return logFactor
}
