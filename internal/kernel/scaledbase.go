package kernel

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// scaledBase is the default base measure of the Smooth kernels:
//
//	locations    ~ a heavy-tailed law with the data's centre and spread
//	1 / variance ~ Gamma(1.5, floor + b),   log b ~ N(log(data variance) − 1.5, 2²)
//	shape k      = eₖ − e₀,   eₖ ~ N(δₖ, 1)
//
// Learning b lets clusters be as tight as the data say. With three or more
// coordinates, δₖ ~ N(log variance of coordinate k, 1) is learned too; otherwise it
// is 0. No coordinate plays a special part, so their order does not matter.
type scaledBase struct {
	k        Smooth
	location locationLaw
	shapes   int
	// floor guards against ties; see Sample.tieScatter.
	floor float64
	// hyperMean is the prior mean of hyper, which holds log b, then any δ.
	hyperMean, hyper []float64
	rate, logRate    float64
}

const (
	precisionShape = 1.5
	logScaleSD     = 2.0
)

// A locationLaw is an immutable prior for an atom's locations.
type locationLaw interface {
	draw(x []float64, r *rng.Rand)
	logDensity(x []float64) float64
	score(grad, x []float64)
	// curvature adds to the top left of a p×p matrix.
	curvature(dst []float64, p int)
}

func newScaledBase(k Smooth, location locationLaw, variance, tieScatter float64, shapeMeans []float64) *scaledBase {
	p := &scaledBase{k: k, location: location, shapes: k.Params() - k.Locations() - 1, floor: tieScatter / 2}
	p.hyperMean = append([]float64{math.Log(variance) - 1.5}, shapeMeans...)
	p.hyper = make([]float64, len(p.hyperMean))
	p.SetHyper(p.hyperMean)
	return p
}

func (k projectedGamma) defaultPrior(s Sample) describedPrior {
	d := float64(k.d)
	average, centred := make([]float64, s.Points.Rows), make([]float64, s.Points.Rows)
	for i := range k.d {
		vec.Axpy(average, 1/d, s.Points.Col(i))
	}
	means, variances, ties := make([]float64, k.d), make([]float64, k.d), 0.0
	for i := range k.d {
		copy(centred, s.Points.Col(i))
		vec.Axpy(centred, -1, average)
		means[i], variances[i] = s.spread(centred)
		variances[i] *= d / (d - 1)
		ties += s.tieScatter(centred) * d / (d - 1)
	}
	location := newContrastT(means, variances)
	if k.d == 2 {
		return newScaledBase(k, location, vec.Sum(variances), ties, nil)
	}
	shapeMeans := make([]float64, k.d)
	vec.Log(shapeMeans, variances)
	return shiftedBase{newScaledBase(k, location, vec.Sum(variances), ties, shapeMeans), make([]float64, k.d)}
}

func (p *scaledBase) String() string {
	return "cluster centres have a heavy-tailed law with the data's mean and spread, " +
		"and cluster precisions are Gamma(1.5, b) with b learned"
}

func (p *scaledBase) Clone() Prior {
	c := *p
	c.hyper = slices.Clone(p.hyper)
	return &c
}

func (p *scaledBase) Hyper() []float64 { return p.hyper }

func (p *scaledBase) SetHyper(h []float64) {
	copy(p.hyper, h)
	p.rate = p.floor + math.Exp(p.hyper[0])
	p.logRate = math.Log(p.rate)
}

// split returns an atom's locations, log variance and shapes.
func (p *scaledBase) split(a []float64) (location []float64, logVariance float64, shapes []float64) {
	n := p.k.Locations()
	return a[:n], a[n], a[n+1:][:p.shapes]
}

// shapeMean returns the prior mean of shape i.
func (p *scaledBase) shapeMean(i int) float64 {
	if len(p.hyper) == 1 {
		return 0
	}
	return p.hyper[2+i] - p.hyper[1]
}

