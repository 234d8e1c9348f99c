package posterior

import (
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
)

// View returns rows as package stickbreak hands them over.
func View(rows *space.Observations) *Observations {
	view := new(Observations)
	opaque.Set(view, rows)
	return view
}
