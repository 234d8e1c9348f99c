package simulate

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/input"
)

func must(t *testing.T) func(*Mixture, error) *Mixture {
	return func(m *Mixture, err error) *Mixture {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
}

// onGrid returns the density at the midpoints of cells that cover 0 to end.
func onGrid(m *Mixture, cells int, end float64) (x, density []float64) {
	points := make([][]float64, cells)
	for i := range points {
		x = append(x, (float64(i)+0.5)*end/float64(cells))
		points[i] = x[i:]
	}
	return x, m.Density(points)
}

func TestExamplesHaveTheirTrueModes(t *testing.T) {
	for name, want := range map[string][]float64{
		"4.1": {0.1985, 0.7911, 1.2965}, "4.2": {0.267, 0.7865, 1.1671}, "4.3": {0.2971, 1.0948}, "4.5": {0.1965},
	} {
		x, density := onGrid(must(t)(Example(name)), 8000, math.Pi/2)
		var got []float64
		for i := 1; i < len(x)-1; i++ {
			if density[i] > density[i-1] && density[i] > density[i+1] {
				got = append(got, x[i])
			}
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 6e-4 }) {
			t.Errorf("example %s has modes %v, want %v", name, got, want)
		}
	}
	m := must(t)(Example("4.4"))
	for _, at := range [][]float64{{0.363, 0.794}, {1.135, 0.408}, {1.155, 1.140}} {
		const h = 0.004
		d := m.Density([][]float64{at, {at[0] + h, at[1]}, {at[0] - h, at[1]}, {at[0], at[1] + h}, {at[0], at[1] - h}})
		if d[0] <= slices.Max(d[1:]) {
			t.Errorf("example 4.4 has no mode at %v", at)
		}
	}
}

func TestDrawsFollowTheDensity(t *testing.T) {
	type span struct {
		*Mixture
		end float64
	}
	cases := map[string]span{
		"axial": {must(t)(Parse([]byte(`{"kind": "axial", "columns": ["a"], "unit": "deg",
			"components": [{"location": 175, "kappa": 8}, {"location": 60, "kappa": 20}],
			"groups": [{"name": "x", "share": 3, "weights": [1, 0]}, {"name": "y"}]}`))), 180},
		"values": {must(t)(Parse([]byte(`{"kind": "values", "columns": ["v"], "components": [{"mean": [50], "cov": [[36]]}]}`))), 100},
	}
	for _, name := range []string{"4.1", "4.2", "4.3", "4.5"} {
		cases[name] = span{must(t)(Example(name)), math.Pi / 2}
	}
	const n, cells = 20000, 2000
	for name, c := range cases {
		values := slices.Sorted(slices.Values(c.Draw(n, 1).Values[0]))
		_, density := onGrid(c.Mixture, cells, c.end)
		var mass, distance float64
		for i, d := range density {
			mass += d * c.end / cells
			below, _ := slices.BinarySearch(values, float64(i+1)*c.end/cells)
			distance = max(distance, math.Abs(mass-float64(below)/n))
		}
		// The Kolmogorov-Smirnov bound at a level of 0.001.
		if math.Abs(mass-1) > 1e-4 || distance > 1.95/math.Sqrt(n) {
			t.Errorf("%s: the density integrates to %v, and the draws stray by %v", name, mass, distance)
		}
	}
}

func TestGroupsHaveTheirSharesAndWeights(t *testing.T) {
	m := must(t)(Parse([]byte(`{"kind": "parts", "columns": ["a", "b", "c"],
		"components": [{"alpha": [20, 10, 10], "beta": [1, 1, 1]}, {"alpha": [1, 1, 8], "beta": [1, 1, 1]}],
		"groups": [{"name": "x", "share": 3, "weights": [1, 0]}, {"name": "y", "weights": [1, 4]}]}`)))
	s := m.Draw(4000, 2)
	if first := slices.Index(s.Group, 1); first != 3000 || slices.Contains(s.Label[:first], 2) {
		t.Fatalf("the first group has %d rows, or uses a component of weight 0", first)
	}
	if mean := stat.Mean(s.Values[0][:3000], nil); math.Abs(mean-0.5) > 0.01 {
		t.Errorf("the first part has mean %v in the first group, want 0.5", mean)
	}
	if mean := stat.Mean(s.Values[2][3000:], nil); math.Abs(mean-0.69) > 0.03 {
		t.Errorf("the third part has mean %v in the second group, want 0.69", mean)
	}
	if !reflect.DeepEqual(s, m.Draw(4000, 2)) || reflect.DeepEqual(s, m.Draw(4000, 3)) {
		t.Error("the seed does not determine the rows")
	}
}

func TestParseNamesTheFault(t *testing.T) {
	const values, normal = `{"kind": "values", "columns": ["v"], `, `"components": [{"mean": [0], "cov": [[1]]}]`
	for document, want := range map[string]string{
		`[`:                                                      "not valid JSON",
		values + normal + `} {}`:                                 "something follows",
		values + `"compnents": []}`:                              `unknown field "compnents"`,
		`{"kind": "shapes"}`:                                     `"kind" must be`,
		`{"kind": "axial", "columns": ["a"]}`:                    `need a "unit"`,
		`{"kind": "parts", "columns": ["a"]}`:                    "at least two columns",
		`{"kind": "values", "columns": ["label"]}`:               "must differ",
		values + `"rows": -1}`:                                   `"rows" must be`,
		values + `"kernel": "von-mises"}`:                        "cannot fit",
		values + `"components": []}`:                             "at least one entry",
		values + `"components": [{"mean": [0]}]}`:                `component 1: the gaussian kernel takes ["cov" "mean"]`,
		values + `"components": [{"mean": [0], "cov": [[-1]]}]}`: "component 1: ",
		values + `"components": [{"mean": [0], "cov": [[1]], "weight": 0}]}`: "one must be positive",
		values + normal + `, "groups": [{"name": "a"}, {"name": "a"}]}`:      `group 2 needs a "name"`,
		values + normal + `, "groups": [{"name": "a", "weights": []}]}`:      `needs 1 "weights"`,
		values + normal + `, "groups": [{"name": "a", "share": -1}]}`:        `"share" cannot be negative`,
	} {
		_, err := Parse([]byte(document))
		if _, input := errors.AsType[*input.Error](err); !input || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an input error with %q", document, err, want)
		}
	}
}
