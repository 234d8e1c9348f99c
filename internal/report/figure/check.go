package figure

import (
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	// replicates is the number of simulated data sets. Leaving out the two most
	// extreme at each end gives a range that holds one more with probability 0.95.
	replicates = 119
	extremes   = 2
	// checkedValues bounds the rows times the columns of each.
	checkedValues = 30_000
)

// check compares histograms of the data with those of data simulated from the fit.
func (f *Fit) check() (*chart.Figure, error) {
	rows := f.sample(posterior.Pooled, max(checkedValues/len(f.columns), 500))
	sets, err := f.post.Replicates(replicates, len(rows), seed)
	if err != nil {
		return nil, err
	}
	for i := range sets {
		sets[i].Values = f.shown(sets[i].Values, nil)
	}
	columns, notes := f.shownColumns(f.limit(briefPanels, mostPanels))
	figure := &chart.Figure{
		Title: "Could the model have made these data?",
		Caption: "The dots count the real observations in each bin, and the bars show the range of that count in data simulated from the fit. " +
			"If the model suits the data, at most about one dot in twenty lies outside its bar.",
		Legend: []chart.Key{
			{Label: "simulated, 95% range", Paint: bandPaint}, {Label: "data", Paint: inkPaint, Mark: dot},
			{Label: "data outside the range", Paint: scene.Paint{Colour: truthPaint.Colour}, Mark: diamond},
		},
		Notes: slices.Concat(notes, f.scaleNotes(), f.strayNotes(), f.groupNotes(posterior.Pooled)), MinWidth: 210, YLabel: "observations",
	}
	if float64(len(rows)) < f.size(posterior.Pooled) {
		figure.Notes = append(figure.Notes, fmt.Sprintf("A sample of %s of the %s.", words.Int(len(rows)), words.Count(f.obs.Total(), "observation")))
	}
	mostBins, height := 24, chart.Shaped(0.62, 165)
	if len(columns) == 1 {
		mostBins, height = 45, chart.Shaped(0.42, 230)
	}
	for _, c := range columns {
		e := envelope{data: c.bins(float64(len(rows)), mostBins)}
		for _, row := range rows {
			e.data.add(c.values[row], 1)
		}
		e.setRange(sets, c.index)
		figure.Panels = append(figure.Panels, chart.Panel{Height: height, Draw: func(s *scene.Scene, box scene.Box) { e.draw(s, box, c) }})
	}
	return figure, nil
}

// An envelope is a histogram with the range of each count in simulated data.
type envelope struct {
	data      histogram
	low, high []float64
}

func (e *envelope) setRange(sets []posterior.Sample, column int) {
	counts := make([][]float64, len(e.data.counts))
	for _, set := range sets {
		for i, count := range e.data.of(set.Values[column]).counts {
			counts[i] = append(counts[i], count)
		}
	}
	for _, bin := range counts {
		slices.Sort(bin)
		e.low, e.high = append(e.low, bin[extremes]), append(e.high, bin[len(bin)-1-extremes])
	}
}

func (e *envelope) draw(s *scene.Scene, box scene.Box, c column) {
	x, edges := c.Axis, e.data.edges
	x.Lo, x.Hi = edges[0], edges[len(edges)-1]
	top := 1.06 * max(slices.Max(e.high), slices.Max(e.data.counts))
	p := chart.Frame(s, box, x, chart.Axis{Lo: -0.03 * top, Hi: top, Scale: chart.Whole})
	s.Paths(bandPaint, e.data.blocks(p, e.low, e.high, 2)...)
	var inside []scene.Point
	var tips []scene.Tip
	for i, count := range e.data.counts {
		at := p.At((edges[i]+edges[i+1])/2, count)
		if count < e.low[i] || count > e.high[i] {
			diamond(s, scene.Paint{Colour: truthPaint.Colour}, at)
		} else {
			inside = append(inside, at)
		}
		tips = append(tips, scene.Say(at, c.readBin(edges[i], edges[i+1]), fmt.Sprintf("observed %.0f, simulated %.0f to %.0f", count, e.low[i], e.high[i])))
	}
	s.Dots(inkPaint, min(3, p.Box.W/float64(3*len(edges))), inside...)
	s.Tips(p.Box, scene.AlongX, tips...)
}
