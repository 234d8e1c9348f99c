package margin

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// lawOf returns the law with a distribution function, on an axis.
func lawOf(axis *Axis, below func(float64) float64) *Law {
	masses := make([]float64, axis.Cells())
	for cell := range masses {
		masses[cell] = below(axis.Edges[cell+1]) - below(axis.Edges[cell])
	}
	law := &Law{Axis: axis}
	law.Set(masses)
	return law
}

func evenAxis(hi float64, periodic bool, points ...float64) *Axis {
	return NewAxis(Plan{Sample: floats.Span(make([]float64, 3000), 0, hi), Cuts: 100, Hi: hi, Periodic: periodic, Points: points})
}

// pointLaw has all its mass at one of an axis's points.
func pointLaw(axis *Axis, x float64) *Law {
	law, masses := &Law{Axis: axis}, make([]float64, axis.Cells())
	masses[axis.PointCell(x)] = 1
	law.Set(masses)
	return law
}

func TestGHasItsClosedForms(t *testing.T) {
	axis := evenAxis(90, false, 0, 90)
	spherical := lawOf(axis, func(x float64) float64 { return 1 - math.Cos(x*math.Pi/180) })
	for zenith := 0.0; zenith <= 90; zenith += 7.5 {
		sin, cos := math.Sincos(zenith * math.Pi / 180)
		for want, law := range map[float64]*Law{0.5: spherical, cos: pointLaw(axis, 0), 2 / math.Pi * sin: pointLaw(axis, 90)} {
			if got := floats.Dot(law.Masses, axis.Shadows(zenith)); math.Abs(got-want) > 2e-5 {
				t.Errorf("G(%v) is %v, want %v", zenith, got, want)
			}
		}
	}
}

func TestLeafTypesHaveTheirPublishedMeansAndAreNearestToThemselves(t *testing.T) {
	axis := evenAxis(math.Pi/2, false)
	means := map[string]float64{"planophile": 26.76, "erectophile": 63.24, "plagiophile": 45, "extremophile": 45, "uniform": 45, "spherical": 57.30}
	middles := map[string]float64{"plagiophile": 0.818, "extremophile": 0.182, "uniform": 0.5}
	for i, leaf := range LeafTypes {
		law, mean := lawOf(axis, leaf.below), 0.0
		for cell, mass := range law.Masses {
			mean += mass * axis.Middle(cell) * 180 / math.Pi
		}
		if math.Abs(mean-means[leaf.Name]) > 0.01 || law.NearestType() != i {
			t.Errorf("%s has mean %v, and is nearest to type %d", leaf.Name, mean, law.NearestType())
		}
		if want, ok := middles[leaf.Name]; ok && math.Abs(law.Between(math.Pi/8, 3*math.Pi/8)-want) > 0.001 {
			t.Errorf("%s has %v in its middle half", leaf.Name, law.Between(math.Pi/8, 3*math.Pi/8))
		}
	}
}

func TestAnAxisResolvesHillsOfAnyWidthAndWeight(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		narrow := distuv.Normal{Mu: rapid.Float64Range(-50, 50).Draw(t, "place"), Sigma: math.Pow(10, rapid.Float64Range(-3, 1).Draw(t, "width"))}
		var sample []float64
		for _, p := range floats.Span(make([]float64, 2000), 1e-4, 1-1e-4) {
			sample = append(sample, narrow.Quantile(p), distuv.UnitNormal.Quantile(p))
		}
		mark := narrow.Quantile(0.9999)
		axis := NewAxis(Plan{Sample: sample, Cuts: 150, Lo: math.Inf(-1), Hi: math.Inf(1), Marks: []float64{mark}})
		if !slices.IsSorted(axis.Edges) || axis.Cells() > 600 {
			t.Fatalf("there are %d cells, or they are out of order", axis.Cells())
		}
		for _, hill := range []distuv.Normal{narrow, distuv.UnitNormal} {
			law := lawOf(axis, hill.CDF)
			for _, p := range []float64{0.05, 0.5, 0.9} {
				if got := law.Quantile(p); math.Abs(got-hill.Quantile(p)) > 0.03*hill.Sigma {
					t.Errorf("quantile %v of %+v is %v", p, hill, got)
				}
			}
			if got := law.Above(mark); math.Abs(got-hill.Survival(mark)) > 1e-12 {
				t.Errorf("the share above a mark is %v, want %v", got, hill.Survival(mark))
			}
		}
	})
}

func TestAPointMassIsNotAboveItselfButIsInARangeThatEndsThere(t *testing.T) {
	axis := evenAxis(90, false, 0, 45, 90)
	for _, x := range []float64{0, 45, 90} {
		law := pointLaw(axis, x)
		if law.Above(x) != 0 || law.Quantile(0.3) != x || law.Between(min(x, 44), max(x, 46)) != 1 || law.Between(x/2, x) != 1 || law.Between(46, 89) != 0 {
			t.Errorf("a point mass at %v has %v above it, and its quantile at %v", x, law.Above(x), law.Quantile(0.3))
		}
	}
}

func TestTheCircularMedianHasTheLeastMeanDistance(t *testing.T) {
	axis := evenAxis(360, true)
	testenv.Property(t, func(t *rapid.T) {
		masses := make([]float64, axis.Cells())
		for range 3 {
			centre, sd, weight := rapid.Float64Range(0, 360).Draw(t, "centre"), rapid.Float64Range(10, 60).Draw(t, "sd"), rapid.Float64Range(0.1, 1).Draw(t, "weight")
			for cell := range masses {
				masses[cell] += weight * axis.Width(cell) * distuv.Normal{Sigma: sd}.Prob(math.Remainder(axis.Middle(cell)-centre, 360))
			}
		}
		floats.Scale(1/floats.Sum(masses), masses)
		law := &Law{Axis: axis}
		law.Set(masses)
		distance := func(from float64) (mean float64) {
			for cell, mass := range masses {
				mean += mass * math.Abs(math.Remainder(axis.Middle(cell)-from, 360))
			}
			return mean
		}
		median := law.Quantile(0.5)
		for x := 0.0; x < 360; x += 5 {
			if distance(x) < distance(median)-0.05 {
				t.Fatalf("%v is nearer to the rest than the median %v", x, median)
			}
		}
		if share := law.Between(law.Quantile(0.2), median); math.Abs(share-0.3) > 1e-9 {
			t.Errorf("%v lies from the quantile 0.2 to the median", share)
		}
	})
}
