package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/figure"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"text": scene.Clean}).Parse(layout))

const (
	// phoneWidth is that of the second layout of each figure, for narrow screens.
	phoneWidth = 340
	// pickable is the most groups that have a figure of their own on the page.
	pickable = 150
	// listed is the most names that a sentence lists.
	listed = 6
)

// Options adjust a report. The zero value is right for most.
type Options struct {
	// Truth is a known mixture to draw with the estimate.
	Truth *stickbreak.Mixture
}

// Write writes a report as one HTML page that needs no network: the findings and the
// verdict, then figures, tables, diagnostics and methods. Several fits of the same data
// are compared, and the best is reported in full.
func Write(w io.Writer, opt Options, fits ...Fit) error {
	c, err := compare(fits, figure.Options{Truth: opt.Truth, Brief: true})
	if err != nil {
		return err
	}
	a, err := analyse(c.fits[0])
	if err != nil {
		return err
	}
	// The page's policy allows this one script, and no request at all.
	hash := sha256.Sum256([]byte(script))
	p := &page{
		Style: template.CSS(style), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		Title: a.title(), Subtitle: a.subtitle(), Verdict: a.verdict(),
		Findings: slices.Concat(c.findings(), a.findings()), Notes: a.Notes(),
		Modes: a.modeTable(), Clusters: a.clusterTable(), Weights: a.weightTable(), Diagnostics: a.diagnosticTable(),
		Scores: c.table(), Figures: map[string]*picture{},
	}
	for _, fit := range c.fits {
		p.Methods = append(p.Methods, methodsOf(fit, len(fits) > 1))
	}
	if err := p.addFigures(c); err != nil {
		return err
	}
	if err := p.addGroups(c.figures[0], a); err != nil {
		return err
	}
	return pageTemplate.Execute(w, p)
}

// A page is what page.html shows.
type page struct {
	Style      template.CSS
	Script     template.JS
	ScriptHash string

	Title, Subtitle string
	Verdict         verdict
	Findings        []finding
	Notes           []string
	Methods         []methods

	Scores, Modes, Clusters, Weights, Diagnostics *grid
	// Views are the figures of the data and the density, the best first. Figures holds the rest by kind.
	Views   []*picture
	Figures map[string]*picture

	GroupColumn string
	Groups      []groupView
	// Unpickable says which groups have no view of their own.
	Unpickable string
}

// A picture is a figure laid out for wide screens and for narrow ones.
type picture struct {
	Title, Caption string
	Wide, Narrow   template.HTML
}

// A groupView is what the page shows when a group is picked.
type groupView struct {
	Index         int
	Name, Summary string
	Picture       *picture
}

func pictureOf(f *chart.Figure) (*picture, error) {
	wide, err := f.Draw(DefaultWidth).Inline()
	if err != nil {
		return nil, err
	}
	narrow, err := f.Draw(phoneWidth).Inline()
	// A scene escapes all the text in it.
	return &picture{f.Title, f.Caption, template.HTML(wide), template.HTML(narrow)}, err
}

func (p *page) addFigures(c comparison) error {
	best := c.figures[0]
	for _, kind := range best.Kinds() {
		if kind == Pairs && len(p.Views) > 0 {
			continue // contours have already shown the same dots
		}
		f, err := best.Figure(kind)
		if err != nil {
			return err
		}
		if p.Figures[string(kind)], err = pictureOf(f); err != nil {
			return err
		}
		if kind == Pairs || figure.ShowsTruth(kind) {
			p.Views = append(p.Views, p.Figures[string(kind)])
		}
	}
	if c.ranks == nil {
		return nil
	}
	f, err := figure.Compare(c.figures)
	if err == nil {
		p.Figures["compare"], err = pictureOf(f)
	}
	return err
}

func (p *page) addGroups(f *figure.Fit, a *analysis) error {
	groups := f.Largest(pickable)
	if len(groups) == 0 {
		return nil
	}
	if len(groups) < len(a.obs.Groups) {
		p.Unpickable = "The list has the " + words.Int(len(groups)) + " largest of " + words.Count(len(a.obs.Groups), "group") + "."
	}
	slices.SortFunc(groups, a.byName)
	figures, err := f.ByGroup(f.Kinds()[0], groups)
	if err != nil {
		return err
	}
	p.GroupColumn = a.obs.GroupColumn
	for j, group := range groups {
		view := groupView{Index: group, Name: a.obs.Groups[group], Summary: a.groupSummary(group)}
		if view.Picture, err = pictureOf(figures[j]); err != nil {
			return err
		}
		p.Groups = append(p.Groups, view)
	}
	return nil
}

// An analysis holds the answers that a page's words and tables draw on.
type analysis struct {
	Fit
	obs       *stickbreak.Observations
	mixture   bool
	modes     posterior.Modes
	partition *posterior.Partition
	weights   []posterior.GroupWeights
	// stable lists the indices of the clusters that are worth interpreting.
	stable []int
	// scales holds, by column, the size that sets the digits of a value, or 0 for three of its own.
	scales []float64
}

func analyse(fit Fit) (a *analysis, err error) {
	a = &analysis{Fit: fit, obs: fit.Data(), mixture: fit.Info().Mixing != string(mixing.Single), modes: fit.Posterior().Modes()}
	if a.partition, err = fit.Posterior().Partition(posterior.VI); err != nil {
		return nil, err
	}
	for k, cluster := range a.partition.Clusters {
		if !cluster.Transient {
			a.stable = append(a.stable, k)
		}
	}
	for c := range a.obs.Values {
		lo, hi, _ := a.obs.Range(c)
		scale := (hi - lo) / 4
		if a.obs.Kind == stickbreak.Parts || a.obs.Kind == stickbreak.Directions {
			scale = 0
		}
		a.scales = append(a.scales, scale)
	}
	a.weights, err = a.partition.Weights(posterior.DefaultLevel)
	return a, err
}
