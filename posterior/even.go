package posterior

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
)

// evenScores is the most coordinates that take their scores from a Halton sequence. It is no better than chance in more.
const evenScores = 12

// An evenSampler draws points from atoms of several columns, spread more evenly than by chance. Otherwise the
// noise of simulation would widen every interval. Any run of a Halton sequence is even, so each atom takes its own.
type evenSampler struct {
	kernel kernel.Elliptical
	dim    int
	scores *mat.Dense
	// points is about the number for all the atoms of a draw, which they share by their rows. Each has least more.
	points, least int
	total         int64
}

func (p *Posterior) newEvenSampler(points, least int) *evenSampler {
	e := &evenSampler{kernel: p.kernel.(kernel.Elliptical), dim: p.kernel.Dim(), points: points, least: least, total: p.total}
	e.scores = mat.NewDense(points+least, min(2*e.dim, evenScores), nil)
	unit := distmv.NewUnitUniform(e.scores.RawMatrix().Cols, nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: unit, Src: rand.NewPCG(fixedSeed, streamMargins)}.Sample(e.scores)
	e.scores.Apply(func(_, _ int, u float64) float64 { return distuv.UnitNormal.Quantile(u) }, e.scores)
	return e
}

// size returns the number of points for atom k, which is even.
func (e *evenSampler) size(m *mixture, k int) int {
	return (e.least + int(float64(e.points)*float64(m.Sizes[k])/float64(e.total))) &^ 1
}

// each calls visit with each of an atom's points, in kernel coordinates. They come in pairs of opposite scores.
func (e *evenSampler) each(m *mixture, k int, r *rng.Rand, visit func(point []float64)) {
	point, scores, pairs := make([]float64, e.dim), make([]float64, 2*e.dim), e.size(m, k)/2
	first := r.IntN(e.scores.RawMatrix().Rows - pairs)
	for i := range pairs {
		for c := copy(scores, e.scores.RawRowView(first+i)); c < len(scores); c++ {
			scores[c] = r.Normal()
		}
		for range 2 {
			e.kernel.Transport(point, m.atom(k), scores, r)
			visit(point)
			for c := range scores {
				scores[c] = -scores[c]
			}
		}
	}
}
