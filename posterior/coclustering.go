package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const maxCoClustering = 1000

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

	co := CoClustering{Probability: vec.NewTable[float64](len(items), len(items))}
	draws := partition.Draws{Clusters: l.Clusters}
	for _, it := range items {
		draws.Labels = append(draws.Labels, t.clustersOf(l.Labels[it.index], it.row))
		co.Rows, co.Labels = append(co.Rows, it.row), append(co.Labels, t.Labels[it.row])
	}
	parallel.For(t.p.threads, len(items), func(i int) {
		for j := range i + 1 {
			together := draws.Together(i, j)
			co.Probability[i][j], co.Probability[j][i] = together, together
		}
	})
	return co
}

// clustersOf returns the cluster of an observation in each draw, given its component in each.
func (t *Partition) clustersOf(components []int32, row int) []int32 {
	if !t.Joined() {
		return components
	}
	x := make([]float64, len(t.p.obs.Columns))
	t.p.obs.At(x, nil, row)
	clusters, place := make([]int32, len(components)), t.p.along(x)
	for s, k := range components {
		switch m := &t.matches[s]; {
		case m.clusters[k] < 0:
			clusters[s] = ^k
		case slices.Contains(m.shared, int(k)):
			clusters[s] = t.Labels[row] - 1
		default:
			clusters[s] = t.piece(m, m.clusters[k], place)
		}
	}
	return clusters
}
