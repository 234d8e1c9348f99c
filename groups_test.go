package stickbreak_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

// quickFit makes a short run, with any warnings in told.
func quickFit(t *testing.T, data stickbreak.Data, opt stickbreak.Options) (fit *stickbreak.Result, told string) {
	t.Helper()
	opt.Chains, opt.Draws, opt.Warn = 2, max(opt.Draws, 300), func(message string) { told += message }
	fit, err := stickbreak.Fit(t.Context(), data, opt)
	if err != nil {
		t.Fatal(err)
	}
	return fit, told
}

// drawnGroups returns n rows of a column x, and a column g of groups.
func drawnGroups(n, groups int, seed uint64, draw func(group int, r *rand.Rand) float64) (data stickbreak.Data, byGroup [][]float64) {
	r, x, names := rand.New(rand.NewPCG(seed, 7)), make([]float64, n), make([]string, n)
	byGroup = make([][]float64, groups)
	for i := range x {
		x[i], names[i] = draw(i%groups, r), fmt.Sprint("g", i%groups)
		byGroup[i%groups] = append(byGroup[i%groups], x[i])
	}
	return stickbreak.Columns(map[string][]float64{"x": x}, map[string][]string{"g": names}), byGroup
}

var valuesByGroup = stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Group: "g"}

func estimates(t *testing.T, fit *stickbreak.Result, q posterior.Question) *posterior.Estimates {
	t.Helper()
	e, err := fit.Posterior().Estimate(q, posterior.DefaultLevel)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func quantity(e *posterior.Estimates, group int, name string) posterior.Quantity {
	return e.Quantities[slices.IndexFunc(e.Quantities, func(q posterior.Quantity) bool { return q.Group == group && q.Name == name })]
}

func contrast(t *testing.T, e *posterior.Estimates, a, b int) posterior.Quantity {
	t.Helper()
	gaps, err := e.Contrast(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return quantity(gaps, a, posterior.Mean)
}

// A prior that favours one component for all the groups gives such a contrast a fraction of its proper width.
func TestASlightShiftBetweenGroupsKeepsItsUncertainty(t *testing.T) {
	t.Parallel()
	const sets, each = 8, 100
	var widths []float64
	for seed := range uint64(sets) {
		data, _ := drawnGroups(2*each, 2, seed, func(group int, r *rand.Rand) float64 { return 0.1*float64(group) + r.NormFloat64() })
		fit, _ := quickFit(t, data, valuesByGroup)
		gap := contrast(t, estimates(t, fit, posterior.Question{MomentsOnly: true}), 1, 0)
		widths = append(widths, (gap.Upper-gap.Lower)/(2*1.96*math.Sqrt(2.0/each)))
	}
	if mean := stat.Mean(widths, nil); mean < 0.6 || mean > 1.1 {
		t.Errorf("the intervals are %.2f as wide as Student's", widths)
	}
}

func TestGroupsThatDifferOnlyInAHeapDifferInTheirMeans(t *testing.T) {
	t.Parallel()
	data, rain := drawnGroups(800, 2, 1, func(group int, r *rand.Rand) float64 {
		if r.Float64() < 0.1+0.5*float64(group) {
			return 0
		}
		return 20 + 4*r.NormFloat64()
	})
	fit, _ := quickFit(t, data, valuesByGroup)
	e := estimates(t, fit, posterior.Question{Above: []float64{0}})
	for group, x := range rain {
		mean, sd := stat.MeanStdDev(x, nil)
		got, se := quantity(e, group, posterior.Mean), sd/math.Sqrt(float64(len(x)))
		if math.Abs(got.Mean-mean) > se || math.Abs((got.Upper-got.Lower)/(3.92*se)-1) > 0.25 {
			t.Errorf("the mean of group %d is %+v, but that of its rows is %.2f ± %.2f", group, got.Estimate, mean, se)
		}
	}
	d, err := fit.Posterior().Distances(nil, 0.9)
	wet, median := quantity(e, 1, "above").Mean, quantity(e, 1, posterior.Median).Mean
	if err != nil || fit.Posterior().Heaps() == nil || math.Abs(wet-0.4) > 0.06 || median != 0 || math.Abs(d.Between[0][1].Mean-0.5) > 0.07 {
		t.Errorf("the dry group has %v above 0 and a median of %v, and the distances are %v, with error %v", wet, median, d, err)
	}
}

func TestGroupsOfOneRowTieWithThePooledFit(t *testing.T) {
	t.Parallel()
	const rows = 150
	data, _ := drawnGroups(rows, rows, 1, func(group int, r *rand.Rand) float64 { return 5*float64(group%3) + r.NormFloat64() })
	grouped, told := quickFit(t, data, valuesByGroup)
	pooled, _ := quickFit(t, data, stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}})
	standings, err := stickbreak.Compare(stickbreak.NamedFit{Result: grouped}, stickbreak.NamedFit{Result: pooled})
	if err != nil {
		t.Fatal(err)
	}
	if last := standings[1]; !last.WithinNoise || last.Undecided || min(last.LOODiff, last.LPMLDiff, last.WAICDiff) < -3 {
		t.Errorf("the standings are %+v", standings)
	}
	summary, err := grouped.Summary()
	if err != nil || !strings.Contains(summary.Findings[0].Claim, "no clear difference") {
		t.Errorf("the findings are %v, with error %v", summary.Findings, err)
	}
	for _, text := range []string{told, fmt.Sprint(grouped.Notes()), fmt.Sprint(standings)} {
		if !strings.Contains(text, `150 of the 150 groups in column "g" have only one row`) {
			t.Errorf("there is no warning in %s", text)
		}
	}
}

