package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Roam does the job of Leap where the kernel is not Boxed, as for a missing or censored angle. For each of some points:
//
//  1. Propose a place evenly on each side that is a gap.
//  2. Accept by the ratio of the mixture's densities there and at the old place, with the label summed out.
//  3. Draw the label at whichever place it keeps.
//
// A point that is alone stays, so that no component is born or dies.
type Roam struct {
	*state.State
	// gaps indexes those of the Rounded that have any.
	gaps    []int
	chances [2][]float64
}

// NewRoam needs a mixture, and points with gaps under a kernel that is not Boxed.
func NewRoam(s *state.State) Move {
	if !s.Mixing.Mixes() || s.Boxed() != nil {
		return nil
	}
	m := &Roam{State: s}
	for i, point := range s.Rounded {
		if s.Obs.Incomplete(int(s.Source[point])) {
			m.gaps = append(m.gaps, i)
		}
	}
	if m.gaps == nil {
		return nil
	}
	return m
}

// Step implements Move.
func (m *Roam) Step() (stats Stats) {
	for _, i := range m.gaps {
		stats.Add(m.roam(i))
	}
	m.Regroup()
	return stats
}

func (m *Roam) roam(i int) Stats {
	b, point, t := &m.Lead().Box, int(m.Rounded[i]), m.LatentOf(i)
	own, group := m.Components[m.Labels[point]], m.GroupOfPoint(point)
	if own.Size == 1 {
		return Stats{}
	}
	own.Seat(group, -1)
	m.LoadRounded(b, i)
	copy(b.T, t)
	before := m.logTarget(&m.chances[0], group)
	for side, step := range b.Step {
		if space.IsGap(step) {
			b.T[side] = -m.Rand.Exp()
		}
	}
	outcome := rejected
	if m.Rand.Accept(m.logTarget(&m.chances[1], group) - before) {
		outcome = accepted
		copy(t, b.T)
		m.SetFeatures(point, b.Features)
	}
	if chances := m.chances[outcome.Accepted]; vec.Sum(chances) > 0 {
		m.Labels[point] = int32(m.Rand.Categorical(chances))
	}
	m.Components[m.Labels[point]].Seat(group, 1)
	return outcome
}

// logTarget returns the log of the mixture's density at the lead worker's place, over that of an even proposal.
// It also writes each component's part in that.
func (m *Roam) logTarget(chances *[]float64, group int) float64 {
	w := m.Lead()
	w.Spend(state.Variate, 1+len(w.Box.T))
	logWeight, parts := m.Place(&w.Box, w.Box.T), vec.Resize(*chances, len(m.Components))
	for k, c := range m.Components {
		parts[k] = w.LogDensityAt(c.Atom, w.Box.Features)
	}
	top := slices.Max(parts)
	for k, c := range m.Components {
		parts[k] = m.Appeal(c, group) * special.Exp(parts[k]-top)
	}
	*chances = parts
	return top + math.Log(vec.Sum(parts)) + logWeight - vec.Sum(w.Box.T)
}
