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

func subtract() {
	routine("subtract", "(dst, coef, data []float64, stride int)", func() {
		dst, coef, cols, data, stride := base("dst"), base("coef"), length("coef"), base("data"), strideBytes()
		rows(length("dst"), wide, func(g group) {
			v := g.load(g.in(dst))
			g.columns(data, stride, cols, func(k reg.Register, column operand.Mem) {
				subtractScaled(element(coef, k), g.load(column), v)
			})
			g.store(v, g.in(dst))
		})
	})
}

// dots takes four columns at a time, which share each load of x and the final additions across lanes.
func dots() {
	routine("dots", "(dst, x, data []float64, stride int)", func() {
		dst, x, n, column, stride := base("dst"), base("x"), length("x"), base("data"), strideBytes()
		fours, rest := length("dst"), length("dst")
		b.SHRQ(operand.U8(2), fours)
		b.ANDQ(operand.U8(lanes-1), rest)
		repeat(fours, func(reg.Register) {
			const width = 2
			var columns [lanes]reg.Register
			var sums [lanes]vectors
			for k := range lanes {
				columns[k], sums[k] = b.GP64(), zeros(width)
				b.MOVQ(column, columns[k])
				b.ADDQ(stride, column)
			}
			rows(n, width, func(g group) {
				for j, v := range g.load(g.in(x)) {
					for k := range lanes {
						b.VFMADD231PD(g.source(g.in(columns[k]), j), v, sums[k][j])
					}
				}
			})
			for _, s := range sums {
				b.VADDPD(s[1], s[0], s[0])
			}
			first, second, low, high := sums[0][0], sums[2][0], b.YMM(), b.YMM()
			b.VHADDPD(sums[1][0], first, first)
			b.VHADDPD(sums[3][0], second, second)
			b.VPERM2F128(operand.U8(0x20), second, first, low)
			b.VPERM2F128(operand.U8(0x31), second, first, high)
			b.VADDPD(high, low, low)
			b.VMOVUPD(low, operand.Mem{Base: dst})
			b.ADDQ(operand.U8(vectorBytes), dst)
		})
		repeat(rest, func(k reg.Register) {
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
		rows(length("dst"), narrow, func(g group) {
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

// quadratic takes two rows of the triangle at a time, which share each load of the data.
func quadratic() {
	routine("quadratic", "(dst []float64, c, scale float64, shift, lower, data []float64, stride int)", func() {
		shift, dim, data, stride := base("shift"), length("shift"), base("data"), strideBytes()
		rows(length("dst"), narrow, func(g group) {
			squares, upper, i := zeros(g.width), base("lower"), length("shift")
			pairs, done := label("pairs"), label("done")
			b.ANDQ(operand.U8(1), i)
			b.JE(operand.LabelRef(pairs))
			b.Comment("With an odd number of rows, the first is taken alone.")
			z := broadcast(g.width, operand.Mem{Base: shift})
			subtractScaled(operand.Mem{Base: upper}, g.load(g.in(data)), z)
			addSquares(squares, z)
			b.ADDQ(operand.U8(8), upper)

			b.Label(pairs)
			b.CMPQ(i, dim)
			b.JGE(operand.LabelRef(done))
			y, z := broadcast(g.width, element(shift, i)), broadcast(g.width, element(shift, i).Offset(8))
			b.INCQ(i)
			lower := b.GP64()
			b.LEAQ(element(upper, i), lower)
			last := g.columns(data, stride, i, func(k reg.Register, column operand.Mem) {
				x := g.load(column)
				subtractScaled(element(upper, k), x, y)
				subtractScaled(element(lower, k), x, z)
			})
			subtractScaled(element(lower, i), g.load(last), z)
			addSquares(squares, y)
			addSquares(squares, z)
			b.INCQ(i)
			b.LEAQ(element(lower, i), upper)
			b.JMP(operand.LabelRef(pairs))

			b.Label(done)
			c, scale := broadcast(1, scalar("c"))[0], broadcast(1, scalar("scale"))[0]
			for _, v := range squares {
				b.VFMADD213PD(c, scale, v)
			}
			g.store(squares, g.in(base("dst")))
		})
	})
}

// subtractScaled emits v -= coefficient * x.
func subtractScaled(coefficient operand.Mem, x, v vectors) {
	a := broadcast(1, coefficient)[0]
	for j := range v {
		b.VFNMADD231PD(x[j], a, v[j])
	}
}

func addSquares(sums, x vectors) {
	for j, v := range x {
		b.VFMADD231PD(v, v, sums[j])
	}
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
