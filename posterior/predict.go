package posterior

import (
	"math"
	"slices"
	"sort"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	tailBudget                 = 1e9
	minTailDraws, maxTailDraws = 200, 1000
	minTailSample              = 1000
	maxTailSample              = 20_000
)

// A Prediction describes one new row.
type Prediction struct {
	LogDensity  float64 // for a rounded row, of its interval's probability over its size
	Cluster     int     // the most probable cluster of the partition
	Probability float64 // of that cluster
	PNew        float64 // that it belongs to none of the partition's clusters
	PTail       float64 // the predictive mass of lower density, for compositions that of the log ratios: small means atypical
}

// Predict scores new rows, as Result.ReadRows returns them.
func (t *Partition) Predict(newRows *Observations) ([]Prediction, error) {
	p, rows := t.p, opaque.Get(newRows)
	if rows == nil || !rows.SameMeasure(&p.obs.Space) || len(rows.Columns) != len(p.obs.Columns) {
		return nil, input.Errorf("the new rows must be %s in the columns %q and in the fit's unit", p.obs.Kind, p.obs.Columns)
	}
	groups := p.groupsOf(rows)
	c := p.distinct(rows, func(i int) int { return groups[i] })
	fresh := p.freshComponents(c.cost)
	mixtures, matches := p.densityDraws(c.rowSet, c.cost, 1), thin(t.matches, p.afford(membershipBudget, c.cost))
	predictions := make([]Prediction, c.n)
	p.eachBlock(c.rowSet, c.blockSize(), fresh, func(b *block) {
		out := predictions[b.lo : b.lo+b.n]
		logDensity := b.logPredictive(mixtures)
		for i := range out {
			leftover := 0.0
			for s := range mixtures {
				leftover += mixtures[s].weights(b.groups[i])[mixtures[s].k] / float64(len(mixtures))
			}
			out[i].LogDensity = logDensity[i]
			if fresh != nil {
				out[i].PNew = min(1, leftover*math.Exp(b.fresh[i]+b.offset[i]-logDensity[i]))
			}
		}
		t.classify(out, b, matches)
	})
	p.addTails(predictions, c)
	return spread(c, predictions), nil
}

// logPredictive returns the log of each row's mean density under the mixtures.
func (b *block) logPredictive(mixtures []mixture) []float64 {
	sum := newLogSum(b.n)
	for s := range mixtures {
		m := &mixtures[s]
		b.load(m)
		vec.Softmax(b.terms, m.k+1, b.top)
		b.sum(b.total, m)
		sum.add(b.top, b.total)
	}
	logDensity := make([]float64, b.n)
	sum.logMean(logDensity, len(mixtures))
	vec.Axpy(logDensity, 1, b.offset)
	return logDensity
}

// classify shares out what PNew leaves. A new row is evidence about the draws too,
// so each draw counts in proportion to the density that its atoms give the row.
func (t *Partition) classify(out []Prediction, b *block, matches []match) {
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
			out[i].Probability = known * min(1, row[best]/sum.sum[i])
			out[i].PNew += known * max(0, 1-vec.Sum(row)/sum.sum[i])
		}
	}
}

// addTails ranks each row's density among those of points simulated from its group's
// predictive. A few draws are enough, as long as rows and points are scored under the same ones. But no point
// may be scored under the draw that made it: with many columns, that draw would favour it over any real row.
func (p *Posterior) addTails(predictions []Prediction, c *cells) {
	byGroup := make([][]int32, len(p.groupSizes)-NewGroup)
	groups := 0
	for cell := range c.n {
		j := c.group(cell) - NewGroup
		if byGroup[j] == nil {
			groups++
		}
		byGroup[j] = append(byGroup[j], int32(cell))
	}
	pointCost := nodeCost(p.kernel) + 3
	draws := clamp(p.afford(tailBudget, float64(groups*maxTailSample)*pointCost), minTailDraws, maxTailDraws)
	mixtures := p.mixtures(min(draws, p.afford(tailBudget, c.cost)))
	n := int(tailBudget / (float64(max(groups, 1)*len(mixtures)) * (p.components + 1) * pointCost))
	n = clamp(n, minTailSample, maxTailSample)
	fresh := p.freshComponents(c.cost + float64(groups*n)*pointCost)
	// Alternate draws make the points and score them, and then change places.
	var halves [2][]mixture
	for s, m := range mixtures {
		halves[s%2] = append(halves[s%2], m)
	}
	if halves[1] == nil {
		halves[1] = halves[0]
	}
	for half, judges := range halves {
		own := p.typicality(p.middles(c.rowSet), judges, fresh)
		for j, cells := range byGroup {
			if cells == nil {
				continue
			}
			points := p.samplePoints(halves[1-half], j+NewGroup, n, rng.New(fixedSeed, streamTail, uint64(j), uint64(half)))
			rows := pointSet(points, slices.Repeat([]int{j + NewGroup}, n))
			rows.recorded = true
			simulated := p.typicality(rows, judges, fresh)
			slices.Sort(simulated)
			for _, cell := range cells {
				// The row counts as one of the sample, so that the answer is never 0.
				predictions[cell].PTail += float64(sort.SearchFloat64s(simulated, own[cell])+1) / float64(n+1) / 2
			}
		}
	}
}

// typicality returns the log of each row's mean density under the mixtures, for compositions that of the log ratios.
func (p *Posterior) typicality(rows rowSet, mixtures []mixture, fresh *freshComponents) []float64 {
	all := make([]float64, rows.n)
	p.eachBlock(rows, rows.blockSize(), fresh, func(b *block) { copy(all[b.lo:], b.logPredictive(mixtures)) })
	value, step := make([]float64, len(p.obs.Columns)), make([]float64, len(p.obs.Columns))
	for i := range all {
		rows.at(value, step, i)
		all[i] += p.logRatioFactor(value)
	}
	return all
}

// middles returns compositions as the exact points in the middle of their boxes, and other rows as they are.
func (p *Posterior) middles(rows rowSet) rowSet {
	if p.obs.Kind != space.Parts {
		return rows
	}
	return rowSet{n: rows.n, group: rows.group, at: func(value, step []float64, i int) {
		rows.at(value, step, i)
		p.middle(value, step)
		clear(step)
	}}
}
