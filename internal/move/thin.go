package move

import "github.com/stickbreak/stickbreak/internal/state"

// Thin sums out the labels of a random few of very many rows, as state/thinning.go describes. So many rows
// hold outliers and chance clumps, to which the posterior sometimes gives a small component. Labels alone
// would keep one for hundreds of sweeps, and take longer still to find it again.
type Thin struct {
	*state.Marginal
	sieve func() *state.Sieve
}

// NewThin needs a mixture of points. It asks for the sieve only when it is made.
func NewThin(m *state.Marginal, sieve func() *state.Sieve) Move {
	if !m.Mixing.Mixes() || len(m.Cells) > 0 {
		return nil
	}
	return Thin{m, sieve}
}

// Step implements Move.
func (m Thin) Step() Stats {
	m.Thin(m.sieve())
	return Stats{}
}
