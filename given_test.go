package stickbreak_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

// along fits y, drawn at 400 values of x from 0 to 10, given those.
func along(t *testing.T, kind stickbreak.Kind, y func(x float64, r *rand.Rand) float64) *stickbreak.Result {
	t.Helper()
	r, numbers := rand.New(rand.NewPCG(3, 4)), map[string][]float64{}
	for range 400 {
		x := 10 * r.Float64()
		numbers["x"], numbers["y"] = append(numbers["x"], x), append(numbers["y"], y(x, r))
	}
	fit, _ := quickFit(t, stickbreak.Columns(numbers, nil), stickbreak.Options{Kind: kind, Columns: []string{"y"}, Given: []string{"x"}})
	return fit
}

func at(t *testing.T, fit *stickbreak.Result, x float64, q posterior.Question) *posterior.Estimates {
	t.Helper()
	p, err := fit.Posterior().Given(x)
	if err != nil {
		t.Fatal(err)
	}
	e, err := p.Estimate(q, 0.99)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// trendOf returns what a fit says of its covariates.
func trendOf(t *testing.T, fit *stickbreak.Result) string {
	t.Helper()
	sections, err := fit.Findings()
	if err != nil {
		t.Fatal(err)
	}
	s := sections[slices.IndexFunc(sections, func(s document.Section) bool { return s.Topic == document.Covariates })]
	return strings.Join(append([]string{s.Claim}, s.Details...), " ")
}

func TestACurvedMeanOfAnAngleIsRecovered(t *testing.T) {
	t.Parallel()
	curve := func(x float64) float64 { return 45 + 25*math.Sin(x/1.5) }
	fit := along(t, stickbreak.Angles, func(x float64, r *rand.Rand) float64 { return math.Round(curve(x) + 4*r.NormFloat64()) })
	for x := 0.5; x < 10; x++ {
		e := at(t, fit, x, posterior.Question{MomentsOnly: true})
		if mean, sd := quantity(e, posterior.Pooled, posterior.Mean), quantity(e, posterior.Pooled, posterior.SD); math.Abs(mean.Mean-curve(x)) > 2.5 || math.Abs(sd.Mean-4) > 1.5 {
			t.Errorf("at %v the mean is %+v, not %v, and the standard deviation %+v", x, mean.Estimate, curve(x), sd.Estimate)
		}
	}
	if said := trendOf(t, fit); !strings.Contains(said, "mean of y both rises and falls with x") {
		t.Errorf("the summary says %q", said)
	}
}

func TestASecondModeAppearsAtHighValues(t *testing.T) {
	t.Parallel()
	fit := along(t, stickbreak.Values, func(x float64, r *rand.Rand) float64 {
		if x > 6 && r.Float64() < 0.4 {
			return 4 + r.NormFloat64()/2
		}
		return r.NormFloat64() / 2
	})
	for x, want := range map[float64][]float64{2: {0}, 8.5: {0, 4}} {
		e := at(t, fit, x, posterior.Question{Above: []float64{2}})
		modes := slices.DeleteFunc(slices.Clone(e.Quantities), func(q posterior.Quantity) bool { return !strings.HasPrefix(q.Name, "mode") })
		slices.SortFunc(modes, func(a, b posterior.Quantity) int { return int(a.Mean - b.Mean) })
		upper := quantity(e, posterior.Pooled, "above")
		if !slices.EqualFunc(modes, want, func(q posterior.Quantity, y float64) bool { return math.Abs(q.Mean-y) < 0.25 }) || math.Abs(upper.Mean-0.4*float64(len(want)-1)) > 0.12 {
			t.Errorf("at %v there are %d modes, and the share above 2 is %+v", x, len(modes), upper.Estimate)
		}
	}
}

func TestSandFallsWithDepthAndNoiseDoesNotWin(t *testing.T) {
	t.Parallel()
	opt := stickbreak.Options{Kind: stickbreak.Parts, Columns: []string{"sand", "silt", "clay"}, Given: []string{"depth"}}
	depth, _ := quickFit(t, stickbreak.File(testenv.Shared(t, "data/arctic_lake.csv")), opt)
	r, numbers := rand.New(rand.NewPCG(5, 6)), map[string][]float64{}
	for _, point := range posterior.Points(depth.Data()) {
		for c, name := range opt.Columns {
			numbers[name] = append(numbers[name], point[c])
		}
	}
	opt.Given = nil
	plain, _ := quickFit(t, stickbreak.Columns(numbers, nil), opt)
	wins := func(fit *stickbreak.Result) bool {
		ranked, err := stickbreak.Compare(stickbreak.NamedFit{Name: "plain", Result: plain}, stickbreak.NamedFit{Name: "given", Result: fit})
		if err != nil {
			t.Fatal(err)
		}
		return ranked[0].Fit == "given" && !ranked[1].WithinNoise
	}
	if said := trendOf(t, depth); !strings.Contains(said, "sand falls with depth") || !wins(depth) {
		t.Errorf("depth does not win, or the summary says %q", said)
	}

	// About one column of noise in 40 happens to follow 39 rows well enough for a false alarm.
	alarms := 0
	for range 5 {
		numbers["noise"], opt.Given = nil, []string{"noise"}
		for range depth.Data().Len() {
			numbers["noise"] = append(numbers["noise"], r.NormFloat64())
		}
		noise, _ := quickFit(t, stickbreak.Columns(numbers, nil), opt)
		if !strings.Contains(trendOf(t, noise), "No mean or spread changes clearly with noise") || wins(noise) {
			alarms++
		}
	}
	if alarms > 1 {
		t.Errorf("%d of 5 columns of noise win, or are said to matter", alarms)
	}
}
