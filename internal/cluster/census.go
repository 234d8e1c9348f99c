package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// A cluster is tiny if it has under tinyRows rows, and under tinyShare of them all.
	tinyRows, tinyShare = 3, 0.2
	// One that is tiny or has under fleetingShare of the rows must be in Steady of the draws.
	fleetingShare = 0.02
	// Steady is the share of draws from which a cluster is taken as sure.
	Steady = 0.9
	// A draw's lesser set within a cluster can count as a further one if it has this share of its rows.
	countedShare = 0.1
)

// Tiny reports whether a cluster of so many rows, out of all, is too small to interpret.
func Tiny(rows, all float64) bool { return rows < tinyRows && rows < tinyShare*all }

func (c *consensus) tiny(rows float64) bool {
	return Tiny(rows*c.Weight, float64(len(c.labels))*c.Weight)
}

// overlaps returns the rows that each set of draw s has in each cluster.
func (c *consensus) overlaps(s int) [][]float64 {
	counts := vec.NewTable[float64](c.joined.Clusters[s], len(c.cloud))
	for i, k := range c.labels {
		counts[c.joined.Labels[i][s]][k]++
	}
	return counts
}

// has reports, for each cluster, whether a draw with these overlaps has it. A set belongs to the cluster that has most of
// its rows, and a draw has a cluster if such sets hold half of that cluster.
func has(overlaps [][]float64, sizes []float64) []bool {
	held, found := make([]float64, len(sizes)), make([]bool, len(sizes))
	for _, overlap := range overlaps {
		held[floats.MaxIdx(overlap)] += slices.Max(overlap)
	}
	for k, size := range sizes {
		found[k] = 2*held[k] >= size
	}
	return found
}

// support returns the share of draws that have each cluster.
func (c *consensus) support() []float64 {
	sizes := c.sizes()
	support := make([]float64, len(sizes))
	for s := range c.sketches {
		for k, found := range has(c.overlaps(s), sizes) {
			if found {
				support[k]++
			}
		}
	}
	for k := range support {
		support[k] /= float64(len(c.sketches))
	}
	return support
}

// parts returns how many clusters draw s makes of each: none if it lacks the cluster or that is tiny, and more than one if it divides
// the cluster in a way that other draws repeat. A cluster that is only tiled by its components has no such division.
func (c *consensus) parts(s int, sizes, tiling []float64) []int {
	parts, overlaps := make([]int, len(sizes)), c.overlaps(s)
	for set, overlap := range overlaps {
		k, rows := floats.MaxIdx(overlap), vec.Sum(overlap)
		if !modes.Among(s, tiling[k]) && rows >= max(countedShare*sizes[k], c.shapeRows(), tinyRows) && 2*rows < sizes[k] && c.recurs(s, int32(set), rows) {
			parts[k]++
		}
	}
	for k, found := range has(overlaps, sizes) {
		if parts[k]++; !found || c.tiny(sizes[k]) {
			parts[k] = 0
		}
	}
	return parts
}

// recurs reports whether a set of draw s, which has so many rows, is also a set of a quarter of the witnesses.
func (c *consensus) recurs(s int, set int32, rows float64) bool {
	const alike = 0.8 // Jaccard index
	n, repeats := min(witnesses, len(c.sketches)), 0
	for w := range n {
		other := w * len(c.sketches) / n
		counts := vec.NewTable[float64](2, c.joined.Clusters[other])
		all, shared := counts[0], counts[1]
		for _, labels := range c.joined.Labels {
			if all[labels[other]]++; labels[s] == set {
				shared[labels[other]]++
			}
		}
		if best := floats.MaxIdx(shared); shared[best] >= alike*(rows+all[best]-shared[best]) {
			repeats++
		}
	}
	return 4*repeats >= n
}

// tiling returns, for each cluster, the probability that its components only tile a shape, so that peaks within it mean nothing.
// That is so if one cloud predicts it better, if its rows deny its valleys, or if it takes many components.
func (c *consensus) tiling() []float64 {
	// The components are many if their shares have more entropy than so many equal ones.
	const denial, many = 1, 3.3
	sizes := c.sizes()
	sums := vec.NewTable[float64](3, len(sizes))
	ripples, entropies, rows := sums[0], sums[1], sums[2]
	for _, s := range c.sketches {
		owners := make([]int, len(s.held))
		for k, held := range s.held {
			clear(rows)
			for _, row := range held {
				rows[c.labels[row]]++
			}
			if owners[k] = floats.MaxIdx(rows); len(held) > 0 {
				share := rows[owners[k]] / sizes[owners[k]]
				entropies[owners[k]] -= share * math.Log(share)
			}
		}
		for _, l := range s.links {
			if owners[l.a] == owners[l.b] {
				ripples[owners[l.a]] += l.ripple
			}
		}
	}
	tiling, draws := slices.Clone(c.cloud), float64(len(c.sketches))
	for k := range tiling {
		if ripples[k] > denial*draws || entropies[k] > math.Log(many)*draws {
			tiling[k] = 1
		}
	}
	return tiling
}
