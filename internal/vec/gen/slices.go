package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mapping emits a routine that fills dst. value is given the places of the group's
// rows in the named slices.
func mapping(name, signature string, width int, inputs []string, value func(g group, in []operand.Mem) vectors) {
	routine(name, signature, func() {
		dst := base("dst")
		var slices []reg.Register
		for _, input := range inputs {
			slices = append(slices, base(input))
		}
		rows(length("dst"), width, func(g group) {
			var in []operand.Mem
			for _, s := range slices {
				in = append(in, g.in(s))
			}
			g.store(value(g, in), g.in(dst))
		})
	})
}

// binary is the value first op second.
func binary(op instruction) func(group, []operand.Mem) vectors {
	return func(g group, in []operand.Mem) vectors {
		v := g.load(in[0])
		g.apply(op, in[1], v)
		return v
	}
}

func elementwise() {
	mapping("log", "(dst, x []float64)", narrow, []string{"x"}, func(g group, in []operand.Mem) vectors {
		return g.log(g.load(in[0]))
	})
	mapping("exp", "(dst, x []float64)", wide, []string{"x"}, func(g group, in []operand.Mem) vectors {
		x := g.load(in[0])
		replace(x, x, greater, number("expCeiling", 709), number("expInfinite", 710))
		return exp(x)
	})
	mapping("expDiff", "(dst, x, shift []float64)", wide, []string{"x", "shift"}, func(g group, in []operand.Mem) vectors {
		x := binary(b.VSUBPD)(g, in)
		limit := filled(1, number("expDiffCap", 700))[0]
		for _, v := range x {
			b.VMINPD(v, limit, v) // in this order a NaN survives
		}
		return exp(x)
	})
	mapping("max", "(dst, x []float64)", wide, []string{"x", "dst"}, binary(b.VMAXPD))
	mapping("fill", "(dst []float64, c float64)", wide, nil, func(g group, _ []operand.Mem) vectors {
		return broadcast(g.width, scalar("c"))
	})
	mapping("axpy", "(dst []float64, a float64, x []float64)", wide, []string{"dst", "x"}, func(g group, in []operand.Mem) vectors {
		v := g.load(in[0])
		g.addScaled(v, scalar("a"), in[1])
		return v
	})
	mapping("mul", "(dst, x, y []float64)", wide, []string{"x", "y"}, binary(b.VMULPD))
	mapping("div", "(dst, x, y []float64)", wide, []string{"x", "y"}, binary(b.VDIVPD))
}

// sum returns, in a low lane, the total of what add puts into its accumulators over n rows.
func sum(n reg.Register, width, accumulators int, add func(g group, sums vectors)) reg.Register {
	sums := zeros(accumulators)
	rows(n, width, func(g group) { add(g, sums[:min(g.width, accumulators)]) })
	for half := accumulators / 2; half > 0; half /= 2 {
		for j := range half {
			b.VADDPD(sums[half+j], sums[j], sums[j])
		}
	}
	total, high := sums[0].AsX(), b.XMM()
	b.VEXTRACTF128(operand.U8(1), sums[0], high)
	b.VADDPD(high, total, total)
	b.VUNPCKHPD(total, total, high)
	b.VADDSD(high, total, total)
	return total
}

func dot(n, x, y reg.Register) reg.Register {
	return sum(n, wide, wide, func(g group, sums vectors) {
		for j, v := range g.load(g.in(x)) {
			b.VFMADD231PD(g.source(g.in(y), j), v, sums[j])
		}
	})
}

// reduction emits a routine that returns the low lane of body's register.
func reduction(name, parameters string, body func() reg.Register) {
	routine(name, parameters+" float64", func() {
		result, err := b.ReturnIndex(0).Resolve()
		if err != nil {
			panic(err)
		}
		b.VMOVSD(body(), result.Addr)
	})
}

func reductions() {
	reduction("sum", "(x []float64)", func() reg.Register {
		x := base("x")
		return sum(length("x"), wide, wide, func(g group, sums vectors) { g.apply(b.VADDPD, g.in(x), sums) })
	})
	reduction("dot", "(x, y []float64)", func() reg.Register { return dot(length("x"), base("x"), base("y")) })
	reduction("dotLog", "(w, x []float64)", func() reg.Register {
		w, x := base("w"), base("x")
		return sum(length("w"), runVectors, 1, func(g group, sums vectors) {
			if g.width == 1 {
				g.addLogs(sums[0], g.in(w), g.in(x))
				return
			}
			apart, done := label("apart"), label("done")
			logs := group{width: 1}.log(g.product(g.in(w), g.in(x), apart))
			b.VADDPD(logs[0], sums[0], sums[0])
			b.JMP(operand.LabelRef(done))
			b.Label(apart)
			for j := 0; j < g.width; j += narrow {
				group{width: narrow}.addLogs(sums[0], g.in(w).Offset(j*vectorBytes), g.in(x).Offset(j*vectorBytes))
			}
			b.Label(done)
		})
	})
}

// addLogs emits sum += w log(x).
func (g group) addLogs(sum reg.VecVirtual, w, x operand.Mem) {
	logs := g.log(g.load(x))
	for j, weight := range g.load(w) {
		counts := b.YMM()
		b.VCMPPD(notEqual, number("zero", 0), weight, counts)
		b.VANDPD(counts, logs[j], logs[j])
		b.VFMADD231PD(weight, logs[j], sum)
	}
}

// The terms of runVectors vectors share one log, if each has weight 1 and lies between 2⁻⁶⁴ and 2⁶⁴.
const runVectors, tame, tameBits = 2 * narrow, (exponentBias - 64) << mantissaBits, mantissaBits + 7

// product returns that of the group's vectors at x, or jumps if they cannot share a log.
func (g group) product(w, x operand.Mem, otherwise string) vectors {
	jumpIfAny := func(v vectors, bits operand.Mem) {
		for _, other := range v[1:] {
			b.VPOR(other, v[0], v[0])
		}
		b.VPTEST(bits, v[0])
		b.JNE(operand.LabelRef(otherwise))
	}
	odd := g.load(w)
	odd.apply(b.VXORPD, number("one", 1))
	jumpIfAny(odd, pattern("allOnes", ones))
	factors, beyond := g.load(x), fresh(g.width)
	for j, v := range factors {
		b.VPSUBQ(pattern("tame", tame), v, beyond[j])
	}
	jumpIfAny(beyond, pattern("wild", ones-(1<<tameBits-1)))
	for ; len(factors) > 1; factors = append(factors[2:], factors[0]) {
		b.VMULPD(factors[1], factors[0], factors[0])
	}
	return factors
}
