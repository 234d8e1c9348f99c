package state

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Finite is a state whose components have been divided by a threshold of weight.
// Those above it are active, and their rows follow a finite mixture of them. The others
// are frozen, and keep their rows.
//
// Between Open and Close it holds the components, the State lists none, and only the
// frozen components know their rows.
type Finite struct {
	*State
	Threshold float64
	Active    []*Component
	// Labelled tells that the labels have been drawn given the Active components.
	Labelled bool

	frozen []*Component
	// frozenCounts are the cell counts of the frozen components, and index that list.
	frozenCounts []CellCount
	// live is 1 for each point, or 0 if it is in a frozen component.
	live []float64
	// place has, for each label, its place among the frozen components, or the complement of that among the active ones.
	place   []int32
	chances []float64
}

// NewFinite returns a closed Finite of a state.
func NewFinite(s *State) *Finite {
	f := &Finite{State: s, live: make([]float64, s.Points())}
	vec.Fill(f.live, 1)
	return f
}

// Open takes the components from the state.
func (f *Finite) Open(threshold float64) {
	f.Threshold, f.Labelled, f.place = threshold, false, f.place[:0]
	for _, c := range f.Components {
		if c.Evidence = math.NaN(); c.Weight > threshold {
			f.Active, f.place = append(f.Active, c), append(f.place, ^int32(len(f.Active)))
			continue
		}
		f.frozen, f.place = append(f.frozen, c), append(f.place, int32(len(f.frozen)))
		for _, i := range c.Points {
			f.live[i] = 0
		}
	}
	for _, n := range f.CellCounts {
		if n.Component = f.place[n.Component]; n.Component >= 0 {
			f.frozenCounts = append(f.frozenCounts, n)
		}
	}
	f.Components = f.Components[:0]
}

// activeOf returns the place among the Active components at which a point that is not frozen had its own.
func (f *Finite) activeOf(point int32) int { return int(^f.place[f.Labels[point]]) }

// Close gives the components back to the state, once they are Labelled.
func (f *Finite) Close() {
	first := int32(len(f.Active))
	for k, c := range f.frozen {
		for _, i := range c.Points {
			f.Labels[i], f.live[i] = first+int32(k), 1
		}
	}
	for _, n := range f.frozenCounts {
		n.Component += first
		f.CellCounts = append(f.CellCounts, n)
	}
	f.Components = append(append(f.Components, f.Active...), f.frozen...)
	f.Active, f.frozen, f.frozenCounts = f.Active[:0], f.frozen[:0], f.frozenCounts[:0]
	f.Regroup()
}

// CountFrozen writes how many of each cell's rows are frozen.
func (f *Finite) CountFrozen(dst []int64) {
	clear(dst)
	for _, n := range f.frozenCounts {
		dst[n.Cell] += n.Count
	}
}

// ActiveLogLik returns the log likelihood of the active components' rows, under the given ones.
func (f *Finite) ActiveLogLik(components []*Component) float64 {
	return f.evaluate(f.query(components, len(components))).active
}

func (f *Finite) query(components []*Component, active int) query {
	return query{components: components, active: active, features: f.Features, live: f.live, frozen: f.frozen, frozenCounts: f.frozenCounts}
}

// Pick chooses an active component other than skip, with probability proportional to
// a function of its top-level weight. It also returns the total of that function.
func (f *Finite) Pick(skip int, chance func(weight float64) float64) (int, float64) {
	f.chances = vec.Resize(f.chances, len(f.Active))
	for k, c := range f.Active {
		if f.chances[k] = chance(c.Weight); k == skip {
			f.chances[k] = 0
		}
	}
	return f.Rand.Categorical(f.chances), vec.Sum(f.chances)
}

// Sum adds up a function of the active components' top-level weights.
func (f *Finite) Sum(of func(weight float64) float64) float64 {
	sum := 0.0
	for _, c := range f.Active {
		sum += of(c.Weight)
	}
	return sum
}
