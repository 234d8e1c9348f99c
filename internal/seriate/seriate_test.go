package seriate

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func TestPointsOnALineComeInOrder(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x := rapid.SliceOfNDistinct(rapid.IntRange(0, 1000), 1, 30, rapid.ID).Draw(t, "places")
		var listed []int
		for _, i := range Order(len(x), func(i, j int) float64 { return math.Abs(float64(x[i] - x[j])) }) {
			listed = append(listed, x[i])
		}
		if listed[0] > listed[len(listed)-1] {
			slices.Reverse(listed)
		}
		if !slices.Equal(listed, slices.Sorted(slices.Values(x))) {
			t.Errorf("the order is %v", listed)
		}
	})
}

func TestSetsThatStandApartAreRuns(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		sets := rapid.SliceOfN(rapid.IntRange(0, 4), 1, 30).Draw(t, "sets")
		var listed []int
		for _, i := range Order(len(sets), func(i, j int) float64 { return float64(min(max(sets[i]-sets[j], sets[j]-sets[i]), 1)) }) {
			listed = append(listed, sets[i])
		}
		if runs := slices.Compact(slices.Clone(listed)); len(runs) != len(slices.Compact(slices.Sorted(slices.Values(sets)))) {
			t.Errorf("the order is %v", listed)
		}
	})
}
