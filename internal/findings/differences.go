package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	// Groups differ if knowing them predicts the rows better by clearGain nats, or if one
	// gap between means or spreads would arise by chance less often than falseAlarms, among all that were tried.
	clearGain, falseAlarms = 3, 0.02
	// intervalErrors is the width of a 95% interval in standard errors.
	intervalErrors = 3.92
)

// A gap lies between two groups in one quantity of a column.
type gap struct {
	name              string
	column, high, low int
	size, se          float64
}

// clearestGap returns the gap in a quantity that is surest to be large, in the column where it has most standard
// errors. It also reports whether any gap has more than chance would give.
func (f *Findings) clearestGap(name string) (clearest gap, sure bool) {
	period := math.Inf(1)
	if f.obs.Kind.Periodic() && name == posterior.Mean {
		period = f.obs.Period()
	}
	groups, best := f.survey.Groups, math.Inf(-1)
	enough := -distuv.UnitNormal.Quantile(falseAlarms / float64(len(groups)*(len(groups)-1)*len(f.obs.Columns)))
	values, errs := make([]float64, len(groups)), make([]float64, len(groups))
	for c, column := range f.obs.Columns {
		widest := gap{name, c, groups[0], groups[1], math.Inf(-1), 1}
		for i, group := range groups {
			e, _ := f.survey.Of(group, column, name)
			if values[i], errs[i] = e.Mean, (e.Upper-e.Lower)/intervalErrors; errs[i] < 0 {
				errs[i] += period / intervalErrors
			}
			for j, other := range groups[:i] {
				g := gap{name, c, group, other, math.Remainder(values[i]-values[j], period), math.Hypot(errs[i], errs[j])}
				if g.size < 0 {
					g.high, g.low, g.size = other, group, -g.size
				}
				if sure = sure || g.size > enough*g.se; g.size-2*g.se > widest.size-2*widest.se {
					widest = g
				}
			}
		}
		if c == 0 || widest.size/widest.se > best {
			clearest, best = widest, widest.size/widest.se
		}
	}
	return clearest, sure
}

// addDifferences says how the groups differ: in their means or, failing that, in their spreads.
func (f *Findings) addDifferences() (err error) {
	if !f.fit.ComparesGroups() {
		return nil
	}
	if f.survey, err = f.fit.Survey(); err != nil {
		return err
	}
	clearest, sure := f.clearestGap(posterior.Mean)
	if inSpread, spreadsDiffer := f.clearestGap(f.fit.Spread()); spreadsDiffer && !sure {
		clearest, sure = inSpread, true
	}
	n, gains := len(f.survey.Groups), f.fit.Posterior().GroupGains()
	differ := sure || floats.Sum(gains) > clearGain || slices.Max(gains) > clearGain+math.Log(float64(len(gains)))

	s := document.Section{Topic: document.Differences, Title: "How the groups differ", Names: 1, Claim: "The groups differ."}
	contrast, err := f.describeGap(clearest)
	if err != nil {
		return err
	}
	far, near := f.extremePairs()
	if !differ {
		s.Claim, s.Details = "These data show no clear difference between the groups.", []string{"That does not show that they are the same."}
	}
	switch s.Details = append(s.Details, contrast); {
	case !differ:
		s.Details = append(s.Details, "Chance could give a gap of that size.")
	case !sure:
		s.Details = append(s.Details, "That gap alone could be chance. The evidence is that knowing a row's group helps to predict it.")
	}
	if n == 2 {
		s.Details = append(s.Details, "The distance between their distributions is "+f.describeDistance(far)+".")
	} else {
		s.Details = append(s.Details, fmt.Sprintf("As whole distributions, %s are furthest apart, at a distance of %s, and %s are nearest, at %s.",
			f.describePair(far), f.describeDistance(far), f.describePair(near), f.describeDistance(near)))
	}
	s.Details = append(s.Details, "A distance is the share of one group's distribution that would have to move to match the other's.")
	s.Table, s.Notes = f.estimateTable(clearest)
	f.add(s)
	return nil
}

func (f *Findings) describeGap(g gap) (string, error) {
	contrasts, err := f.survey.estimates.Contrast(g.high, g.low)
	if err != nil {
		return "", err
	}
	column := f.obs.Columns[g.column]
	at := slices.IndexFunc(contrasts.Quantities, func(q posterior.Quantity) bool { return q.Column == column && q.Name == g.name })
	write := func(e posterior.Estimate) (number, interval string) {
		if g.name == posterior.ResultantLength {
			return words.Fixed(e.Mean, 2), words.Fixed(e.Lower, 2) + " to " + words.Fixed(e.Upper, 2)
		}
		cell := f.estimateCell(e, g.column)
		return f.withUnit(cell.Text, g.column), cell.Detail
	}
	in := func(group int) string {
		e, _ := f.survey.Of(group, column, g.name)
		number, _ := write(e)
		return number + " in " + f.fit.Quoted(group)
	}
	subject := f.fit.QuantityName(g.name) + " of " + column
	lead := "The " + subject
	if len(f.survey.Groups) > 2 || len(f.obs.Columns) > 1 {
		lead = "The clearest gap is in the " + subject + ", which"
	}
	difference, interval := write(contrasts.Quantities[at].Estimate)
	return fmt.Sprintf("%s is %s and %s: a difference of %s (95%% interval %s).", lead, in(g.high), in(g.low), difference, interval), nil
}

