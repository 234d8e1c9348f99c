package stickbreak_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/posterior"
)

func summaryOf(t *testing.T, data stickbreak.Data, opt stickbreak.Options) (*stickbreak.Result, *stickbreak.Summary) {
	t.Helper()
	fit, _ := quickFit(t, data, opt)
	s, err := fit.Summary()
	if err != nil {
		t.Fatal(err)
	}
	return fit, s
}

func TestScatteredBlanksLoseNoRow(t *testing.T) {
	t.Parallel()
	data, opt := stickbreak.File(testenv.Testdata("cases/scattered_na.csv")), stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"v0:v7"}, Labels: "truth"}
	if _, s := summaryOf(t, data, opt); s.Rows.Used != 300 || s.Rows.Incomplete != 251 || s.Cells.Missing < 251 || *s.AdjustedRand < 0.98 {
		t.Errorf("%+v and %+v, with an index of %v", s.Rows, s.Cells, *s.AdjustedRand)
	}
	data.Format.CompleteRows = true
	if _, s := summaryOf(t, data, opt); s.Rows.Used != 49 || s.Cells.Missing != 0 {
		t.Errorf("the complete rows are %+v", s.Rows)
	}
}

func TestLimitsOfDetectionMakeNoCluster(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(testenv.Testdata("cases/below_detection.csv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range []string{"<0.5", "0"} {
		data := stickbreak.Reader(strings.NewReader(strings.ReplaceAll(string(text), "<0.5", cell)), "ores")
		fit, s := summaryOf(t, data, stickbreak.Options{Kind: stickbreak.Parts, Columns: []string{"As", "Cu", "Zn"}})
		share := quantity(estimates(t, fit, posterior.Question{MomentsOnly: true}), posterior.Pooled, posterior.Mean)
		cells, _ := fit.Posterior().Impute(posterior.DefaultLevel)
		if s.Rows.Used != 200 || len(s.Partition) != 1 || math.Abs(share.Mean-0.132) > 0.003 || s.Cells.Censored != strings.Count(string(text), "<") || len(cells) != s.Cells.Censored {
			t.Errorf("written as %s: %+v, %+v, %d clusters, %d cells imputed, and a share of %v", cell, s.Rows, s.Cells, len(s.Partition), len(cells), share.Mean)
		}
		if slices.ContainsFunc(cells, func(c posterior.Imputation) bool { return !(c.Lower > 0 && c.Mean > 0.15 && c.Upper < 0.52) }) {
			t.Errorf("written as %s: the cells are %+v", cell, cells)
		}
	}
}

func TestACeilingIsNamedAndIsNoMode(t *testing.T) {
	t.Parallel()
	_, s := summaryOf(t, stickbreak.File(testenv.Testdata("cases/flow_saturated.csv")), stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"FSC-A", "SSC-A"}})
	named := slices.ContainsFunc(s.Data.Notes, func(note string) bool { return strings.Contains(note, "ceiling in FSC-A") })
	if len(s.Modes) != 1 || s.Modes[0].At[0] > 200_000 || !named || !slices.Equal(s.Ceilings, []stickbreak.Ceiling{{Column: "FSC-A", At: 262143, Rows: 96}}) {
		t.Errorf("the modes are %+v, the ceilings %+v, and the notes %q", s.Modes, s.Ceilings, s.Data.Notes)
	}
}

func TestBlankedPenguinsKeepTheirSpecies(t *testing.T) {
	t.Parallel()
	opt := stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"bill_length_mm:body_mass_g"}, Labels: "species"}
	whole, complete := summaryOf(t, stickbreak.File(testenv.Shared(t, "data/penguins.csv")), opt)
	truth, r := posterior.Points(whole.Data()), rand.New(rand.NewPCG(1, 2))
	numbers, texts := map[string][]float64{}, map[string][]string{}
	opt.Columns = whole.Data().Columns
	left := map[int]bool{} // the rows that are not blanked whole
	for i, label := range whole.Data().Labels() {
		texts["species"] = append(texts["species"], string('a'+label))
		for c, name := range opt.Columns {
			if numbers[name] = append(numbers[name], truth[i][c]); r.Float64() < 0.1 {
				numbers[name][i] = math.NaN()
			} else {
				left[i] = true
			}
		}
	}
	fit, s := summaryOf(t, stickbreak.Columns(numbers, texts), opt)
	cells, _ := fit.Posterior().Impute(posterior.DefaultLevel)
	n := float64(len(cells))
	missed := slices.DeleteFunc(cells, func(c posterior.Imputation) bool {
		x := truth[fit.Data().Row(c.Row).Number-1][slices.Index(opt.Columns, c.Column)]
		return c.Lower <= x && x <= c.Upper
	})
	if s.Rows.Used != len(left) || *s.AdjustedRand < *complete.AdjustedRand-0.1 || math.Abs(float64(len(missed))-0.05*n) > 2.5*math.Sqrt(0.05*0.95*n) {
		t.Errorf("%d rows, an index of %v against %v, and %d of %v intervals miss", s.Rows.Used, *s.AdjustedRand, *complete.AdjustedRand, len(missed), n)
	}
}
