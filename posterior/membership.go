package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/vec"
)

const membershipBudget = 3e8

// A match ties the atoms of one draw to the clusters of a partition.
type match struct {
	*mixture
	clusters []int32 // of each atom, from 0, or -1 for none
	// shared lists the atoms that lie under several clusters. A row's part in one goes to the clusters of its other atoms.
	shared []int
	// valleys holds, for each cluster that is cut, the places where its pieces meet.
	valleys [][]float64
	// parts holds, for each atom that is shared or cut, the share of its weight in each cluster. It is nil for single components.
	parts [][]float64
}

// Memberships returns each observation's probability of belonging to each cluster. They sum to 1, but
// for the chance of a component that matches no cluster.
func (t *Partition) Memberships() [][]float64 {
	c := t.p.cells()
	all := vec.NewTable[float64](c.n, len(t.Clusters))
	t.eachMembership(c.all(), t.affordable(), func(i int, row []float64) { copy(all[i], row) })
	return spread(c, all)
}

// mostProbable tells assign to choose.
func mostProbable(int) int32 { return -1 }

// assign returns the cluster of each of the given cells, and its probability. That is
// the cluster that given returns, or if that is -1 the most probable one.
func (t *Partition) assign(cells []int32, given func(i int) int32) (labels []int32, probability []float64) {
	labels, probability = make([]int32, len(cells)), make([]float64, len(cells))
	t.eachMembership(cells, t.affordable(), func(i int, row []float64) {
		if labels[i] = given(i); labels[i] < 0 {
			labels[i] = int32(slices.Index(row, slices.Max(row)))
		}
		probability[i] = row[labels[i]]
	})
	return labels, probability
}

// affordable returns the draws from which memberships are found. They depend on the cost
// of all cells, so that a cell's answer is the same in any company.
func (t *Partition) affordable() []match {
	return thin(t.matches, t.p.afford(membershipBudget, t.p.cells().cost))
}

// eachMembership calls job, in parallel, with the probability of each cluster for each of the given cells.
func (t *Partition) eachMembership(cells []int32, matches []match, job func(i int, row []float64)) {
	rows := t.p.cells().pick(cells)
	t.p.eachBlock(rows, rows.blockSize(), nil, func(b *block) {
		shares, row := t.shares(b, cells[b.lo:b.lo+b.n], matches), make([]float64, len(t.Clusters))
		for i := range b.n {
			shares.Row(row, i)
			for k, sum := range row {
				row[k] = min(1, sum/float64(len(matches)))
			}
			job(b.lo+i, row)
		}
	})
}

// shares sums over draws the probability that each of a block's rows is in an atom that matches each cluster.
// A partition by component needs the cells of those rows, since a component of one keeps exactly its row.
func (t *Partition) shares(b *block, cells []int32, matches []match) vec.Matrix {
	c, shares, free := t.p.cells(), vec.NewMatrix(b.n, len(t.Clusters)), make([]float64, b.n)
	for s := range matches {
		m := &matches[s]
		if vec.Fill(free, 1); t.Joined() {
			b.odds(m.mixture)
		} else {
			b.responsibilities(m.mixture)
			c.creditSoleRows(shares, free, cells, m)
		}
		vec.Div(free, free, b.total)
		t.credit(shares, b, m, free)
	}
	return shares
}

// creditSoleRows credits each component of one with its row, and takes that from the share of its cell that is free.
func (c *cells) creditSoleRows(shares vec.Matrix, free []float64, cells []int32, m *match) {
	for k, row := range m.Sole {
		if row < 0 {
			continue
		}
		if i, found := slices.BinarySearch(cells, c.of[row]); found {
			one := 1 / float64(c.count[cells[i]])
			free[i] = max(0, free[i]-one)
			if m.clusters[k] >= 0 {
				shares.Col(int(m.clusters[k]))[i] += one
			}
		}
	}
}

// credit adds each atom's terms, times a factor for each row, to its cluster's column. It overwrites the terms.
func (t *Partition) credit(shares vec.Matrix, b *block, m *match, factor []float64) {
	if m.shared != nil {
		b.dissolve(m)
	}
	for k, cluster := range m.clusters {
		if cluster < 0 {
			continue
		}
		terms := b.terms.Col(k)
		if vec.Mul(terms, terms, factor); t.cuts == nil || t.cuts[cluster] == nil {
			vec.Axpy(shares.Col(int(cluster)), 1, terms)
			continue
		}
		for i, term := range terms {
			shares.Col(int(t.piece(m, cluster, b.along[i])))[i] += term
		}
	}
}

// dissolve hands the terms of shared atoms to each row's other atoms, in proportion. A row that has no others keeps them.
func (b *block) dissolve(m *match) {
	sums := vec.NewTable[float64](3, b.n)
	shared, own, keep := sums[0], sums[1], sums[2]
	for k := range m.k {
		if slices.Contains(m.shared, k) {
			vec.Axpy(shared, 1, b.terms.Col(k))
		} else {
			vec.Axpy(own, 1, b.terms.Col(k))
		}
	}
	for i, sum := range own {
		if own[i] = 1 + shared[i]/sum; sum < minWeight {
			own[i], keep[i] = 1, 1
		}
	}
	for k := range m.k {
		if slices.Contains(m.shared, k) {
			vec.Mul(b.terms.Col(k), b.terms.Col(k), keep)
		} else {
			vec.Mul(b.terms.Col(k), b.terms.Col(k), own)
		}
	}
}
