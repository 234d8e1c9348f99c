package state

import (
	"context"
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Recording lays out the rows by the ways in which they may have been written down. Each
// group has its own chances of the ways, since it may have had its own observer or instrument.
type Recording struct {
	// Tangles and Doubts hold the rows that could have taken several, in cells and as points.
	Tangles []Tangle
	Doubts  []Doubt
	// sure counts the other rows, by group and way.
	sure []float64
}

// A Tangle is one group's rows at one value. Those that took Ways[i] are in Cells[i], or in none if that is −1, for a heap.
type Tangle struct {
	Group int
	Count int64
	Ways  []int
	Cells []int32
	// step is the likeliest.
	value, step float64
}

// A Doubt is one column of one of the Rounded points.
type Doubt struct {
	Rounded, Column int
	Ways            []int
}

const (
	// priorRows is how many rows' worth the Dirichlet prior of the ways' chances has.
	priorRows = 2
	// A heap has heapRows more, which the groups share by size. With less than one, its
	// chance could sink to 0 and stay there, while a spike of a component took its rows.
	heapRows = 1
)

// priorOf returns the Dirichlet's parameter for one way in a group.
func (d *Data) priorOf(way space.Way, group int) float64 {
	if way.Heap == nil {
		return priorRows * way.Share
	}
	return priorRows*way.Share + heapRows*d.Sizes[group]/d.Total
}

// tangled reports whether an observation of one column belongs in a Tangle.
func (d *Data) tangled(i int, ways []int) bool {
	return d.Obs.HeapOf(i) >= 0 || len(ways) > 1 && inCell(d.Model, false)
}

// noteWays counts the rows whose way is sure, and lists the Doubts. The points must be in place.
func (d *Data) noteWays(ctx context.Context) {
	d.sure = make([]float64, d.Groups()*len(d.Ways))
	var ways []int
	for i := 0; i < d.Obs.Len() && len(d.Ways) > 0; i++ {
		halt.Every(ctx, i)
		for c := range d.Obs.Values {
			if ways = d.Obs.WaysOf(ways[:0], d.Ways, c, i); len(ways) == 1 && !d.tangled(i, ways) {
				d.sure[d.GroupOf(i)*len(d.Ways)+ways[0]] += float64(d.Obs.CountOf(i))
			}
		}
	}
	for i := 0; i < len(d.Rounded) && len(d.Ways) > 0; i++ {
		halt.Every(ctx, i)
		for c := range d.Obs.Values {
			if ways = d.Obs.WaysOf(ways[:0], d.Ways, c, int(d.Source[d.Rounded[i]])); len(ways) > 1 {
				d.Doubts = append(d.Doubts, Doubt{i, c, append([]int(nil), ways...)})
			}
		}
	}
}

// Taken returns how many of a tangle's rows took its i-th way.
func (s *State) Taken(t *Tangle, i int) int64 {
	if t.Cells[i] >= 0 {
		return s.Rows[t.Cells[i]]
	}
	rows := t.Count
	for _, cell := range t.Cells[:i] {
		rows -= s.Rows[cell]
	}
	return rows
}

// StepOf returns the step that a doubt now has.
func (s *State) StepOf(doubt Doubt) *float64 {
	return &s.Steps[doubt.Rounded*len(s.Obs.Columns)+doubt.Column]
}

// WayOf returns the place, among a doubt's Ways, of the one that it now has.
func (s *State) WayOf(doubt Doubt) (i int) {
	for s.Ways[doubt.Ways[i]].Step.Size != *s.StepOf(doubt) {
		i++
	}
	return i
}

// ChancesOf returns a group's chances of the ways.
func (s *State) ChancesOf(group int) []float64 { return s.Chances[group*len(s.Ways):][:len(s.Ways)] }

// DrawChances draws every group's chances of the ways, given those that its rows took.
func (s *State) DrawChances() {
	s.Spend(Variate, len(s.sure))
	s.Spend(Row, 2*(len(s.Tangles)+len(s.Doubts)))
	s.Chances = append(s.Chances[:0], s.sure...)
	for i := range s.Tangles {
		t := &s.Tangles[i]
		for k, way := range t.Ways {
			s.ChancesOf(t.Group)[way] += float64(s.Taken(t, k))
		}
	}
	for n, doubt := range s.Doubts {
		halt.Every(s.Stop, n)
		s.ChancesOf(s.GroupOfPoint(int(s.Rounded[doubt.Rounded])))[doubt.Ways[s.WayOf(doubt)]]++
	}
	for j := range s.Groups() {
		chances, first, total := s.ChancesOf(j), 0, 0.0
		for k, way := range s.Ways {
			const least = 1e-200
			chances[k] = max(s.Rand.Gamma(chances[k]+s.priorOf(way, j)), least)
			if total += chances[k]; k+1 == len(chances) || s.Ways[k+1].Column != way.Column {
				for ; first <= k; first++ {
					chances[first] /= total
				}
				total = 0
			}
		}
	}
}

// PooledChances returns the chances of the ways over all groups, each weighted by its rows.
func (s *State) PooledChances() []float64 {
	if len(s.Ways) == 0 {
		return nil
	}
	pooled := make([]float64, len(s.Ways))
	for j, rows := range s.Sizes {
		vec.Axpy(pooled, rows/s.Total, s.ChancesOf(j))
	}
	return pooled
}

// gainOfTangles returns what summing over the ways adds to the log likelihood of the last labelling, in the
// user's units. A rounded row counts as its probability over the mean size of its intervals.
func (s *State) gainOfTangles() (gain float64) {
	// smooth returns the chance that a row of a group is in no heap.
	smooth := func(group int) (chance float64) {
		for k, way := range s.Ways {
			if way.Heap == nil {
				chance += s.ChancesOf(group)[k]
			}
		}
		return chance
	}
	for j, rows := range s.Sizes {
		gain += rows * math.Log(smooth(j))
	}
	cells := &s.pass.cells
	for i := range s.Tangles {
		t, probability, size := &s.Tangles[i], 0.0, 0.0
		for k, cell := range t.Cells {
			chance := s.ChancesOf(t.Group)[t.Ways[k]]
			if cell < 0 {
				probability += chance
				continue
			}
			probability, size = probability+chance*cells.all[cell]*math.Exp(cells.tops[cell]), size+chance*s.Obs.Width(t.value, s.Ways[t.Ways[k]].Step.Size)
			if rows := float64(s.Rows[cell]); rows > 0 {
				gain -= rows * (math.Log(cells.all[cell]) + cells.tops[cell])
			}
		}
		if t.Cells[len(t.Cells)-1] < 0 {
			size = smooth(t.Group) * s.Obs.HeapWidth(t.value, t.step)
		}
		gain += float64(t.Count) * math.Log(probability/size)
	}
	return gain
}
