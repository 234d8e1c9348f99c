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

// A Mode is a peak of the pooled predictive density. For compositions that is the density of the log ratios.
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
}

// Modes describes the peaks of the pooled density.
type Modes struct {
	Peaks []Mode       // ordered by the first column
	Count Distribution // the posterior of the number of modes
}

// Modes returns the modes that stand clear of their surroundings, and are no ripples of the kernel. A flat density has none.
func (p *Posterior) Modes() Modes { return p.modes() }

// minModeMass is the excess mass that a bump needs to count as a mode. It falls
// when there are so many components that each is small.
func (p *Posterior) minModeMass() float64 { return min(0.005, 0.25/p.components) }

// A sighting is a peak of the predictive, with what the draws say about it.
type sighting struct {
	Mode
	seen [][]float64 // where it lies in each draw that has it
}

func (p *Posterior) findModes() Modes {
	find := p.surfaceModes
	if p.obs.Dimension() == 1 {
		find = p.lineModes
	}
	sightings, counts := find()
	slices.SortStableFunc(sightings, func(a, b sighting) int { return slices.Compare(a.At, b.At) })
	modes := Modes{Count: distributionOf(len(counts), func(s int) int { return counts[s] })}
	var points [][]float64
	for _, s := range sightings {
		s.Support = float64(len(s.seen)) / float64(len(counts))
		for c := range s.At {
			lower, upper := p.modeInterval(s, c)
			s.Lower, s.Upper = append(s.Lower, lower), append(s.Upper, upper)
		}
		modes.Peaks, points = append(modes.Peaks, s.Mode), append(points, s.inside)
	}
	for i, density := range p.meanDensity(pointSet(points, nil)) {
		modes.Peaks[i].Density = density
	}
	return modes
}

// meanDensity returns the predictive density of each row, without a band.
func (p *Posterior) meanDensity(rows rowSet) []float64 {
	cost := p.atomCost(rows)
	mixtures, density := p.mixtures(p.afford(modeBudget, cost)), make([]float64, rows.n)
	p.eachBlock(rows, rows.blockSize(), p.freshComponents(cost), func(b *block) {
		for i, logDensity := range b.logPredictive(mixtures) {
			density[b.lo+i] = math.Exp(logDensity)
		}
	})
	return density
}

func (p *Posterior) modeInterval(s sighting, column int) (lower, upper float64) {
	period, x := p.period(), make([]float64, len(s.seen))
	for i, point := range s.seen {
		x[i] = point[column]
		if period > 0 {
			x[i] = s.At[column] + math.Remainder(x[i]-s.At[column], period)
		}
	}
	lower, upper = interval(x, DefaultLevel)
	// The peak of an average need not lie among the peaks of its terms.
	lower, upper = min(lower, s.At[column]), max(upper, s.At[column])
	if period > 0 {
		return space.Wrap(lower, period), space.Wrap(upper, period)
	}
	return lower, upper
}
