package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const fewItems = 128

// A labelSample holds each draw's component for each item. Draws do not store labels, so they
// are drawn again from the weights and atoms.
type labelSample struct {
	partition.Draws
	*itemSample
}

func (p *Posterior) redrawLabels() *labelSample {
	c, l := p.cells(), &labelSample{itemSample: p.items()}
	rows, items := l.rows, l.starts[len(l.cells)]
	for s := range l.mixtures {
		l.Clusters = append(l.Clusters, l.mixtures[s].k)
	}
	l.Labels = vec.NewTable[int32](items, len(l.mixtures))
	// A component that held several rows in the draw should get at least two again. Fresh
	// labels often miss that only when rows are few, and then trying again is cheap.
	size, tries := rows.blockSize(), 1
	if items <= fewItems {
		size, tries = rows.n, max(1, int(labelBudget/(float64(items*len(l.mixtures))*p.components)))
	}
	p.eachBlock(rows, size, nil, func(b *block) {
		r := rng.New(fixedSeed, streamLabels, uint64(b.lo))
		for s := range l.mixtures {
			b.responsibilities(&l.mixtures[s])
			for try := 1; ; try++ {
				l.drawShared(b, s, r)
				l.placeSoleRows(c, b, s, r)
				if try == tries || l.fillsComponents(s) {
					break
				}
			}
		}
	})
	return l
}

// fillsComponents reports whether draw s has two items in each component that should.
func (l *labelSample) fillsComponents(s int) bool {
	m := &l.mixtures[s]
	sizes := make([]int, m.k)
	for _, labels := range l.Labels {
		sizes[labels[s]]++
	}
	for k, size := range sizes {
		if size < 2 && m.Sizes[k] > 1 {
			return false
		}
	}
	return true
}

// responsibilities is odds, but with each component of one closed to all but its own row.
func (b *block) responsibilities(m *mixture) {
	b.reserve(m.k + 1)
	for k := range m.k {
		if m.Sole[k] < 0 {
			b.score(b.terms.Col(k), m.atom(k))
		} else {
			vec.Fill(b.terms.Col(k), math.Inf(-1))
		}
	}
	b.toOdds(m)
}

// drawShared labels a block's items in draw s by their responsibilities.
func (l *labelSample) drawShared(b *block, s int, r *rng.Rand) {
	last := l.mixtures[s].k - 1
	for i := range b.n {
		for _, labels := range l.Labels[l.starts[b.lo+i]:l.starts[b.lo+i+1]] {
			k, rest := 0, r.Float64()*b.total[i]-b.terms.Data[i]
			for k < last && rest >= 0 {
				k++
				rest -= b.terms.Data[k*b.n+i]
			}
			labels[s] = int32(k)
		}
	}
}

// placeSoleRows gives each component of one in draw s its row, if that is among a block's items.
func (l *labelSample) placeSoleRows(c *cells, b *block, s int, r *rng.Rand) {
	var placed []int
	for k, row := range l.mixtures[s].Sole {
		if row < 0 {
			continue
		}
		cell := c.of[row]
		i, found := slices.BinarySearch(l.cells[b.lo:b.lo+b.n], cell)
		if !found {
			continue
		}
		// Any of the cell's rows may be the one, and only the first few are items.
		first, end := l.starts[b.lo+i], l.starts[b.lo+i+1]
		item := first + r.IntN(int(c.count[cell]))
		for tries := len(placed); tries > 0 && slices.Contains(placed, item); tries-- {
			item = first + (item-first+1)%int(c.count[cell])
		}
		if item < end {
			l.Labels[item][s], placed = int32(k), append(placed, item)
		}
	}
}
