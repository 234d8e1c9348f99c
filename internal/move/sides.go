package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// This file fits a density to each side of an allocation, and judges whether two are better than one.

// begin gives the sides their anchors, and decides how their densities will be fitted.
func (a *allocation) begin(first, second *state.Component) {
	for i, c := range [2]*state.Component{first, second} {
		s := &a.sides[i]
		s.Component, s.points, s.fitted = c, s.points[:0], 0
		s.moments.Reset()
	}
	a.blind = a.Rand.Float64() < blindChance
	if a.give(a.anchors, a.load(a.anchors)); a.left == 0 || a.blind {
		return
	}
	a.predictor, _ = a.Base.(kernel.Conjugate)
	if a.predictor != nil && a.Rand.Float64()*float64(a.left) <= predictorChance*float64(len(a.points)) {
		return
	}
	a.predictor = nil
	a.measureWhole()
	for i := range a.sides {
		// A side that starts narrow can peel a tight component off a broad one.
		const usual, rare, rareChance, least = 0.4, 2.0, 0.3, 1e-5
		meanLog := usual
		if a.Rand.Float64() < rareChance {
			meanLog = rare
		}
		a.sides[i].narrow = max(special.Exp(-meanLog*a.Rand.Exp()), least)
	}
}

// measureWhole sets wholeCov, for which a few hundred points stand for all.
func (a *allocation) measureWhole() {
	d, sample := len(a.mean), a.shuffle(min(len(a.points), kernel.Block))
	a.Spend(state.BlockMoment, len(sample))
	a.Spend(state.Moment, len(a.lots))
	a.whole.Reset()
	a.whole.AddRows(a.Lead().Gather(a.Features.From(a.first), d, sample))
	sampled := float64(len(sample)+1) / float64(len(a.points)+1)
	for i, l := range a.lots {
		a.whole.Add(a.embedding(&piece{index: int32(i), inLot: true}), sampled*float64(l.Count))
	}
	a.whole.Merge(a.sides[0].moments)
	a.whole.Merge(a.sides[1].moments)
	a.whole.Scatter(a.mean, a.wholeCov)
	for i := range a.wholeCov {
		a.wholeCov[i] /= a.whole.N
	}
	for i := range d { // few or tied rows must not leave it singular
		a.wholeCov[i*d+i] = a.wholeCov[i*d+i]*(1+float64(d)/a.whole.N) + 1e-11*a.Spread[i]
	}
}

// refit fits a side's density to its rows so far.
func (a *allocation) refit(s *side) {
	if s.fitted == s.moments.N {
		return
	}
	a.Spend(state.Factor, 2)
	if s.fitted = s.moments.N; a.predictor != nil {
		a.predictor.Predictive(s.density, s.moments)
		return
	}
	d, n := len(a.mean), s.moments.N
	s.moments.Scatter(a.mean, a.cov)
	priorRows := float64(d + 1)
	vec.Axpy(a.cov, priorRows*s.narrow, a.wholeCov)
	tri.Cholesky(a.cov, d) // a failure spoils only the proposal, whose odds are kept in range
	s.density.Set(a.mean, a.cov, n*(n+priorRows-1)/((n+1)*(n+3)), n+3)
}

// load returns the pieces' embedding, which lasts until the next call.
func (a *allocation) load(block []piece) vec.Matrix {
	x, points := a.block.Slice(0, len(block)), a.gathered[:0]
	if a.blind {
		return x
	}
	a.Spend(state.Row, len(block)*(2+len(a.mean)/2))
	for _, p := range block {
		if p.inLot {
			break
		}
		points = append(points, p.index)
	}
	x.Gather(a.Features.From(a.first), len(a.mean), points)
	for i := len(points); i < len(block); i++ {
		x.SetRow(i, a.embedding(&block[i]))
	}
	return x
}

// odds returns the ratio of the second side's density to the first's at each row of x.
func (a *allocation) odds(x vec.Matrix) []float64 {
	const logRange = 30
	odds := a.sides[1].chances[:x.Rows]
	if a.blind {
		vec.Fill(odds, 1)
		return odds
	}
	a.Spend(state.Density, 2*(x.Rows+batchRows))
	for i := range a.sides {
		a.sides[i].density.LogDensity(a.sides[i].chances[:x.Rows], x)
	}
	for i := range odds {
		if odds[i] = min(odds[i]-a.sides[0].chances[i], logRange); !(odds[i] > -logRange) { // also catches not-a-number
			odds[i] = -logRange
		}
	}
	vec.Exp(odds, odds)
	return odds
}

func (a *allocation) addToDensity(s *side, x vec.Matrix) {
	for i, rows := range s.taken[:x.Rows] {
		if rows > 0 {
			a.Spend(state.Moment, updateMoments)
			x.Row(a.mean, i)
			s.density.Add(a.mean, rows)
			s.fitted += rows
		}
	}
}

// promising reports whether a Gaussian for each side explains the rows so far better than one for both, by Akaike's rule.
func (a *allocation) promising(logChance float64) bool {
	d := len(a.mean)
	if a.blind || min(a.sides[0].Size, a.sides[1].Size) <= int64(2*d) { // so few would fit far too well
		return false
	}
	a.Spend(state.Factor, 3)
	a.whole.Reset()
	a.whole.Merge(a.sides[0].moments)
	a.whole.Merge(a.sides[1].moments)
	gain := -logChance - a.logFit(a.whole)
	for i := range a.sides {
		m := a.sides[i].moments
		gain += a.logFit(m) + m.N*math.Log(m.N/a.whole.N)
	}
	return !(gain < float64(d+tri.Packed(d)))
}

// logFit returns the greatest log likelihood of some rows under a Gaussian, up to a constant for each
// row. It is +Inf where they are too alike to fix one.
func (a *allocation) logFit(m *kernel.Moments) float64 {
	d := len(a.mean)
	if m.Scatter(a.mean, a.cov); !tri.Cholesky(a.cov, d) {
		return math.Inf(1)
	}
	return m.N * (float64(d)/2*math.Log(m.N) - tri.LogDet(a.cov, d))
}
