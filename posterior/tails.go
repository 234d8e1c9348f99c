package posterior

import (
	"fmt"
	"slices"
	"sort"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	tailBudget                   = 1e9
	minTailDraws, maxTailDraws   = 200, 1000
	minTailSample, maxTailSample = 1000, 20_000
	// Where even that would cost tailOverrun times the budget, the draws give way as far as this.
	tailOverrun, fewestTailDraws = 2, 24
)

// peers are rows that are ranked among the same points: those of one group, with the same covariates and the same cells missing.
type peers struct {
	group      int
	covariates []float64
	// blanks has the step of each missing cell, and 0 for the others.
	blanks []float64
	rows   []int32
}

func (p *Posterior) findPeers(rows rowSet) (all []*peers) {
	index := map[string]*peers{}
	value, blanks, covariates := make([]float64, len(p.obs.Columns)), make([]float64, len(p.obs.Columns)), make([]float64, len(p.Covariates()))
	var last *peers
	for i := range rows.n {
		if rows.at(value, blanks, i); len(covariates) > 0 {
			rows.covariates(covariates, i)
		}
		for c, step := range blanks {
			if step != space.Missing {
				blanks[c] = 0
			}
		}
		if last == nil || last.group != rows.group(i) || !slices.Equal(last.blanks, blanks) || !slices.Equal(last.covariates, covariates) {
			key := fmt.Sprint(rows.group(i), blanks, covariates)
			if index[key] == nil {
				index[key] = &peers{group: rows.group(i), covariates: slices.Clone(covariates), blanks: slices.Clone(blanks)}
				all = append(all, index[key])
			}
			last = index[key]
		}
		last.rows = append(last.rows, int32(i))
	}
	return all
}

// addTails ranks each row's density among those of points simulated from its peers'
// predictive. A few draws are enough, as long as rows and points are scored under the same ones. But no point
// may be scored under the draw that made it: with many columns, that draw would favour it over any real row.
func (p *Posterior) addTails(predictions []Prediction, c *cells) {
	rows, overall := p.standIns(c.rowSet), p.overall
	all, pointCost := p.findPeers(rows), nodeCost(overall.kernel)+3
	if slices.ContainsFunc(all, func(s *peers) bool { return slices.Contains(s.blanks, space.Missing) }) {
		pointCost = max(pointCost, c.cost/float64(c.n))
	}
	drawCost := float64(len(all)) * (p.components + 1) * pointCost // for each point
	draws := clamp(p.afford(tailBudget, float64(len(all)*maxTailSample)*pointCost), minTailDraws, maxTailDraws)
	draws = min(draws, p.afford(tailBudget, c.cost), max(int(tailOverrun*tailBudget/(drawCost*minTailSample)), fewestTailDraws))
	mixtures := overall.mixtures(draws)
	n := clamp(int(tailBudget/(drawCost*float64(len(mixtures)))), minTailSample, maxTailSample)
	fresh := overall.freshComponents(c.cost + float64(len(all)*n)*pointCost)

	parallel.For(p.threads, len(all), func(i int) {
		s, view, mixtures, fresh := all[i], overall, mixtures, fresh
		if len(s.covariates) > 0 {
			view = p.given(s.covariates)
			mixtures, fresh = view.mixtures(draws), nil
		}
		// Alternate draws make the points and score them, and then change places.
		var halves [2][]mixture
		for d, m := range mixtures {
			halves[d%2] = append(halves[d%2], m)
		}
		if halves[1] == nil {
			halves[1] = halves[0]
		}
		for half, judges := range halves {
			points := view.samplePoints(halves[1-half], s.group, n, rng.New(fixedSeed, streamTail, uint64(s.group-NewGroup), uint64(half)))
			simulated := view.typicality(s.blanked(points), judges, fresh)
			slices.Sort(simulated)
			for row, own := range view.typicality(rows.pick(s.rows), judges, fresh) {
				// The row counts as one of the sample, so that the answer is never 0.
				predictions[s.rows[row]].PTail += float64(sort.SearchFloat64s(simulated, own)+1) / float64(n+1) / 2
			}
		}
	})
}

// blanked returns points as rows that lack the cells which the peers do.
func (s *peers) blanked(points [][]float64) rowSet {
	return rowSet{n: len(points), recorded: true, group: func(int) int { return s.group }, at: func(value, step []float64, i int) {
		copy(value, points[i])
		copy(step, s.blanks)
	}}
}

// typicality returns the log of each row's mean density under the mixtures, for compositions that of the log ratios.
func (p *Posterior) typicality(rows rowSet, mixtures []mixture, fresh *freshComponents) []float64 {
	all := p.logPredictive(rows, mixtures, fresh)
	value, step := make([]float64, len(p.obs.Columns)), make([]float64, len(p.obs.Columns))
	for i := range all {
		rows.at(value, step, i)
		known := value[:0]
		for c, x := range value {
			if step[c] != space.Missing {
				known = append(known, x)
			}
		}
		all[i] += p.logRatioFactor(known)
	}
	return all
}

// standIns returns what is ranked in place of each row, where a probability could not be set beside the points' densities. A censored
// cell has its imputed value, and a composition is the exact point in the middle of its box. Missing cells stay so.
func (p *Posterior) standIns(rows rowSet) rowSet {
	censored := func(step float64) bool { return space.IsGap(step) && step != space.Missing }
	listed := p.having(rows, func(_ int, _, step float64) bool { return censored(step) })
	values := vec.NewTable[float64](len(listed), len(p.obs.Columns))
	for i, estimates := range p.impute(rows, listed, DefaultLevel) {
		for c, e := range estimates {
			values[i][c] = e.Mean
		}
	}
	if rows = rows.filled(listed, values, censored); p.obs.Kind != space.Parts {
		return rows
	}
	at := rows.at
	rows.at = func(value, step []float64, i int) {
		at(value, step, i)
		p.middle(value, step)
		for c := range step {
			step[c] = min(step[c], 0)
		}
	}
	return rows
}
