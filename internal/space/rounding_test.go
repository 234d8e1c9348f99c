package space

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func tableOf(columns ...[]float64) *table.Table {
	t := &table.Table{Name: "in.csv", Numbers: columns, NumberNames: []string{"x", "y", "z", "w"}[:len(columns)]}
	for i := range columns[0] {
		t.Row = append(t.Row, int32(i+1))
	}
	return t
}

// angles returns n uniform angles in degrees, each passed through the given stages.
func angles(seed uint64, n int, stages ...func(float64) float64) []float64 {
	r := rand.New(rand.NewPCG(seed, 1))
	column := make([]float64, n)
	for i := range column {
		column[i] = 90 * r.Float64()
		for _, stage := range stages {
			column[i] = stage(column[i])
		}
	}
	return column
}

func roundTo(step float64) func(float64) float64 {
	return func(v float64) float64 { return math.Round(v/step) * step }
}

func times(factor float64) func(float64) float64 {
	return func(v float64) float64 { return v * factor }
}

func written(format string) func(float64) float64 {
	return func(v float64) float64 { return must(strconv.ParseFloat(fmt.Sprintf(format, v), 64)) }
}

func single(v float64) float64 { return float64(float32(v)) }

func sizes(r Rounding) []float64 {
	var all []float64
	for _, s := range r.Steps {
		all = append(all, s.Size)
	}
	return all
}

func TestAutoFindsTheStep(t *testing.T) {
	type stages = []func(float64) float64
	for name, c := range map[string]struct {
		kind   Kind
		unit   Unit
		stages stages
		want   float64
	}{
		"whole":            {Angles, Degrees, stages{roundTo(1)}, 1},
		"two":              {Angles, Degrees, stages{roundTo(2)}, 2},
		"five":             {Angles, Degrees, stages{roundTo(5)}, 5},
		"tenth":            {Angles, Degrees, stages{roundTo(0.1)}, 0.1},
		"quarter":          {Angles, Degrees, stages{roundTo(0.25)}, 0.25},
		"single":           {Angles, Degrees, stages{roundTo(0.1), single}, 0.1},
		"compass":          {Circular, Degrees, stages{times(4), roundTo(22.5)}, 22.5},
		"radians":          {Angles, Radians, stages{roundTo(1), times(degree)}, degree},
		"radians, 4 dec.":  {Angles, Radians, stages{roundTo(1), times(degree), written("%.4f")}, degree},
		"radians, 4 sig.":  {Angles, Radians, stages{roundTo(1), times(degree), written("%.4g")}, degree},
		"radians, single":  {Angles, Radians, stages{roundTo(5), times(degree), single}, 5 * degree},
		"radians, decimal": {Angles, Radians, stages{times(degree), roundTo(0.01)}, 0.01},
		"inches":           {Parts, "", stages{roundTo(0.1), times(2.54)}, 0.254},
		"thousands":        {Parts, "", stages{roundTo(0.1), times(1000)}, 100},
		"tiny":             {Parts, "", stages{roundTo(0.1), times(1e-12)}, 1e-13},
		"huge":             {Parts, "", stages{roundTo(0.1), times(1e15)}, 1e14},
		"irrational":       {Parts, "", stages{roundTo(0.1), times(math.E)}, math.E / 10},
		"thirds, 6 dec.":   {Parts, "", stages{roundTo(1), times(1.0 / 3), written("%.6f")}, 1.0 / 3},
	} {
		for seed := range uint64(20) {
			n := []int{40, 2000}[seed%2]
			columns := [][]float64{angles(seed, n, c.stages...)}
			if c.kind == Parts {
				columns = append(columns, angles(99, n))
			}
			o := must(Observe(tableOf(columns...), Spec{Kind: c.kind, Columns: xy[:len(columns)], Unit: c.unit}))
			if got := sizes(o.Rounding[0]); len(got) != 1 || math.Abs(got[0]/c.want-1) > 1e-6 || o.Rounding[0].Steps[0].Rows != n {
				t.Errorf("%s, %d rows, seed %d: got %+v, want %v", name, n, seed, o.Rounding[0], c.want)
			}
		}
	}
}

func TestAutoInventsNoLattice(t *testing.T) {
	for seed := range uint64(300) {
		n := 2 + int(seed%30)
		for _, digits := range []string{"%.0f", "%.2f", "%v"} {
			o := must(Observe(tableOf(append(angles(seed, n, written(digits)), 1, 2)), Spec{Kind: Angles, Columns: x, Unit: Degrees}))
			if limit := map[string]float64{"%.0f": 1, "%.2f": 0.1, "%v": 1e-6}[digits]; slices.Max(append(sizes(o.Rounding[0]), 0)) > limit {
				t.Errorf("%s, seed %d: found %v", digits, seed, sizes(o.Rounding[0]))
			}
		}
	}
	for _, column := range [][]float64{{30, 60}, {15, 45, 75}, {10, 20, 40, 80}, {0, 90}, slices.Repeat([]float64{0, 45, 90}, 50)} {
		if got := sizes(must(Observe(tableOf(column), Spec{Kind: Angles, Columns: x})).Rounding[0]); !slices.Equal(got, []float64{1}) {
			t.Errorf("%v: found %v", column, got)
		}
	}
}

