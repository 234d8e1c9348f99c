package space

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/table"
)

// maxTotal is the largest number of observations, counts included.
const maxTotal int64 = 1e12

// Observe checks a table that was read with spec.Request, and returns its rows as
// observations. It does not change the table. Every error is a *table.Error.
func Observe(t *table.Table, spec Spec) (*Observations, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	if err := checkRoles(t); err != nil {
		return nil, err
	}
	n := len(spec.Columns)
	o := fromTable(t, Space{
		Kind: spec.Kind, Columns: slices.Clone(t.NumberNames[:n]), Unit: spec.Unit, Geometry: spec.geometry(),
	})
	o.Resolution = spec.Resolution
	o.takeTexts(t, spec)
	if spec.Count != "" {
		if err := o.takeCounts(t.NumberNames[n], t.Numbers[n]); err != nil {
			return nil, err
		}
	}
	stages := []func() error{
		o.checkRows, o.inferUnit, o.checkSupport, o.findRounding, o.applyRounding, o.checkSpread,
		func() error { return o.standardise(spec.WithoutStrays) }, o.checkDependence,
	}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// ObserveNew returns the rows of a table that was read with RequestNew, in the space
// and unit of o. One row is enough, and the rows need not vary.
func (o *Observations) ObserveNew(t *table.Table, rows NewRows) (*Observations, error) {
	fresh := fromTable(t, o.Space)
	fresh.Groups, fresh.GroupColumn = o.Groups, o.GroupColumn
	if len(t.Texts) > 0 && t.TextNames[0] != "" {
		fresh.matchGroups(t.Texts[0])
	}
	if fresh.Len() == 0 {
		return nil, fresh.errNoRows()
	}
	if err := fresh.checkSupport(); err != nil {
		return nil, err
	}
	fresh.Resolution = Resolution{Fixed: true}
	if rows.Exact {
		fresh.reduce()
		return fresh, nil
	}
	fresh.Resolution = o.Resolution
	for _, r := range o.Rounding {
		r.Steps = slices.Clone(r.Steps)
		fresh.Rounding = append(fresh.Rounding, r)
	}
	if err := fresh.applyRounding(); err != nil {
		return nil, err
	}
	return fresh, nil
}

func fromTable(t *table.Table, s Space) *Observations {
	o := &Observations{
		Space: s, Row: slices.Clone(t.Row), Source: t.Name,
		Skipped: t.Skipped, Missing: t.Missing, Notes: slices.Clone(t.Notes),
	}
	for _, column := range t.Numbers[:len(s.Columns)] {
		o.Values = append(o.Values, slices.Clone(column))
	}
	return o
}

func (o *Observations) takeTexts(t *table.Table, spec Spec) {
	if spec.Group != "" {
		o.GroupColumn = t.TextNames[0]
		o.Groups, o.Group = t.Texts[0].Levels, slices.Clone(t.Texts[0].Codes)
	}
	if spec.ID != "" {
		o.IDColumn, o.IDs = t.TagNames[0], slices.Clone(t.Tags[0].Text)
	}
	if spec.Labels != "" {
		last := len(t.Tags) - 1
		o.takeLabels(t.TagNames[last], t.Tags[last])
	}
}

func (o *Observations) takeLabels(name string, tag table.Tag) {
	o.LabelColumn, o.Labels = name, make([]int32, o.Len())
	codes := map[string]int32{}
	for i, text := range tag.Text {
		code, seen := codes[text]
		switch {
		case tag.Absent[i]:
			code = -1
		case !seen:
			code = int32(len(o.LabelNames))
			codes[text], o.LabelNames = code, append(o.LabelNames, text)
		}
		o.Labels[i] = code
	}
}

// takeCounts checks the counts, and leaves out the rows that never occurred.
func (o *Observations) takeCounts(name string, counts []float64) error {
	o.CountColumn, o.Count = name, make([]int64, len(counts))
	total := 0.0
	for i, n := range counts {
		if n < 0 || n != math.Trunc(n) {
			return table.Errorf("%s: row %d, column %q: the count %v is not a whole number of 0 or more; --count says how often a row occurred, and cannot weight it",
				o.Source, o.Row[i], name, n)
		}
		if total += n; total > float64(maxTotal) {
			return table.Errorf("%s: row %d, column %q: the count %v takes the total past the limit of %d; check that this column holds counts",
				o.Source, o.Row[i], name, n, maxTotal)
		}
		o.Count[i] = int64(n)
	}
	for c := range o.Values {
		o.Values[c] = occurring(o.Values[c], counts)
	}
	o.Row, o.Count, o.IDs = occurring(o.Row, counts), occurring(o.Count, counts), occurring(o.IDs, counts)
	o.Group, o.Labels = occurring(o.Group, counts), occurring(o.Labels, counts)
	o.Groups, o.LabelNames = dropUnused(o.Groups, o.Group), dropUnused(o.LabelNames, o.Labels)
	o.ZeroCounts = len(counts) - o.Len()
	return nil
}

// occurring keeps, in place, the elements whose count is positive.
func occurring[T any](column []T, counts []float64) []T {
	kept := column[:0]
	for i, x := range column {
		if counts[i] > 0 {
			kept = append(kept, x)
		}
	}
	return kept
}

// dropUnused returns the levels that occur, in order of first appearance, and
// renumbers the codes to match. Negative codes stay.
func dropUnused(levels []string, codes []int32) []string {
	var used []string
	number := make([]int32, len(levels)) // the new code plus 1
	for i, code := range codes {
		if code < 0 {
			continue
		}
		if number[code] == 0 {
			used = append(used, levels[code])
			number[code] = int32(len(used))
		}
		codes[i] = number[code] - 1
	}
	return used
}

// matchGroups numbers the labels of new rows as the fit does.
func (o *Observations) matchGroups(labels table.Factor) {
	known := make(map[string]int32, len(o.Groups))
	for g, name := range o.Groups {
		known[name] = int32(g)
	}
	o.Group, o.Unseen = make([]int32, o.Len()), map[int]string{}
	for i, code := range labels.Codes {
		g, seen := known[labels.Levels[code]]
		if !seen {
			g, o.Unseen[i] = -1, labels.Levels[code]
		}
		o.Group[i] = g
	}
}
