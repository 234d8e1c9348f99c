package posterior

import (
	"sync"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Under an HDP a group's weights have seen the row, and in a small group little else. So they are integrated
// out. Given the labels of the other rows, of which nⱼₖ are in group j and component k, a row of that group has density
//
//	Σₖ (nⱼₖ + α βₖ) fₖ / (nⱼ + α)
//
// where the components that hold no other row count as new. Draws do not store labels, so they are drawn
// again, which is one exact Gibbs step. No answer holds them either: one pass counts them, and a second repeats them.

// A seating is a whole draw with the counts of its new labels.
type seating struct {
	mixture
	// urns has the k+1 weights nⱼₖ + α βₖ of each group, the last for new components.
	// sizes is the urn of a Dirichlet process of all the rows: nₖ, and then γ.
	urns     [][]float64
	sizes    []float64
	counting sync.Mutex
}

// A seat says that so many rows of one of a block's cells have a label.
type seat struct {
	cell, label int
	rows        float64
}

// seatedLikelihood is the likelihood under an HDP.
func (p *Posterior) seatedLikelihood(draws []int) likelihood {
	c, seatings := p.cells(), make([]seating, len(draws))
	parallel.For(p.threads, len(seatings), func(s int) {
		t := &seatings[s]
		t.mixture = p.whole(draws[s])
		t.urns, t.sizes = vec.NewTable[float64](len(p.groupSizes), t.k+1), make([]float64, t.k+1)
	})
	p.eachBlock(c.rowSet, c.blockSize(), nil, func(b *block) {
		for s := range seatings {
			t := &seatings[s]
			c.seat(b, &t.mixture)
			t.counting.Lock()
			for _, at := range b.seats {
				t.urns[b.groups[at.cell]][at.label] += at.rows
				t.sizes[at.label] += at.rows
			}
			t.counting.Unlock()
		}
	})
	parallel.For(p.threads, len(seatings), func(s int) { seatings[s].addPrior() })
	return func(dst, pooled []float64, b *block, s int) { p.scoreSeats(dst, pooled, b, &seatings[s]) }
}

// addPrior turns the counts into urns.
func (t *seating) addPrior() {
	shapes := make([]float64, t.k+1)
	for k, weight := range t.weights(NewGroup) {
		if t.sizes[k] == 0 {
			k = t.k
		}
		shapes[k] += t.Alpha * weight
	}
	for _, urn := range t.urns {
		vec.Axpy(urn, 1, shapes)
	}
	t.sizes[t.k] = t.Gamma
}

// seat labels a block's rows, alike at every call, and lists them in b.seats by cell.
// It leaves in terms each cell's density under each atom, over exp(top).
func (c *cells) seat(b *block, m *mixture) {
	b.load(m)
	vec.Softmax(b.terms, m.k+1, b.top)
	r, running, counts := rng.New(fixedSeed, streamSeats, uint64(m.index), uint64(b.lo)), make([]float64, m.k+1), make([]int64, m.k)
	b.seats = b.seats[:0]
	for i, group := range b.groups {
		total := 0.0
		for k, w := range m.weights(group)[:m.k] {
			total += w * b.terms.Data[k*b.n+i]
			running[k+1] = total
		}
		if c.count[b.lo+i] == 1 {
			b.seats = append(b.seats, seat{i, r.Outcome(running), 1})
			continue
		}
		r.Multinomial(counts, c.count[b.lo+i], running)
		for k, rows := range counts {
			if rows > 0 {
				b.seats = append(b.seats, seat{i, k, float64(rows)})
			}
		}
	}
}

// scoreSeats writes the likelihood of a block's cells. Identical rows take the harmonic mean of theirs.
func (p *Posterior) scoreSeats(dst, pooled []float64, b *block, t *seating) {
	c, ratio := p.cells(), b.total
	c.seat(b, &t.mixture)
	clear(dst)
	clear(ratio)
	for _, at := range b.seats {
		i, group := at.cell, b.groups[at.cell]
		own, all := t.without(b, at)
		if own < minWeight { // a lone outlier, beside whose own atom the others underflow
			own, all, b.top[i] = t.urns[group][t.k]+t.urns[group][at.label]-1, t.Gamma, max(b.fresh[i], farLog)
			if b.covariates != nil {
				b.top[i] -= b.logCovariates[i]
			}
		}
		urn := float64(p.groupSizes[group]-1) + t.Alpha
		if b.covariates != nil { // the terms were divided by their density under the draw's weights, and not under the urn
			urn, _ = t.without(b.covariates, at)
			urn /= b.covariates.total[i]
		}
		inverse := at.rows / float64(c.count[b.lo+i]) * urn / max(own, minWeight)
		dst[i] += inverse
		ratio[i] += inverse * all / (float64(p.total-1) + t.Gamma)
	}
	vec.Log(dst, dst)
	vec.Scale(dst, -1, dst)
	vec.Axpy(dst, 1, b.top)
	if vec.Axpy(dst, 1, b.offset); pooled != nil {
		vec.Log(pooled, ratio)
		vec.Axpy(pooled, 1, dst)
	}
}

// without returns the sum of a cell's terms, weighted by its group's urn and by that of all the rows, less one row of a seat.
func (t *seating) without(b *block, at seat) (own, all float64) {
	urn := t.urns[b.groups[at.cell]]
	for k, size := range t.sizes {
		weight, from := urn[k], k
		if k == at.label {
			if weight, size = weight-1, size-1; size == 0 {
				from = t.k
			}
		}
		term := b.terms.Data[from*b.n+at.cell]
		own, all = own+weight*term, all+size*term
	}
	return own, all
}
