package mixing

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

const draws = 20000

func fixed(kind Kind, gamma, alpha float64, sizes ...float64) Process {
	prior, _ := New(kind, Concentration{Fixed: gamma}, Concentration{Fixed: alpha})
	return prior.Start(append(sizes, 1)[:max(len(sizes), 1)])
}

func share(weight float64, counts ...int64) *Share {
	s := NewShare(len(counts))
	s.Weight = weight
	copy(s.Counts, counts)
	for _, n := range counts {
		s.Size += n
	}
	return &s
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-10*max(1, math.Abs(want)) }

// checkMeans compares the means of repeated draws with exact values, to 4.5 standard errors.
func checkMeans(t *testing.T, want []float64, draw func() []float64) {
	t.Helper()
	columns := make([][]float64, len(want))
	for range draws {
		for c, v := range draw() {
			columns[c] = append(columns[c], v)
		}
	}
	for c, x := range columns {
		if mean, sd := stat.MeanStdDev(x, nil); !(math.Abs(mean-want[c]) <= 4.5*sd/math.Sqrt(draws)) {
			t.Errorf("mean %d = %.5g ± %.2g, want %.5g", c, mean, sd/math.Sqrt(draws), want[c])
		}
	}
}

// logPrior seats the rows one at a time, and returns the log density of that
// seating and of an HDP's top-level weights, less what a split leaves alone.
func logPrior(kind Kind, p Process, shares ...*Share) float64 {
	sum := 0.0
	for _, s := range shares {
		sum += math.Log(p.Current().Gamma)
		if kind == HDP {
			sum -= math.Log(s.Weight)
		}
		seated := share(s.Weight, make([]int64, len(s.Counts))...)
		for j, n := range s.Counts {
			for ; seated.Counts[j] < n; seated.Counts[j]++ {
				if kind == HDP || seated.Counts[j] > 0 {
					sum += math.Log(float64(seated.Counts[j]) + p.LocalShape(s.Weight))
				}
			}
		}
	}
	return sum
}

func TestLogSplitOddsAgreesWithSeatingEachRow(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		kind, groups := rapid.SampledFrom([]Kind{DP, HDP}).Draw(t, "kind"), 1
		if kind == HDP {
			groups = rapid.IntRange(1, 4).Draw(t, "groups")
		}
		concentration := rapid.Map(rapid.Float64Range(-7, 20), math.Exp)
		counts := rapid.SliceOfN(rapid.Int64Range(0, 40), groups, groups).Filter(func(n []int64) bool { return slices.Max(n) > 0 })
		p := fixed(kind, concentration.Draw(t, "gamma"), concentration.Draw(t, "alpha"))
		weight, u := rapid.Float64Range(1e-6, 1).Draw(t, "weight"), rapid.Float64Range(0.001, 0.999).Draw(t, "u")
		a, b := share(u*weight, counts.Draw(t, "a")...), share((1-u)*weight, counts.Draw(t, "b")...)
		whole := share(weight, a.Counts...)
		for j, n := range b.Counts {
			whole.Counts[j] += n
		}
		want := logPrior(kind, p, a, b) - logPrior(kind, p, whole)
		if kind == HDP {
			proposal := distuv.Beta{Alpha: p.(*hdpProcess).likelyTables(a, weight), Beta: p.(*hdpProcess).likelyTables(b, weight)}
			want += math.Log(weight) - proposal.LogProb(u)
		}
		if got := p.LogSplitOdds(a, b); !near(got, want) {
			t.Fatalf("got %.14g, want %.14g", got, want)
		}
	})
}

// Averaging over proposals integrates the division of the weight out. For one row
// against two of another group, with m = αw, that leaves γ (m/2 + 1) / (m + 1).
func TestProposeWeightsHasTheDensityThatLogSplitOddsAssumes(t *testing.T) {
	const gamma, alpha, weight, m = 1.5, 5.0, 0.4, 2.0
	p, r, a, b := fixed(HDP, gamma, alpha), rng.New(1), share(0, 1, 0), share(0, 0, 2)
	checkMeans(t, []float64{gamma * (m/2 + 1) / (m + 1)}, func() []float64 {
		if p.ProposeWeights(a, b, weight, r); !near(a.Weight+b.Weight, weight) {
			t.Fatalf("%g was divided into %g and %g", weight, a.Weight, b.Weight)
		}
		return []float64{math.Exp(p.LogSplitOdds(a, b))}
	})
}

