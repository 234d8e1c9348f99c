package paper

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/state"
)

// direct is the direct-assignment sampler of Teh and others (2006).
//
//  1. Each row in turn joins a component with probability ∝ (n_jk + α βₖ) × density, or a new one.
//     With a conjugate prior the atoms are integrated out. Otherwise the new component's
//     atom is an auxiliary draw from the prior, as in Neal's (2000) algorithm 8.
//  2. Update the atoms and the base measure.
//  3. Draw the concentrations and the weights.
type direct struct {
	common
	// conjugate is nil unless the prior is, and moments then has each component's.
	conjugate kernel.Conjugate
	moments   []*kernel.Moments
}

func (d *direct) Step() move.Stats {
	if d.liftPoints(); d.Mixing.Mixes() {
		d.assign()
	}
	d.updateAtoms()
	d.Process.Update(d.Shares(), &d.Rand)
	return d.finish()
}

func (d *direct) assign() {
	for k := 0; d.conjugate != nil && k < len(d.Components); k++ {
		d.momentsOf(k).Reset()
		for _, i := range d.Components[k].Points {
			d.Spend(state.Moment, 1)
			d.moments[k].Add(d.point(int(i)), 1)
		}
	}
	top := d.Process.Current()
	for i := range d.Labels {
		j := d.GroupOfPoint(i)
		d.count(int(d.Labels[i]), i, j, -1)
		vacant := d.vacancy(int(d.Labels[i]))
		d.chances = d.chances[:0]
		for k, c := range d.Components {
			chance := math.Inf(-1)
			switch {
			case k == vacant:
				chance = math.Log(d.Process.Novelty()) + d.logJoin(k, i)
			case c.Size > 0:
				chance = math.Log(d.Appeal(c, j)) + d.logJoin(k, i)
			}
			d.chances = append(d.chances, chance)
		}
		k := d.choose()
		if k == vacant {
			d.Components[k].Weight, top.Rest = top.Break(top.Rest, &d.Rand)
		}
		d.Labels[i] = int32(k)
		d.count(k, i, j, 1)
	}
	d.Regroup()
}

func (d *direct) momentsOf(k int) *kernel.Moments {
	for len(d.moments) <= k {
		d.moments = append(d.moments, kernel.MomentsFor(d.Kernel))
	}
	return d.moments[k]
}

// count adds row i of group j to component k, or takes it away if change is −1.
func (d *direct) count(k, i, j int, change int64) {
	c := d.Components[k]
	c.Seat(j, change)
	if d.conjugate != nil {
		d.momentsOf(k).Add(d.point(i), float64(change))
	}
	if c.Size == 0 {
		d.Process.Current().Rest += c.Weight
		c.Weight = 0
	}
}

// vacancy returns an empty component for a row that has just left component k. If the row
// was alone there, that component must serve, with its atom.
func (d *direct) vacancy(k int) int {
	alone := d.Components[k].Size == 0
	if !alone {
		for k = 0; k < len(d.Components) && d.Components[k].Size > 0; {
			k++
		}
		if k == len(d.Components) {
			d.Components = append(d.Components, d.NewComponent())
			d.Components[k].Weight = 0
		}
	}
	switch {
	case d.conjugate != nil:
		d.momentsOf(k).Reset()
	case !alone:
		d.Spend(state.Atom, 1)
		d.Base.Draw(d.Components[k].Atom, &d.Rand)
	}
	return k
}

// logJoin returns the log density of row i in component k.
func (d *direct) logJoin(k, i int) float64 {
	if d.conjugate == nil {
		return d.logDensity(d.Components[k].Atom, i)
	}
	d.Spend(state.Atom, 1)
	m := d.moments[k]
	without := d.conjugate.LogMarginal(m)
	m.Add(d.point(i), 1)
	with := d.conjugate.LogMarginal(m)
	m.Add(d.point(i), -1)
	return with - without
}
