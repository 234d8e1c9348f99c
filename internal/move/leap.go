package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Leap gives a rounded point a new label and a new true value at once. In a wide box, such as that of a zero or a gap,
// the value lies where its own component is, and no other would take it there. For each of some points:
//
//  1. Propose a component by its rows, times about the probability that it gives the box.
//  2. Propose a place on the wide sides from that component.
//  3. Accept by the ratio of density to proposal, at the new place and the old.
//
// A point that is alone stays, so that no component is born or dies.
type Leap struct {
	*normals
	logMasses, chances []float64
}

// One step tries up to leapsPerStep points, or one in leapShare if that is more.
const leapsPerStep, leapShare = 64, 16

// NewLeap needs a mixture, and wide boxes under a Boxed kernel.
func NewLeap(s *state.State) Move {
	if !s.Mixing.Mixes() || len(s.Wide) == 0 {
		return nil
	}
	return &Leap{normals: newNormals(s)}
}

// Step implements Move.
func (m *Leap) Step() (stats Stats) {
	m.open()
	for range min(len(m.Wide), max(leapsPerStep, len(m.Wide)/leapShare)) {
		stats.Add(m.leap(int(m.Wide[m.Rand.IntN(len(m.Wide))])))
	}
	m.Regroup()
	return stats
}

func (m *Leap) leap(i int) Stats {
	b, point := &m.Lead().Box, int(m.Rounded[i])
	from, group := int(m.Labels[point]), m.GroupOfPoint(point)
	if m.Components[from].Size == 1 {
		return Stats{}
	}
	m.LoadRounded(b, i)
	b.Open(&m.Obs.Space, m.LatentOf(i))
	m.Components[from].Seat(group, -1)
	to := m.propose(&b.Sides, group)
	outcome := Stats{}
	if to != from {
		before := m.of[from].Weigh(&b.Sides, nil) - m.logMasses[from]
		if outcome = rejected; m.Rand.Accept(m.of[to].Weigh(&b.Sides, &m.Rand) - m.logMasses[to] - before) {
			m.Labels[point], outcome = int32(to), accepted
			m.Lead().Settle(i)
		}
	}
	m.Components[m.Labels[point]].Seat(group, 1)
	return outcome
}

// propose finds logMasses, which do not depend on the point's label or on its place on the wide sides.
func (m *Leap) propose(sides *kernel.Sides, group int) int {
	const negligible = 15
	m.Spend(state.Variate, len(m.Components)*(1+len(sides.Wide)))
	m.logMasses, m.chances = vec.Resize(m.logMasses, len(m.Components)), vec.Resize(m.chances, len(m.Components))
	best := math.Inf(-1)
	for k := range m.Components {
		m.logMasses[k] = m.of[k].LogMass(sides, best-negligible)
		best = max(best, m.logMasses[k])
	}
	for k, c := range m.Components {
		m.chances[k] = m.Appeal(c, group) * special.Exp(m.logMasses[k]-best)
	}
	return m.Rand.Categorical(m.chances)
}
