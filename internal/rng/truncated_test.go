package rng

import (
	"math"
	"testing"
)

func TestTruncatedNormalHasItsDistribution(t *testing.T) {
	const draws, zLimit = 20_000, 4.5
	above := func(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }
	for _, ends := range [][2]float64{{-1e9, 1e9}, {-0.1, 5}, {-1, 0.5}, {0, 1e-3}, {0.2, 0.4}, {1, 1e9}, {8, 8.1}, {20, 1e9}} {
		for _, sign := range []float64{1, -1} {
			lo, hi, r := ends[0], ends[1], New(4)
			var quarters [4]float64
			for range draws {
				x := sign * r.TruncatedNormal(min(sign*lo, sign*hi), max(sign*lo, sign*hi))
				if x < lo || x > hi {
					t.Fatalf("%v is outside %v", x, ends)
				}
				quarters[min(int(4*(above(lo)-above(x))/(above(lo)-above(hi))), 3)]++
			}
			for _, n := range quarters {
				if math.Abs(n-draws/4) > zLimit*math.Sqrt(draws*3/16) {
					t.Errorf("within %v times %v, the quarters hold %v", ends, sign, quarters)
				}
			}
		}
	}
}
