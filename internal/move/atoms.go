package move

import "github.com/stickbreak/stickbreak/internal/state"

// Atoms redraws each component's atom given its rows. Under a conjugate prior it draws from
// the exact posterior. Otherwise it is an independence sampler (Tierney 1994):
//
//  1. Fit a Student t to the posterior at its mode, as laplace.go describes.
//  2. Propose an atom from it.
//  3. Accept by the ratio of posterior to proposal, at the new atom and the old.
type Atoms struct{ eachComponent }

// NewAtoms applies everywhere.
func NewAtoms(s *state.State) Move { return &Atoms{eachComponent{State: s, move: fitter.update}} }
