package run

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/simulate"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func smallModel(t *testing.T) *sampler.Model {
	t.Helper()
	example, err := simulate.Example("4.1")
	check(t, err)
	data := &table.Table{NumberNames: example.Columns, Numbers: example.Draw(8, 1).Values}
	for i := range data.Numbers[0] {
		data.Row = append(data.Row, int32(i+1))
	}
	obs, err := space.Observe(data, space.Spec{Kind: space.Angles, Columns: example.Columns, Unit: space.Radians})
	check(t, err)
	m, err := sampler.NewModel(obs, sampler.Spec{Kernel: kernel.ProjectedGammaName, Mixing: mixing.DP, Sampler: "default", Prior: "paper"})
	check(t, err)
	return m
}

var (
	fixedPlan     = Plan{Seed: 7, Warmup: 40, Thin: 3, Draws: 60, FirstCheck: 50}
	automaticPlan = Plan{Seed: 7, Warmup: 40, Thin: 1, FirstCheck: 50}
	threeChains   = []int{0, 1, 2}
)

func sampled(t *testing.T, m *sampler.Model, plan Plan, indices []int, opt Options) *Run {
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

// A fuse is a context that is done once it has been asked so many times, which
// interrupts a run between any two sweeps without waiting on a clock.
type fuse struct {
	context.Context
	left atomic.Int64
}

func newFuse(t *testing.T, asks int) *fuse {
	f := &fuse{Context: t.Context()}
	f.left.Store(int64(asks))
	return f
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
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
			check(t, Advance(newFuse(t, random.IntN(20+r.Sweeps()/2)), m, r, Options{Threads: 2}))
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
	check(t, Advance(newFuse(t, 0), smallModel(t), r, Options{Threads: 1}))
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
	m, r, full := smallModel(t), New(fixedPlan, threeChains), errors.New("disk full")
	// With every chain begun, the first checkpoint falls due after one time slice.
	check(t, Advance(newFuse(t, 0), m, r, Options{Threads: 1}))
	var saved *Run
	err := Advance(t.Context(), m, r, Options{Threads: 1, Checkpoint: func() error {
		saved = r.Clone()
		return full
	}})
	if !errors.Is(err, full) {
		t.Fatalf("got %v, want the checkpoint's error", err)
	}
	check(t, saved.Check())
	check(t, Advance(t.Context(), m, saved, Options{Threads: 2}))
	wantSame(t, saved, sampled(t, m, fixedPlan, threeChains, Options{}))
}
