package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
)

// A row's density given the others is the harmonic mean, over the draws, of its likelihood given any part
// of a draw that screens it off from them. That mean is only steady if the part would be much the same
// without the row. So whatever the row alone supports is integrated out.

// A likelihood writes the log of that for a block of the fit's own cells, under the s-th of some draws.
// Under an HDP it also writes each cell's log density if its group is ignored, unless pooled is nil.
type likelihood func(dst, pooled []float64, b *block, s int)

// likelihood returns that of some draws.
func (p *Posterior) likelihood(draws []int) likelihood {
	if p.hierarchical() {
		return p.seatedLikelihood(draws)
	}
	c, mixtures := p.cells(), p.prepareAll(draws)
	return func(dst, _ []float64, b *block, s int) { c.logLikelihood(dst, b, &mixtures[s]) }
}

// likelihoodCost estimates the work of one atom's part in the likelihood of all the cells.
func (p *Posterior) likelihoodCost() float64 {
	c := p.cells()
	if !p.hierarchical() {
		return c.cost
	}
	const passes, cell, trial, group = 2, 4, 3, 30
	trials := min(float64(p.total), rng.TrialsPerBinomial*p.components*float64(c.n))
	return stickFactor*passes*(c.cost+cell*float64(c.n)+trial*trials) + group*float64(len(p.groupSizes))
}

// logLikelihood is the likelihood where all rows share one set of weights, with labels summed out.
//
// Without its row a component of one would not exist, so for that row its weight
// belongs to the new components. Identical rows take the harmonic mean of their likelihoods.
func (c *cells) logLikelihood(dst []float64, b *block, m *mixture) {
	b.load(m)
	type loner struct {
		i      int
		logLik float64
	}
	var loners []loner
	for k, row := range m.Sole {
		if row < 0 {
			continue
		}
		if i := int(c.of[row]) - b.lo; i >= 0 && i < b.n {
			loners = append(loners, loner{i, b.logDensityWithout(m, i, k)})
		}
	}
	b.logDensity(dst, m)
	for n, l := range loners {
		same := func(other loner) bool { return other.i == l.i }
		if slices.ContainsFunc(loners[:n], same) {
			continue
		}
		rows := float64(c.count[b.lo+l.i])
		logInverse, others := math.Inf(-1), rows
		for _, other := range loners[n:] {
			if same(other) {
				logInverse, others = special.LogAddExp(logInverse, -other.logLik), others-1
			}
		}
		if others > 0 {
			logInverse = special.LogAddExp(logInverse, math.Log(others)-dst[l.i])
		}
		dst[l.i] = math.Log(rows) - logInverse
	}
}

// logDensityWithout returns that of row i, from loaded terms, when atom gone gives
// its weight to the new components.
func (b *block) logDensityWithout(m *mixture, i, gone int) float64 {
	term := func(of *block, k int) float64 {
		if k == gone {
			k = m.k
		}
		return of.terms.Data[k*b.n+i]
	}
	top, sum, covariates := -math.MaxFloat64, 0.0, 0.0
	for k := range m.k + 1 {
		top = max(top, term(b, k))
	}
	for k, w := range m.weights(b.groups[i]) {
		if sum += w * math.Exp(term(b, k)-top); b.covariates != nil {
			covariates += w * term(b.covariates, k)
		}
	}
	if b.covariates != nil { // whose density changes too
		sum *= b.covariates.total[i] / max(covariates, minWeight)
	}
	return top + math.Log(sum) + b.offset[i]
}
