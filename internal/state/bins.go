package state

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Bins are the data as a Marginal sees them. An entry is one group's rows in one bin,
// and the log likelihood is
//
//	Σ over entries of count × log Σₖ w(group, k) × F(bin, k)
//
// where F sums an atom's weighted density over the bin's nodes. Exact bins hold one point
// or one exact value each. But in one dimension a bin may pool neighbouring points, and an
// interval's probability is found by quadrature. That makes a move many times cheaper,
// and only a proposal, which the exact likelihood must then accept.
type Bins struct {
	Exact bool
	// Count is the number of bins. Each has one node, and ExtraNodes gives the bin of each node after those.
	Count      int
	ExtraNodes []int32
	Parts      []Part

	// nodes holds the nodes' features. Exact bins leave out the points', which may be latent.
	nodes      vec.Matrix
	logWeights []float64
	counts     []float64
	// points and cells say where each one's rows are counted.
	points, cells []seat
}

// A seat divides rows between two entries, or two bins, so that their mean place is right. The
// errors of a bin's rows cancel without that, but not those of each group's few rows in it.
type seat struct {
	at, next int32
	// lean is the share that goes to next.
	lean float32
}

// add counts rows in their entries.
func (s seat) add(counts []float64, rows float64) {
	counts[s.at] += rows * (1 - float64(s.lean))
	counts[s.next] += rows * float64(s.lean)
}

func whole(at int) seat { return seat{at: int32(at), next: int32(at)} }

// A Part is one group's N successive entries, which are in successive bins.
type Part struct{ Group, Entry, Bin, N int }

const (
	// MaxBins bounds the memory of a Marginal, which keeps a density for each bin and component.
	MaxBins = 120_000
	// MaxLevel is the finest binning. Each level doubles the bins, or the nodes of an interval.
	MaxLevel = 4
	// entriesPerNode is about how many entries cost as much as one node.
	entriesPerNode = 8
)

// FewestBins returns the number of bins that the data need, leaving out any that pool points.
func (d *Data) FewestBins() int {
	if d.CanPool() {
		return d.Values.Rows
	}
	return d.Points() + len(d.Cells)
}

// CanPool reports whether a bin may hold several points.
func (d *Data) CanPool() bool { return d.line != nil && len(d.Rounded) == 0 }

// A binsCache builds each level once for all chains. A build that is abandoned leaves no trace.
type binsCache [MaxLevel + 1]struct {
	sync.Mutex
	bins *Bins
}

func (d *Data) binsAt(ctx context.Context, level int) *Bins {
	slot := &d.bins[level]
	slot.Lock()
	defer slot.Unlock()
	if slot.bins == nil {
		slot.bins = d.newBins(ctx, level)
	}
	return slot.bins
}

type node struct {
	features  []float64
	logWeight float64
}

func (d *Data) newBins(ctx context.Context, level int) *Bins {
	// The error of pooling grows as √n × (bin width)².
	n, count := d.Points(), int(12*math.Pow(float64(d.Points()), 0.25))<<level
	if saves := 2*count*(1+d.Groups()/entriesPerNode) < n || n > MaxBins; !saves || !d.CanPool() {
		if len(d.Intervals) == 0 {
			return d.exactBins()
		}
		count = 4 * n // so that a bin holds only equal points
	}
	bins, means, points := d.poolPoints(ctx, count)
	leaning := d.Groups() > 1 && count < n
	for i := 0; i < n && leaning; i++ {
		halt.Every(ctx, i)
		points[i], _ = seatAmong(means, d.line[i])
	}
	values := make([]seat, d.Values.Rows)
	for value, source := range d.valueSource {
		halt.Every(ctx, value)
		if values[value] = whole(len(bins)); value >= len(d.Intervals) {
			features := make([]float64, d.Kernel.Features())
			d.Values.Row(features, value)
			bins = append(bins, []node{{features: features}})
			continue
		}
		// Each bin costs an entry in every group, so an interval that is no wider than the points' bins shares those.
		span := d.Intervals[value]
		if shared, gap := seatAmong(means, (span.Lo+span.Hi)/2); leaning && span.Hi-span.Lo <= 1.5*gap {
			values[value] = shared
		} else {
			bins = append(bins, d.intervalNodes(value, source, 1<<level))
		}
	}
	b := &Bins{points: points}
	for _, c := range d.Cells {
		b.cells = append(b.cells, values[c.Value])
	}
	b.setNodes(d.layOut(ctx, b, bins))
	return b
}

// seatAmong returns the seat at x between the bins that have these means, and their gap, or 0 beyond them.
func seatAmong(means []float64, x float64) (s seat, gap float64) {
	above, _ := slices.BinarySearch(means, x)
	if above == 0 || above == len(means) {
		return whole(min(above, len(means)-1)), 0
	}
	gap = means[above] - means[above-1]
	return seat{int32(above - 1), int32(above), float32((x - means[above-1]) / gap)}, gap
}

// exactBins has a bin and an entry for each point and each cell.
func (d *Data) exactBins() *Bins {
	n := d.Points() + len(d.Cells)
	b := &Bins{Exact: true, Count: n, counts: make([]float64, 0, n), points: make([]seat, d.Points()), cells: make([]seat, len(d.Cells))}
	if len(d.Cells) > 0 {
		b.nodes = vec.NewMatrix(n, d.Kernel.Features())
	}
	features, cell := make([]float64, d.Kernel.Features()), 0
	for j := range d.Groups() {
		first := len(b.counts)
		for i := d.starts[j]; i < d.starts[j+1]; i++ {
			b.points[i] = whole(len(b.counts))
			b.counts = append(b.counts, 1)
		}
		for ; cell < len(d.Cells) && int(d.Cells[cell].Group) == j; cell++ {
			b.cells[cell] = whole(len(b.counts))
			d.Values.Row(features, int(d.Cells[cell].Value))
			b.nodes.SetRow(len(b.counts), features)
			b.counts = append(b.counts, float64(d.Cells[cell].Count))
		}
		b.Parts = append(b.Parts, Part{j, first, first, len(b.counts) - first})
	}
	return b
}

