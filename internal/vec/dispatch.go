package vec

import "os"

// The assembly is written by the program in gen, and its output is committed.
//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg vec

var (
	available   = hasAVX2 && os.Getenv("STICKBREAK_VECTOR") != "off"
	accelerated = available
)

// Accelerated reports whether the AVX2+FMA routines are in use. They are not on
// other processors, under the build tag purego, or when the environment has
// STICKBREAK_VECTOR=off. The two sets of routines differ in their last digits.
func Accelerated() bool { return accelerated }

// UsePortable switches to the portable twins, or back to the choice made at
// start-up. It is for benchmarks and tests, and must not be called while another
// goroutine uses the package.
func UsePortable(on bool) { accelerated = available && !on }
