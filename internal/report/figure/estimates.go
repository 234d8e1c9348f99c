package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	estimateRow = 16
	// The most columns whose means are shown, when brief and otherwise.
	briefMeans, mostMeans = 4, 12
	// surveyedBrief is the most groups in a brief figure of estimates or distances.
	surveyedBrief = 40
)

// surveyed returns the survey, and those of its groups for which there is room, in its order.
func (f *Fit) surveyed() (survey *findings.Survey, groups []int, notes []string, err error) {
	if survey, err = f.fit.Survey(); err != nil {
		return nil, nil, nil, err
	}
	largest, notes := f.fit.LargestGroups(min(f.limit(surveyedBrief, mostGroups), len(survey.Groups)))
	return survey, slices.DeleteFunc(slices.Clone(survey.Groups), func(group int) bool { return !slices.Contains(largest, group) }), notes, nil
}

// A forest is one quantity of one column, in each of some groups.
type forest struct {
	chart.Axis
	title     string
	estimates map[int]posterior.Estimate
	// period is that of a direction. Its estimates are then unwrapped, and may lie below 0.
	period float64
}

// estimates draws each group's mean with its interval, and for a lone column its spread too.
func (f *Fit) estimates() (*chart.Figure, error) {
	survey, groups, notes, err := f.surveyed()
	if err != nil {
		return nil, err
	}
	columns := f.Columns
	if columns == nil {
		differing, more := f.fit.DifferingColumns(survey, f.limit(briefMeans, mostMeans))
		for _, c := range differing {
			columns = append(columns, f.obs.Columns[c])
		}
		notes = append(notes, more...)
	}
	var forests []forest
	for _, column := range columns {
		forests = append(forests, f.forest(survey, groups, column, posterior.Mean))
	}
	if len(f.obs.Columns) == 1 {
		forests = append(forests, f.forest(survey, groups, columns[0], f.fit.Spread()))
	}
	slices.SortStableFunc(groups, func(a, b int) int { return cmp.Compare(forests[0].estimates[b].Mean, forests[0].estimates[a].Mean) })
	figure := &chart.Figure{
		Title:   "Estimates for each " + f.obs.GroupColumn,
		Caption: "Each dot is the estimate for one group, and its line holds the true value with 95% probability. The groups are in the order of the first panel.",
		Legend:  []chart.Key{{Label: "estimate", Paint: inkPaint, Mark: dot}, intervalKey}, Notes: notes, MinWidth: 280,
	}
	if slices.ContainsFunc(forests, func(one forest) bool { return one.period > 0 && one.Lo < 0 }) {
		figure.Notes = append(figure.Notes, fmt.Sprintf("Add %.4g to a negative direction.", f.obs.Period()))
	}
	for _, one := range forests {
		figure.Panels = append(figure.Panels, chart.Panel{
			Title:  one.title,
			Height: func(float64) float64 { return estimateRow*float64(len(groups)) + 40 },
			Draw:   func(s *scene.Scene, box scene.Box) { f.drawForest(s, box, one, groups) },
		})
	}
	return figure, nil
}

func (f *Fit) forest(survey *findings.Survey, groups []int, column, name string) forest {
	one := forest{title: f.fit.QuantityName(name), estimates: map[int]posterior.Estimate{}}
	for _, group := range groups {
		one.estimates[group], _ = survey.Of(group, column, name)
	}
	if name == posterior.Mean && f.obs.Kind.Periodic() {
		one.period = f.obs.Period()
		one.unwrap(groups)
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, e := range one.estimates {
		lo, hi = min(lo, e.Lower, e.Mean), max(hi, e.Upper, e.Mean)
	}
	one.Axis = chart.Around(lo, hi, 0.05)
	if one.Label = column; name != posterior.ResultantLength && !f.obs.Kind.ScaleFree() {
		shown := f.support(slices.Index(f.obs.Columns, column))
		one.Label, one.Scale = shown.Label, shown.Scale
	}
	return one
}

// unwrap lays directions out about their own centre, which is taken as negative only near the wrap.
func (one *forest) unwrap(groups []int) {
	sum, near := space.Resultant{Period: one.period}, one.period/8
	for _, group := range groups {
		sum.Add(one.estimates[group].Mean, 1)
	}
	centre := space.Wrap(sum.Direction()+near, one.period) - near
	for group, e := range one.estimates {
		at := centre + math.Remainder(e.Mean-centre, one.period)
		one.estimates[group] = posterior.Estimate{Mean: at, Lower: at - space.Wrap(e.Mean-e.Lower, one.period), Upper: at + space.Wrap(e.Upper-e.Mean, one.period)}
	}
}

// nameWidth returns the room for groups' names beside a chart.
func (f *Fit) nameWidth(font scene.Font, groups []int, box scene.Box) (width float64) {
	for _, group := range groups {
		width = max(width, font.Width(f.obs.Groups[group]))
	}
	return min(width, 0.36*box.W)
}

func (f *Fit) drawForest(s *scene.Scene, box scene.Box, one forest, groups []int) {
	names, rows := f.nameWidth(chart.TickFont, groups, box), float64(len(groups))
	p := chart.Plane{Box: box.Inset(chart.Slack*names+8, 0, 14, 40), X: one.Axis, Y: chart.Axis{Lo: rows - 0.5, Hi: -0.5}}
	for _, tick := range p.X.Ticks(p.Box.W, true) {
		s.Line(chart.GridLine, p.At(tick.Value, p.Y.Lo), p.At(tick.Value, p.Y.Hi))
	}
	for i, group := range groups {
		e, y := one.estimates[group], float64(i)
		s.Text(chart.TickFont.From(scene.End), p.At(p.X.Lo, y).Plus(-6, 0), chart.TickFont.Fit(f.obs.Groups[group], names))
		s.Line(intervalPaint, p.At(e.Lower, y), p.At(e.Upper, y))
		s.Dots(inkPaint, 3, p.At(e.Mean, y))
		write := func(x float64) string {
			if one.period > 0 {
				x = space.Wrap(x, one.period)
			}
			return chart.Number(x, (one.Hi-one.Lo)/200)
		}
		s.Tips(p.At(p.X.At(0.5), y).Around(p.Box.W, p.Box.H/rows), scene.AlongX,
			scene.Say(p.At(e.Mean, y), f.groupTitle(group), one.Label, fmt.Sprintf("%s %s (%s to %s)", one.title, write(e.Mean), write(e.Lower), write(e.Upper))))
	}
	p.Below(s, box)
}
