package run

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/simulate"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func smallModel(t *testing.T) *model.Model {
	t.Helper()
	example, err := simulate.Example("4.1")
	check(t, err)
	data := &table.Table{NumberNames: example.Columns, Numbers: example.Draw(8, 1).Values}
	for i := range data.Numbers[0] {
		data.Row = append(data.Row, int32(i+1))
	}
	obs, err := space.Observe(data, space.Spec{Kind: space.Angles, Columns: example.Columns, Unit: space.Radians})
	check(t, err)
	m, err := model.New(obs, model.Spec{Kernel: kernel.ProjectedGammaName, Mixing: mixing.DP, Sampler: "default", Prior: "paper"})
	check(t, err)
	return m
}

var (
	fixedPlan     = Plan{Seed: 7, Warmup: 40, Thin: 3, Draws: 60, FirstCheck: 50}
	automaticPlan = Plan{Seed: 7, Warmup: 40, Thin: 1, FirstCheck: 50}
	threeChains   = []int{0, 1, 2}
)

func sampled(t *testing.T, m *model.Model, plan Plan, indices []int, opt Options) *Run {
	t.Helper()
	r := New(plan, indices)
	opt.Threads = max(opt.Threads, 2)
	check(t, Advance(t.Context(), m, r, opt))
	return r
}

func wantSame(t *testing.T, got, want *Run) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("the runs differ: %s after %d sweeps, want %s after %d; same draws: %v",
			got.Outcome, got.Sweeps(), want.Outcome, want.Sweeps(), reflect.DeepEqual(got.Draws(), want.Draws()))
	}
}

func TestFixedRunKeepsEveryThinthSweep(t *testing.T) {
	r := sampled(t, smallModel(t), fixedPlan, threeChains, Options{})
	if r.Outcome != Complete || r.Provisional() {
		t.Fatalf("outcome %s, provisional %v", r.Outcome, r.Provisional())
	}
	for _, chain := range r.Draws() {
		if len(chain) != fixedPlan.Draws {
			t.Fatalf("%d draws, want %d", len(chain), fixedPlan.Draws)
		}
		for i, d := range chain {
			if want := fixedPlan.Warmup + (i+1)*fixedPlan.Thin; d.Sweep != want {
				t.Fatalf("draw %d is of sweep %d, want %d", i, d.Sweep, want)
			}
		}
	}
}

func TestThreadsLeaveNoTrace(t *testing.T) {
	m := smallModel(t)
	one := New(fixedPlan, threeChains)
	check(t, Advance(t.Context(), m, one, Options{Threads: 1}))
	wantSame(t, sampled(t, m, fixedPlan, threeChains, Options{Threads: 8}), one)
}

func TestInterruptionsLeaveNoTrace(t *testing.T) {
	m, random := smallModel(t), rng.New(1)
	for _, plan := range []Plan{fixedPlan, automaticPlan} {
		r, stops := New(plan, threeChains), 0
		for ; r.Outcome == Unfinished; stops++ {
			r = r.Clone()
			check(t, r.Reopen(0))
			check(t, Advance(testenv.NewFuse(t, random.IntN(20+r.Sweeps()/2)), m, r, Options{Threads: 2}))
			check(t, r.Check())
		}
		if stops < 5 {
			t.Fatalf("only %d interruptions", stops)
		}
		wantSame(t, r, sampled(t, m, plan, threeChains, Options{}))
	}
}

func TestMoreDrawsEqualOneLongerRun(t *testing.T) {
	m, half := smallModel(t), fixedPlan
	half.Draws /= 2
	r := sampled(t, m, half, threeChains, Options{})
	if r.Clone().Reopen(half.Draws-1) == nil {
		t.Error("a total below the present draws was accepted")
	}
	check(t, r.Reopen(fixedPlan.Draws))
	check(t, Advance(t.Context(), m, r, Options{Threads: 2}))
	wantSame(t, r, sampled(t, m, fixedPlan, threeChains, Options{}))
}

func TestAutomaticRunTakesATotal(t *testing.T) {
	m := smallModel(t)
	r := sampled(t, m, automaticPlan, threeChains, Options{Stage: 3})
	before := r.Clone().Draws()
	check(t, r.Reopen(150))
	check(t, Advance(t.Context(), m, r, Options{Threads: 2}))
	after := r.Draws()
	if len(after[0]) != 150 || !reflect.DeepEqual(after[0][:len(before[0])], before[0]) {
		t.Errorf("%d draws became %d, or changed", len(before[0]), len(after[0]))
	}
}

func TestStopInWarmupIsUsableAndUnconverged(t *testing.T) {
	r := New(automaticPlan, threeChains)
	check(t, Advance(testenv.NewFuse(t, 0), smallModel(t), r, Options{Threads: 1}))
	check(t, r.Check())
	if d := Diagnose(r, nil); !r.Provisional() || d.Density || d.Clusters || r.Outcome != Unfinished {
		t.Errorf("provisional %v, verdicts %v and %v, outcome %s", r.Provisional(), d.Density, d.Clusters, r.Outcome)
	}
}

