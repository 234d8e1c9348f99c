package sampler

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// Chains share a model and its caches, in which an abandoned chain must leave nothing half made.
func TestAbandonedChainsLeaveTheModelAsItWas(t *testing.T) {
	const sweeps, threads = 3, 2
	for _, s := range append([]scene{{kernel: pg, rows: 16_000, columns: 1}}, scenes...) {
		t.Run(fmt.Sprint(s), func(t *testing.T) {
			t.Parallel()
			run := func(ctx context.Context, m *state.Data) (c *Chain, finished bool) {
				c = NewChain(m, 1, 1, sweeps)
				c.SetThreads(threads)
				c.StopWith(ctx)
				return c, halt.Catch(func() { sweep(c, sweeps).Draw() })
			}
			counter, m := testenv.NewFuse(t, 1<<40), s.model(t)
			want, _ := run(counter, s.model(t))
			asks := 1<<40 - int(counter.Left.Load())
			// The views are built near the end of the start, so the stops crowd towards it.
			for left := asks; left > 8; left /= 3 {
				if c, finished := run(testenv.NewFuse(t, asks-left), m); finished {
					// An earlier chain built a view, and this one was spared those checks.
					if !reflect.DeepEqual(c.Snapshot(), want.Snapshot()) {
						t.Fatal("a stop changed a later chain")
					}
				} else if left == asks && c.sweeps > 0 {
					t.Fatal("the start was not abandoned")
				}
			}
			if got, _ := run(t.Context(), m); !reflect.DeepEqual(got.Snapshot(), want.Snapshot()) {
				t.Error("the stops changed a later chain")
			}
		})
	}
}

func TestAbandonedBuildLeavesTheOutlineAsItWas(t *testing.T) {
	want := scene{kernel: kernel.GaussianName, rows: 1000, columns: 2, groups: 2, step: 0.01}.model(t)
	outline, err := model.Outline(want.Obs, want.Spec)
	if err != nil {
		t.Fatal(err)
	}
	for asks := 0; ; asks++ {
		m, err := outline.Build(testenv.NewFuse(t, asks))
		if errors.Is(err, context.Canceled) {
			continue
		}
		if err != nil || asks < 5 || !reflect.DeepEqual(sweep(NewChain(state.NewData(t.Context(), m), 1, 0, 0), 2).Snapshot(), sweep(NewChain(want, 1, 0, 0), 2).Snapshot()) {
			t.Errorf("after %d stops the model differs (%v)", asks, err)
		}
		return
	}
}
