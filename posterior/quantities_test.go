package posterior_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// find returns one quantity.
func find(t *testing.T, e *posterior.Estimates, group int, column, name string) posterior.Quantity {
	t.Helper()
	i := slices.IndexFunc(e.Quantities, func(q posterior.Quantity) bool { return q.Group == group && q.Column == column && q.Name == name })
	if i < 0 {
		t.Fatalf("there is no %s of %s in group %d", name, column, group)
	}
	return e.Quantities[i]
}

// awkwardSpaces adds the kernels and shapes that each need their own care.
func awkwardSpaces() map[string]truth {
	all := maps.Clone(everySpace)
	all["an angle that soars at both ends"] = gammas(space.Angles, 1, []float64{0.5, 3}, []float64{2, 0.3})
	all["sparse parts"] = gammas(space.Parts, 4, []float64{0.3, 2, 5, 0.8}, []float64{3, 0.5, 1, 4})
	correlated := normals(1, []float64{1, -1}, []float64{-2, 0})
	correlated.atoms[0].Cov = [][]float64{{1, 0.8}, {0.8, 1}}
	correlated.space, correlated.kernel = spaceOf(space.Parts, 3), kernel.LogisticNormalName
	all["correlated parts"] = correlated
	truncated := vonMises(space.Angles, 20, 0.1, 1.2)
	truncated.space.Geometry, truncated.kernel = space.Circle, kernel.TruncatedVonMisesName
	all["a truncated kernel"] = truncated
	return all
}

func TestEstimatesAreThoseOfALargeSample(t *testing.T) {
	const large = 60_000
	for name, m := range awkwardSpaces() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m = m.weighted([]float64{0.8, 0.2}, []float64{0.3, 0.7})
			p, _ := m.fit(2000)
			sample, _ := m.rows(2 * large)
			columns, question := make([][]float64, len(sample.Columns)), posterior.Question{Quantiles: []float64{0.6}}
			for c, column := range sample.Values {
				for i := 1; i < len(column); i += 2 {
					columns[c] = append(columns[c], column[i])
				}
				question.Above = append(question.Above, columns[c][0])
			}
			e, logMeans := must(p.Estimate(question, 0.95)), make([]float64, len(columns))
			for c, x := range columns {
				for _, value := range x {
					logMeans[c] += math.Log(value) / large
				}
			}
			for c, x := range columns {
				got := func(name string) posterior.Quantity { return find(t, e, 1, sample.Columns[c], name) }
				share := func(holds func(float64) bool) float64 { return float64(floats.Count(holds, x)) / large }
				near(t, "the share above", got("above").Mean, share(func(v float64) bool { return v > question.Above[c] }), 0.01)
				if sample.Kind.Periodic() {
					checkDirections(t, x, sample.Period(), got)
					continue
				}
				mean, sd := stat.MeanStdDev(x, nil)
				near(t, "the mean", got("mean").Mean, mean, 0.02*sd)
				near(t, "the standard deviation", got("sd").Mean, sd, 0.03*sd)
				near(t, "the share below the median", share(func(v float64) bool { return v < got("median").Mean }), 0.5, 0.01)
				near(t, "the share below a quantile", share(func(v float64) bool { return v < got("q_0.6").Mean }), 0.6, 0.01)
				// The draws are all the same, so any width is the method's own noise. That of 1,000 rows would be 0.12.
				near(t, "the width of the mean's interval", (got("mean").Upper-got("mean").Lower)/sd, 0, 0.03)
				if sample.Kind == space.Parts {
					near(t, "the geometric centre's log", math.Log(got("geometric_centre").Mean), logMeans[c]-floats.LogSumExp(logMeans), 0.04)
				}
			}
		})
	}
}

