package kernel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A subject is a registered kernel in one number of dimensions.
//
// Tests see its points in a chart where densities are with respect to Lebesgue
// measure: each log(xₖ/x₀) on the orthant, and the kernel's coordinates elsewhere.
type subject struct {
	entry
	k Kernel
}

// eachKernel runs a test on everything in the registry.
func eachKernel(t *testing.T, test func(*testing.T, subject)) {
	dims := map[space.Geometry][]int{space.Orthant: {2, 3, 4}, space.Euclidean: {1, 3}, space.Circle: {1}}
	for _, e := range registry {
		for _, d := range dims[e.geometry] {
			t.Run(fmt.Sprint(e.name, "/", d), func(t *testing.T) { test(t, newSubject(t, e.name, d)) })
		}
	}
}

func newSubject(t *testing.T, name string, dim int) subject {
	t.Helper()
	k, err := New(name, dim)
	if err != nil {
		t.Fatal(err)
	}
	return subject{registry[slices.Index(Names(), name)], k}
}

type namedAtom struct {
	name string
	atom Atom
}

// atoms returns draws from the default prior, then hard cases made by setting a
// draw's first location and its log variance.
func (s subject) atoms() []namedAtom {
	r, prior := rng.New(1), s.prior()
	var atoms []namedAtom
	for i := range 3 {
		atoms = append(atoms, namedAtom{fmt.Sprint("prior ", i), drawAtom(s.k, prior, r)})
	}
	for _, hard := range []struct {
		name                  string
		location, logVariance float64
	}{
		{"narrow", 0.7, -14}, {"wide", 0.3, 4}, {"at the edge", midQuadrant, -8}, {"outside the quadrant", 1.2, -5},
		{"opposite the quadrant", -2.8, -5}, {"across the wrap", 3.14, -3}, {"beyond a turn", 6.5, -3},
	} {
		a := drawAtom(s.k, prior, r)
		a[0], a[s.locations()] = hard.location, hard.logVariance
		s.k.Prepare(a)
		atoms = append(atoms, namedAtom{hard.name, a})
	}
	return atoms
}

func (s subject) locations() int {
	if smooth, ok := s.k.(Smooth); ok {
		return smooth.Locations()
	}
	return s.k.Dim()
}

// eachAtom runs a test on every atom of every kernel that is a K.
func eachAtom[K any](t *testing.T, test func(t *testing.T, s subject, k K, a Atom)) {
	eachKernel(t, func(t *testing.T, s subject) {
		if k, ok := s.k.(K); ok {
			for _, a := range s.atoms() {
				t.Run(a.name, func(t *testing.T) { test(t, s, k, a.atom) })
			}
		}
	})
}

func drawAtom(k Kernel, p Prior, r *rng.Rand) Atom {
	a := make(Atom, k.Size())
	p.Draw(a, r)
	return a
}

// data returns points that suit every geometry, with a different spread in each coordinate.
func (s subject) data() [][]float64 {
	r, points := rng.New(2), make([][]float64, 60)
	for i := range points {
		for c := range s.k.Dim() {
			points[i] = append(points[i], 0.1+r.Float64()*(1.2+0.5*float64(c)))
		}
	}
	return points
}

func (s subject) prior() Prior { return priorFor(s.k, exactSample(s.data())) }

// The constants of the tests' base measures. None is 1, so that a formula which forgets one fails.
var (
	testScaled = Scaled{
		LocationFreedom: 5, PrecisionShape: 1.7, PrecisionShapeSD: 0.6, LogScale: NormalLaw{-1.4, 1.8}, ShapeSD: 0.7, ShapeMeanSD: 1.4, MaxCircleSpread: 9, MaxCircleVariance: 2,
	}
	testTies = TieRule{GapShare: 0.5, MinLattice: 5, MinHeap: 8, HeapShare: 0.8, HeapsPerSD: 6}
)

func testNIW(d int) *NIW {
	return &NIW{
		Mean: make([]float64, d), KappaLaw: GammaLaw{0.6, 2}, NuExcess: float64(d + 3), NuSD: 0.8,
		PsiFreedom: float64(2*d + 3), ColumnSD: 0.7, LogScale: NormalLaw{-1.4, 1.8},
	}
}

// learningBase returns a base measure that learns all that it can.
func learningBase(k Kernel) Base {
	if normal, ok := k.(normalFamily); ok {
		return Base{NIW: testNIW(normal.normal().d), Ties: testTies}
	}
	return Base{Scaled: new(testScaled), Ties: testTies}
}

