package vec

import "math"

// Within reports whether every value lies in [lo, hi], as not-a-number does not.
func Within[T int32 | int64 | int | float32 | float64](values []T, lo, hi T) bool {
	for _, v := range values {
		if v >= lo && v <= hi {
			continue
		}
		return false
	}
	return true
}

// Finite reports whether no value is infinite or not a number.
func Finite(values ...float64) bool { return Within(values, -math.MaxFloat64, math.MaxFloat64) }
