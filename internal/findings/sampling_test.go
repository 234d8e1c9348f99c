package findings_test

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/run"
)

var (
	totals   = regexp.MustCompile(`in (\d+) chains: ([\d,]+) draws? each, ([\d,]+) in all`)
	accounts = regexp.MustCompile(`(?:Each chain|Chains? (\d+)[^.]*?) made ([\d,]+) sweeps?: ([^.]+)\.`)
	parts    = regexp.MustCompile(`([\d,]+) (of warm-up|dropped|left over|(?:thinned by (\d+) to|kept as) ([\d,]+) draw)`)
)

func whole(text string) int {
	n, _ := strconv.Atoi(strings.ReplaceAll(text, ",", "")) // 0 for a part that is absent
	return n
}

// wantArithmetic reads the methods paragraph as a referee would, and holds it against the sweeps at which the draws were made.
func wantArithmetic(t *testing.T, result *stickbreak.Result, phrases ...string) {
	t.Helper()
	fit := opaque.Get(result)
	text, draws := fit.Methods().Details[0], fit.Run.Draws()
	if n := totals.FindStringSubmatch(text); n == nil || whole(n[1]) != len(draws) || whole(n[2]) != len(draws[0]) || whole(n[3]) != len(draws)*len(draws[0]) {
		t.Errorf("the totals are not those of %d chains of %d draws: %s", len(draws), len(draws[0]), text)
	}
	found := accounts.FindAllStringSubmatch(text, -1)
	if found == nil {
		t.Errorf("no sweeps are accounted for: %s", text)
	}
	for _, account := range found {
		chain, sweep, kept := max(whole(account[1])-1, 0), 0, 0
		for _, part := range parts.FindAllStringSubmatch(account[3], -1) {
			thin, n := max(whole(part[3]), 1), whole(part[4])
			if n > 0 && (thin*n != whole(part[1]) || draws[chain][kept].Sweep != sweep+thin || draws[chain][kept+n-1].Sweep != sweep+thin*n) {
				t.Errorf("the draws of chain %d were not made as %q says, in %q", chain+1, part[0], account[0])
			}
			sweep, kept = sweep+whole(part[1]), kept+n
		}
		if record := fit.Run.Chains[chain]; sweep != whole(account[2]) || sweep != record.Sweeps || kept != len(draws[chain]) && !record.Provisional {
			t.Errorf("%q comes to %d sweeps and %d draws, want %d and %d", account[0], sweep, kept, record.Sweeps, len(draws[chain]))
		}
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("the methods lack %q: %s", phrase, text)
		}
	}
}

func TestMethodsAddUp(t *testing.T) {
	must := func(result *stickbreak.Result, err error) *stickbreak.Result {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	ctx := context.Background()
	fit := func(adjust func(*stickbreak.Options)) *stickbreak.Result {
		opt := stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Group: "site", Warmup: new(25), Chains: 2}
		adjust(&opt)
		return must(stickbreak.Fit(ctx, stickbreak.Columns(
			map[string][]float64{"x": {1.13, 2.27, 2.41, 7.19, 7.67, 8.31}}, map[string][]string{"site": {"a", "b", "a", "b", "a", "b"}}), opt))
	}
	chain := func(number, stage int) *stickbreak.Result {
		return fit(func(o *stickbreak.Options) { o.Chains, o.Chain, o.Stage = 0, number, stage })
	}

	automatic := fit(func(*stickbreak.Options) {})
	wantArithmetic(t, automatic, "The column site put them in 2 groups", "R-hat of at most 1.01", "after "+strconv.Itoa(automatic.Info().Stage)+" stage")
	fixed := fit(func(o *stickbreak.Options) { o.Draws, o.Thin = 30, 3 })
	wantArithmetic(t, fixed, "Each chain made 115 sweeps: 25 of warm-up and 90 thinned by 3 to 30 draws.", "set at 30 draws a chain")

	// These chains stand at stages that drop and thin differently.
	merged := must(stickbreak.Merge([]*stickbreak.Result{chain(1, 1), chain(2, 4)}, stickbreak.Control{}))
	wantArithmetic(t, merged, "Chain 1 made", "Chain 2 made", "dropped", "left over", "That rule did not end this run")
	longer := must(merged.Resume(ctx, 1200, stickbreak.Control{}))
	wantArithmetic(t, longer, "kept as", "draws and", "thinned by", "set at 1,200 draws")

	// An interrupted chain stops wherever it has come to: in warm-up, between two draws, or with draws that another lacks.
	chains := opaque.Get(fixed).Run
	chains.Outcome = run.Unfinished
	chains.Chains[0].Sweeps, chains.Chains[0].Draws = 48, chains.Chains[0].Draws[:7]
	wantArithmetic(t, fixed, "21 thinned by 3 to 7 draws and 2 left over", "69 left over", "interrupted")
	chains.Chains[0].Sweeps, chains.Chains[0].Draws, chains.Chains[0].Provisional = 20, chains.Chains[0].Draws[:5], true
	wantArithmetic(t, fixed, "Chain 1 made 20 sweeps: 20 of warm-up, with 5 of those standing in for draws")
}
