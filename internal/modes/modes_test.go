package modes

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

type normal struct{ weight, mean, sd float64 }

// cellsOf tabulates a mixture on n cells of (0, 10).
func cellsOf(n int, parts ...normal) (density, width []float64) {
	for i := range n {
		x, sum := 10*(float64(i)+0.5)/float64(n), 0.0
		for _, c := range parts {
			z := math.Remainder(x-c.mean, 10) / c.sd
			sum += c.weight * math.Exp(-z*z/2) / c.sd / math.Sqrt(2*math.Pi)
		}
		density = append(density, sum)
	}
	return density, slices.Repeat([]float64{10 / float64(n)}, n)
}

func TestLine(t *testing.T) {
	for name, c := range map[string]struct {
		parts    []normal
		periodic bool
		want     []float64
	}{
		"two apart":              {[]normal{{0.5, 3, 0.4}, {0.5, 7, 0.4}}, false, []float64{3, 7}},
		"a small bump is lost":   {[]normal{{0.997, 3, 0.4}, {0.003, 7, 0.2}}, false, []float64{3}},
		"a tall spike is lost":   {[]normal{{0.996, 5, 1.4}, {0.004, 8.505, 0.005}}, false, []float64{5}},
		"one across the wrap":    {[]normal{{1, 0.1, 0.5}}, true, []float64{0.1}},
		"both ends without wrap": {[]normal{{1, 0, 0.5}}, false, []float64{0, 10}},
	} {
		density, width := cellsOf(1000, c.parts...)
		var got []float64
		for _, b := range Line(density, width, c.periodic, 0.005) {
			got = append(got, (float64(b.Peak)+0.5)/100)
		}
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 0.011 }) {
			t.Errorf("%s: modes at %v, want %v", name, got, c.want)
		}
	}
}

func TestBasinsCoverTheCells(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		density := rapid.SliceOfN(rapid.Float64Range(0, 1), 1, 60).Draw(t, "density")
		n := len(density)
		bumps := Line(density, slices.Repeat([]float64{1}, n), rapid.Bool().Draw(t, "periodic"), rapid.Float64Range(0, 2).Draw(t, "least"))
		for cell := range n {
			holders := 0
			for _, b := range bumps {
				if !b.Holds(b.Peak, n) {
					t.Fatalf("peak %d is outside its basin", b.Peak)
				}
				if b.Holds(cell, n) {
					holders++
				}
			}
			if holders != 1 {
				t.Fatalf("cell %d is in %d basins", cell, holders)
			}
		}
	})
}

func TestVertexOfUnevenPoints(t *testing.T) {
	x := [3]float64{1, 2.5, 3}
	var y [3]float64
	for i := range x {
		y[i] = -(x[i] - 2.2) * (x[i] - 2.2)
	}
	if got := Vertex(x, y); math.Abs(got-2.2) > 1e-12 {
		t.Errorf("vertex at %v, want 2.2", got)
	}
	if got := Vertex(x, [3]float64{math.Inf(-1), 0, -1}); got != 2.5 {
		t.Errorf("vertex beside an empty cell at %v, want the middle point", got)
	}
}

func surfaceOf(f func(x []float64) float64) Surface {
	return func(dst []float64, points [][]float64) {
		for i, x := range points {
			dst[i] = f(x)
		}
	}
}

func TestClimbFollowsANarrowRidge(t *testing.T) {
	x := []float64{0.3, 0.2, 0}
	height := Climb(surfaceOf(func(x []float64) float64 {
		along, across := x[0]+x[1]-2, (x[0]-x[1])/0.01
		return -(along*along + across*across + (x[2]+1)*(x[2]+1)) / 2
	}), x)
	if height < -1e-4 || math.Abs(x[0]-1) > 0.01 || math.Abs(x[2]+1) > 0.01 {
		t.Errorf("stopped at %v, height %v", x, height)
	}
}

func TestClimbNeverEndsLowerOrOffTheSurface(t *testing.T) {
	for _, beyond := range []float64{math.Inf(-1), math.NaN()} {
		height := func(x []float64) float64 {
			if x[0] > 1 {
				return beyond
			}
			return -((x[0]-2)*(x[0]-2) + x[1]*x[1])
		}
		for _, start := range [][]float64{{-3, 1}, {0.9, 0}, {1, 1}} {
			x := slices.Clone(start)
			if got := Climb(surfaceOf(height), x); got != height(x) || !(got >= height(start)) {
				t.Errorf("from %v beside %v: stopped at %v, height %v", start, beyond, x, got)
			}
		}
	}
}

func TestClimbStaysOnANarrowBump(t *testing.T) {
	x := []float64{0.004}
	Climb(surfaceOf(func(x []float64) float64 {
		return math.Log(math.Exp(-x[0]*x[0]/2e-4) + 2*math.Exp(-(x[0]+1)*(x[0]+1)/0.02))
	}), x)
	if math.Abs(x[0]) > 1e-3 {
		t.Errorf("stopped at %v, want 0", x)
	}
}

func TestPruneMergesShallowAndSmallPeaks(t *testing.T) {
	centres := [][]float64{{0, 0}, {2.15, 0}, {0, 8}, {8, 8}}
	weights := []float64{0.3, 0.3, 0.398, 0.002}
	f := surfaceOf(func(x []float64) float64 {
		sum := 0.0
		for k, c := range centres {
			sum += weights[k] * math.Exp(-((x[0]-c[0])*(x[0]-c[0])+(x[1]-c[1])*(x[1]-c[1]))/2)
		}
		return math.Log(sum)
	})
	var peaks []Peak
	for k, c := range centres {
		p := Peak{At: slices.Clone(c), Mass: weights[k]}
		p.Height = Climb(f, p.At)
		if i := Find(f, peaks, p); i >= 0 {
			t.Fatalf("peak %d is taken for peak %d", k, i)
		}
		peaks = append(peaks, p)
	}
	kept, owner := Prune(f, peaks, 0.005)
	if !slices.Equal(owner, []int{0, 0, 1, 1}) || math.Abs(kept[0].Mass-0.6) > 1e-12 || kept[1].At[0] > 0.01 {
		t.Errorf("kept %v with owners %v", kept, owner)
	}
}

func TestConfirmJoinsOnlyTheBumpsThatACloudExplains(t *testing.T) {
	density := []float64{1, 9, 7, 8, 0.1, 3, 1}
	bumps := Line(density, slices.Repeat([]float64{1 / 29.1}, len(density)), false, 1e-3)
	// A cloud beats the first two bumps by 4 nats, and loses to all three by 2.
	kept, _ := Confirm(bumps, density, func(_ Bump, n int) float64 { return map[int]float64{1: -1, 2: 4, 3: -2}[n] })
	if len(bumps) != 3 || len(kept) != 2 || kept[0].Peak != 1 || kept[0].Plain < 0.99 || kept[0].Credence != 1 || kept[1].Credence != Logistic(2-peakCost) {
		t.Errorf("%+v became %+v", bumps, kept)
	}
	if flat := UnlessFlat(kept, 0); flat != nil {
		t.Errorf("%+v stand, though they predict no better than a uniform density", flat)
	}
}
