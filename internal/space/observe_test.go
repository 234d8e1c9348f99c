package space

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/vec"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// read reads a table whose rows are separated by spaces.
func read(text string, req table.Request) *table.Table {
	return must(table.Read(strings.NewReader(strings.ReplaceAll(text, " ", "\n")), "in.csv", req, table.Options{}))
}

func observe(text string, spec Spec) (*Observations, error) {
	return Observe(read(text, spec.Request()), spec)
}

// mustRefuse fails unless a table is refused with every fragment of want, which | separates.
func mustRefuse(t *testing.T, text string, spec Spec, want string) {
	t.Helper()
	_, err := observe(text, spec)
	if _, ok := errors.AsType[*input.Error](err); !ok {
		t.Errorf("%.60q: got %v, want a *input.Error", text, err)
		return
	}
	if strings.Contains(err.Error(), " --") {
		t.Errorf("%q names a flag", err)
	}
	for fragment := range strings.SplitSeq(want, "|") {
		if !strings.Contains(input.AsFlags(err.Error()), fragment) {
			t.Errorf("%q lacks %q", err, fragment)
		}
	}
}

var (
	x     = []string{"x"}
	xy    = []string{"x", "y"}
	exact = Resolution{Fixed: true}
)

func TestStraysAreNotedAndLeftOutOfTheScale(t *testing.T) {
	clean := "x" + strings.Repeat(" 1 2 3 4 5", 20)
	for _, c := range []struct {
		extra              string
		without            bool
		centre, lo         float64
		notes, leftOutside int
	}{
		{"", true, 3, 1, 0, 0},
		{" -9731", true, 3, 1, 1, 1},
		{" -9731", false, -9431.0 / 101, 1, 1, 1},
		{strings.Repeat(" -9731", 10), true, 3, -9731, 1, 0}, // too many for a picture to leave out
	} {
		o := must(observe(clean+c.extra, Spec{Kind: Values, Columns: x, WithoutStrays: c.without}))
		lo, hi, beyond := o.Range(0)
		if math.Abs(o.Centre[0]-c.centre) > 1e-9 || lo != c.lo || hi != 5 || int(beyond) != c.leftOutside || len(o.Notes) != c.notes {
			t.Errorf("%+v: centre %v, range %v to %v with %d beyond, notes %q", c, o.Centre, lo, hi, beyond, o.Notes)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		text string
		spec Spec
		want string // fragments, separated by |
	}{
		{"x 10 91", Spec{Kind: Angles, Columns: x}, `in.csv|row 2|"x"|91|--axial|--circular`},
		{"x 10 -1", Spec{Kind: Angles, Columns: x}, "row 2|-1|1 of the 2 rows|--values"},
		{"x 1 1.6", Spec{Kind: Angles, Columns: x, Unit: Radians}, "row 2|1.6|π/2"},
		{"x 1 6.2832", Spec{Kind: Circular, Columns: x}, "--unit"},
		{"x 10 0", Spec{Kind: Angles, Columns: x, Resolution: exact}, "row 2|boundary|--resolution auto"},
		{"x 1 1.5707963267948966", Spec{Kind: Angles, Columns: x, Unit: Radians, Resolution: exact}, "row 2|boundary"},
		{"x 10 20", Spec{Kind: Angles, Columns: x, Resolution: Resolution{Fixed: true, Step: 100}}, "--resolution 100"},
		{"x,y 1,2 3,-1", Spec{Kind: Parts, Columns: xy}, `row 2|"y"|negative`},
		{"x,y 1,2 0,0", Spec{Kind: Directions, Columns: xy}, "row 2|is 0"},
		{"x,y 1,2 0.2,0.1", Spec{Kind: Parts, Columns: xy, Resolution: Resolution{Fixed: true, Step: 1}}, "row 2|smaller --resolution"},
		{"x,y 1,2 2,4 0.3,0.6", Spec{Kind: Parts, Columns: xy}, "same ratios"},
		{"x,y 1,5 2,5", Spec{Kind: Values, Columns: xy}, `"y"|constant`},
		{"x,y 1,5 1,5", Spec{Kind: Values, Columns: xy}, "2 rows are identical"},
		{"x 0 180 -180", Spec{Kind: Axial, Columns: x}, "identical"},
		{"x 45.00001 45.00002", Spec{Kind: Angles, Columns: x}, "too closely|--values"},
		{"x 359.99999 0.00001", Spec{Kind: Circular, Columns: x}, "too closely|--values"},
		{"x 1 1e200", Spec{Kind: Values, Columns: x}, "row 2|finite"},
		{"x 1 2 9.97e36 3 4 9.97e36 9.97e36", Spec{Kind: Values, Columns: x}, `row 3|"x"|9.97e+36|--na`},
		{"x,y,z 10,20,70 30,30,40 5,90,5 1,2,97 50,25,25", Spec{Kind: Values, Columns: []string{"x", "y", "z"}}, `"z"|function of x, y|--parts`},
		{"x 1 NA", Spec{Kind: Values, Columns: x}, "single row"},
		{"x", Spec{Kind: Values, Columns: x}, "no rows"},
		{"x 1 2", Spec{Kind: Values, Columns: []string{"x", "X"}}, "twice"},
		{"x,y 1,1 2,1.5", Spec{Kind: Values, Columns: x, Count: "y"}, "row 2|1.5|whole"},
		{"x,y 1,1 2,-1", Spec{Kind: Values, Columns: x, Count: "y"}, "row 2|-1"},
		{"x,y 1,1 2,1e13", Spec{Kind: Values, Columns: x, Count: "y"}, "limit"},
		{"x,y 1,2", Spec{Kind: Circular, Columns: xy}, "one column"},
		{"x 1", Spec{Kind: Parts, Columns: x}, "two columns"},
		{"x,y 1,2", Spec{Kind: Angles, Columns: xy, Geometry: Circle}, "--kernel"},
		{"x 1", Spec{Kind: Values, Columns: slices.Repeat(x, maxColumns+1)}, "limit"},
	} {
		mustRefuse(t, c.text, c.spec, c.want)
	}
}

func TestParseResolution(t *testing.T) {
	for _, text := range []string{"auto", "0", "0.25"} {
		if got := must(ParseResolution(text)).String(); got != text {
			t.Errorf("%s came back as %s", text, got)
		}
	}
	for _, text := range []string{"-1", "NaN", "Inf", "fine"} {
		if _, err := ParseResolution(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

const annotated = "x,n,g,id,class 1,3,a,p,u 9,0,b,q,v 5,1,c,NA,NA 7,1,,r,u"

var annotatedSpec = Spec{Kind: Values, Columns: x, Count: "n", Group: "g", ID: "id", Labels: "class"}

func TestCountsGroupsAndLabels(t *testing.T) {
	o := must(observe(annotated, annotatedSpec))
	got := []any{o.Values, o.Row, o.Count, o.Group, o.Groups, o.IDs, o.Labels, o.LabelNames, o.Skipped, o.ZeroCounts, o.Total(), o.Steps == nil}
	want := []any{
		[][]float64{{1, 5}}, []int32{1, 3}, []int64{3, 1}, []int32{0, 1}, []string{"a", "c"},
		[]string{"p", "NA"}, []int32{0, -1}, []string{"u"}, 1, 1, int64(4), true,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	checkNear(t, "centre", o.Centre[0], 2, 1e-15)
	checkNear(t, "scale", o.Scale[0], math.Sqrt(3), 1e-15)
}

func TestPeriodicValuesAreReduced(t *testing.T) {
	o := must(observe("x 10.1 370.1 -349.9 360 0 -0.0", Spec{Kind: Circular, Columns: x, Unit: Degrees}))
	if !slices.Equal(o.Values[0], []float64{10.1, 10.1, 10.1, 0, 0, 0}) || o.Wrapped != 3 {
		t.Errorf("got %+v", o)
	}
	o = must(observe("x 0 3.1416 0.0175 0.5236 1.0472 2.0071", Spec{Kind: Axial, Columns: x, Unit: Radians}))
	if o.Values[0][1] != 0 || o.Wrapped != 1 {
		t.Errorf("π did not become 0: %+v", o)
	}
}

func TestNewRows(t *testing.T) {
	fit := must(observe("x,g 10,a 21,b 33,a", Spec{Kind: Angles, Columns: x, Group: "g"}))
	before := fit.Rounding[0].Steps[0]
	newRows := func(text string, rows NewRows) *Observations {
		return must(fit.ObserveNew(read(text, fit.RequestNew(NewRows{})), rows))
	}
	o := newRows("g,x b,1 z,2.5 a,90", NewRows{})
	if !slices.Equal(o.Steps[0], []float64{1, 0, 1}) || !slices.Equal(o.Group, []int32{1, -1, 0}) || o.GroupName(1) != "z" || o.GroupName(0) != "b" {
		t.Errorf("got %+v", o)
	}
	if o = newRows("x 0", NewRows{Exact: true}); o.Steps != nil || o.Group != nil || o.Unit != Degrees {
		t.Errorf("got %+v", o)
	}
	if _, err := fit.ObserveNew(read("x,g 95,a", fit.RequestNew(NewRows{})), NewRows{}); err == nil {
		t.Error("95 degrees was accepted")
	}
	if fit.Rounding[0].Steps[0] != before {
		t.Error("new rows changed the fit")
	}
}

func TestFingerprint(t *testing.T) {
	const text = "x,y,g 10,11,a 21,21,b"
	base := must(observe(text, Spec{Kind: Angles, Columns: x})).Fingerprint()
	for _, c := range []struct {
		spec Spec
		same bool
	}{
		{Spec{Kind: Angles, Columns: x, Geometry: Circle, Group: "g", Resolution: Resolution{Fixed: true, Step: 1}}, true},
		{Spec{Kind: Angles, Columns: x, Resolution: exact}, false},
		{Spec{Kind: Angles, Columns: x, Count: "y"}, false},
		{Spec{Kind: Angles, Columns: []string{"y"}}, false},
		{Spec{Kind: Axial, Columns: x, Unit: Degrees}, false},
	} {
		if same := must(observe(text, c.spec)).Fingerprint() == base; same != c.same {
			t.Errorf("%+v: same is %v", c.spec, same)
		}
	}
}

func TestValidateRefusesDamage(t *testing.T) {
	for name, damage := range map[string]func(*Observations){
		"kind":     func(o *Observations) { o.Kind = "other" },
		"geometry": func(o *Observations) { o.Geometry = Orthant },
		"scale":    func(o *Observations) { o.Scale[0] = 0 },
		"length":   func(o *Observations) { o.IDs = o.IDs[:1] },
		"value":    func(o *Observations) { o.Values[0][0] = math.NaN() },
		"step":     func(o *Observations) { o.Steps = [][]float64{{1, -1}} },
		"rounding": func(o *Observations) { o.Rounding[0].Steps = []Step{{}} },
		"count":    func(o *Observations) { o.Count[0] = 0 },
		"group":    func(o *Observations) { o.Group[0] = 2 },
		"label":    func(o *Observations) { o.Labels[0] = 1 },
	} {
		o := must(observe(annotated, annotatedSpec))
		if err := o.Validate(); err != nil {
			t.Fatal(err)
		}
		if damage(o); o.Validate() == nil {
			t.Errorf("a damaged %s was accepted", name)
		}
	}
}

// Whatever Observe accepts must be valid, and have finite coordinates and weights.
func FuzzObserve(f *testing.F) {
	for kind := range uint8(8) {
		f.Add(kind, 0.0, 1.0, 90.0, 0.25, 1e-300, 45.0)
		f.Add(kind, 1e-320, 1.5, 0.0, 1.5707963267948963, math.Pi/2, 0.0)
		f.Add(kind, 1e150, -3e149, 360.0, -1e-17, 5.0, 7.0)
	}
	specs := []Spec{
		{Kind: Angles, Columns: x, Unit: Radians}, {Kind: Angles, Columns: xy, Unit: Degrees}, {Kind: Parts, Columns: xy},
		{Kind: Directions, Columns: xy, Resolution: Resolution{Fixed: true, Step: 0.5}}, {Kind: Circular, Columns: x, Unit: Degrees},
		{Kind: Axial, Columns: x, Unit: Radians}, {Kind: Values, Columns: xy}, {Kind: Directions, Columns: xy},
	}
	f.Fuzz(func(t *testing.T, kind uint8, a, b, c, d, e, g float64) {
		spec := specs[int(kind)%len(specs)]
		o, err := Observe(tableOf([][]float64{{a, b, c, d, e, g}, {b, g, a, c, d, b}}[:len(spec.Columns)]...), spec)
		if err != nil {
			return
		}
		if err := o.Validate(); err != nil {
			t.Fatal(err)
		}
		value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
		for i := range o.Len() {
			o.At(value, step, i)
			if points, logWeights := o.Rule(value, step); !vec.Within(slices.Concat(append(points, logWeights)...), -1e300, 1e300) {
				t.Fatalf("%v ± %v gives a node that is not finite", value, step)
			}
		}
	})
}
