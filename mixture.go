package stickbreak

import (
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/simulate"
	"github.com/stickbreak/stickbreak/posterior"
)

type mixtureBox = opaque.Box[*simulate.Mixture] //nolint:unused // package opaque reads it

// A Mixture is a known finite mixture, from which to simulate data and against whose
// density to check a fit. [PaperExample] and [ParseMixture] make one.
type Mixture struct {
	mixtureBox //nolint:unused // package opaque reads it
	// Columns names the coordinates of a row, and Groups the groups if there are any.
	Columns, Groups []string
	// Rows is the sample size that its description suggests, or 0.
	Rows int
}

// PaperExample returns the mixture of one of the projected Gamma paper's examples,
// "4.1" to "4.5".
func PaperExample(name string) (*Mixture, error) { return newMixture(simulate.Example(name)) }

// ParseMixture returns the mixture that a JSON document describes, in the form given
// under simulate in docs/commands.md.
func ParseMixture(document []byte) (*Mixture, error) { return newMixture(simulate.Parse(document)) }

func newMixture(known *simulate.Mixture, err error) (*Mixture, error) {
	if err != nil {
		return nil, err
	}
	m := &Mixture{Columns: known.Columns, Groups: known.Groups, Rows: known.Rows}
	opaque.Set(m, known)
	return m, nil
}

// Draw returns n rows, group after group. Each group has its share of them, to the nearest row.
func (m *Mixture) Draw(n int, seed uint64) posterior.Sample {
	return posterior.Sample(opaque.Get(m).Draw(n, seed))
}

// Density returns the density of all groups together at each point, in the measure that a
// fit of the same kind reports. A point lies inside the support, and has a value for each column.
func (m *Mixture) Density(points [][]float64) []float64 { return opaque.Get(m).Density(points) }
