package space

import (
	"cmp"
	"math"
	"slices"
)

// A Heap is one value that has far more rows than its neighbours explain, such as calms
// that are written as a wind from 0°. It gets a point mass beside the smooth density.
type Heap struct {
	Value float64
	// Share is about that of all rows which the neighbours do not explain.
	Share float64
}

const (
	maxHeaps = 8
	// A heap has at least fewestHeaped rows, and heapRatio times as many as are expected. If its value
	// is exact, it also has leastHeap of all rows: lesser ties are left to the base measure's floor.
	fewestHeaped, heapRatio, leastHeap = 8, 1.5, 0.005
	// With fewer than smoothValues other values, there is no density to tell a heap from.
	smoothValues = 8
	// neighbourRows is how many rows on each side are enough to show the density there.
	neighbourRows = 20
)

// findHeaps gives a single column its heaps, once its values are on their lattice. A heap may show only
// in some of the groups, beside the neighbours that others have, so those are searched too.
// Beside other columns or covariates only a ceiling is sought, and other ties are left to the base measure's floor.
func (o *Observations) findHeaps() {
	r, total := &o.Rounding[0], float64(o.Total())
	if len(o.Columns) > 1 || o.Given != nil {
		o.findCeilings()
		return
	}
	if !o.mayHeap(0) {
		return
	}
	o.addHeaps(r, o.tally(0), total)
	for _, rows := range o.recordedAlike(r) {
		part := Observations{Values: [][]float64{make([]float64, len(rows))}}
		for n, i := range rows {
			if part.Values[0][n] = o.Values[0][i]; o.Count != nil {
				part.Count = append(part.Count, o.Count[i])
			}
		}
		o.addHeaps(r, part.tally(0), total)
	}
	slices.SortStableFunc(r.Heaps, func(a, b Heap) int { return cmp.Compare(b.Share, a.Share) })
}

// mayHeap reports whether heaps are sought in a column: not on an uneven lattice, or among values that were declared exact.
func (o *Observations) mayHeap(c int) bool {
	asked := o.Resolution.of(c)
	return o.Rounding[c].Levels == nil && !(asked.Fixed && asked.Step == 0)
}

// findCeilings finds the columns of measurements whose highest value is a heap that the others run up to.
func (o *Observations) findCeilings() {
	for c := range o.Values {
		if o.Kind != Values || !o.mayHeap(c) {
			continue
		}
		r, t := &o.Rounding[c], o.tally(c)
		top := len(t.values) - 1
		if top <= neighbours || t.slice(top-1, top+1).span() > t.slice(top-1-neighbours, top).span() {
			continue
		}
		if o.excess(r, t, top, float64(o.Total())) > 0 && !o.oneHeapOfMany(r, t, top) {
			r.Ceiling, r.Saturated = t.values[top], int(t.rows[top])
		}
	}
	o.censorCeilings()
}

// oneHeapOfMany reports whether several other values are heaps about as large as value i, as are the levels of a designed grid.
func (o *Observations) oneHeapOfMany(r *Rounding, t tally, i int) bool {
	const several, nearly = 3, 0.7
	heaps, total := 0, float64(o.Total())
	for other := 0; other < len(t.rows) && heaps < several; other++ {
		if other != i && t.rows[other] >= nearly*t.rows[i] && o.excess(r, t, other, total) > 0 {
			heaps++
		}
	}
	return heaps == several
}

// censorCeilings takes the values at a column's ceiling to lie above it.
func (o *Observations) censorCeilings() {
	for c, r := range o.Rounding {
		for i := 0; i < o.Len() && r.Saturated > 0; i++ {
			if step := o.Step(c, i); o.Values[c][i] == r.Ceiling && !IsGap(step) {
				o.Values[c][i] -= step / 2
				o.setStep(c, i, Above)
			}
		}
	}
}

// recordedAlike returns sets of rows: those of all the groups that seldom use the coarsest of several steps, and those of each group.
func (o *Observations) recordedAlike(r *Rounding) [][]int32 {
	if len(o.Groups) < 2 {
		return nil
	}
	sets, coarse := make([][]int32, 1+len(o.Groups)), make([]int, 1+len(o.Groups))
	for i := range o.cells(0) {
		j := o.Group[i]
		if sets[1+j] = append(sets[1+j], int32(i)); len(r.Steps) > 0 && r.Steps[0].holds(o.Values[0][i]) {
			coarse[1+j]++
		}
	}
	for j, rows := range sets[1:] {
		if len(r.Steps) > 0 && 2*coarse[1+j] < len(rows) {
			sets[0] = append(sets[0], rows...)
		}
	}
	return sets
}

