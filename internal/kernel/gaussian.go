package kernel

import (
	"fmt"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// gaussian is the normal density in d dimensions, with mean μ and precision LᵀL for
// a lower triangular L. The free coordinates are μ, each −2 log Lₖₖ, and the rest of
// L by rows. They are followed by the log constant, Lμ, and L packed by rows.
type gaussian struct {
	d int
	// reference is 1 for the logistic normal, whose points have one more coordinate, and is otherwise 0.
	reference int
	// given counts the last of the d coordinates that are covariates. They are never log ratios.
	given int
}

func newGaussian(d int) family { return gaussian{d: d}.family() }

func (k gaussian) family() family {
	if k.d == 1 {
		return gaussianLine{k}
	}
	return k
}

// normal lets a base measure find the gaussian within either family.
func (k gaussian) normal() gaussian { return k }

func (k gaussian) Dim() int              { return k.reference + k.d }
func (k gaussian) Features() int         { return k.reference + k.d }
func (k gaussian) Params() int           { return k.d + tri.Packed(k.d) }
func (k gaussian) Size() int             { return 2*k.Params() + 1 }
func (k gaussian) Embedding() (int, int) { return 0, k.d }

func (k gaussian) Encode(dst, x []float64) {
	if k.reference > 0 {
		k.encodeRatios(dst, x)
		return
	}
	copy(dst, x[:k.d])
}

func (k gaussian) Centre(dst []float64, a Atom) {
	dst[0] = 0
	copy(dst[k.reference:], a[:k.d])
}

func (k gaussian) shift(a Atom) []float64  { return a[k.Params()+1:][:k.d] }
func (k gaussian) factor(a Atom) []float64 { return a[k.Params()+1+k.d:][:tri.Packed(k.d)] }

func (k gaussian) AddPrecision(dst []float64, a Atom) { tri.AddGram(dst, k.factor(a), k.d) }

func (k gaussian) Prepare(a Atom) {
	l, logConstant := k.factor(a), 0.0
	for i := range k.d {
		row := l[tri.Packed(i):tri.Packed(i+1)]
		copy(row[:i], a[2*k.d+tri.Packed(i-1):])
		row[i] = special.Exp(-a[k.d+i] / 2)
		logConstant -= (a[k.d+i] + logTwoPi) / 2
	}
	a[k.Params()] = logConstant
	tri.MulPacked(k.shift(a), l, a)
	if derived := a[k.Params():k.Size()]; !vec.Finite(vec.Dot(derived, derived)) { // beyond float64: zero density
		clear(derived)
		a[k.Params()] = math.Inf(-1)
		for i := range k.d {
			l[tri.Packed(i)+i] = 1
		}
	}
}

// adoptFactor writes the free coordinates of the L that is stored in a.
func (k gaussian) adoptFactor(a Atom) {
	l := k.factor(a)
	for i := range k.d {
		row := l[tri.Packed(i):tri.Packed(i+1)]
		copy(a[2*k.d+tri.Packed(i-1):], row[:i])
		a[k.d+i] = -2 * special.Log(row[i])
	}
}

// Flatten returns a d×d matrix by rows and its Cholesky factor, if it is symmetric and positive definite.
func Flatten(rows [][]float64, d int) (matrix, factor []float64, ok bool) {
	for i, row := range rows {
		if len(row) != d || len(rows) != d {
			return nil, nil, false
		}
		for j, v := range row[:i] {
			if math.Abs(v-rows[j][i]) > 1e-9*math.Abs(v) {
				return nil, nil, false
			}
		}
		matrix = append(matrix, row...)
	}
	factor = append(factor, matrix...)
	return matrix, factor, len(rows) == d && tri.Cholesky(factor, d)
}

func (k gaussian) fromNatural(a Atom, p Natural) error {
	_, c, ok := Flatten(p.Cov, k.d)
	if len(p.Mean) != k.d || !ok {
		return fmt.Errorf("mean needs %d number(s), and cov must be a symmetric positive definite matrix of that size", k.d)
	}
	copy(a, p.Mean)
	tri.Invert(k.factor(a), c, k.d)
	k.adoptFactor(a)
	return nil
}

func (k gaussian) LogDensity(dst []float64, a Atom, features vec.Matrix, offset float64) {
	vec.Quadratic(dst, a[k.Params()]+offset, -0.5, k.shift(a), k.factor(a), features)
	k.addJacobian(dst, features)
}

func (k gaussian) Draw(dst []float64, a Atom, r *rng.Rand) {
	scores := dst[k.reference:][:k.d]
	for i := range scores {
		scores[i] = r.Normal()
	}
	k.Transport(dst, a, scores, r)
}

func (k gaussian) Transport(dst []float64, a Atom, scores []float64, _ *rng.Rand) {
	clear(dst[:k.reference])
	dst = dst[k.reference:]
	for i, s := range k.shift(a) {
		dst[i] = s + scores[i]
	}
	tri.SolvePacked(dst[:k.d], k.factor(a))
}

// gaussianLine is the Gaussian in one dimension. It is Smooth, which gives it the
// moves that keep heavily overlapping components mixing.
type gaussianLine struct{ gaussian }

func (gaussianLine) Locations() int { return 1 }

func (k gaussianLine) LogMass(dst []float64, a Atom, intervals []Interval) {
	l := k.factor(a)[0]
	if l == 0 || math.IsInf(a[k.Params()], -1) { // beyond float64
		vec.Fill(dst[:len(intervals)], math.Inf(-1))
		return
	}
	for i, span := range intervals {
		dst[i] = logNormalMass(l*(span.Lo-a[0]), l*(span.Hi-a[0]), l*(span.Hi-span.Lo))
	}
}

// logNormalMass returns the log probability of a standard normal's interval. Its width
// is given as well as its ends, whose difference may have lost its digits.
func logNormalMass(lo, hi, width float64) float64 {
	// Over a sliver, two terms of Taylor's series about the middle are exact to 1e-15.
	const sliver = 1e-3
	if z := lo + width/2; width*max(1, math.Abs(z)) < sliver {
		return special.Log(width) - (z*z+logTwoPi)/2 + (z*width*z*width-width*width)/24
	}
	if lo > 0 { // the lower tail keeps its precision
		lo, hi = -hi, -lo
	}
	below := special.LogNormalCDF(hi)
	if math.IsInf(below, -1) {
		return below
	}
	return below + special.Log(-math.Expm1(min(special.LogNormalCDF(lo)-below, 0)))
}

func (gaussianLine) Guess(a Atom, mean, cov []float64) { a[0], a[1] = mean[0], special.Log(cov[0]) }

func (k gaussianLine) Score(grad []float64, a Atom, features vec.Matrix, w, work []float64) {
	z, l := work[:len(w)], k.factor(a)
	vec.Affine(z, -k.shift(a)[0], l, features)
	grad[0] += l[0] * vec.Dot(w, z)
	vec.Mul(z, z, z)
	grad[1] += (vec.Dot(w, z) - vec.Sum(w)) / 2
}

func (gaussianLine) Information(dst []float64, a Atom, n float64, _ []float64) {
	dst[0] += n * special.Exp(-a[1])
	dst[3] += n / 2
}
