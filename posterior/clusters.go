package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/cluster"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A single component is also transient if it has under smallShare of the rows, and is not steady from draw to draw.
const smallShare = 0.1

// A Cluster describes one cluster of a partition. Clusters[i] has the number i+1.
type Cluster struct {
	Size      int64     // rows, counts included
	Share     Estimate  // its weight in the pooled mixture, with a 95% interval
	Centre    []float64 // the mean of its rows outside heaps, by column; circular where the data are; geometric for parts, which sum to 1
	Spread    []float64 // their standard deviation; NaN for a single row
	Support   float64   // the share of draws that have it
	Transient bool      // too small or too fleeting to interpret
	// GivenCentre and GivenSpread are the mean and standard deviation of its rows' covariates, if there are any.
	GivenCentre, GivenSpread []float64

	tiled bool // see [cluster.Clustering]
}

// describe fills in the clusters, whose sizes are known.
func (t *Partition) describe() {
	for k, w := range t.groupWeights(Pooled, DefaultLevel)[:len(t.Clusters)] {
		c := &t.Clusters[k]
		c.Share, c.Transient = w.Estimate, cluster.Tiny(float64(c.Size), float64(t.p.total))
		if !t.Joined() {
			c.Support = w.Present
			c.Transient = c.Transient || float64(c.Size) < smallShare*float64(t.p.total) && c.Support < cluster.Steady
		}
	}
	if period := t.p.period(); period > 0 {
		t.describeCircular(period)
	} else {
		centres, spreads := t.describeLinear(t.p.completed(), t.p.normalise)
		for k := range t.Clusters {
			t.Clusters[k].Centre, t.Clusters[k].Spread = centres[k], spreads[k]
		}
	}
	if t.p.obs.Kind == space.Parts {
		t.centreParts()
	}
	if t.p.obs.Given != nil {
		centres, spreads := t.describeLinear(t.p.obs.GivenRows(), func([]float64) {})
		for k := range t.Clusters {
			t.Clusters[k].GivenCentre, t.Clusters[k].GivenSpread = centres[k], spreads[k]
		}
	}
	for _, c := range t.Clusters {
		if c.Size == 1 {
			vec.Fill(c.Spread, math.NaN())
		}
	}
}

// describeLinear returns the mean and standard deviation of some columns in each cluster.
func (t *Partition) describeLinear(columns *space.Observations, normalise func([]float64)) (centres, spreads [][]float64) {
	x, seen := make([]float64, len(columns.Columns)), make([]float64, len(t.Clusters))
	centres, spreads = vec.NewTable[float64](len(seen), len(x)), vec.NewTable[float64](len(seen), len(x))
	for i, label := range t.Labels {
		columns.At(x, nil, i)
		normalise(x)
		centre, n := centres[label-1], float64(t.p.obs.SmoothCount(i))
		if seen[label-1] += n; n == 0 {
			continue
		}
		for j := range x { // Welford's update, which survives a large mean
			gap := x[j] - centre[j]
			centre[j] += gap * (n / seen[label-1])
			spreads[label-1][j] += n * gap * (x[j] - centre[j])
		}
	}
	for k, centre := range centres {
		normalise(centre)
		for j, squares := range spreads[k] {
			spreads[k][j] = math.Sqrt(squares / (seen[k] - 1))
		}
	}
	return centres, spreads
}

// centreParts makes each centre the geometric mean of its rows, which is the mean of their log ratios.
func (t *Partition) centreParts() {
	p, columns := t.p, len(t.p.obs.Columns)
	logs, seen := vec.NewTable[float64](len(t.Clusters), columns), make([]float64, len(t.Clusters))
	x, step := make([]float64, columns), make([]float64, columns)
	for i, label := range t.Labels {
		p.completed().At(x, step, i)
		p.middle(x, step)
		p.normalise(x)
		vec.Log(x, x)
		vec.Axpy(logs[label-1], float64(p.obs.CountOf(i)), x)
		seen[label-1] += float64(p.obs.CountOf(i))
	}
	for k, c := range t.Clusters {
		vec.Scale(c.Centre, 1/seen[k], logs[k])
		vec.Exp(c.Centre, c.Centre)
		p.normalise(c.Centre)
	}
}

// normalise makes parts sum to 1 and gives directions length 1.
func (p *Posterior) normalise(x []float64) {
	switch p.obs.Kind {
	case space.Parts:
		vec.Scale(x, 1/vec.Sum(x), x)
	case space.Directions:
		vec.Scale(x, 1/math.Sqrt(vec.Dot(x, x)), x)
	}
}

func (t *Partition) describeCircular(period float64) {
	sums := slices.Repeat([]space.Resultant{{Period: period}}, len(t.Clusters))
	for i, label := range t.Labels {
		sums[label-1].Add(t.p.obs.Values[0][i], float64(t.p.obs.SmoothCount(i)))
	}
	for k, sum := range sums {
		// Rows that cancel exactly would otherwise have an infinite spread.
		length := max(1e-16, sum.Length())
		t.Clusters[k].Centre = []float64{sum.Direction()}
		t.Clusters[k].Spread = []float64{math.Sqrt(2*math.Log(1/length)) * period / (2 * math.Pi)}
	}
}

// Separating returns the n columns that best tell the clusters apart, in their own order. Each in turn is the one that
// adds most to the distances between pairs of clusters, of which those that are still close count most.
func (t *Partition) Separating(n int) []int {
	columns := len(t.p.obs.Columns)
	type pair struct{ a, b *Cluster }
	var pairs []pair
	for k := range t.Clusters {
		for l := range k {
			if !t.Clusters[k].Transient && !t.Clusters[l].Transient {
				pairs = append(pairs, pair{&t.Clusters[k], &t.Clusters[l]})
			}
		}
	}
	// gap is the squared distance between two centres in one column, over the sum of the variances.
	gap := func(p pair, c int) float64 {
		x, y, s, u := p.a.Centre[c], p.b.Centre[c], p.a.Spread[c], p.b.Spread[c]
		if t.p.obs.Kind == space.Parts {
			x, y, s, u = math.Log(x), math.Log(y), s/x, u/y
		}
		if squared := (x - y) * (x - y) / (s*s + u*u); squared > 0 {
			return squared
		}
		return 0 // for NaN too
	}
	var chosen []int
	distances, closeness := make([]float64, len(pairs)), make([]float64, columns)
	for range min(n, columns) {
		for c := range closeness {
			if closeness[c] = 0; slices.Contains(chosen, c) {
				closeness[c] = math.Inf(1)
			}
			for i, p := range pairs {
				closeness[c] += math.Sqrt(float64(p.a.Size)*float64(p.b.Size)) / (1 + distances[i] + gap(p, c))
			}
		}
		best := slices.Index(closeness, slices.Min(closeness))
		for i, p := range pairs {
			distances[i] += gap(p, best)
		}
		chosen = append(chosen, best)
	}
	slices.Sort(chosen)
	return chosen
}
