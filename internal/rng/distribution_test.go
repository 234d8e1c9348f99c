package rng

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak/internal/special"
)

const (
	draws = 50000
	// falseAlarm is the chance that one check fails on a correct generator.
	falseAlarm = 1e-5
)

// checkCounts is a chi-squared test of n draws of a cell. Neighbouring cells are
// pooled until they expect ten draws.
func checkCounts(t *testing.T, name string, n int, probability []float64, draw func() int) {
	t.Helper()
	counts := make([]float64, len(probability))
	for range n {
		k := draw()
		if k < 0 || k >= len(counts) || probability[k] == 0 {
			t.Fatalf("%s: impossible cell %d", name, k)
		}
		counts[k]++
	}
	var statistic, cells, seen, expected float64
	left := float64(n)
	for k, p := range probability {
		seen, expected, left = seen+counts[k], expected+p*float64(n), left-p*float64(n)
		if expected >= 10 && left >= 10 || k == len(probability)-1 {
			statistic += (seen - expected) * (seen - expected) / expected
			cells, seen, expected = cells+1, 0, 0
		}
	}
	if p := (distuv.ChiSquared{K: cells - 1}).Survival(statistic); !(p > falseAlarm) {
		t.Errorf("%s: chi-squared is %.1f on %v cells", name, statistic, cells)
	}
}

// checkUniform tests the distribution function of a draw, in cells of equal width in
// its logit, so that the tails are seen as clearly as the middle.
func checkUniform(t *testing.T, name string, n int, cdf func() float64) {
	t.Helper()
	const reach, perUnit = 14, 4
	probability, below := make([]float64, 2*reach*perUnit+1), 0.0
	for k := range len(probability) - 1 {
		edge := 1 / (1 + math.Exp(reach-float64(k+1)/perUnit))
		probability[k], below = edge-below, edge
	}
	probability[len(probability)-1] = 1 - below
	checkCounts(t, name, n, probability, func() int {
		u := cdf()
		if !(u >= 0 && u <= 1) {
			return -1
		}
		return int(perUnit * min(max(math.Log(u/(1-u))+reach, 0), 2*reach))
	})
}

func TestUniformNormalAndExp(t *testing.T) {
	r := New(1)
	checkUniform(t, "Float64", draws, r.Float64)
	checkUniform(t, "Normal", 3e6, func() float64 { return distuv.UnitNormal.CDF(r.Normal()) })
	checkUniform(t, "Exp", 3e6, func() float64 { return math.Exp(-r.Exp()) })
	checkUniform(t, "the normal's tail", draws, func() float64 {
		return math.Erfc(r.normalBeyondTail()/math.Sqrt2) / math.Erfc(normalTail/math.Sqrt2)
	})
	checkUniform(t, "a large IntN", draws, func() float64 { return float64(r.IntN(3<<29)) / (3 << 29) })
	checkCounts(t, "IntN", draws, []float64{0.2, 0.2, 0.2, 0.2, 0.2}, func() int { return r.IntN(5) })
	checkCounts(t, "Categorical", draws, []float64{0, 0.1, 0, 0.6, 0.3, 0}, func() int {
		return r.Categorical([]float64{0, 2, 0, 12, 6, 0})
	})
}

// The top layer gets the right area only if the start of the tail is right.
func TestZigguratsClose(t *testing.T) {
	for _, z := range []*ziggurat{&normalLayers, &expLayers} {
		if ratio := z.x[layers-1] * (1 - z.y[layers-1]) / (z.x[0] * z.y[1]); math.Abs(ratio-1) > 1e-10 {
			t.Errorf("the top layer's area is %v times the base's", ratio)
		}
	}
}

func gammaCDF(shape, logX float64) float64 {
	switch {
	case logX < -40: // the series' first term
		return math.Exp(shape*logX - special.Lgamma(shape+1))
	case shape > 1e10:
		return distuv.UnitNormal.CDF((logX - math.Log(shape)) * math.Sqrt(shape))
	}
	return mathext.GammaIncReg(shape, math.Exp(logX))
}

func TestGamma(t *testing.T) {
	r := New(2)
	for _, shape := range []float64{1e-300, 1e-10, 1e-3, 0.1, 0.999, 1, 2.5, 300, 1e15} {
		checkUniform(t, fmt.Sprint("LogGamma ", shape), draws, func() float64 { return gammaCDF(shape, r.LogGamma(shape)) })
		if shape >= 0.1 {
			checkUniform(t, fmt.Sprint("Gamma ", shape), draws, func() float64 { return gammaCDF(shape, math.Log(r.Gamma(shape))) })
		}
	}
}

