package posterior

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/cluster"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	joinBudget                 = 1e8
	minJoinDraws, maxJoinDraws = 48, 200
	// joinRowCost and joinLinkCost estimate the work for each row of a draw, and for each row and atom.
	joinRowCost, joinLinkCost = 150, 20
	// profileGroups is the most groups whose weights bear on whether components are joined.
	profileGroups = 256
	// An atom matches no cluster if it expects fewer of the items than this. Its rows were all left out of the sample.
	leastSeen = 1e-12
)

// Clusters returns the clusters that a scientist would circle. Each is a set of components, which are joined in each
// draw where they only tile one skewed, flat or curved shape. With covariates, those are shapes in the columns and
// the covariates together. docs/clusters.md has the method.
func (p *Posterior) Clusters() *Partition { return p.joint.clusters() }

func (p *Posterior) findClusters() *Partition {
	found := cluster.Find(&p.scatter().Rows, p.sketches(), p.threads)
	t := &Partition{p: p}
	var kept []int32
	for len(kept) < len(t.Clusters) || t.Clusters == nil {
		t.Clusters = make([]Cluster, len(found.Support))
		t.matchAtoms(found.Labels)
		kept = t.dropHidden(found.Labels)
		found.Support, found.Tiled = reorder(found.Support, kept), reorder(found.Tiled, kept)
		for s, parts := range found.Parts {
			found.Parts[s] = reorder(parts, kept)
		}
	}
	for k, support := range found.Support {
		t.Clusters[k].Support, t.Clusters[k].tiled = support, found.Tiled[k]
	}
	t.cutAtValleys(found.Labels, found.Parts)
	t.Count = distributionOf(len(found.Parts), func(s int) (count int) {
		for _, parts := range found.Parts[s] {
			count += parts
		}
		return max(count, 1)
	})
	t.finish(nil, nil)
	return t
}

// dropHidden returns the clusters that are the likeliest of a fair share of their own rows. One that lies beneath
// others cannot be circled. If there is such a one, it gives each point of the scatter its likeliest among the rest.
func (t *Partition) dropHidden(labels []int32) (kept []int32) {
	const fairShare = 0.25
	l, cells := t.p.items(), t.p.scatter().cell
	chances := vec.NewTable[float64](len(l.cells), len(t.Clusters))
	t.eachMembership(l.cells, thin(t.matches, minDraws), func(i int, row []float64) { copy(chances[i], row) })
	sums := vec.NewTable[float64](2, len(t.Clusters))
	likeliest, expected := sums[0], sums[1]
	for _, cell := range cells {
		likeliest[slices.Index(chances[cell], slices.Max(chances[cell]))]++
		vec.Axpy(expected, 1, chances[cell])
	}
	for k, rows := range likeliest {
		if rows > fairShare*expected[k] {
			kept = append(kept, int32(k))
		}
	}
	for i := 0; i < len(cells) && len(kept) < len(t.Clusters); i++ {
		row := reorder(chances[cells[i]], kept)
		labels[i] = int32(slices.Index(row, slices.Max(row)))
	}
	return kept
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
			profiles = vec.NewTable[float64](m.k, len(groups))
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
	members := t.members(labels)
	t.p.eachDraw(l.rows, len(l.mixtures), func(b *block, s int) { t.matches[s] = t.match(b, &l.mixtures[s], members) })
}

// members lists the cells of each cluster's points, given the cluster of each point of the scatter.
func (t *Partition) members(labels []int32) [][]int32 {
	members := make([][]int32, len(t.Clusters))
	for i, cell := range t.p.scatter().cell {
		members[labels[i]] = append(members[labels[i]], cell)
	}
	return members
}

// match ties the atoms of one draw to the clusters. The block holds the items' cells.
func (t *Partition) match(b *block, m *mixture, members [][]int32) match {
	tied := match{mixture: m, clusters: make([]int32, m.k), parts: make([][]float64, m.k)}
	sums := vec.NewTable[float64](2, len(t.Clusters))
	rows, votes := sums[0], sums[1]
	b.chances(m)
	for k := range m.k {
		chances := b.terms.Col(k)
		for c, cells := range members {
			var sum, squares float64
			for _, cell := range cells {
				sum, squares = sum+chances[cell], squares+chances[cell]*chances[cell]
			}
			rows[c], votes[c] = sum, squares
		}
		owner, whole := cluster.Owner(votes)
		switch seen := vec.Sum(rows); {
		case seen < leastSeen:
			owner = -1
		case !whole:
			tied.shared = append(tied.shared, k)
			tied.parts[k] = make([]float64, len(rows))
			vec.Scale(tied.parts[k], 1/seen, rows)
		}
		tied.clusters[k] = int32(owner)
	}
	return tied
}
