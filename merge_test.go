package stickbreak

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/store"
)

// oneChain fits one chain, or both if chain is 0, to values with a stray, which the default
// prior and the paper's standardise differently.
func oneChain(t *testing.T, chain int, opt Options) *Result {
	t.Helper()
	opt.Kind, opt.Columns, opt.Chains, opt.Chain, opt.Warmup, opt.Draws = Values, []string{"x"}, 2, chain, new(5), 4
	fit, err := Fit(t.Context(), Columns(map[string][]float64{"x": {1.12, 2.37, 1.85, 7.41, 8.03, 6.96, 2.2, 900.7}}, nil), opt)
	check(t, err)
	return fit
}

func wantSameDraws(t *testing.T, got, want *Result) {
	t.Helper()
	var a, b strings.Builder
	check(t, got.ExportCSV(&a))
	check(t, want.ExportCSV(&b))
	if a.String() != b.String() {
		t.Errorf("got\n%s\nwant\n%s", &a, &b)
	}
}

func TestMergeComparesPriorsByTheirNumbers(t *testing.T) {
	first := oneChain(t, 1, Options{})
	restated := oneChain(t, 2, Options{PriorJSON: []byte(`{"concentration": {"M": {"shape": 1, "rate": 4}}}`)})
	merged, err := Merge([]*Result{first, restated}, Control{})
	check(t, err)
	wantSameDraws(t, merged, oneChain(t, 0, Options{}))

	moved := oneChain(t, 2, Options{})
	moved.fit.Model.Resolved.Probes[0].Point[0]++
	for want, other := range map[string]*Result{
		"concentration": oneChain(t, 2, Options{ExpectComponents: 3}),
		"base measure":  oneChain(t, 2, Options{PriorJSON: []byte(`{"base": {"kappa0": 1}}`)}),
		"probes":        moved,
	} {
		if _, err := Merge([]*Result{first, other}, Control{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAnOutlineMergesAndResumesWithItsPrior(t *testing.T) {
	opt := Options{ExpectComponents: 3}
	second := oneChain(t, 2, opt)
	outline, err := model.Outline(second.fit.Model.Obs, second.fit.Model.Spec)
	check(t, err)
	unstarted := newResult(&store.Fit{Model: outline, Run: run.New(second.fit.Run.Plan, []int{0})}, 1)
	path := filepath.Join(t.TempDir(), "merged.sbfit")
	_, err = Merge([]*Result{unstarted, second}, Control{Output: path})
	check(t, err)
	merged, err := Open(path)
	check(t, err)
	resumed, err := merged.Resume(t.Context(), 0, Control{})
	check(t, err)
	wantSameDraws(t, resumed, oneChain(t, 0, opt))
}
