package report_test

import (
	"context"
	"html"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/report"
)

func wantInOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	rest := html.UnescapeString(page)
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			_, findings, _ := strings.Cut(page, "<main>")
			t.Fatalf("the page lacks %q, or has it too early; its findings are %.900s", part, findings)
		}
	}
}

func TestPageSaysWhatWasFound(t *testing.T) {
	fit := samples["one angle"].fit(t)
	text := page(t, fit)
	wantInOrder(t, text, "Do not rely on these results yet", "has 2 peaks", "gather near 2", "° and 6", "form 2 clusters", "They hold 50% and 50%",
		"Every cluster is found in every group", "<svg", "Weight of each cluster in each site", "Weight of each cluster in each group", "R-hat", "seed 0", `stickbreak fit "my data.csv" --group "it's"`)
	for _, raw := range []string{hostile, "<quantity>", "\x07", "ZgotmplZ", "%!"} {
		if strings.Contains(text, raw) {
			t.Errorf("the page holds %q", raw)
		}
	}
	if text != page(t, fit) {
		t.Error("two runs differ")
	}
}

func TestPageCompares(t *testing.T) {
	mixture, single := samples["single"], samples["single"]
	mixture.mixing = "hdp"
	// So few draws leave every row's estimate unreliable.
	wantInOrder(t, page(t, single.fit(t), mixture.fit(t)), "no one clearly predicts best", "single cannot be ranked against hdp")
	mixture.draws, single.draws = 200, 200
	wantInOrder(t, page(t, single.fit(t), mixture.fit(t)),
		"Of 2 fits, hdp predicts best", "single predicts worse than hdp", "Predictive scores", "The fits side by side", "<h3>hdp</h3>", "<h3>single</h3>")
}

func TestPageOfEverySpace(t *testing.T) {
	for _, name := range []string{"single", "three directions", "three parts", "circular", "one value", "12 values", "parts given"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := page(t, samples[name].fit(t))
			if wantInOrder(t, text, "Findings", "Distribution", "<svg", "Checks", "Methods"); strings.Contains(text, "NaN") {
				t.Error("the page holds NaN")
			}
		})
	}
}

func TestPageOfRealDataIsSmall(t *testing.T) {
	for _, c := range []struct {
		file string
		opt  stickbreak.Options
		most int
	}{
		{"penguins.csv", stickbreak.Options{
			Kind: stickbreak.Values, Columns: []string{"bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"},
			Group: "island", Warmup: new(50), Draws: 300,
		}, 2e6},
		{"leaf_chianucci.csv", stickbreak.Options{
			Kind: stickbreak.Angles, Columns: []string{"angle_deg"}, Group: "species", Chains: 1, Warmup: new(0), Draws: 4,
		}, 10e6},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			result, err := stickbreak.Fit(context.Background(), stickbreak.File(testenv.Shared(t, "data/"+c.file)), c.opt)
			if err != nil {
				t.Fatal(err)
			}
			if size := len(page(t, report.Fit{Result: result})); size >= c.most {
				t.Errorf("the page has %d bytes, want fewer than %d", size, c.most)
			}
		})
	}
}
