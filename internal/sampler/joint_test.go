package sampler

import (
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
)

// These are joint-distribution tests (Geweke 2004). A state and data drawn from the
// prior are a draw from that data's posterior, so right moves leave the distribution
// of any function of both unchanged. Replicates are independent, so the standard
// error of the mean change is exact, however slowly a chain would mix.

type jointCase struct {
	name    string
	kernel  string
	kind    space.Kind
	columns int
	mixing  mixing.Kind
	rows    int
	// step rounds the data. With mixed, every other row stays exact.
	step  float64
	mixed bool
	// prior is a prior file, or empty for the default prior.
	prior string
	paper bool
	// pooled holds every row in a cell that can be, as for counted data.
	pooled bool
	// rates, if set, picks the moves under test.
	rates      rates
	replicates int
	// pathStep, if set, is a step size large enough that trajectories need their correction.
	pathStep float64
}

const (
	pg      = kernel.ProjectedGammaName
	sixth   = math.Pi / 12 // of the quadrant
	gammas  = `{"from": "paper", "base": {"alpha": {"shape": 3, "rate": 0.7}, "beta": {"shape": 3, "rate": 2}}, "concentration": {"M": {"shape": 2, "rate": 2}}}`
	heavier = `{"from": "paper", "base": {"alpha": {"shape": 3, "rate": 2}, "beta": {"shape": 3, "rate": 2}}}`
)

