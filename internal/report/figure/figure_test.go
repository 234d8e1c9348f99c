package figure

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

// An even spread, once rounded, must give a level histogram: no comb, and no step at the ends.
func TestBinsFollowTheLattice(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		c := column{step: rapid.SampledFrom([]float64{0.5, 1, 2, 5, 10}).Draw(t, "step"), periodic: rapid.Bool().Draw(t, "periodic"), ceiling: 90}
		if c.origin = rapid.SampledFrom([]float64{0, c.step / 2}).Draw(t, "origin"); c.periodic {
			c.ceiling = 360
		}
		c.Axis = chart.Axis{Hi: c.ceiling, Scale: chart.Degrees}
		h := c.bins(rapid.Float64Range(1, 1e6).Draw(t, "n"), rapid.IntRange(10, 72).Draw(t, "most"))
		for _, x := range midpoints(c.Axis, 3600) {
			x = c.origin + c.step*math.Round((x-c.origin)/c.step)
			if c.periodic {
				x = math.Mod(x, 360)
			}
			h.add(x, 1)
		}
		for _, density := range h.densities() {
			if math.Abs(density*c.ceiling-1) > 0.25 || !c.periodic && math.Abs(density*c.ceiling-1) > 1e-9 {
				t.Fatalf("edges %v have counts %v", h.edges, h.counts)
			}
		}
	})
}

func fitted(t *testing.T, opt stickbreak.Options, numbers map[string][]float64) *Fit {
	t.Helper()
	opt.Chains, opt.Warmup, opt.Draws = 1, new(30), 30
	result, err := stickbreak.Fit(context.Background(), stickbreak.Columns(numbers, nil), opt)
	if err != nil {
		t.Fatal(err)
	}
	f, err := New("", opaque.Get(result), Options{})
	if err == nil {
		_, err = f.recipe(Density)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// The curve and the bars share a measure, whatever the space.
func TestCurveMatchesBars(t *testing.T) {
	r, numbers := rng.New(1), map[string][]float64{}
	for range 600 {
		numbers["a"], numbers["b"] = append(numbers["a"], math.Round(2*r.Gamma(20))), append(numbers["b"], 2*r.Gamma(9))
		numbers["n"] = append(numbers["n"], float64(1+r.IntN(2)))
	}
	for kind, columns := range map[stickbreak.Kind][]string{
		stickbreak.Angles: {"a"}, stickbreak.Axial: {"a"}, stickbreak.Values: {"a"}, stickbreak.Parts: {"a", "b"}, stickbreak.Directions: {"a", "b"},
	} {
		f := fitted(t, stickbreak.Options{Kind: kind, Columns: columns, Count: "n"}, numbers)
		profiles, err := f.profiles([]int{posterior.Pooled}, nil, 20)
		if err != nil {
			t.Fatal(err)
		}
		p := profiles[0]
		curve, distance := p.data.emptied(), 0.0
		for i, x := range p.x[1:] {
			curve.add(x, p.mean[i+1]*(x-p.x[i]))
		}
		for i, mass := range curve.counts {
			distance += math.Abs(mass-p.data.counts[i]/float64(f.obs.Total())) / 2
		}
		if distance > 0.1 || math.Abs(curve.total-1) > 0.02 {
			t.Errorf("%s: the curve has mass %v, and differs from the bars by %v", kind, curve.total, distance)
		}
		if len(columns) == 1 && p.column.step != 1 {
			t.Errorf("%s: whole numbers have the step %v", kind, p.column.step)
		}
	}
}

func TestSampleHeedsCounts(t *testing.T) {
	f := fitted(t, stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Count: "n"},
		map[string][]float64{"x": {1.1, 2.7, 4.2, 8.9}, "n": {2, 4, 2, 2}})
	for n, want := range map[int][]int32{5: {0, 1, 1, 2, 3}, 99: {0, 0, 1, 1, 1, 1, 2, 2, 3, 3}} {
		if got := f.sample(posterior.Pooled, n); !slices.Equal(got, want) {
			t.Errorf("a sample of %d is %v, want %v", n, got, want)
		}
	}
}

func TestRanksShareTies(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
	for _, shares := range rankShares([][]float64{{3, 4, 3}, {3, 3, 4}}) {
		if !slices.EqualFunc(shares, slices.Repeat([]float64{1}, rankBins), near) {
			t.Errorf("chains that agree have the shares %v", shares)
		}
	}
	want := slices.Concat(slices.Repeat([]float64{2}, rankBins/2), make([]float64, rankBins/2))
	if low := rankShares([][]float64{{1, 2}, {5, 5}})[0]; !slices.EqualFunc(low, want, near) {
		t.Errorf("the lower chain has the shares %v", low)
	}
}

// The middle of a ring is no place for its number.
func TestClusterNumbersLieOnTheirOwnDots(t *testing.T) {
	c := cloud{fit: &Fit{partition: &posterior.Partition{Clusters: make([]posterior.Cluster, 2)}}}
	middle, radii := scene.At(200, 200), []float64{150, 12}
	var dots []scene.Point
	for i := range 200 {
		sin, cos := math.Sincos(float64(i))
		dots, c.rows = append(dots, middle.Plus(radii[i%2]*sin, radii[i%2]*cos)), append(c.rows, int32(i))
		c.fit.partition.Labels = append(c.fit.partition.Labels, int32(1+i%2))
	}
	s := &scene.Scene{Width: 400, Height: 400}
	c.number(s, scene.Box{W: 400, H: 400}, dots)
	var svg bytes.Buffer
	var drawn struct {
		Texts []struct {
			X      float64 `xml:"x,attr"`
			Y      float64 `xml:"y,attr"`
			Number int     `xml:",chardata"`
		} `xml:"text"`
	}
	if err := errors.Join(s.WriteSVG(&svg), xml.Unmarshal(svg.Bytes(), &drawn)); err != nil || len(drawn.Texts) != 2 {
		t.Fatalf("the numbers are %v, error %v", drawn.Texts, err)
	}
	for _, text := range drawn.Texts {
		// A text's y is that of its baseline, a little below its middle.
		if radius := math.Hypot(text.X-middle.X, text.Y-middle.Y); math.Abs(radius-radii[text.Number-1]) > 4 {
			t.Errorf("number %d lies %.0f from the middle, and its dots %.0f", text.Number, radius, radii[text.Number-1])
		}
	}
}

func TestCautionsSuitTheFigure(t *testing.T) {
	f := fitted(t, stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}}, map[string][]float64{"x": {1.1, 2.7, 4.2, 8.9}})
	for _, c := range []struct {
		verdicts       run.Diagnostics
		density, check int
	}{{run.Diagnostics{}, 1, 1}, {run.Diagnostics{Density: true}, 1, 0}, {run.Diagnostics{Density: true, Clusters: true}, 0, 0}} {
		f.fit.Diagnostics = func() run.Diagnostics { return c.verdicts }
		for kind, want := range map[Kind]int{Density: c.density, Check: c.check} {
			if figure, err := f.Figure(kind); err != nil || len(figure.Cautions) != want {
				t.Errorf("%s under %+v: want %d cautions; got %+v, error %v", kind, c.verdicts, want, figure, err)
			}
		}
	}
}
