package paper

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// slice is the slice sampler of Kalli, Griffin and Walker (2011) on ordered sticks, with
// ξⱼ = e⁻ʲ, as the projected Gamma paper uses it. Steps 1 and 5 differ from the paper's text.
//
//  1. Draw the slices. They come first, since they decide how many sticks are needed.
//  2. Update the atoms and the base measure.
//  3. Draw the sticks, and an atom for each that holds no row.
//  4. Label each row among the sticks that its slice allows.
//  5. Draw M given the sticks up to the last occupied one. Their order tells about M,
//     so the update of Escobar and West does not hold for them.
type slice struct {
	common
	// bounds is the last stick that each row's slice allows.
	bounds              []int
	sticks              []*state.Component
	logWeights, logLeft []float64
}

func (s *slice) Step() move.Stats {
	s.liftPoints()
	// uᵢ < ξ_q exactly when q is at most the row's stick plus an exponential variable.
	s.bounds = vec.Resize(s.bounds, s.Points())
	needed := 0
	for i, k := range s.Labels {
		s.bounds[i] = s.Components[k].Stick + int(s.Rand.Exp())
		needed = max(needed, s.bounds[i]+1)
	}
	s.updateAtoms()
	s.drawSticks(needed)
	last := 0
	for i, bound := range s.bounds {
		s.chances = s.chances[:0]
		for q, c := range s.Components[:bound+1] {
			s.chances = append(s.chances, float64(q)+s.logWeights[q]+s.logDensity(c.Atom, i))
		}
		q := s.choose()
		s.Labels[i], last = int32(q), max(last, q)
	}
	s.Process.(mixing.Ordered).DrawGivenSticks(last+1, s.logLeft[last], &s.Rand)
	s.Regroup()
	return s.finish()
}

// drawSticks makes the components the first n sticks, in order.
func (s *slice) drawSticks(n int) {
	s.sticks, s.logWeights, s.logLeft = vec.Resize(s.sticks, n), vec.Resize(s.logWeights, n), vec.Resize(s.logLeft, n)
	clear(s.sticks)
	for _, c := range s.Components {
		s.sticks[c.Stick] = c
	}
	top, later, logLeft := s.Process.Current(), s.Total, 0.0
	for q, c := range s.sticks {
		if c == nil {
			s.Spend(state.Atom, 1)
			c = s.NewComponent()
			c.Stick, s.sticks[q] = q, c
			s.Base.Draw(c.Atom, &s.Rand)
		}
		later -= float64(c.Size)
		logV, logRest := s.Rand.LogBeta(1+float64(c.Size), top.Gamma+later)
		s.logWeights[q], logLeft = logLeft+logV, logLeft+logRest
		c.Weight, s.logLeft[q] = math.Exp(s.logWeights[q]), logLeft
	}
	s.Components, top.Rest = append(s.Components[:0], s.sticks...), math.Exp(logLeft)
}
