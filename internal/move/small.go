package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Small gives small components several sweeps for a fraction of the price of one. Among very
// many rows, the data hardly notice a component of a few hundred that lies inside a large one.
// With labels its size changes by about its root in a sweep, so it lingers for hundreds of them.
// Like Firefly Monte Carlo (Maclaurin and Adams 2014), the move is exact on a random few of the rows.
//
//  1. Multiply the active weights by a Gamma total, which turns them into independent jumps s,
//     measured in rows. A component whose jump is below a limit is small.
//  2. Choose every row of a small component, and each row of a large one with a chance ε.
//  3. Given that choice and the large components k, the small ones m have the density below,
//     which involves no other row. Walk on their jumps, label the chosen rows, update their atoms, and repeat.
//
// The density is
//
//	Πₘ sₘ⁻¹ e^(−sₘ) base(θₘ)  ×  Π over chosen rows [ ε Σₖ sₖ f(x | θₖ) + Σₘ sₘ f(x | θₘ) ]
//
// It needs the labels that the sweep began with, and leaves them to be drawn afresh.
type Small struct {
	*state.Finite
	// Limit is that of step 1, and Chance is ε.
	Limit, Chance float64

	fit          fitter
	small, large []*state.Component
	// jumps has 1 for the large components together, and then each small one's jump.
	jumps []float64
	// kept is the active components' total weight, which the move does not change. It had
	// the jump scale × kept at the start, of which the large components have largeJump.
	kept, scale, largeJump float64

	rows, labels, members []int32
	features              vec.Matrix
	// background is the log of the large components' term at each chosen row.
	background []float64
	// density has a column for each of jumps. Each of its rows has its own scale.
	density          vec.Matrix
	ones, mix, trial []float64

	// phase is what the threads do with each chunk of the chosen rows.
	phase func(m *Small, w *state.Worker, lo, hi int)
}

const (
	// smallShare is the limit as a share of the rows. Among largeChance of the others, a larger component would be pinned.
	smallShare, largeChance = 1.0 / 256, 1.0 / 64
	// Step 3 is repeated up to mostRepeats times, and less beyond fewSmall components, as many of those are real.
	mostRepeats, fewSmall = 8, 6
	// jumpStep is the largest standard deviation of a walk on the log of a jump.
	jumpStep = 3
)

// NewSmall needs a mixture of points, with one set of weights.
func NewSmall(f *state.Finite) Move {
	if !f.Mixing.Mixes() || f.Mixing.GroupsDiffer() || len(f.Cells) > 0 {
		return nil
	}
	return &Small{Finite: f, Limit: smallShare * f.Total, Chance: largeChance, fit: newFitter(f.State, f.Lead())}
}

// Step implements Move.
func (m *Small) Step() (stats Stats) {
	if !m.drawJumps() {
		return stats
	}
	m.chooseRows()
	m.run((*Small).gather)
	for range min(max(mostRepeats*fewSmall/len(m.small), 1), mostRepeats) {
		m.density = m.density.Reshape(len(m.rows), len(m.jumps))
		m.run((*Small).evaluate)
		stats.Add(m.walkJumps())
		m.run((*Small).label)
		m.updateAtoms()
	}
	unit := m.unitWeight()
	for _, c := range m.large {
		c.Weight *= m.scale * unit
		c.Local[0] = c.Weight
	}
	for i, c := range m.small {
		c.Weight = m.jumps[i+1] * unit
		c.Local[0] = c.Weight
	}
	return stats
}

// unitWeight returns the weight of a jump of 1.
func (m *Small) unitWeight() float64 { return m.kept / (m.largeJump + vec.Sum(m.jumps[1:])) }

// drawJumps reports whether there are both small and large components.
func (m *Small) drawJumps() bool {
	rows := 0.0
	for _, c := range m.Active {
		rows += float64(c.Size)
	}
	if rows == 0 {
		return false
	}
	m.kept = m.Sum(byWeight)
	m.scale = m.Rand.Gamma(rows) / m.kept
	m.small, m.large, m.jumps, m.largeJump = m.small[:0], m.large[:0], append(m.jumps[:0], 1), 0
	for _, c := range m.Active {
		if jump := m.scale * c.Weight; jump < m.Limit {
			m.small, m.jumps = append(m.small, c), append(m.jumps, jump)
		} else {
			m.large, m.largeJump = append(m.large, c), m.largeJump+jump
		}
	}
	return len(m.small) > 0 && len(m.large) > 0
}

