package stickbreak

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/model"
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
	var first store.Fit
	owner := map[int]int{}
	var runs []*run.Run
	for i, r := range fits {
		// A fit that was stopped early may have only the outline of its model.
		built, err := r.fit.Model.Build(context.Background())
		if err != nil {
			return nil, err
		}
		this := store.Fit{Commands: r.fit.Commands, Model: built, Run: r.fit.Run}
		if i == 0 {
			first = this
		}
		if what := difference(&first, &this); what != "" {
			return nil, input.Errorf("cannot merge %s with %s: they differ in %s. Make each in the same way, with only Options.Chain changed", name(i), name(0), what)
		}
		for _, chain := range r.fit.Run.Chains {
			if other, taken := owner[chain.Index]; taken {
				return nil, input.Errorf("chain %d is given twice, in %s and in %s: run each with its own Options.Chain", chain.Index+1, name(other), name(i))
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
	x, y, s, t := a.Model.Obs, b.Model.Obs, a.Model.Resolved, b.Model.Resolved
	switch {
	case x.Fingerprint() != y.Fingerprint():
		return "data or resolution"
	case !slices.Equal(x.Group, y.Group) || !slices.Equal(x.Groups, y.Groups):
		return "data (Options.Group)"
	case m.Kernel != n.Kernel:
		return "model (Options.Kernel)"
	case m.Mixing != n.Mixing:
		return "model (Options.Mixing)"
	case s.Gamma != t.Gamma || s.Alpha != t.Alpha:
		return "the prior of a concentration (Options.Prior or Options.ExpectComponents)"
	case !model.Alike(s.Base, t.Base) || !model.Alike(x.Centre, y.Centre) || !model.Alike(x.Scale, y.Scale):
		return "the base measure (Options.Prior, or the defaults of different releases)"
	case !model.Alike(s.Probes, t.Probes):
		return "their probes, as different releases made them"
	case m.Sampler != n.Sampler:
		return "settings (Options.Sampler)"
	case m.Pooled != n.Pooled:
		return "how they hold counted rows, as different releases made them"
	case p.Seed != q.Seed:
		return "settings (Options.Seed)"
	case p.Warmup != q.Warmup:
		return "settings (Options.Warmup)"
	case p.Draws != q.Draws:
		return "settings (Options.Draws)"
	case p.Thin != q.Thin:
		return "settings (Options.Thin)"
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
