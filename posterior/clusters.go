package posterior

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A cluster is transient if it has under tinyRows rows and under tinyShare of them
// all, or under smallShare of them and a match in under steadySupport of the draws.
const (
	tinyRows      = 3
	tinyShare     = 0.2
	smallShare    = 0.1
	steadySupport = 0.9
)

// A Cluster describes one cluster of a partition. Clusters[i] has the number i+1.
type Cluster struct {
	Size      int64     // rows, counts included
	Share     Estimate  // its weight in the pooled mixture, with a 95% interval
	Centre    []float64 // the mean of its rows outside heaps, by column; circular where the data are; parts sum to 1
	Spread    []float64 // their standard deviation; NaN for a single row
	Support   float64   // the share of draws that have a component to match it
	Transient bool      // too small or too fleeting to interpret
}

// describe fills in the clusters, whose sizes are known.
func (t *Partition) describe() {
	for k, w := range t.groupWeights(Pooled, DefaultLevel)[:len(t.Clusters)] {
		c := &t.Clusters[k]
		c.Share, c.Support = w.Estimate, w.Present
		share := float64(c.Size) / float64(t.p.total)
		c.Transient = c.Size < tinyRows && share < tinyShare || share < smallShare && c.Support < steadySupport
	}
	if period := t.p.period(); period > 0 {
		t.describeCircular(period)
	} else {
		t.describeLinear()
	}
	for _, c := range t.Clusters {
		if c.Size == 1 {
			vec.Fill(c.Spread, math.NaN())
		}
	}
}

func (t *Partition) describeLinear() {
	p := t.p
	columns := len(p.obs.Columns)
	for k := range t.Clusters {
		t.Clusters[k].Centre, t.Clusters[k].Spread = make([]float64, columns), make([]float64, columns)
	}
	x, seen := make([]float64, columns), make([]float64, len(t.Clusters))
	for i, label := range t.Labels {
		p.obs.At(x, nil, i)
		p.normalise(x)
		c, n := &t.Clusters[label-1], float64(p.obs.SmoothCount(i))
		if seen[label-1] += n; n == 0 {
			continue
		}
		for j := range x { // Welford's update, which survives a large mean
			gap := x[j] - c.Centre[j]
			c.Centre[j] += gap * (n / seen[label-1])
			c.Spread[j] += n * gap * (x[j] - c.Centre[j])
		}
	}
	for k, c := range t.Clusters {
		p.normalise(c.Centre)
		for j, squares := range c.Spread {
			c.Spread[j] = math.Sqrt(squares / (seen[k] - 1))
		}
	}
}

// normalise makes parts sum to 1 and gives directions length 1.
func (p *Posterior) normalise(x []float64) {
	switch p.obs.Kind {
	case space.Parts:
		scale(x, 1/vec.Sum(x), x)
	case space.Directions:
		scale(x, 1/math.Sqrt(vec.Dot(x, x)), x)
	}
}

func (t *Partition) describeCircular(period float64) {
	turn := 2 * math.Pi / period
	sums := newTable[float64](3, len(t.Clusters))
	sines, cosines, seen := sums[0], sums[1], sums[2]
	for i, label := range t.Labels {
		sin, cos := math.Sincos(t.p.obs.Values[0][i] * turn)
		n := float64(t.p.obs.SmoothCount(i))
		sines[label-1], cosines[label-1], seen[label-1] = sines[label-1]+n*sin, cosines[label-1]+n*cos, seen[label-1]+n
	}
	for k := range t.Clusters {
		c := &t.Clusters[k]
		// Rows that cancel exactly would otherwise have an infinite spread.
		length := max(1e-16, min(1, math.Hypot(sines[k], cosines[k])/seen[k]))
		c.Centre = []float64{space.Wrap(math.Atan2(sines[k], cosines[k])/turn, period)}
		c.Spread = []float64{math.Sqrt(2*math.Log(1/length)) / turn}
	}
}
