package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// trendQuantiles are those of a covariate at which the columns are described.
var trendQuantiles = []float64{0.05, 0.25, 0.5, 0.75, 0.95}

// CovariateQuantiles returns values that one covariate has in the fit, without repeats.
func (fit *Fit) CovariateQuantiles(covariate int, probabilities ...float64) (values []float64) {
	sorted := slices.Sorted(slices.Values(fit.Model.Obs.Given.Values[covariate]))
	for _, p := range probabilities {
		values = append(values, sorted[int(math.Round(p*float64(len(sorted)-1)))])
	}
	return slices.Compact(values)
}

// CovariateRanges says what values they have in the fit.
func (fit *Fit) CovariateRanges() string {
	var ranges []string
	for c, name := range fit.Model.Obs.Covariates() {
		column := fit.Model.Obs.Given.Values[c]
		ranges = append(ranges, fmt.Sprintf("%s from %.6g to %.6g", name, slices.Min(column), slices.Max(column)))
	}
	return words.List(ranges, listed)
}

// Along returns a function that gives the posterior where one covariate has a value, and any others are at their medians.
func (fit *Fit) Along(covariate int) func(value float64) (*posterior.Posterior, error) {
	medians := make([]float64, len(fit.Model.Obs.Covariates()))
	for c := range medians {
		medians[c] = fit.CovariateQuantiles(c, 0.5)[0]
	}
	return func(value float64) (*posterior.Posterior, error) {
		covariates := slices.Clone(medians)
		covariates[covariate] = value
		return fit.Posterior().Given(covariates...)
	}
}

// A trend holds the means and spreads of the columns at some rising values of one covariate.
type trend struct {
	covariate int
	values    []float64
	estimates []*posterior.Estimates
	// changes holds each quantity's change between each two of those values.
	changes []change
}

// A change is that of one quantity, from one of a trend's values to a higher one.
type change struct {
	posterior.Quantity
	from, to int
	// errors is its size in standard errors.
	errors float64
}

func (fit *Fit) newTrend(covariate int) (*trend, error) {
	t, along := &trend{covariate: covariate, values: fit.CovariateQuantiles(covariate, trendQuantiles...)}, fit.Along(covariate)
	if len(t.values) == 1 {
		t.values = fit.CovariateQuantiles(covariate, 0, 1)
	}
	for to, value := range t.values {
		given, err := along(value)
		if err != nil {
			return nil, err
		}
		e, err := given.Estimate(posterior.Question{Groups: []int{posterior.Pooled}, MomentsOnly: true}, posterior.DefaultLevel)
		if err != nil {
			return nil, err
		}
		for from, before := range t.estimates {
			for _, q := range e.Since(before) {
				if errors := q.Mean / (q.Upper - q.Lower) * intervalErrors; !math.IsNaN(errors) {
					t.changes = append(t.changes, change{q, from, to, errors})
				}
			}
		}
		t.estimates = append(t.estimates, e)
	}
	return t, nil
}

// at returns a quantity of a column at the i-th value.
func (t *trend) at(i int, column, name string) posterior.Estimate {
	all := t.estimates[i].Quantities
	return all[slices.IndexFunc(all, func(q posterior.Quantity) bool { return q.Column == column && q.Name == name })].Estimate
}

// extremes returns the surest fall and the surest rise in a quantity of a column, in standard errors.
func (t *trend) extremes(column, name string) (fall, rise float64) {
	for _, c := range t.changes {
		if c.Column == column && c.Name == name {
			fall, rise = max(fall, -c.errors), max(rise, c.errors)
		}
	}
	return fall, rise
}

