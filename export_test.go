package stickbreak

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// exampleFit has counts, which an export must honour.
func exampleFit(t *testing.T, mixing string) *Result {
	t.Helper()
	truth, err := PaperExample("4.1")
	check(t, err)
	counts := make([]float64, 60)
	for i := range counts {
		counts[i] = float64(1 + i%2)
	}
	data := Columns(map[string][]float64{"theta": truth.Draw(len(counts), 1).Values[0], "n": counts}, nil)
	fit, err := Fit(t.Context(), data, Options{
		Kind: Angles, Columns: []string{"theta"}, Unit: "rad", Count: "n", Mixing: mixing, Chains: 2, Warmup: new(20), Draws: 200,
	})
	check(t, err)
	return fit
}

// wantDiagnostics runs a program that prints lines of a name, R-hat, bulk ESS and
// mean, and compares them with the fit's own.
func wantDiagnostics(t *testing.T, fit *Result, command *exec.Cmd, lines int) {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil || strings.Count(string(out), "\n") != lines {
		t.Fatalf("%v\n%s\n%s", err, out, &stderr)
	}
	own := map[string]Quantity{}
	for _, q := range fit.Diagnostics().Quantities {
		own[q.Name] = q
	}
	for line := range strings.Lines(string(out)) {
		var name string
		var rHat, ess, mean float64
		_, err := fmt.Sscan(line, &name, &rHat, &ess, &mean)
		check(t, err)
		if q := own[name]; !(math.Abs(rHat/float64(q.RHat)-1) < 1e-6 && math.Abs(ess/float64(q.BulkESS)-1) < 1e-4 && math.Abs(mean/float64(q.Mean)-1) < 1e-5) {
			t.Errorf("got %s, want %v %v %v", line, q.RHat, q.BulkESS, q.Mean)
		}
	}
}

func TestRReadsTheCSV(t *testing.T) {
	rscript := testenv.Program(t, "Rscript")
	testenv.Need(t, exec.Command(rscript, "-e", `find.package("posterior")`).Run())
	fit := exampleFit(t, "dp")
	var csv strings.Builder
	check(t, fit.ExportCSV(&csv))
	command := exec.Command(rscript, "-e", `library(posterior); d <- as_draws_df(read.csv("stdin")); `+
		`for (v in c("log_lik", "M")) { x <- extract_variable_matrix(d, v); writeLines(paste(v, rhat(x), ess_bulk(x), mean(x))) }`)
	command.Stdin = strings.NewReader(csv.String())
	wantDiagnostics(t, fit, command, 2)
}

func TestArviZReadsTheZarrStore(t *testing.T) {
	python := os.Getenv("STICKBREAK_ARVIZ_PYTHON")
	if python == "" {
		testenv.Need(t, errors.New("STICKBREAK_ARVIZ_PYTHON names no Python with ArviZ"))
	}
	fit, path := exampleFit(t, "single"), filepath.Join(t.TempDir(), "draws.zarr")
	pointwise, err := fit.ExportZarr(path, false)
	if err != nil || !pointwise {
		t.Fatalf("pointwise %v, %v", pointwise, err)
	}
	// Without mixing, the rows' log likelihoods sum to each draw's.
	wantDiagnostics(t, fit, exec.Command(python, "-c", `
import sys, arviz as az
d = az.from_zarr(sys.argv[1])
az.loo(d)
x = d.posterior["log_lik"]
assert float(abs(d.log_likelihood["y"].sum("row") - x).max()) < 1e-9
print("log_lik", float(az.rhat(x.values)), float(az.ess(x.values)), float(x.mean()))
`, path), 1)
}
