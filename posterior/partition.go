package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Loss says how far apart two partitions are.
type Loss string

// The losses that Partition can minimise.
const (
	VI     Loss = "vi" // variation of information, the default
	Binder Loss = "binder"
)

var losses = map[Loss]partition.Loss{VI: partition.VI, Binder: partition.Binder}

const (
	membershipBudget = 3e8
	maxCoClustering  = 1000
)

// A Partition is one clustering of the rows that stands for all the draws.
type Partition struct {
	Loss        Loss
	Labels      []int32   // by observation, from 1 by falling size
	Probability []float64 // that the observation belongs to its cluster
	Clusters    []Cluster

	p       *Posterior
	matches []match
}

// A match ties the atoms of one draw to the clusters of a partition.
type match struct {
	*mixture
	clusters []int32 // of each atom, from 0, or -1 for none
}

// Partition returns the partition of least expected loss. The empty loss is VI.
func (p *Posterior) Partition(loss Loss) (*Partition, error) {
	find, ok := p.partitions[cmp.Or(loss, VI)]
	if !ok {
		return nil, input.Errorf("there is no loss %q; use %q or %q", loss, VI, Binder)
	}
	return find(), nil
}

// Coarse reports whether the partition hides structure: the draws use far more
// components than it has clusters, and it has only one, or fewer than the density has peaks.
// Spare components that merely share a peak are no sign of that.
func (t *Partition) Coarse() bool {
	used, found := t.p.ComponentCount().Mode(), len(t.Clusters)
	return used >= 2*found && used > found+2 && found < max(2, len(t.p.Modes().Peaks))
}

func (p *Posterior) findPartition(loss Loss, f partition.Loss) *Partition {
	c, l := p.cells(), p.labels()
	t := &Partition{Loss: loss, p: p}
	items := l.Minimise(f, p.threads)
	var labels []int32
	var probability []float64
	// Moving tied rows together can empty a cluster, whose atoms must then be matched anew.
	for emptied := true; emptied; {
		t.Clusters = make([]Cluster, partition.Compact(items))
		t.matches = t.matches[:0]
		for s, clusters := range l.Match(items) {
			t.matches = append(t.matches, match{&l.mixtures[s], clusters})
		}
		labels, probability = t.assign(l.cells, func(i int) int32 {
			if p.total <= maxItems && c.count[l.cells[i]] == 1 {
				return items[l.starts[i]]
			}
			return -1
		})
		for i, label := range labels {
			for item := l.starts[i]; item < l.starts[i+1]; item++ {
				items[item] = label
			}
		}
		emptied = partition.Compact(slices.Clone(items)) < len(t.Clusters)
	}
	if len(l.cells) < c.n {
		all := make([]int32, c.n)
		for cell := range all {
			all[cell] = int32(cell)
		}
		labels, probability = t.assign(all, func(int) int32 { return -1 })
	}
	t.Labels, t.Probability = spread(c, labels), spread(c, probability)
	t.number()
	t.describe()
	return t
}

// assign returns the cluster of each of the given cells, and its probability. That is
// the cluster that given returns, or if that is -1 the most probable one.
func (t *Partition) assign(cells []int32, given func(i int) int32) (labels []int32, probability []float64) {
	c := t.p.cells()
	// The draws depend on the cost of all cells, so a cell's answer is the same in any company.
	matches := thin(t.matches, t.p.afford(membershipBudget, c.cost))
	rows := c.pick(cells)
	labels, probability = make([]int32, rows.n), make([]float64, rows.n)
	t.p.eachBlock(rows, rows.blockSize(), nil, func(b *block) {
		shares := b.memberships(c, cells[b.lo:b.lo+b.n], matches, len(t.Clusters))
		row := make([]float64, len(t.Clusters))
		for i := range b.n {
			shares.Row(row, i)
			label := given(b.lo + i)
			if label < 0 {
				label = int32(slices.Index(row, slices.Max(row)))
			}
			labels[b.lo+i], probability[b.lo+i] = label, min(1, row[label]/float64(len(matches)))
		}
	})
	return labels, probability
}