// addHeaps adds those that show among some of a column's rows.
func (o *Observations) addHeaps(r *Rounding, t tally, total float64) {
	var popular []int
	for i, rows := range t.rows {
		if rows >= fewestHeaped {
			popular = append(popular, i)
		}
	}
	slices.SortStableFunc(popular, func(a, b int) int { return cmp.Compare(t.rows[b], t.rows[a]) })
	left := tally{t.values, slices.Clone(t.rows)}
	for _, i := range popular[:min(len(popular), maxLevels)] {
		if len(r.Heaps) == maxHeaps || len(t.values)-len(r.Heaps) <= smoothValues {
			break
		}
		if slices.ContainsFunc(r.Heaps, func(h Heap) bool { return h.Value == t.values[i] }) {
			continue
		}
		if excess := o.excess(r, left, i, total); excess > 0 {
			r.Heaps, left.rows[i] = append(r.Heaps, Heap{t.values[i], excess / total}), left.rows[i]-excess
		}
	}
}

// excess returns how many more rows value i has than its neighbours explain, or 0 if it is no heap.
func (o *Observations) excess(r *Rounding, t tally, i int, total float64) float64 {
	rows, step := t.rows[i], Step{Negligible: true}
	if k := slices.IndexFunc(r.Steps, func(s Step) bool { return s.Shifted || s.holds(t.values[i]) }); k >= 0 {
		step = r.Steps[k]
	}
	if rows < fewestHeaped || step.Negligible && rows < leastHeap*total {
		return 0
	}
	// The top of a scale is one place that is looked at for a reason, and not the best of many.
	enough := float64(significant)
	if o.Kind == Values && i == len(t.values)-1 {
		enough /= 2
	}
	if expected := o.explained(t, i, step); rows > heapRatio*expected && rows*math.Log(rows/expected)-rows+expected > enough {
		return rows - expected
	}
	return 0
}

// explained returns about the most rows that a smooth density would give to value i, judging by
// the others on its lattice. The side that promises more decides, as the density may end there.
func (o *Observations) explained(t tally, i int, step Step) float64 {
	const leastRows = 1e-300
	half, halves := step.Size/2, 2.0
	if o.Kind == Angles && o.clearance(t.values[i]) <= 0 {
		halves = 1
	}
	below, above := o.extrapolate(t, i, step, half, -1), o.extrapolate(t, i, step, half, 1)
	if (below.level || above.level) && min(below.ifFlat, above.ifFlat) > 0 { // so it is no peak, though the other side may fall away
		return halves * max(below.ifFlat, above.ifFlat, leastRows)
	}
	return halves * max(below.ifPower, above.ifPower, leastRows)
}

// An outlook gives the rows within half a step of a value on one side: if the density is flat there, and if
// the rows within a distance are a power of it. level tells that there are rows, and that they do not fall away.
type outlook struct {
	ifFlat, ifPower float64
	level           bool
}

// extrapolate judges by the rows in two bands on that side, out to 3 and to 9 times some reach.
// A flat density puts 3 times as many in the second.
func (o *Observations) extrapolate(t tally, i int, step Step, half float64, direction int) outlook {
	// Unless the bands are doubt standard errors from flat, their growth is taken to be at least leastGrowth.
	const flat, doubt, leastGrowth = 3, 2.5, 1.5
	var distances, rows []float64
	for n := 1; n < len(t.values); n++ {
		k := i + direction*n
		distance := float64(direction) * (t.values[(k+len(t.values))%len(t.values)] - t.values[i])
		if distance < 0 && o.Kind.Periodic() {
			distance += o.Period()
		}
		if distance < 0 || len(rows) > neighbourRows && distance > flat*flat*distances[neighbourRows] {
			break
		}
		if k = (k + len(t.values)) % len(t.values); step.Size == 0 || step.Shifted || step.holds(t.values[k]) {
			distances, rows = append(distances, distance), append(rows, t.rows[k])
		}
	}
	if len(rows) == 0 {
		return outlook{}
	}
	bandsAt := func(reach float64) (bands [2]float64) {
		for k, distance := range distances {
			if distance > reach && distance <= flat*flat*reach {
				bands[min(int(distance/(flat*reach)), 1)] += rows[k]
			}
		}
		return bands
	}
	reach, bands := cmp.Or(half, distances[0]/flat), [2]float64{}
	for ; ; reach *= flat {
		bands = bandsAt(reach)
		if bands[0]+bands[1] >= neighbourRows || flat*flat*reach >= distances[len(distances)-1] {
			break
		}
	}
	most := func(rows float64) float64 { return rows + 2*math.Sqrt(rows+1) }
	n, generous := bands[0]+bands[1], most(bands[0])
	within := func(growth float64) float64 {
		if growth <= 1 {
			return math.Inf(1)
		}
		return generous / (growth - 1) * math.Pow(half/reach, math.Log(growth)/math.Log(flat))
	}
	growth := min((bands[1]-2*math.Sqrt(bands[1]))/generous, flat)
	if bands[0]-n/(1+flat) > doubt*math.Sqrt(n*flat)/(1+flat) {
		return outlook{within(flat), within(growth), false}
	}
	// A power is the same at every reach, and wider bands have more rows to show it.
	wider := bandsAt(flat * reach)
	growth = max(growth, min(wider[1]/most(wider[0]), flat), leastGrowth)
	return outlook{within(flat), within(growth), bands[0] >= neighbourRows/(1+flat)}
}
