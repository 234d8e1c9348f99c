package margin

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// These take an axis of leaf angles, from flat at 0 to upright at its last edge.

// radians returns an angle on the axis in radians.
func (a *Axis) radians(x float64) float64 { return x / a.Edges[a.Cells()] * math.Pi / 2 }

// Shadows returns the mean area that a unit of leaf in each cell casts across a view from some zenith angle, if leaves
// face all ways alike. Its mean over the leaves is the projection function G (Ross 1981).
func (a *Axis) Shadows(zenith float64) []float64 {
	shadows := make([]float64, a.Cells())
	viewSin, viewCos := math.Sincos(a.radians(zenith))
	for cell := range shadows {
		// The shadow at an azimuth φ is |c + s cos φ|, which changes sign only for steep leaves.
		sin, cos := math.Sincos(a.radians(a.Middle(cell)))
		c, s := viewCos*cos, viewSin*sin
		if shadows[cell] = c; s > c {
			shadows[cell] = 2 / math.Pi * (c*math.Asin(c/s) + math.Sqrt(s*s-c*c))
		}
	}
	return shadows
}

// A LeafType is one of de Wit's (1965) distributions of leaf angles.
type LeafType struct {
	Name string
	// below is its distribution function, in radians.
	below func(t float64) float64
}

// LeafTypes lists them. All but the spherical have the density 2/π (1 + a cos bθ).
var LeafTypes = []LeafType{
	{"planophile", wave(1, 2)},
	{"erectophile", wave(-1, 2)},
	{"plagiophile", wave(-1, 4)},
	{"extremophile", wave(1, 4)},
	{"uniform", wave(0, 1)},
	{"spherical", func(t float64) float64 { return 1 - math.Cos(t) }},
}

func wave(a, b float64) func(float64) float64 {
	return func(t float64) float64 { return 2 / math.Pi * (t + a*math.Sin(b*t)/b) }
}

// leafClasses is the number of equal classes in which types are compared. Finer ones would judge a heap or a ripple.
const leafClasses = 18

// typeClasses holds each type's probability of each class.
var typeClasses = func() (all [][leafClasses]float64) {
	for _, t := range LeafTypes {
		var classes [leafClasses]float64
		for i := range classes {
			classes[i] = t.below(math.Pi/2*float64(i+1)/leafClasses) - t.below(math.Pi/2*float64(i)/leafClasses)
		}
		all = append(all, classes)
	}
	return all
}()

// NearestType returns the index of the leaf type at the least total variation from the law.
func (l *Law) NearestType() (nearest int) {
	var classes [leafClasses]float64
	before := 0.0
	for i := range classes {
		upTo := l.upTo(l.locate(l.Edges[l.Cells()] * float64(i+1) / leafClasses))
		classes[i], before = upTo-before, upTo
	}
	least := math.Inf(1)
	for t := range typeClasses {
		if distance := floats.Distance(classes[:], typeClasses[t][:], 1); distance < least {
			nearest, least = t, distance
		}
	}
	return nearest
}
