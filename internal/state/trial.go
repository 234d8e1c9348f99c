package state

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Placed component has its density in the given column.
type Placed struct {
	*Component
	Column int
}

// Spare returns a new component with one of the two spare columns, 0 or 1.
func (m *Marginal) Spare(i int) Placed { return Placed{m.NewComponent(), len(m.Active) + i} }

// At returns active component k.
func (m *Marginal) At(k int) Placed { return Placed{m.Active[k], k} }

// LogGain returns the change in log likelihood from putting a and b in place of whole
// (sign 1) or whole in place of a and b (sign −1), and leaves that mixture in Trial.
func (m *Marginal) LogGain(sign float64, whole, a, b Placed) (gain float64) {
	for i, p := range m.Bins.Parts {
		toA, toB, toWhole := sign*a.Local[p.Group], sign*b.Local[p.Group], -sign*whole.Local[p.Group]
		if b.Column == whole.Column {
			toB, toWhole = -toA, 0
		}
		gain += m.Try(i, Change{a.Column, toA}, Change{b.Column, toB}, Change{whole.Column, toWhole})
	}
	return gain
}

// A Change adds weight, or takes it away, from the density in a column.
type Change struct {
	column int
	weight float64
}

// ChangeTo returns the change that gives c this weight in a group.
func (c Placed) ChangeTo(group int, weight float64) Change {
	return Change{c.Column, weight - c.Local[group]}
}

// weightless is a weight that could matter only to a row that the mixture all but rules out.
// Most groups give a small component far less, and so cost nothing to try.
const weightless = 1e-40

// Try leaves in Trial one part's mixture after some changes, and returns the gain in log likelihood.
func (m *Marginal) Try(part int, changes ...Change) float64 {
	p, passes := m.Bins.Parts[part], 1
	trial, density := m.Trial[p.Entry:][:p.N], m.Density.Slice(p.Bin, p.Bin+p.N)
	copy(trial, m.Mix[p.Entry:])
	for _, c := range changes {
		if !(math.Abs(c.weight) < weightless) {
			vec.Axpy(trial, c.weight, density.Col(c.column))
			passes++
		}
	}
	if m.trialLogLiks[part] = m.logLiks[part]; passes > 1 {
		// Where the atoms taken away held nearly all of an entry's density, rounding may
		// leave it negative. The true gain is then below −30, and not-a-number refuses it too.
		m.trialLogLiks[part], passes = vec.DotLog(m.Counts[p.Entry:][:p.N], trial), passes+logPasses
	}
	m.Spend(Entry, passes*(p.N+2*callRows))
	return m.trialLogLiks[part] - m.logLiks[part]
}

// Adopt makes a part's trial its mixture, after a change to the weights that is too small to need Remix.
func (m *Marginal) Adopt(part int) {
	p := m.Bins.Parts[part]
	copy(m.Mix[p.Entry:][:p.N], m.Trial[p.Entry:])
	m.BinnedLogLik, m.logLiks[part] = m.BinnedLogLik+m.trialLogLiks[part]-m.logLiks[part], m.trialLogLiks[part]
	m.Mixings++
}

// put makes c active component k.
func (m *Marginal) put(k int, c Placed) {
	if k == len(m.Active) {
		m.Active = append(m.Active, nil)
	} else {
		m.Release(m.Active[k])
	}
	m.Active[k] = c.Component
	copy(m.Density.Col(k), m.Density.Col(c.Column))
}

// Split puts a and b in place of active component k. The column of a is the first spare one.
func (m *Marginal) Split(k int, a, b Placed) {
	m.put(k, b)
	m.put(len(m.Active), a)
	m.makeRoom()
	m.Remix()
}

// Merge puts whole in place of active components k and l.
func (m *Marginal) Merge(k, l int, whole Placed) {
	last := len(m.Active) - 1
	m.put(k, whole)
	m.put(l, m.At(last))
	m.Active = m.Active[:last]
	m.Remix()
}