// memberships sums over draws the probability that a row of each of the block's
// cells is in an atom that matches each cluster.
func (b *block) memberships(c *cells, cells []int32, matches []match, clusters int) vec.Matrix {
	shares, free := vec.NewMatrix(b.n, clusters), make([]float64, b.n)
	for _, m := range matches {
		b.responsibilities(m.mixture)
		vec.Fill(free, 1)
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
		vec.Div(free, free, b.total)
		b.credit(shares, m, free)
	}
	return shares
}

// credit adds each atom's terms, times a factor for each row, to its cluster's column.
func (b *block) credit(shares vec.Matrix, m match, factor []float64) {
	for k, cluster := range m.clusters {
		if cluster >= 0 {
			vec.Mul(b.terms.Col(k), b.terms.Col(k), factor)
			vec.Axpy(shares.Col(int(cluster)), 1, b.terms.Col(k))
		}
	}
}

// number orders the clusters by falling size, and counts the labels from 1.
func (t *Partition) number() {
	sizes, order := make([]int64, len(t.Clusters)), make([]int, len(t.Clusters))
	for i, label := range t.Labels {
		sizes[label] += t.p.obs.CountOf(i)
	}
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	place := make([]int32, len(order))
	for k, old := range order {
		place[old], t.Clusters[k].Size = int32(k), sizes[old]
	}
	for i, label := range t.Labels {
		t.Labels[i] = place[label] + 1
	}
	for _, m := range t.matches {
		for k, cluster := range m.clusters {
			if cluster >= 0 {
				m.clusters[k] = place[cluster]
			}
		}
	}
}

// AdjustedRand compares the partition with known labels, one for each observation.
// Rows with a negative label are left out.
func (t *Partition) AdjustedRand(known []int32) (float64, error) {
	if len(known) != len(t.Labels) {
		return 0, input.Errorf("there are %d known labels for %d rows; give one for each row", len(known), len(t.Labels))
	}
	counts := map[[2]int32]int64{}
	for i, label := range known {
		if label >= 0 {
			counts[[2]int32{t.Labels[i], label}] += t.p.obs.CountOf(i)
		}
	}
	return partition.AdjustedRand(counts), nil
}

// CoClustering holds the probability that pairs of rows share a cluster.
type CoClustering struct {
	Rows        []int       // indices of observations, sorted by cluster; one with a count may recur
	Labels      []int32     // their clusters
	Probability [][]float64 // symmetric
}

// CoClustering returns the matrix for an even sample of at most n rows, and at most 1000.
func (t *Partition) CoClustering(n int) CoClustering {
	c, l := t.p.cells(), t.p.labels()
	type item struct{ index, row int }
	rowsOf := make([][]int, len(l.cells))
	for row, cell := range c.of {
		if i, found := slices.BinarySearch(l.cells, cell); found {
			rowsOf[i] = append(rowsOf[i], row)
		}
	}
	var items []item
	for i, rows := range rowsOf {
		for index := l.starts[i]; index < l.starts[i+1]; index++ {
			items = append(items, item{index, rows[(index-l.starts[i])%len(rows)]})
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(t.Labels[a.row], t.Labels[b.row]) })
	items = thin(items, clamp(n, 0, maxCoClustering))

	co := CoClustering{Probability: newTable[float64](len(items), len(items))}
	for _, it := range items {
		co.Rows, co.Labels = append(co.Rows, it.row), append(co.Labels, t.Labels[it.row])
	}
	parallel.For(t.p.threads, len(items), func(i int) {
		for j := range i + 1 {
			together := l.Together(items[i].index, items[j].index)
			co.Probability[i][j], co.Probability[j][i] = together, together
		}
	})
	return co
}
