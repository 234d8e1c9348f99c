package posterior

import (
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
)

var New = newPosterior

// View returns rows as package stickbreak hands them over.
func View(rows *space.Observations) *Observations {
	view := new(Observations)
	opaque.Set(view, rows)
	return view
}
