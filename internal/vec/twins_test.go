package vec

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

const (
	eps      = 0x1p-52
	sentinel = -12345.0
)

var specials = []float64{
	0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(),
	5e-324, -5e-324, 1e-310, 0x1p-1022, 1e100, -1e100, math.Sqrt2, math.Sqrt2 / 2,
	-745, -708.5, -708, 700.5, 709, 709.5,
}

// operands are the arguments of any routine, cut from one buffer with sentinels
// between them, so that comparing buffers also finds stray writes.
type operands struct {
	buffer              []float64
	dst, x, y, byColumn []float64
	coef, lower         []float64
	c, scale            float64
	m                   Matrix
}

// A layout fixes the sizes, alignment and contents of operands.
type layout struct {
	rows, dim, gap int
	values         []float64
}

func (l layout) build() operands {
	stride := l.rows + l.gap
	sizes := []int{l.rows, l.rows, l.rows, l.dim, 2 * l.dim, l.dim * (l.dim + 1) / 2, 2 * l.dim * stride, 2}
	buffer := slices.Repeat([]float64{sentinel}, 3*l.rows+2*l.dim*stride+l.dim*(l.dim+4)+9*(l.gap+4))
	parts, at, next := make([][]float64, len(sizes)), l.gap, 0
	for p, size := range sizes {
		parts[p] = buffer[at : at+size : at+size]
		for i := range size {
			parts[p][i] = l.values[next%len(l.values)]
			next++
		}
		at += size + l.gap + 4
	}
	return operands{
		buffer: buffer, dst: parts[0], x: parts[1], y: parts[2], byColumn: parts[3], coef: parts[4], lower: parts[5],
		m: Matrix{Data: parts[6], Rows: l.rows, Stride: stride}, c: parts[7][0], scale: parts[7][1],
	}
}

// rows returns the operands of a call on rows lo to hi-1 only.
func (o operands) rows(lo, hi int) operands {
	o.dst, o.x, o.y = o.dst[lo:hi], o.x[lo:hi], o.y[lo:hi]
	if len(o.m.Data) > 0 {
		o.m = o.m.Slice(lo, hi)
	}
	o.m.Rows = hi - lo
	return o
}

func (o operands) dim() int { return len(o.byColumn) }

type routine struct {
	name    string
	ulps    float64 // the twins' allowed difference, relative to the result
	sums    bool    // terms can cancel, so the allowance is relative to the terms
	rowwise bool    // a row's result depends on that row alone
	call    func(o operands) float64
}

func rowwise(name string, ulps float64, sums bool, call func(o operands)) routine {
	return routine{name, ulps, sums, true, func(o operands) float64 { call(o); return 0 }}
}

var routines = []routine{
	rowwise("Log", 3, false, func(o operands) { Log(o.dst, o.x) }),
	rowwise("LogInPlace", 3, false, func(o operands) { Log(o.x, o.x) }),
	rowwise("Exp", 3, false, func(o operands) { Exp(o.dst, o.x) }),
	rowwise("ExpDiff", 3, false, func(o operands) { ExpDiff(o.dst, o.x, o.y) }),
	rowwise("ExpDiffInPlace", 3, false, func(o operands) { ExpDiff(o.y, o.x, o.y) }),
	rowwise("Max", 0, false, func(o operands) { Max(o.dst, o.x) }),
	rowwise("Fill", 0, false, func(o operands) { Fill(o.dst, o.c) }),
	rowwise("Axpy", 2, true, func(o operands) { Axpy(o.dst, o.c, o.x) }),
	rowwise("Mul", 0, false, func(o operands) { Mul(o.dst, o.x, o.y) }),
	rowwise("Div", 0, false, func(o operands) { Div(o.y, o.x, o.y) }),
	rowwise("Affine", 16, true, func(o operands) { Affine(o.dst, o.c, o.coef, o.m) }),
	rowwise("Subtract", 16, true, func(o operands) { Subtract(o.dst, o.coef, o.m) }),
	rowwise("LogLinear", 16, true, func(o operands) {
		LogLinear(o.dst, o.c, o.byColumn, o.scale, o.coef[:o.dim()], o.m)
	}),
	rowwise("Quadratic", 64, true, func(o operands) { Quadratic(o.dst, o.c, o.scale, o.byColumn, o.lower, o.m) }),
	rowwise("Softmax", 3, false, func(o operands) { Softmax(o.m, o.dim(), o.dst) }),
	{"Sum", 64, true, false, func(o operands) float64 { return Sum(o.x) }},
	{"Dot", 64, true, false, func(o operands) float64 { return Dot(o.x, o.y) }},
	{"DotLog", 64, true, false, func(o operands) float64 { return DotLog(o.x, o.y) }},
	{"DotLogOfOnes", 64, true, false, func(o operands) float64 {
		for i := range o.x[:len(o.x)*3/4] { // a run of ones shares its logs
			o.x[i] = 1
		}
		return DotLog(o.x, o.y)
	}},
	{"Dots", 64, true, false, func(o operands) float64 { Dots(o.byColumn, o.x, o.m); return 0 }},
}

