package mixing

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
)

var (
	fewComponents = Concentration{Shape: 1, Rate: 4}
	unitGamma     = Concentration{Shape: 1, Rate: 1}
)

func TestExpectGivesThePriorThatMeanCount(t *testing.T) {
	const draws = 4000
	for _, c := range []struct {
		prior  Prior
		sizes  []float64
		counts []float64
		keep   []string
	}{
		{dp{fewComponents}, []float64{200}, []float64{1, 1.5, 4, 30, 200}, nil},
		{dp{Concentration{Shape: 2, Rate: 8}}, []float64{1e9}, []float64{2, 50}, nil},
		{dp{fewComponents}, []float64{1}, []float64{1}, nil},
		{hdp{fewComponents, unitGamma}, []float64{168, 124, 52}, []float64{1, 3, 8, 40}, nil},
		{hdp{fewComponents, unitGamma}, []float64{3, 3}, []float64{2, 6}, nil},
		{hdp{fewComponents, unitGamma}, slices.Repeat([]float64{4}, 100), []float64{5, 100}, nil},
		{hdp{fewComponents, Concentration{Fixed: 0.5}}, []float64{100, 100}, []float64{3, 6}, []string{"alpha"}},
	} {
		var sizes []int64
		for _, n := range c.sizes {
			sizes = append(sizes, int64(n))
		}
		for _, count := range c.counts {
			parameters, err := Expect(c.prior, c.sizes, count, 1e4, c.keep)
			if err != nil {
				t.Fatalf("%v of %v: %v", count, c.sizes, err)
			}
			prior, _ := New(c.prior.Kind(), parameters[len(parameters)-1].Concentration, parameters[0].Concentration)
			mean, r := 0.0, rng.New(1)
			for range draws {
				mean += float64(prior.DrawCount(sizes, r)) / draws
			}
			if math.Abs(mean/count-1) > expectShortfall {
				t.Errorf("%v gives %.3g components in %v, want about %v", parameters, mean, c.sizes, count)
			}
		}
	}
}

func TestExpectRaisesAlphaOnlyWhenTablesAreTooFew(t *testing.T) {
	for count, raised := range map[float64]bool{4: false, 30: true} {
		parameters, err := Expect(hdp{fewComponents, unitGamma}, []float64{168, 124, 52}, count, 1e4, nil)
		if alpha := parameters[0]; err != nil || (alpha.Mean() > unitGamma.Mean()) != raised || alpha.Mean() < unitGamma.Mean() {
			t.Errorf("for %v components alpha is %v (%v)", count, alpha.Concentration, err)
		}
	}
}

func TestExpectRefusesWhatCannotBe(t *testing.T) {
	for _, c := range []struct {
		prior       Prior
		rows, count float64
		keep, want  string
	}{
		{single{}, 100, 1, "", "always has one component"},
		{dp{fewComponents}, 100, 0.5, "", "from 1 to the number of rows, 100"},
		{dp{fewComponents}, 100, -2, "", "from 1"},
		{dp{fewComponents}, 100, math.NaN(), "", "from 1"},
		{dp{fewComponents}, 100, 101, "", "from 1"},
		{dp{fewComponents}, 100, 3, "M", "sets the concentration M too"},
		{dp{fewComponents}, 1e6, 5e5, "", "ask for fewer"},
		{hdp{fewComponents, unitGamma}, 100, 3, "gamma", "sets the concentration gamma too"},
		{hdp{fewComponents, Concentration{Fixed: 0.1}}, 100, 30, "alpha", "leave alpha out"},
	} {
		if _, err := Expect(c.prior, []float64{c.rows}, c.count, 1e4, []string{c.keep}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