func betaCDF(a, b, logX, log1mX float64) float64 {
	logBeta := special.Lgamma(a) + special.Lgamma(b) - special.Lgamma(a+b)
	switch {
	case logX > log1mX:
		return 1 - betaCDF(b, a, log1mX, logX)
	case logX < -40:
		return math.Exp(a*logX - math.Log(a) - logBeta)
	}
	return mathext.RegIncBeta(a, b, math.Exp(logX))
}

func TestBeta(t *testing.T) {
	r := New(3)
	for _, s := range [][2]float64{{1e-300, 3e-300}, {1e-3, 1e-3}, {1, 0.01}, {1e-6, 50}, {0.03, 0.05}, {0.04, 2}, {0.6, 0.8}, {3, 700}} {
		a, b := s[0], s[1]
		checkUniform(t, fmt.Sprint("LogBeta ", s), draws, func() float64 {
			logX, log1mX := r.LogBeta(a, b)
			return betaCDF(a, b, logX, log1mX)
		})
		if min(a, b) > 0.02 {
			checkUniform(t, fmt.Sprint("Beta ", s), draws, func() float64 {
				x, rest := r.Beta(a, b)
				return betaCDF(a, b, math.Log(x), math.Log(rest))
			})
		}
	}
	for _, least := range []float64{1e-320, 1e-9} {
		checkCounts(t, fmt.Sprint("Beta of shapes near ", least), draws, []float64{0.75, 0.25}, func() int {
			x, _ := r.Beta(least, 3*least)
			return int(x)
		})
	}
}

func TestBinomial(t *testing.T) {
	r := New(4)
	for _, c := range [][2]float64{{1, 0.3}, {19, 0.5}, {20, 0.5}, {101, 0.1}, {400, 0.93}, {1e4, 0.4}, {1e15, 3e-15}, {1e15, 1e-12}} {
		n, p := c[0], c[1]
		probability, logMass := make([]float64, int(min(n, 1e4))+1), n*math.Log1p(-p)
		for k := range probability {
			probability[k] = math.Exp(logMass)
			logMass += math.Log((n - float64(k)) / float64(k+1) * p / (1 - p))
		}
		checkCounts(t, fmt.Sprint("Binomial ", c), 4*draws, probability, func() int { return int(r.Binomial(int64(n), p)) })
	}
	checkUniform(t, "a huge Binomial", draws, func() float64 {
		return distuv.UnitNormal.CDF((float64(r.Binomial(1e14, 0.2)) - 2e13) / 4e6)
	})
}

func TestTables(t *testing.T) {
	r := New(5)
	for _, c := range [][2]float64{{2, 1}, {9, 0.5}, {10, 0.1}, {30, 100}, {300, 4}, {20000, 0.002}, {20000, 1.5}} {
		n, mass := c[0], c[1]
		probability := make([]float64, 70)
		probability[0] = 1
		for i := 0.0; i < n; i++ { // seat the customers one by one
			for k := len(probability) - 1; k > 0; k-- {
				probability[k] = (probability[k]*i + probability[k-1]*mass) / (mass + i)
			}
			probability[0] = 0
		}
		checkCounts(t, fmt.Sprint("Tables ", c), draws, probability, func() int { return int(r.Tables(int64(n), mass)) })
	}

	const n, mass, repeats = 1e15, 2.0, 5000
	mean := mass * (special.Digamma(mass+n) - special.Digamma(mass))
	variance := mean - mass*mass*(special.Trigamma(mass)-special.Trigamma(mass+n))
	sum := 0.0
	for range repeats {
		sum += float64(r.Tables(n, mass))
	}
	if z := (sum/repeats - mean) / math.Sqrt(variance/repeats); 2*distuv.UnitNormal.CDF(-math.Abs(z)) < falseAlarm {
		t.Errorf("mean tables for a huge n is %v, want %v", sum/repeats, mean)
	}
}

func TestVonMises(t *testing.T) {
	r := New(6)
	for _, kappa := range []float64{0, 1e-9, 0.5, 3, 80, 1e6, 1e12} {
		reach := min(math.Pi, 7/math.Sqrt(kappa))
		density := func(x float64) float64 {
			return math.Exp(-2*kappa*math.Pow(math.Sin(x/2), 2)-special.LogI0Scaled(kappa)) / (2 * math.Pi)
		}
		probability := make([]float64, 100)
		width := 2 * reach / float64(len(probability))
		for k := range probability {
			lo := float64(k)*width - reach
			probability[k] = quad.Fixed(density, lo, lo+width, 8, nil, 0)
		}
		checkCounts(t, fmt.Sprint("VonMises ", kappa), 2*draws, probability, func() int {
			return int(math.Floor((r.VonMises(kappa) + reach) / width))
		})
	}
}
