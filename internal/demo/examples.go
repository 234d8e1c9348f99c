package demo

import (
	"cmp"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// SampleSeed draws the sample of every example. The authors' own were not published.
const SampleSeed = 1

// An Example is one of the simulated examples of the projected Gamma paper.
type Example struct {
	Name, Title string
	// Table is the number of the paper's table of occupied components, or 0 if it gives
	// none, and Components is that table.
	Table      int
	Components posterior.Distribution
	// Repeated tells that it is run many times, as the paper does to look for false modes.
	Repeated bool
	// Finding is what the paper says of those runs.
	Finding string
	Truth   *stickbreak.Mixture
}

var examples = []Example{
	{Name: "4.1", Title: "three projected Gammas", Table: 1, Components: posterior.Distribution{3: 0.581, 4: 0.342, 5: 0.070, 6: 0.007}},
	{Name: "4.2", Title: "three truncated von Mises distributions"},
	{Name: "4.3", Title: "three truncated projected normals"},
	{Name: "4.4", Title: "three projected Gammas on the sphere", Table: 2, Components: posterior.Distribution{3: 0.509, 4: 0.458, 5: 0.033}},
	{Name: "4.5", Title: "one projected Gamma", Repeated: true, Finding: "unimodal in all 100 runs on one sample"},
}

// ExampleNames returns the names of the examples, in order.
func ExampleNames() []string {
	var names []string
	for _, e := range examples {
		names = append(names, e.Name)
	}
	return names
}

// Examples returns the example of this name, or all of them if it is empty.
func Examples(name string) ([]Example, error) {
	var chosen []Example
	for _, e := range examples {
		var err error
		// An unknown name fails here.
		if e.Truth, err = stickbreak.PaperExample(cmp.Or(name, e.Name)); err != nil {
			return nil, err
		}
		if name == "" || name == e.Name {
			chosen = append(chosen, e)
		}
	}
	return chosen, nil
}

// Sample draws a sample of the paper's size.
func (e Example) Sample(seed uint64) posterior.Sample { return e.Truth.Draw(e.Truth.Rows, seed) }

// Options returns the paper's model and priors, with the default sampler.
func (e Example) Options() stickbreak.Options {
	return stickbreak.Options{Kind: stickbreak.Angles, Columns: e.Truth.Columns, Unit: string(space.Radians), Prior: model.Paper}
}

// data returns a sample as Fit takes it.
func (e Example) data(seed uint64) stickbreak.Data {
	columns := map[string][]float64{}
	for c, values := range e.Sample(seed).Values {
		columns[e.Truth.Columns[c]] = values
	}
	return stickbreak.Columns(columns, nil)
}
