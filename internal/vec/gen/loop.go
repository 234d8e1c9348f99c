package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 4 // float64s in a vector
	vectorBytes = 32

	// How many vectors a main loop works on at once. Interleaving hides latency, and
	// the sixteen registers set the limit.
	wide   = 4
	narrow = 3
)

// labels counts the labels of the current routine.
var labels int

func label(name string) string {
	labels++
	return fmt.Sprintf("%s%d", name, labels)
}

// A group is the rows that one pass of a loop works on.
type group struct {
	row   reg.Register   // the first row's index
	width int            // the number of vectors
	mask  reg.VecVirtual // the lanes in use, for a last partial vector; otherwise nil
}

// rows emits body three times, to cover n rows: in groups of width vectors, then in
// single vectors, then in one masked vector. All three do the same arithmetic, so a
// row's result does not depend on where it falls.
func rows(n reg.Register, width int, body func(group)) {
	row := b.GP64()
	b.XORQ(row, row)
	for _, w := range []int{width, 1} {
		loop, done, last := label("rows"), label("done"), b.GP64()
		b.LEAQ(operand.Mem{Base: n, Disp: -w * lanes}, last)
		b.CMPQ(row, last)
		b.JG(operand.LabelRef(done))
		b.Label(loop)
		body(group{row: row, width: w})
		b.ADDQ(operand.U8(w*lanes), row)
		b.CMPQ(row, last)
		b.JLE(operand.LabelRef(loop))
		b.Label(done)
	}
	end, back, window, mask := label("end"), b.GP64(), b.GP64(), b.YMM()
	b.MOVQ(row, back)
	b.SUBQ(n, back)
	b.JGE(operand.LabelRef(end))
	b.Comment("The last one to three rows.")
	b.LEAQ(table("tailMask", ones, ones, ones, ones, 0, 0, 0, 0), window)
	b.VMOVDQU(operand.Mem{Base: window, Index: back, Scale: 8, Disp: vectorBytes}, mask)
	body(group{row: row, width: 1, mask: mask})
	b.Label(end)
}

// repeat emits a loop that runs body for k from 0 to n-1.
func repeat(n reg.Register, body func(k reg.Register)) {
	loop, done, k := label("each"), label("done"), b.GP64()
	b.XORQ(k, k)
	b.CMPQ(k, n)
	b.JGE(operand.LabelRef(done))
	b.Label(loop)
	body(k)
	b.INCQ(k)
	b.CMPQ(k, n)
	b.JL(operand.LabelRef(loop))
	b.Label(done)
}

// columns runs body on the group's rows of n columns, starting with the one at first. It returns the place of the next.
func (g group) columns(first, stride, n reg.Register, body func(k reg.Register, column operand.Mem)) operand.Mem {
	column := b.GP64()
	b.LEAQ(g.in(first), column)
	repeat(n, func(k reg.Register) {
		body(k, operand.Mem{Base: column})
		b.ADDQ(stride, column)
	})
	return operand.Mem{Base: column}
}

// element is the place of the i'th float64 of a slice.
func element(slice, i reg.Register) operand.Mem {
	return operand.Mem{Base: slice, Index: i, Scale: 8}
}

// in is the place of the group's rows in a slice.
func (g group) in(slice reg.Register) operand.Mem { return element(slice, g.row) }

// vectors holds one register for each vector of a group.
type vectors []reg.VecVirtual

func fresh(width int) vectors {
	v := make(vectors, width)
	for j := range v {
		v[j] = b.YMM()
	}
	return v
}

func zeros(width int) vectors {
	v := fresh(width)
	for _, x := range v {
		b.VXORPD(x, x, x)
	}
	return v
}

// broadcast fills every lane of width vectors with one float64.
func broadcast(width int, from operand.Mem) vectors {
	v := fresh(width)
	b.VBROADCASTSD(from, v[0])
	for _, x := range v[1:] {
		b.VMOVAPD(v[0], x)
	}
	return v
}

// source returns the group's j'th vector at m as an operand. Unused lanes read as 0.
func (g group) source(m operand.Mem, j int) operand.Op {
	if g.mask != nil {
		return g.load(m)[j]
	}
	return m.Offset(j * vectorBytes)
}

func (g group) load(m operand.Mem) vectors {
	v := fresh(g.width)
	for j, x := range v {
		if g.mask != nil {
			b.VMASKMOVPD(m, g.mask, x)
		} else {
			b.VMOVUPD(m.Offset(j*vectorBytes), x)
		}
	}
	return v
}

func (g group) store(v vectors, m operand.Mem) {
	for j, x := range v {
		if g.mask != nil {
			b.VMASKMOVPD(x, g.mask, m)
		} else {
			b.VMOVUPD(x, m.Offset(j*vectorBytes))
		}
	}
}

// An instruction is one of avo's arithmetic emitters.
type instruction func(...operand.Op)

// apply emits v = v op (the rows at m).
func (g group) apply(op instruction, m operand.Mem, v vectors) {
	for j, x := range v {
		op(g.source(m, j), x, x)
	}
}

// apply emits v = v op c.
func (v vectors) apply(op instruction, c operand.Op) {
	for _, x := range v {
		op(c, x, x)
	}
}

// addScaled emits v += coefficient * (the rows at m).
func (g group) addScaled(v vectors, coefficient, m operand.Mem) {
	a := broadcast(1, coefficient)[0]
	for j, x := range v {
		b.VFMADD231PD(g.source(m, j), a, x)
	}
}