func (m *Small) chooseRows() {
	m.rows = m.rows[:0]
	for _, c := range m.small {
		m.rows = append(m.rows, c.Points...)
	}
	meanGap := -1 / math.Log1p(-m.Chance) // gaps between chosen rows are geometric
	for _, c := range m.large {
		for i := int(meanGap * m.Rand.Exp()); i < len(c.Points); i += 1 + int(meanGap*m.Rand.Exp()) {
			m.rows = append(m.rows, c.Points[i])
		}
	}
	n := len(m.rows)
	m.Spend(state.Row, 3*n*(1+m.Kernel.Features()))
	m.features, m.background, m.labels = m.features.Reshape(n, m.Kernel.Features()), vec.Resize(m.background, n), vec.Resize(m.labels, n)
	m.ones, m.mix, m.trial = vec.Resize(m.ones, n), vec.Resize(m.mix, n), vec.Resize(m.trial, n)
	vec.Fill(m.ones, 1)
}

func (m *Small) run(phase func(m *Small, w *state.Worker, lo, hi int)) {
	m.phase = phase
	m.RunRandom(m, state.Chunks(len(m.rows)))
}

// Do takes one chunk of the chosen rows through the present phase.
func (m *Small) Do(w *state.Worker, chunk int) {
	lo, hi := state.ChunkRange(chunk, len(m.rows))
	m.phase(m, w, lo, hi)
}

// gather copies the chosen rows' features, and finds their background.
func (m *Small) gather(w *state.Worker, lo, hi int) {
	features := m.features.Slice(lo, hi)
	features.Gather(m.Features, m.Kernel.Features(), m.rows[lo:hi])
	w.LogMixture(m.background[lo:hi], m.large, 0, m.Chance*m.scale, features)
}

func (m *Small) evaluate(w *state.Worker, lo, hi int) {
	density := m.density.Slice(lo, hi)
	copy(density.Col(0), m.background[lo:hi])
	for i, c := range m.small {
		w.Spend(state.Density, hi-lo)
		m.Kernel.LogDensity(density.Col(i+1), c.Atom, m.features.Slice(lo, hi), 0)
	}
	vec.Softmax(density, len(m.jumps), m.trial[lo:hi])
	vec.Affine(m.mix[lo:hi], 0, m.jumps, density)
}

// walkJumps moves the log of each small jump, with the labels summed out.
func (m *Small) walkJumps() (stats Stats) {
	current := vec.DotLog(m.ones, m.mix)
	for k := 1; k < len(m.jumps); k++ {
		m.Spend(state.Row, len(m.rows))
		stats.Proposed++
		old := m.jumps[k]
		m.jumps[k] *= special.Exp(jumpStep * m.Rand.Float64() * m.Rand.Normal())
		// Every component must stay active, and this one small. The least jump is a small one.
		if m.jumps[k] >= m.Limit || slices.Min(m.jumps[1:])*m.unitWeight() <= m.Threshold {
			m.jumps[k] = old
			continue
		}
		copy(m.trial, m.mix)
		vec.Axpy(m.trial, m.jumps[k]-old, m.density.Col(k))
		if proposed := vec.DotLog(m.ones, m.trial); m.Rand.Accept(proposed - current + logJumpOdds(old, m.jumps[k])) {
			current, m.mix, m.trial = proposed, m.trial, m.mix
			stats.Accepted++
		} else {
			m.jumps[k] = old
		}
	}
	return stats
}

// logJumpOdds returns the log prior odds of a new jump against the old, per unit of their logs.
func logJumpOdds(old, proposed float64) float64 { return old - proposed }

func (m *Small) label(w *state.Worker, lo, hi int) {
	density, scratch := m.density.Slice(lo, hi), m.trial[lo:hi]
	for k := 1; k < len(m.jumps); k++ {
		vec.Affine(scratch, 0, m.jumps[k:k+1], density.From(k))
		copy(density.Col(k), scratch)
	}
	w.Rand.Fill(scratch)
	vec.Choose(m.labels[lo:hi], m.mix[lo:hi], density, len(m.jumps), scratch)
}

// updateAtoms moves each small component's atom given its rows.
func (m *Small) updateAtoms() {
	for k, c := range m.small {
		m.Spend(state.Entry, 4*len(m.rows))
		m.members = m.members[:0]
		for i, label := range m.labels {
			if int(label) == k+1 {
				m.members = append(m.members, m.rows[i])
			}
		}
		if c.SetPoints(m.members); c.Size == 0 {
			m.Base.Draw(c.Atom, &m.Rand)
		} else {
			m.fit.update(c, &m.Rand)
		}
	}
}