// run returns the whole buffer after the call, and then the call's result.
func (r routine) run(l layout, portable bool) []float64 {
	UsePortable(portable)
	defer UsePortable(false)
	o := l.build()
	result := r.call(o)
	return append(o.buffer, result)
}

// layouts draws sizes and values. Routines that sum get values between 1/2 and 2 in
// size, with zeros and non-finite ones, so that rounding error has a known scale.
func (r routine) layouts(rows int) *rapid.Generator[layout] {
	plain := rapid.OneOf(rapid.Float64Range(-750, 750), rapid.Float64Range(0, 4), rapid.Float64Range(0, math.MaxFloat64))
	odd := rapid.SampledFrom(specials)
	if r.sums {
		plain, odd = rapid.Float64Range(0.5, 2), rapid.SampledFrom(specials[:8])
	}
	return rapid.Custom(func(t *rapid.T) layout {
		values := rapid.SliceOfN(plain, 53, 53).Draw(t, "values")
		for _, v := range rapid.SliceOfN(odd, 0, 3).Draw(t, "specials") {
			values[rapid.IntRange(0, len(values)-1).Draw(t, "at")] = v
		}
		if r.sums && !strings.Contains(r.name, "Log") { // no cancelling inside a log
			for i := range rapid.IntRange(0, 20).Draw(t, "negatives") {
				values[2*i] *= -1
			}
		}
		return layout{rows, rapid.IntRange(0, 15).Draw(t, "dim"), rapid.IntRange(0, 3).Draw(t, "gap"), values}
	})
}

func agree(got, want, tolerance float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= tolerance
}

// everyLength checks a property at each length from 0 to 40, and at one longer.
func everyLength(t *testing.T, r routine, property func(t *rapid.T, l layout)) {
	t.Run(r.name, func(t *testing.T) {
		testenv.Property(t, func(t *rapid.T) {
			l := r.layouts(rapid.IntRange(41, 300).Draw(t, "rows")).Draw(t, "layout")
			property(t, l)
			for l.rows = 0; l.rows <= 40; l.rows++ {
				property(t, l)
			}
		})
	})
}

func TestTwinsAgree(t *testing.T) {
	if !Accelerated() {
		t.Skip("only the portable routines are available")
	}
	for _, r := range routines {
		everyLength(t, r, func(t *rapid.T, l layout) {
			got, want := r.run(l, false), r.run(l, true)
			terms := 0.0
			if r.sums {
				terms = float64(1 + l.dim*l.dim)
			}
			if !r.rowwise {
				terms = float64(l.rows)
			}
			for i := range want {
				if !agree(got[i], want[i], r.ulps*eps*(math.Abs(want[i])+terms)) {
					t.Fatalf("%d rows: entry %d is %v, portable %v", l.rows, i, got[i], want[i])
				}
			}
		})
	}
}

func TestRowsDoNotDependOnTheirPlace(t *testing.T) {
	for _, r := range routines {
		if !r.rowwise {
			continue
		}
		everyLength(t, r, func(t *rapid.T, l layout) {
			whole, pieces := l.build(), l.build()
			r.call(whole)
			for lo, size := 0, 1; lo < l.rows; lo, size = lo+size, size+2 {
				r.call(pieces.rows(lo, min(lo+size, l.rows)))
			}
			for i, want := range whole.buffer {
				if !agree(pieces.buffer[i], want, 0) {
					t.Fatalf("%d rows: entry %d is %v in pieces, %v whole", l.rows, i, pieces.buffer[i], want)
				}
			}
		})
	}
}

func TestNothingAllocates(t *testing.T) {
	bothPaths(t, func(t *testing.T) {
		o := layout{rows: 23, dim: 3, values: []float64{1, 2, 3}}.build()
		for _, r := range routines {
			if n := testing.AllocsPerRun(3, func() { r.call(o) }); n != 0 {
				t.Errorf("%s allocates %v times", r.name, n)
			}
		}
	})
}

func BenchmarkRoutines(b *testing.B) {
	for _, r := range routines {
		for _, rows := range []int{7, 32, 512} {
			for _, path := range []string{"vector", "portable"} {
				b.Run(fmt.Sprint(r.name, "/", rows, "/", path), func(b *testing.B) {
					UsePortable(path == "portable")
					defer UsePortable(false)
					o := layout{rows: rows, dim: 4, values: []float64{0.7, 1.1, 1.9}}.build()
					for b.Loop() {
						r.call(o)
					}
				})
			}
		}
	}
}