func TestChainsRunApartJoinToTheLocalRun(t *testing.T) {
	m := smallModel(t)
	var parts []*Run
	for _, index := range []int{2, 0, 1} {
		parts = append(parts, sampled(t, m, fixedPlan, []int{index}, Options{}))
	}
	wantSame(t, Join(parts), sampled(t, m, fixedPlan, threeChains, Options{}))

	for i := range parts {
		parts[i] = New(automaticPlan, []int{i})
	}
	var joined *Run
	for stage := 1; stage > 0; {
		for i := range parts {
			parts[i] = parts[i].Clone()
			check(t, Advance(t.Context(), m, parts[i], Options{Threads: 1, Stage: stage}))
		}
		earlier := joined
		if joined = Join(parts); joined.StagesDone() != stage {
			t.Fatalf("%d stages are done, want %d", joined.StagesDone(), stage)
		}
		stage = joined.NextStage(earlier)
	}
	wantSame(t, joined, sampled(t, m, automaticPlan, threeChains, Options{}))
	if joined.Outcome != Converged || !Diagnose(joined, nil).Density {
		t.Errorf("outcome %s", joined.Outcome)
	}
}

func TestCheckpointCanBeContinued(t *testing.T) {
	m, r := smallModel(t), New(fixedPlan, threeChains)
	var saved []*Run
	check(t, Advance(t.Context(), m, r, Options{Threads: 2, Checkpoint: func() bool {
		saved = append(saved, r.Clone())
		return true
	}}))
	if len(saved) == 0 {
		t.Fatal("there was no checkpoint")
	}
	for _, s := range saved {
		check(t, s.Check())
		check(t, Advance(t.Context(), m, s, Options{Threads: 2}))
		wantSame(t, s, r)
	}
}

func TestFailedCheckpointsLeaveNoTrace(t *testing.T) {
	m, failures := smallModel(t), 0
	r := sampled(t, m, fixedPlan, threeChains, Options{Checkpoint: func() bool {
		failures++
		return false
	}})
	if failures == 0 {
		t.Fatal("there was no checkpoint")
	}
	wantSame(t, r, sampled(t, m, fixedPlan, threeChains, Options{}))
}

func TestFailedCheckpointIsRetriedSoonerAndThenLessOften(t *testing.T) {
	saved := false
	d := newDriver(nil, New(fixedPlan, threeChains), Options{CheckpointEvery: 5 * firstRetry, Checkpoint: func() bool { return saved }})
	for i, want := range []time.Duration{1, 2, 4, 5, 5, 0, 1} {
		saved = want == 0
		if d.checkpoint(); d.retry != want*firstRetry {
			t.Errorf("attempt %d is retried after %v, want %v", i+1, d.retry, want*firstRetry)
		}
	}
}

// The fuse burns down inside a chain's start, a sweep, the restoring of a state or a check.
func TestAbandonedSweepsLeaveNoTrace(t *testing.T) {
	m, random := smallModel(t), rng.New(1)
	for _, plan := range []Plan{fixedPlan, automaticPlan} {
		r, waiting, stops := New(plan, threeChains), 0, 0
		for asks := 1.0; r.Outcome == Unfinished; asks *= 1.3 {
			r = r.Clone()
			check(t, r.Reopen(0))
			// The first fuse ends some slices early, so that there is progress to keep.
			stop, abandon := testenv.NewFuse(t, random.IntN(100+r.Sweeps())), testenv.NewFuse(t, int(asks))
			check(t, Advance(stop, m, r, Options{Threads: 1 + random.IntN(3), Abandon: abandon}))
			check(t, r.Check())
			if !r.Begun() {
				waiting++
			} else if abandon.Left.Load() < 0 {
				stops++
			}
			if r.Begun() && asks > 5000 {
				asks = 10
			}
		}
		if waiting < 5 || stops < 5 {
			t.Fatalf("only %d stops before the chains began, and %d after", waiting, stops)
		}
		wantSame(t, r, sampled(t, m, plan, threeChains, Options{}))
	}
}

func TestProgressIsReportedWhileNoSweepEnds(t *testing.T) {
	// The chain's first check of the gate waits for a report, as a very long start would.
	g := &gate{Context: t.Context(), open: make(chan struct{})}
	var phases []Phase
	sampled(t, smallModel(t), automaticPlan, []int{0}, Options{Abandon: g, Progress: func(p Progress) {
		if phases = append(phases, p.Phase); len(phases) == 1 {
			close(g.open)
		}
	}})
	if phases = slices.Compact(phases); len(phases) < 3 || !slices.Equal(phases[:3], []Phase{Starting, Sampling, Checking}) {
		t.Errorf("the phases were %v", phases)
	}
}

func TestTimeLeftIsShownOnceACheckHasFailed(t *testing.T) {
	var shown []bool
	sampled(t, smallModel(t), automaticPlan, threeChains, Options{Progress: func(p Progress) { shown = append(shown, p.Left > 0) }})
	if shown = slices.Compact(shown); len(shown) < 2 || shown[0] {
		t.Errorf("a time left was shown in turn %v, want none at first and one later", shown)
	}
}

// A gate is a context that answers its first question, the driver's, and holds up the rest until it opens.
type gate struct {
	context.Context
	asked atomic.Bool
	open  chan struct{}
}

func (g *gate) Err() error {
	if g.asked.Swap(true) {
		<-g.open
	}
	return nil
}
