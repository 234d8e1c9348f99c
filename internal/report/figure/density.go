package figure

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/posterior"
)

const stripCaption = " The coloured strip shows to which clusters each bar's rows belong."

// densities draws histograms with the density.
func (f *Fit) densities(groups []int, small bool) ([]*chart.Figure, error) {
	if f.obs.Dimension() > 1 {
		return each(groups, f.marginals)
	}
	mostBins := 72
	if small && len(groups) > 1 {
		mostBins = 24
	}
	profiles, err := f.peakedProfiles(groups, mostBins, small)
	if err != nil {
		return nil, err
	}
	var figures []*chart.Figure
	for j, p := range profiles {
		figure := &chart.Figure{
			Title:   "Density of " + p.column.name,
			Caption: "The bars are the data. The line is the estimated density, and at each point the band holds the true density with 95% probability.",
			Legend:  append(p.legend(), f.clusterKeys()...), Notes: p.notes,
		}
		if p.clustered {
			figure.Caption += stripCaption
		}
		if figure.Caption += p.peaks.caption(); !small {
			p.numbered = f.partition.Clusters
		}
		panel := p.panel(f.groupTitle(groups[j]), p.column.Axis, "density", chart.Shaped(0.55, 260))
		if small {
			panel = p.panel(panel.Title, p.column.bare(), "", chart.Shaped(0.72, 100))
			figure.XLabel, figure.YLabel = p.column.Label, "density"
		}
		figure.Panels = []chart.Panel{panel}
		figures = append(figures, figure)
	}
	return figures, nil
}

// each makes a figure for each group.
func each(groups []int, build func(group int) (*chart.Figure, error)) (figures []*chart.Figure, err error) {
	figures = make([]*chart.Figure, len(groups))
	for j, group := range groups {
		if figures[j], err = build(group); err != nil {
			return nil, err
		}
	}
	return figures, nil
}

// The most columns that get a panel each, when brief and otherwise.
const (
	briefPanels = 15
	mostPanels  = 60
)

// marginals draws each column on its own. No formula gives these densities for every
// kernel, so they come from a large sample of the predictive.
func (f *Fit) marginals(group int) (*chart.Figure, error) {
	n := min(200_000, 4_000_000/len(f.columns))
	sample, err := f.post.SimulateGroup(group, n, seed)
	if err != nil {
		return nil, err
	}
	sample = f.shown(sample, nil)
	var truth [][]float64
	if f.Truth != nil && group == posterior.Pooled {
		truth = f.shown(f.Truth.Draw(n, seed).Values, nil)
	}
	columns, notes := f.shownColumns(f.limit(briefPanels, mostPanels))
	figure := &chart.Figure{
		Title: "Density of each column", Caption: "The bars are the data, and the line is the estimated density of that column on its own.",
		Notes: append(notes, f.scaleNotes()...), MinWidth: 210, YLabel: "density",
	}
	if f.mixture() {
		figure.Caption += stripCaption
	}
	figure.Notes = append(figure.Notes, f.groupNotes(group)...)
	for _, c := range columns {
		p := profile{column: c, data: f.tally(c, group, 36), x: midpoints(c.Axis, smoothCells), mean: smooth(c.Axis, sample[c.index])}
		p.clustered, p.numbered = f.mixture(), f.partition.Clusters
		if truth != nil {
			p.truth = smooth(c.Axis, truth[c.index])
		}
		if p = onOneScale(p)[0]; p.cut() && !slices.Contains(figure.Notes, cutNote) {
			figure.Notes = append(figure.Notes, cutNote)
		}
		figure.Legend = append(p.legend(), f.clusterKeys()...)
		figure.Panels = append(figure.Panels, p.panel("", c.Axis, "", chart.Shaped(0.62, 165)))
	}
	return figure, nil
}

// scaleNotes explains log scales, where there are any.
func (f *Fit) scaleNotes() []string {
	if !f.logarithmic() {
		return nil
	}
	note := "Shares are on log scales."
	if f.obs.Boundary > 0 {
		note += " A zero is drawn at a quarter of its rounding step."
	}
	return []string{note}
}

const smoothCells = 120

// smooth returns the density of a large sample at the midpoints of smoothCells cells.
func smooth(a chart.Axis, sample []float64) []float64 {
	density, weight := make([]float64, smoothCells), smoothCells/(a.Hi-a.Lo)/float64(len(sample))
	for _, x := range sample {
		if share := a.Share(x); share >= 0 && share < 1 {
			density[int(share*smoothCells)] += weight
		}
	}
	// Two passes of a three-point filter take out the noise of simulation, and blur by one cell.
	for range 2 {
		rough := slices.Clone(density)
		for i := range rough {
			density[i] = (rough[max(i-1, 0)] + 2*rough[i] + rough[min(i+1, smoothCells-1)]) / 4
		}
	}
	return density
}