func priorFor(k Kernel, s Sample) Prior { return mustPrior(k, learningBase(k).Measure(k, s)) }

func mustPrior(k Kernel, b Base) Prior {
	p, err := b.Prior(k)
	if err := errors.Join(b.Check(k), err); err != nil {
		panic(err)
	}
	return p
}

func identity(d int) []float64 {
	matrix := make([]float64, d*d)
	for i := range d {
		matrix[i*d+i] = 1
	}
	return matrix
}

func exactSample(points [][]float64) Sample {
	n := len(points)
	s := Sample{Points: vec.NewMatrix(n, len(points[0])), Counts: slices.Repeat([]float64{1}, n), Exact: slices.Repeat([]bool{true}, n)}
	for i, x := range points {
		s.Points.SetRow(i, x)
	}
	return s
}

func encode(k Kernel, points ...[]float64) vec.Matrix {
	features, row := vec.NewMatrix(len(points), k.Features()), make([]float64, k.Features())
	for i, x := range points {
		k.Encode(row, x)
		features.SetRow(i, row)
	}
	return features
}

func logDensities(k Kernel, a Atom, features vec.Matrix) []float64 {
	dst := make([]float64, features.Rows)
	k.LogDensity(dst, a, features, 0)
	return dst
}

func (s subject) toChart(x []float64) []float64 {
	if s.geometry != space.Orthant {
		return x
	}
	z := slices.Clone(x[1:])
	for i := range z {
		z[i] -= x[0]
	}
	return z
}

// features encodes points of the chart, and returns the log Jacobian of each.
func (s subject) features(chart [][]float64) (vec.Matrix, []float64) {
	points, logJacobians := slices.Clone(chart), make([]float64, len(chart))
	if s.geometry == space.Orthant {
		for i, z := range chart {
			x := append([]float64{0}, z...)
			total := special.LogSumExp(x)
			for c := range x {
				x[c] -= total
			}
			points[i], logJacobians[i] = x, vec.Sum(x)
		}
	}
	return encode(s.k, points...), logJacobians
}

// logDensity returns the density in the chart.
func (s subject) logDensity(a Atom, chart ...[]float64) []float64 {
	features, sum := s.features(chart)
	vec.Axpy(sum, 1, logDensities(s.k, a, features))
	return sum
}

func (s subject) draws(a Atom, n int) [][]float64 {
	r, chart := rng.New(3), make([][]float64, n)
	for i := range chart {
		x := make([]float64, s.k.Dim())
		s.k.Draw(x, a, r)
		chart[i] = s.toChart(x)
	}
	return chart
}

func (s subject) centre(a Atom) []float64 {
	x := make([]float64, s.k.Dim())
	s.k.Centre(x, a)
	return s.toChart(x)
}

// oneDimensional reports whether the chart is a line.
func (s subject) oneDimensional() bool { return len(s.toChart(make([]float64, s.k.Dim()))) == 1 }

// support returns the range of a one-dimensional chart.
func (s subject) support() Interval {
	if _, ok := s.k.(Periodic); ok {
		return Interval{-math.Pi, math.Pi}
	}
	if s.geometry == space.Circle {
		return Interval{0, math.Pi / 2}
	}
	return Interval{math.Inf(-1), math.Inf(1)}
}

// logIntegral integrates the density over part of a one-dimensional chart, in
// panels that shrink geometrically towards the ends and the centre.
func (s subject) logIntegral(a Atom, span Interval) float64 {
	lo, hi := max(span.Lo, -1e5), min(span.Hi, 1e5)
	cuts := []float64{lo, hi}
	for _, anchor := range []float64{lo, hi, s.centre(a)[0]} {
		for step := 1e-9; step < hi-lo; step *= 2 {
			cuts = append(cuts, max(lo, min(hi, anchor-step)), max(lo, min(hi, anchor+step)))
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	var nodes [][]float64
	var terms []float64
	for i, end := range cuts[1:] {
		for j, x := range testRule.x {
			nodes = append(nodes, []float64{cuts[i] + x*(end-cuts[i])})
			terms = append(terms, math.Log(testRule.w[j]*(end-cuts[i])))
		}
	}
	vec.Axpy(terms, 1, s.logDensity(a, nodes...))
	return special.LogSumExp(terms)
}

var testRule = legendre(16)

// twoEnded reports whether a truncated atom points so far from the quadrant that its
// mass may lie at both ends. Approximations that expect one bump do not hold there.
func (s subject) twoEnded(a Atom) bool {
	return s.support() == Interval{0, math.Pi / 2} && math.Abs(wrap(a[0])) > 2
}

func column(rows [][]float64, c int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[c]
	}
	return values
}

func sortedColumn(rows [][]float64, c int) []float64 {
	values := column(rows, c)
	slices.Sort(values)
	return values
}

// checkClose compares numbers to a tolerance that is relative above 1.
func checkClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want)/max(1, math.Abs(want)) <= tolerance) {
		t.Errorf("%s = %.15g, want %.15g", what, got, want)
	}
}

