package sampler

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A scene is five separated components in the given form.
type scene struct {
	kernel                string
	rows, columns, groups int
	step                  float64
	sampler               string
	// count, if set, is how often each row occurs. The rows are then pooled.
	count int64
	// preferred, if set, is a step that some rows may have had, and the first row's value is then a heap.
	preferred float64
	// clumps, if set, replaces the five by so many, which differ in the first column.
	clumps int
	// gaps is the share of the cells that are missing, and also of those that have a limit. given counts the last columns that are covariates.
	gaps  float64
	given int
}

func (s scene) model(t testing.TB) *state.Data {
	r, columns := rng.New(3), make([][]float64, s.columns)
	var groups []int32
	for i := range s.rows {
		k := r.IntN(5)
		for c := range columns {
			columns[c] = append(columns[c], 0.25+0.27*float64((k+2*c)%5)+0.035*r.Normal())
		}
		if s.clumps > 0 {
			columns[0][i] = float64(i%s.clumps) + 0.035*r.Normal()
		}
		if s.groups > 0 {
			groups = append(groups, int32(i%s.groups))
		}
	}
	kind, spec := space.Angles, model.Spec{Kernel: s.kernel, Mixing: mixing.DP, Sampler: model.Default, Prior: model.Default}
	if s.kernel == kernel.GaussianName {
		kind = space.Values
	}
	if s.groups > 0 {
		spec.Mixing = mixing.HDP
	}
	if s.sampler != "" {
		spec.Sampler = s.sampler
	}
	obs := observations(t, s.kernel, kind, columns[:s.columns-s.given], groups)
	if addCovariates(obs, columns[s.columns-s.given:]); s.step > 0 {
		roundTo(obs, s.step)
	}
	if s.gaps > 0 {
		openGaps(obs, obs.Values, s.gaps, s.gaps, r)
	}
	for c := 0; c < s.columns && s.preferred > 0; c++ {
		obs.Rounding = append(obs.Rounding, space.Rounding{Steps: []space.Step{{Size: s.preferred, Tolerance: 1e-9, Share: 0.2}, {Size: s.step, Tolerance: 1e-9}}})
		if s.columns == 1 {
			obs.Rounding[0].Heaps = []space.Heap{{Value: obs.Values[0][0], Share: 0.05}}
		}
	}
	if s.count > 0 {
		obs.Count, spec.Pooled = slices.Repeat([]int64{s.count}, s.rows), true
	}
	return mustModel(t, obs, spec)
}

// scenes take every route through a sweep.
var scenes = []scene{
	{kernel: pg, rows: 300, columns: 1},
	{kernel: pg, rows: 600, columns: 1, groups: 3, step: math.Pi / 60},
	{kernel: pg, rows: 100, columns: 2, groups: 2, step: math.Pi / 60},
	{kernel: kernel.GaussianName, rows: 100, columns: 3, groups: 4},
	{kernel: kernel.GaussianName, rows: state.MaxBins + 1, columns: 2},
	{kernel: pg, rows: 6000, columns: 1},
	{kernel: kernel.VonMisesName, rows: 100, columns: 1},
	{kernel: kernel.TruncatedProjectedNormalName, rows: 100, columns: 1, step: math.Pi / 30},
	{kernel: pg, rows: 50, columns: 1, sampler: model.Paper},
	{kernel: kernel.GaussianName, rows: 50, columns: 2, groups: 2, sampler: model.Paper},
	{kernel: kernel.GaussianName, rows: 40, columns: 2, groups: 2, count: 1000},
	{kernel: kernel.GaussianName, rows: 40, columns: 1, step: 0.1, count: 3},
	{kernel: pg, rows: 20, columns: 2, count: 3},
	{kernel: kernel.LogisticNormalName, rows: 200, columns: 1, groups: 2, step: math.Pi / 60, preferred: math.Pi / 20},
	{kernel: kernel.GaussianName, rows: 60, columns: 2, step: 0.2, preferred: 0.4},
	{kernel: kernel.GaussianName, rows: 400, columns: 2, groups: 2, clumps: 25},
	{kernel: kernel.GaussianName, rows: 80, columns: 4, groups: 2, gaps: 0.15, given: 1},
	{kernel: pg, rows: 50, columns: 2, gaps: 0.1},
}