// addTrends says how the columns change with each covariate.
func (f *Findings) addTrends() error {
	names := f.obs.Covariates()
	if names == nil {
		return nil
	}
	given := words.List(names, listed)
	s := document.Section{Topic: document.Covariates, Title: "How the data change with " + given, Names: 1}
	var trends []*trend
	var changing []string
	for covariate := range min(len(names), f.room.columns) {
		t, err := f.fit.newTrend(covariate)
		if err != nil {
			return err
		}
		sentences := f.describeTrend(t)
		if trends, s.Details = append(trends, t), append(s.Details, sentences...); sentences != nil {
			changing = append(changing, names[covariate])
		}
	}
	if s.Claim = "The distribution changes with " + words.List(changing, listed) + "."; changing == nil {
		s.Claim, s.Details = "No mean or spread changes clearly with "+given+".", []string{"That does not show that none does."}
	}
	s.Table = f.trendTable(trends)
	key := "Each estimate has its 95% interval."
	if len(names) > 1 {
		key += " As one covariate changes, the others are held at their medians."
	}
	if more := len(names) - len(trends); more > 0 {
		key += " This leaves out " + words.Count(more, "more covariate") + "."
	}
	s.Notes = []string{key + " `stickbreak estimate --at` answers at any values, and `stickbreak compare` against a fit without " + given + " tells whether prediction gains.",
		"Any density, peaks and groups below are over all the rows, whatever their " + given + ". The clusters are shapes in all the columns together."}
	f.add(s)
	return nil
}

// clearestColumns returns the columns, with first those whose means change most surely along any of the trends.
func (f *Findings) clearestColumns(trends ...*trend) []int {
	order, sureness := make([]int, len(f.obs.Columns)), make([]float64, len(f.obs.Columns))
	for c, column := range f.obs.Columns {
		for _, t := range trends {
			fall, rise := t.extremes(column, posterior.Mean)
			order[c], sureness[c] = c, max(sureness[c], fall, rise)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sureness[b], sureness[a]) })
	return order
}

// describeTrend gives a sentence to each of the few clearest changes, of those that are more than chance would give.
func (f *Findings) describeTrend(t *trend) (sentences []string) {
	const most = 3
	pairs := len(t.values) * (len(t.values) - 1) / 2
	enough := -distuv.UnitNormal.Quantile(falseAlarms / float64(pairs*len(f.obs.Columns)*len(f.obs.Covariates())))
	covariate := f.obs.Covariates()[t.covariate]
	for _, name := range []string{posterior.Mean, posterior.SD} {
		for _, c := range f.clearestColumns(t) {
			column := f.obs.Columns[c]
			fall, rise := t.extremes(column, name)
			low, high := 0, 0
			for i := range t.values {
				if mean := t.at(i, column, name).Mean; mean < t.at(low, column, name).Mean {
					low = i
				} else if mean > t.at(high, column, name).Mean {
					high = i
				}
			}
			place := func(i int) string {
				return fmt.Sprintf("%s at %.4g", f.withUnit(f.estimateCell(t.at(i, column, name), c).Text, c), t.values[i])
			}
			subject := "The " + f.fit.QuantityName(name) + " of " + column
			switch {
			case fall > enough && rise > enough:
				sentences = append(sentences, fmt.Sprintf("%s both rises and falls with %s, between %s and %s.", subject, covariate, place(min(low, high)), place(max(low, high))))
			case max(fall, rise) > enough && high < low:
				sentences = append(sentences, fmt.Sprintf("%s falls with %s, from %s to %s.", subject, covariate, place(high), place(low)))
			case max(fall, rise) > enough:
				sentences = append(sentences, fmt.Sprintf("%s rises with %s, from %s to %s.", subject, covariate, place(low), place(high)))
			}
		}
	}
	return first(sentences, most)
}

// trendTable has the means of the clearest columns, and the spread too of a lone one.
func (f *Findings) trendTable(trends []*trend) [][]document.Cell {
	columns, names := slices.Sorted(slices.Values(first(f.clearestColumns(trends...), f.room.means))), []string{posterior.Mean}
	if len(f.obs.Columns) == 1 {
		names = append(names, posterior.SD)
	}
	table := [][]document.Cell{document.Cells("covariate", "at")}
	for _, c := range columns {
		for _, name := range names {
			table[0] = append(table[0], document.Cell{Text: f.obs.Columns[c], Detail: f.fit.QuantityName(name)})
		}
	}
	for _, t := range trends {
		for i, value := range t.values {
			row := []document.Cell{{Text: f.obs.Covariates()[t.covariate]}, numberCell(fmt.Sprintf("%.4g", value), value)}
			for _, c := range columns {
				for _, name := range names {
					row = append(row, f.estimateCell(t.at(i, f.obs.Columns[c], name), c))
				}
			}
			table = append(table, row)
		}
	}
	return table
}
