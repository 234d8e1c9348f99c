package state

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
)

// Subsample returns up to n rows as exact points in one group, each placed at random in its box. A row with gaps
// keeps its latent value instead, since no guess at those is harmless. It leaves out heaps.
func (d *Data) Subsample(ctx context.Context, n int, r *rng.Rand) *Data {
	obs, total := d.Obs, int64(0)
	for i := range obs.Len() {
		total += obs.SmoothCount(i)
	}
	n = int(min(int64(n), total))
	pooled := *d.Model
	pooled.Mixing, pooled.Sizes, pooled.Ways = d.Mixing.Pooled(), []float64{float64(n)}, nil
	sub, b := emptyData(&pooled, []int64{int64(n)}), model.NewBox(obs, d.Kernel.Features())
	sub.Spread = d.Spread
	i, passed := 0, obs.SmoothCount(0)
	for at := range n {
		halt.Every(ctx, at)
		// One row from each of n equal stretches.
		lo, hi := total*int64(at)/int64(n), total*int64(at+1)/int64(n)
		for row := lo + int64(r.Float64()*float64(hi-lo)); passed <= row; passed += obs.SmoothCount(i) {
			i++
		}
		b.Load(obs, i)
		b.Scatter(b.T, r)
		obs.Place(b.X, b.Value, b.Step, b.T)
		if sub.setPoint(at, i, &b); obs.Incomplete(i) {
			sub.addRounded(at, &b)
		}
	}
	return sub
}

// measureSpread leaves out gross outliers, beside which the other rows would seem to have no structure.
func (d *Data) measureSpread(ctx context.Context) []float64 {
	const rows = 2000
	first, dim := d.Kernel.Embedding()
	features := d.Subsample(ctx, rows, rng.New(0)).centres.From(first)
	spread := make([]float64, dim)
	for k := range spread {
		spread[k] = max(stat.PopVariance(space.DropStrays(features.Col(k)), nil), 1e-20)
	}
	return spread
}
