package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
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

// A Partition is one division of the rows that stands for all the draws. Its parts are joined
// components if it comes from [Posterior.Clusters], and single ones if from [Posterior.Partition].
type Partition struct {
	Loss        Loss      // empty for joined components
	Labels      []int32   // by observation, from 1 by falling size
	Probability []float64 // that the observation belongs to its cluster
	Clusters    []Cluster
	// Count is the posterior of the number of clusters, without those of one or two rows. It is nil for single components.
	Count Distribution

	p       *Posterior
	matches []match
	cuts    []*cut // of each cluster, or nil
}

// Joined reports whether the clusters are sets of components.
func (t *Partition) Joined() bool { return t.Loss == "" }

// Partition returns the division of the rows by component that has the least expected loss. The empty loss is VI.
func (p *Posterior) Partition(loss Loss) (*Partition, error) {
	find, ok := p.joint.partitions[cmp.Or(loss, VI)]
	if !ok {
		return nil, input.Errorf("there is no loss %q; use %q or %q", loss, VI, Binder)
	}
	return find(), nil
}

// Coarse reports whether a partition by component hides structure: the draws use far more
// components than it has clusters, and it has only one, or fewer than the density has peaks.
// Spare components that merely share a peak are no sign of that.
func (t *Partition) Coarse() bool {
	used, found := t.p.ComponentCount().Mode(), len(t.Clusters)
	return !t.Joined() && used >= 2*found && used > found+2 && found < max(2, len(t.p.Modes().Peaks))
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
			t.matches = append(t.matches, match{mixture: &l.mixtures[s], clusters: clusters})
		}
		labels, probability = t.assign(l.cells, func(i int) int32 {
			if p.total <= maxItems && c.count[l.cells[i]] == 1 {
				return items[l.starts[i]]
			}
			return mostProbable(i)
		})
		for i, label := range labels {
			for item := l.starts[i]; item < l.starts[i+1]; item++ {
				items[item] = label
			}
		}
		emptied = partition.Compact(slices.Clone(items)) < len(t.Clusters)
	}
	t.finish(labels, probability)
	return t
}

// finish takes the labels of the items' cells, if they are known, and completes the partition.
func (t *Partition) finish(labels []int32, probability []float64) {
	c := t.p.cells()
	if len(labels) < c.n {
		labels, probability = t.assign(c.all(), mostProbable)
	}
	t.Labels, t.Probability = spread(c, labels), spread(c, probability)
	t.number()
	t.describe()
}

// number orders the clusters by falling size, and counts the labels from 1.
func (t *Partition) number() {
	order := make([]int32, len(t.Clusters))
	for i, label := range t.Labels {
		t.Clusters[label].Size += t.p.obs.CountOf(i)
	}
	for k := range order {
		order[k] = int32(k)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(t.Clusters[b].Size, t.Clusters[a].Size) })
	place := make([]int32, len(order))
	for k, old := range order {
		place[old] = int32(k)
	}
	renumber := func(clusters []int32) {
		for i, k := range clusters {
			if k >= 0 {
				clusters[i] = place[k]
			}
		}
	}
	for i, label := range t.Labels {
		t.Labels[i] = place[label] + 1
	}
	t.Clusters, t.cuts = reorder(t.Clusters, order), reorder(t.cuts, order)
	for _, c := range t.cuts {
		if c != nil {
			renumber(c.pieces)
		}
	}
	for s := range t.matches {
		m := &t.matches[s]
		renumber(m.clusters)
		m.valleys = reorder(m.valleys, order)
		for k := range m.parts {
			m.parts[k] = reorder(m.parts[k], order)
		}
	}
}

// reorder returns the entries that an order lists, or nil for nil.
func reorder[T any, I int | int32](entries []T, order []I) (listed []T) {
	for i := 0; i < len(order) && entries != nil; i++ {
		listed = append(listed, entries[order[i]])
	}
	return listed
}

// crossCounts returns the observations that have each pair of a cluster, from 0, and a known label that is not negative.
func (t *Partition) crossCounts(known []int32) (map[[2]int32]int64, error) {
	if len(known) != len(t.Labels) {
		return nil, input.Errorf("there are %d known labels for %d rows; give one for each row", len(known), len(t.Labels))
	}
	counts := map[[2]int32]int64{}
	for i, label := range known {
		if label >= 0 {
			counts[[2]int32{t.Labels[i] - 1, label}] += t.p.obs.CountOf(i)
		}
	}
	return counts, nil
}

// CrossTable counts the observations of each cluster, by the known label of each. Rows with a
// negative label are left out. A row of the table ends at the greatest label.
func (t *Partition) CrossTable(known []int32) ([][]int64, error) {
	counts, err := t.crossCounts(known)
	if err != nil {
		return nil, err
	}
	table := vec.NewTable[int64](len(t.Clusters), max(0, int(slices.Max(known))+1))
	for at, n := range counts {
		table[at[0]][at[1]] = n
	}
	return table, nil
}

// AdjustedRand compares the partition with known labels, one for each observation.
// Rows with a negative label are left out.
func (t *Partition) AdjustedRand(known []int32) (float64, error) {
	counts, err := t.crossCounts(known)
	if err != nil {
		return 0, err
	}
	return partition.AdjustedRand(counts), nil
}
