package state

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A CellCount says how many of a cell's rows a component holds.
type CellCount struct {
	Cell, Component int32
	Count           int64
}

type cellScratch struct {
	// mass holds each value's likelihood under each component in turn, over exp(top).
	mass, top []float64
	// For each cell: its rows and those not frozen, its value's top, and its likelihood
	// under all the components and under the active ones.
	counts, live, tops, all, active []float64
	weights, running                []float64
	drawn                           []int64
}

// evaluateCells answers a query for the cells, whose labels are multinomial counts.
func (s *State) evaluateCells(q query) logLik {
	t, k := &s.pass.cells, len(q.components)
	s.scaleMasses(q.components)
	for _, v := range [...]*[]float64{&t.counts, &t.live, &t.tops, &t.all, &t.active} {
		*v = vec.Resize(*v, len(s.Cells))
	}
	for i, rows := range s.Rows {
		t.counts[i], t.live[i] = float64(rows), float64(rows)
	}
	for _, n := range q.frozenCounts {
		t.live[n.Cell] -= float64(n.Count)
	}
	if q.label {
		s.CellCounts = s.CellCounts[:0]
	}
	t.weights, t.running = vec.Resize(t.weights, k), vec.Resize(t.running, k+1)
	t.running[0] = 0
	for i, cell := range s.Cells {
		halt.Every(s.Stop, i)
		if i == 0 || cell.Group != s.Cells[i-1].Group {
			for l, c := range q.components {
				t.weights[l] = c.Local[cell.Group]
			}
		}
		total := 0.0
		for l, mass := range t.mass[int(cell.Value)*k:][:k] {
			total += t.weights[l] * mass
			t.running[l+1] = total
		}
		t.tops[i], t.all[i], t.active[i] = t.top[cell.Value], total, t.running[q.active]
		if q.label && t.live[i] > 0 {
			s.labelCell(i, int64(t.live[i]), t.running[:q.active+1])
		}
	}
	s.Spend(Row, (len(s.Cells)+s.Values.Rows)*(5+k/4))
	return logLik{
		active: vec.DotLog(t.live, t.active) + vec.Dot(t.live, t.tops),
		all:    vec.DotLog(t.counts, t.all) + vec.Dot(t.counts, t.tops),
	}
}

func (s *State) scaleMasses(components []*Component) {
	t, k := &s.pass.cells, len(components)
	t.mass, t.top = vec.Resize(t.mass, s.Values.Rows*k), vec.Resize(t.top, s.Values.Rows)
	vec.Fill(t.top, -math.MaxFloat64)
	for _, c := range components {
		vec.Max(t.top, s.Lead().LogMass(c))
	}
	for l, c := range components {
		halt.Check(s.Stop)
		for i, logMass := range c.logMass {
			t.mass[i*k+l] = logMass - t.top[i]
		}
	}
	vec.Exp(t.mass, t.mass)
}

// labelCell divides rows among the components, given the running sums of their chances from 0.
func (s *State) labelCell(cell int, rows int64, running []float64) {
	t, k := &s.pass.cells, len(running)-1
	t.drawn = vec.Resize(t.drawn, k)
	s.Spend(Row, int(min(rows, int64(rng.TrialsPerBinomial*k)))*(4+k/32))
	s.Rand.Multinomial(t.drawn, rows, running)
	for l, n := range t.drawn {
		if n > 0 {
			s.CellCounts = append(s.CellCounts, CellCount{int32(cell), int32(l), n})
		}
	}
}