func jointCases() []jointCase {
	splits := rates{"split and merge": 4}
	births := rates{"birth and death": 20}
	pairs := rates{"matched pairs": 40}
	paths := rates{"trajectories": 2}
	small := rates{"small components": 1}
	cases := []jointCase{
		{name: "allocation", columns: 1, rows: 6, rates: rates{}, replicates: 6000},
		{name: "allocation-groups", columns: 1, rows: 12, mixing: mixing.HDP, rates: rates{}, replicates: 6000},
		{name: "allocation-cells", columns: 1, rows: 100, step: 2 * sixth, prior: gammas, rates: rates{}},
		{name: "atoms", columns: 1, rows: 12, mixing: mixing.Single, rates: rates{}},
		{name: "atoms-cells", columns: 1, rows: 30, step: sixth, mixing: mixing.Single, rates: rates{}},
		{name: "splitmerge", columns: 1, rows: 20, rates: splits},
		{name: "splitmerge-funnel", columns: 3, rows: 10, rates: splits},
		{name: "splitmerge-doubted", kernel: kernel.GaussianName, columns: 2, rows: 50, rates: splits},
		{name: "splitmerge-groups", kernel: kernel.GaussianName, columns: 2, rows: 20, mixing: mixing.HDP, rates: splits},
		{name: "splitmerge-intervals", columns: 1, rows: 20, step: sixth, prior: gammas, rates: splits},
		{name: "splitmerge-intervals-and-points", columns: 1, rows: 20, step: sixth, mixed: true, mixing: mixing.HDP, rates: splits},
		{name: "births", columns: 1, rows: 8, rates: births},
		{name: "births-guided", kernel: kernel.GaussianName, columns: 2, rows: 8, rates: births},
		{name: "births-shifted", columns: 2, rows: 8, rates: births},
		{name: "births-groups", kernel: kernel.GaussianName, columns: 2, rows: 18, mixing: mixing.HDP, rates: births},
		{name: "small", kernel: kernel.GaussianName, columns: 2, rows: 40, rates: small},
		{name: "small-smooth", columns: 2, rows: 30, prior: gammas, rates: small},
		{name: "pairs", columns: 1, rows: 15, rates: pairs},
		{name: "pairs-groups", kernel: kernel.VonMisesName, kind: space.Circular, columns: 1, rows: 15, mixing: mixing.HDP, rates: pairs},
		{name: "shifts", columns: 1, rows: 18, mixing: mixing.HDP, rates: rates{"group shifts": 10}},
		{name: "trajectories", columns: 1, rows: 12, prior: gammas, rates: rates{"trajectories": 6}, replicates: 3000},
		{name: "trajectories-groups", columns: 1, rows: 30, mixing: mixing.HDP, rates: paths},
		{name: "trajectories-rough", columns: 1, rows: 20, prior: gammas, rates: paths, pathStep: 1},
		{name: "cells-coarse", kernel: kernel.VonMisesName, kind: space.Circular, columns: 1, rows: 40, step: math.Pi / 2, replicates: 500},
		{name: "two-angles", columns: 2, rows: 12, prior: gammas},
		{name: "three-angles", columns: 3, rows: 12},
		{name: "two-angles-paper", columns: 2, rows: 8, prior: gammas, paper: true},
		{name: "three-angles-paper", columns: 3, rows: 8, paper: true},
		{name: "bins", columns: 1, rows: 120, replicates: 500},
		{name: "cells", columns: 1, rows: 40, step: 2 * sixth, prior: gammas},
		{name: "cells-and-points-groups", columns: 1, rows: 30, step: sixth, mixed: true, mixing: mixing.HDP},
		{name: "cells-paper", columns: 1, rows: 8, step: 2 * sixth, paper: true},
		{name: "boxes", columns: 2, rows: 8, step: 2 * sixth, prior: heavier},
		{name: "boxes-gaussian", kernel: kernel.GaussianName, columns: 2, rows: 8, step: 1.5},
		{name: "gaussian-line", kernel: kernel.GaussianName, columns: 1, rows: 15},
		{name: "gaussian-paper", kernel: kernel.GaussianName, columns: 3, rows: 9, mixing: mixing.HDP, paper: true},
		{name: "values", kernel: kernel.GaussianName, columns: 2, rows: 10, pooled: true, replicates: 600},
		{name: "values-smooth", columns: 1, rows: 12, mixing: mixing.HDP, pooled: true, replicates: 500},
		{name: "values-and-boxes", kernel: kernel.GaussianName, columns: 2, rows: 18, mixing: mixing.HDP, step: 1.5, mixed: true, pooled: true, rates: births},
		{name: "values-and-intervals", kernel: kernel.GaussianName, columns: 1, rows: 20, step: 1, mixed: true, pooled: true, replicates: 600},
		{name: "intervals-gaussian", kernel: kernel.GaussianName, columns: 1, rows: 40, step: 1.5, pooled: true, rates: rates{}},
		{name: "splitmerge-counts", columns: 2, rows: 12, prior: heavier, step: sixth, mixed: true, pooled: true, rates: splits, replicates: 600},
		{name: "splitmerge-counts-groups", kernel: kernel.GaussianName, columns: 2, rows: 20, mixing: mixing.HDP, pooled: true, rates: splits},
	}
	// Every kernel under every mixing, with one of the three rounded.
	for i, name := range kernel.Names() {
		for j, kind := range []mixing.Kind{mixing.Single, mixing.DP, mixing.HDP} {
			c := jointCase{name: name + "-" + string(kind), kernel: name, columns: 1, rows: 12, mixing: kind, replicates: 400}
			if name == kernel.VonMisesName || name == kernel.ProjectedNormalName {
				c.kind = space.Circular
			}
			if (i+j)%3 == 1 {
				c.step = sixth
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestJointDistribution(t *testing.T) {
	for _, c := range jointCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			newForward(t, c).check()
		})
	}
}

// A forward simulates states and data from the prior.
type forward struct {
	jointCase
	t      *testing.T
	rand   *rng.Rand
	model  *state.Data
	prior  kernel.Prior
	groups []int32
}

func newForward(t *testing.T, c jointCase) *forward {
	f := &forward{jointCase: c, t: t, rand: rng.New(7)}
	if f.kernel == "" {
		f.kernel = pg
	}
	switch {
	case f.kernel == kernel.GaussianName:
		f.kind = space.Values
	case f.kind == "":
		f.kind = space.Angles
	}
	if f.mixing == "" {
		f.mixing = mixing.DP
	}
	if f.replicates == 0 {
		f.replicates = 1500
	}
	spec := model.Spec{Kernel: f.kernel, Mixing: f.mixing, Sampler: model.Default, Prior: model.Default, Pooled: c.pooled}
	if c.prior != "" {
		spec.Prior, spec.PriorJSON = model.File, []byte(c.prior)
	}
	if c.paper {
		spec.Sampler = model.Paper
	}
	// A default prior takes its centre and spread from data, so fix them once.
	columns := make([][]float64, f.columns)
	for i := range f.rows {
		for c := range columns {
			columns[c] = append(columns[c], 0.2+1.1*f.rand.Float64())
		}
		if f.mixing == mixing.HDP {
			f.groups = append(f.groups, int32(min(i%6, 2))) // unequal sizes
		}
	}
	f.model = mustModel(t, observations(t, f.kernel, f.kind, columns, f.groups), spec)
	if c.prior == "" {
		f.model.Mixing, _ = mixing.New(f.mixing, mixing.Concentration{Shape: 2, Rate: 2}, mixing.Concentration{Shape: 1, Rate: 1}) // more components than the default gives
	}
	f.prior = f.model.Prior.Clone()
	for range 200 {
		f.drawHyper()
	}
	return f
}

// drawHyper advances a Gibbs chain on the hyperprior, which package kernel tests.
// Its dependence does not matter, since each replicate's expected change is 0 whatever came before.
func (f *forward) drawHyper() {
	atoms := []kernel.Atom{make(kernel.Atom, f.model.Kernel.Size())}
	for range 4 {
		f.prior.Draw(atoms[0], f.rand)
		f.prior.Learn(atoms, f.rand)
	}
}

// A truth is a state drawn from the prior, with its components in the order of their sticks.
type truth struct {
	gamma, alpha float64
	weights      []float64
	atoms        []kernel.Atom
	labels       []int32
}

func (f *forward) drawTruth() truth {
	r, spec := f.rand, f.model.Mixing
	var s truth
	for _, p := range slices.Backward(spec.Parameters()) {
		if p.Local {
			s.alpha = p.Given(0, 0, r)
		} else {
			s.gamma = p.Given(0, 0, r)
		}
	}
	left := 1.0
	fromTop := func() int32 {
		for k, u := 0, r.Float64(); ; k++ {
			if k == len(s.weights) {
				v := 1 - math.Pow(r.Float64(), 1/s.gamma)
				s.weights, s.atoms, left = append(s.weights, left*v), append(s.atoms, make(kernel.Atom, f.model.Kernel.Size())), left*(1-v)
				f.prior.Draw(s.atoms[k], r)
			}
			if u -= s.weights[k]; u < 0 {
				return int32(k)
			}
		}
	}
	earlier := map[int32][]int32{}
	for i := range f.rows {
		if f.mixing != mixing.HDP {
			s.labels = append(s.labels, fromTop())
			continue
		}
		// Pólya's urn in each group, about the top-level weights.
		urn := earlier[f.groups[i]]
		if u := r.Float64() * (float64(len(urn)) + s.alpha); u < float64(len(urn)) {
			s.labels = append(s.labels, urn[int(u)])
		} else {
			s.labels = append(s.labels, fromTop())
		}
		earlier[f.groups[i]] = append(urn, s.labels[i])
	}
	return s
}

// drawData returns observations and their values before rounding, or nil if a value
// is too near the boundary for float64. Selecting on the data changes no posterior.
func (f *forward) drawData(s truth) (obs *space.Observations, exact [][]float64) {
	u, x, columns := make([]float64, f.model.Obs.Dim()), make([]float64, f.columns), make([][]float64, f.columns)
	for _, k := range s.labels {
		f.model.Kernel.Draw(u, s.atoms[k], f.rand)
		f.model.Obs.FromKernel(x, u)
		for c, v := range x {
			if f.kind == space.Angles && !(v > 1e-12 && v < math.Pi/2-1e-12) {
				return nil, nil
			}
			columns[c] = append(columns[c], v)
		}
	}
	for _, column := range columns {
		exact = append(exact, slices.Clone(column))
	}
	obs = observations(f.t, f.kernel, f.kind, columns, f.groups)
	if f.step > 0 {
		roundTo(obs, f.step)
	}
	for i := 0; f.mixed && i < f.rows; i += 2 {
		for c := range exact {
			obs.Values[c][i], obs.Steps[c][i] = exact[c][i], 0
		}
	}
	return obs, exact
}

// chain returns a chain on fresh data, in the state that generated them.
func (f *forward) chain() *Chain {
	f.drawHyper()
	s := f.drawTruth()
	obs, exact := f.drawData(s)
	if obs == nil {
		return f.chain()
	}
	m := *f.model.Model
	m.Obs, m.Prior = obs, f.prior
	data := state.NewData(f.t.Context(), &m)
	data.Spread = f.model.Spread
	c := NewChain(data, f.rand.Uint64(), 0, 0)
	c.freeze(f.rates)
	if f.pathStep > 0 {
		c.state.Tuning.LogStep = math.Log(f.pathStep)
	}
	c.state.Process.Current().Gamma, c.state.Process.Current().Alpha, c.state.Process.Current().Rest = s.gamma, s.alpha, 1
	for k, atom := range s.atoms {
		component := c.state.NewComponent()
		component.Atom, component.Weight, component.Stick = atom, s.weights[k], k
		c.state.Components, c.state.Process.Current().Rest = append(c.state.Components, component), max(0, c.state.Process.Current().Rest-component.Weight)
	}
	for i, source := range c.state.Source {
		c.state.Labels[i] = s.labels[source]
	}
	for i, k := range s.labels {
		if at := slices.IndexFunc(c.state.Cells, func(e state.Cell) bool {
			return int(e.Source) == i || int(e.Group) == m.GroupOf(i) && obs.Values[0][e.Source] == obs.Values[0][i] && obs.Steps != nil && obs.Steps[0][i] > 0 && obs.Steps[0][e.Source] > 0
		}); at >= 0 {
			c.state.CellCounts = append(c.state.CellCounts, state.CellCount{Cell: int32(at), Component: k, Count: 1})
		}
	}
	for i, point := range c.state.Rounded {
		for column, values := range exact {
			row := c.state.Source[point]
			c.state.LatentOf(i)[column] = f.logFraction(values[row], obs.Values[column][row])
		}
	}
	c.state.PlaceLatents()
	c.state.Regroup()
	return c
}

// logFraction returns the place of a value on its side of a rounding box.
func (f *forward) logFraction(exact, rounded float64) float64 {
	if f.model.Obs.Touches(rounded, f.step) {
		return math.Log(math.Abs(exact-rounded) / (f.step / 2))
	}
	return math.Log((exact-rounded)/f.step + 0.5)
}

// statistics are bounded or light-tailed functions of a state and its data, blind to labels.
func statistics(c *Chain) map[string]float64 {
	s := map[string]float64{"components": float64(len(c.state.Components)), "gamma": c.state.Process.Current().Gamma, "alpha": c.state.Process.Current().Alpha}
	if hyper := c.state.Base.Hyper(); len(hyper) > 0 {
		s["hyperparameter"] = math.Asinh(hyper[0])
	}
	w, fit := c.state.Lead(), func(logDensity float64) float64 { return math.Asinh(logDensity) / c.state.Total }
	for _, component := range c.state.Components {
		share := float64(component.Size) / c.state.Total
		s["singletons"] += indicator(component.Size == 1)
		s["sum of squared shares"] += share * share
		s["groups per component"] += float64(len(component.Counts)-countZeros(component.Counts)) / float64(len(c.state.Components))
		if c.state.Mixing.GroupsDiffer() {
			s["top-level weight"] += share * component.Weight
		}
		for name, i := range map[string]int{"first": 0, "middle": c.state.Kernel.Params() / 2, "last": c.state.Kernel.Params() - 1} {
			v := math.Asinh(component.Atom[i])
			if _, periodic := c.state.Kernel.(kernel.Periodic); periodic && i == 0 {
				v = math.Sin(component.Atom[i])
			}
			s[name+" coordinate"] += share * v
			s[name+" coordinate squared"] += share * v * v
			s[name+" coordinate, unweighted"] += v / float64(len(c.state.Components))
		}
		for _, i := range component.Points {
			c.state.Features.Row(w.Box.Features, int(i))
			s["fit"] += fit(w.LogDensityAt(component.Atom, w.Box.Features))
		}
	}
	for _, n := range c.state.CellCounts {
		s["fit"] += float64(n.Count) * fit(w.LogMass(c.state.Components[n.Component])[c.state.Cells[n.Cell].Value])
	}
	for _, t := range c.state.Latent {
		s["latent place"] += math.Exp(t)
	}
	return s
}

func countZeros(counts []int64) (zeros int) {
	for _, n := range counts {
		zeros += int(indicator(n == 0))
	}
	return zeros
}

func (f *forward) check() {
	const sweeps = 6
	changes := tallies{1, map[string]*tally{}}
	for range effort(f.replicates) {
		c := f.chain()
		before := statistics(c)
		for range sweeps {
			c.Sweep()
		}
		for name, after := range statistics(c) {
			changes.of(name).add(after - before[name])
		}
	}
	if _, se := changes.of("fit").estimate(); !(se > 0) {
		f.t.Fatal("the chains did not move")
	}
	for name, change := range changes.byName {
		change.expect(f.t, "the mean change in "+name, 0, 1e-12)
	}
}
