// Package report draws fits: a figure as SVG, PNG or PDF with [Plot], and a whole
// analysis as one offline HTML page with [Write]. The same fit gives the same bytes.
//
// Every fault of the options is a [*stickbreak.InputError].
package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/figure"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A Fit is a result with the Name by which a comparison calls it.
type Fit = stickbreak.NamedFit

// A Kind names a kind of figure.
type Kind string

// The kinds of figure. docs/figures.md says which data each suits.
const (
	Given        Kind = "given"        // each column against each covariate
	Density      Kind = "density"      // histogram, density, band and modes
	Rose         Kind = "rose"         // the same round a circle
	Contour      Kind = "contour"      // contours over the data in a plane
	Octant       Kind = "octant"       // the same on the sphere
	Ternary      Kind = "ternary"      // the same in a triangle
	Pairs        Kind = "pairs"        // each pair of columns, by cluster
	Groups       Kind = "groups"       // a panel for each group
	Estimates    Kind = "estimates"    // each group's means, with intervals
	Overlay      Kind = "overlay"      // the groups' densities on one axis
	Distances    Kind = "distances"    // the distance between each two groups
	Weights      Kind = "weights"      // the weight table, with intervals
	Clusters     Kind = "clusters"     // prior and posterior of the number of components
	CoClustering Kind = "coclustering" // the probability that rows share a cluster
	Check        Kind = "check"        // a posterior predictive check
	Trace        Kind = "trace"        // each chain's path
	Rank         Kind = "rank"         // each chain's ranks
)

// A Format is a kind of image file, named as its extension is.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// The widths of a figure, in CSS pixels. DefaultWidth is 7 inches in a PDF.
const (
	MinWidth     = 300
	DefaultWidth = 720
	MaxWidth     = 3000
)

// PlotOptions choose a figure. The zero value is the best one for the data, as SVG.
type PlotOptions struct {
	Kind   Kind
	Format Format
	// Width is the width to lay it out for. Text keeps its size at any width.
	Width int
	// Group names one group to draw, in place of all the rows.
	Group string
	// Columns names the columns to draw, of data that have several.
	Columns []string
	// Truth is a known mixture to draw with the estimate.
	Truth *stickbreak.Mixture
}

// Plot writes one figure of a fit, or the densities of several fits of the same data
// side by side. It returns any labels with a character that PNG and PDF lack, and so
// show as a box. SVG has every character.
func Plot(w io.Writer, opt PlotOptions, fits ...Fit) (unprintable []string, err error) {
	format, width := cmp.Or(opt.Format, SVG), cmp.Or(opt.Width, DefaultWidth)
	write := map[Format]func(*scene.Scene, io.Writer) error{
		SVG: (*scene.Scene).WriteSVG, PNG: (*scene.Scene).WritePNG, PDF: (*scene.Scene).WritePDF,
	}[format]
	switch {
	case write == nil:
		return nil, input.Errorf("there is no image format %q: give svg, png or pdf", format)
	case width < MinWidth || width > MaxWidth:
		return nil, input.Errorf("the width of a figure is from %d to %d pixels, but %d was given", MinWidth, MaxWidth, width)
	}
	drawing, err := opt.figure(fits)
	if err != nil {
		return nil, err
	}
	if opt.Width != 0 {
		drawing.MaxWidth = 0
	}
	s := drawing.Draw(float64(width))
	if format != SVG {
		unprintable = s.Unprintable()
	}
	return unprintable, write(s, w)
}

func (opt PlotOptions) figure(fits []Fit) (*chart.Figure, error) {
	if len(fits) > 1 && (opt.Kind != "" || opt.Group != "" || opt.Columns != nil) {
		return nil, input.Errorf("several fits are drawn side by side in one way: leave out the kind, group and columns, or give one fit")
	}
	c, err := compare(fits, opt.Truth, figure.Options{Columns: opt.Columns})
	if err != nil {
		return nil, err
	}
	f := c.figures[0]
	kind := cmp.Or(figure.Kind(opt.Kind), f.Kinds()[0])
	if opt.Kind == "" && opt.Truth != nil && !figure.ShowsTruth(kind) && len(fits) == 1 {
		kind = figure.Density
	}
	if err := f.Suits(kind); err != nil {
		return nil, err
	}
	switch {
	case opt.Truth != nil && (opt.Group != "" || !figure.ShowsTruth(kind)):
		return nil, input.Errorf("a true density is drawn for all the rows, in the kinds density, rose, contour, octant and ternary: choose one of those, with no group")
	case opt.Columns != nil && !f.ChoosesColumns(kind):
		return nil, input.Errorf("the kind %s has no choice of columns for these data: leave them out", kind)
	case len(fits) > 1:
		return figure.Compare(c.figures)
	case opt.Group == "":
		return f.Figure(kind)
	}
	return groupFigure(f, kind, fits[0].Data().Groups, opt.Group)
}

func groupFigure(f *figure.Fit, kind figure.Kind, groups []string, name string) (*chart.Figure, error) {
	group := slices.Index(groups, name)
	switch {
	case groups == nil:
		return nil, input.Errorf("the fit has no groups, so there is no group %q to draw", name)
	case group < 0:
		return nil, input.Errorf("the fit has no group %q: it has %s", name, words.List(groups, listed))
	}
	figures, err := f.ByGroup(kind, []int{group})
	if err != nil {
		return nil, err
	}
	return figures[0], nil
}

// A comparison holds fits, best first. One fit alone has no standings.
type comparison struct {
	fits      []*findings.Fit
	figures   []*figure.Fit
	standings []findings.Standing
}

func compare(fits []Fit, truth *stickbreak.Mixture, opt figure.Options) (c comparison, err error) {
	if len(fits) == 0 {
		return c, input.Errorf("there is no fit to draw: give at least one")
	}
	if truth != nil {
		opt.Truth = opaque.Get(truth)
	}
	var standings []findings.Standing
	for _, fit := range fits {
		standings = append(standings, opaque.Get(fit.Result).Named(fit.Name))
	}
	if len(fits) > 1 {
		if standings, err = findings.Compare(standings); err != nil {
			return c, err
		}
		c.standings = standings
	}
	for _, s := range standings {
		fit := opaque.Get(fits[s.Fit].Result)
		f, err := figure.New(s.Name, fit, opt)
		if err != nil {
			return c, err
		}
		c.fits, c.figures = append(c.fits, fit), append(c.figures, f)
	}
	return c, nil
}
