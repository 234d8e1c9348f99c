package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// period returns the period of circular or axial data, and 0 for other kinds.
func (p *Posterior) period() float64 {
	if p.obs.Kind.Periodic() {
		return p.obs.Period()
	}
	return 0
}

// A span is the range of one coordinate.
type span struct{ lo, hi float64 }

// at returns the point a fraction of the way along.
func (s span) at(fraction float64) float64 { return s.lo + fraction*(s.hi-s.lo) }

// midpoints returns those of n equal cells.
func (s span) midpoints(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = s.lo + (float64(i)+0.5)*(s.hi-s.lo)/float64(n)
	}
	return x
}

// Data of one or two dimensions are charted by that many coordinates. They are the
// columns themselves, but for parts the leading proportions, and for directions angles.

// pointAt returns the point, in input units, that has the given chart coordinates.
func (p *Posterior) pointAt(t ...float64) []float64 {
	switch {
	case p.obs.Kind == space.Parts:
		rest := 1.0
		for _, share := range t {
			rest -= share
		}
		return append(slices.Clone(t), rest)
	case p.obs.Kind != space.Directions:
		return slices.Clone(t)
	case len(t) == 1:
		// The first column rises along the chart, as it does for parts.
		return []float64{math.Sin(t[0]), math.Cos(t[0])}
	}
	return []float64{math.Cos(t[0]), math.Sin(t[0]) * math.Cos(t[1]), math.Sin(t[0]) * math.Sin(t[1])}
}

// coordinate returns chart coordinate c of a point that FromKernel wrote.
func (p *Posterior) coordinate(point []float64, c int) float64 {
	switch {
	case p.obs.Kind != space.Directions:
		return point[c]
	case len(point) == 2:
		return math.Atan2(point[0], point[1])
	case c == 0:
		return math.Atan2(math.Hypot(point[1], point[2]), point[0])
	}
	return math.Atan2(point[2], point[1])
}

// extent returns the range of chart coordinate c. For values it covers the data, a
// margin, and all but the far tails of a sample from the predictive.
func (p *Posterior) extent(c int, sample [][]float64) span {
	switch p.obs.Kind {
	case space.Angles, space.Directions:
		return span{0, p.obs.RightAngle()}
	case space.Parts:
		return span{0, 1}
	case space.Circular, space.Axial:
		return span{0, p.period()}
	}
	const margin, tail, reach = 0.1, 0.001, 1.5
	data := span{slices.Min(p.obs.Values[c]), slices.Max(p.obs.Values[c])}
	x := make([]float64, len(sample))
	for i, point := range sample {
		x[i] = point[c]
	}
	return span{
		max(data.at(-reach), min(data.at(-margin), quantile(x, tail))),
		min(data.at(1+reach), max(data.at(1+margin), quantile(x, 1-tail))),
	}
}

// Modes and clusters in one dimension lie along a line. It is the chart, but for two parts their log ratio.

// along returns the place on that line of a point in input units.
func (p *Posterior) along(point []float64) float64 {
	if p.obs.Kind == space.Parts {
		return math.Log(point[0] / point[1])
	}
	return p.coordinate(point, 0)
}

// pointAlong undoes along.
func (p *Posterior) pointAlong(t float64) []float64 {
	if p.obs.Kind == space.Parts {
		return []float64{1 / (1 + math.Exp(-t)), 1 / (1 + math.Exp(t))}
	}
	return p.pointAt(t)
}

// logRatioFactor returns what turns the log density of a composition into that of its log ratios, and is 0 for other
// data. Density on the simplex can rise without bound towards its edges, and it changes with the units of the parts.
func (p *Posterior) logRatioFactor(point []float64) (logFactor float64) {
	if p.obs.Kind != space.Parts {
		return 0
	}
	total := vec.Sum(point)
	for _, part := range point {
		logFactor += max(math.Log(part/total), farLog)
	}
	return logFactor
}

// lineRows returns the points at places on the line, and each one's logRatioFactor.
func (p *Posterior) lineRows(places []float64) (rows rowSet, logFactors []float64) {
	var points [][]float64
	for i, t := range places {
		points = append(points, p.pointAlong(t))
		logFactors = append(logFactors, p.logRatioFactor(points[i]))
	}
	return pointSet(points, nil), logFactors
}

// middle moves a rounded composition to the middle of its box, so that a part of 0 has a log.
func (p *Posterior) middle(value, step []float64) {
	for c, x := range value {
		if step[c] > 0 && p.obs.Touches(x, step[c]) {
			value[c] = p.obs.Width(x, step[c]) / 2
		}
	}
}
