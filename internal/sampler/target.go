package sampler

import (
	"context"

	"github.com/stickbreak/stickbreak/internal/model"
)

// A Target is a model with its data laid out for sampling. Chains share it and never change it.
type Target struct {
	*model.Model
	layout layout
	data   *data
	// spread is the variance of each column of the kernel's embedding.
	spread []float64
}

// NewTarget lays out the data of a model that has passed Check. ctx may abandon it, as package halt describes.
func NewTarget(ctx context.Context, m *model.Model) *Target {
	t := &Target{Model: m, layout: newLayout(m)}
	sample, logJacobians := model.Centres(ctx, m.Obs, m.Obs.Len())
	t.data = newData(ctx, t, sample, logJacobians)
	t.spread = embeddingSpread(ctx, t)
	return t
}

// Warmup returns the default number of warm-up sweeps.
func Warmup(m *model.Model) int {
	switch {
	case m.Spec.Sampler == model.Paper:
		return 1000
	case newLayout(m).points > 50_000:
		return 60 // the start has already fitted growing subsamples
	}
	return 200
}

// MinSweeps returns the number of sweeps after warm-up before convergence is first checked.
func MinSweeps(m *model.Model) int {
	l := newLayout(m)
	switch n := l.points; {
	case n > 50_000:
		return 200
	case n > 1000 || l.total > 5000:
		return 500
	}
	return 1000
}
