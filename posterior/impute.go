package posterior

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	imputeBudget = 2e9
	// Each cell is drawn up to imputeSamples times, under up to imputeDraws of the fit's draws.
	imputeSamples, imputeDraws = 4000, 1000
	// sampleCost is the work of one of those for each column, sorting included.
	sampleCost = 80
)

// An Imputation is the posterior of the true value behind one missing or censored cell, in the unit and on the scale of
// its row. For parts and directions, whose posteriors are very skewed, the Mean is the median.
type Imputation struct {
	Row    int // among the observations, from 0
	Column string
	Estimate
}

// Impute returns one for each such cell of the fit's data, by row and then column. A part of 0 counts if it stands for a limit of detection.
func (p *Posterior) Impute(level float64) ([]Imputation, error) {
	if err := checkLevel(level); err != nil {
		return nil, err
	}
	p = p.joint
	c := p.cells()
	listed := p.having(c.rowSet, func(column int, value, step float64) bool { return p.obs.Unmeasured(column, value, step) != 0 })
	estimates := p.impute(c.rowSet, listed, level)
	var all []Imputation
	for i, cell := range c.of {
		n, found := slices.BinarySearch(listed, cell)
		for column := 0; column < len(p.obs.Columns) && found; column++ {
			if p.obs.Unmeasured(column, p.obs.Values[column][i], p.obs.Step(column, i)) != 0 {
				all = append(all, Imputation{i, p.obs.Columns[column], estimates[n][column]})
			}
		}
	}
	return all, nil
}

// impute returns estimates of the unmeasured cells of the listed rows, by column.
func (p *Posterior) impute(rows rowSet, listed []int32, level float64) [][]Estimate {
	columns := len(p.obs.Columns)
	estimates := vec.NewTable[Estimate](len(listed), columns)
	if listed == nil {
		return estimates
	}
	tried, cost := thin(listed, gapChunk), 0.0
	for _, i := range tried {
		cost += p.newGapRow(rows, int(i)).cost(p.kernel) * float64(len(listed)) / float64(len(tried))
	}
	mixtures := p.wholeDraws(min(imputeDraws, p.afford(imputeBudget/2, stickFactor*cost)))
	repeats := clamp(int(imputeBudget/2/sampleCost/float64(len(listed)*len(mixtures)*columns)), 2, max(imputeSamples/len(mixtures), 2))

	p.eachGapChunk(rows, listed, func(c *completer, lo int, chunk []*gapRow) {
		n, point := len(mixtures)*repeats, make([]float64, columns)
		samples, weights := vec.NewMatrix(n, len(chunk)*columns), vec.NewTable[float64](len(chunk), n)
		for s := range mixtures {
			c.use(&mixtures[s])
			for i, g := range chunk {
				c.weigh(g)
				for at := s * repeats; at < (s+1)*repeats; at++ {
					weights[i][at] = c.draw(point, g) + minWeight
					samples.From(i*columns).SetRow(at, point)
				}
			}
		}
		for i, g := range chunk {
			for column := range columns {
				if p.obs.Unmeasured(column, g.value[column], g.step[column]) != 0 {
					estimates[lo+i][column] = p.weightedEstimate(samples.Col(i*columns+column), slices.Clone(weights[i]), level)
				}
			}
		}
	})
	return estimates
}

// weightedEstimate reorders its arguments.
func (p *Posterior) weightedEstimate(x, weights []float64, level float64) Estimate {
	stat.SortWeighted(x, weights)
	at := func(q float64) float64 { return stat.Quantile(q, stat.Empirical, x, weights) }
	e := Estimate{at(0.5), at((1 - level) / 2), at((1 + level) / 2)}
	if !p.obs.Kind.ScaleFree() {
		e.Mean = stat.Mean(x, weights)
	}
	return e
}
