package sampler

import (
	"fmt"
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// zLimit is how many standard errors an estimate may be off. The tests make about a
// thousand comparisons, so a right sampler fails them for about one seed in a hundred.
const zLimit = 4.5

// observations builds exact data by hand: angles in radians, or values that are
// already standard. columns is indexed by column and then row.
func observations(t testing.TB, kernelName string, kind space.Kind, columns [][]float64, groups []int32) *space.Observations {
	t.Helper()
	geometry, err := kernel.Geometry(kernelName, kind, len(columns))
	if err != nil {
		t.Fatal(err)
	}
	obs := &space.Observations{Space: space.Space{Kind: kind, Unit: space.Radians, Geometry: geometry}, Values: columns, Group: groups}
	for c := range columns {
		obs.Columns = append(obs.Columns, fmt.Sprint("x", c))
		if kind == space.Values {
			obs.Unit, obs.Centre, obs.Scale = "", append(obs.Centre, 0), append(obs.Scale, 1)
		}
	}
	for i := range columns[0] {
		obs.Row = append(obs.Row, int32(i+1))
	}
	for _, j := range groups {
		for int(j) >= len(obs.Groups) {
			obs.Groups = append(obs.Groups, fmt.Sprint(len(obs.Groups)))
		}
	}
	return obs
}

// roundTo rounds every value to the step.
func roundTo(obs *space.Observations, step float64) {
	obs.Steps = nil
	for _, column := range obs.Values {
		steps := make([]float64, len(column))
		for i, v := range column {
			column[i], steps[i] = math.Round(v/step)*step, step
		}
		obs.Steps = append(obs.Steps, steps)
	}
}

func readObservations(t testing.TB, path string, spec space.Spec) *space.Observations {
	t.Helper()
	rows, err := table.ReadFile(t.Context(), path, "", spec.Request(), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	obs, err := space.Observe(rows, spec)
	if err != nil {
		t.Fatal(err)
	}
	return obs
}

func example41(t testing.TB) *space.Observations {
	return readObservations(t, testenv.Testdata("example41.csv"),
		space.Spec{Kind: space.Angles, Columns: []string{"theta"}, Unit: space.Radians, Resolution: space.Resolution{Fixed: true}})
}

func mustModel(t testing.TB, obs *space.Observations, spec model.Spec) *state.Data {
	t.Helper()
	m, err := model.New(obs, spec)
	if err != nil {
		t.Fatal(err)
	}
	return state.NewData(t.Context(), m)
}

// A tally estimates a mean, with a standard error from the means of batches.
type tally struct {
	batch, n      int
	sum           float64
	batches       float64
	total, square float64
}

func (t *tally) add(x float64) {
	t.sum += x
	if t.n++; t.n == t.batch {
		mean := t.sum / float64(t.n)
		t.batches, t.total, t.square, t.n, t.sum = t.batches+1, t.total+mean, t.square+mean*mean, 0, 0
	}
}

func (t *tally) estimate() (mean, se float64) {
	mean = t.total / t.batches
	return mean, math.Sqrt(max(t.square/t.batches-mean*mean, 0) / (t.batches - 1))
}

// expect fails unless the mean is within Monte Carlo error of want, which has its own error.
func (t *tally) expect(tb testing.TB, name string, want, wantSE float64) {
	tb.Helper()
	mean, se := t.estimate()
	if z := (mean - want) / math.Hypot(se, wantSE); !(math.Abs(z) <= zLimit) && mean != want {
		tb.Errorf("%s is %.5g ± %.2g, want %.5g (z = %.1f)", name, mean, se, want, z)
	}
}

// tallies keeps a tally for each name.
type tallies struct {
	batch  int
	byName map[string]*tally
}

func newTallies(draws int) tallies { return tallies{draws / 50, map[string]*tally{}} }

func (s tallies) of(name string) *tally {
	if s.byName[name] == nil {
		s.byName[name] = &tally{batch: s.batch}
	}
	return s.byName[name]
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// effort scales a test's draws down for -short.
func effort(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

// rates gives the steps in a sweep of each move that has no fixed number of them. The others make none.
type rates map[string]float64

// freeze ends a chain's tuning with settings that do not depend on its state. With nil
// rates, each move has its worth as its rate.
func (c *Chain) freeze(r rates) {
	c.warmup, c.state.Tuning.Components = 0, 3
	if r[thinMove] > 0 { // a sieve to suit a few dozen rows
		chances := make([]float64, c.state.Points())
		for i := range chances {
			chances[i] = []float64{1, 0.5, 0.25}[i%3]
		}
		sieve := state.NewSieve(0.25, chances)
		c.sieve = func() *state.Sieve { return sieve }
	}
	for _, m := range c.moves {
		m.stats.Steps, m.stats.Rate = leastTuning, r[m.name]
		if r == nil {
			m.stats.Rate = m.worth(c.problem())
		}
		if split, ok := m.Move.(*move.SplitMerge); ok {
			split.Patience = 4 // to suit a few dozen rows
		}

	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
