package cluster

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A node is a set of clusters, in the tree that joins the nearest first.
type node struct {
	clusters            []int32
	left, right         *node
	moments             *kernel.Moments
	advantage, handicap float64 // of one cloud for its rows
}

// leaves returns a node for each cluster.
func (c *consensus) leaves() []*node {
	nodes := make([]*node, len(c.cloud))
	for k := range nodes {
		nodes[k] = &node{clusters: []int32{int32(k)}}
	}
	points := c.flattened()
	dim := len(points.Data) / points.Stride
	point := make([]float64, dim)
	for _, n := range nodes {
		n.moments = kernel.NewMoments(dim)
	}
	for i, k := range c.labels {
		points.Row(point, i)
		nodes[k].moments.Add(point, 1)
	}
	return nodes
}

// flattened returns the points, standardised, with a circle laid in the plane.
func (c *consensus) flattened() vec.Matrix {
	n := len(c.labels)
	if c.Period > 0 {
		points := vec.NewMatrix(n, 2)
		for i, x := range c.Points.Col(0) {
			points.Col(0)[i], points.Col(1)[i] = math.Sincos(2 * math.Pi * x / c.Period)
		}
		return points
	}
	points, ones := vec.NewMatrix(n, c.Dim), slices.Repeat([]float64{1}, n)
	for j := range c.Dim {
		if copy(points.Col(j), c.Points.Col(j)); !(standardise(points.Col(j), ones) > 0) {
			clear(points.Col(j))
		}
	}
	return points
}

// tree returns the leaves and then the branches, each after its parts.
func (c *consensus) tree() []*node {
	nodes := c.leaves()
	open, costs := slices.Clone(nodes), map[[2]*node]float64{}
	for len(open) > 1 {
		var nearest [2]*node
		for i, a := range open {
			for _, b := range open[:i] {
				pair := [2]*node{b, a}
				if _, known := costs[pair]; !known {
					// What a Gaussian loses by fitting both as one. It is small for a few rows, even far ones.
					n, share := a.moments.N+b.moments.N, a.moments.N/(a.moments.N+b.moments.N)
					costs[pair] = n * math.Log1p(share*(1-share)*a.distance(b))
				}
				if nearest[0] == nil || costs[pair] < costs[nearest] {
					nearest = pair
				}
			}
		}
		both := &node{left: nearest[0], right: nearest[1], moments: kernel.NewMoments(len(nearest[0].moments.Sum))}
		for _, part := range nearest {
			both.clusters = append(both.clusters, part.clusters...)
			both.moments.Merge(part.moments)
		}
		open = append(slices.DeleteFunc(open, func(n *node) bool { return n == both.left || n == both.right }), both)
		nodes = append(nodes, both)
	}
	return nodes
}

// distance returns the squared Mahalanobis distance to another node, under the covariance within both.
func (n *node) distance(other *node) float64 {
	return distance(n.moments, other.moments, covariance(n.moments, other.moments))
}

// neighbours pairs each leaf of a tree with the two that are nearest. The tree alone may put a cloud's tail with the next cluster.
func neighbours(tree []*node) (pairs []*node) {
	const nearest = 2
	leaves := tree[:(len(tree)+1)/2]
	for k, leaf := range leaves {
		distances := make([]float64, len(leaves))
		for j, other := range leaves {
			distances[j] = leaf.distance(other)
		}
		distances[k] = math.Inf(1)
		for range min(nearest, len(leaves)-1) {
			j := slices.Index(distances, slices.Min(distances))
			other := leaves[j]
			known := func(n *node) bool { return n.left == leaf && n.right == other || n.left == other && n.right == leaf }
			if distances[j] = math.Inf(1); j != k && !slices.ContainsFunc(tree, known) && !slices.ContainsFunc(pairs, known) {
				pairs = append(pairs, &node{clusters: []int32{int32(k), int32(j)}, left: leaf, right: other})
			}
		}
	}
	return pairs
}

// covariance returns the lower triangle of the pooled covariance within some clusters.
func covariance(among ...*kernel.Moments) []float64 {
	const ridge = 1e-4 // keeps the covariance of a few standardised rows invertible
	d, rows := len(among[0].Sum), 0.0
	mean, scatter, pooled := make([]float64, d), make([]float64, d*d), make([]float64, d*d)
	for _, m := range among {
		rows += m.N
	}
	for _, m := range among {
		m.Scatter(mean, scatter)
		vec.Axpy(pooled, 1/rows, scatter)
	}
	for i := range d {
		pooled[i*d+i] += ridge
	}
	return pooled
}

// distance returns the squared Mahalanobis distance between two means.
func distance(a, b *kernel.Moments, covariance []float64) float64 {
	gap, factor := make([]float64, len(a.Sum)), slices.Clone(covariance)
	vec.Axpy(gap, 1/a.N, a.Sum)
	vec.Axpy(gap, -1/b.N, b.Sum)
	if !tri.Cholesky(factor, len(gap)) {
		return math.Inf(1)
	}
	tri.Solve(gap, factor)
	return vec.Dot(gap, gap)
}
