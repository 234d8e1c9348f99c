package posterior_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// everySpace has two well-separated clusters in each space that has a grid.
var everySpace = map[string]truth{
	"one angle":        gammas(space.Angles, 1, []float64{40, 8}, []float64{10, 30}),
	"a narrow angle":   gammas(space.Angles, 1, []float64{4e5, 2e5}, []float64{10, 30}),
	"two angles":       gammas(space.Angles, 2, []float64{40, 8, 9}, []float64{10, 30, 12}),
	"two parts":        gammas(space.Parts, 2, []float64{40, 8}, []float64{10, 30}),
	"three parts":      gammas(space.Parts, 3, []float64{40, 8, 9}, []float64{10, 30, 12}),
	"two directions":   gammas(space.Directions, 2, []float64{40, 8}, []float64{10, 30}),
	"three directions": gammas(space.Directions, 3, []float64{40, 8, 9}, []float64{10, 30, 12}),
	"circular":         vonMises(space.Circular, 30, 0.01, 3),
	"axial":            vonMises(space.Axial, 30, -0.01, 3),
	"one value":        normals(0.2, []float64{-1}, []float64{1}),
	"two values":       normals(0.2, []float64{-1, 0}, []float64{1, 1}),
}

func TestDensityIntegratesToOneAndPeaksAtTheModes(t *testing.T) {
	for name, m := range everySpace {
		t.Run(name, func(t *testing.T) {
			p, _ := m.fit(300)
			grid := must(p.Grid(0))
			integral, highest := 0.0, 0.0
			for i, e := range must(p.Density(grid.Points, posterior.Pooled, 0.9)) {
				integral, highest = integral+e.Mean*grid.Sizes[i], max(highest, e.Mean)
			}
			near(t, "the integral", integral, 1, 2e-3)

			modes := p.Modes()
			if len(modes.Peaks) != 2 || modes.Count.Mode() != 2 {
				t.Fatalf("modes %+v, want two", modes)
			}
			for _, mode := range modes.Peaks {
				near(t, "a mode's mass", mode.Mass, 0.5, 0.01)
				near(t, "a mode's support", mode.Support, 1, 0)
			}
			if m.space.Kind == space.Parts {
				return // their modes are those of the log ratios
			}
			near(t, "the higher mode's density over the grid's highest", max(modes.Peaks[0].Density, modes.Peaks[1].Density)/highest, 1.02, 0.021)
		})
	}
}

// normalDensity is that of a cluster whose standardised deviation is 0.2.
func normalDensity(x, mean float64) float64 {
	const sd = 2
	return math.Exp(-(x-mean)*(x-mean)/(2*sd*sd)) / (sd * math.Sqrt(2*math.Pi))
}

func TestGroupsUseTheirOwnWeights(t *testing.T) {
	p, _ := normals(0.2, []float64{-1}, []float64{1}).weighted([]float64{0.9, 0.1}, []float64{0.3, 0.7}).fit(200)
	points := [][]float64{{90}, {90}, {90}, {90}}
	groups := []int{0, 1, posterior.Pooled, posterior.NewGroup}
	at, each := must(p.DensityAt(points, groups, 0.95)), must(p.GroupDensities(points, groups, 0.95))
	for i, weight := range []float64{0.9, 0.3, 0.6, 0.6} {
		near(t, "the density", at[i].Mean, weight*normalDensity(90, 90), 1e-3)
		near(t, "the density among several groups", each[i][0].Mean, at[i].Mean, 1e-12)
	}
}

