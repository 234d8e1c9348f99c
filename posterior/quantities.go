package posterior

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/margin"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	quantityBudget                     = 2e9
	minQuantityDraws, maxQuantityDraws = 400, 2000
	// maxQuantityValues bounds the quantities times the draws, for the usual number of quantities in a column.
	maxQuantityValues, usualQuantities = 1 << 24, 6
	// FirmMode is the support from which a lesser mode is more than a suspicion.
	FirmMode = 0.8
	// MaxSurfaceGroups is the most groups whose modes an estimate seeks at once, in several dimensions.
	MaxSurfaceGroups = 50
)

// A Quantity is one number that describes a column in a group. For a direction, Lower exceeds Upper if the interval
// runs across the wrap. The probability of a leaf type has no interval, and the Mean of a standard deviation is its median.
type Quantity struct {
	Group        int
	Column, Name string
	Estimate
	// PPositive is, for a contrast, the probability that it is above 0. Otherwise it is NaN.
	PPositive float64

	form   form
	lesser bool // it is a mode, but not the heaviest
	// values holds it in each of some draws, which rise.
	draws  []int
	values []float64
}

// Estimates are the answer to a [Question].
type Estimates struct {
	Quantities []Quantity // by group, and then by column

	p     *Posterior
	level float64
	// evaluate writes all the quantities under each of some draws.
	evaluate func(values [][]float64, draws []int)
}

// Estimate describes the distribution of each column, in all the data and in each group.
func (p *Posterior) Estimate(q Question, level float64) (*Estimates, error) {
	if err := cmp.Or(p.checkQuestion(q), checkLevel(level)); err != nil {
		return nil, err
	}
	groups := q.Groups
	if groups == nil {
		groups = append([]int{Pooled}, p.differingGroups()...)
	}
	t := p.newMargins(func(c int) []float64 { return slices.Concat(q.threshold(c), q.Between) })
	draws := t.quantityDraws()
	if q.MomentsOnly {
		t.length = t.starts[0]
	}
	functionals := make([][]functional, len(t.axes))
	for c := range functionals {
		functionals[c] = t.functionals(q, c)
	}
	modes := make([]Modes, len(groups))
	if p.SeeksModes(q) {
		modes, _ = p.GroupModes(groups) // they have been checked
	}

	e := &Estimates{p: p, level: level}
	var places []int // of each group's functionals among the quantities
	for g, group := range groups {
		for c, name := range p.obs.Columns {
			for _, f := range functionals[c] {
				places = append(places, len(e.Quantities))
				e.Quantities = append(e.Quantities, Quantity{Group: group, Column: name, Name: f.name, PPositive: math.NaN(), form: f.form, draws: draws})
			}
			e.Quantities = append(e.Quantities, p.modeQuantities(modes[g].Peaks, group, c, level)...)
		}
	}
	values := vec.NewTable[float64](len(places), len(draws))
	t.measure(groups, functionals, draws, func(s, i int, value float64) { values[i][s] = value })
	parallel.For(p.threads, len(places), func(i int) {
		quantity := &e.Quantities[places[i]]
		quantity.values, quantity.Estimate = values[i], p.summarise(values[i], quantity.form, level)
	})
	e.evaluate = func(values [][]float64, draws []int) {
		for s, draw := range draws {
			for i := range e.Quantities {
				values[s][i] = e.Quantities[i].in(draw)
			}
		}
		t.measure(groups, functionals, draws, func(s, i int, value float64) { values[s][places[i]] = value })
	}
	return e, nil
}

// SeeksModes reports whether the answer to a question includes them.
func (p *Posterior) SeeksModes(q Question) bool {
	groups := q.Groups
	if groups == nil {
		groups = p.differingGroups()
	}
	return !q.MomentsOnly && (p.obs.Dimension() == 1 || len(groups) <= MaxSurfaceGroups)
}

// differingGroups lists the groups, if they have weights of their own.
func (p *Posterior) differingGroups() (groups []int) {
	for j := 0; j < len(p.obs.Groups) && p.hierarchical(); j++ {
		groups = append(groups, j)
	}
	return groups
}

