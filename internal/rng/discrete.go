package rng

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

// Categorical returns an index with probability proportional to its weight. An
// index of weight 0 is never returned, unless all are 0, which gives index 0.
func (r *Rand) Categorical(weights []float64) int {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	target, sum := r.Float64()*total, 0.0
	for k, w := range weights {
		sum += w
		if sum > target || sum == total {
			return k
		}
	}
	return 0
}

// Binomial returns the number of successes in n trials of probability p, in a time
// that does not grow with n.
func (r *Rand) Binomial(n int64, p float64) int64 {
	switch {
	case n <= 0 || !(p > 0):
		return 0
	case p > 0.5:
		return n - r.Binomial(n, 1-p)
	case float64(n)*p < 10:
		return r.smallBinomial(n, p)
	}
	return r.largeBinomial(float64(n), p)
}

// TrialsPerBinomial is how many trials, made one by one, cost as much as a binomial.
const TrialsPerBinomial = 4

// Multinomial writes how many of n trials have each outcome, given the running sums of their chances from 0.
func (r *Rand) Multinomial(dst []int64, n int64, running []float64) {
	k := len(dst)
	clear(dst)
	if n <= int64(TrialsPerBinomial*k) {
		for range n {
			dst[r.Outcome(running)]++
		}
		return
	}
	for l := k - 1; l > 0 && n > 0; l-- {
		if running[l+1] > running[l] {
			dst[l] = r.Binomial(n, 1-running[l]/running[l+1])
			n -= dst[l]
		}
	}
	dst[0] = n
}

// Outcome is one trial of Multinomial.
func (r *Rand) Outcome(running []float64) int {
	k := len(running) - 1
	u, l := r.Float64()*running[k], uint64(0)
	for _, sum := range running[1:k] {
		l += math.Float64bits(sum-u) >> 63 // counts the sums below u without a branch
	}
	return int(l)
}

// smallBinomial inverts the distribution function from 0 upwards.
func (r *Rand) smallBinomial(n int64, p float64) int64 {
	odds, first := p/(1-p), special.Exp(float64(n)*math.Log1p(-p))
	// The outer loop repeats only if rounding leaves the masses' sum below u.
	for {
		u := r.Float64()
		for k, mass := int64(0), first; mass > 0; k++ {
			if u -= mass; u <= 0 {
				return k
			}
			mass *= odds * float64(n-k) / float64(k+1)
		}
	}
}

// largeBinomial is Hörmann's transformed rejection (BTRS), for np >= 10 and p <= 1/2.
func (r *Rand) largeBinomial(n, p float64) int64 {
	sd := math.Sqrt(n * p * (1 - p))
	b := 1.15 + 2.53*sd
	a := -0.0873 + 0.0248*b + 0.01*p
	mode := math.Floor((n + 1) * p)
	for {
		u, v := r.Float64()-0.5, r.Float64()
		edge := 0.5 - math.Abs(u)
		k := math.Floor((2*a/edge+b)*u + n*p + 0.5)
		if k < 0 || k > n {
			continue
		}
		if edge >= 0.07 && v <= 0.92-4.2/b {
			return int64(k)
		}
		step := k - mode
		logRatio := step*math.Log(p/(1-p)) - special.LogRising(mode+1, step) - special.LogRising(n-mode+1, -step)
		if math.Log(v*(2.83+5.1/b)*sd/(a/(edge*edge)+b)) <= logRatio {
			return int64(k)
		}
	}
}

// Tables returns the number of tables that n customers occupy in a Chinese
// restaurant process with the given mass, in expected time O(tables + log n).
func (r *Rand) Tables(n int64, mass float64) int64 {
	switch {
	case n <= 0:
		return 0
	case !(mass > 0):
		return 1
	case math.IsInf(mass, 1):
		return n
	}
	// A customer who finds i others opens a table with probability mass/(mass+i).
	// While that is large, a coin for each is the cheapest way.
	tables, seated := int64(1), int64(1)
	for ; seated < n && float64(seated) < 8+8*mass; seated++ {
		if r.Float64()*(mass+float64(seated)) < mass {
			tables++
		}
	}
	// The probability only falls, so jump to the next success at the present rate
	// and thin it to the rate where it lands.
	for seated < n {
		from := float64(seated)
		skip := r.Exp() / math.Log1p(mass/from)
		if skip >= float64(n-seated) {
			break
		}
		seated += int64(skip)
		if r.Float64()*(mass+float64(seated)) < mass+from {
			tables++
		}
		seated++
	}
	return tables
}
