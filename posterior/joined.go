package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/cluster"
	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	joinBudget                 = 1e8
	minJoinDraws, maxJoinDraws = 48, 200
	// joinRowCost and joinLinkCost estimate the work for each row of a draw, and for each row and atom.
	joinRowCost, joinLinkCost = 150, 20
	// profileGroups is the most groups whose weights bear on whether components are joined.
	profileGroups = 256
	// An atom is unseen, and matches no cluster, if the items give it under this share of the rows that it should have.
	seenShare = 0.1
)

// Clusters returns the clusters that a scientist would circle. Each is a set of components, which are joined in each
// draw where they only tile one skewed, flat or curved shape. docs/summaries.md has the method.
func (p *Posterior) Clusters() *Partition { return p.clusters() }

func (p *Posterior) findClusters() *Partition {
	l, points := p.items(), p.scatter()
	found := cluster.Find(&points.Rows, p.sketches(), p.threads)
	t := &Partition{p: p}
	var labels []int32
	var probability []float64
	// A cluster that is no row's likeliest is dropped, and its atoms are matched anew.
	for {
		t.Clusters = make([]Cluster, len(found.Support))
		t.matchAtoms(found.Labels)
		labels, probability = t.assign(l.cells, mostProbable)
		if partition.Compact(slices.Clone(labels)) == len(t.Clusters) {
			break
		}
		kept := slices.Compact(slices.Sorted(slices.Values(labels)))
		for i, cell := range points.cell {
			k, _ := slices.BinarySearch(kept, labels[cell])
			found.Labels[i] = int32(k)
		}
		found.Support, found.Tiled = reorder(found.Support, kept), reorder(found.Tiled, kept)
		for s, parts := range found.Parts {
			found.Parts[s] = reorder(parts, kept)
		}
	}
	for k, support := range found.Support {
		t.Clusters[k].Support, t.Clusters[k].tiled = support, found.Tiled[k]
	}
	if t.cutAtValleys(found.Labels, found.Parts) {
		labels = nil
	}
	t.Count = distributionOf(len(found.Parts), func(s int) (count int) {
		for _, parts := range found.Parts[s] {
			count += parts
		}
		return max(count, 1)
	})
	t.finish(labels, probability)
	return t
}

// sketches prepares some of the items' draws for joining.
func (p *Posterior) sketches() []*cluster.Sketch {
	l, points, land := p.items(), p.scatter(), p.newTerrain()
	cost := float64(len(points.cell))*(joinRowCost+joinLinkCost*p.components) + p.components*p.atomCost(l.rows)
	mixtures := thin(l.mixtures, clamp(int(joinBudget/cost), minJoinDraws, maxJoinDraws))
	groups := make([]int, len(p.groupSizes))
	for j := range groups {
		groups[j] = j
	}
	slices.SortStableFunc(groups, func(g, h int) int { return cmp.Compare(p.groupSizes[h], p.groupSizes[g]) })
	groups = groups[:min(len(groups), profileGroups)]

	sketches := make([]*cluster.Sketch, len(mixtures))
	p.eachDraw(l.rows, len(mixtures), func(b *block, s int) {
		m := &mixtures[s]
		b.chances(m)
		shares := vec.NewMatrix(len(points.cell), m.k)
		shares.Gather(b.terms, m.k, points.cell)
		var profiles [][]float64
		if points.Group != nil {
			profiles = newTable[float64](m.k, len(groups))
			for g, j := range groups {
				for k, profile := range profiles {
					profile[g] = float64(p.groupSizes[j]) * m.weights(j)[k]
				}
			}
		}
		sketches[s] = cluster.NewSketch(&points.Rows, shares, land.newRidges(mixtures[s:s+1]), profiles)
	})
	return sketches
}

// matchAtoms ties the atoms of the items' draws to the clusters, given the cluster of each point of the scatter.
func (t *Partition) matchAtoms(labels []int32) {
	l := t.p.items()
	t.matches = make([]match, len(l.mixtures))
	t.p.eachDraw(l.rows, len(l.mixtures), func(b *block, s int) { t.matches[s] = t.match(b, &l.mixtures[s], labels) })
}

// match ties the atoms of one draw to the clusters. The block holds the items' cells.
func (t *Partition) match(b *block, m *mixture, labels []int32) match {
	cells := t.p.scatter().cell
	tied := match{mixture: m, clusters: make([]int32, m.k), parts: make([][]float64, m.k)}
	sums := newTable[float64](2, len(t.Clusters))
	rows, votes := sums[0], sums[1]
	b.chances(m)
	for k := range m.k {
		clear(rows)
		clear(votes)
		chance := b.terms.Col(k)
		for i, cell := range cells {
			rows[labels[i]] += chance[cell]
			votes[labels[i]] += chance[cell] * chance[cell]
		}
		owner, whole := cluster.Owner(votes)
		switch seen := vec.Sum(rows); {
		case seen < seenShare*float64(m.Sizes[k])*float64(len(cells))/float64(t.p.total):
			owner = -1
		case !whole:
			tied.shared = append(tied.shared, k)
			tied.parts[k] = make([]float64, len(rows))
			scale(tied.parts[k], 1/seen, rows)
		}
		tied.clusters[k] = int32(owner)
	}
	return tied
}
