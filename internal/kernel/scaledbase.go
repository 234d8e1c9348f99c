package kernel

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Scaled is a base measure for Smooth kernels that takes its scale from the data:
//
//	locations    ~ a heavy-tailed law with the data's centre and spread
//	1 / variance ~ Gamma(PrecisionShape, floor + b),   log(b / data's variance) ~ LogScale
//	shape k      = eₖ − e₀,   eₖ ~ N(δₖ, ShapeSD²)
//
// Learning b lets components be as tight as the data say. With three or more coordinates,
// δₖ ~ N(log variance of coordinate k, ShapeMeanSD²) is learned too; otherwise it is 0.
// There the Gamma's shape is learned as well, about PrecisionShape, so that components may be as unlike in width as the data say.
// No coordinate plays a special part, so their order does not matter.
type Scaled struct {
	// LocationFreedom is the degrees of freedom of the locations' Student t. On the whole
	// circle they are wrapped Cauchy instead.
	LocationFreedom float64
	PrecisionShape  float64
	// PrecisionShapeSD is that of the log of a learned shape. With 0 the shape is fixed.
	PrecisionShapeSD     float64
	LogScale             NormalLaw
	ShapeSD, ShapeMeanSD float64
	// Data that cover the circle evenly have an infinite variance. It is capped at
	// MaxCircleSpread for the locations, and at MaxCircleVariance for b.
	MaxCircleSpread, MaxCircleVariance float64
}

func (s *Scaled) valid() bool {
	return isLog(s.LogScale.Mean) && between(0, MaxSetting, s.PrecisionShapeSD) &&
		positive(s.LocationFreedom, s.PrecisionShape, s.LogScale.SD, s.ShapeSD, s.ShapeMeanSD, s.MaxCircleSpread, s.MaxCircleVariance)
}

// scaledBase is the Prior of Scaled.
type scaledBase struct {
	Scaled
	k        Smooth
	location locationLaw
	shapes   int
	floor    float64
	// hyperMean is the prior mean of hyper, which holds log b, then any δ, then any log shape.
	hyperMean, hyper []float64

	shape, rate, logRate, logGamma float64 // of the precision's law
	shapePrecision                 float64
}

// A locationLaw is an immutable prior for an atom's locations.
type locationLaw interface {
	draw(x []float64, r *rng.Rand)
	logDensity(x []float64) float64
	score(grad, x []float64)
	// curvature adds to the top left of a p×p matrix.
	curvature(dst []float64, p int)
}

func (s *Scaled) prior(k Smooth, m Measures) describedPrior {
	p := &scaledBase{
		Scaled: *s, k: k, shapes: k.Params() - k.Locations() - 1, floor: m.Floor[0],
		hyperMean: slices.Clone(m.HyperMean), shapePrecision: 1 / (s.ShapeSD * s.ShapeSD),
	}
	if p.learnsShape() {
		p.hyperMean = append(p.hyperMean, math.Log(s.PrecisionShape))
	}
	p.hyper = make([]float64, len(p.hyperMean))
	p.location = newContrastT(m.Mean, m.Variance, s.LocationFreedom)
	if _, periodic := k.(Periodic); periodic {
		p.location = wrappedCauchy{m.Mean[0], math.Sqrt(m.Variance[0])}
	}
	p.SetHyper(p.hyperMean)
	if len(p.hyper) > 1 {
		return shiftedBase{p, make([]float64, k.Dim())}
	}
	return p
}

// measures returns the Measures for data of this total variance and tie scatter.
func (s *Scaled) measures(means, variances []float64, variance, tieScatter float64) Measures {
	return Measures{Mean: means, Variance: variances, HyperMean: []float64{math.Log(variance) + s.LogScale.Mean}, Floor: []float64{tieScatter / 2}}
}

func (m Measures) suitsScaled(k Smooth) bool {
	places, hypers := k.Locations()+1, 1
	if _, periodic := k.(Periodic); periodic {
		places = 1
	}
	if k.Dim() > 2 {
		hypers += k.Dim()
	}
	return len(m.Mean) == places && len(m.Variance) == places && len(m.HyperMean) == hypers && len(m.Floor) == 1 &&
		between(-MaxSetting, MaxSetting, m.Mean...) && positive(m.Variance...) && isLog(m.HyperMean...) && between(0, MaxSetting, m.Floor...)
}

func (k projectedGamma) measure(s Sample, b Base) Measures {
	logs := s.centredLogs(k.d, b.Ties)
	m := b.Scaled.measures(logs.means, logs.variances, vec.Sum(logs.variances), vec.Sum(logs.ties))
	if k.d > 2 {
		m.HyperMean = append(m.HyperMean, logs.variances...)
		vec.Log(m.HyperMean[1:], logs.variances)
	}
	return m
}

func (p *scaledBase) String() string {
	precisions := fmt.Sprintf("Gamma(%g, b) with b learned", p.PrecisionShape)
	if p.learnsShape() {
		precisions = "Gamma(a, b) with a and b learned"
	}
	return "component centres have a heavy-tailed law with the data's mean and spread, and component precisions are " + precisions
}

func (p *scaledBase) learnsShape() bool { return p.PrecisionShapeSD > 0 && p.k.Dim() > 2 }

func (p *scaledBase) Clone() Prior {
	c := *p
	c.hyper = slices.Clone(p.hyper)
	return &c
}

func (p *scaledBase) Hyper() []float64 { return p.hyper }