// maxZ is the most standard errors by which a Monte Carlo estimate may miss.
const maxZ = 4.5

func meanAndError(x []float64) (mean, se float64) {
	mean, sd := stat.MeanStdDev(x, nil)
	return mean, sd / math.Sqrt(float64(len(x)))
}

func checkMean(t *testing.T, what string, x []float64, want float64) {
	t.Helper()
	if mean, se := meanAndError(x); !(math.Abs(mean-want) <= maxZ*se) {
		t.Errorf("mean of %s = %.5g ± %.2g, want %.5g", what, mean, se, want)
	}
}

// checkLaw shows that a density p integrates to 1, and gives the right probability to
// events that concern one or two coordinates of the draws. It integrates pq/(p+q) over
// each event twice, with the draws and with points from a Student t law q. This is
// importance sampling with bounded weights, so heavy tails cannot spoil it.
func checkLaw(t *testing.T, draws [][]float64, logDensity func(...[]float64) []float64) {
	t.Helper()
	n, d := len(draws), len(draws[0])
	mean, sorted := make([]float64, d), make([][]float64, d)
	for c := range d {
		mean[c], sorted[c] = stat.Mean(column(draws, c), nil), sortedColumn(draws, c)
	}
	var cov mat.SymDense
	stat.CovarianceMatrix(&cov, mat.NewDense(n, d, slices.Concat(draws...)), nil)
	proposal, ok := distmv.NewStudentsT(mean, &cov, 3, rng.New(4))
	if !ok {
		t.Fatal("the draws have no positive definite covariance")
	}
	points := make([][]float64, n)
	for i := range points {
		points[i] = proposal.Rand(nil)
	}
	pointWeights, drawWeights, gaps := logDensity(points...), logDensity(draws...), make([]float64, n)
	for i := range n {
		pointWeights[i] = 1 / (1 + math.Exp(proposal.LogProb(points[i])-pointWeights[i]))
		drawWeights[i] = 1 / (1 + math.Exp(drawWeights[i]-proposal.LogProb(draws[i])))
		gaps[i] = pointWeights[i] - drawWeights[i]
	}
	if _, se := meanAndError(gaps); !(se < 0.02*stat.Mean(drawWeights, nil)) {
		t.Fatalf("the integral has standard error %.2g, too large to tell anything", se)
	}
	checkMean(t, "density less draws", gaps, 0)
	for c := range d {
		for e := range c + 1 {
			for _, at := range []int{n / 10, n / 2, 9 * n / 10} {
				clear(gaps)
				hits := 0
				for i := range gaps {
					if points[i][c] < sorted[c][at] && points[i][e] < sorted[e][at] {
						gaps[i] += pointWeights[i]
					}
					if draws[i][c] < sorted[c][at] && draws[i][e] < sorted[e][at] {
						gaps[i] -= drawWeights[i]
						hits++
					}
				}
				if hits < 20 { // too rare for a standard error to mean much
					continue
				}
				checkMean(t, fmt.Sprintf("density less draws, with coordinates %d and %d below rank %d", e, c, at), gaps, 0)
			}
		}
	}
}

// slope differentiates f in one free coordinate, by the five-point rule.
func slope(k Kernel, a Atom, i int, step float64, f func(Atom) float64) float64 {
	at := func(steps float64) float64 {
		moved := slices.Clone(a)
		moved[i] += steps * step
		k.Prepare(moved)
		return f(moved)
	}
	return (8*(at(1)-at(-1)) - (at(2) - at(-2))) / (12 * step)
}

func sameBits(x, y []float64) bool {
	return slices.EqualFunc(x, y, func(u, v float64) bool { return math.Float64bits(u) == math.Float64bits(v) })
}

func scaledBaseOf(p Prior) *scaledBase {
	if shifted, ok := p.(shiftedBase); ok {
		return shifted.scaledBase
	}
	return p.(*scaledBase)
}
