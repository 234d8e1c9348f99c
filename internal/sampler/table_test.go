package sampler

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func (c *Chain) statsOf(name string) MoveStats {
	if i := slices.IndexFunc(c.moves, func(m *scheduled) bool { return m.name == name }); i >= 0 {
		return c.moves[i].stats
	}
	return MoveStats{}
}

// Whatever moves a sweep makes, and however often, each row ends in one component and the weights add up to 1.
func TestAnyRatesKeepTheStateWhole(t *testing.T) {
	var data []*state.Data
	for _, s := range scenes {
		if s.rows < 1000 && s.sampler == "" {
			data = append(data, s.model(t))
		}
	}
	started := map[*state.Data]Snapshot{}
	for _, d := range data {
		started[d] = sweep(NewChain(d, 1, 1, 0), 1).Snapshot()
	}
	testenv.Property(t, func(rt *rapid.T) {
		d := data[rapid.IntRange(0, len(data)-1).Draw(rt, "data")]
		c, chosen := must(Restore(t.Context(), d, started[d])), rates{}
		for _, m := range c.moves {
			if m.worth(c.problem()) > 0 {
				chosen[m.name] = rapid.Float64Range(0, 5).Draw(rt, m.name)
			}
		}
		c.freeze(chosen)
		c.state.Rand.Seed(rapid.Uint64().Draw(rt, "seed"), 0)
		snapshot, weight := sweep(c, 2).Snapshot(), c.state.Process.Current().Rest
		rows := make([]float64, d.Groups())
		for _, component := range c.state.Components {
			weight += component.Weight
			for j, n := range component.Counts {
				rows[j] += float64(n)
			}
		}
		for i := range d.Tangles {
			if t := &d.Tangles[i]; t.Cells[len(t.Cells)-1] < 0 {
				rows[t.Group] += float64(c.state.Taken(t, len(t.Cells)-1))
			}
		}
		if !slices.Equal(rows, d.Sizes) || math.Abs(weight-1) > 1e-9 || !snapshot.fits(c) {
			rt.Fatalf("the groups have %v rows of %v, and the weights add up to %v", rows, d.Sizes, weight)
		}
	})
}

func TestEveryMoveIsMadeAndCounted(t *testing.T) {
	made := map[string]bool{}
	for _, s := range scenes {
		c := sweep(NewChain(s.model(t), 1, 1, 20), 1)
		before, counted := c.Work(), 0.0
		for _, m := range c.moves {
			counted -= m.stats.Work
		}
		for _, m := range sweep(c, 20).moves {
			counted += m.stats.Work
			made[m.name] = made[m.name] || m.stats.Work > 0
			if m.stats.Accepted > m.stats.Proposed {
				t.Errorf("%v: %+v", s, m.stats)
			}
		}
		if counted != c.Work()-before {
			t.Errorf("%v: the moves did %g of the chain's work, %g", s, counted, c.Work()-before)
		}
	}
	for _, r := range slices.Concat(defaultTable, paperTable) {
		if !made[r.name] {
			t.Errorf("no scene makes the move %q", r.name)
		}
	}
}

func TestOneRowOnTheBoundaryLeavesTheSplitsAlone(t *testing.T) {
	exact := scene{kernel: pg, rows: 300, columns: 1}.model(t)
	edged := *exact.Obs
	edged.Values, edged.Steps = [][]float64{slices.Clone(edged.Values[0])}, [][]float64{make([]float64, edged.Len())}
	edged.Values[0][0], edged.Steps[0][0] = 0, 0.01
	const sweeps = 1000
	want := sweep(NewChain(exact, 1, 0, sweeps), sweeps).statsOf("split and merge").Steps
	if got := sweep(NewChain(mustModel(t, &edged, exact.Spec), 1, 0, sweeps), sweeps).statsOf("split and merge").Steps; got < want/2 || want == 0 {
		t.Errorf("there were %d splits and merges, against %d without that row", got, want)
	}
}

func TestRatesHaveNoCliffInTheRows(t *testing.T) {
	d := scene{kernel: kernel.GaussianName, rows: 10, columns: 2}.model(t)
	var before []float64
	for rows := 100; rows < 2*state.MaxBins; rows += rows / 50 {
		d.Source, d.Total = make([]int32, rows), float64(rows)
		var now []float64
		for _, r := range defaultTable {
			now = append(now, r.fixed(problem{d, 4, 0.3}), r.worth(problem{d, 4, 0.3})/10)
		}
		for i := range before {
			if math.Abs(now[i]-before[i]) > 0.05 {
				t.Errorf("%q jumps from %g to %g at %d rows", defaultTable[i/2].name, before[i], now[i], rows)
			}
		}
		before = now
	}
}

func TestRatesFreezeOnceTuned(t *testing.T) {
	d := scenes[0].model(t)
	ratesOf := func(c *Chain) string {
		return fmt.Sprint(c.statsOf("birth and death").Rate, c.state.Tuning.LogStep, c.state.Tuning.Components)
	}
	c := sweep(NewChain(d, 1, 0, 30), 30)
	if tuned := ratesOf(c); ratesOf(sweep(c, 10)) != tuned {
		t.Errorf("%s became %s after warm-up", tuned, ratesOf(c))
	}
	// Format 1 saved no rates, and a damaged file may have any.
	for name, change := range map[string]func(*Snapshot){
		"no moves":                     func(s *Snapshot) { s.Moves = nil },
		"extra steps of the last move": func(s *Snapshot) { s.Moves[len(s.Moves)-1].Rate = 1 },
	} {
		snapshot := c.Snapshot()
		change(&snapshot)
		restored := sweep(must(Restore(t.Context(), d, snapshot)), leastTuning)
		if tuned := ratesOf(restored); restored.statsOf("labels").Steps != leastTuning ||
			restored.statsOf("birth and death").Accepted == 0 || ratesOf(sweep(restored, 10)) != tuned {
			t.Errorf("with %s, the chain was not tuned afresh and then frozen", name)
		}
	}
}
