package stickbreak_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
	"github.com/stickbreak/stickbreak/report"
)

func TestTiesAndHeapsGiveOneMode(t *testing.T) {
	for _, c := range []struct {
		file, columns string
		kind          stickbreak.Kind
		// The mode is within reach of at, in the first column. A heap at 0, or a preference for fives, has this share.
		at, reach, heap, fives float64
	}{
		{file: "likert.csv", columns: "x", kind: stickbreak.Values, at: 3, reach: 0.3},
		{file: "pois_cont.csv", columns: "a,y", kind: stickbreak.Values, at: 0.3, reach: 0.5},
		{file: "heaped.csv", columns: "a", kind: stickbreak.Angles, at: 45, reach: 5, fives: 0.3},
		{file: "wind_calm0.csv", columns: "wd", kind: stickbreak.Circular, at: 200, reach: 8, heap: 120.0 / 970},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			fit, err := stickbreak.Fit(t.Context(), stickbreak.File(testenv.Testdata("cases/"+c.file)), stickbreak.Options{Kind: c.kind, Columns: strings.Split(c.columns, ",")})
			if err != nil {
				t.Fatal(err)
			}
			s, err := fit.Summary()
			if err != nil {
				t.Fatal(err)
			}
			if !s.Converged.Density || len(s.Modes) != 1 || math.Abs(float64(s.Modes[0].At[0])-c.at) > c.reach {
				t.Errorf("converged %t, with the modes %+v", s.Converged.Density, s.Modes)
			}
			covers := func(i stickbreak.Interval, x float64) bool { return float64(i.Lower) < x && x < float64(i.Upper) }
			if (c.heap > 0) != (len(s.Heaps) == 1) || c.heap > 0 && !(s.Heaps[0].At == 0 && covers(s.Heaps[0].Share, c.heap)) {
				t.Errorf("the heaps are %+v", s.Heaps)
			}
			if (c.fives > 0) != (len(s.Preferences) == 1) || c.fives > 0 && !(s.Preferences[0].Step == 5 && covers(s.Preferences[0].Share, c.fives)) {
				t.Errorf("the preferences are %+v", s.Preferences)
			}
		})
	}
}

// heapedGroups fits whole numbers with a heap at 3, which is all that the last group has.
func heapedGroups(t *testing.T, step float64) *stickbreak.Result {
	t.Helper()
	r := rand.New(rand.NewPCG(3, 4))
	var x []float64
	var groups []string
	for i := range 620 {
		value, group := 20+5*r.NormFloat64(), []string{"a", "b"}[i%2]
		if step > 0 {
			value = math.Round(value)
		}
		if i >= 600 {
			group = "c"
		}
		if group == "c" || group == "a" && r.Float64() < 0.4 {
			value = 3
		}
		x, groups = append(x, value), append(groups, group)
	}
	data := stickbreak.Columns(map[string][]float64{"x": x}, map[string][]string{"g": groups})
	fit, err := stickbreak.Fit(t.Context(), data, stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Group: "g", Chains: 2, Draws: 200})
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func TestAHeapIsNoPartOfTheDensity(t *testing.T) {
	t.Parallel()
	for _, step := range []float64{0, 1} {
		fit := heapedGroups(t, step)
		p := fit.Posterior()
		_, mass := densityOnGrid(t, p, 200)
		partition, err := p.Partition(posterior.VI)
		if err != nil {
			t.Fatal(err)
		}
		heaps, peaks := p.Heaps(), p.Modes().Peaks
		if len(heaps) != 1 || math.Abs(heaps[0].Share.Mean-float64(heaps[0].Rows)/620) > 0.02 || len(peaks) != 1 || math.Abs(partition.Clusters[0].Centre[0]-20) > 1 {
			t.Errorf("with step %v: heaps %+v, peaks %+v, clusters %+v", step, heaps, peaks, partition.Clusters)
		}
		if slices.Max(mass[:20]) > slices.Max(mass)/10 {
			t.Errorf("with step %v, the density is high near the heap", step)
		}
		var page strings.Builder
		if err := report.Write(&page, report.Options{}, report.Fit{Result: fit}); err != nil || !strings.Contains(page.String(), "A heap at 3") || strings.Contains(page.String(), "NaN") {
			t.Errorf("with step %v, the report is at fault: %v", step, err)
		}
	}
}

func TestThePredictedProbabilitiesOfAHeapedColumnAddUpToOne(t *testing.T) {
	t.Parallel()
	fit := heapedGroups(t, 1)
	var lattice []float64
	for x := -40.0; x <= 80; x++ {
		lattice = append(lattice, x)
	}
	rows, err := fit.ReadRows(stickbreak.Columns(map[string][]float64{"x": lattice}, map[string][]string{"g": slices.Repeat([]string{"b"}, len(lattice))}))
	if err != nil {
		t.Fatal(err)
	}
	partition, err := fit.Posterior().Partition(posterior.VI)
	if err != nil {
		t.Fatal(err)
	}
	predictions, err := partition.Predict(rows)
	total := 0.0
	for _, p := range predictions {
		total += math.Exp(p.LogDensity)
	}
	if err != nil || math.Abs(total-1) > 0.005 {
		t.Errorf("they add up to %v (%v)", total, err)
	}
}
