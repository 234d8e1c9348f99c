package findings_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/diagnostics"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/posterior"
)

func fitSites(t *testing.T, x []float64, site []string, mixing string) *stickbreak.Result {
	t.Helper()
	result, err := stickbreak.Fit(context.Background(), stickbreak.Columns(map[string][]float64{"x": x}, map[string][]string{"site": site}),
		stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Group: "site", Mixing: mixing, Chains: 2, Draws: 200})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// twoLumps fits a lump that north and south share, and one that only south has. Its
// diagnostics are the given ones.
func twoLumps(t *testing.T, mixing string, d run.Diagnostics) *findings.Fit {
	t.Helper()
	var x []float64
	var site []string
	r := rng.New(1)
	for i := range 90 {
		x, site = append(x, 30*float64(i/60)+r.Normal()), append(site, []string{"north", "south", "south"}[i/30])
	}
	fit := *opaque.Get(fitSites(t, x, site, mixing))
	fit.Diagnostics = func() run.Diagnostics { return d }
	return &fit
}

// wantText checks a fit's text for some phrases, and for the lack of those that start with !.
func wantText(t *testing.T, fit *findings.Fit, room findings.Room, phrases ...string) {
	t.Helper()
	found, err := fit.Interpret(room)
	if err != nil {
		t.Fatal(err)
	}
	text := document.Text(found.Sections...)
	for _, phrase := range phrases {
		if part, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(strings.Join(strings.Fields(text), " "), part) == unwanted {
			t.Errorf("the text fails %q:\n%s", phrase, text)
		}
	}
}

func TestSharingIsClaimedOnlyWhereGroupsCanDiffer(t *testing.T) {
	wantText(t, twoLumps(t, "hdp", run.Diagnostics{}), findings.Terminal,
		"Not every cluster is found in every group", "Cluster 1 is shared by all 2 groups, and weighs most in “north”", "Cluster 2 is found only in “south”")
	wantText(t, twoLumps(t, "dp", run.Diagnostics{}), findings.Terminal, "gives every group the same distribution", "!is shared by")
}

func TestGrades(t *testing.T) {
	densityOnly := run.Diagnostics{Density: true}
	wantText(t, twoLumps(t, "dp", run.Diagnostics{Clusters: true}), findings.Terminal, "Warning: this fit has not converged", "Do not rely")
	wantText(t, twoLumps(t, "dp", densityOnly), findings.Terminal, "!Warning", "Treat the clusters as provisional", "components has NOT converged")
	wantText(t, twoLumps(t, "single", densityOnly), findings.Terminal, "The computation has settled", "No clusters were sought", "!number of components")
}

func TestMovesAreShownIfRecorded(t *testing.T) {
	moves := []run.Move{{Name: "split and merge", Acceptance: 0.12, TimeShare: 0.7}, {Name: "labels", Acceptance: math.NaN(), TimeShare: 0.3}}
	fit := twoLumps(t, "dp", run.Diagnostics{Moves: moves})
	wantText(t, fit, findings.Page, "split and merge 12% 70% labels n/a 30%")
	wantText(t, fit, findings.Terminal, "!share of time")
	wantText(t, twoLumps(t, "dp", run.Diagnostics{}), findings.Page, "bulk ESS", "!share of time")
}

// stalled returns a fit that has spent its budget, and whose chains hold independent draws about the given means.
func stalled(t *testing.T, means ...float64) *findings.Fit {
	t.Helper()
	q, r := run.Quantity{Name: "log_lik", Verdict: run.DensityVerdict}, rng.New(1)
	for _, mean := range means {
		chain := make([]float64, 80)
		for i := range chain {
			chain[i] = mean + r.Normal()
		}
		q.Chains = append(q.Chains, chain)
	}
	s := diagnostics.Summarise(q.Chains)
	q.RHat, q.BulkESS = s.RHat, s.BulkESS
	fit := twoLumps(t, "hdp", run.Diagnostics{Quantities: []run.Quantity{q}})
	fit.Run.Outcome = run.Exhausted
	return fit
}

