package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// DefaultLevel is the probability of an interval where none is asked for.
const DefaultLevel = 0.95

// An Estimate is a posterior mean with an equal-tailed credible interval.
type Estimate struct{ Mean, Lower, Upper float64 }

func checkLevel(level float64) error {
	if !(level > 0 && level < 1) {
		return input.Errorf("the level of an interval lies between 0 and 1, such as 0.95, but %v was given", level)
	}
	return nil
}

// estimate summarises draws, and reorders them.
func estimate(draws []float64, level float64) Estimate {
	e := Estimate{Mean: vec.Sum(draws) / float64(len(draws))}
	e.Lower, e.Upper = interval(draws, level)
	return e
}

// interval returns the central range of draws, and reorders them.
func interval(draws []float64, level float64) (lower, upper float64) {
	return quantile(draws, (1-level)/2), quantile(draws, (1+level)/2)
}

// quantile interpolates as R's default does, and reorders x. It selects in linear
// time, because sorting every point's draws would cost more than computing them.
func quantile(x []float64, q float64) float64 {
	if len(x) == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(q * float64(len(x)-1))
	k := int(whole)
	for lo, hi := 0, len(x)-1; lo < hi; {
		pivot, i, j := x[k], lo, hi
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
	if fraction == 0 {
		return x[k]
	}
	if next := slices.Min(x[k+1:]); next != x[k] {
		return (1-fraction)*x[k] + fraction*next
	}
	return x[k]
}

// A Distribution gives the probability of each count: d[k] is that of k.
type Distribution []float64

// distributionOf returns the frequencies of count(0) to count(n-1).
func distributionOf(n int, count func(i int) int) Distribution {
	var d Distribution
	for i := range n {
		k := count(i)
		if k >= len(d) {
			d = append(d, make([]float64, k+1-len(d))...)
		}
		d[k]++
	}
	for k := range d {
		d[k] /= float64(n)
	}
	return d
}

// Mode returns the most probable count, and the least of them in a tie.
func (d Distribution) Mode() int {
	mode := 0
	for k := range d {
		if d[k] > d[mode] {
			mode = k
		}
	}
	return mode
}

// Mean returns the expected count.
func (d Distribution) Mean() float64 {
	mean := 0.0
	for k, probability := range d {
		mean += float64(k) * probability
	}
	return mean
}

// Quantile returns the least possible count whose cumulative probability reaches q.
func (d Distribution) Quantile(q float64) int {
	const rounding = 1e-12
	sum := 0.0
	for k, probability := range d {
		if sum += probability; sum > 0 && sum >= q-rounding {
			return k
		}
	}
	return max(len(d)-1, 0)
}
