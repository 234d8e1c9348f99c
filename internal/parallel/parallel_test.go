package parallel

import (
	"slices"
	"testing"
)

func TestEveryJobRunsOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 3, 64} {
		for _, n := range []int{0, 1, 50} {
			runs := make([]int, n)
			For(threads, n, func(i int) { runs[i]++ })
			if !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
				t.Errorf("%d jobs on %d threads ran %v times", n, threads, runs)
			}
		}
	}
}
