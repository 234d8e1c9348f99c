package vec

import (
	"math"
	"slices"
)

// Sort puts numbers in rising order. None may be not-a-number.
func Sort(x []float64) {
	const worthRadix = 2000
	if len(x) < worthRadix {
		slices.Sort(x)
		return
	}
	SortBy(x, func(v float64) float64 { return v })
}

// SortBy puts items in the rising order of a number, and keeps ties as they were. It is a radix
// sort, which on thousands of items is several times as quick as those of package slices.
func SortBy[T any](items []T, number func(T) float64) {
	const digitBits, digits = 8, 8
	key := func(item T) uint64 { // an integer in the same order
		bits := math.Float64bits(number(item))
		return bits ^ (uint64(int64(bits)>>63) | 1<<63)
	}
	var counts [digits][1 << digitBits]int
	for _, item := range items {
		k := key(item)
		for d := range counts {
			counts[d][uint8(k>>(d*digitBits))]++
		}
	}
	from, to := items, make([]T, len(items))
	for d := range counts {
		next, shift := &counts[d], uint(d*digitBits)
		if slices.Contains(next[:], len(items)) {
			continue // all share this digit, as small whole numbers mostly do
		}
		start := 0
		for b, count := range next {
			next[b], start = start, start+count
		}
		for _, item := range from {
			b := uint8(key(item) >> shift)
			to[next[b]] = item
			next[b]++
		}
		from, to = to, from
	}
	copy(items, from)
}
