// Package draw defines the record that a chain keeps of one posterior draw.
package draw

// A Draw is the mixture after one sweep. It lists the K occupied components, in no
// particular order. Whatever weight they leave belongs to components that hold no
// row, whose expected density is the prior predictive.
type Draw struct {
	// Sweep counts the chain's sweeps from 1, warm-up included.
	Sweep int
	// LogLik is the log likelihood with the labels summed out, in the user's units.
	LogLik float64
	// Gamma is the top-level concentration: a DP's M, or an HDP's gamma.
	// Alpha is an HDP's concentration within groups. Each is 0 where it does not apply.
	Gamma, Alpha float64
	// Hyper holds the base measure's learned hyperparameters.
	Hyper []float64
	// Params holds the free coordinates of each component's atom, one after another.
	Params []float64
	// Sizes holds the number of rows in each component, counts included.
	Sizes []int64
	// Sole holds, for a component of one row, that row's index among the
	// observations, and -1 for larger components. Where several observations share a
	// group and a rounding interval it names the first of them.
	Sole []int32
	// Weights holds the top-level weight of each component.
	Weights []float64
	// GroupWeights holds an HDP's weight of component k in group j at j*K + k.
	GroupWeights []float32
	// Present tells whether component k holds a row of group j, indexed likewise.
	Present []bool
	// Probes holds the density at the model's probe points, for diagnostics.
	Probes []float64
	// Ways holds the chance of each way in which the observations were written down, over all groups.
	Ways []float64
}

// Components returns the number of occupied components.
func (d *Draw) Components() int { return len(d.Sizes) }

// MajorComponents returns the number of components that hold at least 1% of the rows.
func (d *Draw) MajorComponents() int {
	var rows int64
	for _, n := range d.Sizes {
		rows += n
	}
	major := 0
	for _, n := range d.Sizes {
		if 100*n >= rows {
			major++
		}
	}
	return major
}
