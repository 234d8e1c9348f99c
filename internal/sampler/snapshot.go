package sampler

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/sampler/paper"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Snapshot is all that a chain needs to continue bit for bit. Fit files hold it.
type Snapshot struct {
	Index, Warmup, Sweeps int
	Rand                  [4]uint64
	Work                  float64

	// What warm-up tuned, as in state.Tuning.
	LogStep, Apart, Misses, MeanComponents float64
	Level                                  int
	// Moves may be empty, or another release's. The chain then tunes its moves afresh.
	Moves []MoveStats

	Gamma, Alpha, Rest float64
	Hyper              []float64
	// Params, Weights and Sticks describe each component in turn.
	Params, Weights []float64
	Sticks          []int
	// Labels has an entry for each point, in order of group and then of row.
	Labels []int32
	// CellCounts has triples of a cell, a component and a count.
	CellCounts []int64
	// Latent has a place in its box for each rounded point.
	Latent []float64
	// Ways has, for each of the data's Doubts, the place of its way among those that it could take.
	Ways []int32
}

// Snapshot returns a copy of the chain's state between sweeps.
func (c *Chain) Snapshot() Snapshot {
	var s Snapshot
	c.CopySnapshot(&s)
	return s
}

// CopySnapshot is Snapshot for a chain that is copied often: it reuses the storage that grows with the rows.
func (c *Chain) CopySnapshot(to *Snapshot) {
	s, labels, latent, counts := c.state, to.Labels[:0], to.Latent[:0], to.CellCounts[:0]
	*to = Snapshot{
		Index: c.index, Warmup: c.warmup, Sweeps: c.sweeps, Rand: s.Rand.S, Work: c.work,
		LogStep: s.Tuning.LogStep, Apart: s.Tuning.Apart, Misses: s.Tuning.Misses, Level: s.Tuning.Level, MeanComponents: s.Tuning.Components,
	}
	if c.sweeps == 0 {
		return
	}
	for _, m := range c.moves {
		to.Moves = append(to.Moves, m.stats)
	}
	top := s.Process.Current()
	to.Gamma, to.Alpha, to.Rest, to.Hyper = top.Gamma, top.Alpha, top.Rest, slices.Clone(s.Base.Hyper())
	for _, component := range s.Components {
		to.Params = append(to.Params, component.Atom[:s.Kernel.Params()]...)
		to.Weights, to.Sticks = append(to.Weights, component.Weight), append(to.Sticks, component.Stick)
	}
	for _, n := range s.CellCounts {
		counts = append(counts, int64(n.Cell), int64(n.Component), n.Count)
	}
	for _, doubt := range s.Doubts {
		to.Ways = append(to.Ways, int32(s.WayOf(doubt)))
	}
	labels, latent = append(labels, s.Labels...), append(latent, s.Latent...)
	to.Labels, to.Latent, to.CellCounts = labels, latent, counts
}

// Restore returns the chain that had the given snapshot. It must sweep before it draws.
// ctx is as for StopWith, and may abandon the restoring too.
func Restore(ctx context.Context, d *state.Data, from Snapshot) (*Chain, error) {
	c := NewChain(d, 0, from.Index, from.Warmup)
	if !from.fits(c) {
		return nil, errors.New("a chain's saved state does not fit the model")
	}
	c.StopWith(ctx)
	c.load(from)
	return c, nil
}

// load gives a snapshot that fits to a chain with no components.
func (c *Chain) load(from Snapshot) {
	s := c.state
	c.sweeps, c.work, s.Rand = from.Sweeps, from.Work, rng.Rand{S: from.Rand}
	s.Tuning = state.Tuning{LogStep: from.LogStep, Apart: from.Apart, Misses: from.Misses, Level: from.Level, Components: from.MeanComponents}
	if from.Sweeps == 0 {
		return
	}
	if from.hasMoves(c) {
		for i, m := range c.moves {
			m.stats = from.Moves[i]
		}
	}
	top := s.Process.Current()
	top.Gamma, top.Alpha, top.Rest = from.Gamma, from.Alpha, from.Rest
	s.Base.SetHyper(from.Hyper)
	copy(s.Labels, from.Labels)
	copy(s.Latent, from.Latent)
	for i, doubt := range s.Doubts {
		*s.StepOf(doubt) = s.Ways[doubt.Ways[from.Ways[i]]].Step.Size
	}
	s.PlaceLatents()
	for params := range slices.Chunk(from.Params, s.Kernel.Params()) {
		component, k := s.NewComponent(), len(s.Components)
		copy(component.Atom, params)
		s.Kernel.Prepare(component.Atom)
		s.Lead().LogMass(component) // as a sweep leaves it, so that the next counts the same work
		component.Weight, component.Stick = from.Weights[k], from.Sticks[k]
		s.Components = append(s.Components, component)
	}
	for n := range slices.Chunk(from.CellCounts, 3) {
		s.CellCounts = append(s.CellCounts, state.CellCount{Cell: int32(n[0]), Component: int32(n[1]), Count: n[2]})
	}
	s.Regroup()
}

