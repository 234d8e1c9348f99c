package state

import (
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A Layout counts the rows that will be points, before any memory is spent on them.
type Layout struct {
	// Points is their number, and Lines that of the observations behind them.
	Points, Lines int64
	byGroup       []int64
}

// NewLayout counts the points of a model.
func NewLayout(m *model.Model) Layout {
	l := Layout{byGroup: make([]int64, len(m.Sizes))}
	for i := range m.Obs.Len() {
		if !inCell(m, isExact(m.Obs, i)) && m.Obs.HeapOf(i) < 0 {
			l.byGroup[m.GroupOf(i)] += m.Obs.CountOf(i)
			l.Points += m.Obs.CountOf(i)
			l.Lines++
		}
	}
	return l
}

// inCell reports whether an observation's rows are held in a cell, and not as points.
// That takes their likelihood in closed form, which a box of several sides lacks.
func inCell(m *model.Model, exact bool) bool {
	switch {
	case m.Spec.Sampler == model.Paper:
		return false
	case exact:
		return m.Spec.Pooled
	case m.Obs.Given != nil:
		return false
	}
	return m.Obs.OneAngle() || (m.Spec.Pooled || m.Spec.Intervals) && len(m.Obs.Columns) == 1
}

func isExact(obs *space.Observations, i int) bool {
	for _, steps := range obs.Steps {
		if steps[i] != 0 {
			return false
		}
	}
	return true
}
