package kernel

import (
	"errors"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// projectedGamma is the direction of d independent Gamma(αₖ, βₖ) variables. With
// A = Σαₖ, its density at x is
//
//	Γ(A) Π βₖ^αₖ xₖ^(αₖ−1) / Γ(αₖ)  ÷  (β·x)^A
//
// per area on the sphere when |x| = 1, and on the simplex when Σxₖ = 1. β₀ is 1.
//
// Shapes and rates are almost collinear in the posterior, so the free coordinates
// are ones that the data separate. With tₖ = 1/αₖ + 1/(2αₖ²), nearly the variance
// of log xₖ, they are the mean of each log(xₖ/x₀), then log Σtₖ, then each log(tₖ/t₀).
//
// The features are log xₖ, xₖ and log(xₖ/x₀).
type projectedGamma struct{ d int }

// The numbers that follow the free coordinates: four scalars, then runs of d.
const (
	pgLogConstant = iota
	pgTotal
	pgDigammaTotal
	pgLogBeta
	pgScalars
)

const (
	pgPower   = iota // α − 1
	pgRate           // β
	pgShape          // α
	pgLogRate        // log β
	pgDigamma        // ψ(α)
	pgDrift          // derivative of meanLog with respect to log α
	pgShare          // t / Σt
	pgRuns
)

func (k projectedGamma) Dim() int              { return k.d }
func (k projectedGamma) Features() int         { return 3*k.d - 1 }
func (k projectedGamma) Params() int           { return 2*k.d - 1 }
func (k projectedGamma) Size() int             { return k.Params() + pgScalars + pgRuns*k.d }
func (k projectedGamma) Embedding() (int, int) { return 2 * k.d, k.d - 1 }
func (k projectedGamma) Locations() int        { return k.d - 1 }

func (k projectedGamma) scalars(a Atom) []float64 { return a[k.Params():][:pgScalars] }

func (k projectedGamma) run(a Atom, which int) []float64 {
	return a[k.Params()+pgScalars+which*k.d:][:k.d]
}

func (k projectedGamma) Encode(dst, x []float64) {
	for i, v := range x[:k.d] {
		dst[i], dst[k.d+i] = v, special.Exp(v)
		if i > 0 {
			dst[2*k.d+i-1] = v - x[0]
		}
	}
}

// poleShift keeps meanLog finite as a shape goes to zero.
const poleShift = 0.02

// meanLog is ψ(α), the mean log of a Gamma variable, with its pole moved off zero.
func meanLog(alpha, digammaAbove float64) float64 { return digammaAbove - 1/(alpha+poleShift) }

func (k projectedGamma) Prepare(a Atom) {
	share, shape, logRate := k.run(a, pgShare), k.run(a, pgShape), k.run(a, pgLogRate)
	power, rate, scalars := k.run(a, pgPower), k.run(a, pgRate), k.scalars(a)
	sum := 1.0
	share[0] = 1
	for i := 1; i < k.d; i++ {
		share[i] = special.Exp(a[k.d-1+i])
		sum += share[i]
	}
	variance := special.Exp(a[k.d-1])
	var total, logGammas, logRates, first float64
	for i := range share {
		share[i] /= sum
		t := variance * share[i]
		if !(t > 1e-12 && t < 1e12) {
			k.void(a)
			return
		}
		alpha := (1 + math.Sqrt(1+2*t)) / (2 * t)
		logGamma, digamma := special.Gammas(alpha + 1)
		if i == 0 {
			first, logRate[0], rate[0] = meanLog(alpha, digamma), 0, 1
		} else {
			logRate[i] = meanLog(alpha, digamma) - first - a[i-1]
			rate[i] = special.Exp(logRate[i])
		}
		if !(math.Abs(logRate[i]) < 600) {
			k.void(a)
			return
		}
		shape[i], power[i] = alpha, alpha-1
		k.run(a, pgDigamma)[i] = digamma - 1/alpha
		k.run(a, pgDrift)[i] = alpha * (special.Trigamma(alpha+1) + 1/((alpha+poleShift)*(alpha+poleShift)))
		total += alpha
		logGammas += logGamma - special.Log(alpha)
		logRates += alpha * logRate[i]
	}
	logGamma, digamma := special.Gammas(total)
	scalars[pgTotal], scalars[pgDigammaTotal] = total, digamma
	scalars[pgLogBeta] = logGammas - logGamma
	scalars[pgLogConstant] = logRates - scalars[pgLogBeta]
}

// void gives zero density to an atom so extreme that float64 cannot evaluate it.
func (k projectedGamma) void(a Atom) {
	clear(a[k.Params():])
	vec.Fill(k.run(a, pgRate), 1)
	vec.Fill(k.run(a, pgShape), 1)
	k.scalars(a)[pgLogConstant] = math.Inf(-1)
}

func (k projectedGamma) isVoid(a Atom) bool { return k.scalars(a)[pgTotal] == 0 }

// setShapesAndRates writes the free coordinates of the given shapes and log rates.
func (k projectedGamma) setShapesAndRates(a Atom, shape, logRate []float64) {
	var sum, t0, first float64
	for i, alpha := range shape {
		t := (1 + 0.5/alpha) / alpha
		mean := meanLog(alpha, special.Digamma(alpha+1)) - logRate[i]
		sum += t
		if i == 0 {
			t0, first = t, mean
			continue
		}
		a[i-1], a[k.d-1+i] = mean-first, special.Log(t/t0)
	}
	a[k.d-1] = special.Log(sum)
}

func (k projectedGamma) fromNatural(a Atom, p Natural) error {
	if len(p.Alpha) != k.d || len(p.Beta) != k.d || !(slices.Min(p.Alpha) > 0 && slices.Min(p.Beta) > 0) {
		return errors.New("alpha and beta each need one positive number for every coordinate")
	}
	logRate := make([]float64, k.d)
	vec.Log(logRate, p.Beta)
	k.setShapesAndRates(a, p.Alpha, logRate)
	if k.Prepare(a); k.isVoid(a) {
		return errors.New("alpha or beta is too extreme: keep shapes between 1e-6 and 1e12")
	}
	return nil
}

func (k projectedGamma) LogDensity(dst []float64, a Atom, features vec.Matrix, offset float64) {
	s := k.scalars(a)
	vec.LogLinear(dst, s[pgLogConstant]+offset, k.run(a, pgPower), s[pgTotal], k.run(a, pgRate), features)
}

// AddPrecision adds the curvature of the log ratios' log density at its peak: diag(α) − ααᵀ/A.
func (k projectedGamma) AddPrecision(dst []float64, a Atom) {
	shapes, total := k.run(a, pgShape)[1:], k.scalars(a)[pgTotal]
	for i, shape := range shapes {
		row := dst[i*len(shapes):][:i+1]
		vec.Axpy(row, -shape/total, shapes[:i+1])
		row[i] += shape
	}
}

// LogMass uses the fact that β₁x₁ / (β·x) is Beta(α₁, α₀).
func (k projectedGamma) LogMass(dst []float64, a Atom, intervals []Interval) {
	if k.isVoid(a) {
		vec.Fill(dst, math.Inf(-1))
		return
	}
	shape, logRate, logBeta := k.run(a, pgShape), k.run(a, pgLogRate)[1], k.scalars(a)[pgLogBeta]
	var hi float64
	var hiUpper bool
	for i, span := range intervals {
		lo, loUpper := hi, hiUpper
		if i == 0 || span.Lo != intervals[i-1].Hi {
			lo, loUpper = special.LogBetaTail(shape[1], shape[0], logBeta, span.Lo+logRate)
		}
		hi, hiUpper = special.LogBetaTail(shape[1], shape[0], logBeta, span.Hi+logRate)
		switch {
		case loUpper:
			dst[i] = special.LogSubExp(lo, min(lo, hi))
		case hiUpper:
			dst[i] = special.LogSubExp(0, min(0, special.LogAddExp(lo, hi)))
		default:
			dst[i] = special.LogSubExp(hi, min(lo, hi))
		}
	}
}

func (k projectedGamma) Draw(dst []float64, a Atom, r *rng.Rand) {
	for i, alpha := range k.run(a, pgShape) {
		dst[i] = r.LogGamma(alpha) - k.run(a, pgLogRate)[i]
	}
}

// Transport uses that a Gamma(α) variable is a Gamma(α + 1) one times a uniform to the power 1/α.
func (k projectedGamma) Transport(dst []float64, a Atom, scores []float64, r *rng.Rand) {
	for i, alpha := range k.run(a, pgShape) {
		if dst[i] = -k.run(a, pgLogRate)[i]; alpha < 1 {
			dst[i] += special.LogNormalCDF(scores[k.d+i]) / alpha
			alpha++
		}
		dst[i] += special.Log(r.GammaFrom(alpha, scores[i]))
	}
}

func (k projectedGamma) Centre(dst []float64, a Atom) {
	dst[0] = 0
	copy(dst[1:], a[:k.d-1])
}

func (k projectedGamma) Lift(features []float64, a Atom, r *rng.Rand) {
	x := features[k.d : 2*k.d]
	logRadius := r.LogGamma(k.scalars(a)[pgTotal]) - special.Log(vec.Dot(k.run(a, pgRate), x))
	for i := range x {
		features[i] += logRadius
		x[i] = special.Exp(features[i])
	}
}

// Nudge moves one location or one log tₖ. Each tₖ moves alone because, once the radii are
// known, the first shape is far more certain than the others.
func (k projectedGamma) Nudge(a Atom, i int, step float64) {
	if i < k.d-1 {
		a[i] += step
		return
	}
	i -= k.d - 1
	a[k.d-1] += math.Log1p(k.run(a, pgShare)[i] * math.Expm1(step))
	if i > 0 {
		a[k.d-1+i] += step
		return
	}
	for j := k.d; j < k.Params(); j++ {
		a[j] -= step
	}
}

func (k projectedGamma) LiftedLogDensity(a Atom, sums []float64, n float64) float64 {
	if k.isVoid(a) {
		return math.Inf(-1)
	}
	s := k.scalars(a)
	return n*(s[pgLogConstant]-special.Lgamma(s[pgTotal])) +
		vec.Dot(k.run(a, pgPower), sums[:k.d]) - vec.Dot(k.run(a, pgRate), sums[k.d:2*k.d])
}
