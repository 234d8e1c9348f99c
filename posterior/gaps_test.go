package posterior_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
	"github.com/stickbreak/stickbreak/posterior"
)

// logistic is one logistic normal of four parts, whose log ratios are correlated.
var logistic = truth{space: spaceOf(space.Parts, 4), kernel: kernel.LogisticNormalName, atoms: []kernel.Natural{
	{Mean: []float64{0.5, -0.5, 0}, Cov: [][]float64{{0.5, 0.3, 0.1}, {0.3, 0.4, 0}, {0.1, 0, 0.3}}},
}}

// rowsOf returns new rows, each given as its values and then its steps.
func rowsOf(s space.Space, rows ...[]float64) *posterior.Observations {
	n := len(s.Columns)
	obs := &space.Observations{Space: s, Values: vec.NewTable[float64](n, len(rows)), Steps: vec.NewTable[float64](n, len(rows)), Row: make([]int32, len(rows))}
	for i, row := range rows {
		for c := range n {
			obs.Values[c][i], obs.Steps[c][i] = row[c], row[n+c]
		}
	}
	view := new(posterior.Observations)
	opaque.Set(view, obs)
	return view
}

func TestGapsAreScoredByTheirMarginsAndProbabilities(t *testing.T) {
	const missing, below, above = space.Missing, space.Below, space.Above
	correlated := truth{space: spaceOf(space.Values, 2), kernel: kernel.GaussianName, atoms: []kernel.Natural{{Mean: []float64{0, 0}, Cov: [][]float64{{1, 0.6}, {0.6, 1}}}}}
	first, second := distuv.Normal{Mu: 100, Sigma: 10}, distuv.Normal{Mu: 106, Sigma: 8} // given 110
	ratio := distuv.Normal{Mu: -1, Sigma: math.Sqrt(0.5 + 0.4 - 2*0.3)}                  // log(x2/x1)
	// Under a projected Gamma the second of two angles is that of the last two coordinates alone.
	shares := distuv.Beta{Alpha: 9, Beta: 6}
	sin, cos := math.Sincos(math.Pi / 3)
	for name, c := range map[string]struct {
		truth
		row  []float64
		want float64
	}{
		"a missing value":       {correlated, []float64{110, 55, 0, missing}, first.Prob(110)},
		"a value above":         {correlated, []float64{110, 115, 0, above}, first.Prob(110) * second.Survival(115)},
		"a limit alone":         {correlated, []float64{90, 55, below, missing}, first.CDF(90)},
		"two missing parts":     {logistic, []float64{1, 6, 2, 1, missing, 0, 0, missing}, ratio.Prob(math.Log(2.0/6)) / (0.25 * 0.75)},
		"a part below":          {logistic, []float64{1, 6, 2, 1, missing, 0, below, missing}, ratio.CDF(math.Log(2.0 / 6))},
		"a Gamma part above":    {gammas(space.Parts, 2, []float64{9, 6}), []float64{3, 1, above, 0}, shares.Survival(0.75)},
		"one angle above":       {gammas(space.Angles, 1, []float64{6, 9}), []float64{60, above}, shares.Survival(sin / (sin + cos))},
		"a missing first angle": {gammas(space.Angles, 2, []float64{5, 6, 9}), []float64{45, 60, missing, 0}, shares.Prob(sin/(sin+cos)) / (1 + 2*sin*cos) * math.Pi / 180},
	} {
		p, _ := c.fit(40)
		got := must(must(p.Partition("")).Predict(rowsOf(c.space, c.row)))[0]
		near(t, "the log density of "+name, got.LogDensity, math.Log(c.want), 0.01)
		if name == "a missing value" {
			near(t, "its tail", got.PTail, 2*first.Survival(110), 0.015)
		}
	}
}

func TestAnImputationFollowsTheRestOfItsRow(t *testing.T) {
	m := normals(0.5, []float64{-1, -1}, []float64{1, 1})
	obs, d := m.rows(50)
	obs.Steps, obs.Rounding = vec.NewTable[float64](2, 50), make([]space.Rounding, 2)
	obs.Steps[0][0], obs.Values[1][0] = space.Missing, 101
	// The components are at 90 and 110 with a standard deviation of 5, so 101 gives the second odds of exp(0.8).
	share := 1 / (1 + math.Exp(-0.8))
	near(t, "the imputed mean", must(posteriorOf(obs, m.kernel, 2, 30, d).Impute(0.95))[0].Mean, 90+20*share, 4.5*11/math.Sqrt(4000))
}

func TestImputedIntervalsCoverTheTruth(t *testing.T) {
	closed := logistic
	closed.space.Whole, closed.space.Slack = 1, 1e-7
	for name, m := range map[string]truth{
		"values": normals(0.5, []float64{-1, -1, 0}, []float64{1, 2, 0}), "parts": logistic, "parts of a whole": closed,
		"angles": gammas(space.Angles, 2, []float64{30, 10, 5}, []float64{8, 8, 30}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const rows, measured, level = 700, 2, 0.8
			obs, d := m.rows(rows)
			exact, r := [][]float64{slices.Clone(obs.Values[0]), slices.Clone(obs.Values[1])}, rng.New(2)
			obs.Steps, obs.Rounding = vec.NewTable[float64](len(obs.Columns), rows), make([]space.Rounding, len(obs.Columns))
			for i := measured; i < rows; i++ {
				other := exact[0][r.IntN(rows)]
				switch obs.Values[0][i], obs.Steps[0][i] = other, space.Missing; {
				case i%2 == 0 && exact[0][i] < other:
					obs.Steps[0][i] = space.Below
				case i%2 == 0:
					obs.Steps[0][i] = space.Above
				case name != "angles":
					obs.Values[1][i], obs.Steps[1][i] = other, space.Missing
				}
			}
			var covered, below, beyond float64
			for _, cell := range must(posteriorOf(obs, m.kernel, 2, 30, d).Impute(level)) {
				if x := exact[0][cell.Row]; cell.Column == "x0" {
					covered, below = covered+oneIf(cell.Lower < x && x < cell.Upper)/rows, below+oneIf(x < cell.Lower)/rows
				} else if m.space.Whole > 0 && cell.Upper > 1-obs.Values[2][cell.Row]-obs.Values[3][cell.Row] {
					beyond++
				}
			}
			near(t, "the coverage", covered, level, 4.5*math.Sqrt(level*(1-level)/rows))
			near(t, "the share below their intervals", below, 0.1, 4.5*math.Sqrt(0.1*0.9/rows))
			if beyond > 0 {
				t.Errorf("%v intervals pass what the other parts leave, want none", beyond)
			}
		})
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
