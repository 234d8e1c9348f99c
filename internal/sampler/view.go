package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A view is the data as the moves without labels see them. Its log likelihood is
//
//	Σ over entries of count × log Σₖ w(group, k) × F(site, k)
//
// where F sums an atom's weighted density over the site's nodes. For points and spots
// that is exact. But one-dimensional points may be pooled in bins, and an interval's
// probability is found by quadrature, which makes a move many times cheaper. Moves
// on such a view are only proposals, which the exact likelihood then accepts or refuses.
type view struct {
	exact bool
	// nodes holds one node for each site, and then the further nodes of extraSites.
	// An exact view has only those of spots, since the chain's features may be latent.
	nodes      vec.Matrix
	logWeights []float64
	sites      int
	extraSites []int32

	parts  []part
	counts []float64
	// pointEntry and cellEntry index counts.
	pointEntry, cellEntry []int32
}

// A part is n successive entries of one group, at successive sites.
type part struct{ group, entry, site, n int }

// maxLevel is the finest view. Each level doubles the bins or the nodes of an interval.
const maxLevel = 4

// A viewCache builds each view once for all chains. A build that is abandoned leaves no trace.
type viewCache struct {
	levels [maxLevel + 1]struct {
		sync.Mutex
		view *view
	}
}

// view returns the view at the chain's level.
func (c *Chain) view() *view {
	slot := &c.data.views.levels[c.tuning.level]
	slot.Lock()
	defer slot.Unlock()
	if slot.view == nil {
		slot.view = c.data.newView(c.stop, c.model, c.tuning.level)
	}
	return slot.view
}

type node struct {
	features  []float64
	logWeight float64
}

// denseSaving is about how many entries cost as much as one node.
const denseSaving = 8

func (d *data) newView(ctx context.Context, m *Target, level int) *view {
	// The error of pooling grows as √n × (bin width)².
	n, bins := d.points(), int(12*math.Pow(float64(d.points()), 0.25))<<level
	pool := d.line != nil && len(d.rounded) == 0 && 2*bins*(1+d.groups()/denseSaving) < n
	if len(d.intervals) == 0 && !pool && (n <= marginalLimit || d.spots.Rows > 0) {
		return d.exactView(m)
	}
	if !pool && n <= marginalLimit {
		bins = 4 * n // so that a bin holds only equal points
	}
	sites, pointSite := d.binPoints(ctx, m, bins)
	firstSite := int32(len(sites))
	for i, source := range d.intervalSource {
		halt.Every(ctx, i)
		sites = append(sites, intervalNodes(m, int(source), 1<<level))
	}
	for spot := range d.spots.Rows {
		features := make([]float64, m.Kernel.Features())
		d.spots.Row(features, spot)
		sites = append(sites, []node{{features: features}})
	}
	v := &view{pointEntry: pointSite, cellEntry: make([]int32, len(d.cells))}
	for i, c := range d.cells {
		v.cellEntry[i] = firstSite + c.site
	}
	v.setNodes(m, d.layOut(ctx, v, sites))
	return v
}

// exactView has a site and an entry for each point and each cell, which are all at spots.
func (d *data) exactView(m *Target) *view {
	n := d.points() + len(d.cells)
	v := &view{exact: true, sites: n, counts: make([]float64, 0, n), pointEntry: make([]int32, d.points()), cellEntry: make([]int32, len(d.cells))}
	if len(d.cells) > 0 {
		v.nodes = vec.NewMatrix(n, m.Kernel.Features())
	}
	features, cell := make([]float64, m.Kernel.Features()), 0
	for j := range d.groups() {
		first := len(v.counts)
		for i := d.starts[j]; i < d.starts[j+1]; i++ {
			v.pointEntry[i] = int32(len(v.counts))
			v.counts = append(v.counts, 1)
		}
		for ; cell < len(d.cells) && int(d.cells[cell].group) == j; cell++ {
			v.cellEntry[cell] = int32(len(v.counts))
			d.spots.Row(features, int(d.cells[cell].site))
			v.nodes.SetRow(len(v.counts), features)
			v.counts = append(v.counts, float64(d.cells[cell].count))
		}
		v.parts = append(v.parts, part{j, first, first, len(v.counts) - first})
	}
	return v
}

