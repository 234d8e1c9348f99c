package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// contrastT is the Student t law of the differences zₖ − z₀ of uncorrelated
// variables. It is the same law whichever variable comes first.
type contrastT struct {
	mean, precision []float64
	total           float64 // of the precisions
	freedom         float64
	logConstant     float64
}

func newContrastT(mean, variance []float64, freedom float64) *contrastT {
	t := &contrastT{mean: mean, freedom: freedom}
	logDet, n := 0.0, float64(len(mean)-1)
	for _, v := range variance {
		t.precision = append(t.precision, 1/v)
		t.total += 1 / v
		logDet += special.Log(v)
	}
	t.logConstant = special.Lgamma((t.freedom+n)/2) - special.Lgamma(t.freedom/2) -
		n/2*special.Log(t.freedom*math.Pi) - (logDet+special.Log(t.total))/2
	return t
}

func (t *contrastT) draw(x []float64, r *rng.Rand) {
	scale := t.freedom / (2 * r.Gamma(t.freedom/2))
	first := t.mean[0] + r.Normal()*math.Sqrt(scale/t.precision[0])
	for i := range x {
		x[i] = t.mean[i+1] + r.Normal()*math.Sqrt(scale/t.precision[i+1]) - first
	}
}

func (t *contrastT) residual(x []float64, i int) float64 { return x[i] - t.mean[i+1] + t.mean[0] }

// distance returns the squared Mahalanobis distance and the weighted mean residual.
func (t *contrastT) distance(x []float64) (squared, shift float64) {
	for i := range x {
		e := t.residual(x, i)
		squared += t.precision[i+1] * e * e
		shift += t.precision[i+1] * e
	}
	return squared - shift*shift/t.total, shift / t.total
}

func (t *contrastT) logDensity(x []float64) float64 {
	squared, _ := t.distance(x)
	return t.logConstant - (t.freedom+float64(len(x)))/2*special.Log(1+squared/t.freedom)
}

func (t *contrastT) score(grad, x []float64) {
	squared, shift := t.distance(x)
	weight := (t.freedom + float64(len(x))) / (t.freedom + squared)
	for i := range x {
		grad[i] -= weight * t.precision[i+1] * (t.residual(x, i) - shift)
	}
}

func (t *contrastT) curvature(dst []float64, p int) {
	for i, u := range t.precision[1:] {
		dst[i*p+i] += u
		for j, v := range t.precision[1:] {
			dst[i*p+j] -= u * v / t.total
		}
	}
}

// wrappedCauchy is a heavy-tailed law on the circle, uniform when its scale is large.
type wrappedCauchy struct{ centre, scale float64 }

func (c wrappedCauchy) draw(x []float64, r *rng.Rand) {
	x[0] = wrap(c.centre + c.scale*math.Tan(math.Pi*(r.Float64()-0.5)))
}

// denominator is cosh(scale) − cos(x − centre), free of cancellation.
func (c wrappedCauchy) denominator(x float64) float64 {
	u, v := math.Sinh(c.scale/2), math.Sin((x-c.centre)/2)
	return 2 * (u*u + v*v)
}

func (c wrappedCauchy) logDensity(x []float64) float64 {
	return special.Log(math.Sinh(c.scale)/c.denominator(x[0])) - logTwoPi
}

func (c wrappedCauchy) score(grad, x []float64) {
	grad[0] -= math.Sin(x[0]-c.centre) / c.denominator(x[0])
}

func (c wrappedCauchy) curvature(dst []float64, _ int) {
	dst[0] += max(0.5/(c.scale*c.scale), 0.3)
}
