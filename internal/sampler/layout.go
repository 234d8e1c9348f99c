package sampler

import (
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
)

// maxPoints limits the rows that need a label each, counts included.
const maxPoints = 20_000_000

// A cell costs about as much as cellCost points. So counted rows stay points while they
// are no more than fewPoints, or their counts are small.
const (
	cellCost  = 16
	fewPoints = 10_000
)

// A layout counts the rows that will be points, before any memory is spent on them.
type layout struct {
	// groupPoints counts each group's points.
	groupPoints   []int64
	total, points int64
	// pointLines is the number of observations behind the points.
	pointLines int64
}

// inCell reports whether an observation's rows are held in a cell, and not as points.
// That takes their likelihood in closed form, which a box of several sides lacks.
func inCell(m *model.Model, exact bool) bool {
	switch {
	case m.Spec.Sampler != model.Default:
		return false
	case exact:
		return m.Spec.Pooled
	}
	return m.Obs.OneAngle() || m.Spec.Pooled && len(m.Obs.Columns) == 1
}

// WorthPooling returns the best value of spec.Pooled for a new fit.
func WorthPooling(obs *space.Observations, spec model.Spec) bool {
	if obs.Count == nil {
		return false
	}
	count := func(pooled bool) layout {
		return newLayout(&model.Model{Obs: obs, Sizes: []float64{0}, Spec: model.Spec{Sampler: spec.Sampler, Pooled: pooled}})
	}
	apart, pooled := count(false), count(true)
	cells := apart.pointLines - pooled.pointLines
	return cells > 0 && apart.points > min(max(fewPoints, cellCost*cells+2*pooled.points), maxPoints)
}

// Expansion returns the number of points that only repeat a row because of its count,
// and about how many bytes they take in so many chains.
func Expansion(m *model.Model, chains int) (points int64, bytes float64) {
	const (
		float = 8
		// The data hold a point's source and place on a line. A chain holds its label
		// twice, its place in order, whether it is live, and room to deal it in a split.
		inData, inChain = 12, 28
	)
	features, each := float*m.Kernel.Features(), inChain
	if _, conjugate := m.Prior.(kernel.Conjugate); !conjugate {
		each += features // gathered by cluster
	}
	if m.Spec.Sampler == model.Paper {
		each += features // lifted
	}
	if m.Obs.Steps != nil {
		each += features + 2*float*len(m.Obs.Columns) // at its latent value, which is held twice
	}
	l := newLayout(m)
	points = l.points - l.pointLines
	return points, float64(points) * float64(features+inData+chains*each)
}

func isExact(obs *space.Observations, i int) bool {
	for _, steps := range obs.Steps {
		if steps[i] > 0 {
			return false
		}
	}
	return true
}

func newLayout(m *model.Model) layout {
	l := layout{groupPoints: make([]int64, len(m.Sizes))}
	for i := range m.Obs.Len() {
		count := m.Obs.CountOf(i)
		l.total += count
		if !inCell(m, isExact(m.Obs, i)) {
			l.groupPoints[m.GroupOf(i)] += count
			l.points += count
			l.pointLines++
		}
	}
	return l
}

// Check returns an input error if the model has too many rows to sample.
func Check(m *model.Model) error {
	if l := newLayout(m); l.points > maxPoints {
		return input.Errorf("%s: the counts add up to %d rows, and the limit is %d for rows that are rounded in "+
			"several columns, and under --sampler paper", m.Obs.Source, l.points, maxPoints)
	}
	return nil
}