func TestJoinUndoesDivide(t *testing.T) {
	r := rng.New(2)
	for _, p := range []Process{fixed(DP, 1, 0), fixed(HDP, 1, 1e-9), fixed(HDP, 1, 2), fixed(HDP, 1, 1e9)} {
		whole, a, b, joined := share(0.4, 5), share(0, 2), share(0, 3), share(0, 0)
		whole.Local[0] = 0.4
		for range 100 {
			u := r.Float64()
			p.Divide(a, b, whole, u, r)
			Join(joined, a, b)
			if !near(a.Weight, 0.4*u) || !near(joined.Weight, 0.4) || !near(joined.Local[0], 0.4) || a.Counts[0] != 2 {
				t.Fatalf("%v with u = %g: %+v and %+v join as %+v", p, u, a, b, joined)
			}
		}
	}
}

func TestDivideSplitsEachGroupAsThePriorWould(t *testing.T) {
	const alpha, weight, u = 5.0, 0.4, 0.3
	p, r, whole, a, b := fixed(HDP, 1, alpha), rng.New(3), share(weight, 9, 0), share(0, 0, 0), share(0, 0, 0)
	whole.Local = []float64{0.5, 0.1}
	checkMeans(t, []float64{u, u * (alpha*weight*u + 1) / (alpha*weight + 1), u * u}, func() []float64 {
		p.Divide(a, b, whole, u, r)
		x, y := a.Local[0]/0.5, a.Local[1]/0.1
		return []float64{x, x * x, x * y}
	})
}

func TestBreakTakesABetaFraction(t *testing.T) {
	for _, gamma := range []float64{0.01, 2, 1e15} {
		p, r := fixed(DP, gamma, 0), rng.New(4)
		checkMeans(t, []float64{1 / (1 + gamma), 2 / ((1 + gamma) * (2 + gamma))}, func() []float64 {
			stick, left := p.Current().Break(0.25, r)
			if !near(stick+left, 0.25) {
				t.Fatalf("0.25 broke into %g and %g", stick, left)
			}
			return []float64{4 * stick, 16 * stick * stick}
		})
	}
}

func TestDrawLocalIsDirichlet(t *testing.T) {
	p, r, shares := fixed(HDP, 1, 2, 4, 1), rng.New(5), []*Share{share(0.5, 4, 1), share(0.2, 0, 0)}
	p.Current().Rest = 0.3
	checkMeans(t, []float64{5.0 / 6, 2.0 / 3, 0.4 / 6, 0.4 / 3}, func() []float64 {
		p.DrawLocal(shares, r)
		return slices.Concat(shares[0].Local, shares[1].Local)
	})
}

func TestUpdateDrawsADPsPosterior(t *testing.T) {
	// Components of 3 and 2 rows have likelihood γ² / (γ (γ+1) … (γ+4)), and the prior is Gamma(2, 1.5).
	var grid, weights []float64
	want := make([]float64, 3)
	for g := 0.005; g < 30; g += 0.01 {
		grid, weights = append(grid, g), append(weights, g*math.Exp(-1.5*g)*g/((g+1)*(g+2)*(g+3)*(g+4)))
	}
	for c, f := range []func(float64) float64{
		math.Log, func(g float64) float64 { return 3 / (g + 5) }, func(g float64) float64 { return g / (g + 5) },
	} {
		values := make([]float64, len(grid))
		for i, g := range grid {
			values[i] = f(g)
		}
		want[c] = stat.Mean(values, weights)
	}
	p, r := dp{Concentration{Shape: 2, Rate: 1.5}}.Start([]float64{5}), rng.New(6)
	shares := []*Share{share(0, 3), share(0, 2)}
	checkMeans(t, want, func() []float64 {
		for range 6 { // thinned until nearly independent
			p.Update(shares, r)
		}
		return []float64{math.Log(p.Current().Gamma), shares[0].Weight, p.Current().Rest}
	})
}

func ExampleConcentration_String() {
	fmt.Println(Concentration{Fixed: 2}, "or", Concentration{Shape: 2, Rate: 8})
	// Output: fixed at 2 or Gamma(2, 8)
}
