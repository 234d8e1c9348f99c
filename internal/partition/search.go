package partition

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// The starts are tried on a few of the draws, in proportion to scoutLabels.
	scoutLabels   = 1 << 18
	minScoutDraws = 64
	// drawStarts is how many evenly spaced draws serve as starts.
	drawStarts = 4
	// Where clusters overlap, their borders can creep for hundreds of sweeps that gain
	// almost nothing. So a descent stops after this much work, in about nanoseconds.
	scoutBudget  = 4e7
	finishBudget = 1.5e8
	// maxEntries bounds the size of the tables.
	maxEntries = 1 << 21
	// spareClusters is the room, beyond the largest draw, for clusters that
	// the search opens: Binder's loss sets ambiguous items apart.
	spareClusters = 24
	// tolerance keeps rounding from passing for an improvement.
	tolerance = 1e-9
)

// Minimise returns a partition of the items, numbered from 0. It takes the best of
// several starts, and moves items and merges clusters until neither lowers the
// expected loss or its budget is spent.
func (d *Draws) Minimise(loss Loss, threads int) []int32 {
	scouts := d.thin(max(minScoutDraws, scoutLabels/len(d.Labels)))
	starts := [][]int32{
		make([]int32, len(d.Labels)),
		d.draw(slices.Index(d.Clusters, slices.Max(d.Clusters))),
	}
	for i := range drawStarts {
		starts = append(starts, d.draw((2*i+1)*len(d.Clusters)/(2*drawStarts)))
	}
	width := min(len(d.Labels), slices.Max(d.Clusters)+spareClusters)
	losses := make([]float64, len(starts))
	parallel.For(threads, len(starts), func(i int) {
		newSearch(scouts, starts[i], loss, width).descend(scoutBudget)
		losses[i] = d.excessLoss(starts[i], loss)
	})
	best := starts[slices.Index(losses, slices.Min(losses))]
	newSearch(d.thin(max(2*minScoutDraws, maxEntries/(width*slices.Max(d.Clusters)))), best, loss, width).descend(finishBudget)
	Compact(best)
	return best
}

// excessLoss returns the expected loss, less the term that depends only on the draws.
func (d *Draws) excessLoss(labels []int32, loss Loss) float64 {
	t := newTables(d, labels, Compact(labels))
	total := 0.0
	for _, n := range t.counts {
		total -= (2 - d.Leniency) * loss(float64(n)) / float64(len(d.Clusters))
	}
	for _, n := range t.sizes {
		total += loss(float64(n))
	}
	return total
}

// A search improves labels in place.
type search struct {
	tables
	draws  *Draws
	labels []int32
	f      []float64 // the loss function at each count
	rise   []float64 // f(n+1) - f(n)
	rises  []float64 // the rise at each entry of the tables
	work   int
	scale  float64 // the weight of one table
	used   int     // no cluster from here on has ever held an item
}

func newSearch(d *Draws, labels []int32, loss Loss, width int) *search {
	s := &search{draws: d, labels: labels, used: Compact(labels), scale: (2 - d.Leniency) / float64(len(d.Clusters))}
	s.tables = newTables(d, labels, width)
	for n := range len(labels) + 1 {
		s.f = append(s.f, loss(float64(n)))
		s.rise = append(s.rise, loss(float64(n+1))-loss(float64(n)))
	}
	s.rises = make([]float64, len(s.counts))
	for entry, n := range s.counts {
		s.rises[entry] = s.rise[n]
	}
	return s
}

func (s *search) descend(budget int) {
	agreement := make([]float64, s.width)
	for sweep := 0; sweep < 2 || s.work < budget; sweep++ {
		changed := false
		for i := range s.labels {
			if to := s.bestCluster(i, agreement); to != s.labels[i] {
				s.move(i, to)
				changed = true
			}
		}
		for s.merge() {
			changed = true
		}
		if !changed {
			return
		}
	}
}

// bestCluster returns the cluster in which item i adds least to the loss.
func (s *search) bestCluster(i int, agreement []float64) int32 {
	from := s.labels[i]
	agreement = agreement[:min(s.used+1, s.width)] // one empty cluster is a choice too
	clear(agreement)
	own := 0.0
	for d, k := range s.draws.Labels[i] {
		row := s.row(d, k)
		vec.Axpy(agreement, 1, s.rises[row:][:len(agreement)])
		own += s.rise[s.counts[row+int(from)]-1]
	}
	s.work += len(s.starts) * (8 + len(agreement)/3)
	best, least := from, s.rise[s.sizes[from]-1]-s.scale*own-tolerance
	for l, a := range agreement {
		if cost := s.rise[s.sizes[l]] - s.scale*a; int32(l) != from && cost < least {
			best, least = int32(l), cost
		}
	}
	return best
}

func (s *search) move(i int, to int32) {
	from := s.labels[i]
	for d, k := range s.draws.Labels[i] {
		counts, rises := s.counts[s.row(d, k):], s.rises[s.row(d, k):]
		counts[from]--
		counts[to]++
		rises[from], rises[to] = s.rise[counts[from]], s.rise[counts[to]]
	}
	s.work += 4 * len(s.starts)
	s.sizes[from]--
	s.sizes[to]++
	s.labels[i], s.used = to, max(s.used, int(to)+1)
}

// merge joins pairs of clusters whose union lowers the loss, the best first, and
// reports whether there were any. Pairs with no cluster in common do not interact.
func (s *search) merge() bool {
	agreement := make([]float64, s.used*s.used)
	var filled []int
	for row := range slices.Chunk(s.counts, s.width) {
		filled = filled[:0]
		for b, n := range row[:s.used] {
			if n == 0 {
				continue
			}
			for _, a := range filled {
				agreement[a*s.used+b] += s.joining(row[a], n)
			}
			s.work += 2 * len(filled)
			filled = append(filled, b)
		}
	}
	type pair struct {
		a, b int32
		cost float64
	}
	var pairs []pair
	for b := range s.used {
		for a := range b {
			if cost := s.joining(s.sizes[a], s.sizes[b]) - s.scale*agreement[a*s.used+b]; cost < -tolerance {
				pairs = append(pairs, pair{int32(a), int32(b), cost})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(p.cost, q.cost) })
	joined := make([]bool, s.used)
	for _, p := range pairs {
		if joined[p.a] || joined[p.b] {
			continue
		}
		joined[p.a], joined[p.b] = true, true
		for i, l := range s.labels {
			if l == p.b {
				s.move(i, p.a)
			}
		}
	}
	return len(pairs) > 0
}

func (s *search) joining(a, b int32) float64 { return s.f[a+b] - s.f[a] - s.f[b] }