func TestMidpointsOfClassesTileTheRange(t *testing.T) {
	o := must(Observe(tableOf(angles(1, 500, func(v float64) float64 { return 10*math.Floor(v/10) + 5 })), Spec{Kind: Angles, Columns: x}))
	if slices.Min(o.Steps[0]) != 10 || slices.Min(o.Values[0]) != 5 || !o.Touches(5, 10) || !o.Touches(85, 10) {
		t.Errorf("got %+v", o.Rounding)
	}
}

func TestMixedPrecision(t *testing.T) {
	for name, c := range map[string]struct{ column, want []float64 }{
		"two":         {slices.Concat(angles(1, 300, roundTo(1)), angles(2, 2000, roundTo(0.001))), []float64{1, 0.001}},
		"three":       {slices.Concat(angles(1, 900, roundTo(5)), angles(2, 500, roundTo(1)), angles(3, 500, roundTo(0.01))), []float64{5, 1, 0.01}},
		"with exact":  {slices.Concat(angles(1, 50, roundTo(1)), angles(2, 500)), []float64{1}},
		"mild excess": {slices.Concat(angles(1, 300, roundTo(5)), angles(2, 2000, roundTo(1))), []float64{5, 1}},
		"one heap":    {slices.Concat(slices.Repeat([]float64{45, 0}, 2000), angles(2, 1000, roundTo(1))), []float64{1}},
	} {
		o := must(Observe(tableOf(c.column), Spec{Kind: Angles, Columns: x}))
		if got := sizes(o.Rounding[0]); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFineStepsAreExactAwayFromTheBoundary(t *testing.T) {
	column := append([]float64{0, 0.5, 0.51, 89.5, 90}, angles(1, 500, roundTo(0.01))...)
	for _, resolution := range []Resolution{{}, {Fixed: true, Step: 0.01}} {
		o := must(Observe(tableOf(column), Spec{Kind: Angles, Columns: x, Resolution: resolution}))
		if got := o.Steps[0][:5]; !slices.Equal(got, []float64{0.01, 0.01, 0, 0.01, 0.01}) || o.Boundary != 2 {
			t.Errorf("%v: steps %v, %d on the boundary", resolution, got, o.Boundary)
		}
	}
}

func TestSinesOfWholeDegreesKeepTheirIntervals(t *testing.T) {
	sine := func(v float64) float64 { return math.Sin(v * degree) }
	for _, format := range []string{"%v", "%.6f", "%.4f"} {
		column := append([]float64{0, written(format)(sine(30))}, angles(1, 2000, roundTo(1), sine, written(format))...)
		o := must(Observe(tableOf(column, angles(2, len(column))), Spec{Kind: Directions, Columns: xy}))
		checkNear(t, format+", zero", o.side(0, o.Steps[0][0]).hi, sine(0.5), 1e-4)
		checkNear(t, format+", 30 degrees", o.Steps[0][1], sine(30.5)-sine(29.5), 2e-4)
		if o.Rounding[1].Levels != nil {
			t.Errorf("%s: the lattice was found in the wrong column", format)
		}
	}
}

func TestZeroAmongFineValuesIsBelowTheSmallest(t *testing.T) {
	column := append([]float64{0, 2}, angles(1, 200, func(v float64) float64 { return v + 2 }, written("%.6f"))...)
	o := must(Observe(tableOf(column, angles(2, len(column))), Spec{Kind: Parts, Columns: xy}))
	checkNear(t, "the top of the zero's interval", o.side(0, o.Steps[0][0]).hi, 2, 1e-6)
}

func TestCountsFindTheSameStepsAsRows(t *testing.T) {
	o := must(observe("x,n 15,40 30,90 45,70 60,20", Spec{Kind: Angles, Columns: x, Count: "n"}))
	if got := sizes(o.Rounding[0]); !slices.Equal(got, []float64{15}) {
		t.Errorf("got %v", got)
	}
}

func TestRoundingOfRealData(t *testing.T) {
	for _, c := range []struct {
		file     string
		spec     Spec
		steps    []float64
		boundary int
	}{
		{"leaf_falster.csv", Spec{Kind: Angles, Columns: []string{"angle_deg"}}, []float64{1}, 203},
		{"leaf_chianucci.csv", Spec{Kind: Angles, Columns: []string{"angle_deg"}}, []float64{1, 0.001}, 221},
		{"geonet_dips.csv", Spec{Kind: Directions, Columns: []string{"Tpl", "Npl", "Ppl"}}, []float64{1}, 120},
		{"gemas_texture.csv", Spec{Kind: Parts, Columns: []string{"sand", "silt", "clay"}, Group: "country"}, []float64{0.1}, 1},
	} {
		o := must(Observe(must(table.ReadFile(t.Context(), testenv.Shared(t, "data/"+c.file), "", c.spec.Request(), table.Options{})), c.spec))
		if got := sizes(o.Rounding[0]); !slices.Equal(got, c.steps) || o.Boundary != c.boundary || o.Validate() != nil {
			t.Errorf("%s: steps %v, %d rows on the boundary, %v", c.file, got, o.Boundary, o.Validate())
		}
	}
}