// shapeShift returns the mean over all coordinates, the reference included, of the shapes' residuals.
func (p *scaledBase) shapeShift(shapes []float64) float64 {
	sum := 0.0
	for i, v := range shapes {
		sum += v - p.shapeMean(i)
	}
	return sum / float64(p.shapes+1)
}

func (p *scaledBase) Draw(a Atom, r *rng.Rand) {
	location, _, shapes := p.split(a)
	p.location.draw(location, r)
	a[len(location)] = p.logRate - r.LogGamma(precisionShape)
	reference := r.Normal()
	for i := range shapes {
		shapes[i] = p.shapeMean(i) + r.Normal() - reference
	}
	p.k.Prepare(a)
}

var logGammaPrecisionShape = special.Lgamma(precisionShape)

func (p *scaledBase) LogDensity(a Atom) float64 {
	location, v, shapes := p.split(a)
	sum := p.location.logDensity(location) + precisionShape*(p.logRate-v) - p.rate*math.Exp(-v) - logGammaPrecisionShape
	shift := p.shapeShift(shapes)
	for i, s := range shapes {
		e := s - p.shapeMean(i)
		sum -= (e*(e-shift) + logTwoPi) / 2
	}
	return sum - math.Log(float64(p.shapes+1))/2
}

func (p *scaledBase) Score(grad []float64, a Atom) {
	location, v, shapes := p.split(a)
	n := len(location)
	p.location.score(grad, location)
	grad[n] += p.rate*math.Exp(-v) - precisionShape
	shift := p.shapeShift(shapes)
	for i, s := range shapes {
		grad[n+1+i] -= s - p.shapeMean(i) - shift
	}
}

func (p *scaledBase) Curvature(dst []float64, a Atom) {
	size, n := p.k.Params(), p.k.Locations()
	p.location.curvature(dst, size)
	dst[n*size+n] += max(p.rate*math.Exp(-a[n]), precisionShape/2)
	for i := n + 1; i < size; i++ {
		dst[i*size+i]++
		for j := n + 1; j < size; j++ {
			dst[i*size+j] -= 1 / float64(p.shapes+1)
		}
	}
}

func (p *scaledBase) Learn(atoms []Atom, r *rng.Rand) {
	count, precisions := float64(len(atoms)), 0.0
	for _, a := range atoms {
		precisions += math.Exp(-a[p.k.Locations()])
	}
	target := func(h float64) float64 {
		rate, z := p.floor+math.Exp(h), (h-p.hyperMean[0])/logScaleSD
		return count*precisionShape*math.Log(rate) - rate*precisions - z*z/2
	}
	// A draw from the likelihood crosses any distance at once, but is seldom above a floor that binds.
	weight := func(h float64) float64 {
		z := (h - p.hyperMean[0]) / logScaleSD
		return math.Log(p.floor+math.Exp(h)) - h - z*z/2
	}
	if h := math.Log(r.Gamma(count*precisionShape)/precisions - p.floor); r.Accept(weight(h) - weight(p.hyper[0])) {
		p.hyper[0] = h
	}
	current := target(p.hyper[0])
	for range 2 {
		h := p.hyper[0] + 2*r.Normal()/math.Sqrt(count*precisionShape)
		if proposed := target(h); r.Accept(proposed - current) {
			p.hyper[0], current = h, proposed
		}
	}
	p.SetHyper(p.hyper)
	if len(p.hyper) > 1 {
		p.learnShapes(atoms, r)
	}
}

// learnShapes draws δ given the atoms. They inform only its contrasts, so its mean stays put.
func (p *scaledBase) learnShapes(atoms []Atom, r *rng.Rand) {
	delta, prior, precision := p.hyper[1:], p.hyperMean[1:], float64(len(atoms)+1)
	for i := range delta {
		sum := prior[i]
		for _, a := range atoms {
			if _, _, shapes := p.split(a); i > 0 {
				sum += shapes[i-1]
			}
		}
		delta[i] = sum/precision + r.Normal()/math.Sqrt(precision)
	}
	shift := (vec.Sum(prior) - vec.Sum(delta)) / float64(len(delta))
	for i := range delta {
		delta[i] += shift
	}
}
