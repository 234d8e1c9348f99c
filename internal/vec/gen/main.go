// Command gen writes the AVX2+FMA routines of package vec. It is a module of its
// own, so that stickbreak does not depend on avo. After changing it, run
//
//	go generate ./internal/vec
//
// from the repository's root, and commit the output. Each routine does what its
// twin in portable*.go does. Operands are in Go's order: the destination comes last.
package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	b.ConstraintExpr("amd64,!purego")
	elementwise()
	reductions()
	affine()
	subtract()
	dots()
	logLinear()
	quadratic()
	softmax()
	choose()
	b.Generate()
}

// routine emits the function <name>AVX2 around body.
func routine(name, signature string, body func()) {
	b.TEXT(name+"AVX2", b.NOSPLIT, "func"+signature)
	b.Pragma("noescape")
	labels = 0
	body()
	b.VZEROUPPER()
	b.RET()
}

// base loads the address of a slice parameter's first element.
func base(name string) reg.Register { return b.Load(b.Param(name).Base(), b.GP64()) }

// length loads the length of a slice parameter.
func length(name string) reg.Register { return b.Load(b.Param(name).Len(), b.GP64()) }

// integer loads an int parameter.
func integer(name string) reg.Register { return b.Load(b.Param(name), b.GP64()) }

// strideBytes loads the distance between a matrix's columns.
func strideBytes() reg.Register {
	stride := integer("stride")
	b.SHLQ(operand.U8(3), stride)
	return stride
}

// scalar returns the place of a float64 parameter.
func scalar(name string) operand.Mem {
	p, err := b.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}
