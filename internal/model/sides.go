package model

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
)

// wideSide is the width, in the kernel's coordinates, across which a density cannot be taken as flat.
const wideSide = 0.1

// Boxed returns the kernel if it is Gaussian along the sides of the rows' boxes, and otherwise nil.
func (m *Model) Boxed() kernel.Boxed {
	if k, ok := m.Kernel.(kernel.Boxed); ok && m.Obs.Rectangular() {
		return k
	}
	return nil
}

// Open sets the Sides for a Boxed kernel, with their point at the place t, or at the middle
// if t is nil. It reports whether any is wide.
func (b *Box) Open(s *space.Space, t []float64) bool {
	sides, held := &b.Sides, -1
	if s.Kind.ScaleFree() { // a density of ratios has no integral over every side
		held = space.Held(b.Value, b.Step)
	}
	sides.Wide, sides.Endless = sides.Wide[:0], true
	copy(sides.Point[len(b.Value):], b.X[len(b.Value):]) // the covariates
	for c, value := range b.Value {
		place := -math.Ln2
		if t != nil {
			place = t[c]
		}
		if sides.Lo[c], sides.Hi[c], sides.Point[c] = s.Side(c, value, b.Step[c], place, wideSide); c != held && (sides.Hi[c]-sides.Lo[c] > wideSide || space.IsGap(b.Step[c])) {
			sides.Wide, sides.Endless = append(sides.Wide, c), sides.Endless && b.Step[c] == space.Missing
		}
	}
	return len(sides.Wide) > 0
}

// Close writes the places of the point on the wide sides.
func (b *Box) Close(s *space.Space, t []float64) {
	for _, c := range b.Sides.Wide {
		t[c] = s.PlaceOf(c, b.Value[c], b.Step[c], b.Sides.Point[c], b.Sides.Lo[c], b.Sides.Hi[c])
	}
}
