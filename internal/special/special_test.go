package special

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// near reports whether got is within tolerance of want, relative to |want| + floor.
func near(got, want, tolerance, floor float64) bool {
	return got == want || math.Abs(got-want) <= tolerance*(math.Abs(want)+floor) && !math.IsInf(want, 0)
}

func logBeta(a, b float64) float64 { return Lgamma(min(a, b)) - LogRising(max(a, b), min(a, b)) }

func logUniform(lo, hi float64) *rapid.Generator[float64] {
	return rapid.Map(rapid.Float64Range(math.Log(lo), math.Log(hi)), math.Exp)
}

func TestReferenceValues(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var reference map[string][][]float64
	if err := json.Unmarshal(text, &reference); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name             string
		tolerance, floor float64
		f                func(x []float64) float64
	}{
		{"Lgamma", 4e-15, 0, func(x []float64) float64 { return Lgamma(x[0]) }},
		{"Digamma", 1e-14, 0, func(x []float64) float64 { return Digamma(x[0]) }},
		{"Trigamma", 4e-15, 0, func(x []float64) float64 { return Trigamma(x[0]) }},
		{"LogRising", 4e-15, 0, func(x []float64) float64 { return LogRising(x[0], x[1]) }},
		{"LogI0Scaled", 4e-15, 0, func(x []float64) float64 { return LogI0Scaled(x[0]) }},
		{"BesselRatio", 4e-15, 0, func(x []float64) float64 { return BesselRatio(x[0]) }},
		// The rounding of x/sqrt(2) costs x^2 ulp in a tail probability.
		{"LogNormalCDF", 1e-13, 0, func(x []float64) float64 { return LogNormalCDF(x[0]) }},
		{"LogPsi", 1e-14, 0, func(x []float64) float64 { v, _ := NormalPartial(x[0]); return v }},
		{"PsiSlope", 1e-13, 0, func(x []float64) float64 { _, v := NormalPartial(x[0]); return v }},
		{"LogBetaTail", 1e-12, 1, func(x []float64) float64 {
			v, _ := LogBetaTail(x[0], x[1], logBeta(x[0], x[1]), x[2])
			return v
		}},
	} {
		if len(reference[c.name]) == 0 {
			t.Errorf("no reference values for %s", c.name)
		}
		for _, row := range reference[c.name] {
			args, want := row[:len(row)-1], row[len(row)-1]
			if got := c.f(args); !near(got, want, c.tolerance, c.floor) {
				t.Errorf("%s%v = %v, want %v", c.name, args, got, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string][2]float64{
		"Log of the least float":  {Log(5e-324), -1074 * math.Ln2},
		"Log(0)":                  {Log(0), -inf},
		"Lgamma(0)":               {Lgamma(0), inf},
		"Lgamma(Inf)":             {Lgamma(inf), inf},
		"Trigamma(0)":             {Trigamma(0), inf},
		"LogAddExp of two -Inf":   {LogAddExp(-inf, -inf), -inf},
		"LogAddExp of one -Inf":   {LogAddExp(-inf, 3), 3},
		"LogSubExp of equals":     {LogSubExp(2, 2), -inf},
		"LogSubExp of two -Inf":   {LogSubExp(-inf, -inf), -inf},
		"LogSubExp of neighbours": {LogSubExp(0, -1e-200), -200 * math.Ln10},
		"LogSumExp of nothing":    {LogSumExp(nil), -inf},
		"LogSumExp of -Inf":       {LogSumExp([]float64{-inf, -inf}), -inf},
		"LogSumExp of +Inf":       {LogSumExp([]float64{inf, 1, inf}), inf},
		"LogNormalCDF(-Inf)":      {LogNormalCDF(-inf), -inf},
		"LogNormalCDF(Inf)":       {LogNormalCDF(inf), 0},
		"BesselRatio(Inf)":        {BesselRatio(inf), 1},
	} {
		if !near(c[0], c[1], 1e-15, 0) {
			t.Errorf("%s = %v, want %v", name, c[0], c[1])
		}
	}
	for _, logit := range []float64{-inf, inf} {
		if v, upper := LogBetaTail(2, 3, logBeta(2, 3), logit); v != -inf || upper != (logit > 0) {
			t.Errorf("LogBetaTail at %v = %v, %v", logit, v, upper)
		}
	}
}

func TestNaNPassesThrough(t *testing.T) {
	for i, f := range []func(float64) float64{
		Log, Lgamma, Digamma, Trigamma, LogNormalCDF, LogI0Scaled, BesselRatio,
		func(x float64) float64 { return LogAddExp(1, x) },
		func(x float64) float64 { return LogSubExp(1, x) },
		func(x float64) float64 { return LogSumExp([]float64{x, 1}) },
		func(x float64) float64 { v, _ := NormalPartial(x); return v },
		func(x float64) float64 { v, _ := LogBetaTail(1, 1, 0, x); return v },
	} {
		if got := f(math.NaN()); !math.IsNaN(got) {
			t.Errorf("function %d gives %v", i, got)
		}
	}
}

func TestGammaRecurrences(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x := rapid.OneOf(logUniform(1e-8, 1e8), rapid.Float64Range(0.1, 12)).Draw(t, "x")
		lgamma, digamma := Gammas(x)
		standard, _ := math.Lgamma(x) // itself off by 4e-15 near x = 1.2
		if !near(lgamma, Lgamma(x), 1e-15, 1) || !near(digamma, Digamma(x), 1e-15, 1) || !near(lgamma, standard, 3e-14, 1) {
			t.Fatalf("Gammas = %v, %v; want %v, %v", lgamma, digamma, standard, Digamma(x))
		}
		if !near(Digamma(x+1)-1/x, digamma, 4e-15, 1) || !near(Trigamma(x+1)+1/(x*x), Trigamma(x), 4e-15, 0) {
			t.Fatal("a recurrence fails")
		}
	})
}

