package stickbreak

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/store"
)

// Merge joins fits that hold different chains of one analysis. They must have the
// same data, model, seed and settings. Of c it uses Threads, Output, Force and Command.
func Merge(fits []*Result, c Control) (*Result, error) {
	if len(fits) == 0 {
		return nil, input.Errorf("there are no fits to merge")
	}
	if err := cmp.Or(c.check(0), c.checkOutput()); err != nil {
		return nil, err
	}
	name := func(i int) string { return cmp.Or(fits[i].path, fmt.Sprintf("fit %d", i+1)) }
	first := fits[0].fit
	owner := map[int]int{}
	var runs []*run.Run
	for i, r := range fits {
		if what := difference(first, r.fit); what != "" {
			return nil, input.Errorf("cannot merge %s with %s: they differ in %s. Run the same command with only --chain changed", name(i), name(0), what)
		}
		for _, chain := range r.fit.Run.Chains {
			if other, taken := owner[chain.Index]; taken {
				return nil, input.Errorf("chain %d is given twice, in %s and in %s: run each with its own --chain", chain.Index+1, name(other), name(i))
			}
			owner[chain.Index] = i
		}
		runs = append(runs, r.fit.Run)
	}
	fit := &store.Fit{Commands: first.Commands, Model: first.Model, Run: run.Join(runs)}
	c.sign(fit)
	if c.Output != "" {
		if err := store.Save(c.Output, c.Force, fit); err != nil {
			return nil, err
		}
	}
	return newResult(fit, c.Threads), nil
}

// difference names something that bears on the draws in which two fits differ, or returns "".
func difference(a, b *store.Fit) string {
	m, n, p, q := a.Model.Spec, b.Model.Spec, a.Run.Plan, b.Run.Plan
	x, y := a.Model.Obs, b.Model.Obs
	switch {
	case x.Fingerprint() != y.Fingerprint():
		return "data or resolution"
	case !slices.Equal(x.Group, y.Group) || !slices.Equal(x.Groups, y.Groups):
		return "data (--group)"
	case m.Kernel != n.Kernel:
		return "model (--kernel)"
	case m.Mixing != n.Mixing:
		return "model (--mixing)"
	case m.Prior != n.Prior || !bytes.Equal(m.PriorJSON, n.PriorJSON):
		return "model (--prior)"
	case m.Sampler != n.Sampler:
		return "settings (--sampler)"
	case m.Pooled != n.Pooled:
		return "how they hold counted rows, as different releases made them"
	case p.Seed != q.Seed:
		return "settings (--seed)"
	case p.Warmup != q.Warmup:
		return "settings (--warmup)"
	case p.Draws != q.Draws:
		return "settings (--draws)"
	case p.Thin != q.Thin:
		return "settings (--thin)"
	case p != q:
		return "settings (the schedule of checks)"
	}
	return ""
}

// NextStage steers chains that run apart without Draws. Run each to Stage 1, merge
// them, and ask the merged fit: it returns the Stage to which to resume every chain,
// or 0 when the run is over. Pass the fit merged at the previous stage, or nil at the
// first. The stages and the final draws are then those of a local run. It sets the
// outcome of r, so call it before saving r, and not while r is in use elsewhere.
func (r *Result) NextStage(previous *Result) int {
	if previous == nil {
		return r.fit.Run.NextStage(nil)
	}
	return r.fit.Run.NextStage(previous.fit.Run)
}
