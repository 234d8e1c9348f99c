package state

import (
	"cmp"
	"context"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Data are a model's observations, laid out for sampling. Chains share them and never change them.
//
// A point is one row with its own label. If it is rounded or has a gap, it has a latent true value.
// A cell is rows of one group that have the same value, so that a count for each component
// can stand for their labels. The value is exact, or an interval of one rounded column.
// Saved chains rely on the order of points and cells.
type Data struct {
	*model.Model
	// Source is each point's index among the observations. Points are sorted by group.
	Source []int32
	// Rounded lists the points that have latent values, and OnBoundary marks those
	// of them whose box touches the boundary.
	Rounded    []int32
	OnBoundary []bool
	// Wide indexes those of the Rounded that have a wide side, under a Boxed kernel.
	Wide []int32
	// Endless marks those of the Rounded whose only wide sides are missing cells, and EndlessPoints counts them.
	Endless       []bool
	EndlessPoints int

	// Cells are sorted by group. Values has a row of features for each of their values:
	// first the middles of the Intervals, which are distinct and sorted, then the exact ones.
	Cells     []Cell
	Values    vec.Matrix
	Intervals []kernel.Interval
	Recording

	// Total is the number of rows, counts included.
	Total float64
	// Spread is the variance of each column of the kernel's embedding.
	Spread []float64

	// centres has each point's features, at the middle of its box. Group j starts at starts[j].
	centres vec.Matrix
	starts  []int
	// line orders the points of one-dimensional data, and is otherwise nil.
	line []float64
	// valueSource is an observation that has each of the values.
	valueSource []int32
	// intervalSteps has the step of each of the Intervals.
	intervalSteps []float64
	// logJacobian turns the kernel's log likelihood into the user's. It leaves out points with gaps.
	logJacobian float64
	costs       [operations]float64
	bins        binsCache
	edges       edgeCache
	panelling   panelling
	sieves      sieveCache
}

// A Cell is Count rows of a Group, with one of the Values. Source is the first of their observations.
// In a Tangle, Count is only how many it has at first.
type Cell struct {
	Group, Value, Source int32
	Count                int64
}

// Points returns the number of points.
func (d *Data) Points() int { return len(d.Source) }

// Groups returns the number of groups that have weights of their own, which is at least 1.
func (d *Data) Groups() int { return len(d.Sizes) }

// GroupOfPoint returns the group of point i.
func (d *Data) GroupOfPoint(i int) int {
	j, _ := slices.BinarySearch(d.starts, i+1)
	return j - 1
}

// RoundedIndex returns a point's place among the Rounded, or −1.
func (d *Data) RoundedIndex(point int32) int {
	if i, found := slices.BinarySearch(d.Rounded, point); found {
		return i
	}
	return -1
}

// OneDimensional reports whether the kernel is Smooth and has one location.
func (d *Data) OneDimensional() bool { return d.line != nil }

// NewData lays out a model's observations. ctx may abandon it, as package halt describes.
func NewData(ctx context.Context, m *model.Model) *Data {
	d := emptyData(m, NewLayout(m).byGroup)
	next, b := slices.Clone(d.starts), model.NewBox(m.Obs, m.Kernel.Features())
	var inIntervals, exact []int32
	for i := range m.Obs.Len() {
		halt.Every(ctx, i)
		rounded, count := b.Load(m.Obs, i), m.Obs.CountOf(i)
		if rounded && inCell(m, false) || m.Obs.HeapOf(i) >= 0 {
			inIntervals = append(inIntervals, int32(i))
			continue
		}
		if logJacobian := b.Centre(m.Obs); !m.Obs.Incomplete(i) {
			d.logJacobian += float64(count) * logJacobian
		}
		if inCell(m, !rounded) {
			exact = append(exact, int32(i))
			continue
		}
		for range count {
			at := &next[m.GroupOf(i)]
			halt.Every(ctx, *at)
			d.setPoint(*at, i, &b)
			*at++
		}
	}
	for point, source := range d.Source {
		if halt.Every(ctx, point); b.Load(m.Obs, int(source)) {
			d.addRounded(point, &b)
		}
	}
	d.addIntervals(ctx, inIntervals)
	for _, i := range exact {
		d.Cells = append(d.Cells, Cell{int32(m.GroupOf(int(i))), int32(len(d.valueSource)), i, m.Obs.CountOf(int(i))})
		d.valueSource = append(d.valueSource, i)
	}
	slices.SortStableFunc(d.Cells, func(a, b Cell) int { return cmp.Compare(a.Group, b.Group) })
	d.findTangledCells()
	d.noteWays(ctx)
	d.Values = vec.NewMatrix(len(d.valueSource), m.Kernel.Features())
	for value, i := range d.valueSource {
		halt.Every(ctx, value)
		d.loadValue(&b, value, i)
		b.Centre(m.Obs)
		m.Kernel.Encode(b.Features, b.X)
		d.Values.SetRow(value, b.Features)
	}
	d.Spread = d.measureSpread(ctx)
	return d
}

// addRounded gives a point, whose box is in b, a latent value.
func (d *Data) addRounded(point int, b *model.Box) {
	wide := d.Boxed() != nil && b.Open(&d.Obs.Space, nil)
	if wide {
		d.Wide = append(d.Wide, int32(len(d.Rounded)))
	}
	if d.Endless = append(d.Endless, wide && b.Sides.Endless); wide && b.Sides.Endless {
		d.EndlessPoints++
	}
	d.Rounded, d.OnBoundary = append(d.Rounded, int32(point)), append(d.OnBoundary, b.OnBoundary(d.Obs))
}

// emptyData has room for so many points in each group.
func emptyData(m *model.Model, points []int64) *Data {
	d := &Data{Model: m, Total: vec.Sum(m.Sizes), starts: []int{0}, costs: costsOf(m.Kernel)}
	for j, n := range points {
		d.starts = append(d.starts, d.starts[j]+int(n))
	}
	n := d.starts[len(points)]
	d.centres, d.Source = vec.NewMatrix(n, m.Kernel.Features()), make([]int32, n)
	if smooth, ok := m.Kernel.(kernel.Smooth); ok && smooth.Locations() == 1 {
		d.line = make([]float64, n)
	}
	return d
}

// setPoint makes a point from the coordinates in b.
func (d *Data) setPoint(point, source int, b *model.Box) {
	d.Kernel.Encode(b.Features, b.X)
	d.centres.SetRow(point, b.Features)
	d.Source[point] = int32(source)
	if d.line == nil {
		return
	}
	if d.line[point] = b.X[0]; len(b.X) == 2 { // the logs of a cosine and a sine
		d.line[point] = b.X[1] - b.X[0]
	}
}