func TestLogArithmetic(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		a := rapid.Float64Range(-1000, 1000).Draw(t, "a")
		d := rapid.Float64Range(-3, 40).Draw(t, "d")
		sum := LogAddExp(a, a-d)
		for i, c := range [][2]float64{
			{sum, a + math.Log(1+math.Exp(-d))},
			{LogSumExp([]float64{a - d, a}), sum},
			{LogSubExp(sum, a-d), a},
		} {
			if !near(c[0], c[1], 1e-13, 1) {
				t.Fatalf("identity %d: %v, want %v", i, c[0], c[1])
			}
		}
	})
}

// Raising a shape by 1 moves the tail by a known term, whichever tail is returned.
func TestBetaTailRecurrence(t *testing.T) {
	lower := func(a, b, logit float64) float64 {
		v, upper := LogBetaTail(a, b, logBeta(a, b), logit)
		if upper {
			return LogSubExp(0, v)
		}
		return v
	}
	testenv.Property(t, func(t *rapid.T) {
		a, b := logUniform(1e-4, 1e4).Draw(t, "a"), logUniform(1e-4, 1e4).Draw(t, "b")
		logit := math.Log((a+1)/(b+1)) + rapid.Float64Range(-30, 30).Draw(t, "z")*math.Sqrt(1/(a+1)+1/(b+1))
		term := -a*LogAddExp(0, -logit) - b*LogAddExp(0, logit) - math.Log(a) - logBeta(a, b)
		if got, want := LogAddExp(lower(a+1, b, logit), term), lower(a, b, logit); !near(got, want, 1e-10, 1) {
			t.Fatalf("%v by the recurrence, %v directly", got, want)
		}
	})
}

func TestBetaTailIsAProbabilityEverywhere(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		a, b := logUniform(1e-4, 1e9).Draw(t, "a"), logUniform(1e-4, 1e9).Draw(t, "b")
		logit := rapid.Float64Range(-2000, 2000).Draw(t, "logit")
		if v, _ := LogBetaTail(a, b, logBeta(a, b), logit); !(v < 0) || math.IsInf(v, 0) {
			t.Fatalf("log tail %v", v)
		}
	})
}

func BenchmarkAgainstLibraries(b *testing.B) {
	lgamma := func(x float64) float64 { l, _ := math.Lgamma(x); return l }
	for _, c := range []struct {
		name string
		f    func(float64) float64
	}{
		{"Lgamma/ours", Lgamma},
		{"Lgamma/math", lgamma},
		{"Digamma/ours", Digamma},
		{"Digamma/gonum", mathext.Digamma},
		{"both/ours", func(x float64) float64 { l, d := Gammas(x); return l + d }},
		{"both/libraries", func(x float64) float64 { return lgamma(x) + mathext.Digamma(x) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				c.f(0.05 + float64(i%128)/6)
			}
		})
	}
}

func BenchmarkSpecial(b *testing.B) {
	beta := logBeta(6.3, 11.2)
	for name, f := range map[string]func(float64) float64{
		"Trigamma":    Trigamma,
		"LogI0Scaled": LogI0Scaled,
		"LogBetaTail": func(x float64) float64 { v, _ := LogBetaTail(6.3, 11.2, beta, x/4-3); return v },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f(0.05 + float64(i%128)/6)
			}
		})
	}
}

func TestLogAgreesWithTheStandardLibrary(t *testing.T) {
	for _, run := range [][3]float64{{0.99, 1.01, 1 + 1e-6}, {0.3, 3, 1.0001}, {1e-300, 1e300, 1.37}} {
		for x := run[0]; x < run[1]; x *= run[2] {
			if got, want := Log(x), math.Log(x); math.Abs(got-want) > 5e-16*math.Abs(want) {
				t.Fatalf("Log(%v) is %v, want %v", x, got, want)
			}
		}
	}
	if Log(1) != 0 || !math.IsInf(Log(0), -1) || !math.IsInf(Log(math.Inf(1)), 1) || !math.IsNaN(Log(-1)) {
		t.Errorf("the logs of 1, 0, ∞ and −1 are %v", []float64{Log(1), Log(0), Log(math.Inf(1)), Log(-1)})
	}
}

func TestExpAgreesWithTheStandardLibrary(t *testing.T) {
	for _, run := range [][3]float64{{-0.02, 0.02, 1e-6}, {-750, 709, 0.0137}} {
		for x := run[0]; x < run[1]; x += run[2] {
			if got, want := Exp(x), math.Exp(x); math.Abs(got-want) > 7e-16*want {
				t.Fatalf("Exp(%v) is %v, want %v", x, got, want)
			}
		}
	}
	if Exp(0) != 1 || Exp(math.Inf(-1)) != 0 || !math.IsInf(Exp(710), 1) || !math.IsNaN(Exp(math.NaN())) {
		t.Errorf("the exponentials of 0, −∞, 710 and NaN are %v", []float64{Exp(0), Exp(math.Inf(-1)), Exp(710), Exp(math.NaN())})
	}
}
