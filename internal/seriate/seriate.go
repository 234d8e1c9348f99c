// Package seriate orders items so that like ones are together.
package seriate

import "slices"

// Order returns the items 0 to n−1, for n of at least 1, as the leaves of their average-linkage tree. So any
// set that stands apart is one run. When two runs join, each turns its end that is more like the other towards it.
func Order(n int, distance func(i, j int) float64) []int {
	runs, gaps, open := make([][]int, n), make([][]float64, n), make([]int, n)
	for i := range runs {
		runs[i], gaps[i], open[i] = []int{i}, make([]float64, n), i
		for j := range n {
			gaps[i][j] = distance(i, j)
		}
	}
	for len(open) > 1 {
		a, b := open[0], open[1]
		for at, i := range open {
			for _, j := range open[at+1:] {
				if gaps[i][j] < gaps[a][b] {
					a, b = i, j
				}
			}
		}
		share := float64(len(runs[a])) / float64(len(runs[a])+len(runs[b]))
		for _, i := range open {
			gaps[a][i] = share*gaps[a][i] + (1-share)*gaps[b][i]
			gaps[i][a] = gaps[a][i]
		}
		if recedes(runs[a], runs[b], distance) {
			slices.Reverse(runs[a])
		}
		if !recedes(runs[b], runs[a], distance) {
			slices.Reverse(runs[b])
		}
		runs[a], open = append(runs[a], runs[b]...), slices.DeleteFunc(open, func(i int) bool { return i == b })
	}
	return runs[open[0]]
}

// recedes reports whether a run tends to get further from some others.
func recedes(run, others []int, distance func(i, j int) float64) bool {
	trend := 0.0
	for place, i := range run {
		for _, j := range others {
			trend += float64(2*place-len(run)+1) * distance(i, j)
		}
	}
	return trend > 0
}