func (p *scaledBase) SetHyper(h []float64) {
	copy(p.hyper, h)
	p.rate = p.floor + special.Exp(p.hyper[0])
	if p.shape = p.PrecisionShape; p.learnsShape() {
		p.shape = special.Exp(p.hyper[len(p.hyper)-1])
	}
	p.logRate, p.logGamma = math.Log(p.rate), special.Lgamma(p.shape)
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
	a[len(location)] = p.logRate - r.LogGamma(p.shape)
	reference := p.ShapeSD * r.Normal()
	for i := range shapes {
		shapes[i] = p.shapeMean(i) + p.ShapeSD*r.Normal() - reference
	}
	p.k.Prepare(a)
}

func (p *scaledBase) LogDensity(a Atom) float64 {
	location, v, shapes := p.split(a)
	sum := p.location.logDensity(location) + p.shape*(p.logRate-v) - p.rate*special.Exp(-v) - p.logGamma
	shift := p.shapeShift(shapes)
	for i, s := range shapes {
		e := s - p.shapeMean(i)
		sum -= (p.shapePrecision*e*(e-shift) + logTwoPi) / 2
	}
	return sum - float64(p.shapes)*math.Log(p.ShapeSD) - math.Log(float64(p.shapes+1))/2
}

func (p *scaledBase) Score(grad []float64, a Atom) {
	location, v, shapes := p.split(a)
	n := len(location)
	p.location.score(grad, location)
	grad[n] += p.rate*special.Exp(-v) - p.shape
	shift := p.shapeShift(shapes)
	for i, s := range shapes {
		grad[n+1+i] -= p.shapePrecision * (s - p.shapeMean(i) - shift)
	}
}

func (p *scaledBase) Curvature(dst []float64, a Atom) {
	size, n := p.k.Params(), p.k.Locations()
	p.location.curvature(dst, size)
	dst[n*size+n] += max(p.rate*special.Exp(-a[n]), p.shape/2)
	for i := n + 1; i < size; i++ {
		dst[i*size+i] += p.shapePrecision
		for j := n + 1; j < size; j++ {
			dst[i*size+j] -= p.shapePrecision / float64(p.shapes+1)
		}
	}
}

func (p *scaledBase) Learn(atoms []Atom, r *rng.Rand) {
	count, precisions, logPrecisions := float64(len(atoms)), 0.0, 0.0
	for _, a := range atoms {
		precisions, logPrecisions = precisions+special.Exp(-a[p.k.Locations()]), logPrecisions-a[p.k.Locations()]
	}
	target := func(h float64) float64 {
		rate, z := p.floor+special.Exp(h), (h-p.hyperMean[0])/p.LogScale.SD
		return count*p.shape*math.Log(rate) - rate*precisions - z*z/2
	}
	// Two kinds of proposal for log b. A draw from the likelihood can jump any distance, but fails
	// when the floor is most of the rate. A random walk then still moves.
	weight := func(h float64) float64 {
		z := (h - p.hyperMean[0]) / p.LogScale.SD
		return math.Log(p.floor+special.Exp(h)) - h - z*z/2
	}
	if h := math.Log(r.Gamma(count*p.shape)/precisions - p.floor); r.Accept(weight(h) - weight(p.hyper[0])) {
		p.hyper[0] = h
	}
	current := target(p.hyper[0])
	for range 2 {
		h := p.hyper[0] + 2*r.Normal()/math.Sqrt(count*p.shape)
		if proposed := target(h); r.Accept(proposed - current) {
			p.hyper[0], current = h, proposed
		}
	}
	p.SetHyper(p.hyper)
	if len(p.hyper) > 1 {
		p.learnShapes(atoms, r)
	}
	if p.learnsShape() {
		p.walkPrecisionShape(count, precisions, logPrecisions, r)
	}
}

// walkPrecisionShape makes Metropolis moves that scale the Gamma's shape and b together, and so hold its mean.
func (p *scaledBase) walkPrecisionShape(count, precisions, logPrecisions float64, r *rng.Rand) {
	last := len(p.hyper) - 1
	shift := func(step float64) (logTarget float64) {
		p.hyper[0], p.hyper[last] = p.hyper[0]+step, p.hyper[last]+step
		p.SetHyper(p.hyper)
		u, v := (p.hyper[0]-p.hyperMean[0])/p.LogScale.SD, (p.hyper[last]-p.hyperMean[last])/p.PrecisionShapeSD
		return count*(p.shape*p.logRate-p.logGamma) + p.shape*logPrecisions - p.rate*precisions - (u*u+v*v)/2
	}
	current := shift(0)
	for range 3 {
		step := 2 * r.Normal() / math.Sqrt(count/2+1/(p.PrecisionShapeSD*p.PrecisionShapeSD))
		if proposed := shift(step); r.Accept(proposed - current) {
			current = proposed
		} else {
			shift(-step)
		}
	}
}

// learnShapes draws δ given the atoms. They inform only its contrasts, so its mean stays put.
func (p *scaledBase) learnShapes(atoms []Atom, r *rng.Rand) {
	delta, prior, priorPrecision := p.hyper[1:][:p.k.Dim()], p.hyperMean[1:][:p.k.Dim()], 1/(p.ShapeMeanSD*p.ShapeMeanSD)
	precision := priorPrecision + float64(len(atoms))*p.shapePrecision
	for i := range delta {
		sum := priorPrecision * prior[i]
		for _, a := range atoms {
			if _, _, shapes := p.split(a); i > 0 {
				sum += p.shapePrecision * shapes[i-1]
			}
		}
		delta[i] = sum/precision + r.Normal()/math.Sqrt(precision)
	}
	shift := (vec.Sum(prior) - vec.Sum(delta)) / float64(len(delta))
	for i := range delta {
		delta[i] += shift
	}
}