func TestLeafMeansAreNearTheRawOnes(t *testing.T) {
	t.Parallel()
	fit, _ := quickFit(t, stickbreak.File(testenv.Shared(t, "data/leaf_falster.csv")), stickbreak.Options{Kind: stickbreak.Angles, Columns: []string{"angle_deg"}, Group: "species"})
	e, species, angles := estimates(t, fit, posterior.Question{MomentsOnly: true}), fit.Data().Groups, map[string][]float64{}
	for i, point := range posterior.Points(fit.Data()) {
		angles[fit.Data().Row(i).Group] = append(angles[fit.Data().Row(i).Group], point[0])
	}
	for j, name := range species {
		mean, sd := stat.MeanStdDev(angles[name], nil)
		if got := quantity(e, j, posterior.Mean).Mean; math.Abs(got-mean) > 3*sd/math.Sqrt(float64(len(angles[name]))) {
			t.Errorf("%s has mean %.2f, and its leaves %.2f", name, got, mean)
		}
	}
	if gap := contrast(t, e, slices.Index(species, "conlon"), slices.Index(species, "lomsil")); gap.Lower < 15 || gap.PPositive < 1 {
		t.Errorf("conlon less lomsil is %+v", gap.Estimate)
	}
}

func TestMeanDirectionsAgreeWithRCircular(t *testing.T) {
	t.Parallel()
	rscript := testenv.Program(t, "Rscript")
	testenv.Need(t, exec.Command(rscript, "-e", `find.package("circular")`).Run())
	const script = `a <- commandArgs(TRUE); d <- read.csv(a[1]); k <- 360 / as.numeric(a[4]); x <- split(k * d[[a[2]]], d[[a[3]]]); ` +
		`for (g in names(x)) { y <- circular::circular(x[[g]], units = "degrees"); writeLines(paste(g, circular::mean.circular(y) / k, circular::rho.circular(y))) }`
	for _, c := range []struct {
		file, column, group string
		kind                stickbreak.Kind
		period              float64
	}{{"stress_axial.csv", "azi", "regime", stickbreak.Axial, 180}, {"pigeons.csv", "bearing", "treatment", stickbreak.Circular, 360}} {
		path := testenv.Shared(t, "data/"+c.file)
		fit, _ := quickFit(t, stickbreak.File(path), stickbreak.Options{Kind: c.kind, Columns: []string{c.column}, Group: c.group})
		out, err := exec.Command(rscript, "-e", script, path, c.column, c.group, fmt.Sprint(c.period)).Output()
		if err != nil || strings.Count(string(out), "\n") != len(fit.Data().Groups) {
			t.Fatalf("R wrote %s, with error %v", out, err)
		}
		e := estimates(t, fit, posterior.Question{MomentsOnly: true})
		for line := range strings.Lines(string(out)) {
			var name string
			var mean, length float64
			if _, err := fmt.Sscan(line, &name, &mean, &length); err != nil {
				t.Fatal(err)
			}
			j := slices.Index(fit.Data().Groups, name)
			ours, r := quantity(e, j, posterior.Mean), quantity(e, j, posterior.ResultantLength)
			if math.Mod(mean-ours.Lower+2*c.period, c.period) > math.Mod(ours.Upper-ours.Lower+c.period, c.period) || length < r.Lower || length > r.Upper {
				t.Errorf("R gives %s, outside %+v or %+v", line, ours.Estimate, r.Estimate)
			}
		}
	}
}
