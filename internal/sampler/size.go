package sampler

import (
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
)

const (
	// maxPoints limits the rows that need a label each, counts included.
	maxPoints = 20_000_000
	// A cell costs about as much as cellCost points. So counted rows stay points while they
	// are no more than fewPoints, or their counts are small.
	cellCost  = 16
	fewPoints = 10_000
	// With a bulk of more than manyPoints, sweeps are dear, and the start has done most of a warm-up's job.
	manyPoints = 50_000
)

// Check returns an input error if the model has too many rows to sample.
func Check(m *model.Model) error {
	if points := state.NewLayout(m).Points; points > maxPoints {
		return input.Errorf(`%s: the counts add up to %d rows, and the limit is %d for rows that are rounded in `+
			`several columns, and under Options.Sampler = "paper"`, m.Obs.Source, points, maxPoints)
	}
	return nil
}

// WorthPooling returns the best value of spec.Pooled for a new fit.
func WorthPooling(obs *space.Observations, spec model.Spec) bool {
	if obs.Count == nil {
		return false
	}
	count := func(pooled bool) state.Layout {
		return state.NewLayout(&model.Model{Obs: obs, Sizes: []float64{0}, Spec: model.Spec{Sampler: spec.Sampler, Pooled: pooled}})
	}
	apart, pooled := count(false), count(true)
	cells := apart.Lines - pooled.Lines
	return cells > 0 && apart.Points > min(max(fewPoints, cellCost*cells+2*pooled.Points), maxPoints)
}

// Expansion returns the number of points that only repeat a row because of its count,
// and about how many bytes they take in so many chains.
func Expansion(m *model.Model, chains int) (points int64, bytes float64) {
	const (
		float = 8
		// The data hold a point's source and place on a line. A chain holds its label
		// twice, its place in order, whether it is frozen, and room to allocate it in a split.
		inData, inChain = 12, 28
	)
	features, each := float*m.Kernel.Features(), inChain
	if _, conjugate := m.Prior.(kernel.Conjugate); !conjugate {
		each += features // gathered by component
	}
	if m.Spec.Sampler == model.Paper {
		each += features // lifted
	}
	if m.Obs.Steps != nil {
		each += features + 2*float*len(m.Obs.Columns) // at its latent value, which is held twice
	}
	l := state.NewLayout(m)
	return l.Points - l.Lines, float64(l.Points-l.Lines) * float64(features+inData+chains*each)
}

// bulk returns the number of points of a few columns that would cost as much as the model's.
func bulk(m *model.Model) float64 {
	const fewParams = 60
	return float64(state.NewLayout(m).Points) * max(float64(m.Kernel.Params())/fewParams, 1)
}

// Warmup returns the default number of warm-up sweeps.
func Warmup(m *model.Model) int {
	switch {
	case m.Spec.Sampler == model.Paper:
		return 1000
	case bulk(m) > manyPoints:
		return 30
	}
	return 200
}

// MinSweeps returns the number of sweeps after warm-up before convergence is first checked.
func MinSweeps(m *model.Model) int {
	// Small data are so cheap to sweep that an early check would save nothing.
	const smallPoints, smallRows = 1000, 5000
	switch n := bulk(m); {
	case n > manyPoints:
		return 170
	case n > smallPoints || m.Obs.Total() > smallRows:
		return 500
	}
	return 1000
}
