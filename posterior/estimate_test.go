package posterior

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func TestQuantileAgreesWithSorting(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(-5, 5)), 1, 60).Draw(t, "x")
		q := rapid.Float64Range(0, 1).Draw(t, "q")
		sorted, at := slices.Sorted(slices.Values(x)), q*float64(len(x)-1)
		below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
		if got, want := quantile(x, q), below+(at-math.Floor(at))*(above-below); math.Abs(got-want) > 1e-12 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestDistribution(t *testing.T) {
	counts := []int{3, 1, 3, 4}
	d := distributionOf(len(counts), func(i int) int { return counts[i] })
	if d.Mode() != 3 || d.Mean() != 2.75 || d.Quantile(0) != 1 || d.Quantile(0.75) != 3 || d.Quantile(0.76) != 4 {
		t.Errorf("wrong summaries of %v", d)
	}
}
