package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	// The most covariates and columns that get panels, when brief and otherwise.
	briefGiven, mostGiven = 3, 8
	// The mean is found at every meanEvery-th place along a covariate.
	meanEvery = 4
	// givenSample bounds the points that are simulated for all the groups and columns at one place.
	givenSample = 60_000
)

var stripPaint = scene.Paint{Colour: 0x8a7f6d, Fade: 0.86}

// A ribbon is one group's distribution of one column along one covariate.
type ribbon struct {
	// outside has, at each place and value, the probability of the values that are less dense there.
	outside chart.Field
	// The mean and its band are given at x.
	x, mean, lower, upper []float64
}

// covariate returns one as a column.
func (f *Fit) covariate(c int) column {
	g := f.obs.GivenRows()
	lo, hi, strays := g.Range(c)
	shown := column{name: g.Columns[c], Axis: chart.Around(lo, hi, 0.02), values: g.Values[c], strays: strays}
	if shown.Label = shown.name; g.UnitOf(c) != "" {
		shown.Label += " (" + g.UnitOf(c) + ")"
	}
	return shown
}

// ribbons returns one for each group and column. Each runs only as far as its group's rows do.
func (f *Fit) ribbons(covariate int, groups []int, columns []column) ([][]ribbon, error) {
	x, along, all := f.covariate(covariate), f.fit.Along(covariate), vec.NewTable[ribbon](len(groups), len(columns))
	reach, half := make([]chart.Axis, len(groups)), (x.Hi-x.Lo)/smoothCells/2
	for j, group := range groups {
		reach[j] = chart.Axis{Lo: math.Inf(1), Hi: math.Inf(-1)}
		for _, row := range f.rows[group] {
			reach[j].Lo, reach[j].Hi = min(reach[j].Lo, x.values[row]-half), max(reach[j].Hi, x.values[row]+half)
		}
		for c := range columns {
			all[j][c].outside = chart.Field{N: smoothCells, Values: make([]float64, smoothCells*smoothCells)}
		}
	}
	for i, at := range midpoints(x.Axis, smoothCells) {
		given, err := along(at)
		if err != nil {
			return nil, err
		}
		var present []int
		for j, group := range groups {
			if at < reach[j].Lo || at > reach[j].Hi {
				continue
			}
			sample, err := given.SimulateGroup(group, max(givenSample/len(groups)/len(f.obs.Columns), 1000), seed)
			if err != nil {
				return nil, err
			}
			sample = f.shown(sample, nil)
			for c, y := range columns {
				copy(all[j][c].outside.Values[i*smoothCells:], lessDense(y.Axis, sample[y.index]))
			}
			if i%meanEvery == 0 || at-2*half < reach[j].Lo || at+2*half > reach[j].Hi {
				present = append(present, j)
			}
		}
		if err := f.addMeans(all, given, at, groups, present, columns); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// lessDense returns, for each cell of an axis, the share of a sample that lies where its density is lower.
func lessDense(a chart.Axis, sample []float64) []float64 {
	density, width := smooth(a, sample), (a.Hi-a.Lo)/smoothCells
	shares := slices.Repeat([]float64{1}, len(density))
	for i, own := range density {
		for _, other := range density {
			if other > own {
				shares[i] -= other * width
			}
		}
		if own == 0 {
			shares[i] = 0
		}
	}
	return shares
}

// addMeans extends the ribbons of those groups that are present to one more place.
func (f *Fit) addMeans(all [][]ribbon, given *posterior.Posterior, at float64, groups, present []int, columns []column) error {
	q, name := posterior.Question{MomentsOnly: true}, posterior.Mean
	for _, j := range present {
		q.Groups = append(q.Groups, groups[j])
	}
	if q.Groups == nil {
		return nil
	}
	place := func(x float64) float64 { return x }
	switch {
	case f.logarithmic():
		place = math.Log10
	case f.obs.Kind == space.Directions && f.obs.Dimension() == 1:
		name, place = posterior.MeanDirection, func(x float64) float64 { return math.Acos(x) / degree }
	}
	estimates, err := given.Estimate(q, posterior.DefaultLevel)
	if err != nil {
		return err
	}
	for _, e := range estimates.Quantities {
		if c := slices.IndexFunc(columns, func(y column) bool { return y.name == e.Column }); c >= 0 && e.Name == name {
			r := &all[slices.Index(groups, e.Group)][c]
			r.x, r.mean, r.lower, r.upper = append(r.x, at), append(r.mean, place(e.Mean)), append(r.lower, place(e.Lower)), append(r.upper, place(e.Upper))
		}
	}
	return nil
}

// given draws each column against each covariate, with its distribution there.
func (f *Fit) given(groups []int, small bool) ([]*chart.Figure, error) {
	names, limit := f.obs.Covariates(), f.limit(briefGiven, mostGiven)
	if small || len(groups) > 1 {
		limit = 1
	}
	columns, notes := f.shownColumns(limit)
	if small && len(columns) > 1 {
		return nil, input.Errorf("each panel shows one column: name one, not %d", len(columns))
	}
	if len(names) > limit {
		notes = append(notes, fmt.Sprintf("These are the first %d of %s.", limit, words.Count(len(names), "covariate")))
	}
	if len(names) > 1 {
		notes = append(notes, "As one covariate changes the others are held at their medians, though the dots' are not.")
	}
	figures, clouds := make([]*chart.Figure, len(groups)), make([]cloud, len(groups))
	for j, group := range groups {
		clouds[j] = f.cloud(group, len(groups), 2000)
		figures[j] = &chart.Figure{
			Title: "How the distribution changes with " + words.List(names, listed),
			Caption: "Each dot is a row. At each value of the covariate, the shades hold the densest 50%, 75% and 95% of the estimated distribution. " +
				"The line is its mean, and the band holds the true mean with 95% probability.",
			Legend: slices.Concat(levelKeys(stripPaint, ribbonLevels), []chart.Key{{Label: "mean", Paint: curvePaint}, bandKey}, f.clusterKeys()),
			Notes:  slices.Concat(notes, clouds[j].notes, f.scaleNotes()), MinWidth: 220,
		}
	}
	for covariate := range min(len(names), limit) {
		ribbons, err := f.ribbons(covariate, groups, columns)
		if err != nil {
			return nil, err
		}
		axis := f.covariate(covariate)
		for j, figure := range figures {
			for c, y := range columns {
				x := axis
				if small {
					figure.XLabel, figure.YLabel, x.Label, y.Label = x.Label, y.Label, "", ""
				}
				figure.Panels = append(figure.Panels, ribbons[j][c].panel(f.groupTitle(groups[j]), clouds[j], x, y, small))
			}
		}
	}
	if len(groups) == 1 && !small && len(names) == 1 && f.obs.Dimension() == 1 {
		return figures, f.addSlices(figures[0], groups[0])
	}
	return figures, nil
}

// ribbonLevels is how many of the shares a ribbon shows.
const ribbonLevels = 3

func (r ribbon) panel(title string, rows cloud, x, y column, small bool) chart.Panel {
	var contours relief
	for _, share := range shares[:ribbonLevels] {
		contours = append(contours, r.outside.Contours(1-share))
	}
	mean := profile{x: r.x, mean: r.mean, lower: r.lower, upper: r.upper}
	return chart.Panel{Title: title, Height: chart.Shaped(0.72, 110), Draw: func(s *scene.Scene, box scene.Box) {
		plane := chart.Frame(s, box, x.Axis, y.Axis)
		shades := contours.placed(func(u, v float64) scene.Point { return plane.At(x.At(u), y.At(v)) })
		dots := rows.places(func(row int32) scene.Point { return plane.At(x.values[row], y.values[row]) })
		curve := func(heights []float64) []scene.Point { return plane.Curve(r.x, heights) }
		shades.draw(s, stripPaint)
		rows.draw(s, plane.Box, dots, x, y)
		mean.drawCurves(s, curve)
		var tips []scene.Tip
		for i, at := range curve(r.mean) {
			tips = append(tips, scene.Say(at, x.read(r.x[i]), "mean of "+y.name+" "+mean.height(i, y.write)))
		}
		if s.Tips(plane.Box, scene.Nearest, tips...); !small {
			rows.number(s, plane.Box, dots)
			shades.label(s, plane.Box, slices.Concat(dots, along(curve(r.mean), 2)))
		}
	}}
}

// addSlices adds the density, with its band, at a low, a middling and a high value of the one covariate.
func (f *Fit) addSlices(figure *chart.Figure, group int) error {
	x, along := f.covariate(0), f.fit.Along(0)
	var profiles []profile
	values := f.fit.CovariateQuantiles(0, 0.1, 0.5, 0.9)
	for _, at := range values {
		given, err := along(at)
		if err != nil {
			return err
		}
		slice := *f
		slice.post, slice.Truth, slice.modes = given, nil, map[int]posterior.Modes{}
		one, err := slice.peakedProfiles([]int{group}, 1, true) // no table lists these peaks, so they have no letters
		if err != nil {
			return err
		}
		clear(one[0].data.counts) // the rows lie at other values
		profiles = append(profiles, one[0])
	}
	for i, p := range onOneScale(profiles...) {
		p.clustered = false
		figure.Panels = append(figure.Panels, p.panel(fmt.Sprintf("%s = %.4g", x.name, values[i]), p.column.Axis, "density", chart.Shaped(0.72, 110)))
	}
	figure.Legend = append(figure.Legend, peakKey)
	figure.Caption += " The other panels show the density at one value each, with its band and its peaks."
	return nil
}
