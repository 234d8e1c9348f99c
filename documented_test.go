package stickbreak_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/report"
)

// Every name that the README, the manual, the changelog, doc.go and scripts/check-install
// show keeps working. The Example tests hold the names that they show themselves.
func TestDocumentedNames(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, path := context.Background(), filepath.Join(t.TempDir(), "leaves.csv")
	check(os.WriteFile(path, []byte("angle_deg,species\n12,a\n15,a\n17,b\n61,a\n64,b\n70,b\n"), 0o600))
	var data stickbreak.Data = stickbreak.File(path) //nolint:staticcheck // the type's name is under test
	data.Format = stickbreak.Format{Decimal: ".", NA: []string{"-9"}}
	opt := stickbreak.Options{Kind: stickbreak.Angles, Columns: []string{"angle_deg"}, Unit: "deg", Group: "species", Draws: 20}
	fit, err := stickbreak.Fit(ctx, data, opt)
	check(err)
	check(fit.CheckDraws())
	if fit.Posterior().Modes().Peaks == nil || fit.Diagnostics().Density || fit.Info().Outcome != stickbreak.Complete || stickbreak.Version() == "" {
		t.Errorf("a run of 20 draws has the modes %v and is %+v", fit.Posterior().Modes().Peaks, fit.Info())
	}
	check(report.Write(io.Discard, report.Options{}, report.Fit{Result: fit}))
	_, err = report.Plot(io.Discard, report.PlotOptions{Kind: report.Groups, Format: report.PDF}, report.Fit{Name: "leaves", Result: fit})
	check(err)

	check(fit.Save(path+".sbfit", false))
	opened, err := stickbreak.Open(path + ".sbfit")
	check(err)
	longer, err := opened.Resume(ctx, 30, stickbreak.Control{})
	check(err)
	_, err = stickbreak.Merge([]*stickbreak.Result{fit, longer}, stickbreak.Control{})
	if _, ok := errors.AsType[*stickbreak.InputError](err); !ok {
		t.Errorf("merging a chain with itself gives %v, want an InputError", err)
	}
}
