package scene

import "slices"

// Around returns the box of a size whose middle is the point.
func (p Point) Around(width, height float64) Box {
	return Box{p.X - width/2, p.Y - height/2, width, height}
}

// Grown returns the box with a margin on every side.
func (b Box) Grown(margin float64) Box { return b.Inset(-margin, -margin, -margin, -margin) }

// Holds reports whether the point lies in the box.
func (b Box) Holds(p Point) bool { return p.X >= b.X && p.X <= b.X+b.W && p.Y >= b.Y && p.Y <= b.Y+b.H }

func (b Box) overlaps(c Box) bool {
	return b.X < c.X+c.W && c.X < b.X+b.W && b.Y < c.Y+c.H && c.Y < b.Y+b.H
}

// Extent returns the box that [Scene.Text] fills with a text at a point.
func (f Font) Extent(at Point, text string) Box {
	length := f.Width(text)
	toMiddle := length * float64(Middle-f.Anchor)
	if f.Turned {
		return at.Plus(0, -toMiddle).Around(f.Size, length)
	}
	return at.Plus(toMiddle, 0).Around(length, f.Size)
}

// Occupy keeps later labels off a mark. Every text does so by itself.
func (s *Scene) Occupy(box Box) { s.occupied = append(s.occupied, box) }

// Vacant reports whether a label could fill box, and lie wholly in within, without covering anything that occupies the scene.
func (s *Scene) Vacant(box, within Box) bool {
	return within.Holds(Point{box.X, box.Y}) && within.Holds(Point{box.X + box.W, box.Y + box.H}) && !slices.ContainsFunc(s.occupied, box.overlaps)
}