// binPoints pools neighbouring points, in bins that are narrow where points are
// dense or sparse alike, and returns a site at the mean of each with each point's site.
func (d *data) binPoints(ctx context.Context, m *Target, bins int) (sites [][]node, pointSite []int32) {
	n := d.points()
	order, pointSite := make([]int32, n), make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		halt.Every(ctx, int(a))
		return cmp.Compare(d.line[a], d.line[b])
	})
	x := make([]float64, m.Obs.Dim())
	for lo := 0; lo < n; {
		first, span := d.line[order[lo]], d.line[order[n-1]]-d.line[order[0]]
		hi, sum := lo, 0.0
		for ; hi < n; hi++ {
			at := d.line[order[hi]]
			if at > first && (at-first)/span+float64(hi-lo)/float64(n) > 2/float64(bins) {
				break
			}
			sum += at
			pointSite[order[hi]] = int32(len(sites))
		}
		// The orthant's density depends on the length of x only by a factor common to all atoms.
		mean := sum / float64(hi-lo)
		if x[len(x)-1] = mean; len(x) == 2 {
			x[0], x[1] = min(0, -mean), min(0, mean)
		}
		features := make([]float64, m.Kernel.Features())
		m.Kernel.Encode(features, x)
		sites, lo = append(sites, []node{{features: features}}), hi
	}
	return sites, pointSite
}

// intervalNodes returns a midpoint rule for an observation's interval. At the boundary
// the density may be a steep power, so there the nodes are evenly spread in log(−t).
func intervalNodes(m *Target, source, n int) []node {
	b := model.NewBox(m.Obs, m.Kernel.Features())
	b.Load(m.Obs, source)
	var nodes []node
	add := func(t, width float64) {
		logWeight := m.Place(&b, []float64{t}) + math.Log(width)
		nodes = append(nodes, node{slices.Clone(b.Features), logWeight})
	}
	if b.Touches(m.Obs, 0) {
		const from, to, spacing = -5.0, 5.0, 1.0
		add(-math.Exp(from-spacing/2)/2, math.Exp(from-spacing/2))
		for s := from; s <= to; s += spacing {
			add(-math.Exp(s), spacing*math.Exp(s))
		}
		return nodes
	}
	if m.Obs.Touches(b.Value[0], 7*b.Step[0]) {
		n *= 3
	}
	for i := range n {
		fraction := (float64(i) + 0.5) / float64(n)
		add(math.Log(fraction), 1/(fraction*float64(n)))
	}
	return nodes
}

// layOut turns the sites in v's pointEntry and cellEntry into entries, and returns the
// sites as the parts index them. Groups share the sites if they use enough of them,
// and otherwise each has copies of those that it uses.
func (d *data) layOut(ctx context.Context, v *view, sites [][]node) [][]node {
	shared := d.groups()*len(sites) <= denseSaving*(d.points()+len(d.cells))
	var copies [][]node
	cell := 0
	for j := range d.groups() {
		halt.Check(ctx)
		p, entries := part{group: j, entry: len(v.counts), site: len(copies)}, map[int32]int32{}
		if shared {
			v.counts = append(v.counts, make([]float64, len(sites))...)
		}
		enter := func(site *int32, count float64) {
			entry, seen := entries[*site]
			switch {
			case shared:
				entry = int32(p.entry) + *site
			case !seen:
				entry, entries[*site] = int32(len(v.counts)), int32(len(v.counts))
				v.counts, copies = append(v.counts, 0), append(copies, sites[*site])
			}
			v.counts[entry] += count
			*site = entry
		}
		for i := d.starts[j]; i < d.starts[j+1]; i++ {
			enter(&v.pointEntry[i], 1)
		}
		for ; cell < len(d.cells) && int(d.cells[cell].group) == j; cell++ {
			enter(&v.cellEntry[cell], float64(d.cells[cell].count))
		}
		p.n = len(v.counts) - p.entry
		v.parts = append(v.parts, p)
	}
	if shared {
		return sites
	}
	return copies
}

func (v *view) setNodes(m *Target, sites [][]node) {
	v.sites = len(sites)
	all := make([]node, len(sites))
	for s, nodes := range sites {
		all = append(all, nodes[1:]...)
		all[s] = nodes[0]
		for range nodes[1:] {
			v.extraSites = append(v.extraSites, int32(s))
		}
	}
	v.nodes = vec.NewMatrix(len(all), m.Kernel.Features())
	for i, n := range all {
		v.nodes.SetRow(i, n.features)
		v.logWeights = append(v.logWeights, n.logWeight)
	}
}
