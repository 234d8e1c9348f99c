package posterior

import (
	"math"

	"github.com/stickbreak/stickbreak/diagnostics"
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
// the rows. All three are on that one scale: higher is better. With covariates they are conditional on those.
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
	// limit is the highest Pareto k of a reliable row.
	limit float64
}

// LPML returns the log pseudo-marginal likelihood: the sum over rows of the log of
// each one's predictive density given the others.
func (p *Posterior) LPML() float64 { return p.score(p.heldOut().own).Value }

// Scores returns LPML, PSIS-LOO and WAIC.
func (p *Posterior) Scores() Scores { return p.scores().Scores }

// LogLikelihood calls yield with each draw's log likelihood of every observation
// (of one occurrence, whatever its count), in order, until it fails. Indices count
// from 0 and the slice is reused.
func (p *Posterior) LogLikelihood(yield func(chain, iteration int, logLik []float64) error) error {
	p = p.joint
	c := p.cells()
	byRow, fresh := make([]float64, len(c.of)), p.freshScores(c.givenCovariates(), c.cost)
	return p.stream(c.n, func(chain, iteration int, byCell []float64) error {
		for i, cell := range c.of {
			byRow[i] = byCell[cell]
		}
		return yield(chain, iteration, byRow)
	}, func(values [][]float64, batch []int) {
		write := p.likelihood(batch)
		p.eachScoredBlock(c.givenCovariates(), fresh, func(b *block) {
			for s := range batch {
				write(values[s][b.lo:b.lo+b.n], nil, b, s)
			}
		})
	})
}

// GroupGains returns, for each group, how much better its rows are predicted from the other rows if their
// group is known than if it is not, in nats. It is nil unless groups have weights of their own.
func (p *Posterior) GroupGains() []float64 {
	if !p.groupsDiffer() {
		return nil
	}
	gains, logCPO := make([]float64, len(p.groupSizes)), p.logCPO()
	for i, group := range p.obs.Group {
		gains[group] += float64(p.obs.CountOf(i)) * (logCPO.own[i] - logCPO.pooled[i])
	}
	return gains
}

// ordinates hold the log of each observation's density given the others: in its own group, and in all together.
type ordinates struct{ own, pooled []float64 }

// findLogCPO takes the cells. Conditional ones get no pooled ordinates.
func (p *Posterior) findLogCPO(rows rowSet) ordinates {
	c := p.cells()
	draws := p.heldDraws(p.afford(lpmlBudget, p.likelihoodCost()))
	write, byCell := p.likelihood(draws), vec.NewTable[float64](2, c.n)
	pools := p.groupsDiffer() && !rows.conditional
	p.eachBlock(rows, c.blockSize(), p.freshComponents(c.cost), func(b *block) {
		own, inverse, ratio := byCell[0][b.lo:b.lo+b.n], newLogSum(b.n), newLogSum(b.n)
		var pooled []float64
		if pools {
			pooled = byCell[1][b.lo : b.lo+b.n]
		}
		for s := range draws {
			write(own, pooled, b, s)
			vec.Scale(own, -1, own)
			// The inverse likelihood weights a draw as if it had not seen the row.
			if inverse.add(own, nil); pooled != nil {
				vec.Axpy(pooled, 1, own)
				ratio.add(pooled, nil)
			}
		}
		inverse.logMean(own, len(draws))
		if vec.Scale(own, -1, own); pooled != nil {
			ratio.logMean(pooled, len(draws))
			vec.Axpy(pooled, 1, own)
		}
	})
	own := spread(c, byCell[0])
	if !pools {
		return ordinates{own, own}
	}
	return ordinates{own, spread(c, byCell[1])}
}

func (p *Posterior) findScores() *pointwise {
	c := p.cells()
	draws := p.heldDraws(min(maxLOODraws, p.afford(looBudget, p.likelihoodCost()+looCost*float64(c.n)/(p.components+1))))
	write := p.likelihood(draws)
	loo, waic, paretoK := make([]float64, c.n), make([]float64, c.n), make([]float64, c.n)
	p.eachBlock(c.givenCovariates(), c.blockSize(), p.freshComponents(c.cost), func(b *block) {
		logLik, all := make([]float64, b.n), vec.NewMatrix(len(draws), b.n)
		for s := range draws {
			write(logLik, nil, b, s)
			all.SetRow(s, logLik)
		}
		for i := range b.n {
			loo[b.lo+i], paretoK[b.lo+i] = diagnostics.LOO(all.Col(i))
			waic[b.lo+i], _ = diagnostics.WAIC(all.Col(i))
		}
	})
	w := &pointwise{lpml: p.heldOut().own, loo: spread(c, loo), waic: spread(c, waic)}
	w.Scores = Scores{
		LPML: p.score(w.lpml), LOO: p.score(w.loo), WAIC: p.score(w.waic),
		ParetoK: spread(c, paretoK), Draws: len(draws),
	}
	w.limit = min(1-1/math.Log10(float64(len(draws))), 0.7)
	for i, k := range w.ParetoK {
		if k > w.limit {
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
