package move

import "github.com/stickbreak/stickbreak/internal/state"

// Activate makes the mixture finite without truncating it. It is a slice sampler (Walker
// 2007) with one slice for all rows, which does not depend on their labels.
//
//  1. Set a threshold below the weight of a component with one row.
//  2. Break sticks off the unoccupied weight until what is left is below the threshold.
//     Give each stick above it an atom from the base measure. No other can be above it.
//  3. Draw each group's weights.
//  4. Freeze the components below the threshold, with their rows, for the rest of the sweep.
type Activate struct{ *state.Finite }

// activeRows is the threshold, as a fraction of one row's weight.
const activeRows = 0.2

// NewActivate applies everywhere.
func NewActivate(f *state.Finite) Move { return Activate{f} }

// Step implements Move.
func (m Activate) Step() Stats {
	threshold := activeRows * m.Process.RowWeight()
	m.breakSticks(threshold)
	m.Spend(state.Variate, (1+len(m.Components))*m.Groups())
	m.Process.DrawLocal(m.Shares(), &m.Rand)
	m.Open(threshold)
	return Stats{}
}

func (m Activate) breakSticks(threshold float64) {
	top := m.Process.Current()
	left := top.Rest
	for top.Rest = 0; left > threshold; {
		var stick float64
		if stick, left = top.Break(left, &m.Rand); stick <= threshold {
			top.Rest += stick
			continue
		}
		m.Spend(state.Atom, 1)
		c := m.NewComponent()
		c.Weight = stick
		m.Base.Draw(c.Atom, &m.Rand)
		m.Components = append(m.Components, c)
	}
	top.Rest += left
}
