package sampler

import (
	"context"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Chain is one Markov chain. It is not safe for concurrent use.
type Chain struct {
	model  *Target
	data   *data
	kernel kernel.Kernel
	plan   plan
	// paper selects the papers' samplers. held stops the base measure from learning.
	paper, held bool

	// stop, if not nil, abandons the chain when it is done. See StopWith.
	stop context.Context

	index, warmup, sweeps int
	rand                  rng.Rand
	prior                 kernel.Prior
	process               mixing.Process
	mixing                mixing.Prior
	tuning                tuning
	work                  float64
	logLik                float64

	// clusters lists the occupied clusters between sweeps. labels and seats index it.
	clusters []*cluster
	labels   []int32
	seats    []seat
	// features are the data's, or a copy that follows the latent values.
	features vec.Matrix
	// latent holds each rounded point's place in its box, as space.Place takes it.
	latent []float64

	// heavy is how many of the clusters are heavy, while they are listed first.
	heavy     int
	threshold float64

	team       team
	grouping   grouping
	allocation allocation
	latentMove latentMove
	atomUpdate atomUpdate
	splitter   splitter
	marginal   marginal
	minor      minorMove
	paperWork  paperScratch
	spare      []*cluster
	shares     []*mixing.Share
	atoms      []kernel.Atom
}

// NewChain returns a chain that tunes its moves during its first warmup sweeps.
// Chains with different indices draw independently and start far apart.
func NewChain(m *Target, seed uint64, index, warmup int) *Chain {
	c := newChain(m, m.data, m.Mixing)
	c.index, c.warmup = index, warmup
	c.rand.Seed(seed, uint64(index))
	c.paper = m.Spec.Sampler == model.Paper
	return c
}

func newChain(m *Target, d *data, spec mixing.Prior) *Chain {
	c := &Chain{
		model: m, data: d, kernel: m.Kernel,
		prior: m.Prior.Clone(), process: spec.Start(d.sizes), mixing: spec, tuning: newTuning(),
		labels: make([]int32, d.points()), features: d.features,
	}
	if len(d.rounded) > 0 {
		c.latent = make([]float64, len(d.rounded)*len(m.Obs.Columns))
	}
	c.SetThreads(1)
	return c
}

// StopWith lets ctx abandon the chain in the middle of a sweep or a draw, which must
// then run under halt.Catch. Such a chain is of no more use: restore an earlier Snapshot.
func (c *Chain) StopWith(ctx context.Context) { c.stop = ctx }

// Sweeps returns the number of sweeps made, warm-up included.
func (c *Chain) Sweeps() int { return c.sweeps }

// Work returns a deterministic estimate of the nanoseconds spent so far.
func (c *Chain) Work() float64 { return c.work }

// Sweep advances the chain by one sweep. The first also finds the chain's start.
func (c *Chain) Sweep() {
	if c.clusters == nil {
		c.start()
	}
	halt.Check(c.stop)
	c.sweeps++
	c.moveLatents()
	if c.paper {
		c.paperSweep()
		return
	}
	if c.warmingUp() || c.tuning.clusters == 0 {
		c.tuning.adaptClusters(len(c.clusters))
		c.replan()
	}
	for range c.times(c.plan.splitMerges) {
		c.splitOrMerge()
	}
	c.updateAtoms()
	c.learn()
	for range c.plan.extraUpdates + 1 {
		c.process.Update(c.listShares(), &c.rand)
	}
	c.findHeavy()
	c.process.DrawLocal(c.listShares(), &c.rand)
	c.moveMinor()
	c.moveAndAllocate()
	c.regroup()
	c.work += 3000 + float64(len(c.clusters))*(1000+100*float64(c.data.groups()))
}

func (c *Chain) warmingUp() bool { return c.sweeps <= c.warmup }

// times rounds an expected number of repeats at random.
func (c *Chain) times(expected float64) int { return int(expected + c.rand.Float64()) }

func (c *Chain) learn() {
	if c.held {
		return
	}
	c.atoms = c.atoms[:0]
	for _, cl := range c.clusters {
		c.atoms = append(c.atoms, cl.atom)
	}
	c.prior.Learn(c.atoms, &c.rand)
}

// heavyRows is the weight above which an atom is heavy, as a fraction of one row's.
const heavyRows = 0.25

// findHeavy lists the heavy atoms first, adding those that hold no row. Their number
// is finite, and none can hide in a remainder that is itself below the threshold.
func (c *Chain) findHeavy() {
	p := c.process.Current()
	c.threshold = heavyRows * c.process.RowWeight()
	left := p.Rest
	p.Rest = 0
	for left > c.threshold {
		var stick float64
		if stick, left = p.Break(left, &c.rand); stick <= c.threshold {
			p.Rest += stick
			continue
		}
		halt.Check(c.stop)
		cl := c.newCluster()
		cl.Weight = stick
		c.prior.Draw(cl.atom, &c.rand)
		c.clusters = append(c.clusters, cl)
	}
	p.Rest += left
	c.allocation.setAside(c)
}
