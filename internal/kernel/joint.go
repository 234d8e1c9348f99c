package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Joint is a kernel that is Gaussian in a row's response y and its covariates x together, in that order.
// Each component then has a linear regression of its own, and a weight that changes with x (Müller, Erkanli and West 1996):
//
//	f(y | x) = Σₖ wₖ N(x | θₖ) f(y | x, θₖ) / Σₖ wₖ N(x | θₖ)
type Joint struct {
	Kernel
	// Response and Covariates are the kernels of each alone. The first is also that of y given x.
	Response, Covariates Kernel

	whole, y, x gaussian
}

// Join adds covariates to a kernel, and reports whether that is Gaussian enough to take them.
func Join(response Kernel, covariates int) (*Joint, bool) {
	normal, ok := response.(normalFamily)
	if !ok {
		return nil, false
	}
	y, x := normal.normal(), gaussian{d: covariates}
	whole := gaussian{d: y.d + x.d, reference: y.reference, given: x.d}
	return &Joint{Kernel: whole, Response: response, Covariates: x.family(), whole: whole, y: y, x: x}, true
}

// AppendResponse appends the free coordinates of the response alone, given those of a joint atom.
// The leading block of a lower triangular L is the factor of the leading coordinates.
func (j *Joint) AppendResponse(dst []float64, a Atom) []float64 {
	d, n := j.whole.d, j.y.d
	return append(append(append(dst, a[:n]...), a[d:][:n]...), a[2*d:][:tri.Packed(n-1)]...)
}

// A Regression is a joint atom as the density of the covariates, times that of the response given them.
type Regression struct {
	// Covariates is their prepared atom.
	Covariates Atom

	joint *Joint
	// response is the atom at the covariates' mean. slopes has a row for each of its coordinates.
	response Atom
	slopes   []float64
}

// Regress factors a prepared atom's precision again, with the covariates first.
func (j *Joint) Regress(a Atom) Regression {
	d, ny, nx := j.whole.d, j.y.d, j.x.d
	r := Regression{Covariates: make(Atom, j.x.Size()), joint: j, response: make(Atom, j.y.Size()), slopes: make([]float64, ny*nx)}
	copy(r.response[:ny], a)
	copy(r.Covariates[:nx], a[ny:])

	// Cholesky's factor of a matrix in reverse order is the transpose of its L, in reverse.
	precision, reversed := make([]float64, d*d), make([]float64, d*d)
	j.whole.AddPrecision(precision, a)
	source := func(i int) int { return (d - 1 - i + ny) % d }
	for i := range d {
		for k := range i + 1 {
			reversed[i*d+k] = precision[max(source(i), source(k))*d+min(source(i), source(k))]
		}
	}
	if math.IsInf(a[j.whole.Params()], -1) || !tri.Cholesky(reversed, d) { // beyond float64: zero density
		r.Covariates[nx] = math.NaN()
		j.x.Prepare(r.Covariates)
		return r
	}
	l := func(i, k int) float64 { return reversed[(d-1-k)*d+d-1-i] }
	adopt := func(k gaussian, a Atom, first int) {
		for i := range k.d {
			for c := range i + 1 {
				k.factor(a)[tri.Packed(i)+c] = l(first+i, first+c)
			}
		}
		k.adoptFactor(a)
		k.Prepare(a)
	}
	adopt(j.x, r.Covariates, 0)
	adopt(j.y, r.response, nx)

	column := make([]float64, ny)
	for c := range nx {
		for i := range column {
			column[i] = -l(nx+i, c)
		}
		tri.SolvePacked(column, j.y.factor(r.response))
		for i, slope := range column {
			r.slopes[i*nx+c] = slope
		}
	}
	return r
}

// At writes the prepared atom of the response at the covariates x, and returns their log density.
func (r *Regression) At(dst Atom, x []float64) float64 {
	j := r.joint
	copy(dst, r.response)
	for i := range j.y.d {
		for c, value := range x {
			dst[i] += r.slopes[i*len(x)+c] * (value - r.Covariates[c])
		}
	}
	j.y.Prepare(dst)
	var logDensity [1]float64
	j.x.LogDensity(logDensity[:], r.Covariates, vec.Matrix{Data: x, Rows: 1, Stride: 1}, 0)
	return logDensity[0]
}

// Priors returns what a joint base measure implies for the response alone, and for the covariates alone.
// They follow its hyperparameters, and cannot learn.
func (j *Joint) Priors(p Prior) (response, covariates Prior) {
	return newNIWMargin(p.(*niw), j.y, 0), newNIWMargin(p.(*niw), j.x, j.y.d)
}

// A niwMargin is the normal-inverse-Wishart of a run of another's coordinates.
type niwMargin struct {
	*niw
	whole *niw
	first int
}

func newNIWMargin(whole *niw, k gaussian, first int) Prior {
	p := niwMargin{makeNIW(k, whole.mean[first:][:k.d], make([]float64, k.d*k.d), nil), whole.Clone().(*niw), first}
	p.SetHyper(whole.Hyper())
	return p
}

func (p niwMargin) Clone() Prior     { return newNIWMargin(p.whole, p.k, p.first) }
func (p niwMargin) Hyper() []float64 { return p.whole.Hyper() }

func (p niwMargin) SetHyper(h []float64) {
	p.whole.SetHyper(h)
	d, all := p.k.d, p.whole.k.d
	p.kappa, p.nu = p.whole.kappa, p.whole.nu-float64(all-d)
	for i := range d {
		copy(p.psi[i*d:][:d], p.whole.psi[(p.first+i)*all+p.first:])
	}
	p.refresh()
}