// Bounds on a saved component's place among ordered sticks, and on a move's rate, far above real use.
const maxSticks, maxRate = 1 << 20, 1e6

// hasMoves reports whether the snapshot has statistics and rates that the chain's moves could have.
func (s *Snapshot) hasMoves(c *Chain) bool {
	return slices.EqualFunc(s.Moves, c.moves, func(saved MoveStats, m *scheduled) bool {
		return saved.Name == m.name && saved.Steps >= 0 && vec.Within([]float64{saved.Work}, 0, math.MaxFloat64) &&
			vec.Within([]float64{saved.Rate}, 0, maxRate*m.worth(c.problem()))
	})
}

func (s *Snapshot) fits(c *Chain) bool {
	k, live := len(s.Weights), c.state
	if min(s.Index, s.Warmup, s.Sweeps) < 0 || s.Rand == [4]uint64{} || !vec.Finite(s.LogStep, s.Apart, s.Misses, s.Work) ||
		s.Level < 0 || s.Level > state.MaxLevel || !vec.Within([]float64{s.MeanComponents}, 0, min(live.Total+1, maxSticks)) {
		return false
	}
	if s.Sweeps == 0 {
		return true
	}
	top := live.Process.Current()
	if k == 0 || k > 1 && !live.Mixing.Mixes() || len(s.Params) != k*live.Kernel.Params() || len(s.Sticks) != k ||
		len(s.Labels) != len(live.Labels) || len(s.Latent) != len(live.Latent) || len(s.Hyper) != len(live.Base.Hyper()) ||
		(s.Gamma > 0) != (top.Gamma > 0) || (s.Alpha > 0) != (top.Alpha > 0) {
		return false
	}
	if live.Spec.Sampler == model.Paper && paper.UsesSticks(live) && len(slices.Compact(slices.Sorted(slices.Values(s.Sticks)))) != k {
		return false
	}
	return vec.Finite(s.Params...) && vec.Finite(s.Hyper...) && vec.Within(append([]float64{s.Rest}, s.Weights...), 0, 1+1e-9) &&
		vec.Within([]float64{s.Gamma, s.Alpha}, 0, 1e3*model.MaxConcentration) && vec.Within(s.Sticks, 0, maxSticks) &&
		vec.Within(s.Labels, 0, int32(k-1)) && vec.Within(s.Latent, -math.MaxFloat64, 0) && s.fillsCells(live.Data) &&
		slices.EqualFunc(s.Ways, live.Doubts, func(way int32, d state.Doubt) bool { return way >= 0 && int(way) < len(d.Ways) })
}

// fillsCells reports whether the cell counts hold exactly the rows of the cells, but for those in heaps.
func (s *Snapshot) fillsCells(d *state.Data) bool {
	if len(s.CellCounts)%3 != 0 || !vec.Within(s.CellCounts, 0, math.MaxInt64) {
		return false
	}
	held := make([]int64, len(d.Cells))
	for n := range slices.Chunk(s.CellCounts, 3) {
		cell, component, count := n[0], n[1], n[2]
		if cell >= int64(len(held)) || component >= int64(len(s.Weights)) || count == 0 || count > int64(d.Total)-held[cell] {
			return false
		}
		held[cell] += count
	}
	for _, t := range d.Tangles {
		left := t.Count
		for _, cell := range t.Cells {
			if cell < 0 {
				left = min(left, 0)
			} else {
				left, held[cell] = left-held[cell], d.Cells[cell].Count
			}
		}
		if left != 0 {
			return false
		}
	}
	return slices.EqualFunc(held, d.Cells, func(n int64, c state.Cell) bool { return n == c.Count })
}
