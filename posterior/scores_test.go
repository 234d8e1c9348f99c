package posterior_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// firstLogLik returns each row's log likelihood in the first draw.
func firstLogLik(t *testing.T, p *posterior.Posterior) (first []float64) {
	if err := p.LogLikelihood(func(_, iteration int, logLik []float64) error {
		if iteration == 0 {
			first = append(first, logLik...)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return first
}

func TestRoundedRowsScoreTheirMeanDensity(t *testing.T) {
	const step, cuts = 6, 30
	for _, name := range []string{"one angle", "two angles", "circular"} {
		p, obs := everySpace[name].rounded(step).fit(12)
		logLik := firstLogLik(t, p)
		for i, row := range posterior.Points(posterior.View(obs)) {
			points := [][]float64{{}}
			for _, x := range row {
				var longer [][]float64
				for _, point := range points {
					for c := range cuts {
						longer = append(longer, append(point[:len(point):len(point)], x+step*((float64(c)+0.5)/cuts-0.5)))
					}
				}
				points = longer
			}
			mean := 0.0
			for _, e := range must(p.Density(points, posterior.Pooled, 0.5)) {
				mean += e.Mean / float64(len(points))
			}
			near(t, name+": a row's log likelihood", logLik[i], math.Log(mean), 0.02)
		}
	}
}

func TestCompare(t *testing.T) {
	right := everySpace["one angle"]
	obs, d := right.rows(300)
	_, nearly := right.weighted([]float64{0.51, 0.49}).rows(300)
	_, wrong := gammas(space.Angles, 1, []float64{3, 3}).rows(300)
	fits := []*posterior.Posterior{posteriorOf(obs, right.kernel, 2, 30, wrong), posteriorOf(obs, right.kernel, 2, 30, d), posteriorOf(obs, right.kernel, 2, 30, nearly)}
	// Identical draws have no tail to judge, so every row is unreliable.
	ranks := must(posterior.Compare(fits...))
	if ranks[2].Fit != 0 || !ranks[2].Undecided || !ranks[2].WithinNoise || ranks[1].Undecided {
		t.Errorf("fit %d is last, and the verdicts are %v and %v", ranks[2].Fit, ranks[1].Undecided, ranks[2].Undecided)
	}
	jittered := func(d draw.Draw) *posterior.Posterior {
		draws, r := make([]draw.Draw, 1000), rng.New(1)
		for s := range draws {
			draws[s] = d
			draws[s].Params = slices.Clone(d.Params)
			for i := range d.Params {
				draws[s].Params[i] += 0.002 * r.Normal()
			}
		}
		return posteriorOf(obs, right.kernel, 2, 1, draws...)
	}
	for place, rank := range must(posterior.Compare(jittered(wrong), jittered(d), jittered(nearly))) {
		if rank.WithinNoise != (place == 1) || rank.Undecided || (rank.Fit == 0) != (place == 2) {
			t.Errorf("fit %d is in place %d, with the verdicts %v and %v", rank.Fit, place, rank.WithinNoise, rank.Undecided)
		}
	}
	// With identical draws every score is the log likelihood.
	worst, best := firstLogLik(t, fits[0]), firstLogLik(t, fits[ranks[0].Fit])
	var sum, squares float64
	for i := range worst {
		sum, squares = sum+worst[i]-best[i], squares+(worst[i]-best[i])*(worst[i]-best[i])
	}
	for _, diff := range []posterior.Score{ranks[2].LPMLDiff, ranks[2].LOODiff, ranks[2].WAICDiff} {
		near(t, "the difference", diff.Value, sum, 1e-6)
		near(t, "its standard error", diff.SE, math.Sqrt(300*(squares-sum*sum/300)/299), 1e-6)
	}

	coarse, _ := right.rounded(1).fit(300)
	other, _ := gammas(space.Angles, 1, []float64{3, 3}).fit(300)
	for want, fit := range map[string]*posterior.Posterior{"resolution": coarse, "different data": other} {
		if _, err := posterior.Compare(fits[0], fit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal for %s", err, want)
		}
	}
}

// BenchmarkSummary computes what a summary needs, for 2,000 rows and 4,000 draws.
func BenchmarkSummary(b *testing.B) {
	m := gammas(space.Angles, 1, []float64{40, 8}, []float64{20, 20}, []float64{10, 30}, []float64{3, 3})
	obs, d := m.rows(2000)
	for b.Loop() {
		p := posteriorOf(obs, m.kernel, 2, 4000, d)
		p.LPML()
		p.Modes()
		must(must(p.Partition("")).Weights(posterior.DefaultLevel))
		must(p.Density(must(p.Grid(60)).Points, posterior.Pooled, posterior.DefaultLevel))
	}
}
