package stickbreak

import "github.com/stickbreak/stickbreak/internal/simulate"

// A Mixture is a known finite mixture, from which to simulate data and against whose
// Density to check a fit.
type Mixture = simulate.Mixture

// PaperExample returns the mixture of one of the projected Gamma paper's examples,
// "4.1" to "4.5".
func PaperExample(name string) (*Mixture, error) { return simulate.Example(name) }

// ParseMixture returns the mixture that a JSON document describes, in the form given
// under simulate in docs/commands.md.
func ParseMixture(document []byte) (*Mixture, error) { return simulate.Parse(document) }
