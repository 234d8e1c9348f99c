package posterior_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// givenLast makes the second of two columns of measurements a covariate.
func givenLast(obs *space.Observations) *space.Observations {
	obs.Given = &space.Covariates{Space: spaceOf(space.Values, 1), Values: obs.Values[1:]}
	obs.Space, obs.Values, obs.Steps, obs.Given.Columns = spaceOf(space.Values, 1), obs.Values[:1], nil, []string{"x1"}
	return obs
}

func TestConditionalAnswersAreThoseOfTheKnownMixture(t *testing.T) {
	m := truth{space: spaceOf(space.Values, 2), kernel: kernel.GaussianName, weights: [][]float64{{0.8, 0.2}, {0.3, 0.7}}, atoms: []kernel.Natural{
		{Mean: []float64{0, -1}, Cov: [][]float64{{0.5, 0.5}, {0.5, 1}}}, {Mean: []float64{4, 1}, Cov: [][]float64{{0.25, 0}, {0, 1}}},
	}}
	obs, d := m.rows(200)
	p := posteriorOf(givenLast(obs), m.kernel, 2, 200, d)
	const x, y = 104, 112
	lines := []distuv.Normal{{Mu: 100 + 0.5*(x-90), Sigma: 5}, {Mu: 140, Sigma: 5}}
	at := must(p.Given(x))
	for group, weights := range m.weights {
		first, second := weights[0]*distuv.Normal{Mu: 90, Sigma: 10}.Prob(x), weights[1]*distuv.Normal{Mu: 110, Sigma: 10}.Prob(x)
		share := first / (first + second)
		density := share*lines[0].Prob(y) + (1-share)*lines[1].Prob(y)
		near(t, "the density at a point with its covariate", must(p.Density([][]float64{{y, x}}, group, 0.95))[0].Mean, density, 0.005*density)
		near(t, "the density of the conditional posterior", must(at.Density([][]float64{{y}}, group, 0.95))[0].Mean, density, 0.005*density)
		overall := weights[0]*distuv.Normal{Mu: 100, Sigma: math.Sqrt(50)}.Prob(y) + weights[1]*lines[1].Prob(y)
		near(t, "the density over all covariates", must(p.Density([][]float64{{y}}, group, 0.95))[0].Mean, overall, 0.005*overall)

		e := must(at.Estimate(posterior.Question{Groups: []int{group}, Above: []float64{125}}, 0.95))
		for _, q := range e.Quantities {
			if want, known := map[string]float64{posterior.Mean: share*lines[0].Mu + (1-share)*lines[1].Mu, "above": 1 - share}[q.Name]; known {
				near(t, q.Name, q.Mean, want, 0.004*want)
			}
		}
	}
	if peaks := at.Modes().Peaks; len(peaks) != 2 || math.Abs(peaks[0].At[0]-lines[0].Mu) > 0.1 || len(must(p.Given(55)).Modes().Peaks) != 1 {
		t.Errorf("the peaks are %+v, want two here and one far below", peaks)
	}

	// Far below, only the first line counts. 100 is usual among all the rows, but not there.
	rows := rowsOf(m.space, []float64{100, 60, 0, 0}, []float64{100, 90, 0, 0}, []float64{100, -500, 0, 0})
	givenLast(opaque.Get(rows))
	got := must(p.Clusters().Predict(rows))
	near(t, "the tail at the first line's own middle", got[1].PTail, 1, 0.05)
	if got[0].PTail > 0.05 || got[1].Extrapolated || !got[2].Extrapolated {
		t.Errorf("the predictions are %+v", got)
	}
}

// A row whose value is missing still shows its covariate, so such a fit is what a conditional score should be of.
func TestAConditionalScoreEqualsBlankingItsValue(t *testing.T) {
	y, x := []float64{95, 99, 104, 121, 118, 60}, []float64{90, 97, 103, 108, 116, 135}
	for name, groups := range map[string][]int32{"no groups": nil, "small groups": {0, 1, 0, 1, 1, 2}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fit := func(blank, draws int) *posterior.Posterior {
				obs := givenLast(&space.Observations{Values: [][]float64{slices.Clone(y), x}, Row: make([]int32, len(y)), Group: groups})
				spec := model.Spec{Kernel: kernel.GaussianName, Mixing: mixing.DP, Prior: model.Paper}
				if groups != nil {
					obs.Groups, spec.Mixing = []string{"a", "b", "c"}, mixing.HDP
				}
				if blank >= 0 {
					obs.Steps = [][]float64{make([]float64, len(y))}
					obs.Values[0][blank], obs.Steps[0][blank] = 100, space.Missing
				}
				return sampled(obs, spec, draws)
			}
			p, inverses, total := fit(-1, 15_000), make([][]float64, len(y)), 0.0
			must(0, p.LogLikelihood(func(_, _ int, logLik []float64) error {
				for i, x := range logLik {
					inverses[i] = append(inverses[i], math.Exp(-x))
				}
				return nil
			}))
			for i := range y {
				got, ownError := logMean(inverses[i])
				if total -= got; i%2 == 0 {
					continue
				}
				group, densities := posterior.Pooled, []float64(nil)
				if groups != nil {
					group = int(groups[i])
				}
				must(0, must(fit(i, 10_000).Given(x[i])).DensityDraws([][]float64{{y[i]}}, []int{group}, func(_, _ int, density []float64) error {
					densities = append(densities, density[0])
					return nil
				}))
				want, refitError := logMean(densities)
				near(t, fmt.Sprint("the score of row ", i+1), -got, want, 4.5*math.Hypot(ownError, refitError))
			}
			near(t, "the LPML", p.LPML(), total, 0.05)
		})
	}
}
