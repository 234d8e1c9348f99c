package space

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
)

// maxTotal is the largest number of observations, counts included.
const maxTotal int64 = 1e12

// Observe checks a table that was read with spec.Request, and returns its rows as
// observations. It does not change the table. Every error is a *input.Error.
func Observe(t *table.Table, spec Spec) (*Observations, error) {
	n := len(t.NumberNames) - len(given(spec.Count))
	spec.Columns, spec.Given = slices.Clone(t.NumberNames[:n-t.Given]), t.NumberNames[n-t.Given:n]
	if err := cmp.Or(spec.check(false), checkRoles(t)); err != nil {
		return nil, err
	}
	o := fromTable(t, Space{Kind: spec.Kind, Columns: spec.Columns, Unit: spec.Unit, Geometry: spec.geometry()})
	o.setTurn(spec.Turn)
	o.Resolution = spec.Resolution
	o.takeTexts(t, spec)
	if spec.Count != "" {
		if err := o.takeCounts(t.NumberNames[n], t.Numbers[n], t.Kept); err != nil {
			return nil, err
		}
	}
	return o.pass(
		o.checkRows, o.checkMeasured,
		func() error { return o.takeUnits(t.Notations, o.Columns) },
		func() error { return o.checkCodes(t.Kept) }, // before a code can pass for a sign of the unit
		func() error { return o.inferUnit(t.Notations) },
		o.checkSixtieths,
		func() error { return o.settleLimits(o) },
		o.checkSupport, o.checkTotals, surely(o.findWhole), surely(o.takeRemainders), o.dropRowsWithoutRatios, o.checkRows, o.checkMeasured,
		func() error { return o.findRounding(t.Notations) },
		o.applyRounding, o.checkSpread,
		surely(func() {
			if !spec.WithoutHeaps {
				o.findHeaps()
			}
		}),
		surely(o.partLimitsFromCells),
		func() error { return o.standardise(spec.WithoutStrays) },
		func() error { return o.takeCovariates(t) },
		o.checkDependence,
		surely(func() { o.fillMissing(o) }),
	)
}

// surely makes a stage of a step that cannot fail.
func surely(step func()) func() error {
	return func() error {
		step()
		return nil
	}
}

// pass takes o through stages, up to the first that fails.
func (o *Observations) pass(stages ...func() error) (*Observations, error) {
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
	in, columns := o.Space, len(t.Numbers)-t.Given
	if columns == 0 && t.Given > 0 {
		in.Columns = nil
	}
	if columns != len(in.Columns) || t.Given != len(o.Covariates()) {
		return nil, input.Errorf("%s: the columns are not the fit's, which are %s", t.Name, strings.Join(o.Columns, ", "))
	}
	fresh := fromTable(t, in)
	fresh.Groups, fresh.GroupColumn, fresh.Unseen = o.Groups, o.GroupColumn, map[int]string{}
	if len(t.Texts) > 0 && t.TextNames[0] != "" {
		fresh.matchGroups(t.Texts[0])
	}
	if len(t.Tags) > 0 {
		fresh.IDColumn, fresh.IDs = o.IDColumn, slices.Clone(t.Tags[0].Text)
	}
	if fresh.Len() == 0 {
		return nil, fresh.errNoRows()
	}
	if err := cmp.Or(fresh.takeUnits(t.Notations, t.NumberNames[:columns]), fresh.takeNewCovariates(o, t)); err != nil || columns == 0 {
		return fresh, err
	}
	if rows.Exact {
		fresh.Resolution = Resolution{Fixed: true}
		return fresh.pass(fresh.checkSupport, surely(fresh.reduce))
	}
	fresh.Resolution = o.Resolution
	for _, r := range o.Rounding {
		r.Steps = slices.Clone(r.Steps)
		fresh.Rounding = append(fresh.Rounding, r)
	}
	return fresh.pass(
		func() error { return fresh.checkNewCodes(o, t.Kept) },
		func() error { return fresh.settleLimits(o) },
		fresh.checkSupport, surely(fresh.takeRemainders), fresh.dropRowsWithoutRatios, fresh.applyRounding,
		surely(fresh.censorCeilings), surely(func() { fresh.fillMissing(o) }),
	)
}

