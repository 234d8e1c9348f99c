package partition

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func drawsOf(clusters int, draws ...[]int32) *Draws {
	d := &Draws{Clusters: slices.Repeat([]int{clusters}, len(draws)), Labels: make([][]int32, len(draws[0]))}
	for _, labels := range draws {
		for i, l := range labels {
			d.Labels[i] = append(d.Labels[i], l)
		}
	}
	return d
}

// byDefinition returns the total loss over the draws, item by item, without tables.
func byDefinition(name string, labels []int32, draws [][]int32) float64 {
	total := 0.0
	for _, other := range draws {
		for i := range labels {
			var a, b, both float64
			for j := range labels {
				if labels[i] == labels[j] {
					a++
				}
				if other[i] == other[j] {
					b++
				}
				if labels[i] == labels[j] && other[i] == other[j] {
					both++
				}
			}
			if name == "VI" {
				total += math.Log(a * b / (both * both))
			} else {
				total += a + b - 2*both
			}
		}
	}
	return total
}

func TestNoMoveOrMergerImproves(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 9).Draw(t, "items")
		draws := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, 2), n, n), 1, 8).Draw(t, "draws")
		for name, loss := range map[string]Loss{"VI": VI, "Binder": Binder} {
			best := drawsOf(3, draws...).Minimise(loss, 2)
			least := byDefinition(name, best, draws) - 1e-6
			for i := range n {
				for to := range int32(n) {
					moved, merged := slices.Clone(best), slices.Clone(best)
					moved[i] = to
					for j := range n {
						if best[j] == best[i] {
							merged[j] = to
						}
					}
					if byDefinition(name, moved, draws) < least || byDefinition(name, merged, draws) < least {
						t.Fatalf("%s: %v or %v beats %v", name, moved, merged, best)
					}
				}
			}
		}
	})
}

func TestMatch(t *testing.T) {
	// The draw splits the first cluster, sets one of the second apart, and has an empty cluster.
	d := drawsOf(5, []int32{3, 3, 0, 0, 1, 1, 1, 2})
	got := d.Match([]int32{0, 0, 0, 0, 1, 1, 1, 1})[0]
	if want := []int32{0, 1, -1, 0, -1}; !slices.Equal(got, want) {
		t.Errorf("matched %v, want %v", got, want)
	}
}

func TestAdjustedRand(t *testing.T) {
	// Of the 45 pairs, 7 are together in both, and 12 in each.
	counts := map[[2]int32]int64{{0, 0}: 2, {0, 1}: 1, {1, 1}: 3, {2, 0}: 1, {2, 2}: 3}
	chance := 12.0 * 12 / 45
	if got, want := AdjustedRand(counts), (7-chance)/(12-chance); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := AdjustedRand(map[[2]int32]int64{{0, 4}: 9}); got != 1 {
		t.Errorf("one cluster against one gives %v", got)
	}
	if got := AdjustedRand(nil); !math.IsNaN(got) {
		t.Errorf("no items give %v", got)
	}
}
