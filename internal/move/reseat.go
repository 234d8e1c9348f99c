package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Reseat labels points one at a time with the atoms integrated out (Neal 2000, algorithm 3).
// A component with few rows and many columns has an atom that is fitted so closely to each
// of them that, given the atom, none would leave or join. For each point of a block:
//
//  1. Find each component's predictive density there, given its other rows.
//  2. Draw the label by that density times the component's other rows.
//
// A point that is alone stays, so that no component is born or dies. Atoms must come next.
type Reseat struct {
	*state.State
	prior kernel.Conjugate
	// densities follow each component's predictive density as points come and go.
	densities []*kernel.Student
	points    []int32
	// logs has a column of each component's log densities at the block.
	block, logs vec.Matrix
	chances     []float64
}

const (
	// A step visits up to reseatBlocks blocks of reseatRows random points.
	reseatBlocks, reseatRows = 16, 32
	// Adding a row to a predictive density costs as much as adding it to so many moments.
	updateMoments = 4
)

// NewReseat needs a mixture of points in several dimensions, under a conjugate prior.
func NewReseat(s *state.State) Move {
	fit, ok := newFitter(s, s.Lead()).(*conjugate)
	if !ok || !s.Mixing.Mixes() || s.Points() == 0 || s.OneDimensional() {
		return nil
	}
	return &Reseat{State: s, prior: fit.prior, block: vec.NewMatrix(reseatRows, len(s.Spread))}
}

// Step implements Move.
func (m *Reseat) Step() (stats Stats) {
	m.measure()
	m.logs, m.chances = m.logs.Reshape(reseatRows, len(m.Components)), vec.Resize(m.chances, len(m.Components))
	for range min(m.Points()/reseatRows+1, reseatBlocks) {
		m.points = m.points[:0]
		for range reseatRows {
			m.points = append(m.points, int32(m.Rand.IntN(m.Points())))
		}
		m.block.Gather(m.Features, len(m.Spread), m.points)
		for k := range m.Components {
			m.evaluate(k)
		}
		for row, point := range m.points {
			stats.Add(m.reseat(row, point))
		}
	}
	if stats.Accepted > 0 {
		m.Regroup()
	}
	return stats
}

func (m *Reseat) measure() {
	for k, c := range m.Components {
		if k == len(m.densities) {
			m.densities = append(m.densities, kernel.NewStudent(len(m.Spread)))
		}
		m.Spend(state.Factor, 2)
		m.prior.Predictive(m.densities[k], m.Lead().Moments(c))
	}
}

// count adds a point to the density of component k, or takes it away if rows is −1.
func (m *Reseat) count(k, point int, rows float64) {
	x := m.Lead().Box.Features
	m.Spend(state.Moment, updateMoments)
	m.Features.Row(x, point)
	m.densities[k].Add(x, rows)
}

func (m *Reseat) evaluate(k int) {
	m.Spend(state.Density, 2*reseatRows)
	m.densities[k].LogDensity(m.logs.Col(k), m.block)
}

func (m *Reseat) reseat(row int, point int32) Stats {
	from, group := int(m.Labels[point]), m.GroupOfPoint(int(point))
	if m.Components[from].Size == 1 {
		return Stats{}
	}
	m.Spend(state.Row, 2*len(m.chances))
	m.Spend(state.Variate, 2)
	m.Components[from].Seat(group, -1)
	m.logs.Row(m.chances, row)
	m.chances[from] = m.densities[from].Without(m.chances[from])
	top := slices.Max(m.chances)
	for k := range m.chances {
		m.chances[k] -= top
	}
	vec.Exp(m.chances, m.chances)
	for k, c := range m.Components {
		m.chances[k] *= m.Appeal(c, group)
	}
	to := from
	if !math.IsNaN(top) { // rounding error has not swamped the prior
		to = m.Rand.Categorical(m.chances)
	}
	if m.Components[to].Seat(group, 1); to == from {
		return rejected
	}
	m.count(from, int(point), -1)
	m.count(to, int(point), 1)
	m.evaluate(from)
	m.evaluate(to)
	m.Labels[point] = int32(to)
	return accepted
}
