// Package partition finds one clustering that stands for many sampled ones.
//
// Both of its losses have the form Σ f(a) + Σ f(b) - 2 Σ f(n), where a and b are
// the sizes of the clusters of two partitions, and n the counts of their
// contingency table. So the search needs only one table for each draw, and nothing
// that is quadratic in the number of items.
package partition

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Loss is the function f.
type Loss func(n float64) float64

// VI gives the variation of information, times the number of items.
func VI(n float64) float64 {
	if n == 0 {
		return 0
	}
	return n * math.Log(n)
}

// Binder gives the number of pairs that are together in just one of the partitions.
func Binder(n float64) float64 { return n * (n - 1) / 2 }

// Draws holds sampled clusterings of the same items.
type Draws struct {
	// Clusters gives each draw's number of clusters, of which some may be empty.
	Clusters []int
	// Labels holds item i's cluster in draw s at Labels[i][s].
	Labels [][]int32
	// Leniency is taken from the 2 in the loss. It makes parting what a draw joins cheaper than joining
	// what it parts, and so gives more clusters (Dahl, Johnson and Müller 2022).
	Leniency float64
}

// draw returns the labels of draw s.
func (d *Draws) draw(s int) []int32 {
	labels := make([]int32, len(d.Labels))
	for i, item := range d.Labels {
		labels[i] = item[s]
	}
	return labels
}

// thin returns at most n evenly spaced draws.
func (d *Draws) thin(n int) *Draws {
	all := len(d.Clusters)
	if all <= n {
		return d
	}
	thin := &Draws{Leniency: d.Leniency, Labels: vec.NewTable[int32](len(d.Labels), n)}
	for s := range n {
		thin.Clusters = append(thin.Clusters, d.Clusters[s*all/n])
	}
	for i, item := range d.Labels {
		for s := range n {
			thin.Labels[i][s] = item[s*all/n]
		}
	}
	return thin
}

// Together returns the share of draws in which two items share a cluster.
func (d *Draws) Together(i, j int) float64 {
	same := 0
	for s, label := range d.Labels[i] {
		if label == d.Labels[j][s] {
			same++
		}
	}
	return float64(same) / float64(len(d.Clusters))
}

// Match returns, for each cluster of each draw, the cluster of the given partition
// that has the greatest Jaccard overlap with it. That is -1 for an empty cluster,
// and for a lone item that the partition puts in a crowd: that draw says that it is
// not one of them.
func (d *Draws) Match(labels []int32) [][]int32 {
	clusters := int(slices.Max(labels)) + 1
	t := newTables(d, labels, clusters)
	match := make([][]int32, len(d.Clusters))
	for s, count := range d.Clusters {
		match[s] = make([]int32, count)
		for k := range count {
			row := t.counts[t.row(s, int32(k)):][:clusters]
			var size int32
			for _, n := range row {
				size += n
			}
			best, bestOverlap := int32(-1), 0.0
			for l, n := range row {
				if n == 0 || size == 1 && t.sizes[l] > 2 {
					continue
				}
				if overlap := float64(n) / float64(size+t.sizes[l]-n); overlap > bestOverlap {
					best, bestOverlap = int32(l), overlap
				}
			}
			match[s][k] = best
		}
	}
	return match
}

// tables holds the contingency tables of a partition with every draw. They have a
// row for each cluster of each draw, and width columns.
type tables struct {
	width  int
	starts []int // of each draw's table
	counts []int32
	sizes  []int32
}

func newTables(d *Draws, labels []int32, width int) tables {
	t := tables{width: width, sizes: make([]int32, width)}
	end := 0
	for _, k := range d.Clusters {
		t.starts = append(t.starts, end)
		end += k * width
	}
	t.counts = make([]int32, end)
	for i, l := range labels {
		t.sizes[l]++
		for s, k := range d.Labels[i] {
			t.counts[t.row(s, k)+int(l)]++
		}
	}
	return t
}

// row returns where the row of cluster k of draw s starts.
func (t *tables) row(s int, k int32) int { return t.starts[s] + int(k)*t.width }

// Compact renumbers labels from 0 in order of first appearance, and returns how many there are.
func Compact(labels []int32) int {
	number := map[int32]int32{}
	for i, l := range labels {
		if _, ok := number[l]; !ok {
			number[l] = int32(len(number))
		}
		labels[i] = number[l]
	}
	return len(number)
}

// AdjustedRand returns the adjusted Rand index of two labellings, given how many
// items have each pair of labels. It is NaN for fewer than two items.
func AdjustedRand(counts map[[2]int32]int64) float64 {
	pairs := make([][2]int32, 0, len(counts))
	for pair := range counts {
		pairs = append(pairs, pair)
	}
	// A fixed order keeps the rounding of huge counts the same from run to run.
	slices.SortFunc(pairs, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	sizes := [2]map[int32]float64{{}, {}}
	var items, both float64
	var each [2]float64
	for _, pair := range pairs {
		n := float64(counts[pair])
		items += n
		both += Binder(n)
		for side, label := range pair {
			each[side] += Binder(n) + n*sizes[side][label]
			sizes[side][label] += n
		}
	}
	if items < 2 {
		return math.NaN()
	}
	if each[0] == both && each[1] == both {
		return 1 // the formula is 0/0 when they agree on one cluster, or on all apart
	}
	chance := each[0] * each[1] / Binder(items)
	return (both - chance) / ((each[0]+each[1])/2 - chance)
}
