// Package modes finds the peaks of a density, and tells real ones from trivial bumps.
//
// A bump is judged by its excess mass: the probability that lies above the level
// of the highest saddle that joins it to a neighbour. The least bump is merged
// into that neighbour, again and again, until all that remain are large enough.
package modes

import "slices"

// A Bump is a peak of a density on a line or a circle, with its basin.
type Bump struct {
	// Peak is the highest cell.
	Peak int
	// Mass is the probability of the basin.
	Mass float64
	// Credence is the probability that it is no ripple, and Plain that any lesser bumps on it are. See Confirm.
	Credence, Plain float64

	first, cells int // the basin, which may run across the wrap
	excess       float64
}

// Holds reports whether the basin includes a cell, out of n cells in all.
func (b Bump) Holds(cell, n int) bool { return (cell-b.first+n)%n < b.cells }

// Line returns the bumps whose excess mass is at least minMass, given the density
// and the width of each cell. There is always one, and their basins cover the cells.
func Line(density, width []float64, periodic bool, minMass float64) []Bump {
	n, start := len(density), 0
	if periodic {
		// The lowest point is never a bump's higher saddle, so the circle can be cut there.
		start = slices.Index(density, slices.Min(density))
		density = slices.Concat(density[start:], density[:start])
		width = slices.Concat(width[start:], width[:start])
	}
	c := curve{density, width, basins(density)}
	for i := range c.bumps {
		c.measure(i)
	}
	for len(c.bumps) > 1 {
		least := 0
		for i, b := range c.bumps {
			if b.excess < c.bumps[least].excess {
				least = i
			}
		}
		if c.bumps[least].excess >= minMass {
			break
		}
		c.merge(least)
	}
	for i := range c.bumps {
		b := &c.bumps[i]
		b.Mass, b.Credence = c.massAbove(b, 0), 1
		b.Peak, b.first = (b.Peak+start)%n, (b.first+start)%n
	}
	return c.bumps
}

// basins cuts the cells wherever the density starts to rise again.
func basins(density []float64) []Bump {
	bumps := []Bump{{cells: 1}}
	falling := false
	for i := 1; i < len(density); i++ {
		switch {
		case density[i] < density[i-1]:
			falling = true
		case density[i] > density[i-1]:
			if falling {
				bumps = append(bumps, Bump{first: i})
			}
			bumps[len(bumps)-1].Peak, falling = i, false
		}
		bumps[len(bumps)-1].cells++
	}
	return bumps
}

type curve struct {
	density, width []float64
	bumps          []Bump
}

// saddle returns the level of bump i's higher saddle, and the neighbour beyond it.
func (c *curve) saddle(i int) (level float64, neighbour int) {
	neighbour = -1
	if i > 0 {
		level, neighbour = c.density[c.bumps[i].first-1], i-1
	}
	if i+1 < len(c.bumps) {
		if right := c.density[c.bumps[i+1].first-1]; neighbour < 0 || right > level {
			level, neighbour = right, i+1
		}
	}
	return level, neighbour
}

func (c *curve) measure(i int) {
	level, _ := c.saddle(i)
	c.bumps[i].excess = c.massAbove(&c.bumps[i], level)
}

func (c *curve) massAbove(b *Bump, level float64) float64 {
	mass := 0.0
	for i := b.first; i < b.first+b.cells; i++ {
		if c.density[i] > level {
			mass += (c.density[i] - level) * c.width[i]
		}
	}
	return mass
}

// merge gives bump i's basin to its neighbour. The neighbour keeps its own peak,
// because a trivial spike can be the taller of the two.
func (c *curve) merge(i int) {
	_, j := c.saddle(i)
	c.bumps[j].first = min(c.bumps[j].first, c.bumps[i].first)
	c.bumps[j].cells += c.bumps[i].cells
	c.bumps = slices.Delete(c.bumps, i, i+1)
	c.measure(min(i, j))
}

// Vertex returns where the parabola through three points, in order of x, is
// highest. It returns the middle x if they are not those of a finite peak.
func Vertex(x, y [3]float64) float64 {
	left, right := (y[1]-y[0])/(x[1]-x[0]), (y[2]-y[1])/(x[2]-x[1])
	// The slopes are those at the midpoints, and vary linearly between them.
	if t := left / (left - right); t >= 0 && t <= 1 {
		return (x[0]+x[1])/2 + t*(x[2]-x[0])/2
	}
	return x[1]
}
