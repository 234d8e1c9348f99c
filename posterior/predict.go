package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Prediction describes one new row, given its covariates if the fit has any. Missing cells are integrated out.
type Prediction struct {
	LogDensity  float64 // a rounded cell counts by its interval's probability over its size, and a censored one by its probability
	Cluster     int     // the most probable cluster of the partition
	Probability float64 // of that cluster
	PNew        float64 // that it belongs to none of the partition's clusters
	PTail       float64 // the predictive mass of lower density, for compositions that of the log ratios: small means atypical
	// Extrapolated tells that a covariate lies beyond those that were fitted.
	Extrapolated bool
}

// Predict scores new rows, as Result.ReadRows returns them.
func (t *Partition) Predict(newRows *Observations) ([]Prediction, error) {
	predictions, _, err := t.predict(newRows, false)
	return predictions, err
}

// PredictAll is Predict, and also gives each row's probability of belonging to each cluster. With PNew they sum to 1.
func (t *Partition) PredictAll(newRows *Observations) ([]Prediction, [][]float64, error) {
	return t.predict(newRows, true)
}

func (t *Partition) predict(newRows *Observations, all bool) (predictions []Prediction, memberships [][]float64, err error) {
	p, rows := t.p, opaque.Get(newRows)
	if rows == nil || !rows.SameMeasure(&p.obs.Space) || len(rows.Columns) != len(p.obs.Columns) {
		return nil, nil, input.Errorf("the new rows must be %s in the columns %q and in the fit's unit", p.obs.Kind, p.obs.Columns)
	}
	if len(rows.Covariates()) != len(p.Covariates()) {
		return nil, nil, input.Errorf("the new rows must have the fit's covariates, which are %q", p.Covariates())
	}
	if err := p.model.CheckMissing(rows); err != nil {
		return nil, nil, err
	}
	groups := p.groupsOf(rows)
	c := p.distinct(rows, func(i int) int { return groups[i] })
	fresh := p.freshComponents(c.cost)
	mixtures, matches := p.densityDraws(c.rowSet, c.cost, 1), thin(t.matches, p.afford(membershipBudget, c.cost))
	if predictions = make([]Prediction, c.n); all {
		memberships = vec.NewTable[float64](c.n, len(t.Clusters))
	}
	p.eachBlock(c.givenCovariates(), c.blockSize(), fresh, func(b *block) {
		out := predictions[b.lo : b.lo+b.n]
		logDensity, leftover := b.logPredictive(mixtures)
		for i := range out {
			out[i].LogDensity, out[i].PNew = logDensity[i], leftover[i]
		}
		t.classify(out, b, matches, func(i int, row []float64) {
			if all {
				copy(memberships[b.lo+i], row)
			}
		})
	})
	p.addTails(predictions, c)
	covariates := make([]float64, len(p.Covariates()))
	for cell := 0; cell < c.n && rows.Given != nil; cell++ {
		rows.GivenRows().At(covariates, nil, int(c.example[cell]))
		predictions[cell].Extrapolated = p.Extrapolates(covariates)
	}
	if all {
		memberships = spread(c, memberships)
	}
	return spread(c, predictions), memberships, nil
}

// logPredictive returns the log of each row's mean density under the mixtures.
func (p *Posterior) logPredictive(rows rowSet, mixtures []mixture, fresh *freshComponents) []float64 {
	all := make([]float64, rows.n)
	p.eachBlock(rows, rows.blockSize(), fresh, func(b *block) {
		logDensity, _ := b.logPredictive(mixtures)
		copy(all[b.lo:], logDensity)
	})
	return all
}

// logPredictive does that for a block, and also returns the share of each density that comes from the leftover.
func (b *block) logPredictive(mixtures []mixture) (logDensity, leftover []float64) {
	sum := newLogSum(b.n)
	logDensity, leftover = make([]float64, b.n), make([]float64, b.n)
	for s := range mixtures {
		m := &mixtures[s]
		b.load(m)
		vec.Softmax(b.terms, m.k+1, b.top)
		b.sum(b.total, m)
		sum.add(b.top, b.total)
		own := b.terms.Col(m.k)
		vec.Mul(own, own, sum.factor)
		if vec.Mul(leftover, leftover, sum.shrink); !b.mixed {
			vec.Axpy(leftover, m.weights(b.groups[0])[m.k], own)
			continue
		}
		for i, group := range b.groups {
			leftover[i] += m.weights(group)[m.k] * own[i]
		}
	}
	for i, total := range sum.sum {
		leftover[i] = min(1, leftover[i]/max(total, minWeight))
	}
	sum.logMean(logDensity, len(mixtures))
	vec.Axpy(logDensity, 1, b.offset)
	return logDensity, leftover
}

// classify shares out what PNew leaves. A new row is evidence about the draws too,
// so each draw counts in proportion to the density that its atoms give the row.
func (t *Partition) classify(out []Prediction, b *block, matches []match, each func(i int, memberships []float64)) {
	shares, sum := vec.NewMatrix(b.n, len(t.Clusters)), newLogSum(b.n)
	for s := range matches {
		m := &matches[s]
		b.odds(m.mixture)
		sum.add(b.top, b.total)
		for k := range t.Clusters {
			vec.Mul(shares.Col(k), shares.Col(k), sum.shrink)
		}
		t.credit(shares, b, m, sum.factor)
	}
	row := make([]float64, len(t.Clusters))
	for i := range out {
		shares.Row(row, i)
		best := slices.Index(row, slices.Max(row))
		out[i].Cluster = best + 1
		if sum.sum[i] > 0 {
			// A fleeting component that the partition leaves out is as good as new.
			known := 1 - out[i].PNew
			out[i].PNew += known * max(0, 1-vec.Sum(row)/sum.sum[i])
			for k, share := range row {
				row[k] = known * min(1, share/sum.sum[i])
			}
			out[i].Probability = row[best]
			each(i, row)
		}
	}
}
