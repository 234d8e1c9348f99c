package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
)

// A plan says how often a sweep makes each move, as expected numbers. It shares time
// between them by their estimated costs, and never affects what the chain converges to.
type plan struct {
	splitMerges float64
	// extraUpdates repeat the draw of an HDP's tables, weights and concentrations, which hold each other back.
	extraUpdates int
	// births, pairs and shifts are the attempts, reverse moves included, before and after each round.
	births, pairs, shifts float64
	// trajectories is the chance of one in each of the rounds, and steps its mean length.
	rounds              int
	trajectories, steps float64
	// minorLimit is the load below which a DP's atoms are minor, or 0. They move among
	// the share minorShare of the other rows, which would pin a larger cluster.
	minorLimit, minorShare float64
}

// marginalLimit is the most distinct places at which the moves without labels
// evaluate the mixture. They keep a density for each place and atom.
const marginalLimit = 60_000

// spareWork is the nanoseconds that a kind of move may take in a sweep, however small the data.
const spareWork = 300_000

// densityCost estimates the nanoseconds that one atom's density takes at one point.
func (c *Chain) densityCost() float64 { return 4 + float64(c.kernel.Params())/8 }

// passCost estimates the nanoseconds of one pass over the data with k atoms.
func (c *Chain) passCost(k float64) float64 {
	d := c.data
	return float64(d.points())*(3+k*c.densityCost()) +
		k*(200*float64(len(d.intervals))+c.densityCost()*float64(d.spots.Rows)+10*float64(len(d.cells))+20*float64(d.groups()))
}

// replan derives the plan from the tuning, so it too is frozen when warm-up ends.
func (c *Chain) replan() {
	d, k, p := c.data, max(c.tuning.clusters, 1), float64(c.kernel.Params())
	n, pass, mixture := float64(d.points()), c.passCost(k+1), c.mixing.Mixes()
	_, smooth := c.kernel.(kernel.Smooth)
	// Curved clouds of several dimensions take many overlapping clusters, whose arrangement
	// only the dearer moves change. On large data those would slow every fit, hard or not.
	effort := 1.0
	if smooth && d.line == nil && mixture {
		effort += 2 * min(1, 10_000/(n+float64(d.spots.Rows)))
	}
	c.plan = plan{}
	if c.mixing.GroupsDiffer() {
		c.plan.extraUpdates = int(min(4, pass/(200*k*float64(d.groups()))))
	}
	if mixture && len(d.cells) == 0 {
		// Threads cannot share a split, so on large data they are rare.
		attempt := 10_000 + n/k*(60+5*p)
		if smooth {
			attempt += 4000 * p
		}
		if d.line != nil && c.mixing.Mixes() && !c.mixing.GroupsDiffer() {
			attempt *= 3 // pairs do the same job more cheaply
		}
		// With many parameters, updating the atoms costs more than the pass.
		c.plan.splitMerges = (1.5*effort*(pass+2000*k)/attempt + (effort-1)*k/8) * min(1, 100_000/n)
	}
	if mixture && d.spots.Rows > 0 && len(d.intervals) == 0 {
		c.planLots(k, pass)
	}
	switch {
	case d.points() > marginalLimit && len(d.cells) == 0 && (d.line == nil || len(d.rounded) > 0):
		if c.mixing.Mixes() && !c.mixing.GroupsDiffer() {
			c.plan.minorLimit, c.plan.minorShare = n/256, 1.0/64
		}
	case mixture || len(d.cells) > 0:
		c.planMarginal(k, pass, effort)
	}
}

// planLots plans the splits and merges of counted rows, for k clusters and a pass of the given cost.
func (c *Chain) planLots(k, pass float64) {
	// Among tied rows a split may be the only way to a new cluster, so they are never rare.
	// More than one for every two clusters would add little.
	const fewest = 0.2
	d := c.data
	batches := math.Log(2+d.total/k) / math.Log(batchGrowth)
	attempt := batches * (lotCost(c.kernel)*float64(d.points()+len(d.cells))/k + refitCost(c.kernel))
	c.plan.splitMerges = min(max((pass+spareWork)/attempt, fewest), k/2)
}

// planMarginal plans the moves without labels, for k clusters and a pass of the given cost.
func (c *Chain) planMarginal(k, pass, effort float64) {
	d, mixture := c.data, c.mixing.Mixes()
	_, smooth := c.kernel.(kernel.Smooth)
	v := c.view()
	column := 300 + c.densityCost()*float64(len(v.extraSites)+v.sites)
	entries := float64(len(v.counts) + 40*len(v.parts))
	allowance := pass + spareWork
	c.plan.rounds = 1
	if smooth {
		// A ridge's length, in units of the posterior given labels, grows as the root of a cluster's rows.
		c.plan.steps = 2 + 0.6*math.Sqrt(min(d.total, 1e6)/k)
		if !mixture {
			c.plan.steps = 4
		}
		rounds := effort * allowance / (c.plan.steps * k * (1.5*column + 0.4*entries))
		c.plan.trajectories = min(max(rounds, 0.05), 1)
		if !v.exact && d.points() > 5000 { // so that the exact passes do not dominate
			c.plan.rounds = int(min(max(rounds/2, 1), 8))
		}
	}
	if !mixture {
		return
	}
	c.plan.births = 3 * (1 + k/16)
	if d.line != nil {
		c.plan.pairs = 12 * (1 + k/16)
	} else {
		c.plan.births, allowance = 2*c.plan.births, 1.2*(pass+100_000)
	}
	thrift := min(1, 0.3*allowance/((c.plan.births+c.plan.pairs)*(column+2*entries)))
	c.plan.births, c.plan.pairs = thrift*c.plan.births, thrift*c.plan.pairs
	if groups := float64(d.groups()); c.mixing.GroupsDiffer() && d.total/groups > 150 {
		// Labels move the weights of small groups well enough.
		c.plan.shifts = 0.4 * pass / (200*groups + 2*entries)
	}
}

// tuning holds what a chain adapts. It is frozen when warm-up ends.
type tuning struct {
	// logStep is the log of the trajectories' mean step size.
	logStep float64
	// level picks the view of the data, and misses is a running share of the
	// batches of moves on it that the exact likelihood refused.
	level  int
	misses float64
	// clusters is a running mean of the number of clusters.
	clusters float64
}

func newTuning() tuning { return tuning{logStep: math.Log(0.4)} }

func (t *tuning) adaptClusters(k int) {
	if t.clusters == 0 {
		t.clusters = float64(k)
	}
	t.clusters += (float64(k) - t.clusters) / 20
}

func (t *tuning) adaptStep(logRatio float64, sweep int) {
	const target = 0.7
	chance := 0.0
	if !math.IsNaN(logRatio) {
		chance = math.Exp(min(logRatio, 0))
	}
	t.logStep += (chance - target) * max(0.05, 2/float64(sweep+6))
	t.logStep = min(max(t.logStep, math.Log(0.02)), 0)
}

func (t *tuning) adaptLevel(accepted bool) {
	t.misses *= 0.95
	if !accepted {
		t.misses += 0.05
	}
	if t.misses > 0.4 && t.level < maxLevel {
		t.level, t.misses = t.level+1, 0
	}
}