func TestBandsAreQuantilesOfTheStreamedDraws(t *testing.T) {
	m := normals(0.5, []float64{-1}, []float64{1})
	obs, first := m.rows(50)
	var draws []draw.Draw
	for s := range 41 {
		d, w := first, float64(s*17%41+1)/50
		d.Weights = []float64{w, 0.99 - w}
		draws = append(draws, d)
	}
	p := posteriorOf(obs, m.kernel, 2, 1, draws...)
	points := [][]float64{{91}}
	var streamed []float64
	sum := 0.0
	if err := p.DensityDraws(points, nil, func(_, iteration int, density []float64) error {
		if iteration != len(streamed) {
			t.Errorf("iteration %d came at place %d", iteration, len(streamed))
		}
		streamed, sum = append(streamed, density[0]), sum+density[0]
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	slices.Sort(streamed)
	e := must(p.Density(points, posterior.Pooled, 0.875))[0]
	near(t, "the mean", e.Mean, sum/41, 1e-12)
	near(t, "the lower end", e.Lower, (streamed[2]+streamed[3])/2, 1e-12)
	near(t, "the upper end", e.Upper, (streamed[37]+streamed[38])/2, 1e-12)
}

func TestBoundaryDensityIsNeverNaN(t *testing.T) {
	for _, c := range []struct {
		m      truth
		points [][]float64
	}{
		{gammas(space.Angles, 1, []float64{0.5, 1}, []float64{3, 3}), [][]float64{{90}, {0}}},
		{gammas(space.Angles, 2, []float64{0.5, 1, 3}), [][]float64{{90, 40}, {0, 0}, {90, 90}, {0, 40}}},
		{gammas(space.Parts, 3, []float64{0.5, 1, 3}), [][]float64{{0, 1, 1}, {0, 0, 1}, {0, 1, 0}, {1, 0, 0}}},
	} {
		p, _ := c.m.fit(100)
		for i, e := range must(p.Density(c.points, posterior.Pooled, 0.95)) {
			if math.IsNaN(e.Mean+e.Lower+e.Upper) || i == 0 && !math.IsInf(e.Mean, 1) {
				t.Errorf("the density at %v is %v", c.points[i], e)
			}
		}
	}
}

func TestBadArgumentsAreTheUsersErrors(t *testing.T) {
	p, _ := everySpace["one angle"].fit(20)
	many, _ := gammas(space.Parts, 4, []float64{5, 6, 7, 8}).fit(20)
	partition, at := must(p.Partition("")), [][]float64{{10}}
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"too many for a grid": failure(many.Grid(0)),
		"cells a side":        failure(p.Grid(-1)),
		"outside the range":   failure(p.Density([][]float64{{91}}, 0, 0.9)),
		"NaN":                 failure(p.Density([][]float64{{math.NaN()}}, 0, 0.9)),
		"has 2 values":        failure(p.Density([][]float64{{1, 2}}, 0, 0.9)),
		"0 in every column":   failure(many.Density([][]float64{{0, 0, 0, 0}}, 0, 0.9)),
		"no group 1":          failure(p.Density(at, 1, 0.9)),
		"one group for":       failure(p.DensityAt(at, []int{0, 0}, 0.9)),
		"95 was given":        failure(partition.Weights(95)),
		"no loss":             failure(p.Partition("rand")),
		"rows to simulate":    failure(p.Simulate(0, 1)),
		"sets to simulate":    failure(p.Replicates(0, 5, 1)),
		"bins":                failure(p.Marginals(0, 0)),
		"known labels":        failure(partition.AdjustedRand(nil)),
		"cannot be compare":   failure(posterior.Compare(p, many)),
	} {
		var users *input.Error
		if !errors.As(err, &users) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a user's error about %q", err, want)
		}
	}
}

func TestSimulationFollowsThePredictive(t *testing.T) {
	p, _ := normals(0.2, []float64{-1}, []float64{1}).weighted([]float64{0.9, 0.1}, []float64{0.3, 0.7}).fit(200)
	for _, sample := range append(must(p.Replicates(2, 10_000, 1)), must(p.Simulate(10_000, 1))) {
		var low [2]float64
		for i, x := range sample.Values[0] {
			if x < 100 {
				low[sample.Group[i]] += 1.0 / 5000
			}
		}
		near(t, "the first group's low share", low[0], 0.9, 0.02)
		near(t, "the second group's low share", low[1], 0.3, 0.02)
	}
	curve := must(p.Marginals(1, 60))[0]
	for i, x := range curve.X {
		near(t, "the marginal density", curve.Density[i], 0.3*normalDensity(x, 90)+0.7*normalDensity(x, 110), 0.008)
	}
}

func TestDensityOnTheBoundaryIsTheMeanOverItsInterval(t *testing.T) {
	// The first part is Beta(0.5, 1), so its mean density below h is 1/√h.
	m := gammas(space.Parts, 2, []float64{0.5, 1})
	obs, d := m.rows(50)
	obs.Rounding = []space.Rounding{{Floor: 0.002}, {Floor: 0.002}}
	p := posteriorOf(obs, m.kernel, 2, 10, d)
	for _, e := range must(p.Density([][]float64{{0, 1}, {0, 100}}, posterior.Pooled, 0.95)) {
		near(t, "the density at a zero part", e.Mean, 1/math.Sqrt(0.001), 0.3)
	}
}
