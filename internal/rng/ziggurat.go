package rng

import "math"

const (
	layers = 256
	// Where the tail starts when 256 layers of equal area cover each density.
	normalTail = 3.6541528853610088
	expTail    = 7.69711747013104972
)

// A ziggurat covers a decreasing density with layers of equal area (Marsaglia and
// Tsang's method). Layer i spans 0 to x[i] and y[i] to y[i+1]; layer 0 includes the tail.
//
// Package math/rand/v2 has ziggurats too, but makes a draw from 32 bits where these use 52
// or more, and its exponential is 0 once in 2^32 draws, which Exp must never be.
// These are also 1.3 times as quick, on the same generator (BenchmarkAgainstMathRand).
type ziggurat struct{ x, y [layers + 1]float64 }

var (
	normalLayers = newZiggurat(normalTail, math.Sqrt(math.Pi/2)*math.Erfc(normalTail/math.Sqrt2),
		func(x float64) float64 { return math.Exp(-x * x / 2) },
		func(y float64) float64 { return math.Sqrt(-2 * math.Log(y)) })
	expLayers = newZiggurat(expTail, math.Exp(-expTail),
		func(x float64) float64 { return math.Exp(-x) },
		func(y float64) float64 { return -math.Log(y) })
)

func newZiggurat(tail, tailArea float64, density, inverse func(float64) float64) (z ziggurat) {
	z.x[1], z.y[1] = tail, density(tail)
	area := tail*z.y[1] + tailArea
	z.x[0] = area / z.y[1]
	for i := 2; i < layers; i++ {
		z.y[i] = z.y[i-1] + area/z.x[i-1]
		z.x[i] = inverse(z.y[i])
	}
	z.y[layers] = 1
	return z
}

// height maps a uniform draw to a height within layer i.
func (z *ziggurat) height(i uint64, u float64) float64 {
	return z.y[i] + u*(z.y[i+1]-z.y[i])
}

// Normal returns a standard normal draw.
func (r *Rand) Normal() float64 {
	z := &normalLayers
	for {
		u := r.Uint64()
		i := u % layers
		x := float64(int64(u)>>10|1) * 0x1p-53 * z.x[i]
		if math.Abs(x) < z.x[i+1] {
			return x
		}
		if i == 0 {
			return math.Copysign(r.normalBeyondTail(), x)
		}
		if z.height(i, r.Float64()) < math.Exp(-x*x/2) {
			return x
		}
	}
}

func (r *Rand) normalBeyondTail() float64 {
	for {
		if x := r.Exp() / normalTail; 2*r.Exp() > x*x {
			return normalTail + x
		}
	}
}

// Exp returns a positive exponential draw of rate 1.
func (r *Rand) Exp() float64 {
	z := &expLayers
	for {
		u := r.Uint64()
		i := u % layers
		x := unit(u) * z.x[i]
		if x < z.x[i+1] {
			return x
		}
		if i == 0 {
			return expTail - math.Log(r.Float64())
		}
		if z.height(i, r.Float64()) < math.Exp(-x) {
			return x
		}
	}
}
