package sampler

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
)

// A cluster is an atom with its weights and rows.
type cluster struct {
	mixing.Share
	atom kernel.Atom
	// rows lists its points in order. They start at offset in the chain's grouping.
	rows   []int32
	offset int
	// pooled counts its rows at each site, over all groups.
	pooled []float64
	// logMass caches the log probability of each interval and the log density at each spot, if massKnown.
	logMass   []float64
	massKnown bool
	// stick is its place among the ordered sticks of the paper's slice sampler.
	stick int
}

// newCluster returns an empty cluster, whose atom and weights the caller must set.
// Clusters are recycled so that a sweep allocates nothing.
func (c *Chain) newCluster() *cluster {
	if len(c.spare) == 0 {
		n := c.data.sites()
		return &cluster{
			Share: mixing.NewShare(c.data.groups()), atom: make(kernel.Atom, c.kernel.Size()),
			pooled: make([]float64, n), logMass: make([]float64, n),
		}
	}
	cl := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	clear(cl.Counts)
	cl.Size, cl.rows, cl.massKnown, cl.stick = 0, nil, false, 0
	return cl
}

func (c *Chain) release(clusters ...*cluster) { c.spare = append(c.spare, clusters...) }

// copyCluster returns an empty cluster with the atom and weights of cl.
func (c *Chain) copyCluster(cl *cluster) *cluster {
	twin := c.newCluster()
	copy(twin.atom, cl.atom)
	copy(twin.Local, cl.Local)
	copy(twin.logMass, cl.logMass)
	twin.Weight, twin.massKnown = cl.Weight, cl.massKnown
	return twin
}

func (c *Chain) logMassOf(cl *cluster) []float64 {
	if !cl.massKnown {
		halt.Check(c.stop)
		intervals := len(c.data.intervals)
		if intervals > 0 {
			c.kernel.(kernel.Integrator).LogMass(cl.logMass[:intervals], cl.atom, c.data.intervals)
		}
		if c.data.spots.Rows > 0 {
			c.kernel.LogDensity(cl.logMass[intervals:], cl.atom, c.data.spots, 0)
		}
		cl.massKnown = true
	}
	return cl.logMass
}

func (c *Chain) listShares() []*mixing.Share {
	c.shares = c.shares[:0]
	for _, cl := range c.clusters {
		c.shares = append(c.shares, &cl.Share)
	}
	return c.shares
}

// resize returns s with length n, keeping its storage, but not its contents, where it can.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// A grouping sorts the points by cluster, a chunk at a time so that threads can share the work.
type grouping struct {
	chain *Chain
	order []int32
	// cursors holds, by chunk and cluster, first a count and then a place in order.
	cursors  []int
	stride   int
	renamed  []int32
	counting bool
}

// regroup derives every cluster's rows and counts from the labels and seats, and
// drops the clusters that hold no row.
func (c *Chain) regroup() {
	g, chunks := &c.grouping, chunksOf(c.data.points())
	g.chain, g.stride = c, len(c.clusters)+8 // padding keeps threads off each other's cache lines
	g.order, g.cursors = resize(g.order, c.data.points()), resize(g.cursors, chunks*g.stride)
	clear(g.cursors)
	g.counting = true
	c.team.run(g, chunks)

	at := 0
	for k, cl := range c.clusters {
		cl.offset = at
		for chunk := range chunks {
			cursor := &g.cursors[chunk*g.stride+k]
			*cursor, at = at, at+*cursor
		}
		cl.rows, cl.Size = g.order[cl.offset:at], int64(at-cl.offset)
		clear(cl.Counts)
		clear(cl.pooled)
	}
	for _, s := range c.seats {
		cl, where := c.clusters[s.cluster], &c.data.cells[s.cell]
		cl.Size += s.count
		cl.Counts[where.group] += s.count
		cl.pooled[where.site] += float64(s.count)
	}

	g.renamed = resize(g.renamed, len(c.clusters))
	kept := c.clusters[:0]
	for k, cl := range c.clusters {
		if g.renamed[k] = int32(len(kept)); cl.Size > 0 {
			kept = append(kept, cl)
			continue
		}
		c.process.Current().Rest += cl.Weight
		c.release(cl)
	}
	c.clusters = kept
	for i := range c.seats {
		c.seats[i].cluster = g.renamed[c.seats[i].cluster]
	}
	g.counting = false
	c.team.run(g, chunks)
	for _, cl := range c.clusters {
		c.data.countGroups(cl.Counts, cl.rows)
	}
	c.work += 3*float64(c.data.points()) + 5*float64(len(c.seats))
}

func (g *grouping) do(_ *worker, chunk int) {
	lo, hi := chunkRange(chunk, len(g.order))
	labels, cursors := g.chain.labels[lo:hi], g.cursors[chunk*g.stride:][:g.stride]
	if g.counting {
		for _, k := range labels {
			cursors[k]++
		}
		return
	}
	order, renamed := g.order, g.renamed
	for i, k := range labels {
		order[cursors[k]] = int32(lo + i)
		cursors[k]++
		labels[i] = renamed[k]
	}
}

// countGroups adds to counts the number of the sorted points in each group.
func (d *data) countGroups(counts []int64, rows []int32) {
	if len(counts) == 1 {
		counts[0] += int64(len(rows))
		return
	}
	j := 0
	for _, i := range rows {
		for int(i) >= d.starts[j+1] {
			j++
		}
		counts[j]++
	}
}
