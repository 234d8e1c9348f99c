package sampler

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// Among very many rows, the data hardly notice a cluster of a few hundred that lies
// inside a large one. With labels its size changes by about its root in a sweep, so it
// lingers for hundreds of them. A minorMove gives such clusters several small sweeps
// for a fraction of the price of one.
//
// The heavy weights of a DP are multiplied by a Gamma total, which turns them into loads
// s, in rows. An atom whose load is below a limit is minor, and the others are major.
// Every row of a minor atom is chosen, and each row of a major one with a small
// probability ε. Given that choice and the major atoms, the minor ones have the density
//
//	Πₘ sₘ⁻¹ e^(−sₘ) base(θₘ)  ×  Π over chosen rows [ ε Σₖ sₖ f(x | θₖ) + Σₘ sₘ f(x | θₘ) ]
//
// where k runs over the major atoms. It involves no other row.
type minorMove struct {
	minor, major []*cluster
	// loads has 1 for the major atoms together, and then each minor atom's load.
	loads []float64
	// kept is the heavy atoms' total weight, which the move does not change. It had
	// the load scale × kept at the start, of which the major atoms have majorLoad.
	kept, scale, majorLoad float64
	limit                  float64

	rows, labels, members []int32
	features              vec.Matrix
	// background is the log of the major atoms' term at each chosen row.
	background []float64
	mixture    mixScratch
	// density has a column for each of loads, and is divided by exp(top).
	density         vec.Matrix
	top, mix, trial []float64
}

// moveMinor needs the heavy clusters' rows, and leaves their labels to be drawn afresh.
func (c *Chain) moveMinor() {
	m := &c.minor
	if c.plan.minorSweeps == 0 || !m.divide(c) {
		return
	}
	m.chooseRows(c)
	m.mixture.logMixture(m.background, c.kernel, m.major, 0, c.plan.minorShare*m.scale, m.features)
	for range c.plan.minorSweeps {
		m.evaluate(c)
		m.walkLoads(c)
		m.updateAtoms(c)
	}
	unit := m.unitWeight()
	for _, cl := range m.major {
		cl.Weight *= m.scale * unit
		cl.Local[0] = cl.Weight
	}
	for i, cl := range m.minor {
		cl.Weight = m.loads[i+1] * unit
		cl.Local[0] = cl.Weight
	}
	c.work += c.team.collectWork()
}

// unitWeight returns the weight of a load of 1.
func (m *minorMove) unitWeight() float64 { return m.kept / (m.majorLoad + vec.Sum(m.loads[1:])) }

// divide draws the loads, and reports whether there are both minor and major atoms.
func (m *minorMove) divide(c *Chain) bool {
	rows := 0.0
	m.kept = 0
	for _, cl := range c.clusters[:c.heavy] {
		m.kept, rows = m.kept+cl.Weight, rows+float64(cl.Size)
	}
	if rows == 0 {
		return false
	}
	// A larger cluster would outweigh the chosen rows about it, and be pinned by them.
	m.scale, m.limit = c.rand.Gamma(rows)/m.kept, c.plan.minorShare*c.data.total/4
	m.minor, m.major, m.loads, m.majorLoad = m.minor[:0], m.major[:0], append(m.loads[:0], 1), 0
	for _, cl := range c.clusters[:c.heavy] {
		if load := m.scale * cl.Weight; load < m.limit {
			m.minor, m.loads = append(m.minor, cl), append(m.loads, load)
		} else {
			m.major, m.majorLoad = append(m.major, cl), m.majorLoad+load
		}
	}
	return len(m.minor) > 0 && len(m.major) > 0
}

func (m *minorMove) chooseRows(c *Chain) {
	m.rows = m.rows[:0]
	for _, cl := range m.minor {
		m.rows = append(m.rows, cl.rows...)
	}
	meanGap := -1 / math.Log1p(-c.plan.minorShare) // gaps between chosen rows are geometric
	for _, cl := range m.major {
		for i := int(meanGap * c.rand.Exp()); i < len(cl.rows); i += 1 + int(meanGap*c.rand.Exp()) {
			m.rows = append(m.rows, cl.rows[i])
		}
	}
	n, columns := len(m.rows), c.kernel.Features()
	m.features = gather(reshape(m.features, n, columns), c.features, columns, m.rows)
	m.background, m.labels = resize(m.background, n), resize(m.labels, n)
	m.top, m.mix, m.trial = resize(m.top, n), resize(m.mix, n), resize(m.trial, n)
	c.work += float64(n) * (float64(10+10*columns) + c.densityCost()*float64(len(m.major)))
}

func (m *minorMove) evaluate(c *Chain) {
	m.density = reshape(m.density, len(m.rows), len(m.loads))
	copy(m.density.Col(0), m.background)
	for i, cl := range m.minor {
		c.kernel.LogDensity(m.density.Col(i+1), cl.atom, m.features, 0)
	}
	vec.Softmax(m.density, len(m.loads), m.top)
	c.work += (c.densityCost() + 3) * float64(len(m.rows)*len(m.loads))
}

// walkLoads moves the log of each minor load, with the labels summed out.
func (m *minorMove) walkLoads(c *Chain) {
	ones := m.top
	vec.Fill(ones, 1)
	vec.Affine(m.mix, 0, m.loads, m.density)
	current := vec.DotLog(ones, m.mix)
	for k := 1; k < len(m.loads); k++ {
		old := m.loads[k]
		m.loads[k] *= math.Exp(3 * c.rand.Float64() * c.rand.Normal())
		// Every atom must stay heavy, and this one minor. The least load is a minor one.
		if m.loads[k] >= m.limit || slices.Min(m.loads[1:])*m.unitWeight() <= c.threshold {
			m.loads[k] = old
			continue
		}
		copy(m.trial, m.mix)
		vec.Axpy(m.trial, m.loads[k]-old, m.density.Col(k))
		if proposed := vec.DotLog(ones, m.trial); c.rand.Accept(proposed - current - (m.loads[k] - old)) {
			current, m.mix, m.trial = proposed, m.trial, m.mix
		} else {
			m.loads[k] = old
		}
	}
}

// updateAtoms labels the chosen rows, and moves each minor atom given its own.
func (m *minorMove) updateAtoms(c *Chain) {
	for k := 1; k < len(m.loads); k++ {
		vec.Affine(m.trial, 0, m.loads[k:k+1], m.density.From(k))
		copy(m.density.Col(k), m.trial)
	}
	c.rand.Fill(m.trial)
	vec.Choose(m.labels, m.mix, m.density, len(m.loads), m.trial)
	for k, cl := range m.minor {
		m.members = m.members[:0]
		for i, label := range m.labels {
			if int(label) == k+1 {
				m.members = append(m.members, m.rows[i])
			}
		}
		if cl.rows, cl.offset, cl.Size = m.members, 0, int64(len(m.members)); cl.Size == 0 {
			c.prior.Draw(cl.atom, &c.rand)
		} else {
			c.team.lead().fitter.update(cl, &c.rand)
		}
	}
}
