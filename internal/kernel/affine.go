package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An Affine prior is that of a Gaussian, which it moves by affine maps of the whitened
// points z = L(x − μ). A velocity is a shift of z and then a lower triangular matrix, packed by
// rows. In those terms every atom has the same Fisher information, which is diagonal. So the
// methods below scale each velocity and force to unit mass, for an atom with n rows.
type Affine interface {
	// MeanLaw writes the centre of the atoms' means, as a point. They vary about it so many times as widely as an atom's rows.
	MeanLaw(centre []float64) (widening float64)
	// LogInvariant returns an atom's log density, up to a constant, in the measure that Glide preserves.
	LogInvariant(a Atom) float64
	// Force writes the gradient of the log posterior, given the moments of rows. It overwrites them.
	Force(dst []float64, a Atom, rows *Moments, n float64)
	// Glide moves an atom at a velocity for some time, and prepares it. The opposite velocity undoes that.
	Glide(a Atom, velocity []float64, time, n float64)
}

func (p *niw) MeanLaw(centre []float64) float64 {
	p.k.Centre(centre, p.mean)
	return 1 / math.Sqrt(p.kappa)
}

// power is that of Lᵢᵢ in the prior's invariant density.
func (p *niw) power(i int) float64 { return p.nu - float64(p.k.d-2*i-2) }

func (p *niw) LogInvariant(a Atom) float64 {
	d, l, sum := p.k.d, p.k.factor(a), -p.kappa*p.distance(a)/2
	for i := range d {
		row := l[tri.Packed(i):tri.Packed(i+1)]
		sum -= p.power(i) * a[d+i] / 2
		for j, u := range row {
			sum -= u * (vec.Dot(row[:j], p.psi[j*d:]) + u*p.psi[j*d+j]/2)
		}
	}
	return sum
}

// masses returns the roots of the masses of a shift, of an entry below the diagonal, and of one on it.
func (p *niw) masses(n float64) (shift, shear, stretch float64) {
	shear = math.Sqrt(n + p.nu)
	return math.Sqrt(n + p.kappa), shear, math.Sqrt2 * shear
}

func (p *niw) Force(dst []float64, a Atom, rows *Moments, n float64) {
	d, l, count := p.k.d, p.k.factor(a), rows.N
	rows.Add(p.mean, p.kappa) // the prior acts as so many rows at its centre
	sums, scatter := p.postMean, rows.Outer
	for i, u := range a[:d] {
		sums[i] = rows.Sum[i] - rows.N*u
		for j, v := range a[:i+1] {
			scatter[i*d+j] += p.psi[i*d+j] - rows.Sum[i]*v - u*sums[j]
			scatter[j*d+i] = scatter[i*d+j]
		}
	}
	shift, shear, stretch := p.masses(n)
	tri.MulPacked(dst[:d], l, sums)
	for i := range d {
		dst[i] /= shift
		row, force := l[tri.Packed(i):tri.Packed(i+1)], dst[d+tri.Packed(i):][:i+1]
		vec.Affine(sums[:i+1], 0, row, vec.Matrix{Data: scatter, Stride: d})
		tri.MulPacked(force, l, sums)
		for j := range i {
			force[j] /= -shear
		}
		force[i] = (count + p.power(i) - force[i]) / stretch
	}
}

func (p *niw) Glide(a Atom, velocity []float64, time, n float64) {
	d, l, s := p.k.d, p.k.factor(a), p.k.shift(a)
	shift, shear, stretch := p.masses(n)
	// Cayley's transform (I − A/2)⁻¹(I + A/2) stands for exp A. plus and minus are its two factors.
	plus, minus := p.postFactor[:len(l)], p.glide[:len(l)]
	for i := range d {
		for j := range i + 1 {
			at := tri.Packed(i) + j
			plus[at], minus[at] = time/2*velocity[d+at]/shear, -time/2*velocity[d+at]/shear
			if i == j {
				plus[at], minus[at] = 1+plus[at]*shear/stretch, 1+minus[at]*shear/stretch
			}
		}
	}
	transform := func(x []float64) {
		tri.MulPacked(p.postMean, plus, x)
		tri.SolvePacked(p.postMean, minus)
		copy(x, p.postMean)
	}
	vec.Axpy(s, time/2/shift, velocity[:d])
	transform(s)
	vec.Axpy(s, time/2/shift, velocity[:d])
	for j := range d {
		column := a[:d]
		clear(column)
		for i := j; i < d; i++ {
			column[i] = l[tri.Packed(i)+j]
		}
		transform(column)
		for i := j; i < d; i++ {
			l[tri.Packed(i)+j] = column[i]
		}
	}
	copy(a[:d], s)
	tri.SolvePacked(a[:d], l)
	p.k.adoptFactor(a) // a step so long that it flips a sign leaves not-a-number, and zero density
	p.k.Prepare(a)
}
