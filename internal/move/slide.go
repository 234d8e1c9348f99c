package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Slide moves a component together with its true values, along a coordinate in which all its boxes
// are wide. The data then only bound its mean, which would otherwise creep along with those values.
// The shift is a draw from the base measure's normal, truncated so that each value stays in its box
// (Liu and Sabatti 2000).
type Slide struct{ *slider }

// A slider shifts the true values of a component's rows.
type slider struct {
	*state.State
	prior  kernel.Affine
	normal kernel.Normal
	// room bounds the shift along each coordinate that is Wide in every row. Its Point is the shift.
	room   kernel.Sides
	centre []float64
}

// NewSlide needs wide boxes under a Boxed kernel, and no cells.
func NewSlide(s *state.State) Move {
	if slider := newSlider(s); slider != nil {
		return Slide{slider}
	}
	return nil
}

func newSlider(s *state.State) *slider {
	if len(s.Wide) == 0 || len(s.Cells) > 0 {
		return nil
	}
	d := s.Kernel.Dim()
	return &slider{
		State: s, prior: s.Base.(kernel.Affine), centre: make([]float64, d),
		room: kernel.Sides{Lo: make([]float64, d), Hi: make([]float64, d), Point: make([]float64, d)},
	}
}

// Step implements Move.
func (m Slide) Step() Stats {
	for _, c := range m.Components {
		if m.findRoom(c) {
			m.slide(c)
		}
	}
	return Stats{}
}

// openPoint returns a point's RoundedIndex, and opens its box if it has one.
func (m *slider) openPoint(point int32) int {
	i := m.RoundedIndex(point)
	if b := &m.Lead().Box; i >= 0 {
		m.Spend(state.Variate, len(b.Value)/2+1)
		m.LoadRounded(b, i)
		b.Open(&m.Obs.Space, m.LatentOf(i))
	}
	return i
}

// findRoom reports whether the component has any.
func (m *slider) findRoom(c *state.Component) bool {
	sides := &m.Lead().Box.Sides
	vec.Fill(m.room.Lo, math.Inf(-1))
	vec.Fill(m.room.Hi, math.Inf(1))
	for n, point := range c.Points {
		if m.openPoint(point) < 0 {
			return false
		}
		if n == 0 {
			m.room.Wide = append(m.room.Wide[:0], sides.Wide...)
		}
		if m.room.Wide = slices.DeleteFunc(m.room.Wide, func(side int) bool { return !slices.Contains(sides.Wide, side) }); len(m.room.Wide) == 0 {
			return false
		}
		for _, side := range m.room.Wide {
			m.room.Lo[side] = max(m.room.Lo[side], sides.Lo[side]-sides.Point[side])
			m.room.Hi[side] = min(m.room.Hi[side], sides.Hi[side]-sides.Point[side])
		}
	}
	return true
}

func (m Slide) slide(c *state.Component) {
	clear(m.room.Point)
	for _, side := range m.room.Wide {
		m.Spend(state.Atom, 1)
		m.Boxed().Open(&m.normal, c.Atom)
		widening := m.prior.MeanLaw(m.centre)
		// The prior's centre is as far from the atom's mean as that is from the centre.
		mean, sd := m.normal.Conditional(m.centre, side)
		m.room.Draw(side, m.centre[side]-mean, sd*widening, &m.Rand)
		m.Boxed().Shift(c.Atom, side, m.room.Point[side])
	}
	m.shiftRows(c)
}

func (m *slider) shiftRows(c *state.Component) {
	for _, point := range c.Points {
		i := m.openPoint(point)
		vec.Axpy(m.Lead().Box.Sides.Point, 1, m.room.Point)
		m.Lead().Settle(i)
	}
}