func checkDirections(t *testing.T, x []float64, period float64, got func(name string) posterior.Quantity) {
	t.Helper()
	var cos, sin, ahead float64
	for _, angle := range x {
		s, c := math.Sincos(2 * math.Pi * angle / period)
		cos, sin = cos+c/float64(len(x)), sin+s/float64(len(x))
		if math.Remainder(angle-got("median").Mean, period) > 0 {
			ahead += 1 / float64(len(x))
		}
	}
	near(t, "the mean direction's error", math.Remainder(got("mean").Mean-math.Atan2(sin, cos)*period/(2*math.Pi), period), 0, period/200)
	near(t, "the resultant length", got("resultant_length").Mean, math.Hypot(cos, sin), 0.015)
	near(t, "the circular standard deviation", got("sd").Mean, math.Sqrt(-2*math.Log(math.Hypot(cos, sin)))*period/(2*math.Pi), period/200)
	near(t, "the share in the half turn after the median", ahead, 0.5, 0.01)
}

func TestIntervalsAndContrastsRunAcrossTheWrap(t *testing.T) {
	const degree = math.Pi / 180
	bearings := func(first float64) truth {
		return vonMises(space.Circular, 50, first*degree, 20*degree).weighted([]float64{1, 0}, []float64{0, 1})
	}
	obs, west := bearings(350).rows(400)
	_, east := bearings(4).rows(400)
	_, past := bearings(30).rows(400)
	e := must(posteriorOf(obs, kernel.VonMisesName, 2, 25, west, west, east, past).Estimate(posterior.Question{}, 0.9))
	contrast := must(e.Contrast(0, 1))
	for _, name := range []string{"mean", "median"} {
		own, gap := find(t, e, 0, "x0", name), find(t, contrast, 0, "x0", name)
		if got, want := []float64{own.Mean, own.Lower, own.Upper, gap.Mean, gap.Lower, gap.Upper, gap.PPositive}, []float64{3.5, 350, 30, -16.5, -30, 10, 0.25}; !floats.EqualApprox(got, want, 0.1) {
			t.Errorf("the %s and its contrast are %.2f, want %v", name, got, want)
		}
	}
	var gaps []float64
	if err := contrast.Draws(func(_, _ int, values []float64) error {
		gaps = append(gaps, values[0])
		return nil
	}); err != nil || len(gaps) != 100 || !floats.EqualApprox(gaps[:4], []float64{-30, -30, -16, 10}, 0.1) {
		t.Errorf("the draws are %.2f, with error %v", gaps, err)
	}
	near(t, "the mean of the draws", stat.Mean(gaps, nil), contrast.Quantities[0].Mean, 1e-9)
}

func TestEachGroupHasItsOwnModesAndWeights(t *testing.T) {
	for name, centres := range map[string][][]float64{"one value": {{-1}, {1}}, "two values": {{-1, 0}, {1, 1}}} {
		t.Run(name, func(t *testing.T) {
			p, _ := normals(0.2, centres...).weighted([]float64{1, 0}, []float64{0.3, 0.7}).fit(600)
			e := must(p.Estimate(posterior.Question{}, 0.95))
			near(t, "the first group's mode", find(t, e, 0, "x0", "mode").Mean, 90, 0.1)
			near(t, "the second group's heavier mode", find(t, e, 1, "x0", "mode").Mean, 110, 0.1)
			near(t, "its lesser mode", find(t, e, 1, "x0", "mode_2").Mean, 90, 0.1)
			near(t, "the contrast of modes", find(t, must(e.Contrast(1, 0)), 1, "x0", "mode").Mean, 20, 0.1)
			if n := len(must(p.GroupModes([]int{0}))[0].Peaks); n != 1 {
				t.Errorf("the first group has %d modes", n)
			}
			weights := must(p.Clusters().Contrast(0, 1, 0.95))
			near(t, "the contrast of weights", weights[0].Mean, 0.7, 0.01)
			near(t, "the chance that it is positive", weights[0].PPositive-weights[1].PPositive, 1, 0)
		})
	}
}

