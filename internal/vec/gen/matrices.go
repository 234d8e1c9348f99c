package main

import (
	"math"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// combine adds to v the n columns from first on, each times its coefficient.
func (g group) combine(v vectors, coefficients, n, first, stride reg.Register) {
	g.columns(first, stride, n, func(k reg.Register, column operand.Mem) {
		g.addScaled(v, element(coefficients, k), column)
	})
}

func affine() {
	routine("affine", "(dst []float64, c float64, coef, data []float64, stride int)", func() {
		dst, coef, cols, data, stride := base("dst"), base("coef"), length("coef"), base("data"), strideBytes()
		rows(length("dst"), wide, func(g group) {
			v := broadcast(g.width, scalar("c"))
			g.combine(v, coef, cols, data, stride)
			g.store(v, g.in(dst))
		})
	})
}

func dots() {
	routine("dots", "(dst, x, data []float64, stride int)", func() {
		dst, x, n, column, stride := base("dst"), base("x"), length("x"), base("data"), strideBytes()
		repeat(length("dst"), func(k reg.Register) {
			b.VMOVSD(dot(n, x, column), element(dst, k))
			b.ADDQ(stride, column)
		})
	})
}

func logLinear() {
	const signature = "(dst []float64, c float64, power []float64, total float64, rate, data []float64, stride int)"
	routine("logLinear", signature, func() {
		dst, data, stride := base("dst"), base("data"), strideBytes()
		power, powers, rate, rates := base("power"), length("power"), base("rate"), length("rate")
		second := length("power") // becomes the address of column D
		b.IMULQ(stride, second)
		b.ADDQ(data, second)
		rows(length("dst"), logWide, func(g group) {
			inner := zeros(g.width)
			g.combine(inner, rate, rates, second, stride)
			logs := g.log(inner)
			v := broadcast(g.width, scalar("c"))
			g.combine(v, power, powers, data, stride)
			total := broadcast(1, scalar("total"))[0]
			for j := range v {
				b.VFNMADD231PD(logs[j], total, v[j])
			}
			g.store(v, g.in(dst))
		})
	})
}

func quadratic() {
	routine("quadratic", "(dst []float64, c, scale float64, shift, lower, data []float64, stride int)", func() {
		dst, shift, dim, data, stride := base("dst"), base("shift"), length("shift"), base("data"), strideBytes()
		rows(length("dst"), wide, func(g group) {
			squares, lower := zeros(g.width), base("lower")
			repeat(dim, func(i reg.Register) {
				z, entries := broadcast(g.width, element(shift, i)), b.GP64()
				z.apply(b.VXORPD, pattern("sign", 1<<63))
				b.LEAQ(operand.Mem{Base: i, Disp: 1}, entries)
				g.combine(z, lower, entries, data, stride)
				b.LEAQ(element(lower, entries), lower)
				for j := range z {
					b.VFMADD231PD(z[j], z[j], squares[j])
				}
			})
			c, scale := broadcast(1, scalar("c"))[0], broadcast(1, scalar("scale"))[0]
			for _, v := range squares {
				b.VFMADD213PD(c, scale, v)
			}
			g.store(squares, g.in(dst))
		})
	})
}

func softmax() {
	routine("softmax", "(top, data []float64, stride, cols int)", func() {
		top, data, stride, cols := base("top"), base("data"), strideBytes(), integer("cols")
		rows(length("top"), wide, func(g group) {
			shift := filled(g.width, number("minusInfinity", math.Inf(-1)))
			g.columns(data, stride, cols, func(_ reg.Register, column operand.Mem) {
				for j, x := range g.load(column) {
					b.VMAXPD(shift[j], x, shift[j]) // in this order a NaN is passed over
				}
			})
			g.store(shift, g.in(top))
			shift.apply(b.VMAXPD, number("lowest", -math.MaxFloat64))
			g.columns(data, stride, cols, func(_ reg.Register, column operand.Mem) {
				x := g.load(column)
				for j := range x {
					b.VSUBPD(shift[j], x[j], x[j])
				}
				g.store(exp(x), column)
			})
		})
	})
}

// choose counts the running sums that do not exceed the target, so nothing branches
// on the data. The last column is left out, which keeps any label in range.
func choose() {
	routine("choose", "(labels []int32, total, u, data []float64, stride, cols int)", func() {
		out, total, u, data, stride := base("labels"), base("total"), base("u"), base("data"), strideBytes()
		cols, allButLast := integer("cols"), integer("cols")
		b.DECQ(allButLast)
		rows(length("labels"), wide, func(g group) {
			all := zeros(g.width)
			g.columns(data, stride, cols, func(_ reg.Register, column operand.Mem) { g.apply(b.VADDPD, column, all) })
			target := g.load(g.in(u))
			g.store(all, g.in(total))
			// Keep the target below the total even if it rounds up. One less than the
			// bits of a total of 0 is a NaN, which gives label 0.
			for j := range target {
				b.VMULPD(all[j], target[j], target[j])
				b.VPADDQ(pattern("allOnes", ones), all[j], all[j])
				b.VMINPD(all[j], target[j], target[j])
			}
			running, count := zeros(g.width), zeros(g.width)
			g.columns(data, stride, allButLast, func(_ reg.Register, column operand.Mem) {
				g.apply(b.VADDPD, column, running)
				for j := range count {
					passed := b.YMM()
					b.VCMPPD(lessOrEqual, target[j], running[j], passed)
					b.VPSUBQ(passed, count[j], count[j])
				}
			})
			g.storeInt32(count, operand.Mem{Base: out, Index: g.row, Scale: 4})
		})
	})
}

// storeInt32 stores the low halves of v's lanes, and destroys v.
func (g group) storeInt32(v vectors, m operand.Mem) {
	lowHalves := filled(1, table("lowHalves", 2<<32, 6<<32|4, 0, 0))[0]
	for j, x := range v {
		b.VPERMD(x, lowHalves, x)
		if g.mask == nil {
			b.VMOVDQU(x.AsX(), m.Offset(j*vectorBytes/2))
			continue
		}
		mask := b.YMM()
		b.VPERMD(g.mask, lowHalves, mask)
		b.VPMASKMOVD(x.AsX(), mask.AsX(), m)
	}
}
