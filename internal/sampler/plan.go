package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
)

// A plan says how often a sweep makes each move. Rates are expected numbers. They
// were chosen for effective draws a second, and none affects what the chain converges to.
type plan struct {
	paper bool
	// learn is false while a start holds the base measure's hyperparameters.
	learn       bool
	splitMerges float64
	// births and pairs are the attempts before and after each trajectory, deaths and merges included.
	births, pairs float64
	// rounds is how often a sweep makes those moves, and trajectories their chance in a round.
	rounds       int
	trajectories float64
	// steps is the mean length of a trajectory.
	steps float64
}

// marginalLimit is the most distinct places at which the moves without labels
// evaluate the mixture. They keep a density for each place and atom.
const marginalLimit = 60_000

func newPlan(k kernel.Kernel, d *data, kind mixing.Kind) plan {
	p, n := plan{learn: true}, float64(d.points())
	_, smooth := k.(kernel.Smooth)
	line := isLine(k)
	if kind != mixing.Single && len(d.cells) == 0 {
		p.splitMerges = min(tune("SM", 1), 20_000/n)
	}
	if d.points() > marginalLimit && (!line || len(d.rounded) > 0) {
		return p
	}
	p.rounds = int(tune("ROUNDS", 1))
	if smooth && (kind != mixing.Single || len(d.cells) > 0) {
		p.trajectories, p.steps = tune("TRAJ", 1), tune("STEPS", 1)*(2+0.25*math.Sqrt(min(d.total, 1e6)))
		if kind == mixing.Single {
			p.steps = 4
		}
	}
	if kind != mixing.Single {
		p.births = tune("BIRTHS", 4)
		if line {
			p.pairs = tune("PAIRS", 8)
		}
	}
	return p
}

// tuning holds what a chain adapts. It is frozen when warm-up ends.
type tuning struct {
	// logStep is the log of the trajectories' mean step size.
	logStep float64
	// level picks the view of the data, and misses is a running share of the
	// batches of moves on it that the exact likelihood refused.
	level  int
	misses float64
	// clusters is the number of clusters, to which the number of attempts is geared.
	clusters int
}

func newTuning() tuning { return tuning{logStep: math.Log(0.3)} }

func (t *tuning) adaptStep(logRatio float64, sweep int) {
	chance := 0.0
	if !math.IsNaN(logRatio) {
		chance = math.Exp(min(logRatio, 0))
	}
	t.logStep += (chance - tune("ACC", 0.7)) * max(0.04, 2/float64(sweep+6))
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
