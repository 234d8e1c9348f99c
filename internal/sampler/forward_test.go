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
	columns := make([][]float64, f.columns+f.given)
	for i := range f.rows {
		for c := range columns {
			columns[c] = append(columns[c], 0.2+1.1*f.rand.Float64())
		}
		if f.mixing == mixing.HDP {
			f.groups = append(f.groups, int32(min(i%6, 2))) // unequal sizes
		}
	}
	obs := observations(t, f.kernel, f.kind, columns[:f.columns], f.groups)
	addCovariates(obs, columns[f.columns:])
	f.model = mustModel(t, obs, spec)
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
	for range max(f.hyperSteps, 4) {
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
	// exact and steps hold each row's true value and step, by column. A row in a heap has the step −1.
	exact, steps [][]float64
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

// drawData returns observations, or nil if a value is too near the boundary for float64, or
// every row is in a heap. Selecting on the data changes no posterior.
func (f *forward) drawData(s *truth) *space.Observations {
	u, x, columns := make([]float64, f.model.Obs.JointDim()), make([]float64, f.columns), make([][]float64, f.columns)
	covariates := make([][]float64, f.given)
	for _, k := range s.labels {
		f.model.Kernel.Draw(u, s.atoms[k], f.rand)
		f.model.Obs.FromKernel(x, u)
		for c, v := range u[f.model.Obs.Dim():] {
			covariates[c] = append(covariates[c], v)
		}
		for c, v := range x {
			if f.kind == space.Parts { // the last is exact, and so fixes the scale
				v /= x[len(x)-1]
			}
			if f.kind == space.Angles && !(v > 1e-12 && v < math.Pi/2-1e-12) || f.kind == space.Parts && !(v > 1e-100 && v < 1e9) {
				return nil
			}
			columns[c] = append(columns[c], v)
		}
	}
	for _, column := range columns {
		s.exact = append(s.exact, slices.Clone(column))
	}
	obs := observations(f.t, f.kernel, f.kind, columns, f.groups)
	if addCovariates(obs, covariates); f.step > 0 {
		roundTo(obs, f.step)
	}
	if f.missing+f.limited > 0 {
		openGaps(obs, s.exact, f.missing, f.limited, f.rand)
	}
	for c := range obs.Steps {
		for i := range f.rows {
			if f.mixed && i%2 == 0 || f.kind == space.Parts && c == f.columns-1 {
				obs.Values[c][i], obs.Steps[c][i] = s.exact[c][i], 0
			}
		}
		s.steps = append(s.steps, slices.Clone(obs.Steps[c]))
	}
	if f.coarse > 0 {
		if f.drawWays(s, obs); !slices.ContainsFunc(obs.Values[0], func(v float64) bool { return v != f.coarse }) {
			return nil
		}
	}
	return obs
}

// drawWays writes each value down again, in a way drawn from its group's chances.
func (f *forward) drawWays(s *truth, obs *space.Observations) {
	const priorRows, heap = 2, 2 // the heap is the last way, and has one row more
	for c, column := range s.exact {
		r := space.Rounding{Steps: []space.Step{{Size: f.coarse, Tolerance: 1e-9, Share: 0.4}, {Size: f.step, Tolerance: 1e-9}}}
		shares := []float64{0.4, 0.6}
		if f.heap {
			r.Heaps, shares = []space.Heap{{Value: f.coarse, Share: 0.2}}, []float64{0.4, 0.4, 0.2}
		}
		obs.Rounding = append(obs.Rounding, r)
		chances := map[int][]float64{}
		for i, x := range column {
			j := f.model.GroupOf(i)
			for way := len(chances[j]); way < len(shares); way++ {
				rows := priorRows * shares[way]
				if way == heap {
					rows += f.model.Sizes[j] / f.model.Total
				}
				chances[j] = append(chances[j], f.rand.Gamma(rows))
			}
			step := []float64{f.coarse, f.step, -1}[f.rand.Categorical(chances[j])]
			if s.steps[c][i], obs.Values[c][i] = step, f.coarse; step > 0 {
				obs.Values[c][i] = math.Round(x/step) * step
			}
		}
	}
}

// chain returns a chain on fresh data, in the state that generated them.
func (f *forward) chain() *Chain {
	f.drawHyper()
	s := f.drawTruth()
	obs := f.drawData(&s)
	if obs == nil {
		return f.chain()
	}
	m := *f.model.Model
	m.Obs, m.Prior, m.Ways = obs, f.prior, obs.Ways()
	data := state.NewData(f.t.Context(), &m)
	data.Spread = f.model.Spread
	c := NewChain(data, f.rand.Uint64(), 0, 0)
	c.freeze(f.rates)
	if f.local {
		c.state.Tuning.Components = 25
	}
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
		if at := cellOf(c.state.Data, &s, i); at >= 0 {
			c.state.CellCounts = append(c.state.CellCounts, state.CellCount{Cell: int32(at), Component: k, Count: 1})
		}
	}
	for i, point := range c.state.Rounded {
		for column, values := range s.exact {
			row := c.state.Source[point]
			c.state.LatentOf(i)[column] = logFraction(obs, values[row], obs.Values[column][row], s.steps[column][row])
		}
	}
	for _, doubt := range c.state.Doubts {
		*c.state.StepOf(doubt) = s.steps[doubt.Column][c.state.Source[c.state.Rounded[doubt.Rounded]]]
	}
	c.state.PlaceLatents()
	c.state.Regroup()
	return c
}

// cellOf returns the cell that truly holds row i, or −1.
func cellOf(d *state.Data, s *truth, i int) int {
	obs := d.Obs
	return slices.IndexFunc(d.Cells, func(e state.Cell) bool {
		if int(e.Value) >= len(d.Intervals) {
			return int(e.Source) == i
		}
		if step := s.steps[0][i]; step == 0 || step == -1 || int(e.Group) != d.GroupOf(i) || obs.Values[0][e.Source] != obs.Values[0][i] {
			return false
		}
		lo, hi, _ := obs.Interval(obs.Values[0][i], s.steps[0][i])
		if obs.Kind == space.Values {
			lo, hi, _ = obs.Side(0, obs.Values[0][i], s.steps[0][i], 0, 0)
		}
		return d.Intervals[e.Value] == kernel.Interval{Lo: lo, Hi: hi}
	})
}

// logFraction returns the place of a value on its side of a rounding box.
func logFraction(obs *space.Observations, exact, rounded, step float64) float64 {
	switch {
	case step == 0:
		return -1
	case space.IsGap(step):
		return placeInGap(obs, exact, rounded, step)
	case obs.Touches(rounded, step):
		return math.Log(math.Abs(exact-rounded) / (step / 2))
	}
	return math.Log((exact-rounded)/step + 0.5)
}