// quantityDraws returns the draws that estimates use. They do not depend on the question, so neither does any one answer.
func (t *margins) quantityDraws() []int {
	groups, cells := float64(t.weightRows()), float64(len(t.axes)*(axisCuts+int(axisCutsEach*t.components)))
	n := clamp(int(quantityBudget/(t.cost+groups*cells*(3+t.atoms()/3))), minQuantityDraws, maxQuantityDraws)
	if t.at != nil { // the same at any covariates, so that they can be contrasted
		n = t.mostDraws()
	}
	return t.spacedDraws(clamp(maxQuantityValues/(usualQuantities*len(t.axes)*t.weightRows()), minDraws, n))
}

// measure calls keep, in parallel, with the value under the s-th draw of the i-th functional, counting by group and column.
func (t *margins) measure(groups []int, functionals [][]functional, draws []int, keep func(s, i int, value float64)) {
	parallel.For(t.threads, t.threads, func(worker int) {
		b, table, laws := t.newBlend(), make([]float64, t.length), make([]margin.Law, len(t.axes))
		for s := worker; s < len(draws); s += t.threads {
			b.load(draws[s])
			i := 0
			for _, group := range groups {
				b.mix(table, group)
				for c, axis := range t.axes {
					if laws[c].Axis = axis; t.hasCells(table) {
						laws[c].Set(t.massesOf(table, c))
					}
					for _, f := range functionals[c] {
						keep(s, i, f.of(table, &laws[c]))
						i++
					}
				}
			}
		}
	})
}

// modeQuantities returns where a group's modes lie in a column: the heaviest, and then the others that are firm.
func (p *Posterior) modeQuantities(peaks []Mode, group, column int, level float64) (quantities []Quantity) {
	for rank, m := range slices.SortedStableFunc(slices.Values(peaks), func(a, b Mode) int { return cmp.Compare(b.Mass, a.Mass) }) {
		q := Quantity{Group: group, Column: p.obs.Columns[column], Name: ModeName(len(quantities)), PPositive: math.NaN(), lesser: rank > 0}
		if q.lesser && m.Support < FirmMode {
			continue
		}
		if p.period() > 0 {
			q.form = direction
		}
		for _, s := range m.seen {
			q.draws, q.values = append(q.draws, s.draw), append(q.values, s.at[column])
		}
		q.Mean = m.At[column]
		q.Lower, q.Upper = p.modeInterval(&m, column, level)
		quantities = append(quantities, q)
	}
	return quantities
}

// in returns a quantity's value in a draw, or NaN if that is not known.
func (q *Quantity) in(draw int) float64 {
	if s, found := slices.BinarySearch(q.draws, draw); found {
		return q.values[s]
	}
	return math.NaN()
}

// summarise returns the estimate of a quantity from its draws.
func (p *Posterior) summarise(values []float64, form form, level float64) Estimate {
	switch form {
	case event:
		return Estimate{vec.Sum(values) / float64(len(values)), math.NaN(), math.NaN()}
	case skewed:
		values = slices.Clone(values)
		lower, upper := interval(values, level)
		return Estimate{quantile(values, 0.5), lower, upper}
	case direction:
		sum := space.Resultant{Period: p.period()}
		for _, x := range values {
			sum.Add(x, 1)
		}
		return estimateRound(slices.Clone(values), sum.Direction(), p.period(), level)
	}
	return estimate(slices.Clone(values), level)
}

// estimateRound summarises draws on a circle, by unwrapping them about a typical one. It overwrites them.
func estimateRound(draws []float64, typical, period, level float64) Estimate {
	for s, x := range draws {
		draws[s] = typical + math.Remainder(x-typical, period)
	}
	e := estimate(draws, level)
	return Estimate{space.Wrap(e.Mean, period), space.Wrap(e.Lower, period), space.Wrap(e.Upper, period)}
}

// Draws calls yield with the value of each of the Quantities in every draw, in order, until it fails. Chains and iterations
// count from 0, and the slice is reused. A mode is NaN in a draw that lacks it, or in which it was not sought.
func (e *Estimates) Draws(yield func(chain, iteration int, values []float64) error) error {
	return e.p.stream(len(e.Quantities), yield, e.evaluate)
}
