package sampler

import (
	"fmt"
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Exact rows never tie when they are drawn from the prior, so no joint-distribution test
// reaches a count above 1 at an exact value. These tests sum over every partition of three counted
// lines instead.

const (
	countedLines = 3
	// countedConcentration is M in the prior files of the cases.
	countedConcentration = 1.5
)

// A holding is how many rows of each line a component has.
type holding [countedLines]int

func (h holding) size() int { return h[0] + h[1] + h[2] }

// within lists the holdings that h contains, each after all that it contains in turn.
func (h holding) within() (parts []holding) {
	for i := range h[0] + 1 {
		for j := range h[1] + 1 {
			for k := range h[2] + 1 {
				parts = append(parts, holding{i, j, k})
			}
		}
	}
	return parts
}

type countedCase struct {
	name, kernel, base string
	columns            [][]float64
	counts             holding
	// rates, if set, picks the moves under test.
	rates rates
}

func TestCountedRowsHaveTheExactPosterior(t *testing.T) {
	const (
		line  = `{"m0": [0], "kappa0": 0.5, "nu0": 5, "psi0": [[2]]}`
		plane = `{"m0": [0, 0], "kappa0": 0.5, "nu0": 6, "psi0": [[3, 0], [0, 3]]}`
		// Under this prior many tied rows are still in doubt between one component and several.
		broad   = `{"m0": [0, 0], "kappa0": 0.5, "nu0": 30, "psi0": [[14, 0], [0, 14]]}`
		angular = `{"alpha": {"shape": 4, "rate": 1}, "beta": {"shape": 4, "rate": 4}}`
	)
	values, angles := [][]float64{{-0.9, 0.2, 1.1}, {-0.4, 0.7, 0.1}}, [][]float64{{0.5, 0.8, 1.1}, {0.9, 0.6, 1}}
	// A deal needs many rows of a line before it takes several in one batch.
	few, many := holding{3, 1, 2}, holding{14, 8, 10}
	for _, e := range []countedCase{
		{"line", kernel.GaussianName, line, values[:1], few, nil},
		{"line-without-labels", kernel.GaussianName, `{"m0": [0], "kappa0": 0.5, "nu0": 30, "psi0": [[14]]}`, values[:1], many,
			rates{"birth and death": 10, "matched pairs": 10, "trajectories": 1}},
		{"plane", kernel.GaussianName, plane, values, few, nil},
		{"plane-splits", kernel.GaussianName, broad, values, many, rates{"split and merge": 10}},
		{"angle", pg, angular, angles[:1], few, nil},
		{"angle-atoms", pg, angular, angles[:1], holding{9, 1, 7}, rates{}},
		{"two-angles", pg, angular, angles, few, nil},
	} {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			e.check(t)
		})
	}
}

func (e countedCase) check(t *testing.T) {
	kind := space.Angles
	if e.kernel == kernel.GaussianName {
		kind = space.Values
	}
	obs := observations(t, e.kernel, kind, e.columns, nil)
	for _, n := range e.counts {
		obs.Count = append(obs.Count, int64(n))
	}
	m := mustModel(t, obs, model.Spec{
		Kernel: e.kernel, Mixing: mixing.DP, Sampler: model.Default, Pooled: true, Prior: model.File,
		PriorJSON: fmt.Appendf(nil, `{"from": "paper", "base": %s, "concentration": {"M": {"fixed": %v}}}`, e.base, countedConcentration),
	})
	// Each batch of atoms gives its own sums, whose scatter is the error of the reference.
	const batches = 20
	want, r := tallies{1, map[string]*tally{}}, rng.New(5)
	for range batches {
		for name, value := range sumOverPartitions(m, e.counts, r) {
			want.of(name).add(value)
		}
	}
	c, draws := sweep(NewChain(m, 1, 0, 100), 100), effort(5000)
	if e.rates != nil {
		c.freeze(e.rates)
	}
	seen := newTallies(draws)
	for range draws {
		c.Sweep()
		sums := map[string]float64{}
		for _, component := range c.state.Components {
			h := holding{int(component.Pooled[0]), int(component.Pooled[1]), int(component.Pooled[2])}
			for name, value := range componentStatistics(h, atomStatistics(m.Kernel, component.Atom)) {
				sums[name] += value
			}
		}
		for name, sum := range sums {
			seen.of(name).add(sum)
		}
	}
	for name, reference := range want.byName {
		mean, se := reference.estimate()
		seen.of(name).expect(t, name, mean, se)
	}
}

// atomStatistics are bounded functions of an atom's first and middle coordinates.
func atomStatistics(k kernel.Kernel, a kernel.Atom) [2]float64 {
	return [2]float64{math.Tanh(a[0]), math.Tanh(a[k.Params()/2])}
}