func TestDistancesOfNormalsHaveTheirClosedForm(t *testing.T) {
	for _, columns := range []int{1, 2, 20} {
		t.Run(fmt.Sprint(columns, " columns"), func(t *testing.T) {
			places, means := []float64{1, 0, 3}, make([][]float64, 3)
			for k, x := range places {
				means[k] = slices.Repeat([]float64{x / math.Sqrt(float64(columns))}, columns)
			}
			p, _ := normals(1, means...).weighted([]float64{1, 0, 0}, []float64{0, 1, 0}, []float64{0, 0, 1}, []float64{0, 0.5, 0.5}).fit(2000)
			d := must(p.Distances([]int{0, 1, 2}, 0.95))
			if d.Groups[1] != 0 {
				t.Errorf("the order is %v", d.Groups)
			}
			for i, a := range d.Groups {
				for j, b := range d.Groups {
					near(t, "a distance", d.Between[i][j].Mean, 2*distuv.UnitNormal.CDF(math.Abs(places[a]-places[b])/2)-1, 0.01)
				}
			}
			near(t, "the distance to a half mixture", must(p.Distances([]int{1, 3}, 0.95)).Between[0][1].Mean, distuv.UnitNormal.CDF(1.5)-0.5, 0.01)
		})
	}
}

func TestDistancesAreIntegralsOfTheDensities(t *testing.T) {
	for name, m := range map[string]truth{
		"one angle": gammas(space.Angles, 1, []float64{5, 3}, []float64{3, 4}), "axial": vonMises(space.Axial, 2, 0, 1),
		"three parts": gammas(space.Parts, 3, []float64{5, 3, 4}, []float64{3, 4, 4}), "two angles": gammas(space.Angles, 2, []float64{5, 3, 4}, []float64{3, 4, 4}),
	} {
		p, _ := m.weighted([]float64{0.9, 0.1}, []float64{0.2, 0.8}).fit(1000)
		grid, want := must(p.Grid(60)), 0.0
		densities := must(p.GroupDensities(grid.Points, []int{0, 1}, 0.5))
		for i, size := range grid.Sizes {
			want += size * math.Abs(densities[0][i].Mean-densities[1][i].Mean) / 2
		}
		near(t, name+": the distance", must(p.Distances(nil, 0.95)).Between[0][1].Mean, want, 0.005)
	}
}

func TestEstimatesAndScoresAreTheSameAtAnyNumberOfThreads(t *testing.T) {
	for _, name := range []string{"one angle", "three parts"} {
		m := everySpace[name].weighted([]float64{0.9, 0.1}, []float64{0.2, 0.8})
		obs, d := m.rows(600)
		answer := func(threads int) string {
			p := posteriorOf(obs, m.kernel, threads, 30, d)
			return fmt.Sprint(must(p.Estimate(posterior.Question{}, 0.9)).Quantities, must(p.Distances(nil, 0.9)), p.Scores().LOO, p.GroupGains())
		}
		if answer(1) != answer(3) {
			t.Errorf("%s: the answers differ", name)
		}
	}
}

func TestQuestionsThatDoNotSuitTheFitAreRefused(t *testing.T) {
	angle, _ := everySpace["one angle"].fit(20)
	parts, _ := everySpace["three parts"].weighted([]float64{1, 0}, []float64{0, 1}).fit(20)
	ask := func(p *posterior.Posterior, q posterior.Question) error { _, err := p.Estimate(q, 0.9); return err }
	distances := func(p *posterior.Posterior, groups ...int) error { _, err := p.Distances(groups, 0.9); return err }
	_, unasked := must(parts.Estimate(posterior.Question{Groups: []int{0}}, 0.9)).Contrast(0, 1)
	for want, err := range map[string]error{
		"0 to 90":           ask(angle, posterior.Question{Above: []float64{120}}),
		"finite":            ask(angle, posterior.Question{Above: []float64{math.NaN()}}),
		"as a proportion":   ask(parts, posterior.Question{Above: []float64{50}}),
		"one for each":      ask(parts, posterior.Question{Above: []float64{0.1, 0.2}}),
		"the lower first":   ask(angle, posterior.Question{Between: []float64{60, 30}}),
		"such as 0.25, but": ask(angle, posterior.Question{Quantiles: []float64{25}}),
		"one angle":         ask(parts, posterior.Question{LeafTypes: true}),
		"NewGroup":          ask(parts, posterior.Question{Groups: []int{posterior.NewGroup}}),
		"two groups":        distances(angle),
		"twice":             distances(parts, 1, 1),
		"not both":          unasked,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}
