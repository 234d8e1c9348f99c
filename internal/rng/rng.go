// Package rng draws the sampler's random numbers. The Gamma and Beta draws have
// log-scale forms, because the shapes that a Dirichlet process asks for are small
// enough to make most plain draws underflow.
package rng

import "math/bits"

// Rand is a xoshiro256++ generator. It is a plain value: a copy continues the same
// stream. The zero value must be seeded before use. It is not safe for concurrent use.
type Rand struct{ S [4]uint64 }

// New returns the generator for a seed and a path of stream numbers, such as a
// chain and then a block of rows. Different paths give independent streams.
func New(seed uint64, stream ...uint64) *Rand {
	r := new(Rand)
	r.seed(seed, stream...)
	return r
}

// Seed resets r to the state of New(seed, stream).
func (r *Rand) Seed(seed, stream uint64) { r.seed(seed, stream) }

func (r *Rand) seed(seed uint64, stream ...uint64) {
	const golden = 0x9e3779b97f4a7c15
	key := mix(seed + golden)
	for _, s := range stream {
		key = mix((key ^ s) + golden)
	}
	// mix is a bijection, so at most one of the four words is zero.
	for i := range r.S {
		key += golden
		r.S[i] = mix(key)
	}
}

// mix is the output function of SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	a, b, c, d := r.S[0], r.S[1], r.S[2], r.S[3]
	r.S = [4]uint64{a ^ b ^ d, a ^ b ^ c, a ^ c ^ b<<17, bits.RotateLeft64(b^d, 45)}
	return bits.RotateLeft64(a+d, 23) + a
}

// unit maps random bits to the midpoints of 2^52 equal cells of (0, 1).
func unit(u uint64) float64 { return float64(int64(u>>11|1)) * 0x1p-53 }

// Float64 returns a uniform draw from the open interval (0, 1).
func (r *Rand) Float64() float64 { return unit(r.Uint64()) }

// Accept makes a Metropolis decision. A ratio that is not a number rejects.
func (r *Rand) Accept(logRatio float64) bool { return logRatio >= 0 || -r.Exp() < logRatio }

// Fill sets dst to the next len(dst) values of Float64.
func (r *Rand) Fill(dst []float64) {
	// Uint64's step, on a state that stays in registers.
	a, b, c, d := r.S[0], r.S[1], r.S[2], r.S[3]
	for i := range dst {
		dst[i] = unit(bits.RotateLeft64(a+d, 23) + a)
		c, d = c^a, d^b
		a, b, c, d = a^d, b^c, c^b<<17, bits.RotateLeft64(d, 45)
	}
	r.S = [4]uint64{a, b, c, d}
}

// IntN returns a uniform draw from 0 to n-1. n must be positive.
func (r *Rand) IntN(n int) int {
	bound := uint64(n)
	for {
		// Multiply and reject, after Lemire: the division is almost never reached.
		hi, lo := bits.Mul64(r.Uint64(), bound)
		if lo >= bound || lo >= -bound%bound {
			return int(hi)
		}
	}
}
