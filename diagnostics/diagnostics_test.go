package diagnostics

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func same(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(g, w float64) bool {
		if math.IsNaN(w) || math.IsInf(w, 0) {
			return g == w || math.IsNaN(g) && math.IsNaN(w)
		}
		return math.Abs(g-w) <= tolerance*math.Abs(w)
	})
}

func summarised(chains [][]float64) []float64 {
	s := Summarise(chains)
	return []float64{s.RHat, s.BulkESS, s.TailESS, s.MCSE}
}

func separately(chains [][]float64) []float64 {
	return []float64{RHat(chains), BulkESS(chains), TailESS(chains), MCSE(chains)}
}

func predictive(logLik []float64) []float64 {
	loo, k := LOO(logLik)
	waic, penalty := WAIC(logLik)
	return []float64{loo, k, waic, penalty, LogCPO(logLik)}
}

// checkAgainstR compares measure with the cases that testdata/expected.R wrote.
func checkAgainstR(t *testing.T, file string, measure func([][]float64) []float64) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name  string
		Want  []string // as text, because JSON has no NaN
		Draws [][]float64
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases in %s: %v", file, err)
	}
	for _, c := range cases {
		want := make([]float64, len(c.Want))
		for i, w := range c.Want {
			if want[i], err = strconv.ParseFloat(w, 64); err != nil {
				t.Fatal(err)
			}
		}
		before := slices.Concat(c.Draws...)
		if got := measure(c.Draws); !same(got, want, 1e-10) {
			t.Errorf("%s:\n got %v\nwant %v", c.Name, got, want)
		}
		if !slices.Equal(before, slices.Concat(c.Draws...)) {
			t.Errorf("%s: the draws were modified", c.Name)
		}
	}
}

func TestConvergenceEqualsPosterior(t *testing.T) {
	checkAgainstR(t, "testdata/draws.json", summarised)
	checkAgainstR(t, "testdata/draws.json", separately)
}

func TestPredictiveEqualsLoo(t *testing.T) {
	checkAgainstR(t, "testdata/loglik.json", func(x [][]float64) []float64 { return predictive(x[0]) })
}

// autoregressive returns four stationary chains of unit variance.
func autoregressive(seed uint64, n int, phi float64) [][]float64 {
	r, chains := rng.New(seed), make([][]float64, 4)
	for c := range chains {
		for x := r.Normal(); len(chains[c]) < n; x = phi*x + math.Sqrt(1-phi*phi)*r.Normal() {
			chains[c] = append(chains[c], x)
		}
	}
	return chains
}

func TestUnusableDrawsAreNotAvailable(t *testing.T) {
	nan, good := math.NaN(), autoregressive(1, 30, 0)[0]
	none := slices.Repeat([]float64{nan}, 5)
	for name, chains := range map[string][][]float64{
		"no chains": nil,
		"empty":     {{}, {}},
		"too short": {good[:3], good[3:6]},
		"ragged":    {good, good[1:]},
		"zeros":     {make([]float64, 30)},
		"NaN":       {append([]float64{nan}, good...)},
		"infinite":  {append([]float64{math.Inf(-1)}, good...)},
	} {
		if !same(summarised(chains), none[:4], 0) || !same(separately(chains), none[:4], 0) {
			t.Errorf("%s: %v and %v", name, summarised(chains), separately(chains))
		}
	}
	for _, logLik := range [][]float64{nil, {1, nan}, append([]float64{math.Inf(-1)}, good...)} {
		if got := predictive(logLik); !same(got, none, 0) {
			t.Errorf("log-likelihoods %v: %v", logLik, got)
		}
	}
}

func TestChainsStuckApartDisagree(t *testing.T) {
	chains := [][]float64{slices.Repeat([]float64{1}, 50), slices.Repeat([]float64{2}, 50), slices.Repeat([]float64{4}, 50)}
	if got := RHat(chains); !(got > 100) {
		t.Errorf("R-hat is %v", got)
	}
}

func TestSummaryIgnoresUnitsAndChainOrder(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		chains := autoregressive(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(6, 200).Draw(t, "n"), 0.5)
		want, scale := summarised(chains), math.Ldexp(1, rapid.IntRange(-900, 900).Draw(t, "power"))
		want[3] *= scale
		slices.Reverse(chains)
		for _, chain := range chains {
			for i := range chain {
				chain[i] *= scale
			}
		}
		if got := summarised(chains); !same(got, want, 1e-10) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestLargestFirstSelects(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.Float64Range(-5, 5), 1, 80).Draw(t, "x")
		k, want := rapid.IntRange(1, len(x)).Draw(t, "k"), slices.Sorted(slices.Values(x))
		largestFirst(x, k)
		slices.Sort(x[:k])
		slices.Sort(x[k:])
		if got := slices.Concat(x[k:], x[:k]); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func BenchmarkSummarise(b *testing.B) {
	for _, n := range []int{1000, 200000} {
		for _, phi := range []float64{0.8, 0.9999} {
			b.Run(fmt.Sprint(n, "/", phi), func(b *testing.B) {
				chains := autoregressive(1, n, phi)
				for b.Loop() {
					Summarise(chains)
				}
			})
		}
	}
}

func BenchmarkLOO(b *testing.B) {
	logLik := slices.Concat(autoregressive(1, 1000, 0)...)
	for b.Loop() {
		LOO(logLik)
	}
}
