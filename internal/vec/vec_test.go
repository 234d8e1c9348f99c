package vec

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func bothPaths(t *testing.T, test func(t *testing.T)) {
	t.Run("default", test)
	UsePortable(true)
	defer UsePortable(false)
	if Accelerated() {
		t.Fatal("UsePortable left the assembly on")
	}
	t.Run("portable", test)
}

func expect(t *testing.T, name string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return agree(g, w, 4*eps*math.Abs(w)) }) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestWorkedValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	bothPaths(t, func(t *testing.T) {
		x := []float64{0, inf, -1, nan, 5e-324, math.MaxFloat64, 1, -5e-324}
		Log(x, x)
		expect(t, "Log", x, -inf, inf, nan, nan, -1074*math.Ln2, 1024*math.Ln2, 0, nan)
		x = []float64{-inf, -708.1, 0, 1, 709.1, inf, nan}
		Exp(x, x)
		expect(t, "Exp", x, 0, 0, 1, math.E, inf, inf, nan)
		x = []float64{3, 900, 0, -inf}
		ExpDiff(x, x, []float64{2, 0, -inf, 0})
		expect(t, "ExpDiff", x, math.E, 1.0142320547350045e304, 1.0142320547350045e304, 0)

		a, b := []float64{1, 2, 6}, []float64{4, 1, 3}
		expect(t, "sums", []float64{Sum(a), Dot(a, b)}, 9, 24)
		expect(t, "DotLog", []float64{DotLog([]float64{0, 0, 0, 3, 0}, []float64{0, nan, -1, 2, inf})}, 3*math.Ln2)
		x = make([]float64, 3)
		Fill(x, 3)
		Max(x, a)
		Axpy(x, 2, b)
		Mul(x, x, a)
		Div(x, x, b)
		expect(t, "Fill, Max, Axpy, Mul, Div", x, 2.75, 10, 24)

		m := Matrix{Data: []float64{1, 2, nan, 3, 4}, Rows: 2, Stride: 3}
		x = x[:2]
		Affine(x, 100, []float64{10, 1}, m)
		expect(t, "Affine", x, 113, 124)
		Subtract(x, []float64{1, 10}, m)
		expect(t, "Subtract", x, 82, 82)
		Dots(x, []float64{10, 1}, m)
		expect(t, "Dots", x, 12, 34)
		LogLinear(x, 5, []float64{2}, 3, []float64{0.5}, m)
		expect(t, "LogLinear", x, 7-3*math.Log(1.5), 9-3*math.Ln2)
		Quadratic(x, 1, -0.5, []float64{1, 2}, []float64{2, 3, 4}, m)
		expect(t, "Quadratic", x, -84, -203.5)

		m = Matrix{Data: []float64{-inf, 1000, 2, -inf, 1001, nan}, Rows: 3, Stride: 3}
		x = x[:3]
		Softmax(m, 2, x)
		expect(t, "Softmax's top", x, -inf, 1001, 2)
		expect(t, "Softmax", m.Data, 0, 1/math.E, 1, 0, 1, nan)
	})
}

func TestSharedLogsNeitherOverflowNorUnderflow(t *testing.T) {
	sizes := rapid.SampledFrom([]float64{1, 1, 0x1p-63, 0x1p63, 0x1p-65, 0x1p65, 1e-170, 1e170, 1e-310})
	bothPaths(t, func(t *testing.T) {
		testenv.Property(t, func(t *rapid.T) {
			var x []float64
			want, scale := 0.0, 1.0
			for _, size := range rapid.SliceOfN(sizes, 1, 6).Draw(t, "sizes") {
				for range rapid.IntRange(1, 60).Draw(t, "run") {
					x = append(x, size*(1+float64(len(x)%7)/8))
					log := math.Log(x[len(x)-1]*0x1p54) - 54*math.Ln2
					want, scale = want+log, scale+math.Abs(log)+54
				}
			}
			if got := DotLog(slices.Repeat([]float64{1}, len(x)), x); !agree(got, want, 64*eps*scale) {
				t.Fatalf("got %v, want %v", got, want)
			}
		})
	})
}

// exactExp is exp(x) to about 150 bits, by a Taylor series and squaring.
func exactExp(x float64) *big.Float {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(192) }
	sum, term, small := number(1), number(1), number(x*0x1p-20)
	for k := 1.0; k < 16; k++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), number(k)))
	}
	for range 20 {
		sum.Mul(sum, sum)
	}
	return sum
}

// relativeError returns approx/exact - 1.
func relativeError(approx float64, exact *big.Float) float64 {
	d := new(big.Float).Sub(big.NewFloat(approx), exact)
	e, _ := d.Quo(d, exact).Float64()
	return e
}

