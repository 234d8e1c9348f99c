package chart

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func area(outline [][2]float64) float64 {
	sum := 0.0
	for i, p := range outline[1:] {
		sum += outline[i][0]*p[1] - p[0]*outline[i][1]
	}
	return math.Abs(sum) / 2
}

// The densest share p of a round normal distribution is a disc of area -2π σ² log(1-p).
func TestContoursEncloseTheirShare(t *testing.T) {
	const n, sigma = 100, 0.1
	for centre, part := range map[float64]float64{0.5: 1, 0: 0.25} {
		field, sizes := Field{N: n}, []float64{}
		for i := range n * n {
			r := math.Hypot((float64(i/n)+0.5)/n-centre, (float64(i%n)+0.5)/n-centre)
			field.Values, sizes = append(field.Values, math.Exp(-r*r/(2*sigma*sigma))), append(sizes, 1)
		}
		for _, share := range []float64{0.5, 0.95} {
			outlines, want := field.Contours(field.Level(sizes, share)), -2*math.Pi*sigma*sigma*math.Log(1-share)*part
			if len(outlines) != 1 || math.Abs(area(outlines[0])/want-1) > 0.04 {
				t.Errorf("centre %v, share %v: %d outlines, the first of area %v; want one of %v", centre, share, len(outlines), area(outlines[0]), want)
			}
		}
	}
}

// By the even-odd rule, the outlines hold just the midpoints that reach the level.
func TestContoursSeparateCells(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 6).Draw(t, "n")
		field := Field{n, rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 3, 4}), n*n, n*n).Draw(t, "values")}
		outlines := field.Contours(2)
		for i, value := range field.Values {
			x, y, inside := (float64(i/n)+0.5)/float64(n), (float64(i%n)+0.501)/float64(n), false
			for _, outline := range outlines {
				for j, b := range outline[1:] {
					if a := outline[j]; (a[1] > y) != (b[1] > y) && x < a[0]+(y-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
						inside = !inside
					}
				}
			}
			if inside != (value > 2) {
				t.Fatalf("cell %d of value %v: inside is %v", i, value, inside)
			}
		}
	})
}

func TestTicksSayWhereTheyAre(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		a := Axis{Scale: rapid.SampledFrom([]Scale{Linear, Degrees, Decades}).Draw(t, "scale")}
		span := math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "span"))
		a.Lo = span * rapid.Float64Range(-1000, 1000).Draw(t, "lo")
		if a.Scale == Decades {
			span, a.Lo = rapid.Float64Range(0.02, 15).Draw(t, "decades"), rapid.Float64Range(-20, -1).Draw(t, "first")
		}
		a.Hi = a.Lo + span
		ticks := a.Ticks(rapid.Float64Range(200, 700).Draw(t, "length"), rapid.Bool().Draw(t, "horizontal"))
		if len(ticks) < 2 {
			t.Fatalf("%+v has the ticks %v", a, ticks)
		}
		for i, tick := range ticks {
			value, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
			if a.Scale == Decades {
				value = math.Log10(value)
			}
			if err != nil || !(math.Abs(value-tick.Value) < 1e-6*span) || i > 0 && tick.Value <= ticks[i-1].Value {
				t.Fatalf("%+v has the ticks %v", a, ticks)
			}
		}
	})
}
