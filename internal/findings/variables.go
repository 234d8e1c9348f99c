package findings

import (
	"strconv"

	"github.com/stickbreak/stickbreak/internal/store"
)

// Variables returns what is exported of each draw: the number of components, the log likelihood and
// the concentrations, and the densities at the probe points if asked.
func (fit *Fit) Variables(withProbes bool) []store.Variable {
	var variables []store.Variable
	probes := 0
	for _, t := range fit.Posterior().Traces() {
		if t.Probe {
			// A probe's name may hold the user's text, which must not name a folder.
			probes++
			t.Name = "probe_" + strconv.Itoa(probes)
		}
		if withProbes || !t.Probe {
			variables = append(variables, store.Variable{Name: t.Name, Chains: t.Chains})
		}
	}
	return variables
}
