package rng

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// The first outputs of the published xoshiro256++ from the state 1, 2, 3, 4.
func TestKnownAnswers(t *testing.T) {
	r := Rand{S: [4]uint64{1, 2, 3, 4}}
	for i, want := range []uint64{41943041, 58720359, 3588806011781223, 3591011842654386, 9228616714210784205, 9973669472204895162} {
		if got := r.Uint64(); got != want {
			t.Errorf("output %d is %d, want %d", i, got, want)
		}
	}
}

// A change here changes every fit made with a given seed.
func TestGoldenStream(t *testing.T) {
	r := New(2024, 3)
	logX, _ := r.LogBeta(0.01, 2)
	beta := func(a, b float64) float64 {
		x, _ := r.Beta(a, b)
		return x
	}
	got := []float64{
		logX, r.Float64(), float64(r.IntN(1000)), r.Normal(), r.Exp(), r.Gamma(4.5), r.LogGamma(1e-3),
		beta(2, 3), float64(r.Binomial(1e6, 0.3)), float64(r.Tables(1e6, 5)), r.VonMises(3),
	}
	want := []float64{
		-52.47575658080686, 0.8823432530600065, 898, 0.14083983643609993, 0.9477030562299731, 3.079364862824239,
		-99.20991598605578, 0.04499917625279864, 300114, 51, 0.1760883831750733,
	}
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= 1e-11*math.Abs(w) }) {
		t.Errorf("stream is %#v", got)
	}
}

func TestCopiesSeedsAndFillAgree(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		seed, stream := rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")
		var r Rand
		r.Seed(seed, stream)
		if r != *New(seed, stream) {
			t.Fatal("Seed and New differ")
		}
		saved, filled := r, make([]float64, rapid.IntRange(0, 50).Draw(t, "n"))
		r.Fill(filled)
		for _, u := range filled {
			if saved.Float64() != u {
				t.Fatal("Fill and Float64 differ")
			}
		}
		if saved != r {
			t.Fatal("the states differ after Fill")
		}
	})
}

func TestUnitIntervalIsOpen(t *testing.T) {
	if lo, hi := unit(0), unit(math.MaxUint64); lo <= 0 || hi >= 1 || lo+hi != 1 {
		t.Errorf("the ends are %v and %v", lo, hi)
	}
}

func TestNeighbouringStreamsAreUnrelated(t *testing.T) {
	seen := map[Rand]bool{}
	for seed := range uint64(30) {
		seen[*New(seed)] = true
		for a := range uint64(30) {
			seen[*New(seed, a)], seen[*New(seed, a, 0)], seen[*New(seed, a, 1)] = true, true, true
		}
	}
	if len(seen) != 30*91 {
		t.Errorf("only %d distinct states", len(seen))
	}
	var stream uint64
	checkUniform(t, "differences of first draws", draws, func() float64 {
		stream += 2
		return math.Mod(1+New(7, stream).Float64()-New(7, stream+1).Float64(), 1)
	})
}

func TestEdgeArguments(t *testing.T) {
	r, inf := New(1), math.Inf(1)
	logX, log1mX := r.LogBeta(0, 2)
	for name, c := range map[string][2]float64{
		"Gamma(0)":             {r.Gamma(0), 0},
		"LogGamma(0)":          {r.LogGamma(0), -inf},
		"LogBeta(0, 2)":        {logX, -inf},
		"its complement":       {log1mX, 0},
		"Binomial at p = 0":    {float64(r.Binomial(9, 0)), 0},
		"Binomial at p = 1":    {float64(r.Binomial(9, 1)), 9},
		"Tables of nobody":     {float64(r.Tables(0, 1)), 0},
		"Tables at mass 0":     {float64(r.Tables(1e15, 0)), 1},
		"Tables at tiny mass":  {float64(r.Tables(1e15, 5e-324)), 1},
		"Tables at mass +Inf":  {float64(r.Tables(1e15, inf)), 1e15},
		"one subnormal weight": {float64(r.Categorical([]float64{0, 5e-324, 0})), 1},
	} {
		if c[0] != c[1] {
			t.Errorf("%s is %v, want %v", name, c[0], c[1])
		}
	}
	if nan := math.NaN(); !math.IsNaN(r.Gamma(nan)) || !math.IsNaN(r.VonMises(nan)) {
		t.Error("a NaN argument gave a number")
	}
}

var drawers = map[string]func(r *Rand){
	"Float64":  func(r *Rand) { r.Float64() },
	"Normal":   func(r *Rand) { r.Normal() },
	"Exp":      func(r *Rand) { r.Exp() },
	"Gamma":    func(r *Rand) { r.Gamma(3) },
	"LogBeta":  func(r *Rand) { r.LogBeta(0.1, 3) },
	"Binomial": func(r *Rand) { r.Binomial(1e9, 0.2) },
	"Tables":   func(r *Rand) { r.Tables(1e6, 1) },
	"VonMises": func(r *Rand) { r.VonMises(2) },
	"Seed":     func(r *Rand) { r.Seed(1, 2) },
}

func TestNothingAllocates(t *testing.T) {
	r := New(1)
	for name, draw := range drawers {
		if n := testing.AllocsPerRun(10, func() { draw(r) }); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

// Both sides draw their bits from the same generator.
func BenchmarkAgainstMathRand(b *testing.B) {
	r := New(1)
	library := rand.New(r)
	for _, c := range []struct {
		name string
		draw func() float64
	}{{"Normal/ours", r.Normal}, {"Normal/library", library.NormFloat64}, {"Exp/ours", r.Exp}, {"Exp/library", library.ExpFloat64}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.draw()
			}
		})
	}
}

func BenchmarkDraws(b *testing.B) {
	r := New(1)
	for name, draw := range drawers {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				draw(r)
			}
		})
	}
}
