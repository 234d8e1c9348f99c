package kernel

import (
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Guide is a prior that can draw an atom to suit one row x, with the density
//
//	prior(θ) × f(x | θ) / (rowFactor(x) × atomFactor(θ))
//
// In several dimensions, an atom drawn from the prior alone rarely lands near any row.
type Guide interface {
	// DrawNear writes a prepared atom for the one row of features.
	DrawNear(a Atom, features vec.Matrix, r *rng.Rand)
	// LogRowFactor writes the log of each row's factor, and LogAtomFactor returns an atom's.
	LogRowFactor(dst []float64, features vec.Matrix)
	LogAtomFactor(a Atom) float64
}

// DrawNear draws from the posterior given the row, so a row's factor is the prior predictive.
func (p *niw) DrawNear(a Atom, features vec.Matrix, r *rng.Rand) {
	p.oneRow.Reset()
	p.oneRow.AddRows(features)
	p.DrawPosterior(a, p.oneRow, r)
}

func (p *niw) LogRowFactor(dst []float64, features vec.Matrix) { p.LogPredictive(dst, features) }
func (p *niw) LogAtomFactor(Atom) float64                      { return 0 }

// shiftedBase is the projected Gamma's default prior in several dimensions. The
// locations only shift the log ratios, so an atom can be drawn from the prior and then
// moved until one of its own draws falls on the row. The locations' density is then that
// of the row's log ratios, f(x | θ) Πxₖ, in place of their prior.
type shiftedBase struct {
	*scaledBase
	point []float64
}

func (p shiftedBase) Clone() Prior {
	return shiftedBase{p.scaledBase.Clone().(*scaledBase), make([]float64, len(p.point))}
}

func (p shiftedBase) DrawNear(a Atom, features vec.Matrix, r *rng.Rand) {
	location, _, _ := p.split(a)
	p.Draw(a, r)
	p.k.Draw(p.point, a, r)
	first, _ := p.k.Embedding()
	for i := range location {
		location[i] += features.Col(first + i)[0] - (p.point[i+1] - p.point[0])
	}
	p.k.Prepare(a)
}

func (p shiftedBase) LogRowFactor(dst []float64, features vec.Matrix) {
	vec.Fill(p.point, -1)
	vec.Affine(dst, 0, p.point, features)
}

func (p shiftedBase) LogAtomFactor(a Atom) float64 {
	location, _, _ := p.split(a)
	return p.location.logDensity(location)
}
