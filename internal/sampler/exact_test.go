package sampler

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An exactCase is a posterior found by summing over every partition.
type exactCase struct {
	Name, Kernel        string
	Model               mixing.Kind
	Base, Concentration json.RawMessage
	Data                []testenv.Point
	Groups              []int32
	PredictAt           []testenv.Point    `json:"predict_at"`
	PK                  []float64          `json:"p_k"`
	MeanK               float64            `json:"mean_k"`
	ConcentrationMean   map[string]float64 `json:"concentration_mean"`
	Coclustering        [][]float64
	Predictive          [][]float64
}

func (e exactCase) model(t *testing.T, sampler string) *state.Data {
	name, kind := kernel.GaussianName, space.Values
	if e.Kernel == "pg" {
		name, kind = kernel.ProjectedGammaName, space.Angles
	}
	columns := make([][]float64, len(e.Data[0]))
	for _, p := range e.Data {
		for c, v := range p {
			columns[c] = append(columns[c], v)
		}
	}
	return mustModel(t, observations(t, name, kind, columns, e.Groups), model.Spec{
		Kernel: name, Mixing: e.Model, Sampler: sampler, Prior: model.File,
		PriorJSON: fmt.Appendf(nil, `{"from": "paper", "base": %s, "concentration": %s}`, e.Base, e.Concentration),
	})
}

// densityAt returns the density of a group at x, with a fresh atom for the leftover weight.
func densityAt(c *Chain, group int, x []float64, r *rng.Rand) float64 {
	b, fresh := model.NewBox(c.state.Obs, c.state.Kernel.Features()), make(kernel.Atom, c.state.Kernel.Size())
	logJacobian := c.state.Obs.ToKernel(b.X, x)
	c.state.Kernel.Encode(b.Features, b.X)
	density := func(a kernel.Atom) float64 {
		return math.Exp(c.state.Lead().LogDensityAt(a, b.Features) + logJacobian)
	}
	sum, left := 0.0, 1.0
	for _, component := range c.state.Components {
		sum, left = sum+component.Local[group]*density(component.Atom), left-component.Local[group]
	}
	if p, ok := c.state.Base.(kernel.Predictor); ok {
		p.LogPredictive(b.T[:1], vec.Matrix{Data: b.Features, Rows: 1, Stride: 1})
		return sum + left*math.Exp(b.T[0]+logJacobian)
	}
	c.state.Base.Draw(fresh, r)
	return sum + left*density(fresh)
}

func TestExactPosteriors(t *testing.T) {
	text, err := os.ReadFile(testenv.Testdata("exact.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Cases []exactCase }
	if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) != 8 {
		t.Fatalf("read %d cases: %v", len(file.Cases), err)
	}
	for _, e := range file.Cases {
		for sampler, thin := range map[string]int{model.Default: 1, model.Paper: 3} {
			t.Run(e.Name+"/"+sampler, func(t *testing.T) {
				t.Parallel()
				if sampler == model.Paper && e.Kernel == "pg" {
					thin *= 3 // latent radii make it slow to mix
				}
				e.check(t, NewChain(e.model(t, sampler), 1, 0, 200), effort(20_000), thin)
			})
		}
	}
}

func (e exactCase) check(t *testing.T, c *Chain, draws, thin int) {
	type quantity struct {
		name  string
		want  float64
		value func() float64
	}
	r, labels := rng.New(2), make([]int32, len(e.Data))
	quantities := []quantity{{"mean K", e.MeanK, func() float64 { return float64(len(c.state.Components)) }}}
	for k, p := range e.PK {
		if p*float64(draws) > 100 { // rarer counts have no normal error
			quantities = append(quantities, quantity{fmt.Sprintf("P(K = %d)", k+1), p, func() float64 { return indicator(len(c.state.Components) == k+1) }})
		}
	}
	for name, want := range e.ConcentrationMean {
		value := &c.state.Process.Current().Gamma
		if name == "alpha" {
			value = &c.state.Process.Current().Alpha
		}
		quantities = append(quantities, quantity{name, want, func() float64 { return *value }})
	}
	for i := 1; i < len(labels); i++ {
		quantities = append(quantities, quantity{
			fmt.Sprintf("P(row %d joins the one before)", i), e.Coclustering[i][i-1],
			func() float64 { return indicator(labels[i] == labels[i-1]) },
		})
	}
	for j, row := range e.Predictive {
		for i, want := range row {
			quantities = append(quantities, quantity{
				fmt.Sprintf("group %d's density at %v", j, e.PredictAt[i]), want,
				func() float64 { return densityAt(c, j, e.PredictAt[i], r) },
			})
		}
	}
	for range 500 {
		c.Sweep()
	}
	seen := newTallies(draws)
	for range draws {
		for range thin {
			c.Sweep()
		}
		for i, k := range c.state.Labels {
			labels[c.state.Source[i]] = k
		}
		for _, q := range quantities {
			seen.of(q.name).add(q.value())
		}
	}
	for _, q := range quantities {
		seen.of(q.name).expect(t, q.name, q.want, 0)
	}
}

// The reference is 400,000 sweeps of an independent sampler, quoted to three decimals.
func TestExample41(t *testing.T) {
	t.Parallel()
	m := mustModel(t, example41(t), model.Spec{Kernel: kernel.ProjectedGammaName, Mixing: mixing.DP, Sampler: model.Default, Prior: model.Paper})
	chances := map[int]float64{3: 0.403, 4: 0.335, 5: 0.168, 6: 0.065}
	densities := map[float64]float64{0.2: 0.712, 0.7: 0.930, 1.0: 0.752, 1.3: 0.974}
	draws, c, r := effort(15_000), NewChain(m, 1, 1, 200), rng.New(2)
	seen := newTallies(draws)
	for c.sweeps < 200+draws {
		if c.Sweep(); c.sweeps <= c.warmup {
			continue
		}
		for k := range chances {
			seen.of(fmt.Sprint(k)).add(indicator(len(c.state.Components) == k))
		}
		for _, x := range []float64{0.2, 0.7, 1.0, 1.3} {
			seen.of(fmt.Sprint(x)).add(densityAt(c, 0, []float64{x}, r))
		}
	}
	for k, want := range chances {
		seen.of(fmt.Sprint(k)).expect(t, fmt.Sprintf("P(K = %d)", k), want, 0.007)
	}
	for x, want := range densities {
		seen.of(fmt.Sprint(x)).expect(t, fmt.Sprint("density at ", x), want, 0.0007)
	}
}
