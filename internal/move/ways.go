package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Untangle draws the way in which each row of a cell was written down, as space.Way describes.
//
//  1. Draw each group's chances of the ways.
//  2. Divide each tangle's rows among its ways, by those chances times the probability of each
//     way's interval under the active components. A heap needs no component. Frozen rows stay.
//
// It sums out the labels, so it leaves them to be drawn afresh.
type Untangle struct {
	*state.Finite
	frozen  []int64 // by cell
	chances []float64
}

// NewUntangle needs tangles.
func NewUntangle(f *state.Finite) Move {
	if len(f.Tangles) == 0 {
		return nil
	}
	return &Untangle{Finite: f, frozen: make([]int64, len(f.Cells))}
}

// Step implements Move.
func (m *Untangle) Step() Stats {
	m.DrawChances()
	m.CountFrozen(m.frozen)
	for i := range m.Tangles {
		m.untangle(&m.Tangles[i])
	}
	return Stats{}
}

func (m *Untangle) untangle(t *state.Tangle) {
	m.Spend(state.Variate, len(t.Cells)*(1+len(m.Active)/4))
	rows := t.Count
	m.chances = vec.Resize(m.chances, len(t.Cells))
	for k, cell := range t.Cells {
		if m.chances[k] = m.ChancesOf(t.Group)[t.Ways[k]]; cell >= 0 {
			m.chances[k] *= m.probability(cell)
			rows -= m.frozen[cell]
		}
	}
	if !(vec.Sum(m.chances) > 0) {
		return
	}
	for k, cell := range t.Cells {
		taken := m.Rand.Binomial(rows, min(m.chances[k]/vec.Sum(m.chances[k:]), 1))
		if rows -= taken; cell >= 0 {
			m.Rows[cell] = m.frozen[cell] + taken
		}
	}
}

// probability returns the chance that a row of a cell's group is in an active component, and in that cell's interval.
func (m *Untangle) probability(cell int32) (sum float64) {
	for _, c := range m.Active {
		sum += c.Local[m.Cells[cell].Group] * special.Exp(m.Lead().LogMass(c)[m.Cells[cell].Value])
	}
	return sum
}

// Restep does the same for points, each with its true value.
//
//  1. Draw each group's chances of the ways.
//  2. For each doubt, propose any of its ways, and a place evenly on that way's side of the box.
//  3. Accept by the way's chance, times the width of its side, times the density at the place.
type Restep struct{ *state.State }

// NewRestep needs ways that no tangle serves.
func NewRestep(s *state.State) Move {
	if len(s.Ways) == 0 || len(s.Tangles) > 0 {
		return nil
	}
	return Restep{s}
}

// Step implements Move.
func (m Restep) Step() (stats Stats) {
	m.DrawChances()
	w := m.Lead()
	for _, doubt := range m.Doubts {
		b, point, t := &w.Box, int(m.Rounded[doubt.Rounded]), m.LatentOf(doubt.Rounded)
		m.LoadRounded(b, doubt.Rounded)
		copy(b.T, t)
		current := m.logTarget(point, doubt.Column, doubt.Ways[m.WayOf(doubt)])
		way := doubt.Ways[m.Rand.IntN(len(doubt.Ways))]
		b.Step[doubt.Column], b.T[doubt.Column] = m.Ways[way].Step.Size, -m.Rand.Exp()
		if stats.Proposed++; m.Rand.Accept(m.logTarget(point, doubt.Column, way) - current) {
			stats.Accepted++
			*m.StepOf(doubt), t[doubt.Column] = b.Step[doubt.Column], b.T[doubt.Column]
			m.SetFeatures(point, b.Features)
		}
	}
	return stats
}

// logTarget is that of step 3, for the lead worker's box.
func (m Restep) logTarget(point, column, way int) float64 {
	w, b := m.Lead(), &m.Lead().Box
	chance := m.ChancesOf(m.GroupOfPoint(point))[way] * m.Obs.Width(b.Value[column], b.Step[column])
	return math.Log(chance) + logDensityOfPlace(m.State, w, point, b.T) - b.T[column]
}
