package space

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func poisson(mean float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) (n float64) {
		for t := r.ExpFloat64(); t < mean; t += r.ExpFloat64() {
			n++
		}
		return n
	}
}

// sometimes returns a function that gives the value of one with a chance, and otherwise of other.
func sometimes(chance float64, one, other func(*rand.Rand) float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 {
		if r.Float64() < chance {
			return one(r)
		}
		return other(r)
	}
}

func always(x float64) func(*rand.Rand) float64 { return func(*rand.Rand) float64 { return x } }

func normal(mean, sd, step float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 {
		if step == 0 {
			return mean + sd*r.NormFloat64()
		}
		return roundTo(step)(mean + sd*r.NormFloat64())
	}
}

func TestHeapsAndPreferencesAreFoundAndNotInvented(t *testing.T) {
	power := func(p float64) func(*rand.Rand) float64 {
		return func(r *rand.Rand) float64 { return math.Round(90 * math.Pow(r.Float64(), p)) }
	}
	for name, c := range map[string]struct {
		kind  Kind
		value func(*rand.Rand) float64
		// The heap has this share, or there is none. So has the preferred step.
		heap, heapShare, step, stepShare float64
	}{
		"calms":                {kind: Circular, value: sometimes(0.12, always(0), func(r *rand.Rand) float64 { return Wrap(normal(200, 50, 10)(r), 360) }), heapShare: 0.12},
		"amid whole degrees":   {kind: Angles, value: sometimes(0.15, always(45), normal(45, 9, 1)), heap: 45, heapShare: 0.15},
		"amid exact values":    {kind: Values, value: sometimes(0.1, always(2.5), normal(2, 1, 0)), heap: 2.5, heapShare: 0.1},
		"inflated zeros":       {kind: Values, value: sometimes(0.3, always(0), poisson(9)), heapShare: 0.3},
		"a ceiling":            {kind: Values, value: func(r *rand.Rand) float64 { return min(normal(0, 1, 0)(r), 1.25) }, heap: 1.25, heapShare: 0.106},
		"fives":                {kind: Angles, value: sometimes(0.4, normal(45, 9, 5), normal(45, 9, 1)), step: 5, stepShare: 0.4},
		"ages in tens":         {kind: Values, value: sometimes(0.3, normal(50, 18, 10), normal(50, 18, 1)), step: 10, stepShare: 0.3},
		"fives and a heap":     {kind: Angles, value: sometimes(0.2, always(12), sometimes(0.5, normal(45, 9, 5), normal(45, 9, 1))), heap: 12, heapShare: 0.2, step: 5, stepShare: 0.4},
		"whole degrees":        {kind: Angles, value: normal(45, 9, 1)},
		"a narrow peak":        {kind: Values, value: sometimes(0.5, normal(0, 1, 1), normal(0, 8, 1))},
		"counts":               {kind: Values, value: poisson(3)},
		"exponential":          {kind: Values, value: func(r *rand.Rand) float64 { return math.Floor(8 * r.ExpFloat64()) }},
		"infinite at 0":        {kind: Angles, value: power(3)},
		"even up to the edges": {kind: Angles, value: power(1)},
		"peaks at the tens":    {kind: Values, value: func(r *rand.Rand) float64 { return float64(10*r.IntN(8)) + normal(0, 1, 1)(r) }},
	} {
		for seed := range uint64(10) {
			n := []int{1000, 30_000}[seed%2]
			spec := Spec{Kind: c.kind, Columns: x}
			r := must(Observe(tableOf(drawn(n, seed, c.value)), spec)).Rounding[0]
			var heap Heap
			var step Step
			if len(r.Heaps) > 0 {
				heap = r.Heaps[0]
			}
			if len(r.Steps) > 1 {
				step = r.Steps[0]
			}
			// Detection is generous to the neighbours, so these shares are only rough.
			near := func(got, want float64) bool { return math.Abs(got-want) <= want/2 }
			if len(r.Heaps) > 1 || len(r.Steps) > 2 || heap.Value != c.heap || !near(heap.Share, c.heapShare) || step.Size != c.step || !near(step.Share, c.stepShare) {
				t.Errorf("%s, %d rows, seed %d: found %+v and %+v", name, n, seed, r.Heaps, r.Steps)
			}
		}
	}
}

func TestOnlyCoarseMeasurementsAreIntervals(t *testing.T) {
	for name, c := range map[string]struct {
		value         func(*rand.Rand) float64
		rows          int
		alone, beside bool
	}{
		"a scale of five":           {func(r *rand.Rand) float64 { return float64(r.IntN(5)) }, 50, true, true},
		"yes or no":                 {func(r *rand.Rand) float64 { return float64(r.IntN(2)) }, 100, true, true},
		"two tight clumps":          {sometimes(0.5, normal(3, 1, 1), normal(200, 1, 1)), 300, true, true},
		"millimetres":               {normal(200, 14, 1), 600, true, false},
		"millimetres in many rows":  {normal(200, 14, 1), 30_000, true, true},
		"minutes to three decimals": {func(r *rand.Rand) float64 { return written("%.3f")(normal(200, 60, 1)(r) / 60) }, 300, false, false},
		"logs of a count":           {func(r *rand.Rand) float64 { return written("%.4f")(math.Log(1 + poisson(7)(r))) }, 2000, true, true},
		"few ties":                  {normal(200, 14, 0.1), 300, false, false},
	} {
		column := drawn(c.rows, 1, c.value)
		alone := must(Observe(tableOf(column), Spec{Kind: Values, Columns: x}))
		beside := must(Observe(tableOf(column, drawn(c.rows, 2, normal(0, 1, 0))), Spec{Kind: Values, Columns: xy}))
		if (alone.Steps != nil) != c.alone || (beside.Steps != nil) != c.beside || c.beside && slices.Max(beside.Steps[1]) > 0 {
			t.Errorf("%s: alone %+v, and beside another column %+v", name, alone.Rounding, beside.Rounding)
		}
	}
}

func TestEachColumnMayHaveItsOwnResolution(t *testing.T) {
	columns := [][]float64{drawn(200, 1, normal(0, 1, 1)), drawn(200, 2, normal(0, 1, 1)), drawn(200, 3, normal(0, 9, 1))}
	spec := Spec{Kind: Values, Columns: []string{"x", "y", "z"}, Resolution: must(ParseResolution("auto, 0,2"))}
	o := must(Observe(tableOf(columns...), spec))
	if got := []float64{o.Steps[0][0], o.Steps[1][0], o.Steps[2][0]}; !slices.Equal(got, []float64{1, 0, 2}) || o.Resolution.String() != "auto,0,2" {
		t.Errorf("%v gave the steps %v", o.Resolution, got)
	}
	spec.Resolution = must(ParseResolution("0,5"))
	if _, err := Observe(tableOf(columns...), spec); err == nil {
		t.Error("two steps were taken for three columns")
	}
}

func TestZerosBelowAGapAreBelowDetection(t *testing.T) {
	for least, want := range map[float64]float64{0.2: 0.05, 0.6: 0.6} {
		column := slices.Concat(make([]float64, 3), []float64{least}, angles(1, 200, func(v float64) float64 { return least + v/10 }, written("%.1f")))
		o := must(Observe(tableOf(column, angles(2, len(column))), Spec{Kind: Parts, Columns: xy}))
		checkNear(t, "the top of a zero's interval", o.side(0, o.Steps[0][0]).hi, want, 1e-9)
	}
}
