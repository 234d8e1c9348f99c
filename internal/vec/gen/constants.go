package main

import (
	"math"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const ones = math.MaxUint64

// Predicates of VCMPPD. Only notEqual and notGreaterOrEqual hold for NaN.
const (
	equal             = operand.U8(0x00)
	notEqual          = operand.U8(0x04)
	less              = operand.U8(0x11)
	lessOrEqual       = operand.U8(0x12)
	notGreaterOrEqual = operand.U8(0x19)
	greater           = operand.U8(0x1e)
)

var tables = map[string]operand.Mem{}

// table returns the place of read-only words, which it emits on first use.
func table(name string, words ...uint64) operand.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = b.GLOBL(name, b.RODATA|b.NOPTR)
		for i, w := range words {
			b.DATA(8*i, operand.U64(w))
		}
	}
	return tables[name]
}

// pattern returns a whole vector of one word. Constants are used straight from
// memory, which leaves the registers for interleaving.
func pattern(name string, w uint64) operand.Mem { return table(name, w, w, w, w) }

// number returns a whole vector of one float64.
func number(name string, x float64) operand.Mem { return pattern(name, math.Float64bits(x)) }

// filled loads a constant into width vectors.
func filled(width int, constant operand.Mem) vectors {
	v := fresh(width)
	for _, x := range v {
		b.VMOVUPD(constant, x)
	}
	return v
}
