package posterior

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// checkDiffering refuses to compare groups that the fit does not tell apart.
func (p *Posterior) checkDiffering(groups ...int) error {
	switch {
	case len(p.obs.Groups) < 2:
		return input.Errorf("the fit does not have two groups to compare: fit the data with Options.Group")
	case !p.hierarchical():
		return input.Errorf(`the fit's model gives every group the same distribution: to compare the groups, fit them with Options.Mixing = "hdp"`)
	}
	seen := make([]bool, len(p.obs.Groups))
	for _, j := range groups {
		if j < 0 || j >= len(seen) {
			return input.Errorf("there is no group %d to compare: use 0 to %d", j, len(seen)-1)
		}
		if seen[j] {
			return input.Errorf("the group %q is given twice: compare different groups", p.obs.Groups[j])
		}
		seen[j] = true
	}
	return nil
}

// Contrast returns each quantity of group a less that of group b, draw by draw. Both must be among the groups
// that were estimated. Directions differ by at most half a turn either way. Lesser modes and leaf types are left out.
func (e *Estimates) Contrast(a, b int) (*Estimates, error) {
	p := e.p
	if err := p.checkDiffering(a, b); err != nil {
		return nil, err
	}
	others := map[[2]string]int{}
	for i, q := range e.Quantities {
		if q.Group == b {
			others[[2]string{q.Column, q.Name}] = i
		}
	}
	contrast := &Estimates{p: p, level: e.level}
	var pairs [][2]int
	for i, q := range e.Quantities {
		other, shared := others[[2]string{q.Column, q.Name}]
		if q.Group == a && shared && q.form != event && !q.lesser {
			pairs, contrast.Quantities = append(pairs, [2]int{i, other}), append(contrast.Quantities, e.less(&e.Quantities[i], &e.Quantities[other]))
		}
	}
	if pairs == nil {
		return nil, input.Errorf("the groups %q and %q were not both estimated: list them in Question.Groups", p.obs.Groups[a], p.obs.Groups[b])
	}
	contrast.evaluate = func(values [][]float64, draws []int) {
		own := vec.NewTable[float64](len(draws), len(e.Quantities))
		e.evaluate(own, draws)
		for s := range draws {
			for i, pair := range pairs {
				values[s][i] = p.signed(own[s][pair[0]]-own[s][pair[1]], contrast.Quantities[i].form)
			}
		}
	}
	return contrast, nil
}

// Since returns the change in each quantity from the answer to the same question at other covariates, draw by draw.
// Both come from [Posterior.Given] on one fit. Modes and leaf types are left out.
func (e *Estimates) Since(before *Estimates) []Quantity {
	var changes []Quantity
	for i, q := range e.Quantities {
		j := slices.IndexFunc(before.Quantities, func(b Quantity) bool { return b.Group == q.Group && b.Column == q.Column && b.Name == q.Name })
		if j >= 0 && q.form != event && !q.lesser && q.Name != ModeName(0) {
			changes = append(changes, e.less(&e.Quantities[i], &before.Quantities[j]))
		}
	}
	return changes
}

// less returns one quantity less another, in the draws that have both.
func (e *Estimates) less(a, b *Quantity) Quantity {
	p, q := e.p, Quantity{Group: a.Group, Column: a.Column, Name: a.Name, form: a.form}
	for s, draw := range a.draws {
		if gap := p.signed(a.values[s]-b.in(draw), a.form); !math.IsNaN(gap) {
			q.draws, q.values = append(q.draws, draw), append(q.values, gap)
		}
	}
	gap := p.summarise(q.values, q.form, e.level)
	q.Estimate, q.PPositive = Estimate{p.signed(gap.Mean, q.form), p.signed(gap.Lower, q.form), p.signed(gap.Upper, q.form)}, positiveShare(q.values)
	return q
}

// signed takes a difference of directions the shorter way round.
func (p *Posterior) signed(gap float64, form form) float64 {
	if form == direction {
		return math.Remainder(gap, p.period())
	}
	return gap
}

// positiveShare returns the share of draws above 0. A draw in which the groups are the same counts as half.
func positiveShare(gaps []float64) float64 {
	sum := 0.0
	for _, gap := range gaps {
		sum += float64(1+cmp.Compare(gap, 0)) / 2
	}
	return sum / float64(len(gaps))
}

// A WeightContrast is a cluster's weight in one group less that in another.
type WeightContrast struct {
	Estimate
	PPositive float64 // the probability that it is above 0
}

// Contrast returns the weight of each cluster in group a less that in group b.
func (t *Partition) Contrast(a, b int, level float64) ([]WeightContrast, error) {
	if err := cmp.Or(t.p.checkDiffering(a, b), checkLevel(level)); err != nil {
		return nil, err
	}
	gaps, _ := t.weightDraws(a)
	others, _ := t.weightDraws(b)
	contrasts := make([]WeightContrast, len(t.Clusters))
	for k := range contrasts {
		vec.Axpy(gaps[k], -1, others[k])
		contrasts[k] = WeightContrast{estimate(gaps[k], level), positiveShare(gaps[k])}
	}
	return contrasts, nil
}
