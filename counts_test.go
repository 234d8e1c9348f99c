package stickbreak

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func countedRun(t *testing.T, columns ...string) Options {
	opt := shortRun(t)
	opt.Columns, opt.Count = columns, "n"
	return opt
}

func TestChainsHoldCountedLinesAndNotRows(t *testing.T) {
	const lines = 40
	data, opt := File(testenv.Testdata("cases/count_values.csv")), countedRun(t, "x")
	opt.Warn = func(message string) { t.Errorf("there was a warning: %s", message) }
	whole, err := Fit(t.Context(), data, opt)
	mustWork(t, err)
	for _, c := range whole.fit.Run.Chains {
		if s := c.State; len(s.Labels) > 0 || len(s.CellCounts) > 3*lines*len(s.Weights) {
			t.Errorf("a chain holds %d labels and %d numbers for seats", len(s.Labels), len(s.CellCounts))
		}
	}
	opt.Draws, opt.Force = opt.Draws/2, true
	_, err = Fit(t.Context(), data, opt)
	mustWork(t, err)
	half, err := Open(opt.Output)
	mustWork(t, err)
	resumed, err := half.Resume(t.Context(), whole.Info().Draws, Control{})
	if mustWork(t, err); drawsOf(t, resumed) != drawsOf(t, whole) {
		t.Error("resuming gave other draws")
	}
}

// twoPeaks returns a table of classes with about so many rows in two equal clusters.
func twoPeaks(rows float64) Data {
	bell := func(x, y, centre float64) float64 {
		return math.Exp(-((x-centre)*(x-centre)+(y-centre)*(y-centre))/8) / (8 * math.Pi)
	}
	columns := map[string][]float64{}
	for x := range 24 {
		for y := range 24 {
			x, y := float64(x), float64(y)
			for name, value := range map[string]float64{"x": x, "y": y, "n": math.Round(rows / 2 * (bell(x, y, 8) + bell(x, y, 15)))} {
				columns[name] = append(columns[name], value)
			}
		}
	}
	return Columns(columns, nil)
}

// So many ties make the prior expect only large clusters, which no birth can start.
func TestEveryChainSplitsATableOfClasses(t *testing.T) {
	opt := countedRun(t, "x", "y")
	opt.Chains, opt.Warmup, opt.Draws = 4, new(200), 1
	fit, err := Fit(t.Context(), twoPeaks(1e11), opt)
	mustWork(t, err)
	for _, d := range slices.Concat(fit.fit.Run.Draws()...) {
		if share := float64(slices.Max(d.Sizes)) / float64(fit.Data().Total()); math.Abs(share-0.5) > 0.01 {
			t.Errorf("a chain has clusters of %v rows", d.Sizes)
		}
	}
}

func TestCountsThatTakeMemoryAreAnnouncedFirst(t *testing.T) {
	rounded, paper := countedRun(t, "x", "y"), countedRun(t, "x", "y")
	rounded.Resolution, paper.Sampler = "1", model.Paper
	for cause, opt := range map[string]Options{"rounded in several columns": rounded, `Options.Sampler = "paper"`: paper} {
		dataSpec, modelSpec, err := opt.specs()
		mustWork(t, err)
		obs, err := observe(t.Context(), twoPeaks(1e7), dataSpec)
		mustWork(t, err)
		outline, err := model.Outline(obs, modelSpec)
		mustWork(t, err)
		var warning string
		opt.Warn = func(message string) { warning = message }
		// The run is stopped before it builds its model, which would take the memory.
		done, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = opt.sample(stop{done, done, done}, &store.Fit{Model: outline, Run: opt.newRun(outline)})
		if mustWork(t, err); !strings.Contains(warning, "GB of memory") || !strings.Contains(warning, cause) {
			t.Errorf("the warning was %q, want one with %q", warning, cause)
		}
	}
}

// The file is from a release that gave every counted row a label. It is never made again.
func TestCountedFitWithALabelForEachRowResumes(t *testing.T) {
	const rows, draws = 11_200, 3
	old, err := Open(testenv.Testdata("counted-version1.sbfit"))
	mustWork(t, err)
	if old.Data().Total() != rows || old.Info().Draws != draws || !sampler.WorthPooling(old.fit.Model.Obs, old.fit.Model.Spec) {
		t.Fatalf("it has %d rows and %d draws, or a new fit would label them too", old.Data().Total(), old.Info().Draws)
	}
	path := filepath.Join(t.TempDir(), "a.sbfit")
	longer, err := old.Resume(t.Context(), 2*draws, Control{Output: path})
	mustWork(t, err)
	if wantSaved(t, path, longer, 1); longer.Info().Draws != 2*draws || !strings.HasPrefix(drawsOf(t, longer), drawsOf(t, old)) {
		t.Errorf("the draws are now %s", drawsOf(t, longer))
	}
}
