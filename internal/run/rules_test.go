package run

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func TestStagesGrowAndNeverNeedADroppedDraw(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		plan := Plan{
			Warmup:     rapid.IntRange(0, 5000).Draw(t, "warmup"),
			Thin:       rapid.IntRange(1, 50).Draw(t, "thin"),
			FirstCheck: rapid.IntRange(200, 1000).Draw(t, "first"),
		}
		for s := plan.firstStage(); s.number < MaxStage; s = s.next() {
			next := s.next()
			kept := next.end/next.thin - next.burn/next.thin
			growth := float64(next.end) / float64(s.end)
			switch {
			case next.thin%s.thin != 0 || next.burn < s.burn || next.burn >= s.end-next.thin:
				t.Fatalf("%+v does not keep a part of %+v", next, s)
			case kept > maxKept+2 || kept < plan.FirstCheck/2:
				t.Fatalf("%+v keeps %d draws", next, kept)
			case growth < 1.39 || growth > 1.42 || !next.keeps(next.end):
				t.Fatalf("%+v follows %+v", next, s)
			case plan.stageAt(plan.Warmup+s.end) != s || plan.stageAt(plan.Warmup+s.end+1) != next:
				t.Fatalf("stageAt misplaces the end of %+v", s)
			}
		}
	})
}

func TestDecide(t *testing.T) {
	both, density, neither := Diagnostics{Density: true, Clusters: true}, Diagnostics{Density: true}, Diagnostics{}
	reaching := func(ess float64) Diagnostics {
		q := Quantity{Verdict: DensityVerdict}
		q.BulkESS = ess
		return Diagnostics{Quantities: []Quantity{q}}
	}
	clustersAt := func(ess float64) Diagnostics {
		return Diagnostics{Density: true, Quantities: []Quantity{{Verdict: ClustersVerdict, BulkESS: ess}}}
	}
	for _, c := range []struct {
		name                    string
		d                       Diagnostics
		stage                   int
		work, from, densityWork float64
		want                    Outcome
	}{
		{"both hold", both, 1, 1e9, 0, 1e9, Converged},
		{"clusters are cheap to wait for", density, 5, 5e9, 0, 1e8, Unfinished},
		{"one more stage for the clusters", clustersAt(300), 5, 20e9, 0, 20e9, Unfinished},
		{"but not in vain", clustersAt(250), 5, 20e9, 0, 20e9, Converged},
		{"and not two", clustersAt(390), 6, 28e9, 0, 20e9, Converged},
		{"nor when it is dear", clustersAt(390), 5, 30e9, 0, 30e9, Converged},
		{"a fresh budget goes on for the clusters", density, 5, 90e9, 90e9, 90e9, Unfinished},
		{"within the budget", neither, 9, 0.7 * budget, 0, 0, Unfinished},
		{"the next stage would pass it", neither, 9, 0.72 * budget, 0, 0, Exhausted},
		{"never in the first stages", neither, 2, 5 * budget, 0, 0, Unfinished},
		{"a fresh budget", neither, 9, 1.25 * budget, 0.9 * budget, 0, Unfinished},
		{"slow, but on course", reaching(100), 5, budget / 5, 0, 0, Unfinished},
		{"hopeless", reaching(50), 5, budget / 5, 0, 0, Exhausted},
		{"too soon to tell", reaching(5), 5, budget / 10, 0, 0, Unfinished},
		{"clusters alone are not enough", Diagnostics{Clusters: true}, 2, 1e9, 0, 0, Unfinished},
	} {
		if got := decide(c.d, c.stage, c.work, c.from, c.densityWork); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestMeasure(t *testing.T) {
	random := rng.New(3)
	noise := func(n int, shift float64) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = shift + random.Normal()
		}
		return x
	}
	constant := func(n int, x float64) []float64 { return slices.Repeat([]float64{x}, n) }
	for _, c := range []struct {
		name   string
		chains [][]float64
		want   bool
	}{
		{"independent draws", [][]float64{noise(1000, 0), noise(1000, 0)}, true},
		{"too few of them", [][]float64{noise(20, 0), noise(20, 0)}, false},
		{"chains apart", [][]float64{noise(1000, 0), noise(1000, 1)}, false},
		{"one constant", [][]float64{constant(200, 3), constant(200, 3)}, true},
		{"one constant in few draws", [][]float64{constant(20, 3), constant(20, 3)}, false},
		{"different constants", [][]float64{constant(500, 3), constant(500, 4)}, false},
		{"infinite", [][]float64{constant(500, math.Inf(-1)), constant(500, math.Inf(-1))}, false},
		{"not a number", [][]float64{constant(500, math.NaN()), constant(500, math.NaN())}, false},
	} {
		if q := measure(c.chains); q.Converged != c.want {
			t.Errorf("%s: converged is %v, with R-hat %v and ESS %v", c.name, q.Converged, q.RHat, q.BulkESS)
		}
	}
}
