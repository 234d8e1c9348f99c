package state

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A span names the rows of one group in one interval.
type span struct {
	group       int32
	value, step float64
}

// addIntervals gathers the given observations of one column into cells, with one for each way to a tangled value.
func (d *Data) addIntervals(ctx context.Context, rows []int32) {
	obs, cells, tangles := d.Obs, map[span]*Cell{}, map[span]int{}
	var spans []span
	cellOf := func(s span, source int32) *Cell {
		if cells[s] == nil {
			cells[s], spans = &Cell{Group: s.group, Source: source}, append(spans, s)
		}
		return cells[s]
	}
	var ways []int
	for n, i := range rows {
		halt.Every(ctx, n)
		at := span{group: int32(d.GroupOf(int(i))), value: obs.Values[0][i]}
		if ways = obs.WaysOf(ways[:0], d.Ways, 0, int(i)); d.tangled(int(i), ways) {
			if _, seen := tangles[at]; !seen {
				tangles[at], d.Tangles = len(d.Tangles), append(d.Tangles, Tangle{Group: int(at.group), Ways: slices.Clone(ways), value: at.value})
				if obs.Steps != nil {
					d.Tangles[tangles[at]].step = obs.Steps[0][i]
				}
			}
			d.Tangles[tangles[at]].Count += obs.CountOf(int(i))
			for _, way := range ways {
				if d.Ways[way].Heap == nil {
					cellOf(span{at.group, at.value, d.Ways[way].Step.Size}, i)
				}
			}
		} else {
			d.logJacobian -= float64(obs.CountOf(int(i))) * math.Log(obs.Width(at.value, obs.Steps[0][i]))
		}
		if obs.HeapOf(int(i)) < 0 {
			cellOf(span{at.group, at.value, obs.Steps[0][i]}, i).Count += obs.CountOf(int(i))
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.value, b.value)) })
	for i, s := range spans {
		if interval := intervalOf(obs, s.value, s.step); i == 0 || interval != d.Intervals[len(d.Intervals)-1] {
			d.Intervals, d.intervalSteps, d.valueSource = append(d.Intervals, interval), append(d.intervalSteps, s.step), append(d.valueSource, cells[s].Source)
		}
		cells[s].Value = int32(len(d.Intervals) - 1)
		d.Cells = append(d.Cells, *cells[s])
	}
}

// findTangledCells points the tangles at their cells, once those are in their final order.
func (d *Data) findTangledCells() {
	index := map[span]int32{}
	for i, c := range d.Cells {
		if len(d.Tangles) > 0 && int(c.Value) < len(d.Intervals) {
			index[span{c.Group, d.Obs.Values[0][c.Source], d.intervalSteps[c.Value]}] = int32(i)
		}
	}
	for i := range d.Tangles {
		t := &d.Tangles[i]
		for _, way := range t.Ways {
			cell, step := int32(-1), d.Ways[way].Step.Size
			if d.Ways[way].Heap == nil {
				cell = index[span{int32(t.Group), t.value, step}]
			}
			t.Cells = append(t.Cells, cell)
		}
	}
}

// loadValue reads the box of one of the Values, which the given observation has.
func (d *Data) loadValue(b *model.Box, value int, source int32) {
	if b.Load(d.Obs, int(source)); value < len(d.Intervals) {
		b.Step[0] = d.intervalSteps[value]
	}
}

// intervalOf returns the range of one rounded column in the kernel's coordinate.
func intervalOf(obs *space.Observations, value, step float64) (i kernel.Interval) {
	if obs.OneAngle() {
		i.Lo, i.Hi, _ = obs.Interval(value, step)
	} else {
		i.Lo, i.Hi, _ = obs.Side(0, value, step, 0, 0)
	}
	return i
}