// componentStatistics are summed over the components of a state. They are linear in those of the atom.
func componentStatistics(h holding, atom [2]float64) map[string]float64 {
	return map[string]float64{
		"components": 1, "singletons": indicator(h.size() == 1),
		"pairs within line 1": float64(h[0] * (h[0] - 1)), "pairs of lines 1 and 3": float64(h[0] * h[2]),
		"first coordinate at line 1": float64(h[0]) * atom[0], "middle coordinate": float64(h.size()) * atom[1],
	}
}

// integrateAtom returns the marginal likelihood of a holding, and the posterior means of
// atomStatistics. Atoms from the prior serve only for few rows, so it avoids them where it can.
func integrateAtom(m *state.Data, h holding, r *rng.Rand) (likelihood float64, means [2]float64) {
	const fromPosterior, fromPrior = 10, 4000
	atom, prior := make(kernel.Atom, m.Kernel.Size()), m.Prior.Clone()
	average := func(atoms int, draw func() (weight float64)) float64 {
		sum := 0.0
		for range atoms {
			weight := draw()
			sum += weight
			for i, value := range atomStatistics(m.Kernel, atom) {
				means[i] += weight * value
			}
		}
		means[0], means[1] = means[0]/sum, means[1]/sum
		return sum / float64(atoms)
	}
	counts := []float64{float64(h[0]), float64(h[1]), float64(h[2])}
	if conjugate, ok := prior.(kernel.Conjugate); ok {
		moments, x := kernel.NewMoments(m.Kernel.Features()), make([]float64, m.Kernel.Features())
		for line, n := range counts {
			m.Values.Row(x, line)
			moments.Add(x, n)
		}
		average(fromPosterior, func() float64 {
			conjugate.DrawPosterior(atom, moments, r)
			return 1
		})
		return math.Exp(conjugate.LogMarginal(moments)), means
	}
	logs := make([]float64, countedLines)
	likelihood = average(fromPrior, func() float64 {
		prior.Draw(atom, r)
		m.Kernel.LogDensity(logs, atom, m.Values, 0)
		return math.Exp(vec.Dot(counts, logs))
	})
	return likelihood, means
}

// sumOverPartitions returns the posterior means of the sums of componentStatistics.
func sumOverPartitions(m *state.Data, counts holding, r *rng.Rand) map[string]float64 {
	parts := counts.within()[1:]
	likelihood, atomMeans := make([]float64, len(parts)), make([][2]float64, len(parts))
	for p, h := range parts {
		likelihood[p], atomMeans[p] = integrateAtom(m, h, r)
	}
	// weight is a component's factor in the posterior of a partition, over the orders of its
	// rows. total sums the products of those over the partitions of a holding.
	weight, total := map[holding]float64{}, map[holding]float64{{}: 1}
	less := func(a, b holding) holding { return holding{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
	factorial := func(n int) float64 { return math.Gamma(float64(n + 1)) }
	for p, h := range parts {
		weight[h] = countedConcentration * factorial(h.size()-1) * likelihood[p] / (factorial(h[0]) * factorial(h[1]) * factorial(h[2]))
		for _, first := range h.within()[1:] { // the component of a row picked at random
			total[h] += float64(first.size()) / float64(h.size()) * weight[first] * total[less(h, first)]
		}
	}
	means := map[string]float64{}
	for p, h := range parts {
		expected := weight[h] * total[less(counts, h)] / total[counts] // the number of such components
		for name, value := range componentStatistics(h, atomMeans[p]) {
			means[name] += expected * value
		}
	}
	return means
}

func TestPoolingIsChosenWhereItSavesMemory(t *testing.T) {
	for _, e := range []struct {
		scene
		want bool
	}{
		{scene{kernel: kernel.GaussianName, rows: 40, columns: 2, count: 1000}, true},
		{scene{kernel: kernel.GaussianName, rows: 40, columns: 1, step: 0.1, count: 1000}, true},
		{scene{kernel: kernel.GaussianName, rows: 40, columns: 2, count: 100}, false},
		{scene{kernel: kernel.GaussianName, rows: 10_000, columns: 2, count: 2}, false},
		{scene{kernel: kernel.GaussianName, rows: 40, columns: 2, step: 0.1, count: 1000}, false},
		{scene{kernel: kernel.GaussianName, rows: 40, columns: 2, sampler: model.Paper, count: 1000}, false},
	} {
		m := e.model(t)
		if got := WorthPooling(m.Obs, m.Spec); got != e.want {
			t.Errorf("%v: pooled is %v", e.scene, got)
		}
	}
}
