package sampler

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
)

// A Snapshot is all that a chain needs to continue bit for bit. Fit files hold it.
type Snapshot struct {
	Index, Warmup, Sweeps int
	Rand                  [4]uint64
	Work                  float64

	// What warm-up tuned.
	LogStep, Misses float64
	MeanComponents  float64 `cbor:"MeanClusters"`
	Level           int

	Gamma, Alpha, Rest float64
	Hyper              []float64
	// Params, Weights and Sticks describe each cluster in turn.
	Params, Weights []float64
	Sticks          []int
	// Labels has an entry for each point, in order of group and then of row.
	Labels []int32
	// CellCounts has triples of a cell, a cluster and a count.
	CellCounts []int64 `cbor:"Seats"`
	// Latent has a place in its box for each rounded point.
	Latent []float64

	// Moves holds what each move has done since warm-up. It may be empty.
	Moves []MoveStats
}

// MoveStats count what one move has done.
type MoveStats struct {
	Name string
	// Accepted counts those of the Proposed changes that were made. Both are 0 for a
	// move that draws from a conditional distribution.
	Proposed, Accepted int64
	// Work is in the units of Chain.Work.
	Work float64
}

// Snapshot returns a copy of the chain's state between sweeps.
func (c *Chain) Snapshot() Snapshot {
	var s Snapshot
	c.CopySnapshot(&s)
	return s
}

// CopySnapshot is Snapshot for a chain that is copied often: it reuses the storage that grows with the rows.
func (c *Chain) CopySnapshot(s *Snapshot) {
	labels, latent, seats := s.Labels[:0], s.Latent[:0], s.CellCounts[:0]
	*s = Snapshot{
		Index: c.index, Warmup: c.warmup, Sweeps: c.sweeps, Rand: c.rand.S, Work: c.work,
		LogStep: c.tuning.logStep, Misses: c.tuning.misses, Level: c.tuning.level, MeanComponents: c.tuning.clusters,
	}
	if c.sweeps == 0 {
		return
	}
	s.Gamma, s.Alpha, s.Rest = c.process.Current().Gamma, c.process.Current().Alpha, c.process.Current().Rest
	labels, latent = append(labels, c.labels...), append(latent, c.latent...)
	s.Hyper, s.Labels, s.Latent = slices.Clone(c.prior.Hyper()), labels, latent
	for _, cl := range c.clusters {
		s.Params = append(s.Params, cl.atom[:c.kernel.Params()]...)
		s.Weights, s.Sticks = append(s.Weights, cl.Weight), append(s.Sticks, cl.stick)
	}
	for _, seat := range c.seats {
		seats = append(seats, int64(seat.cell), int64(seat.cluster), seat.count)
	}
	s.CellCounts = seats
}

// Restore returns the chain that had the given state. It must sweep before it draws.
// ctx is as for StopWith, and may abandon the restoring too.
func Restore(ctx context.Context, m *Target, s Snapshot) (*Chain, error) {
	c := NewChain(m, 0, s.Index, s.Warmup)
	if !s.fits(c) {
		return nil, errors.New("a chain's saved state does not fit the model")
	}
	c.StopWith(ctx)
	c.load(s)
	return c, nil
}

// load gives a state that fits to a chain with no clusters.
func (c *Chain) load(s Snapshot) {
	c.sweeps, c.rand, c.work = s.Sweeps, rng.Rand{S: s.Rand}, s.Work
	c.tuning = tuning{logStep: s.LogStep, misses: s.Misses, level: s.Level, clusters: s.MeanComponents}
	if s.Sweeps == 0 {
		return
	}
	c.process.Current().Gamma, c.process.Current().Alpha, c.process.Current().Rest = s.Gamma, s.Alpha, s.Rest
	c.prior.SetHyper(s.Hyper)
	copy(c.labels, s.Labels)
	copy(c.latent, s.Latent)
	c.placeLatents()
	for params := range slices.Chunk(s.Params, c.kernel.Params()) {
		cl := c.newCluster()
		copy(cl.atom, params)
		c.kernel.Prepare(cl.atom)
		cl.Weight, cl.stick = s.Weights[len(c.clusters)], s.Sticks[len(c.clusters)]
		c.clusters = append(c.clusters, cl)
	}
	for triple := range slices.Chunk(s.CellCounts, 3) {
		c.seats = append(c.seats, seat{int32(triple[0]), int32(triple[1]), triple[2]})
	}
	c.regroup()
	c.replan()
	c.work = s.Work
}

// maxSticks bounds the place of a saved cluster among ordered sticks.
const maxSticks = 1 << 20

func (s *Snapshot) fits(c *Chain) bool {
	k := len(s.Weights)
	if min(s.Index, s.Warmup, s.Sweeps) < 0 || s.Rand == [4]uint64{} || !model.AllFinite([]float64{s.LogStep, s.Misses, s.Work}) ||
		!model.Within([]int{s.Level}, 0, maxLevel) || !model.Within([]float64{s.MeanComponents}, 0, min(c.data.total+1, maxSticks)) {
		return false
	}
	if s.Sweeps == 0 {
		return true
	}
	if k == 0 || k > 1 && !c.mixing.Mixes() || len(s.Params) != k*c.kernel.Params() || len(s.Sticks) != k ||
		len(s.Labels) != len(c.labels) || len(s.Latent) != len(c.latent) || len(s.Hyper) != len(c.prior.Hyper()) ||
		(s.Gamma > 0) != (c.process.Current().Gamma > 0) || (s.Alpha > 0) != (c.process.Current().Alpha > 0) {
		return false
	}
	if c.usesSticks() && len(slices.Compact(slices.Sorted(slices.Values(s.Sticks)))) != k {
		return false
	}
	return model.AllFinite(s.Params) && model.AllFinite(s.Hyper) && model.Within(s.Weights, 0, 1+1e-9) && model.Within([]float64{s.Rest}, 0, 1+1e-9) &&
		model.Within([]float64{s.Gamma, s.Alpha}, 0, 1e3*model.MaxConcentration) && model.Within(s.Sticks, 0, maxSticks) &&
		model.Within(s.Labels, 0, int32(k-1)) && model.Within(s.Latent, -math.MaxFloat64, 0) && s.seatsFit(c.data.cells)
}

// seatsFit reports whether the seats hold exactly the rows of the cells.
func (s *Snapshot) seatsFit(cells []cell) bool {
	if len(s.CellCounts)%3 != 0 || !model.Within(s.CellCounts, 0, math.MaxInt64) {
		return false
	}
	seated := make([]int64, len(cells))
	for triple := range slices.Chunk(s.CellCounts, 3) {
		cell, cluster, count := triple[0], triple[1], triple[2]
		if cell >= int64(len(cells)) || cluster >= int64(len(s.Weights)) || count == 0 || count > cells[cell].count-seated[cell] {
			return false
		}
		seated[cell] += count
	}
	return slices.EqualFunc(seated, cells, func(n int64, c cell) bool { return n == c.count })
}
