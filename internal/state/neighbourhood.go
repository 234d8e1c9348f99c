package state

import (
	"math"
	"math/bits"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A neighbourhood narrows a Marginal to the components near one row, and to their rows.
// Among dozens of components each overlaps only a few, so a move then wastes little work.
//
// A window is drawn from the base measure near a random row. Each active component joins
// with a chance that falls as the window's density at its centre does. Given who joined, that
// chance is one more factor in the density of a member's atom, which moves must count.
type neighbourhood struct {
	// open tells that the Marginal's Active components are the members, and that the others are resting.
	open    bool
	resting []*Component
	window  kernel.Atom
	// peak is the window's log density at its own centre. A component joins half the time where it has fallen by reach.
	peak, reach float64

	bins         Bins
	rows, labels []int32
	// marks has a bit for each point, by which rows are put in order.
	marks           []uint64
	sample, factors [windowRows]float64
	one             [1]float64
}

const (
	// neighbours is the number of components that a neighbourhood aims to hold.
	neighbours = 10
	// windowRows are sampled to find how far a window must reach.
	windowRows = 64
)

// Neighbourhoods returns how many neighbourhoods cover so many components. It is 1 where
// they are few, or where the data are already summed up in bins or cells.
func (d *Data) Neighbourhoods(components float64) float64 {
	if _, guided := d.Prior.(kernel.Guide); !guided || d.OneDimensional() || len(d.Cells) > 0 || components < 1.5*neighbours {
		return 1
	}
	return components / neighbours
}

// narrow opens a neighbourhood that reaches about the given share of the rows.
func (m *Marginal) narrow(share float64) {
	n := &m.neighbourhood
	m.drawWindow(share)
	members := m.Active[:0]
	for _, c := range m.Active {
		if m.Rand.Float64() < m.joinChance(c.Atom) {
			members = append(members, c)
		} else {
			n.resting = append(n.resting, c)
		}
	}
	m.Active, n.open = members, true
	m.gatherMembers()
}

func (m *Marginal) drawWindow(share float64) {
	n, anchor := &m.neighbourhood, m.Rand.IntN(m.Points())
	m.Spend(Atom, 2)
	n.window = vec.Resize(n.window, m.Kernel.Size())
	m.guide().DrawNear(n.window, m.Features.Slice(anchor, anchor+1), &m.Rand)
	n.peak, n.rows = m.windowAtCentre(n.window), n.rows[:0]
	for range windowRows {
		n.rows = append(n.rows, int32(m.Rand.IntN(m.Points())))
	}
	m.Spend(Variate, windowRows/2)
	m.look(n.sample[:], m.Lead().Gather(m.Features, m.Kernel.Features(), n.rows))
	slices.Sort(n.sample[:])
	n.reach = n.peak - n.sample[int((1-share)*windowRows)]
}

func (m *Marginal) windowAtCentre(a kernel.Atom) float64 {
	b := &m.Lead().Box
	m.Spend(Variate, 3)
	m.Kernel.Centre(b.X, a)
	m.Kernel.Encode(b.Features, b.X)
	m.look(m.neighbourhood.one[:], vec.Matrix{Data: b.Features, Rows: 1, Stride: 1})
	return m.neighbourhood.one[0]
}

// look writes the window's log density at some rows, less the guide's factor, so that it does not depend on the data's units.
func (m *Marginal) look(dst []float64, features vec.Matrix) {
	n := &m.neighbourhood
	m.Kernel.LogDensity(dst, n.window, features, 0)
	m.guide().LogRowFactor(n.factors[:len(dst)], features)
	vec.Axpy(dst, -1, n.factors[:len(dst)])
}

func (m *Marginal) joinChance(a kernel.Atom) float64 {
	n := &m.neighbourhood
	far := (n.peak - m.windowAtCentre(a)) / n.reach
	if !(far > 0) { // also catches not-a-number
		return 1
	}
	return 1 / (1 + far*far*far)
}

// LogMembership returns the factor by which a neighbourhood, if there is one, tilts the density of an active atom.
func (m *Marginal) LogMembership(a kernel.Atom) float64 {
	if !m.neighbourhood.open {
		return 0
	}
	return math.Log(m.joinChance(a))
}

// gatherMembers makes an exact bin of each of the members' rows.
func (m *Marginal) gatherMembers() {
	n, b := &m.neighbourhood, &m.neighbourhood.bins
	m.clearMarks()
	for _, c := range m.Active {
		n.mark(c.Points...)
	}
	m.listMarks()
	b.Parts, b.counts = b.Parts[:0], vec.Resize(b.counts, len(n.rows))
	for j, first := 0, 0; j < m.Groups(); j++ {
		rows, _ := slices.BinarySearch(n.rows[first:], int32(m.starts[j+1]))
		b.Parts, first = append(b.Parts, Part{j, first, first, rows}), first+rows
	}
	vec.Fill(b.counts, 1)
}

func (m *Marginal) clearMarks() {
	n := &m.neighbourhood
	n.marks = vec.Resize(n.marks, m.Points()/64+1)
	clear(n.marks)
}

func (n *neighbourhood) mark(points ...int32) {
	for _, i := range points {
		n.marks[i/64] |= 1 << (i % 64)
	}
}

// listMarks sets rows to the marked points, in order.
func (m *Marginal) listMarks() {
	n := &m.neighbourhood
	n.rows = n.rows[:0]
	for at, word := range n.marks {
		for ; word != 0; word &= word - 1 {
			n.rows = append(n.rows, int32(64*at+bits.TrailingZeros64(word)))
		}
	}
}

// gatherRows makes the neighbourhood's bins the Marginal's, with a node at each of its rows.
func (m *Marginal) gatherRows() {
	n, b := &m.neighbourhood, &m.neighbourhood.bins
	m.Spend(Row, len(n.rows)*(4+m.Kernel.Features())/4+10*m.Groups())
	b.Exact, b.Count, b.nodes = true, len(n.rows), b.nodes.Reshape(len(n.rows), m.Kernel.Features())
	b.nodes.Gather(m.Features, m.Kernel.Features(), n.rows)
	m.Bins, m.Nodes, m.Counts, m.emptied = b, b.nodes, append(m.Counts[:0], b.counts...), m.emptied[:0]
}

// labelMembers deals the neighbourhood's rows among its components. It spoils their densities.
func (m *Marginal) labelMembers() {
	n := &m.neighbourhood
	for _, p := range m.Bins.Parts {
		for k, c := range m.Active {
			density := m.Density.Col(k)[p.Bin:][:p.N]
			vec.Scale(density, c.Local[p.Group], density)
		}
	}
	m.SpendOnEntries(3 * len(m.Active))
	m.Spend(Row, 2*len(n.rows))
	n.labels = vec.Resize(n.labels, len(n.rows))
	m.Rand.Fill(m.Trial)
	vec.Choose(n.labels, m.Mix, m.Density, len(m.Active), m.Trial)
	for _, c := range m.Active {
		c.dealt = c.dealt[:0]
	}
	for i, k := range n.labels {
		m.Active[k].dealt = append(m.Active[k].dealt, n.rows[i])
	}
	for _, c := range m.Active {
		c.Points = c.dealt
	}
}

// widen ends the neighbourhood or the thinning, if there is one.
func (m *Marginal) widen() {
	if n := &m.neighbourhood; n.open || m.thinning.open {
		m.Active, m.Bins, n.resting, n.open, m.thinning.open = append(m.Active, n.resting...), nil, n.resting[:0], false, false
	}
}