// poolPoints puts neighbouring points in about count bins, none of which is wide or holds
// many. It returns a node at the mean of each bin, those means, and each point's bin.
func (d *Data) poolPoints(ctx context.Context, count int) (bins [][]node, means []float64, points []seat) {
	n := d.Points()
	order, points := make([]int32, n), make([]seat, n)
	for i := range order {
		order[i] = int32(i)
	}
	vec.SortBy(order, func(i int32) float64 {
		halt.Every(ctx, int(i))
		return d.line[i]
	})
	x := make([]float64, d.Obs.Dim())
	for lo := 0; lo < n; {
		first, span := d.line[order[lo]], d.line[order[n-1]]-d.line[order[0]]
		hi, sum := lo, 0.0
		for ; hi < n; hi++ {
			at := d.line[order[hi]]
			if at > first && (at-first)/span+float64(hi-lo)/float64(n) > 2/float64(count) {
				break
			}
			sum += at
			points[order[hi]] = whole(len(bins))
		}
		// The orthant's density depends on the length of x only by a factor common to all atoms.
		mean := sum / float64(hi-lo)
		if x[len(x)-1] = mean; len(x) == 2 {
			x[0], x[1] = min(0, -mean), min(0, mean)
		}
		features := make([]float64, d.Kernel.Features())
		d.Kernel.Encode(features, x)
		bins, means, lo = append(bins, []node{{features: features}}), append(means, mean), hi
	}
	return bins, means, points
}

// intervalNodes returns a midpoint rule for one of the Intervals. At the boundary
// the density may be a steep power, so there the nodes are evenly spread in log(−t),
// and near it there are more of them.
func (d *Data) intervalNodes(value int, source int32, n int) []node {
	const nearSteps, nearNodes = 7, 3
	b := model.NewBox(d.Obs, d.Kernel.Features())
	d.loadValue(&b, value, source)
	var nodes []node
	add := func(t, width float64) {
		logWeight := d.Place(&b, []float64{t}) + math.Log(width)
		nodes = append(nodes, node{slices.Clone(b.Features), logWeight})
	}
	if b.Touches(d.Obs, 0) {
		from, to, spacing := -5.0, 5.0, 1.0
		if space.IsGap(b.Step[0]) { // whole components may lie beyond a limit
			from, to, spacing = -6, 4, 0.25/float64(n)
		}
		add(-math.Exp(from-spacing/2)/2, math.Exp(from-spacing/2))
		for s := from; s <= to; s += spacing {
			add(-math.Exp(s), spacing*math.Exp(s))
		}
		return nodes
	}
	if d.Obs.Touches(b.Value[0], nearSteps*b.Step[0]) {
		n *= nearNodes
	}
	for i := range n {
		fraction := (float64(i) + 0.5) / float64(n)
		add(math.Log(fraction), 1/(fraction*float64(n)))
	}
	return nodes
}

// layOut turns the bins in b's seats into entries, and returns the
// bins as the parts index them. Groups share the bins if they use enough of them,
// and otherwise each has copies of those that it uses.
func (d *Data) layOut(ctx context.Context, b *Bins, bins [][]node) [][]node {
	shared := d.Groups()*len(bins) <= entriesPerNode*(d.Points()+len(d.Cells))
	var copies [][]node
	cell := 0
	for j := range d.Groups() {
		halt.Check(ctx)
		p, entries := Part{Group: j, Entry: len(b.counts), Bin: len(copies)}, map[int32]int32{}
		if shared {
			b.counts = append(b.counts, make([]float64, len(bins))...)
		}
		enter := func(s *seat, rows float64) {
			for _, bin := range [...]*int32{&s.at, &s.next} {
				entry, seen := entries[*bin]
				switch {
				case shared:
					entry = int32(p.Entry) + *bin
				case !seen:
					entry, entries[*bin] = int32(len(b.counts)), int32(len(b.counts))
					b.counts, copies = append(b.counts, 0), append(copies, bins[*bin])
				}
				*bin = entry
			}
			s.add(b.counts, rows)
		}
		for i := d.starts[j]; i < d.starts[j+1]; i++ {
			enter(&b.points[i], 1)
		}
		for ; cell < len(d.Cells) && int(d.Cells[cell].Group) == j; cell++ {
			enter(&b.cells[cell], float64(d.Cells[cell].Count))
		}
		p.N = len(b.counts) - p.Entry
		b.Parts = append(b.Parts, p)
	}
	if shared {
		return bins
	}
	return copies
}

func (b *Bins) setNodes(bins [][]node) {
	b.Count = len(bins)
	all := make([]node, len(bins))
	for bin, nodes := range bins {
		all = append(all, nodes[1:]...)
		all[bin] = nodes[0]
		for range nodes[1:] {
			b.ExtraNodes = append(b.ExtraNodes, int32(bin))
		}
	}
	b.nodes = vec.NewMatrix(len(all), len(all[0].features))
	for i, n := range all {
		b.nodes.SetRow(i, n.features)
		b.logWeights = append(b.logWeights, n.logWeight)
	}
}
