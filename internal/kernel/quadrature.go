package kernel

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/stickbreak/stickbreak/internal/special"
)

type rule struct{ x, w []float64 }

func legendre(n int) rule {
	r := rule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.x, r.w, 0, 1)
	return r
}

var shortRule, longRule = legendre(3), legendre(6)

// A bump is an unnormalised density on the circle that falls away evenly on both
// sides of 0. It is given the sine and cosine of half the angle, which keep their
// precision near the mode.
type bump interface {
	logHeight(halfSin, halfCos float64) float64
}

// An arcIntegral is the integral of a bump over an arc, as exp(logScale) × mass, and
// likewise the integral of the bump times 1 − cos δ.
type arcIntegral struct{ logScale, mass, versine float64 }

func (t arcIntegral) log() float64 { return t.logScale + math.Log(t.mass) }

// integrateArc integrates a bump whose width is about sd from lo to hi, to a
// relative error near 1e-10 however narrow it is and however far out the arc lies.
func integrateArc[B bump](b B, sd, lo, hi float64) arcIntegral {
	start := wrap(lo)
	end := start + min(hi-lo, 2*math.Pi)
	// By symmetry each stretch between multiples of π is a stretch of [0, π].
	pieces := [4][2]float64{
		{-min(end, 0), -start},
		{max(start, 0), min(end, math.Pi)},
		{2*math.Pi - min(end, 2*math.Pi), 2*math.Pi - max(start, math.Pi)},
		{0, end - 2*math.Pi},
	}
	nearest := math.Pi
	for _, p := range pieces {
		if p[0] < p[1] {
			nearest = min(nearest, p[0])
		}
	}
	t := arcIntegral{logScale: b.logHeight(math.Sincos(nearest / 2))}
	if !(sd > 1e-12) || math.IsInf(t.logScale, 0) || math.IsNaN(t.logScale) {
		return arcIntegral{logScale: math.Inf(-1), mass: 1}
	}
	for _, p := range pieces {
		addPiece(&t, b, sd, p[0], p[1])
	}
	return t
}

// addPiece walks down the bump in panels that widen as it fades.
func addPiece[B bump](t *arcIntegral, b B, sd, lo, hi float64) {
	first := max(min(sd, 3*sd*sd/math.Abs(lo), 0.5), 1e-14)
	r := &longRule
	if (hi-lo)*max(1, lo/sd) < 0.2*min(sd, 0.5) {
		r = &shortRule
	}
	for at := lo; at < hi; {
		width := min(max(first, (at-lo)/3), 0.5, hi-at)
		highest := 0.0
		for i, x := range r.x {
			sin, cos := math.Sincos((at + x*width) / 2)
			height := special.Exp(b.logHeight(sin, cos) - t.logScale)
			highest = max(highest, height)
			t.mass += r.w[i] * width * height
			t.versine += r.w[i] * width * height * 2 * sin * sin
		}
		if !(highest > 1e-11) || width == hi-at {
			return
		}
		at += width
	}
}
