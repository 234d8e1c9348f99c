package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An aligner lets components split and merge across zeros. Two whose rows are all zero in a part
// each Slide to a depth of their own, and would merge only when those happened to agree. So a merge
// first slides the second to about where the first expects it, and a split slides it away again.
// Either draws the mean of its true values from a normal, truncated so that each stays in its box.
type aligner struct {
	*slider
	fit *conjugate
	// mean has the mean of the second's rows as its point, and their room about that as its sides.
	mean kernel.Sides
	// moved is the component that was last slid, if any, and saved has its rows' places and features before that.
	moved *state.Component
	saved []float64
}

const (
	// alignChance is the share of splits and merges that try it.
	alignChance = 0.7
	// The means of two sides of one component differ as those of at most alignedRows rows would, as neither is a random sample.
	alignedRows = 4
)

// newAligner returns nil where nothing can slide.
func newAligner(s *state.State, fit fitter) *aligner {
	slider := newSlider(s)
	if slider == nil {
		return nil
	}
	return &aligner{slider: slider, fit: fit.(*conjugate), mean: slider.room.Clone()}
}

// align slides b towards a, or apart from it. It returns the log ratio of the reverse proposal's density to its own.
func (g *aligner) align(a, b *state.Component, towards bool) float64 {
	if g == nil {
		return 0
	}
	if g.moved = nil; g.Rand.Float64() > alignChance || !g.findRoom(b) {
		return 0
	}
	if !towards { // a is new, and has no atom yet
		g.fit.update(a, &g.Rand)
	}
	mean := g.Lead().Box.Features[:len(g.Spread)]
	vec.Scale(mean, 1/float64(b.Size), g.Lead().Moments(b).Sum)
	g.Kernel.Centre(g.mean.Point, mean) // an atom begins with its mean
	g.mean.Wide = g.room.Wide
	for side, x := range g.mean.Point {
		g.mean.Lo[side], g.mean.Hi[side], g.room.Point[side] = x+g.room.Lo[side], x+g.room.Hi[side], -x
	}
	g.aim(a, b, !towards)
	ratio := g.normal.Propose(&g.mean, nil)
	g.aim(a, b, towards)
	ratio -= g.normal.Propose(&g.mean, &g.Rand)
	vec.Axpy(g.room.Point, 1, g.mean.Point)
	g.moved, g.saved = b, g.saved[:0]
	for _, point := range b.Points {
		g.Features.Row(g.Lead().Box.Features, int(point))
		g.saved = append(append(g.saved, g.LatentOf(g.RoundedIndex(point))...), g.Lead().Box.Features...)
	}
	g.shiftRows(b)
	b.SetPoints(b.Points) // in a split no label names b yet, so its moments would not know
	return ratio
}

// aim sets the normal from which b's mean is proposed. Apart from a, that is about the base measure's.
func (g *aligner) aim(a, b *state.Component, towards bool) {
	g.Spend(state.Atom, 1)
	if g.Boxed().Open(&g.normal, a.Atom); towards {
		g.normal.Widen(1/math.Sqrt(float64(min(a.Size, b.Size, alignedRows))), nil)
	} else {
		g.normal.Widen(g.prior.MeanLaw(g.centre), g.centre)
	}
}

// undo puts back the rows that the last align moved.
func (g *aligner) undo() {
	if g == nil || g.moved == nil {
		return
	}
	saved := g.saved
	for _, point := range g.moved.Points {
		saved = saved[copy(g.LatentOf(g.RoundedIndex(point)), saved):]
		g.SetFeatures(int(point), saved[:g.Kernel.Features()])
		saved = saved[g.Kernel.Features():]
	}
}
