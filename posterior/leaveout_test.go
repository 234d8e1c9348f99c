package posterior_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

// logMean returns the log of the mean of a chain's values, with its Monte Carlo error from batches.
func logMean(values []float64) (estimate, se float64) {
	const batches = 25
	var means []float64
	for batch := range slices.Chunk(values, len(values)/batches) {
		means = append(means, stat.Mean(batch, nil))
	}
	mean, sd := stat.MeanStdDev(means, nil)
	return math.Log(mean), sd / mean / math.Sqrt(batches)
}

func TestEachScoreEqualsLeavingItsRowOut(t *testing.T) {
	cases := exactCases()
	named := func(name string) exactCase {
		c := cases[slices.IndexFunc(cases, func(c exactCase) bool { return c.Name == name })]
		c.Data = slices.Clone(c.Data)
		return c
	}
	outlier, lone, pairs, tied := named("hdp_niw_fixed"), named("hdp_niw_fixed"), named("hdp_niw_fixed"), named("dp_pg_gamma")
	outlier.Data[6] = testenv.Point{9, -7} // which only a new component can explain
	lone.Groups, pairs.Groups = []int32{0, 1, 2, 3, 4, 5, 6}, []int32{0, 0, 1, 1, 2, 2, 0}
	tied.Model, tied.Concentration, tied.Groups = pairs.Model, pairs.Concentration, pairs.Groups
	tied.Data[1], tied.Data[6] = tied.Data[0], tied.Data[0]
	for name, c := range map[string]exactCase{"no groups": named("dp_pg_gamma"), "an outlier": outlier, "a row a group": lone, "small groups": pairs, "tied rows": tied} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			obs, spec := c.problem(-1)
			p, inverses, total := sampled(obs, spec, 15_000), make([][]float64, len(c.Data)), 0.0
			must(0, p.LogLikelihood(func(_, _ int, logLik []float64) error {
				for i, x := range logLik {
					inverses[i] = append(inverses[i], math.Exp(-x))
				}
				return nil
			}))
			for i := range c.Data {
				want, refitError := logMean(c.refit(i))
				got, ownError := logMean(inverses[i])
				near(t, fmt.Sprint("the score of row ", i+1), -got, want, 4.5*math.Hypot(ownError, refitError))
				total -= got
			}
			near(t, "the LPML", p.LPML(), total, 0.05)
			near(t, "PSIS-LOO", p.Scores().LOO.Value, total, 0.2)
		})
	}
}

// refit returns the density of a row in each draw of a fit without it.
func (c exactCase) refit(row int) (densities []float64) {
	obs, spec := c.problem(row)
	group := posterior.Pooled
	if c.Groups != nil {
		if group = slices.Index(obs.Groups, fmt.Sprint(c.Groups[row])); group < 0 {
			group = posterior.NewGroup
		}
	}
	must(0, sampled(obs, spec, 5000).DensityDraws([][]float64{c.Data[row]}, []int{group}, func(_, _ int, density []float64) error {
		densities = append(densities, density[0])
		return nil
	}))
	return densities
}
