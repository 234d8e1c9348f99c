package demo

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

func example(t *testing.T, name string) Example {
	t.Helper()
	chosen, err := Examples(name)
	if err != nil {
		t.Fatal(err)
	}
	return chosen[0]
}

// gridOf returns a grid for an example's columns, which takes a token fit.
func gridOf(t *testing.T, e Example, cells int) *posterior.Grid {
	t.Helper()
	opt := e.Options()
	opt.Mixing, opt.Chains, opt.Warmup, opt.Draws = "single", 1, new(0), 4
	fit, err := stickbreak.Fit(t.Context(), e.data(SampleSeed), opt)
	if err != nil {
		t.Fatal(err)
	}
	grid, err := fit.Posterior().Grid(cells)
	if err != nil {
		t.Fatal(err)
	}
	return grid
}

// The modes were computed independently from the paper's formulas.
func TestTrueModes(t *testing.T) {
	for name, want := range map[string][]float64{
		"4.1": {0.1985, 0.7911, 1.2965},
		"4.2": {0.267, 0.7865, 1.1671},
		"4.3": {0.2971, 1.0948},
		"4.4": {0.363, 0.794, 1.135, 0.408, 1.155, 1.140},
		"4.5": {0.1965},
	} {
		e := example(t, name)
		modes, err := trueModes(e.Truth, gridOf(t, e, 90))
		if got := slices.Concat(modes...); err != nil || len(got) != len(want) || floats.Distance(got, want, math.Inf(1)) > 1e-3 {
			t.Errorf("example %s has modes %v (error %v), want %v", name, modes, err, want)
		}
	}
}

func TestMeasure(t *testing.T) {
	grid := &posterior.Grid{Axes: [][]float64{{0.25, 0.75, 1.25, 1.75}}, Sizes: []float64{0.5, 0.5, 0.5, 0.5}}
	var estimate []posterior.Estimate
	for _, mean := range []float64{0.25, 0.75, 0.375, 0.625} {
		estimate = append(estimate, posterior.Estimate{Mean: mean, Lower: mean - 0.2, Upper: mean + 0.2})
	}
	want := Accuracy{L1: 0.375, Coverage: 0.5, Maxima: 1}
	if got := measure(grid, estimate, []float64{0.5, 0.5, 0.5, 0.5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestPairsShowMissedAndFalseModes(t *testing.T) {
	found := []posterior.Mode{{At: []float64{0.21}}, {At: []float64{1.19}}, {At: []float64{1.5}}}
	pairs := pairModes([][]float64{{0.2}, {0.8}, {1.2}}, found)
	want := []*posterior.Mode{&found[0], nil, &found[1], &found[2]}
	if !slices.EqualFunc(pairs, want, func(p ModePair, m *posterior.Mode) bool { return p.Found == m }) || pairs[3].True != nil {
		t.Errorf("got %+v", pairs)
	}
}

func TestPairsHoldEveryModeOnce(t *testing.T) {
	points := rapid.SliceOfN(rapid.SliceOfN(rapid.Float64Range(0, 1), 2, 2), 1, 6)
	testenv.Property(t, func(t *rapid.T) {
		truth := points.Draw(t, "truth")
		var found []posterior.Mode
		for _, at := range points.Draw(t, "found") {
			found = append(found, posterior.Mode{At: at})
		}
		trues, seen := 0, map[*posterior.Mode]int{}
		for _, pair := range pairModes(truth, found) {
			if seen[pair.Found]++; pair.True != nil {
				trues++
			}
		}
		for f := range found {
			if seen[&found[f]] != 1 || trues != len(truth) {
				t.Fatalf("mode %d is in %d pairs, and %d of %d true modes are listed", f, seen[&found[f]], trues, len(truth))
			}
		}
	})
}

func TestStoppedRunsAreNotCounted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if runs, err := example(t, "4.5").Repeat(ctx, 2, false, 1); runs != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and error %v", runs, err)
	}
}
