package cluster

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// joinClouds joins each set of neighbouring clusters whose rows one cloud predicts best, and reports whether there was one. The cloud
// must beat the mixture, and also the clouds of its parts: else what it gains on one large skewed class could hide a second.
func (c *consensus) joinClouds(threads int) (joined bool) {
	tree, shares := c.tree(), c.memberships()
	nodes := slices.Concat(tree, neighbours(tree))
	parallel.For(threads, len(nodes), func(i int) {
		part := make([]float64, len(c.labels))
		for _, k := range nodes[i].clusters {
			vec.Axpy(part, 1, shares.Col(int(k)))
		}
		nodes[i].advantage, nodes[i].handicap = c.Advantage(part, len(nodes[i].clusters))
	})
	into, taken := identity(len(c.cloud)), make([]bool, len(c.cloud))
	for i, n := range nodes {
		if n.left == nil {
			c.cloud[i], n.advantage = max(c.cloud[i], modes.Logistic(n.advantage-n.handicap)), max(n.advantage, 0)
			continue
		}
		parts := max(0, n.left.advantage+n.right.advantage-modes.CutCost)
		// A branch takes in any that were joined below it. A pair off the tree waits until its clusters have settled.
		free := i < len(tree) || !taken[n.clusters[0]] && !taken[n.clusters[1]]
		if lead := n.advantage - max(parts, n.handicap); lead > 0 && free {
			for _, k := range n.clusters {
				into[k], c.cloud[k], taken[k], joined = n.clusters[0], modes.Logistic(lead), true, true
			}
		}
		n.advantage = max(n.advantage, parts)
	}
	c.merge(into)
	return joined
}

// memberships returns each row's chance of belonging to each cluster.
func (c *consensus) memberships() vec.Matrix {
	shares, votes := vec.NewMatrix(len(c.labels), len(c.cloud)), make([]float64, len(c.cloud))
	total := make([]float64, len(c.labels))
	for _, s := range c.sketches {
		for _, members := range s.members {
			clear(votes)
			for _, m := range members {
				votes[c.labels[m.row]] += float64(m.share * m.share)
			}
			k, whole := Owner(votes)
			for _, m := range members {
				if !whole {
					k = int(c.labels[m.row])
				}
				shares.Col(k)[m.row] += float64(m.share)
				total[m.row] += float64(m.share)
			}
		}
	}
	vec.Max(total, slices.Repeat([]float64{leastShare}, len(total)))
	for k := range c.cloud {
		vec.Div(shares.Col(k), shares.Col(k), total)
	}
	return shares
}

// Owner returns the cluster to which a component belongs, given for each cluster the sum over its rows of their
// squared chances of being in the component. A component that has no majority anywhere is not whole, but shared.
func Owner(votes []float64) (cluster int, whole bool) {
	cluster = floats.MaxIdx(votes)
	return cluster, 2*votes[cluster] >= vec.Sum(votes)
}

// shapeRows returns the fewest rows that can have a shape of their own: as many observations as a Gaussian has parameters.
func (r *Rows) shapeRows() float64 { return float64(r.Dim+tri.Packed(r.Dim)) / r.Weight }

// joinStrays gives small sets of rows to a large cluster whose tail they are in. With many columns, a few rows that are odd in
// one of them have a valley all round, in every draw. But they are too few to have a shape of their own, and
// lie no further from the cluster than the farthest of so many rows might. It reports whether there was such a set.
func (c *consensus) joinStrays() (joined bool) {
	// The host has hostRatio times the rows. n rows in d columns may be a squared distance of shift + tail·d/n from it.
	const hostRatio, shift, tail = 4, 16, 20
	// A set that is hardly further from a second host is made of rows that are odd in the same way, from both. A handful is not divided.
	const asNear, fewestDivided = 1.25, 8
	var all []*kernel.Moments
	for _, n := range c.leaves() {
		all = append(all, n.moments)
	}
	shares, pulls := c.memberships(), vec.NewTable[float64](len(all), len(all))
	for i, k := range c.labels {
		for host := range all {
			pulls[k][host] += shares.Col(host)[i] / all[k].N
		}
	}
	into, usual := identity(len(all)), covariance(all...)
	for k, stray := range all {
		best, gaps := 0.0, slices.Repeat([]float64{math.Inf(1)}, len(all))
		for host, m := range all {
			if stray.N >= c.shapeRows() || m.N <= stray.N {
				continue
			}
			if gaps[host] = distance(stray, m, usual); m.N < hostRatio*stray.N {
				continue
			}
			// The host is the one in which some draws put the rows, or failing that the nearest.
			if claim := (pulls[k][host] + leastShare) / gaps[host]; gaps[host] < shift+tail*float64(c.Dim)/(stray.N*c.Weight) && claim > best {
				into[k], best, joined = int32(host), claim, true
			}
		}
		var hosts []int32
		for host, gap := range gaps {
			if best > 0 && gap < asNear*gaps[into[k]] && 2*all[host].N > all[into[k]].N {
				hosts = append(hosts, int32(host))
			}
		}
		if len(hosts) > 1 && stray.N >= fewestDivided {
			c.divide(int32(k), hosts, all, usual)
		}
	}
	c.merge(into)
	return joined
}

// divide gives each row of a cluster to the nearest of some hosts, which have these moments and this covariance.
func (c *consensus) divide(k int32, hosts []int32, moments []*kernel.Moments, covariance []float64) {
	points, row := c.flattened(), kernel.NewMoments(len(moments[k].Sum))
	for i, label := range c.labels {
		if label == k {
			points.Row(row.Sum, i)
			row.N = 1
			c.labels[i] = slices.MinFunc(hosts, func(a, b int32) int {
				return cmp.Compare(distance(row, moments[a], covariance), distance(row, moments[b], covariance))
			})
		}
	}
}

// joinFleeting gives each small cluster that many draws lack to the one in which they put its rows.
func (c *consensus) joinFleeting() {
	sizes, all := c.sizes(), float64(len(c.labels))
	support := c.support()
	fleeting := func(k int) bool { return support[k] < Steady && (c.tiny(sizes[k]) || sizes[k] < fleetingShare*all) }
	votes := vec.NewTable[float64](len(sizes), len(sizes))
	for s := range c.sketches {
		for _, overlap := range c.overlaps(s) {
			if host := floats.MaxIdx(overlap); !fleeting(host) {
				for k, rows := range overlap {
					votes[k][host] += rows
				}
			}
		}
	}
	into := identity(len(sizes))
	for k := range into {
		if fleeting(k) && slices.Max(votes[k]) > 0 {
			into[k] = int32(floats.MaxIdx(votes[k]))
		}
	}
	c.merge(into)
}
