package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/space"
)

// These keep the working set of a block within the processor's cache.
const (
	blockRows  = 256
	blockNodes = 4096
)

// A rowSet lists points or rounded rows to evaluate.
type rowSet struct {
	n int
	// at copies row i. It leaves step alone if all rows are exact.
	at    func(value, step []float64, i int)
	group func(i int) int
	// covariates writes them in the kernel's coordinates, for a joint posterior. conditional scores the rows given those.
	covariates  func(dst []float64, i int)
	conditional bool
	// nodes is the typical number for a row that is rounded in several columns.
	nodes int
	// recorded scores them as values that were written down, which may be in a heap.
	recorded bool
}

// pointSet lists exact points, each in its group, or Pooled if groups is nil.
func pointSet(points [][]float64, groups []int) rowSet {
	return rowSet{
		n:  len(points),
		at: func(value, _ []float64, i int) { copy(value, points[i]) },
		group: func(i int) int {
			if groups == nil {
				return Pooled
			}
			return groups[i]
		},
	}
}

// pick lists some of the rows.
func (s rowSet) pick(rows []int32) rowSet {
	return rowSet{
		n:          len(rows),
		at:         func(value, step []float64, i int) { s.at(value, step, int(rows[i])) },
		group:      func(i int) int { return s.group(int(rows[i])) },
		covariates: func(dst []float64, i int) { s.covariates(dst, int(rows[i])) },
		nodes:      s.nodes, recorded: s.recorded, conditional: s.conditional,
	}
}

// givenCovariates returns the same rows, to be scored given their covariates if they have any.
func (s rowSet) givenCovariates() rowSet {
	s.conditional = true
	return s
}

// blockSize returns the rows in a block: fewer for a short set, so that threads can share it.
func (s rowSet) blockSize() int {
	return clamp(blockNodes/max(s.nodes, 1), 1, clamp((s.n+63)/64*8, 32, blockRows))
}

// typicalNodes returns the mean number of nodes in a sample of the rows.
func (p *Posterior) typicalNodes(rows rowSet) int {
	tried, nodes := min(rows.n, 64), 0
	for i := range tried {
		row := spaced(i, tried, rows.n)
		nodes += p.newBlock(rows, row, row+1).nodes.Rows
	}
	return nodes / max(tried, 1)
}

// eachBlock calls job, in parallel, with each block of the given size.
func (p *Posterior) eachBlock(rows rowSet, size int, fresh *freshComponents, job func(b *block)) {
	parallel.For(p.threads, (rows.n+size-1)/size, func(i int) {
		b := p.newBlock(rows, i*size, min(rows.n, (i+1)*size))
		b.scoreFresh(fresh)
		job(b)
	})
}

// eachScoredBlock is eachBlock for rows whose freshScores are known.
func (p *Posterior) eachScoredBlock(rows rowSet, fresh freshScores, job func(b *block)) {
	p.eachBlock(rows, rows.blockSize(), nil, func(b *block) {
		if copy(b.fresh, fresh.own[b.lo:]); b.covariates != nil {
			copy(b.covariates.fresh, fresh.covariates[b.lo:])
		}
		job(b)
	})
}

// atomCost estimates the work of scoring all the rows under one atom.
func (p *Posterior) atomCost(rows rowSet) float64 {
	size := rows.blockSize()
	blocks := (rows.n + size - 1) / size
	tried, cost := min(blocks, 16), 0.0
	for i := range tried {
		lo := spaced(i, tried, blocks) * size
		cost += p.newBlock(rows, lo, min(rows.n, lo+size)).cost()
	}
	return max(1, cost*float64(blocks)/float64(max(tried, 1)))
}

// cells lists the distinct rows among some observations, so that each is scored
// once. They are sorted by step and value, so neighbouring intervals share their ends.
type cells struct {
	rowSet
	of      []int32 // the cell of each observation
	example []int32 // an observation in each cell
	count   []int64 // the rows in each cell, counts included
	cost    float64 // their atomCost
}

func (p *Posterior) findCells() *cells {
	return p.distinct(p.obs, func(i int) int { return int(p.obs.Group[i]) })
}

// distinct returns the cells of rows. Groups tell rows apart only under an HDP.
func (p *Posterior) distinct(rows *space.Observations, group func(i int) int) *cells {
	if !p.hierarchical() {
		group = func(int) int { return Pooled }
	} else if p.obs.Group == nil {
		group = func(int) int { return 0 }
	}
	// Carrying the leading keys spares most comparisons a visit to the columns.
	type key struct {
		step, value float64
		row         int32
	}
	keys := make([]key, rows.Len())
	for i := range keys {
		keys[i] = key{value: rows.Values[0][i], row: int32(i)}
		if rows.Steps != nil {
			keys[i].step = rows.Steps[0][i]
		}
	}
	columns := slices.Concat(rows.Values, rows.Steps)
	if p.obs.Given != nil {
		columns = append(columns, rows.Given.Values...)
	}
	compare := func(a, b key) int {
		if a.step != b.step {
			return cmp.Compare(a.step, b.step)
		}
		if a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		for _, column := range columns[1:] {
			if x, y := column[a.row], column[b.row]; x != y {
				return cmp.Compare(x, y)
			}
		}
		return cmp.Compare(group(int(a.row)), group(int(b.row)))
	}
	slices.SortFunc(keys, compare)

	c := &cells{of: make([]int32, len(keys))}
	for i, k := range keys {
		if i == 0 || compare(keys[i-1], k) != 0 {
			c.example, c.count = append(c.example, k.row), append(c.count, 0)
		}
		cell := len(c.example) - 1
		c.of[k.row] = int32(cell)
		c.count[cell] += rows.CountOf(int(k.row))
	}
	c.rowSet = rowSet{at: rows.At, group: group, covariates: rows.CovariatesAt, recorded: true}.pick(c.example)
	c.nodes = p.typicalNodes(c.rowSet)
	c.cost = p.atomCost(c.rowSet)
	return c
}

// all lists every cell.
func (c *cells) all() []int32 {
	all := make([]int32, c.n)
	for cell := range all {
		all[cell] = int32(cell)
	}
	return all
}

// spread gives each observation the value of its cell.
func spread[T any](c *cells, byCell []T) []T {
	byRow := make([]T, len(c.of))
	for i, cell := range c.of {
		byRow[i] = byCell[cell]
	}
	return byRow
}
