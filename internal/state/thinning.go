package state

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A thinning narrows a Marginal to a random few of very many rows, so that small components can come, go and
// move at a fraction of the price. Like Firefly Monte Carlo (Maclaurin and Adams 2014), it is exact.
//
// A component above a limit of weight is anchored: its atom stays put, and no move may take a weight across the limit.
// Each row i of an anchored component is picked with a chance εᵢ of its own, and so is every row of any
// other. The rest keep their labels. Given who was picked, the likelihood is
//
//	Π over anchored k of wₖ^(its rows not picked)  ×  Π over picked rows [ εᵢ Σ over anchored k of wₖ f(xᵢ | θₖ) + Σ over others of wₖ f(xᵢ | θₖ) ]
//
// The first factor is held as one more entry for each anchored component, where only it has a density.
type thinning struct {
	open  bool
	sieve *Sieve
	// chances holds ε for each entry, and remainders the entries of the rows that were not picked.
	chances    []float64
	remainders []remainder

	picked []int32
	left   []float64
}

type remainder struct{ entry, component int }

// Thin sums out the labels of the rows that a sieve picks. It needs the labels with which the
// Finite was opened, and leaves them to be drawn afresh.
func (m *Marginal) Thin(sieve *Sieve) {
	t, n := &m.thinning, &m.neighbourhood
	t.open, t.sieve = true, sieve
	m.clearMarks()
	for _, c := range m.Active {
		if !m.Anchored(c.Weight) {
			n.mark(c.Points...)
		}
	}
	for h, tier := range sieve.tiers {
		meanGap := -1 / math.Log1p(-math.Ldexp(1, -h)) // gaps between picks are geometric
		for i := int(meanGap * m.Rand.Exp()); i < len(tier); i += 1 + int(meanGap*m.Rand.Exp()) {
			if m.live[tier[i]] > 0 {
				n.mark(tier[i])
			}
		}
	}
	m.listMarks()
	m.Spend(Row, 10*len(n.rows))
	if m.layOutPicks(); len(n.rows) > 0 {
		m.gatherRows()
		m.evaluateActive()
	}
}

// layOutPicks gives each group an entry for each of its picked rows, and then for its remainders. A
// remainder's place in rows is only a stand-in.
func (m *Marginal) layOutPicks() {
	t, n, b := &m.thinning, &m.neighbourhood, &m.neighbourhood.bins
	t.picked, t.left = append(t.picked[:0], n.rows...), vec.Resize(t.left, len(m.Active))
	n.rows, t.chances, t.remainders, b.Parts, b.counts = n.rows[:0], t.chances[:0], t.remainders[:0], b.Parts[:0], b.counts[:0]
	picked, left := t.picked, t.left
	for j := range m.Groups() {
		for k, c := range m.Active {
			left[k] = float64(c.Counts[j])
		}
		first := len(n.rows)
		for ; len(picked) > 0 && int(picked[0]) < m.starts[j+1]; picked = picked[1:] {
			i := picked[0]
			left[m.activeOf(i)]--
			n.rows, b.counts, t.chances = append(n.rows, i), append(b.counts, 1), append(t.chances, 1/float64(int(1)<<t.sieve.halvings[i]))
		}
		for k, rows := range left {
			if rows > 0 {
				t.remainders = append(t.remainders, remainder{len(n.rows), k})
				n.rows, b.counts, t.chances = append(n.rows, 0), append(b.counts, rows), append(t.chances, 1)
			}
		}
		b.Parts = append(b.Parts, Part{j, first, first, len(n.rows) - first})
	}
}

// anchor turns the active components' densities, and their scales, into those of the thinning's likelihood.
func (m *Marginal) anchor() {
	t := &m.thinning
	for k, c := range m.Active {
		if m.Anchored(c.Weight) {
			vec.Mul(m.Density.Col(k), m.Density.Col(k), t.chances)
		}
	}
	for _, r := range t.remainders {
		for k := range m.Active {
			m.Density.Col(k)[r.entry] = 0
		}
		m.Density.Col(r.component)[r.entry], m.shift[r.entry] = 1, math.Inf(1) // so that any other atom has none there
	}
}

// Thinned reports whether a thinning is open.
func (m *Marginal) Thinned() bool { return m.thinning.open }

// Anchored reports whether a thinning forbids an active component of this weight to change its atom, be born or die.
func (m *Marginal) Anchored(weight float64) bool {
	return m.thinning.open && weight > m.thinning.sieve.Limit
}

// Admits reports whether an active component's top-level weight may change so.
func (m *Marginal) Admits(before, after float64) bool {
	return after > m.Threshold && m.Anchored(before) == m.Anchored(after)
}
