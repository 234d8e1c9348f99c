package kernel

import (
	"fmt"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// Gammas is the projected Gamma paper's base measure: every shape, and every rate but
// the first, which is 1, has an independent Gamma prior.
type Gammas struct{ Shape, Rate GammaLaw }

func (g *Gammas) valid() bool {
	return positive(g.Shape.Shape, g.Shape.Rate, g.Rate.Shape, g.Rate.Rate)
}

// gammaBase is the Prior of Gammas.
type gammaBase struct {
	fixedHyper
	k           projectedGamma
	shape, rate GammaLaw
	logConstant float64
	work        []float64
}

func newGammaBase(k projectedGamma, shape, rate GammaLaw) *gammaBase {
	constant := func(g GammaLaw) float64 { return g.Shape*math.Log(g.Rate) - special.Lgamma(g.Shape) }
	return &gammaBase{
		k: k, shape: shape, rate: rate, work: NewWork(k),
		logConstant: float64(k.d)*constant(shape) + float64(k.d-1)*constant(rate),
	}
}

func (p *gammaBase) Clone() Prior { return newGammaBase(p.k, p.shape, p.rate) }

func (p *gammaBase) String() string {
	return fmt.Sprintf("each shape is Gamma(%g, %g), the first rate is 1 and each other rate is Gamma(%g, %g)",
		p.shape.Shape, p.shape.Rate, p.rate.Shape, p.rate.Rate)
}

func (p *gammaBase) Draw(a Atom, r *rng.Rand) {
	shape, logRate := p.work[:p.k.d], p.work[p.k.d:2*p.k.d]
	logRate[0] = 0
	for i := range shape {
		shape[i] = r.Gamma(p.shape.Shape) / p.shape.Rate
		if i > 0 {
			logRate[i] = r.LogGamma(p.rate.Shape) - math.Log(p.rate.Rate)
		}
	}
	p.k.setShapesAndRates(a, shape, logRate)
	p.k.Prepare(a)
}

func (p *gammaBase) LogDensity(a Atom) float64 {
	if p.k.isVoid(a) {
		return math.Inf(-1)
	}
	sum, jacobian := p.logConstant, 1.0
	for i, alpha := range p.k.run(a, pgShape) {
		sum += p.shape.Shape*math.Log(alpha) - p.shape.Rate*alpha
		jacobian *= (alpha + 0.5) / (alpha + 1)
		if i > 0 {
			sum += p.rate.Shape*p.k.run(a, pgLogRate)[i] - p.rate.Rate*p.k.run(a, pgRate)[i]
		}
	}
	return sum + math.Log(jacobian)
}

func (p *gammaBase) Score(grad []float64, a Atom) {
	d := p.k.d
	g := p.work[:2*d]
	for i, alpha := range p.k.run(a, pgShape) {
		g[i] = p.shape.Shape - p.shape.Rate*alpha + alpha/(alpha+0.5) - alpha/(alpha+1)
		g[d+i] = p.rate.Shape - p.rate.Rate*p.k.run(a, pgRate)[i]
	}
	p.k.pullBack(grad, 1, a, g)
}

func (p *gammaBase) Curvature(dst []float64, a Atom) {
	d, m := p.k.d, 2*p.k.d
	matrix := p.work[:m*m]
	clear(matrix)
	// The true curvature vanishes in the left tail, where proposals would be far too wide.
	for i, alpha := range p.k.run(a, pgShape) {
		matrix[i*m+i] = max(p.shape.Rate*alpha, p.shape.Shape/3)
		matrix[(d+i)*m+d+i] = max(p.rate.Rate*p.k.run(a, pgRate)[i], p.rate.Shape/3)
	}
	p.k.pullBackMatrix(dst, a, matrix, p.work[m*m:])
}

// fixedHyper is embedded by priors that learn nothing.
type fixedHyper struct{}

func (fixedHyper) Hyper() []float64        { return nil }
func (fixedHyper) SetHyper([]float64)      {}
func (fixedHyper) Learn([]Atom, *rng.Rand) {}