func TestResumeIsAdvisedOnlyWhereItWouldHelp(t *testing.T) {
	wantText(t, stalled(t, 0, 0, 0, 0), findings.Terminal,
		"slowest to settle is the log likelihood", "more of processor time", "stickbreak resume", "!different answers")
	wantText(t, stalled(t, 0, 0, 0, 8), findings.Terminal,
		"slowest to settle is the log likelihood", "different answers", "--mixing dp", "!stickbreak resume")
}

func TestATraceIsNotShared(t *testing.T) {
	var x []float64
	var site []string
	r := rng.New(1)
	for i := range 700 {
		// The far lump has 100 rows of the south, and one of the north.
		x, site = append(x, 30*float64(min(i/599, 1))+r.Normal()), append(site, []string{"north", "south"}[min(i/500, 1)])
	}
	x[0] += 30
	result, err := stickbreak.Fit(context.Background(), stickbreak.Columns(map[string][]float64{"x": x}, map[string][]string{"site": site}),
		stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Group: "site", Chains: 2, Draws: 100})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, opaque.Get(result), findings.Terminal, "Cluster 2 is found in “south”", "with only traces elsewhere", "(0.00)")
}

func TestGroupsThatShareTheirClustersAreNotCalledAlike(t *testing.T) {
	for _, c := range []struct {
		draw    func(group int, r *rng.Rand) float64
		phrases []string
	}{
		{func(g int, r *rng.Rand) float64 { return float64(g) + r.Normal() }, []string{"The groups differ. The mean of x is", "in “b” and"}},
		{func(g int, r *rng.Rand) float64 { return float64(1+g) * r.Normal() }, []string{"The groups differ. The standard deviation of x is"}},
		{
			func(_ int, r *rng.Rand) float64 { return float64(8*r.IntN(2)) + r.Normal() },
			[]string{"no clear difference", "does not show that they are the same", "does not make the groups alike"},
		},
	} {
		x, site, r := make([]float64, 240), make([]string, 240), rng.New(1)
		for i := range x {
			x[i], site[i] = c.draw(i%2, r), []string{"a", "b"}[i%2]
		}
		wantText(t, opaque.Get(fitSites(t, x, site, "hdp")), findings.Terminal, c.phrases...)
	}
}

func TestPeaksHaveLetters(t *testing.T) {
	for index, want := range map[int]string{0: "A", 25: "Z", 26: "AA", 52: "BA", 702: "AAA"} {
		if got := findings.PeakName(index); got != want {
			t.Errorf("peak %d is %s, want %s", index, got, want)
		}
	}
	found, err := twoLumps(t, "hdp", run.Diagnostics{}).Interpret(findings.Page)
	if err != nil {
		t.Fatal(err)
	}
	peak := func(at, mass, support float64) posterior.Mode {
		return posterior.Mode{At: []float64{at}, Lower: []float64{at - 1}, Upper: []float64{at + 1}, Mass: mass, Support: support}
	}
	s := found.Modes(1, posterior.Modes{Peaks: []posterior.Mode{peak(2, 0.3, 1), peak(12, 0.1, 0.4), peak(30, 0.6, 1)}, Count: posterior.Distribution{0, 0, 0.6, 0.4}})
	text := s.Claim + strings.Join(s.Details, " ")
	for _, want := range []string{"In “south”, the distribution has 3 peaks", "Peak C, at 30.00, accounts for the most", "The evidence for peak B (at 12.00) is weak"} {
		if !strings.Contains(text, want) || s.Table[2][0].Text != "B" {
			t.Errorf("want %q, and B in the second row: %s", want, document.Text(s))
		}
	}
}

func TestDiagnosticsNameTheGroups(t *testing.T) {
	result := fitSites(t, []float64{1.1, 2.3, 2.9, 7.2, 8.4, 9.7}, []string{"7", "7", "7", "1", "1", "1"}, "hdp")
	wantText(t, opaque.Get(result), findings.Page, "density at 2.3 in “7”", "density at 8.4 in “1”", "!in group")
	if !slices.ContainsFunc(result.Diagnostics().Quantities, func(q stickbreak.Quantity) bool { return q.Group == "7" && strings.HasPrefix(q.Name, "density at 2.3") }) {
		t.Errorf("no quantity is of the group 7: %+v", result.Diagnostics().Quantities)
	}
}
