package posterior_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

func TestComponentsAreInTheUsersUnits(t *testing.T) {
	correlated := normals(0.1, []float64{-1, 0}, []float64{1, 2})
	correlated.atoms[0].Cov = [][]float64{{0.04, 0.01}, {0.01, 0.09}}
	ratios, projected := correlated, vonMises(space.Circular, 0, 0, 0)
	ratios.space, ratios.kernel = spaceOf(space.Parts, 3), kernel.LogisticNormalName
	projected.kernel, projected.atoms = kernel.ProjectedNormalName, []kernel.Natural{{Mu: []float64{0, -5}}, {Mu: []float64{1, 5}}}
	rates := gammas(space.Angles, 1, []float64{40, 8}, []float64{10, 30})
	rates.atoms[0].Beta = []float64{2, 3}
	for _, c := range []struct {
		truth
		want map[string]float64
	}{
		{correlated, map[string]float64{"mean[x0]": 90, "mean[x1]": 100, "sd[x0]": 2, "sd[x1]": 3, "cov[x0,x1]": 1, "cov[x1,x1]": 9}},
		{ratios, map[string]float64{"centre[x1]": 1 / (2*math.E + 1), "mean[log(x1/x0)]": -1, "cov[log(x1/x0),log(x2/x0)]": 0.01}},
		{rates, map[string]float64{"shape[1]": 40, "shape[2]": 8, "rate[1]": 1, "rate[2]": 1.5}},
		{vonMises(space.Axial, 30, -1, 2), map[string]float64{"location": 180 - 90/math.Pi, "kappa": 30}},
		{projected, map[string]float64{"location": 270, "mu[2]": -5}},
	} {
		p, _ := c.weighted([]float64{0.7, 0.3}).fit(300)
		components := must(p.Components(0.9))
		if len(components) != 2 || components[0].Cluster != 1 || components[1].Cluster != 2 {
			t.Fatalf("%s: the components are %+v", c.kernel, components)
		}
		c.want["weight"] = 0.7 * (1 - leftover)
		for name, want := range c.want {
			i := slices.IndexFunc(components[0].Parameters, func(q posterior.Parameter) bool { return q.Name == name })
			if i < 0 {
				t.Fatalf("%s: there is no %s in %+v", c.kernel, name, components[0])
			}
			near(t, c.kernel+"'s "+name, components[0].Parameters[i].Mean, want, 1e-6)
		}
	}
}

// The two draws list the components in opposite orders, and put one on either side of north.
func TestComponentsArePairedAcrossDraws(t *testing.T) {
	const degree = math.Pi / 180
	obs, first := vonMises(space.Circular, 30, -3*degree, 120*degree).weighted([]float64{0.6, 0.4}).rows(300)
	_, second := vonMises(space.Circular, 30, 124*degree, degree).weighted([]float64{0.45, 0.55}).rows(300)
	p := posteriorOf(obs, kernel.VonMisesName, 2, 20, first, second)
	for k, want := range []posterior.Estimate{{Mean: 359, Lower: 357, Upper: 1}, {Mean: 122, Lower: 120, Upper: 124}} {
		got := must(p.Components(0.9))[k].Parameters[1]
		near(t, "a location", got.Mean, want.Mean, 1e-6)
		near(t, "its lower end", got.Lower, want.Lower, 1e-6)
		near(t, "its upper end", got.Upper, want.Upper, 1e-6)
	}
	draws := 0
	err := p.ComponentDraws(func(_, iteration int, components []posterior.DrawnComponent) error {
		near(t, "a draw's heaviest location", components[0].Values[1].Value, []float64{357, 1}[iteration%2], 1e-6)
		near(t, "its cluster", float64(components[0].Cluster), 1, 0)
		draws++
		return nil
	})
	if err != nil || draws != 40 {
		t.Errorf("%d draws were listed, with the error %v", draws, err)
	}
}

// Columns 1 and 2 both part the first cluster from the others, but only column 4 parts those two.
func TestSeparatingColumnsPartEveryPair(t *testing.T) {
	p, _ := normals(0.1, []float64{0, 9, 8, 0, 0}, []float64{0, 0, 0, 0, 1}, []float64{0, 0, 0, 0, 0}).fit(300)
	if got := p.Clusters().Separating(2); !slices.Equal(got, []int{1, 4}) && !slices.Equal(got, []int{2, 4}) {
		t.Errorf("the columns are %v", got)
	}
}
