package posterior_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

// sampled returns the posterior from one chain of the real sampler.
func sampled(obs *space.Observations, spec model.Spec, draws int) *posterior.Posterior {
	const warmup = 300
	spec.Sampler = model.Default
	m := must(model.New(obs, spec))
	chain, kept := sampler.NewChain(state.NewData(context.Background(), m), 1, 0, warmup), make([]draw.Draw, 0, draws)
	for sweep := 1; len(kept) < draws; sweep++ {
		if chain.Sweep(); sweep > warmup {
			kept = append(kept, chain.Draw())
		}
	}
	return opaque.NewPosterior(m, [][]draw.Draw{kept}, 2).(*posterior.Posterior)
}

type exactCase struct {
	Name, Kernel        string
	Model               mixing.Kind
	Base, Concentration json.RawMessage
	Data                []testenv.Point
	Groups              []int32
	PredictAt           []testenv.Point `json:"predict_at"`
	Predictive          [][]float64
	Coclustering        [][]float64
}

func exactCases() []exactCase {
	var file struct{ Cases []exactCase }
	if err := json.Unmarshal(must(os.ReadFile(testenv.Testdata("exact.json"))), &file); err != nil {
		panic(err)
	}
	return file.Cases
}

// problem returns the case's rows, without the one left out, and its model.
func (c exactCase) problem(leftOut int) (*space.Observations, model.Spec) {
	obs := &space.Observations{Space: spaceOf(space.Values, 2)}
	spec := model.Spec{Kernel: kernel.GaussianName, Mixing: c.Model, Prior: model.File}
	spec.PriorJSON = fmt.Appendf(nil, `{"from": "paper", "base": %s, "concentration": %s}`, c.Base, c.Concentration)
	if c.Kernel == "pg" {
		obs.Space, spec.Kernel = spaceOf(space.Angles, 1), kernel.ProjectedGammaName
		obs.Unit = space.Radians
	}
	obs.Values = make([][]float64, len(obs.Columns))
	for i, row := range c.Data {
		if i == leftOut {
			continue
		}
		for column, x := range row {
			obs.Values[column] = append(obs.Values[column], x)
		}
		obs.Row = append(obs.Row, int32(i+1))
		if c.Groups != nil {
			name := fmt.Sprint(c.Groups[i])
			if !slices.Contains(obs.Groups, name) {
				obs.Groups = append(obs.Groups, name)
			}
			obs.Group = append(obs.Group, int32(slices.Index(obs.Groups, name)))
		}
	}
	return obs, spec
}

func TestAgainstExactPosteriors(t *testing.T) {
	for _, c := range exactCases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			obs, spec := c.problem(-1)
			p := sampled(obs, spec, 22_000)
			for group, want := range c.Predictive {
				for i, at := range c.PredictAt {
					got := must(p.Density([][]float64{at}, group, 0.95))[0].Mean
					// About 4.5 Monte Carlo errors. The far point's density comes from rare draws.
					near(t, fmt.Sprint("the density at ", at), got, want[i], 0.06*want[i]+1e-4)
				}
			}
			co := must(p.Partition("")).CoClustering(obs.Len())
			for i, a := range co.Rows {
				for j, b := range co.Rows[:i] {
					near(t, fmt.Sprint("the co-clustering of ", a, b), co.Probability[i][j], c.Coclustering[a][b], 0.035)
				}
			}
		})
	}
}

func TestPriorComponentCount(t *testing.T) {
	c := exactCases()[0]
	obs, spec := c.problem(-1)
	p := sampled(obs, spec, 1)
	mass, want := p.Concentrations()[0], 0.0
	for i := range obs.Len() {
		want += mass.Mean / (mass.Mean + float64(i))
	}
	if mass.Name != "M" || !mass.Fixed {
		t.Errorf("the concentration is %+v", mass)
	}
	near(t, "the prior mean", p.PriorComponentCount().Mean(), want, 0.03)
}

func TestPenguinsUnderThePapersPriors(t *testing.T) {
	rows := space.Spec{
		Kind: space.Values, Group: "island", Labels: "species",
		Columns: []string{"bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"},
	}
	obs := must(space.Observe(must(table.ReadFile(t.Context(), testenv.Shared(t, "data/penguins.csv"), "", rows.Request(), table.Options{})), rows))
	p := sampled(obs, model.Spec{Kernel: kernel.GaussianName, Mixing: mixing.HDP, Prior: model.Paper}, 4000)
	partition := must(p.Partition(posterior.Binder))
	var sizes []int64
	for _, c := range partition.Clusters {
		sizes = append(sizes, c.Size)
	}
	if !slices.Equal(sizes, []int64{153, 123, 65, 1}) {
		t.Errorf("the sizes are %v", sizes)
	}
	near(t, "the adjusted Rand index", must(partition.AdjustedRand(obs.Labels)), 0.981, 0.001)
	near(t, "the mean of alpha", p.Concentrations()[0].Mean, 0.67, 0.08)
}
