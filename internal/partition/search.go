package partition

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/parallel"
)

const (
	// The starts are tried on a few of the draws, in proportion to scoutLabels.
	scoutLabels   = 1 << 18
	minScoutDraws = 64
	// drawStarts is how many evenly spaced draws serve as starts.
	drawStarts = 4
	maxSweeps  = 30
	// spareClusters is the room, beyond twice the largest draw, for clusters that
	// the search opens: Binder's loss sets ambiguous items apart.
	spareClusters = 16
	// tolerance keeps rounding from passing for an improvement.
	tolerance = 1e-9
)

// Minimise returns a partition of the items, numbered from 0, that no move of one
// item and no merger of two clusters improves. It is the best of several starts.
func (d *Draws) Minimise(loss Loss, threads int) []int32 {
	scouts := d.thin(max(minScoutDraws, scoutLabels/len(d.Labels)))
	starts := [][]int32{
		make([]int32, len(d.Labels)),
		d.draw(slices.Index(d.Clusters, slices.Max(d.Clusters))),
	}
	for i := range drawStarts {
		starts = append(starts, d.draw((2*i+1)*len(d.Clusters)/(2*drawStarts)))
	}
	width := min(len(d.Labels), 2*slices.Max(d.Clusters)+spareClusters)
	losses := make([]float64, len(starts))
	parallel.For(threads, len(starts), func(i int) {
		newSearch(scouts, starts[i], loss, width).descend()
		losses[i] = d.excessLoss(starts[i], loss)
	})
	best := starts[slices.Index(losses, slices.Min(losses))]
	newSearch(d, best, loss, width).descend()
	Compact(best)
	return best
}

// excessLoss returns the expected loss, less the term that depends only on the draws.
func (d *Draws) excessLoss(labels []int32, loss Loss) float64 {
	t := newTables(d, labels, Compact(labels))
	total := 0.0
	for _, n := range t.counts {
		total -= 2 * loss(float64(n)) / float64(len(d.Clusters))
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
	scale  float64   // the weight of one table
	used   int       // no cluster from here on has ever held an item
}

func newSearch(d *Draws, labels []int32, loss Loss, width int) *search {
	s := &search{draws: d, labels: labels, used: Compact(labels), scale: 2 / float64(len(d.Clusters))}
	s.tables = newTables(d, labels, width)
	for n := range len(labels) + 1 {
		s.f = append(s.f, loss(float64(n)))
		s.rise = append(s.rise, loss(float64(n+1))-loss(float64(n)))
	}
	return s
}

func (s *search) descend() {
	agreement := make([]float64, s.width)
	for range maxSweeps {
		changed := false
		for i := range s.labels {
			if to := s.bestCluster(i, agreement); to != s.labels[i] {
				s.move(i, to)
				changed = true
			}
		}
		for s.mergeBest() {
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
		row := s.counts[s.row(d, k):][:len(agreement)]
		for l, n := range row {
			agreement[l] += s.rise[n]
		}
		own += s.rise[row[from]-1]
	}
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
		row := s.counts[s.row(d, k):]
		row[from]--
		row[to]++
	}
	s.sizes[from]--
	s.sizes[to]++
	s.labels[i], s.used = to, max(s.used, int(to)+1)
}

// mergeBest joins the two clusters whose union lowers the loss most, if any does.
func (s *search) mergeBest() bool {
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
			filled = append(filled, b)
		}
	}
	into, from, least := -1, -1, -tolerance
	for b := range s.used {
		for a := range b {
			if cost := s.joining(s.sizes[a], s.sizes[b]) - s.scale*agreement[a*s.used+b]; cost < least {
				into, from, least = a, b, cost
			}
		}
	}
	if into < 0 {
		return false
	}
	for i, l := range s.labels {
		if int(l) == from {
			s.move(i, int32(into))
		}
	}
	return true
}

func (s *search) joining(a, b int32) float64 { return s.f[a+b] - s.f[a] - s.f[b] }
