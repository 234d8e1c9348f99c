package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/diagnostics"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	lpmlBudget  = 1.5e9
	looBudget   = 5e9
	maxLOODraws = 20_000
	// looCost is the work of one draw's part in smoothing one row.
	looCost = 40
)

// A Score is a sum over rows, with its standard error.
type Score struct{ Value, SE float64 }

// Scores are estimates of the log predictive density of unseen rows, summed over
// the rows. All three are on that one scale: higher is better.
type Scores struct {
	LPML, LOO, WAIC Score
	ParetoK         []float64 // by observation
	Unreliable      []int     // 1-based data rows whose Pareto k is too high for LOO and LPML to be trusted
	Draws           int       // how many were used for LOO and WAIC
}

// pointwise holds the terms of the scores, by observation.
type pointwise struct {
	Scores
	lpml, loo, waic []float64
}

// LPML returns the log pseudo-marginal likelihood: the sum over rows of the log of
// each one's predictive density given the others.
func (p *Posterior) LPML() float64 { return p.score(p.logCPO()).Value }

// Scores returns LPML, PSIS-LOO and WAIC.
func (p *Posterior) Scores() Scores { return p.scores().Scores }

// LogLikelihood calls yield with each draw's log likelihood of every observation
// (of one occurrence, whatever its count), in order, until it fails. Indices count
// from 0 and the slice is reused.
func (p *Posterior) LogLikelihood(yield func(chain, iteration int, logLik []float64) error) error {
	c := p.cells()
	byRow := make([]float64, len(c.of))
	return p.stream(c.rowSet, func(chain, iteration int, byCell []float64) error {
		for i, cell := range c.of {
			byRow[i] = byCell[cell]
		}
		return yield(chain, iteration, byRow)
	}, c.logLikelihood)
}

// logLikelihood writes that of a block of the fit's own cells, with labels summed out.
//
// Without its row a component of one would not exist, so for that row its weight
// belongs to the new components. Only then is the harmonic mean of the likelihood the
// leave-one-out density. Identical rows take the harmonic mean of their likelihoods.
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
	term := func(k int) float64 {
		if k == gone {
			return b.fresh[i]
		}
		return b.terms.Data[k*b.n+i]
	}
	top, sum := -math.MaxFloat64, 0.0
	for k := range m.k + 1 {
		top = max(top, term(k))
	}
	for k, w := range m.weights(b.groups[i]) {
		sum += w * math.Exp(term(k)-top)
	}
	return top + math.Log(sum) + b.offset[i]
}

// findLogCPO returns the log of each observation's harmonic mean likelihood.
func (p *Posterior) findLogCPO(c *cells) []float64 {
	mixtures := p.mixtures(p.afford(lpmlBudget, c.cost))
	logCPO := make([]float64, c.n)
	p.eachBlock(c.rowSet, c.blockSize(), p.freshComponents(c.cost), func(b *block) {
		dst, inverse := logCPO[b.lo:b.lo+b.n], newLogSum(b.n)
		for s := range mixtures {
			c.logLikelihood(dst, b, &mixtures[s])
			scale(dst, -1, dst)
			inverse.add(dst, nil)
		}
		inverse.logMean(dst, len(mixtures))
		scale(dst, -1, dst)
	})
	return spread(c, logCPO)
}

func (p *Posterior) findScores() *pointwise {
	c := p.cells()
	mixtures := p.mixtures(min(maxLOODraws, p.afford(looBudget, c.cost+looCost*float64(c.n)/(p.components+1))))
	loo, waic, paretoK := make([]float64, c.n), make([]float64, c.n), make([]float64, c.n)
	p.eachBlock(c.rowSet, c.blockSize(), p.freshComponents(c.cost), func(b *block) {
		logLik, all := make([]float64, b.n), vec.NewMatrix(len(mixtures), b.n)
		for s := range mixtures {
			c.logLikelihood(logLik, b, &mixtures[s])
			all.SetRow(s, logLik)
		}
		for i := range b.n {
			loo[b.lo+i], paretoK[b.lo+i] = diagnostics.LOO(all.Col(i))
			waic[b.lo+i], _ = diagnostics.WAIC(all.Col(i))
		}
	})
	w := &pointwise{lpml: p.logCPO(), loo: spread(c, loo), waic: spread(c, waic)}
	w.Scores = Scores{
		LPML: p.score(w.lpml), LOO: p.score(w.loo), WAIC: p.score(w.waic),
		ParetoK: spread(c, paretoK), Draws: len(mixtures),
	}
	limit := min(1-1/math.Log10(float64(len(mixtures))), 0.7)
	for i, k := range w.ParetoK {
		if k > limit {
			w.Unreliable = append(w.Unreliable, int(p.obs.Row[i]))
		}
	}
	return w
}

// score sums terms that are given by observation.
func (p *Posterior) score(terms []float64) Score {
	n, sum, squares := float64(p.total), 0.0, 0.0
	for i, x := range terms {
		sum += float64(p.obs.CountOf(i)) * x
	}
	for i, x := range terms {
		squares += float64(p.obs.CountOf(i)) * (x - sum/n) * (x - sum/n)
	}
	return Score{sum, math.Sqrt(squares * n / (n - 1))}
}