func sweep(c *Chain, n int) *Chain {
	for range n {
		c.Sweep()
	}
	return c
}

func TestRestoredChainContinuesBitForBit(t *testing.T) {
	for _, s := range scenes {
		t.Run(fmt.Sprint(s), func(t *testing.T) {
			t.Parallel()
			m := s.model(t)
			unbroken, broken := NewChain(m, 1, 1, 15), NewChain(m, 1, 1, 15)
			for range 30 {
				var err error
				if broken, err = Restore(t.Context(), m, broken.Snapshot()); err != nil {
					t.Fatal(err)
				}
				d := sweep(unbroken, 1).Draw()
				if !reflect.DeepEqual(sweep(broken, 1).Snapshot(), unbroken.Snapshot()) {
					t.Fatalf("the chains part at sweep %d", d.Sweep)
				}
				if err := m.CheckDraw(&d); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestRestoreRefusesDamagedStates(t *testing.T) {
	m := scenes[1].model(t)
	c := sweep(NewChain(m, 1, 0, 0), 2)
	for name, damage := range map[string]func(*Snapshot){
		"a lost row":           func(s *Snapshot) { s.CellCounts = s.CellCounts[3:] },
		"an unknown component": func(s *Snapshot) { s.CellCounts[1] = 1000 },
		"a short atom":         func(s *Snapshot) { s.Params = s.Params[1:] },
		"a missing number":     func(s *Snapshot) { s.Hyper[0] = math.NaN() },
		"a stray label":        func(s *Snapshot) { s.Labels = []int32{0} },
		"an unknown view":      func(s *Snapshot) { s.Level = state.MaxLevel + 1 },
	} {
		s := c.Snapshot()
		damage(&s)
		if _, err := Restore(t.Context(), m, s); err == nil {
			t.Errorf("a state with %s was restored", name)
		}
	}
}

func TestThreadsDoNotChangeDraws(t *testing.T) {
	const rows = 20_000
	for _, s := range []scene{
		{kernel: kernel.GaussianName, rows: rows, columns: 2, groups: 3, step: 0.01},
		{kernel: pg, rows: rows, columns: 1},
		{kernel: pg, rows: rows / 2, columns: 2},
		{kernel: kernel.GaussianName, rows: 800, columns: 30},
		{kernel: kernel.GaussianName, rows: 200_000, columns: 2},
	} {
		m := s.model(t)
		one, many := NewChain(m, 1, 0, 2), NewChain(m, 1, 0, 2)
		if many.SetThreads(8); len(many.state.Workers()) < 3 {
			t.Fatal("too few rows to use the threads")
		}
		if !reflect.DeepEqual(sweep(one, 4).Snapshot(), sweep(many, 4).Snapshot()) {
			t.Errorf("%v: threads changed the chain", s)
		}
	}
}

func TestLogLikelihoodIsRightBesideAFarOutlier(t *testing.T) {
	m := scene{kernel: kernel.GaussianName, rows: 500, columns: 2}.model(t)
	m.Obs.Values[0][7], m.Obs.Values[1][7] = 30, -25
	c := sweep(NewChain(mustModel(t, m.Obs, m.Spec), 1, 1, 20), 20)
	for range 100 {
		// The sweep's figure also counts the atoms that hold no row, which add a little.
		recorded := sweep(c, 1).state.LogLik
		if direct := c.state.LogLikAt(c.state.Features); recorded < direct-1e-6 || recorded > direct+10 {
			t.Fatalf("sweep %d recorded %g, but its components give %g", c.sweeps, recorded, direct)
		}
	}
}

// TestSweepDoesNotAllocate replays the same sweeps, so that their scratch space has
// grown. What a sweep allocates would then recur in every replay. What the runtime
// allocates does not: it fills the cache of each type assertion once, at a random call.
func TestSweepDoesNotAllocate(t *testing.T) {
	const replays = 100
	for _, s := range scenes {
		c := sweep(NewChain(s.model(t), 1, 1, 50), 60)
		start, fewest := c.Snapshot(), uint64(math.MaxUint64)
		for i := 0; i < replays && fewest > 0; i++ {
			c.state.Release(c.state.Components...)
			c.state.Components, c.state.CellCounts = c.state.Components[:0], c.state.CellCounts[:0]
			c.load(start)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			sweep(c, 50)
			runtime.ReadMemStats(&after)
			fewest = min(fewest, after.Mallocs-before.Mallocs)
		}
		if fewest > 0 {
			t.Errorf("%v: every replay of 50 sweeps made at least %d allocations", s, fewest)
		}
	}
}

func TestCellsCostByDistinctValues(t *testing.T) {
	work := func(count int64) float64 {
		m := scene{kernel: pg, rows: 200, columns: 1, step: math.Pi / 60, count: count}.model(t)
		c := sweep(NewChain(m, 1, 0, 20), 20)
		before := c.Work()
		return sweep(c, 20).Work() - before
	}
	if few, many := work(100), work(10_000_000); many > 20*few {
		t.Errorf("100,000 times the rows cost %.0f times the work", many/few)
	}
}

// BenchmarkSweep shows how a sweep's time and a chain's memory grow with rows, groups and threads.
func BenchmarkSweep(b *testing.B) {
	const gaussian = kernel.GaussianName
	for _, e := range []struct {
		scene
		threads int
	}{
		{scene{kernel: gaussian, columns: 4, rows: 100_000}, 1},
		{scene{kernel: gaussian, columns: 4, rows: 1_000_000}, 1},
		{scene{kernel: gaussian, columns: 4, rows: 1_000_000}, 2},
		{scene{kernel: gaussian, columns: 4, rows: 100_000, groups: 1000}, 1},
		{scene{kernel: gaussian, columns: 4, rows: 100_000, groups: 10_000}, 1},
		{scene{kernel: gaussian, columns: 4, rows: 1_000_000, groups: 10_000}, 1},
		{scene{kernel: gaussian, columns: 4, rows: 1000, count: 1000}, 1},
		{scene{kernel: gaussian, columns: 4, rows: 1000, count: 1_000_000}, 1},
		{scene{kernel: pg, columns: 1, rows: 100_000}, 1},
		{scene{kernel: pg, columns: 1, rows: 1_000_000}, 1},
		{scene{kernel: pg, columns: 1, rows: 1_000_000}, 2},
	} {
		b.Run(fmt.Sprintf("%s/rows=%d/count=%d/groups=%d/threads=%d", e.kernel, e.rows, max(e.count, 1), e.groups, e.threads), func(b *testing.B) {
			before := heapInUse()
			c := NewChain(e.model(b), 1, 0, 30)
			c.SetThreads(e.threads)
			sweep(c, 30)
			components := 0
			for b.Loop() {
				components += len(sweep(c, 1).state.Components)
			}
			b.ReportMetric((heapInUse()-before)/1e6, "MB")
			b.ReportMetric(float64(components)/float64(b.N), "components")
			runtime.KeepAlive(c)
		})
	}
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkAllocate times the sampler's own labelling, its log likelihood included.
func BenchmarkAllocate(b *testing.B) {
	c := sweep(NewChain(scene{kernel: pg, columns: 1, rows: 4000}.model(b), 1, 0, 30), 30)
	c.marginal.Open(0)
	defer vec.UsePortable(false)
	for _, path := range []string{"vector", "portable"} {
		b.Run(path, func(b *testing.B) {
			vec.UsePortable(path == "portable")
			for b.Loop() {
				c.marginal.Label()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*c.state.Points()*len(c.marginal.Active)), "ns/row/component")
		})
	}
}