// extremePairs returns the places in the survey of the two groups that are furthest apart, and of the two nearest.
func (f *Findings) extremePairs() (far, near [2]int) {
	far, near = [2]int{0, 1}, [2]int{0, 1}
	between := f.survey.Between
	for i := range between {
		for j := i + 1; j < len(between); j++ {
			if between[i][j].Mean > between[far[0]][far[1]].Mean {
				far = [2]int{i, j}
			}
			if between[i][j].Mean < between[near[0]][near[1]].Mean {
				near = [2]int{i, j}
			}
		}
	}
	return far, near
}

func (f *Findings) describePair(pair [2]int) string {
	return f.fit.Quoted(f.survey.Groups[pair[0]]) + " and " + f.fit.Quoted(f.survey.Groups[pair[1]])
}

func (f *Findings) describeDistance(pair [2]int) string {
	e := f.survey.Between[pair[0]][pair[1]]
	return fmt.Sprintf("%.2f (%.2f to %.2f)", e.Mean, e.Lower, e.Upper)
}

// estimateTable shows the largest groups, and those on either side of the clearest gap.
func (f *Findings) estimateTable(clearest gap) (table [][]document.Cell, notes []string) {
	shown, _ := f.fit.LargestGroups(f.room.groups)
	shown = append(shown, clearest.high, clearest.low)
	header := document.Cells(f.obs.GroupColumn, "rows")
	columns, more := f.fit.DifferingColumns(f.survey, f.room.means)
	notes = append([]string{"Each " + f.fit.QuantityName(posterior.Mean) + " has its 95% interval. Like groups are listed together."}, more...)
	for _, c := range columns {
		header = append(header, document.Cell{Text: f.obs.Columns[c], Detail: f.obs.UnitOf(c)})
	}
	if len(f.obs.Columns) == 1 {
		header[2].Text = f.fit.QuantityName(posterior.Mean)
		header = append(header, document.Cells("median", "sd", "peaks")...)
	}
	table = append(table, header)
	for _, j := range f.survey.Groups {
		if !slices.Contains(shown, j) {
			continue
		}
		row := []document.Cell{{Text: f.obs.Groups[j], Group: j + 1}, countCell(f.sizes[j])}
		for _, c := range columns {
			e, _ := f.survey.Of(j, f.obs.Columns[c], posterior.Mean)
			row = append(row, f.estimateCell(e, c))
		}
		if len(f.obs.Columns) == 1 {
			row = append(row, f.shapeCells(j)...)
		}
		table = append(table, row)
	}
	if len(table)-1 < len(f.obs.Groups) {
		notes = append(notes, fmt.Sprintf("These are %s of %s: the largest, and the two with the clearest gap.", words.Int(len(table)-1), words.Count(len(f.obs.Groups), "group")))
	}
	if f.survey.Notes != nil {
		notes = append(notes, "Only the "+strconv.Itoa(comparedGroups)+" largest groups were compared.")
	}
	return table, append(notes, "`stickbreak estimate` and `stickbreak distances` give the whole tables.")
}

// shapeCells returns the median, standard deviation and peaks of a lone column in a group.
func (f *Findings) shapeCells(group int) (cells []document.Cell) {
	column := f.obs.Columns[0]
	for _, name := range []string{posterior.Median, posterior.SD} {
		e, _ := f.survey.Of(group, column, name)
		cell := f.estimateCell(e, 0)
		if !f.room.wide {
			cell.Detail = ""
		}
		cells = append(cells, cell)
	}
	var peaks []string
	exact := new(document.Exact)
	for e, ok := f.survey.Of(group, column, posterior.ModeName(0)); ok; e, ok = f.survey.Of(group, column, posterior.ModeName(len(peaks))) {
		exact.Values = append(exact.Values, document.Value{Name: posterior.ModeName(len(peaks)), Number: e.Mean})
		peaks = append(peaks, f.estimateCell(e, 0).Text)
	}
	return append(cells, document.Cell{Text: cmp.Or(strings.Join(peaks, ", "), "none"), Exact: exact})
}
