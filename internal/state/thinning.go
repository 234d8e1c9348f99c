package state

import (
	"math"
	"slices"
	"sync"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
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
	open bool
	// chances holds ε for each entry, and remainders the entries of the rows that were not picked.
	chances    []float64
	remainders []remainder
}

type remainder struct{ entry, component int }

// A Sieve says how a thinning picks rows. It depends on the data alone, so chains share it.
type Sieve struct {
	// Limit is the weight above which a component is anchored.
	Limit float64
	// halvings has −log₂ ε for each point, and tiers lists the points that have each number of them.
	halvings []uint8
	tiers    [mostHalvings + 1][]int32
}

const (
	// Of n rows, a thinning picks about pickedPerRoot × √n, and anchors the components of more than anchoredPerRoot × √n.
	pickedPerRoot   = 8
	anchoredPerRoot = 4
	// evenShare of the picks go to any rows alike.
	evenShare    = 0.25
	mostHalvings = 12
)

// NewSieve returns the sieve that picks each point with the given chance, rounded to a power of two.
func NewSieve(limit float64, chances []float64) *Sieve {
	s := &Sieve{Limit: limit, halvings: make([]uint8, len(chances))}
	for i, chance := range chances {
		_, exponent := math.Frexp(chance * math.Sqrt2)
		h := min(max(1-exponent, 0), mostHalvings)
		s.halvings[i], s.tiers[h] = uint8(h), append(s.tiers[h], int32(i))
	}
	return s
}

// Sieve returns one that prefers the points of d that s explains badly, as small components
// mostly form there. Among those a thinning then hides nothing from them.
func (s *State) Sieve(d *Data) *Sieve {
	n, w := d.Points(), s.Lead()
	chances := make([]float64, n)
	for lo := 0; lo < n; lo += kernel.Block {
		features := d.centres.Slice(lo, min(lo+kernel.Block, n))
		logs, fresh := chances[lo:][:features.Rows], w.top[:features.Rows]
		if clear(fresh); s.guide() != nil {
			s.guide().LogRowFactor(fresh, features)
		}
		w.LogMixture(logs, s.Components, 0, features)
		vec.Axpy(logs, -1, fresh)
		vec.Scale(logs, -1, logs)
	}
	vec.Exp(chances, chances)
	share := min(pickedPerRoot/math.Sqrt(float64(n)), 1)
	scale := scaleToMean(chances, (1-evenShare)*share)
	for i, chance := range chances {
		if halt.Every(s.Stop, i); scale*chance < 1 {
			chances[i] = max(scale*chance, evenShare*share)
		} else { // not-a-number too
			chances[i] = 1
		}
	}
	return NewSieve(anchoredPerRoot/math.Sqrt(float64(n)), chances)
}

func (s *State) guide() kernel.Guide {
	guide, _ := s.Base.(kernel.Guide)
	return guide
}

// scaleToMean returns the factor that gives x about this mean, once each is held to at most 1.
func scaleToMean(x []float64, mean float64) float64 {
	const sampled = 50_000
	var sample []float64
	for i := 0; i < len(x); i += len(x)/sampled + 1 {
		sample = append(sample, x[i])
	}
	slices.Sort(sample)
	// The values up to each in turn stay below 1, until the next would not.
	wanted, sum, scale := mean*float64(len(sample)), 0.0, 0.0
	for i, v := range sample {
		sum += v
		if next := (wanted - float64(len(sample)-1-i)) / sum; next > 0 && next*v <= 1 {
			scale = next
		}
	}
	return scale
}

// A sieveCache builds the sieve once for all chains. A build that is abandoned leaves no trace.
type sieveCache struct {
	sync.Mutex
	sieve *Sieve
}

// SieveOr returns the data's sieve, which the first caller builds.
func (d *Data) SieveOr(build func() *Sieve) *Sieve {
	d.sieves.Lock()
	defer d.sieves.Unlock()
	if d.sieves.sieve == nil {
		d.sieves.sieve = build()
	}
	return d.sieves.sieve
}

// Thin sums out the labels of the rows that a sieve picks. It needs the labels with which the
// Finite was opened, and leaves them to be drawn afresh.
func (m *Marginal) Thin(sieve *Sieve) {
	t, n := &m.thinning, &m.neighbourhood
	t.open, m.sieve = true, sieve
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
	picked := append(n.labels[:0], n.rows...)
	n.labels, n.rows, t.chances, t.remainders, b.Parts, b.counts = picked, n.rows[:0], t.chances[:0], t.remainders[:0], b.Parts[:0], b.counts[:0]
	left := vec.Resize(m.weights, len(m.Active))
	m.weights = left
	for j := range m.Groups() {
		for k, c := range m.Active {
			left[k] = float64(c.Counts[j])
		}
		first := len(n.rows)
		for ; len(picked) > 0 && int(picked[0]) < m.starts[j+1]; picked = picked[1:] {
			i := picked[0]
			left[m.activeOf(i)]--
			n.rows, b.counts, t.chances = append(n.rows, i), append(b.counts, 1), append(t.chances, 1/float64(int(1)<<m.sieve.halvings[i]))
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
func (m *Marginal) Anchored(weight float64) bool { return m.thinning.open && weight > m.sieve.Limit }

// Admits reports whether an active component's top-level weight may change so.
func (m *Marginal) Admits(before, after float64) bool {
	return after > m.Threshold && m.Anchored(before) == m.Anchored(after)
}
