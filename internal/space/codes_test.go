package space

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func drawn(n int, seed uint64, value func(*rand.Rand) float64) []float64 {
	r, column := rand.New(rand.NewPCG(seed, 1)), make([]float64, n)
	for i := range column {
		column[i] = value(r)
	}
	return column
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }

func temperature(r *rand.Rand) float64 { return tenths(15 + 8*r.NormFloat64()) }
func mass(r *rand.Rand) float64        { return tenths(20 * math.Exp(0.4*r.NormFloat64())) }
func dip(r *rand.Rand) float64         { return math.Round(20 + 50*r.Float64()) }
func bearing(r *rand.Rand) float64     { return math.Round(359 * r.Float64()) }

func TestLikelyCodesStopEveryKindOfData(t *testing.T) {
	for _, c := range []struct {
		kind  Kind
		value func(*rand.Rand) float64
		codes []float64
	}{
		{Values, temperature, []float64{-9999, -6999, -999.9, -200, -99, 999, 9999, 8888, 32767, 1e20}},
		{Values, mass, []float64{-1, -9, 999.99}},
		{Values, func(r *rand.Rand) float64 { return 1000 + temperature(r) }, []float64{0}},
		{Parts, mass, []float64{-1, -999, 999, 9999}},
		{Directions, mass, []float64{-9, 9999}},
		{Angles, dip, []float64{-1, -99, 99, 999}},
		{Circular, bearing, []float64{-999, -99, -1, 777, 990, 999, 9999}},
		{Axial, dip, []float64{-999, 999}},
	} {
		for _, code := range c.codes {
			columns, spec := [][]float64{append(drawn(100, 1, c.value), code, code, code)}, Spec{Kind: c.kind, Columns: x}
			if c.kind.ScaleFree() {
				columns, spec.Columns = append(columns, drawn(103, 2, c.value)), xy
			}
			_, err := Observe(tableOf(columns...), spec)
			if message := fmt.Sprint(err); !strings.Contains(message, "row 101") || !strings.Contains(message, `Format.NA = []string{"`+writeNumber(code)+`"}`) {
				t.Errorf("%v among %s: got %v", code, c.kind, err)
			}
		}
	}
}

func TestACodeAmongCounts(t *testing.T) {
	counted := Spec{Kind: Values, Columns: x, Count: "y"}
	mustRefuse(t, "x,y 1,3 2,9999 3,8", counted, `row 2|"y"|--na=9999|--keep=9999`)
	if _, err := observe("x,y 1,3000 2,9999 3,8", counted); err != nil {
		t.Error(err)
	}
}

func TestAdviceSparesAColumnInWhichTheCodeIsReal(t *testing.T) {
	for second, wantNA := range map[float64]bool{0: true, 80: false} {
		shifted := drawn(100, 2, func(r *rand.Rand) float64 { return second + dip(r)/2 })
		_, err := Observe(tableOf(append(drawn(100, 1, temperature), 99, 99), append(shifted, 99, 99)), Spec{Kind: Values, Columns: xy})
		if message := fmt.Sprint(err); strings.Contains(message, `Format.NA = []string{"99"}`) != wantNA || !strings.Contains(message, `Format.Keep = []string{"99"}`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAKeptCodeIsFitted(t *testing.T) {
	data := tableOf(append(drawn(100, 1, temperature), -200, -200))
	data.Kept = []float64{-200}
	if o, err := Observe(data, Spec{Kind: Values, Columns: x}); err != nil || o.Len() != 102 {
		t.Errorf("got %v", err)
	}
}

func TestOrdinaryColumnsAreSeldomTakenToHoldCodes(t *testing.T) {
	const samples = 100
	for name, value := range map[string]func(*rand.Rand) float64{
		"temperatures":  temperature,
		"whole numbers": func(r *rand.Rand) float64 { return math.Round(4 + 2*r.NormFloat64()) },
		"skewed":        func(r *rand.Rand) float64 { return math.Round(30 * math.Exp(1.2*r.NormFloat64())) },
		"heavy tails":   func(r *rand.Rand) float64 { return tenths(r.NormFloat64() / r.NormFloat64()) },
		"mostly zeros":  func(r *rand.Rand) float64 { return float64(r.IntN(3)/2) * mass(r) },
		"percentages":   func(r *rand.Rand) float64 { return min(100, math.Round(90+8*r.NormFloat64())) },
		"a scale":       func(r *rand.Rand) float64 { return float64(1 + r.IntN(9)) },
		"doses":         func(r *rand.Rand) float64 { return math.Pow10(r.IntN(4)) },
	} {
		for _, n := range []int{30, 300} {
			refused := 0
			for seed := range uint64(samples) {
				if (&Observations{Values: [][]float64{drawn(n, seed, value)}}).tally(0).likelyCodes(0) != nil {
					refused++
				}
			}
			if refused > samples/50 {
				t.Errorf("%s: %d of %d samples of %d rows were refused", name, refused, samples, n)
			}
		}
	}
}

func TestATotalIsNoPart(t *testing.T) {
	a, b, c := drawn(40, 1, mass), drawn(40, 2, mass), drawn(40, 3, mass)
	sum := func(columns ...[]float64) []float64 {
		total := make([]float64, len(a))
		for _, column := range columns {
			floats.Add(total, column)
		}
		return total
	}
	for total, columns := range map[string][][]float64{"w": {a, b, c, sum(a, b, c)}, "z": {a, b, sum(a, b), c}, "": {a, b, c, drawn(40, 4, mass)}} {
		data := tableOf(columns...)
		_, err := Observe(data, Spec{Kind: Parts, Columns: slices.Clone(data.NumberNames)})
		if (err == nil) != (total == "") || err != nil && !strings.Contains(err.Error(), fmt.Sprintf("%q is a total", total)) {
			t.Errorf("with the total in %q: got %v", total, err)
		}
	}
}