func fromTable(t *table.Table, s Space) *Observations {
	o := &Observations{
		Space: s, Row: slices.Clone(t.Row), Source: t.Name,
		Skipped: t.Skipped, Missing: t.Missing, Warnings: t.Warnings, Notes: slices.Clone(t.Notes),
	}
	for c, column := range t.Numbers[:len(s.Columns)] {
		o.Values = append(o.Values, slices.Clone(column))
		o.markGaps(c, t.Bounds[c])
	}
	if n := len(s.Columns); t.Given > 0 {
		o.Given = &Covariates{Space: Space{Kind: Values, Geometry: Euclidean, Columns: slices.Clone(t.NumberNames[n:][:t.Given])}}
		for _, column := range t.Numbers[n:][:t.Given] {
			o.Given.Values = append(o.Given.Values, slices.Clone(column))
		}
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
func (o *Observations) takeCounts(name string, counts, kept []float64) error {
	if i := countCode(counts, kept); i >= 0 {
		code := writeNumber(counts[i])
		return input.Errorf("%s: row %d, column %q: the count %s looks like a code for a missing value. "+
			"To leave such rows out, set Format.NA = %#[5]v; if it is real, set Format.Keep = %#[5]v", o.Source, o.Row[i], name, code, []string{code})
	}
	o.CountColumn, o.Count = name, make([]int64, len(counts))
	total, occurs := 0.0, make([]bool, len(counts))
	for i, n := range counts {
		if n < 0 || n != math.Trunc(n) {
			return input.Errorf("%s: row %d, column %q: the count %v is not a whole number of 0 or more; Options.Count says how often a row occurred, and cannot weight it",
				o.Source, o.Row[i], name, n)
		}
		if total += n; total > float64(maxTotal) {
			return input.Errorf("%s: row %d, column %q: the count %v takes the total past the limit of %d; check that this column holds counts",
				o.Source, o.Row[i], name, n, maxTotal)
		}
		o.Count[i], occurs[i] = int64(n), n > 0
	}
	o.keep(occurs)
	o.ZeroCounts = len(counts) - o.Len()
	return nil
}

// keep leaves out the rows that do not stay.
func (o *Observations) keep(stays []bool) {
	filter := func(columns [][]float64) {
		for c := range columns {
			columns[c] = table.Filter(columns[c], stays)
		}
	}
	filter(o.Values)
	filter(o.Steps)
	o.Row, o.Count, o.IDs = table.Filter(o.Row, stays), table.Filter(o.Count, stays), table.Filter(o.IDs, stays)
	o.Group, o.Labels = table.Filter(o.Group, stays), table.Filter(o.Labels, stays)
	if o.Given != nil {
		filter(o.Given.Values)
	}
	if o.Unseen == nil { // otherwise the groups are a fit's
		o.Groups, o.LabelNames = table.DropUnused(o.Groups, o.Group), table.DropUnused(o.LabelNames, o.Labels)
		return
	}
	unseen, kept := map[int]string{}, 0
	for i := range stays {
		if name, ok := o.Unseen[i]; ok && stays[i] {
			unseen[kept] = name
		}
		if stays[i] {
			kept++
		}
	}
	o.Unseen = unseen
}

// matchGroups numbers the labels of new rows as the fit does.
func (o *Observations) matchGroups(labels table.Factor) {
	known := make(map[string]int32, len(o.Groups))
	for g, name := range o.Groups {
		known[name] = int32(g)
	}
	o.Group = make([]int32, o.Len())
	for i, code := range labels.Codes {
		g, seen := known[labels.Levels[code]]
		if !seen {
			g, o.Unseen[i] = -1, labels.Levels[code]
		}
		o.Group[i] = g
	}
}
