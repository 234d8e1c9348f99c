package posterior

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Heap is one value with far more rows than its neighbours explain, such as calms that were
// written as a wind from 0°. It is a point mass: densities and modes describe the other rows.
type Heap struct {
	Value float64
	Rows  int64    // that have the value, counts included
	Share Estimate // the chance that a row is written as this value whatever its true one, with a 95% interval
}

// A Preference is a step to which only some of a column's rows were rounded.
type Preference struct {
	Column string
	Step   float64
	Share  Estimate // the chance that a row is rounded so, with a 95% interval
}

// Heaps lists the point masses, the largest first. Only a fit of one column has any.
func (p *Posterior) Heaps() (heaps []Heap) {
	for k, way := range p.model.Ways {
		if way.Heap != nil {
			heaps = append(heaps, Heap{Value: way.Heap.Value, Share: p.ways()[k]})
		}
	}
	for i := 0; i < p.obs.Len() && heaps != nil; i++ {
		if h := p.obs.HeapOf(i); h >= 0 {
			heaps[h].Rows += p.obs.CountOf(i)
		}
	}
	return heaps
}

// Preferences lists the steps that were used beside a finer one, by column and the coarsest first.
func (p *Posterior) Preferences() (steps []Preference) {
	for k, way := range p.model.Ways {
		if way.Step.Share > 0 {
			steps = append(steps, Preference{p.obs.Columns[way.Column], way.Step.Size, p.ways()[k]})
		}
	}
	return steps
}

// findWays estimates the chance of each of the model's Ways.
func (p *Posterior) findWays() []Estimate {
	chances := vec.NewMatrix(p.draws(), len(p.model.Ways))
	for s := range p.draws() {
		chances.SetRow(s, p.draw(s).Ways)
	}
	var ways []Estimate
	for k := range p.model.Ways {
		ways = append(ways, estimate(chances.Col(k), DefaultLevel))
	}
	return ways
}

// smoothShare returns the mean chance that a row is in no heap.
func (p *Posterior) smoothShare() float64 {
	smooth := 1.0
	for k, way := range p.model.Ways {
		if way.Heap != nil {
			smooth -= p.ways()[k].Mean
		}
	}
	return smooth
}

// A heapedRow's score is the log of exp(logMass) + exp(logSmooth) × its score under a component.
type heapedRow struct {
	row                int
	logMass, logSmooth float64
}

// addHeaps gives a row of a block its part in the point masses, at their mean shares.
func (p *Posterior) addHeaps(b *block, row int, value, step float64) {
	mass := 0.0
	for k, way := range p.model.Ways {
		if way.Heap != nil && way.Heap.Value == value && !space.IsGap(step) {
			mass = p.ways()[k].Mean
		}
	}
	if b.offset[row] += math.Log(p.smoothShare()); mass == 0 {
		return
	}
	h := heapedRow{row: row, logMass: math.Log(mass/p.obs.HeapWidth(value, step)) - b.offset[row]}
	if len(p.obs.WaysTo(nil, p.model.Ways, 0, value)) == 1 { // only the heap
		h.logSmooth = math.Inf(-1)
	}
	b.heaped = append(b.heaped, h)
}
