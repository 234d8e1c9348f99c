package space

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

// Rectangular reports whether a rounding box is a box in the kernel's coordinates too. Those
// are then, for parts and directions, the logs of the values as they were given.
func (s *Space) Rectangular() bool { return s.Kind == Values || s.Kind.ScaleFree() }

// farBelow stands for the log of 0 or for no end at all, as a distance from the other end of a side.
const farBelow = 1e9

// Side returns the ends of one column's range in a Rectangular space, and the point at the
// place t, as Place takes it. To save logs, the ends may be the point if they are within narrow of each other.
func (s *Space) Side(column int, value, step, t, narrow float64) (lo, hi, point float64) {
	if step == 0 {
		point = s.coordinate(column, value)
		return point, point, point
	}
	if IsOpen(step) {
		at := s.coordinate(column, value)
		if lo, hi = at-farBelow, at+farBelow; step == Below {
			hi = at
		} else if step == Above {
			lo = at
		}
		return lo, hi, placeOpen(at, step, t)
	}
	d := s.side(value, step)
	if d.low {
		hi = s.coordinate(column, d.hi)
		return hi - farBelow, hi, hi + t
	}
	if point = s.coordinate(column, d.at(t)); s.Kind != Values && step > 0 && d.width() < narrow*d.lo {
		return point, point, point
	}
	return s.coordinate(column, d.lo), s.coordinate(column, d.hi), point
}

func (s *Space) coordinate(column int, x float64) float64 {
	if s.Kind == Values {
		return (x - s.Centre[column]) / s.Scale[column]
	}
	return special.Log(x)
}

// PlaceOf undoes Side: it returns the place of a point between those ends.
func (s *Space) PlaceOf(column int, value, step, point, lo, hi float64) (t float64) {
	const least = 1e-300 // a point on the lower end has no place
	switch {
	case IsOpen(step):
		t = openPlaceOf(s.coordinate(column, value), step, point)
	case s.Kind == Values:
		t = special.Log(max((point-lo)/(hi-lo), least))
	case hi-lo > farBelow/2:
		t = point - hi
	default:
		t = special.Log(max(math.Expm1(point-lo)/math.Expm1(hi-lo), least))
	}
	return min(t, -least)
}

// LogMeasure turns a density in the coordinates of Side, integrated over the wide sides of a box
// and at the middle of the others, into the log of the box's mean density in the user's measure.
func (s *Space) LogMeasure(value, step []float64, wide []int) (logFactor float64) {
	for c, x := range value {
		switch {
		case len(wide) > 0 && wide[0] == c:
			logFactor, wide = logFactor-special.Log(s.Width(x, step[c])), wide[1:]
		case s.Kind == Values:
			logFactor -= special.Log(s.Scale[c])
		default:
			logFactor -= special.Log(x)
		}
	}
	if s.Kind == Values {
		return logFactor
	}
	size, closed := s.closedSize(value, step)
	return logFactor + float64(closed)*special.Log(size)
}

// closedSize returns the sum of parts or the length of a direction, without any open cells, and how many others there are.
// So a row with a missing part has the density of the composition of the rest.
func (s *Space) closedSize(value, step []float64) (size float64, closed int) {
	for c, x := range value {
		if step == nil || !IsOpen(step[c]) {
			size, closed = s.grown(size, x), closed+1
		}
	}
	return size, closed
}

// grown returns a size with one more coordinate.
func (s *Space) grown(size, x float64) float64 {
	if s.Kind == Parts {
		return size + x
	}
	return math.Hypot(size, x)
}
