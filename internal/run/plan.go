// Package run drives chains: it owns warm-up, thinning, stopping and recording.
//
// What a chain keeps depends only on the plan and on how many sweeps it has made.
// So threads, timing, interruptions and the process that ran it leave no trace.
package run

import (
	"errors"
	"math"
)

// The schedule of an automatic run.
const (
	StageGrowth = 1.4  // each stage multiplies the sweeps after warm-up by this
	BurnShare   = 5    // later stages drop the oldest 1/BurnShare of those sweeps
	maxKept     = 1000 // thinning doubles to keep at most this many draws a chain
)

// Limits on a plan, far above real use.
const (
	MaxChains = 1024
	MaxStage  = 50
	MaxSweeps = 1_000_000_000 // for each of warm-up, draws and thinning
)

// A Plan says which sweeps of each chain become draws.
type Plan struct {
	Seed   uint64
	Warmup int
	// Thin is the number of sweeps a draw. An automatic run starts there and doubles it.
	Thin int
	// Draws is the number of draws that each chain keeps, or 0 to stop automatically.
	Draws int
	// FirstCheck is the number of draws before the first convergence check.
	FirstCheck int
}

// Automatic reports whether the run stops by itself.
func (p Plan) Automatic() bool { return p.Draws == 0 }

func (p Plan) check() error {
	if min(p.Warmup, p.Draws) < 0 || min(p.Thin, p.FirstCheck) < 1 ||
		max(p.Warmup, p.Draws, p.Thin, p.FirstCheck) > MaxSweeps {
		return errors.New("its warm-up, thinning or number of draws is out of range")
	}
	return nil
}

// A stage is the stretch of an automatic run between two convergence checks. Its
// draws are the sweeps in (burn, end], counted from the end of warm-up, that are
// multiples of thin. Neither burn nor thin ever falls, so a stage never needs a
// draw that an earlier one dropped.
type stage struct{ number, burn, end, thin int }

func (p Plan) firstStage() stage {
	return stage{number: 1, end: p.FirstCheck * p.Thin, thin: p.Thin}
}

func (s stage) next() stage {
	end := int(math.Ceil(min(StageGrowth*float64(s.end), math.MaxInt/4)))
	thin := s.thin
	for (end-end/BurnShare)/thin > maxKept {
		thin *= 2
	}
	end = (end + thin - 1) / thin * thin
	return stage{number: s.number + 1, burn: end / BurnShare, end: end, thin: thin}
}

func (s stage) keeps(offset int) bool { return offset > s.burn && offset%s.thin == 0 }

// stageAt returns the stage to which a sweep belongs.
func (p Plan) stageAt(sweep int) stage {
	s := p.firstStage()
	for p.Warmup+s.end < sweep && s.number < MaxStage {
		s = s.next()
	}
	return s
}
