package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// data holds the observations in the two forms that the sampler handles.
//
// A point is one row with its own label. If it is rounded, it has a latent true value.
// A cell is rows of one group that have the same likelihood, so that a count for each
// cluster can stand for their labels. They share a site, which is an interval of one
// rounded column or an exact spot. Such data cost by their lines and not by their counts.
type data struct {
	// features has a row for each point, at the middle of its box if it is rounded.
	// Points are sorted by group, and group j starts at starts[j].
	features vec.Matrix
	starts   []int
	// source is each point's index among the observations.
	source []int32
	// rounded lists the points that have latent values, and onBoundary marks those
	// of them whose box touches the boundary.
	rounded    []int32
	onBoundary []bool
	// line orders the points of one-dimensional data, and is otherwise nil.
	line []float64

	// The sites are the intervals, which are distinct and sorted, and then the spots.
	intervals []kernel.Interval
	// intervalSource is an observation that has each interval.
	intervalSource []int32
	// spots has a row of features for each exact observation that is in a cell.
	spots vec.Matrix
	// cells are sorted by group.
	cells []cell

	sizes []float64 // of the groups
	total float64
	// logJacobian turns the kernel's log likelihood into the user's.
	logJacobian float64

	views viewCache
	edges edgeCache
}

type cell struct {
	group, site, source int32
	count               int64
}

func (d *data) points() int { return d.features.Rows }
func (d *data) sites() int  { return len(d.intervals) + d.spots.Rows }
func (d *data) groups() int { return len(d.sizes) }

// groupOf returns the group of point i.
func (d *data) groupOf(i int) int {
	j, _ := slices.BinarySearch(d.starts, i+1)
	return j - 1
}

// onLine returns the coordinate along which a one-dimensional point lies.
func onLine(x []float64) float64 {
	if len(x) == 2 {
		return x[1] - x[0]
	}
	return x[0]
}

// isLine reports whether the kernel is Smooth and has one location.
func isLine(k kernel.Kernel) bool {
	smooth, ok := k.(kernel.Smooth)
	return ok && smooth.Locations() == 1
}

func newData(ctx context.Context, m *Target, sample kernel.Sample, logJacobians []float64) *data {
	obs, l := m.Obs, m.layout
	d := &data{sizes: m.Sizes, starts: make([]int, len(m.Sizes)+1), total: float64(l.total)}
	for j, points := range l.groupPoints {
		d.starts[j+1] = d.starts[j] + int(points)
	}
	d.makeRoom(m.Kernel, int(l.points))
	next, b := slices.Clone(d.starts), model.NewBox(obs, m.Kernel.Features())
	var inIntervals, atSpots []int
	for i, exact := range sample.Exact {
		if inCell(m.Model, exact) && !exact {
			inIntervals = append(inIntervals, i)
			continue
		}
		if d.logJacobian += sample.Counts[i] * logJacobians[i]; inCell(m.Model, exact) {
			atSpots = append(atSpots, i)
			continue
		}
		sample.Points.Row(b.X, i)
		for range obs.CountOf(i) {
			at := &next[m.GroupOf(i)]
			halt.Every(ctx, *at)
			d.setPoint(*at, i, m.Kernel, &b)
			*at++
		}
	}
	for point, source := range d.source {
		if halt.Every(ctx, point); !sample.Exact[source] {
			b.Load(obs, int(source))
			d.rounded, d.onBoundary = append(d.rounded, int32(point)), append(d.onBoundary, b.OnBoundary(obs))
		}
	}
	d.setIntervals(ctx, m, inIntervals)
	d.setSpots(ctx, m, sample, atSpots)
	slices.SortStableFunc(d.cells, func(a, b cell) int { return cmp.Compare(a.group, b.group) })
	return d
}

func (d *data) makeRoom(k kernel.Kernel, points int) {
	d.features, d.source = vec.NewMatrix(points, k.Features()), make([]int32, points)
	if isLine(k) {
		d.line = make([]float64, points)
	}
}

// setPoint makes point at from the coordinates in b.
func (d *data) setPoint(at, source int, k kernel.Kernel, b *model.Box) {
	k.Encode(b.Features, b.X)
	d.features.SetRow(at, b.Features)
	d.source[at] = int32(source)
	if d.line != nil {
		d.line[at] = onLine(b.X)
	}
}

// setIntervals gathers the given rounded observations into cells.
func (d *data) setIntervals(ctx context.Context, m *Target, rows []int) {
	type key struct {
		group       int
		value, step float64
	}
	obs, index := m.Obs, map[key]int{}
	for n, i := range rows {
		halt.Every(ctx, n)
		k := key{m.GroupOf(i), obs.Values[0][i], obs.Steps[0][i]}
		if _, seen := index[k]; !seen {
			index[k] = len(d.cells)
			d.cells = append(d.cells, cell{group: int32(k.group), source: int32(i)})
		}
		d.cells[index[k]].count += obs.CountOf(i)
	}
	value := func(c cell) float64 { return obs.Values[0][c.source] }
	step := func(c cell) float64 { return obs.Steps[0][c.source] }
	slices.SortStableFunc(d.cells, func(a, b cell) int {
		return cmp.Or(cmp.Compare(step(a), step(b)), cmp.Compare(value(a), value(b)))
	})
	for i := range d.cells {
		c := &d.cells[i]
		span, logSize := intervalOf(obs, value(*c), step(*c))
		if i == 0 || span != d.intervals[len(d.intervals)-1] {
			d.intervals, d.intervalSource = append(d.intervals, span), append(d.intervalSource, c.source)
		}
		c.site = int32(len(d.intervals) - 1)
		d.logJacobian -= float64(c.count) * logSize
	}
}

// intervalOf returns the range of one rounded column in the kernel's coordinate, and the
// log of its width in the user's.
func intervalOf(obs *space.Observations, value, step float64) (span kernel.Interval, logSize float64) {
	if obs.OneAngle() {
		span.Lo, span.Hi, logSize = obs.Interval(value, step)
		return span, logSize
	}
	var ends [2]float64
	obs.Place(ends[:1], []float64{value}, []float64{step}, []float64{math.Inf(-1)})
	obs.Place(ends[1:], []float64{value}, []float64{step}, []float64{0})
	return kernel.Interval{Lo: ends[0], Hi: ends[1]}, math.Log(step)
}

// setSpots gives each of the given exact observations a cell and a spot of its own.
func (d *data) setSpots(ctx context.Context, m *Target, sample kernel.Sample, rows []int) {
	b := model.NewBox(m.Obs, m.Kernel.Features())
	d.spots = vec.NewMatrix(len(rows), m.Kernel.Features())
	for spot, i := range rows {
		halt.Every(ctx, spot)
		sample.Points.Row(b.X, i)
		m.Kernel.Encode(b.Features, b.X)
		d.spots.SetRow(spot, b.Features)
		d.cells = append(d.cells, cell{int32(m.GroupOf(i)), int32(len(d.intervals) + spot), int32(i), m.Obs.CountOf(i)})
	}
}
