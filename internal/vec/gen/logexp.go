package main

import (
	"fmt"
	"math"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Coefficients from the constant term up, from Chebyshev fits (mpmath's chebyfit).
var (
	// (2 atanh(s)/s - 2)/z in z = s^2, for z up to 0.02944.
	logTerms = []float64{
		0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726,
		0.18182889433757515, 0.15331711346672997, 0.14616576421644387,
	}
	// exp(r) for |r| up to log(2)/2: 1 + r, and a fit to the rest over r^2.
	expTerms = []float64{
		1, 1, 0.5000000000000001, 0.16666666666666669, 0.04166666666662413, 0.008333333333330062,
		0.0013888888917213717, 0.00019841269863053618, 2.4801521295954376e-05,
		2.7557268459997064e-06, 2.7620088445409746e-07, 2.510038549551032e-08,
	}
)

const (
	mantissaBits = 52
	exponentBias = 1023
	ln2Rest      = 2.3190468138462996e-17 // log(2) less its nearest float64
)

func horner(name string, terms []float64, x vectors) vectors {
	term := func(i int) operand.Mem { return number(fmt.Sprint(name, i), terms[i]) }
	p := filled(len(x), term(len(terms)-1))
	for i := len(terms) - 2; i >= 0; i-- {
		for j := range p {
			b.VFMADD213PD(term(i), x[j], p[j])
		}
	}
	return p
}

// replace emits v = with, in the lanes where `test predicate limit` holds.
func replace(v, test vectors, predicate operand.U8, limit, with operand.Op) {
	for j, x := range v {
		hit := b.YMM()
		b.VCMPPD(predicate, limit, test[j], hit)
		b.VBLENDVPD(hit, with, x, x)
	}
}

// exp returns exp(x) for x up to 710, and destroys x. It writes x = n log(2) + r and
// builds 2^n from its bits, which read as 0 for x = -709 and as +Inf for x = 710.
func exp(x vectors) vectors {
	replace(x, x, less, number("expFloor", -708), number("expZero", -709))
	// Adding this rounds to a whole number, and leaves it biased in the low bits.
	rounder := number("expRounder", 0x1.8p52+exponentBias)
	scale := filled(len(x), rounder)
	for j, r := range x {
		n := b.YMM()
		b.VFMADD231PD(number("log2e", math.Log2E), r, scale[j])
		b.VSUBPD(rounder, scale[j], n)
		b.VFNMADD231PD(number("ln2", math.Ln2), n, r)
		b.VFNMADD231PD(number("ln2Rest", ln2Rest), n, r)
	}
	scale.apply(b.VPSLLQ, operand.U8(mantissaBits))
	p := horner("exp", expTerms, x)
	for j := range p {
		b.VMULPD(scale[j], p[j], p[j])
	}
	return p
}

// log returns log(x), and destroys x. With x = 2^k (1+f) and s = f/(2+f), that is
// k log(2) + f - s (f - s^2 P(s^2)), in which the rounding of s hardly counts.
func (g group) log(x vectors) vectors {
	k := fresh(g.width)
	if g.mask != nil { // the unused lanes hold 0, which would count as unusual
		ones := filled(1, number("one", 1))[0]
		b.VBLENDVPD(g.mask, x[0], ones, x[0])
	}
	unusual, done := label("unusual"), label("split")
	jumpUnlessNormal(x, unusual)
	splitNormal(x, k)
	b.JMP(operand.LabelRef(done))
	b.Label(unusual)
	splitAny(x, k)
	b.Label(done)
	f, s, z := x, fresh(g.width), fresh(g.width)
	for j := range f {
		b.VADDPD(number("one", 1), x[j], s[j])
		b.VSUBPD(number("one", 1), x[j], f[j])
		b.VDIVPD(s[j], f[j], s[j])
	}
	for j := range z {
		b.VMULPD(s[j], s[j], z[j])
	}
	p := horner("log", logTerms, z)
	for j := range p {
		b.VFNMADD213PD(f[j], z[j], p[j])
	}
	for j := range p {
		b.VFNMADD213PD(f[j], s[j], p[j])
	}
	for j := range p {
		b.VFMADD231PD(number("ln2", math.Ln2), k[j], p[j])
	}
	return p
}

// jumpUnlessNormal jumps unless every lane is positive, finite and not subnormal.
// Only the high halves of the lanes matter: it moves their least and greatest
// exponent outwards by one, and looks for a sign bit.
func jumpUnlessNormal(x vectors, to string) {
	least, greatest := x[0], x[0]
	for _, v := range x[1:] {
		lo, hi := b.YMM(), b.YMM()
		b.VPMINUD(v, least, lo)
		b.VPMAXUD(v, greatest, hi)
		least, greatest = lo, hi
	}
	step, signs, above := number("smallestNormal", 0x1p-1022), b.YMM(), b.YMM()
	b.VPSUBD(step, least, signs)
	b.VPADDD(step, greatest, above)
	b.VPOR(greatest, signs, signs)
	b.VPOR(above, signs, signs)
	b.VTESTPD(signs, signs)
	b.JNE(operand.LabelRef(to))
}

// splitNormal takes a factor 2^k out of x, leaving it between sqrt(1/2) and sqrt(2).
func splitNormal(x, k vectors) {
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	x.apply(b.VPADDQ, pattern("logCarry", math.Float64bits(1)-rootHalf))
	for j := range k {
		b.VPSRLQ(operand.U8(mantissaBits), x[j], k[j])
	}
	x.apply(b.VANDPD, pattern("mantissa", 1<<mantissaBits-1))
	x.apply(b.VPADDQ, pattern("rootHalf", rootHalf))
	// AVX2 cannot convert 64-bit integers, so make k the low bits of a float64.
	k.apply(b.VORPD, number("twoTo52", 0x1p52))
	k.apply(b.VSUBPD, number("logBias", 0x1p52+exponentBias))
}

// splitAny is splitNormal for any x. Where the log is infinite or NaN, k takes that
// value, and carries it to the result.
func splitAny(x, k vectors) {
	zero, infinity := number("zero", 0), number("infinity", math.Inf(1))
	for j, v := range x {
		tiny, scaled, extra := b.YMM(), b.YMM(), vectors{b.YMM()}
		b.VCMPPD(less, number("smallestNormal", 0x1p-1022), v, tiny)
		b.VANDPD(number("minus52", -52), tiny, extra[0])
		replace(extra, x[j:], equal, zero, number("minusInfinity", math.Inf(-1)))
		replace(extra, x[j:], equal, infinity, infinity)
		replace(extra, x[j:], notGreaterOrEqual, zero, number("nan", math.NaN()))
		b.VMULPD(number("twoTo52", 0x1p52), v, scaled)
		b.VBLENDVPD(tiny, scaled, v, v)
		splitNormal(x[j:j+1], k[j:j+1])
		b.VADDPD(extra[0], k[j], k[j])
	}
}
