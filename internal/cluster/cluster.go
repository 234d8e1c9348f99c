// Package cluster joins the components of a mixture into the clusters that a scientist would circle.
//
// A mixture covers a skewed, flat or curved shape with several components, and covers it
// differently in each draw. A real class keeps its border from draw to draw, or lies beyond
// a valley that the rows themselves show. So:
//
//  1. Each draw joins those of its components that the other draws do not keep apart (join.go).
//  2. The partition of least expected loss stands for the joined draws.
//  3. Its clusters are joined where a single skewed or flat cloud predicts their rows
//     better than the mixture does (cloud.go), and where they are only a few stray rows (tidy.go).
//
// The package knows no kernel. It sees a sample of the rows, and a Sketch of each draw.
package cluster

import (
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Rows are a sample of the data.
type Rows struct {
	// Points holds them in coordinates whose volume measures density.
	Points vec.Matrix
	// Dim is the number of coordinates, and Period is that of the only one if it is circular.
	Dim    int
	Period float64
	// LogDensity holds the mixture's prediction of each row from all the others.
	LogDensity []float64
	// Group holds each row's group, from 0. It is nil if those predictions ignore groups.
	Group []int32
	// Weight is the number of observations that one row stands for.
	Weight float64
}

// A Clustering is one division of the rows that stands for all the draws.
type Clustering struct {
	Labels  []int32   // of each row, from 0
	Support []float64 // the share of draws that have each cluster
	Tiled   []bool    // its components only tile a shape, so that the peaks within it mean nothing
	Parts   [][]int   // how many clusters each draw makes of each: usually 1, and 0 if it lacks it
}

// Groups that range along a continuum keep each draw's sets apart, with borders that no two draws share. The plain
// loss would join them all, and hide how the groups differ.
const groupLeniency = 0.3

// Find returns the clusters of the rows.
func Find(rows *Rows, sketches []*Sketch, threads int) Clustering {
	joined := joinAll(sketches, threads)
	if rows.Group != nil {
		joined.Leniency = groupLeniency
	}
	c := &consensus{Rows: rows, sketches: sketches, joined: joined, labels: joined.Minimise(partition.VI, threads)}
	c.cloud = make([]float64, partition.Compact(c.labels))
	for again := true; again; {
		again = c.joinClouds(threads)
	}
	for again := true; again; {
		again = c.joinStrays()
	}
	c.joinFleeting()
	sizes, tiling := c.sizes(), c.tiling()
	found := Clustering{Labels: c.labels, Support: c.support(), Parts: make([][]int, len(sketches))}
	for _, probability := range tiling {
		found.Tiled = append(found.Tiled, probability > 0.5)
	}
	parallel.For(threads, len(sketches), func(s int) { found.Parts[s] = c.parts(s, sizes, tiling) })
	return found
}

// A consensus is a partition of the rows on its way to being a Clustering.
type consensus struct {
	*Rows
	sketches []*Sketch
	joined   *partition.Draws
	labels   []int32
	// cloud holds, for each cluster, the probability that one cloud predicts its rows better than the mixture.
	cloud []float64
}

// merge gives each cluster's rows to the one that into names, and numbers the clusters anew.
func (c *consensus) merge(into []int32) {
	number, cloud := make([]int32, len(into)), c.cloud[:0:0]
	for k, host := range into {
		if int(host) == k {
			number[k], cloud = int32(len(cloud)), append(cloud, c.cloud[k])
		}
	}
	for i, k := range c.labels {
		for into[k] != k {
			k = into[k]
		}
		c.labels[i] = number[k]
	}
	c.cloud = cloud
}

func (c *consensus) sizes() []float64 {
	sizes := make([]float64, len(c.cloud))
	for _, k := range c.labels {
		sizes[k]++
	}
	return sizes
}

// identity returns 0 to n-1.
func identity(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
