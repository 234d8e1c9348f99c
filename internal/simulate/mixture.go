// Package simulate draws data from known finite mixtures, and gives their densities.
package simulate

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// stream keeps simulated data independent of chains that have the same seed.
const stream = 0x73696d756c617465

// A Mixture is a finite mixture of one kernel, in one group or several.
type Mixture struct {
	// Columns names the coordinates of a row.
	Columns []string
	// Groups names the groups, and is nil if there are none.
	Groups []string
	// Rows is the sample size that the description suggests, or 0.
	Rows int

	space  space.Space
	kernel kernel.Kernel
	atoms  []kernel.Atom
	// shares and weights are by group, with one entry if there are no groups. Each sums to 1.
	shares  []float64
	weights [][]float64
}

// A Sample holds simulated rows.
type Sample struct {
	// Values is indexed by column and then row.
	Values [][]float64
	// Group indexes the mixture's Groups, and is nil if there are none.
	Group []int32
	// Label is each row's component, from 1.
	Label []int32
}

// Space says what the mixture's columns are.
func (m *Mixture) Space() space.Space { return m.space }

// Draw returns n rows, group after group. Each group has its share of them, to the nearest row.
func (m *Mixture) Draw(n int, seed uint64) Sample {
	s := Sample{Values: make([][]float64, len(m.Columns))}
	r := rng.New(seed, stream)
	point, row := make([]float64, m.kernel.Dim()), make([]float64, len(m.Columns))
	group, reach := 0, m.shares[0]
	for i := range n {
		for group < len(m.shares)-1 && float64(i)+0.5 > reach*float64(n) {
			group++
			reach += m.shares[group]
		}
		component := r.Categorical(m.weights[group])
		m.kernel.Draw(point, m.atoms[component], r)
		m.space.FromKernel(row, point)
		for c, x := range row {
			s.Values[c] = append(s.Values[c], x)
		}
		s.Label = append(s.Label, int32(component+1))
		if m.Groups != nil {
			s.Group = append(s.Group, int32(group))
		}
	}
	return s
}

// Density returns the density of all groups together at each point, in the measure
// that a fit of the same kind reports. Points lie inside the support, and have a
// value for each column.
func (m *Mixture) Density(points [][]float64) []float64 {
	features := vec.NewMatrix(len(points), m.kernel.Features())
	logJacobian := make([]float64, len(points))
	point, encoded := make([]float64, m.kernel.Dim()), make([]float64, m.kernel.Features())
	for i, x := range points {
		logJacobian[i] = m.space.ToKernel(point, x)
		m.kernel.Encode(encoded, point)
		features.SetRow(i, encoded)
	}
	density, logDensity := make([]float64, len(points)), make([]float64, len(points))
	for k, atom := range m.atoms {
		var weight float64
		for j, share := range m.shares {
			weight += share * m.weights[j][k]
		}
		m.kernel.LogDensity(logDensity, atom, features, 0)
		for i := range density {
			density[i] += weight * math.Exp(logDensity[i]+logJacobian[i])
		}
	}
	return density
}
