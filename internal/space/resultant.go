package space

import "math"

// A Resultant is the weighted sum of some directions, as unit vectors.
type Resultant struct {
	// Period is one turn, in the directions' unit.
	Period           float64
	cos, sin, weight float64
}

// Add takes in the direction x.
func (r *Resultant) Add(x, weight float64) {
	sin, cos := math.Sincos(2 * math.Pi * x / r.Period)
	r.cos, r.sin, r.weight = r.cos+weight*cos, r.sin+weight*sin, r.weight+weight
}

// Direction returns the mean direction, in [0, Period).
func (r *Resultant) Direction() float64 {
	return Wrap(math.Atan2(r.sin, r.cos)*r.Period/(2*math.Pi), r.Period)
}

// Length returns the mean resultant length: 0 if the directions cancel, and 1 if they are all the same.
func (r *Resultant) Length() float64 { return min(1, math.Hypot(r.cos, r.sin)/r.weight) }
