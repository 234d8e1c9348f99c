package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// eachJoint runs a test on atoms of two coordinates and two covariates, drawn from their prior, for measurements and for log ratios.
func eachJoint(t *testing.T, test func(j *Joint, p Prior, a Atom, r *rng.Rand)) {
	t.Helper()
	r := rng.New(5)
	for reference := range 2 {
		j, _ := Join(gaussian{d: 2, reference: reference}, 2)
		p := newNIW(j.whole, []float64{1, -1, 0.5, 0}, []float64{2, 0, 0, 0, 0.5, 1, 0, 0, -0.4, 0.3, 1.5, 0, 0.2, 0.1, 0.6, 1}, 0.7, 9, nil)
		for range 10 {
			test(j, p, drawAtom(j.Kernel, p, r), r)
		}
	}
}

func TestARegressionIsTheConditionalNormal(t *testing.T) {
	eachJoint(t, func(j *Joint, _ Prior, a Atom, r *rng.Rand) {
		p := ToNatural(j.Kernel, a)
		whole, _ := distmv.NewNormal(p.Mean, mat.NewSymDense(4, slices.Concat(p.Cov...)), nil)
		point := make([]float64, j.Dim())
		j.Draw(point, a, r)
		y, x := point[:j.Response.Dim()], point[j.Response.Dim():]
		jacobian := -float64(j.y.reference) * vec.Sum(y)

		regression, atom := j.Regress(a), make(Atom, j.Response.Size())
		ofCovariates := regression.At(atom, x)
		covariates, _ := whole.MarginalNormal([]int{2, 3}, nil)
		checkClose(t, "the covariates' log density", ofCovariates, covariates.LogProb(x), 1e-9)
		given, _ := whole.ConditionNormal([]int{2, 3}, x, nil)
		ofResponse := logDensities(j.Response, atom, encode(j.Response, y))[0]
		checkClose(t, "the response's, given them", ofResponse, given.LogProb(y[j.y.reference:])+jacobian, 1e-9)
		checkClose(t, "that of both", logDensities(j.Kernel, a, encode(j.Kernel, point))[0], ofCovariates+ofResponse, 1e-9)

		copy(atom, j.AppendResponse(nil, a))
		j.Response.Prepare(atom)
		alone, _ := whole.MarginalNormal([]int{0, 1}, nil)
		checkClose(t, "the response's alone", logDensities(j.Response, atom, encode(j.Response, y))[0], alone.LogProb(y[j.y.reference:])+jacobian, 1e-9)
	})
}

func TestThePriorsOfEitherPartAreMarginsOfTheJoint(t *testing.T) {
	tested := map[*Joint]bool{}
	eachJoint(t, func(j *Joint, p Prior, a Atom, r *rng.Rand) {
		if tested[j] {
			return
		}
		tested[j] = true
		y, x, atom := []float64{0, 0.5, -0.5}[1-j.y.reference:], []float64{1, 0.3}, make(Atom, j.Response.Size())
		var ofResponse, ofCovariates []float64
		for range 20_000 {
			p.Draw(a, r)
			regression := j.Regress(a)
			ofCovariates = append(ofCovariates, math.Exp(regression.At(atom, x)))
			copy(atom, j.AppendResponse(nil, a))
			j.Response.Prepare(atom)
			ofResponse = append(ofResponse, math.Exp(logDensities(j.Response, atom, encode(j.Response, y))[0]))
		}
		response, covariates := j.Priors(p)
		logDensity := []float64{0}
		response.Clone().(Predictor).LogPredictive(logDensity, encode(j.Response, y))
		checkMean(t, "the response's density", ofResponse, math.Exp(logDensity[0]))
		covariates.(Predictor).LogPredictive(logDensity, encode(j.Covariates, x))
		checkMean(t, "the covariates' density", ofCovariates, math.Exp(logDensity[0]))
	})
}

func TestMissingCoordinatesLeaveTheMarginalNormal(t *testing.T) {
	eachJoint(t, func(j *Joint, _ Prior, a Atom, r *rng.Rand) {
		p := ToNatural(j.Kernel, a)
		whole, _ := distmv.NewNormal(p.Mean, mat.NewSymDense(4, slices.Concat(p.Cov...)), nil)
		point, first := make([]float64, j.Dim()), j.y.reference
		j.Draw(point, a, r)
		sides := []Sides{{Point: point, Wide: []int{first + 1}, Endless: true}, {Point: point, Wide: []int{first, first + 1}, Endless: true}}
		boxes, got := NewBoxes(j.whole, sides), make([]float64, len(sides))
		j.whole.LogMasses(got, new(Normal), a, &boxes)
		z := point[first:]
		one, _ := whole.MarginalNormal([]int{0, 2, 3}, nil)
		both, _ := whole.MarginalNormal([]int{2, 3}, nil)
		checkClose(t, "with one missing", got[0], one.LogProb([]float64{z[0], z[2], z[3]}), 1e-9)
		checkClose(t, "with two", got[1], both.LogProb(z[2:]), 1e-9)
	})
}
