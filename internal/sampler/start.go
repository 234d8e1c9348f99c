package sampler

import (
	"math"
	"slices"
	"sync"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A chain starts from a short pilot run on its own random subsample, with the groups
// pooled. That run begins with one component in the first chain, many in the second,
// and so on. On large data it is repeated on growing subsamples, as components are
// found far more cheaply among few rows.
const (
	firstSubsample  = 2000
	lastSubsample   = 200_000
	subsampleGrowth = 8
	pilotSweeps     = 30

	// The first pilot learns the base measure for learningSweeps, on a partition into
	// at most mostSeeds parts, and then holds it for heldSweeps.
	learningSweeps = 20
	mostSeeds      = 120
	heldSweeps     = 40
	// A part of a wide table is dear, and says much about the base measure. So the parts'
	// columns come to at most seedColumns, as long as there are wideSeeds of them.
	seedColumns, wideSeeds = 1200, 8

	// sieveStart is the index of a chain that starts with a few components, which is quickest.
	sieveStart = 2
)

func (c *Chain) start() {
	s, size := c.state, c.state.Total
	if s.Values.Rows > len(s.Intervals) { // a subsample must cost less than the counted rows themselves
		size = float64(s.Points() + len(s.Cells))
	}
	var pilot *Chain
	for rows := firstSubsample; pilot == nil || rows <= lastSubsample && float64(2*rows) < size; rows *= subsampleGrowth {
		pilot = c.runPilot(pilot, rows, c.index, &s.Rand)
	}
	s.ScatterLatents()
	c.inherit(pilot)
}

// runPilot runs a pilot on so many rows. It starts from an earlier one, or else as the chain of the given index would.
func (c *Chain) runPilot(earlier *Chain, rows, index int, r *rng.Rand) *Chain {
	s := c.state
	pilot := NewChain(s.Subsample(s.Stop, rows, r), r.Uint64(), index, math.MaxInt)
	pilot.StopWith(s.Stop)
	pilot.state.ScatterLatents()
	if pilot.SetThreads(len(s.Workers())); earlier == nil {
		pilot.seed()
	} else {
		pilot.inherit(earlier)
		pilot.sieve = sync.OnceValue(func() *state.Sieve { return earlier.state.Sieve(pilot.state.Data) })
	}
	pilot.run(defaultTable, pilotSweeps)
	return pilot
}

// sharedSieve returns the sieve of the chain's thinnings. It comes from a pilot with a seed of its
// own, so that every chain has the same one, and a restored chain can make it again.
func (c *Chain) sharedSieve() *state.Sieve {
	return c.state.SieveOr(func() *state.Sieve {
		return c.runPilot(nil, firstSubsample, sieveStart, rng.New(0)).state.Sieve(c.state.Data)
	})
}

func (c *Chain) run(t moveTable, sweeps int) {
	c.use(t)
	for range sweeps {
		c.Sweep()
	}
}

// inherit takes over a pilot's mixture, and labels the rows by it.
func (c *Chain) inherit(pilot *Chain) {
	s, from := c.state, pilot.state
	s.Base.SetHyper(from.Base.Hyper())
	top, old := s.Process.Current(), from.Process.Current()
	top.Gamma, top.Rest, s.Tuning.LogStep, c.work = old.Gamma, old.Rest, from.Tuning.LogStep, pilot.work
	s.Tuning.Apart = from.Tuning.Apart
	for k, old := range from.Components {
		component := s.NewComponent()
		copy(component.Atom, old.Atom)
		component.Weight, component.Stick = old.Weight, k
		if rows := float64(old.Size); rows*rows < from.Total {
			// It may be a chance clump, which more rows would not enlarge. Grown out of scale, it could take
			// hundreds of sweeps to melt, whereas a real one soon grows.
			component.Weight *= from.Total / s.Total
		}
		vec.Fill(component.Local, component.Weight)
		s.Components = append(s.Components, component)
	}
	c.marginal.Open(0)
	c.marginal.Label()
	c.marginal.Close()
	if s.Obs.HasGaps() {
		c.settleGaps()
	}
}

// settleGaps moves the rows that were labelled by mere guesses at their gaps, before any atom can follow them.
func (c *Chain) settleGaps() {
	const rounds = 48 // in which each row can expect three leaps
	for _, r := range defaultTable.only(leapMove, roamMove) {
		m := r.build(c)
		if m == nil {
			continue
		}
		for range rounds {
			m.Step()
		}
	}
}

// seed gives the first pilot its partition. Every chain first learns the base measure
// from a fine partition, and holds it for a while. Learned from one broad component, it
// would expect only broad ones, and many tight components could never be found.
func (c *Chain) seed() {
	if !c.state.Mixing.Mixes() {
		partition(c.state, 1)
		return
	}
	many := min(int(3*math.Sqrt(c.state.Total)), c.state.Points()/4, mostSeeds, max(seedColumns/len(c.state.Spread), wideSeeds))
	partition(c.state, many)
	c.run(defaultTable.only(latentMove, atomsMove, baseMove), learningSweeps)
	partition(c.state, []int{1, many, 3, many / 2}[c.index%4])
	c.run(defaultTable.without(baseMove), heldSweeps)
}

// partition labels each point by the nearest of up to k points, chosen far apart as
// in k-means++, and gives each component an atom.
func partition(s *state.State, k int) {
	first, _ := s.Kernel.Embedding()
	nearest, distance := make([]float64, s.Points()), make([]float64, s.Points())
	vec.Fill(nearest, math.MaxFloat64)
	s.Release(s.Components...)
	s.Components = s.Components[:0]
	for centre := s.Rand.IntN(s.Points()); ; centre = s.Rand.Categorical(nearest) {
		halt.Check(s.Stop)
		clear(distance)
		for column, spread := range s.Spread {
			x := s.Features.Col(first + column)
			for i, v := range x {
				distance[i] += (v - x[centre]) * (v - x[centre]) / spread
			}
		}
		for i, v := range distance {
			if v < nearest[i] {
				nearest[i], s.Labels[i] = v, int32(len(s.Components))
			}
		}
		s.Components = append(s.Components, s.NewComponent())
		if len(s.Components) >= k || slices.Max(nearest) == 0 {
			break
		}
	}
	s.Regroup()
	for _, c := range s.Components {
		c.Weight = float64(c.Size) / s.Total
	}
	move.SeedAtoms(s)
}
