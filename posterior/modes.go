package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/space"
)

const (
	modeBudget   = 2.5e8
	maxModeDraws = 4000
)

// A Mode is a peak of a predictive density. For compositions that is the density of the log ratios.
type Mode struct {
	At []float64 // by column, in input units
	// Lower and Upper bound a 95% interval among the draws that have the mode, widened
	// if need be to hold At. Lower exceeds Upper when it runs across the wrap.
	Lower, Upper []float64
	Density      float64 // for a mode on the boundary, that just inside it
	Boundary     bool    // the density rises all the way to the edge of the support
	Mass         float64 // the probability of its basin
	Support      float64 // the share of draws that have it, less if one skewed or flat cloud predicts the rows almost as well

	inside []float64 // the point at which its density is taken
	seen   []sighting
}

// A sighting says where a mode lies in one of the draws that have it.
type sighting struct {
	draw int
	at   []float64
}

// Modes describes the peaks of a density.
type Modes struct {
	Peaks []Mode       // ordered by the first column
	Count Distribution // the posterior of the number of modes
}

// Modes returns the modes of all groups together that stand clear of their surroundings, and are no ripples of the kernel. A flat density has none.
func (p *Posterior) Modes() Modes { return p.modes() }

// GroupModes is Modes for each of some groups.
func (p *Posterior) GroupModes(groups []int) ([]Modes, error) {
	if err := p.checkFitted(groups...); err != nil {
		return nil, err
	}
	pooled := func(group int) bool { return group == Pooled || !p.groupsDiffer() }
	own := p.findModes(slices.DeleteFunc(slices.Clone(groups), pooled))
	all := make([]Modes, len(groups))
	for i, group := range groups {
		if pooled(group) {
			all[i] = p.Modes()
		} else {
			all[i], own = own[0], own[1:]
		}
	}
	return all, nil
}

// minModeMass is the excess mass that a bump needs to count as a mode. It falls
// when there are so many components that each is small.
func (p *Posterior) minModeMass() float64 { return min(0.005, 0.25/p.components) }

// A search holds the peaks of one density, and the number that each draw has.
type search struct {
	peaks  []Mode
	counts []int
}

// findModes takes Pooled alone, or groups that differ.
func (p *Posterior) findModes(groups []int) []Modes {
	if len(groups) == 0 {
		return nil
	}
	find := p.surfaceModes
	if p.obs.Dimension() == 1 {
		find = p.lineModes
	}
	all := make([]Modes, len(groups))
	var points [][]float64
	var owners []int
	for g, found := range find(groups) {
		slices.SortStableFunc(found.peaks, func(a, b Mode) int { return slices.Compare(a.At, b.At) })
		all[g] = Modes{found.peaks, distributionOf(len(found.counts), func(s int) int { return found.counts[s] })}
		for i := range found.peaks {
			m := &found.peaks[i]
			m.Support = float64(len(m.seen)) / float64(len(found.counts))
			for c := range m.At {
				lower, upper := p.modeInterval(m, c, DefaultLevel)
				m.Lower, m.Upper = append(m.Lower, lower), append(m.Upper, upper)
			}
			points, owners = append(points, m.inside), append(owners, groups[g])
		}
	}
	densities := p.meanDensity(pointSet(points, owners))
	for _, modes := range all {
		for i := range modes.Peaks {
			modes.Peaks[i].Density, densities = densities[0], densities[1:]
		}
	}
	return all
}

// meanDensity returns the predictive density of each row, without a band.
func (p *Posterior) meanDensity(rows rowSet) []float64 {
	cost := p.atomCost(rows)
	density := p.logPredictive(rows, p.mixtures(p.afford(modeBudget, cost)), p.freshComponents(cost))
	for i, logDensity := range density {
		density[i] = math.Exp(logDensity)
	}
	return density
}

func (p *Posterior) modeInterval(m *Mode, column int, level float64) (lower, upper float64) {
	period, at, x := p.period(), m.At[column], make([]float64, len(m.seen))
	for i, s := range m.seen {
		if x[i] = s.at[column]; period > 0 {
			x[i] = at + math.Remainder(x[i]-at, period)
		}
	}
	lower, upper = interval(x, level)
	// The peak of an average need not lie among the peaks of its terms.
	lower, upper = min(lower, at), max(upper, at)
	if period > 0 {
		return space.Wrap(lower, period), space.Wrap(upper, period)
	}
	return lower, upper
}