func TestLogAndExpAreWithinTwoUlp(t *testing.T) {
	bothPaths(t, func(t *testing.T) {
		r := rng.New(1)
		x, exps, logs := make([]float64, 6000), make([]float64, 6000), make([]float64, 6000)
		for i := range x {
			x[i] = (2*r.Float64() - 1) * []float64{708, 2, 0.01}[i%3]
		}
		Exp(exps, x)
		Log(logs, exps)
		var worstExp, worstLog float64
		for i, y := range exps {
			worstExp = max(worstExp, math.Abs(relativeError(y, exactExp(x[i])))/eps)
			worstLog = max(worstLog, math.Abs(relativeError(y, exactExp(logs[i]))/logs[i])/eps)
		}
		t.Logf("worst relative errors over 2^-52: exp %.2f, log %.2f", worstExp, worstLog)
		if !(worstExp <= 2 && worstLog <= 2) {
			t.Fail()
		}
	})
}

// chosen runs Choose, and checks that it writes nothing past its rows.
func chosen(t *rapid.T, m Matrix, cols int, u []float64) (labels []int32, total []float64) {
	labels, total = slices.Repeat([]int32{-7}, m.Rows+4), slices.Repeat([]float64{sentinel}, m.Rows+4)
	Choose(labels, total, m, cols, u)
	if slices.Max(labels[m.Rows:]) != -7 || slices.Max(total[m.Rows:]) != sentinel {
		t.Fatalf("wrote past %d rows: %v, %v", m.Rows, labels, total)
	}
	return labels[:m.Rows], total[:m.Rows]
}

// inOrder adds from the left, as Choose must.
func inOrder(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func TestChoose(t *testing.T) {
	weights := rapid.OneOf(rapid.Float64Range(0, 1), rapid.SampledFrom([]float64{0, 0, 0, 1, 5e-324, math.Inf(1), math.NaN()}))
	uniforms := rapid.OneOf(rapid.Float64Range(0, 0.999), rapid.SampledFrom([]float64{0, 0.5, 1 - 0x1p-53}))
	property := func(t *rapid.T) {
		const stride = 41
		cols := rapid.IntRange(1, 9).Draw(t, "cols")
		m := Matrix{Data: rapid.SliceOfN(weights, stride*cols, stride*cols).Draw(t, "weights"), Stride: stride}
		u, row := rapid.SliceOfN(uniforms, stride, stride).Draw(t, "u"), make([]float64, cols)
		for m.Rows = range stride {
			labels, total := chosen(t, m, cols, u)
			for i, label := range labels {
				m.Row(row, i)
				if label < 0 || int(label) >= cols || !agree(total[i], inOrder(row), 0) {
					t.Fatalf("row %v: label %d, total %v", row, label, total[i])
				}
				if !(total[i] > 0) || math.IsInf(total[i], 1) {
					continue
				}
				before, through, target := inOrder(row[:label]), inOrder(row[:label+1]), u[i]*total[i]
				if row[label] == 0 || before > target || through <= target && through < total[i] {
					t.Fatalf("row %v, u %v: label %d", row, u[i], label)
				}
			}
		}
	}
	bothPaths(t, func(t *testing.T) { testenv.Property(t, property) })
}

func TestShortOperandsNeverReachTheAssembly(t *testing.T) {
	long, short, m := make([]float64, 8), make([]float64, 7), NewMatrix(8, 2)
	for name, call := range map[string]func(){
		"Log":       func() { Log(long, short) },
		"Dot":       func() { Dot(long, short) },
		"Affine":    func() { Affine(long, 0, short[:3], m) },
		"Dots":      func() { Dots(short[:3], long, m) },
		"LogLinear": func() { LogLinear(long, 0, short[:2], 1, short[:2], m) },
		"Quadratic": func() { Quadratic(long, 0, 1, short[:2], short[:2:2], m) },
		"Softmax":   func() { Softmax(m, 3, long) },
		"Choose":    func() { Choose(make([]int32, 7), long, m, 2, long) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no bounds check")
				}
			}()
			call()
		})
	}
}

func TestMatrixViewsShareStorage(t *testing.T) {
	m := NewMatrix(4, 3)
	m.Slice(1, 3).From(1).SetRow(1, []float64{5, 6})
	row := make([]float64, 3)
	m.Row(row, 2)
	expect(t, "Row", row, 0, 5, 6)
	expect(t, "Col", m.Col(2), 0, 0, 6, 0)
}

func TestSortByIsAStableSort(t *testing.T) {
	type item struct {
		number float64
		place  int
	}
	numbers := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 2, -3, math.Inf(1), math.Inf(-1)}))
	testenv.Property(t, func(t *rapid.T) {
		var items []item
		for i, x := range rapid.SliceOf(numbers).Draw(t, "numbers") {
			items = append(items, item{x + 0, i}) // which turns −0 into 0
		}
		want := slices.SortedStableFunc(slices.Values(items), func(a, b item) int { return cmp.Compare(a.number, b.number) })
		if SortBy(items, func(i item) float64 { return i.number }); !slices.Equal(items, want) {
			t.Fatalf("got %v, want %v", items, want)
		}
	})
}
