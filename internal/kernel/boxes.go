package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// Boxes are many Sides whose masses are wanted under one atom after another. Most of that work is the
// density at each Point, which runs on vectors. The zero value is empty. They are safe for concurrent reading.
type Boxes struct {
	Sides  []Sides
	points vec.Matrix // in the kernel's embedding
}

// NewBoxes keeps the sides.
func NewBoxes(k Boxed, sides []Sides) Boxes {
	b, features := Boxes{sides, vec.NewMatrix(len(sides), k.Features())}, make([]float64, k.Features())
	for i := range sides {
		k.Encode(features, sides[i].Point)
		b.points.SetRow(i, features)
	}
	return b
}

// LogMasses writes the LogMass of each box under an atom, for which it opens n.
func (k gaussian) LogMasses(dst []float64, n *Normal, a Atom, b *Boxes) {
	k.Open(n, a)
	dst = dst[:len(b.Sides)]
	vec.Quadratic(dst, 0, 1, k.shift(a), k.factor(a), b.points)
	for i, squared := range dst {
		dst[i] = n.logMass(&b.Sides[i], squared, math.Inf(-1))
	}
}
