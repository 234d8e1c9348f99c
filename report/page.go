package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/figure"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	pageScript string
	//go:embed charts.js
	chartScript string
	//go:embed saving.js
	savingScript string

	script = pageScript + chartScript + savingScript
)

// command matches one in a sentence, where it is marked as for a terminal.
var command = regexp.MustCompile("`(stickbreak [^`]+)`")

var pageTemplate = template.Must(template.New("page").Option("missingkey=zero").Funcs(template.FuncMap{
	"text":     scene.Clean,
	"unbroken": unbroken,
	"prose": func(sentences []string) template.HTML {
		return unbroken(command.ReplaceAllString(strings.Join(sentences, " "), "“$1”"))
	},
	"colour": func(cluster int) string { return fmt.Sprintf("#%06x", figure.ClusterColour(cluster)) },
	"folded": func(table [][]document.Cell) bool { return len(table) > 1+unfoldedRows },
	"csv": func(table [][]document.Cell) (string, error) {
		text, err := csvOf(table)
		quoted, _ := json.Marshal(text) // a string always can be
		return string(quoted), err
	},
	"formula":   isFormula,
	"sheets":    sheets,
	"allGroups": func() string { return findings.AllGroups },
}).Parse(layout))

const (
	// phoneWidth is that of the second layout of each figure, for narrow screens.
	phoneWidth = 340
	// unfoldedRows is the most rows of a table that starts open.
	unfoldedRows = 20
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
	c, err := compare(fits, opt.Truth, figure.Options{Brief: true})
	if err != nil {
		return err
	}
	best := c.fits[0]
	found, err := best.Interpret(findings.Page)
	if err != nil {
		return err
	}
	// The page's policy allows this one script, and no request at all.
	hash := sha256.Sum256([]byte(script))
	p := &page{
		Style: template.CSS(style), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		Fit: best, Sections: map[string]document.Section{}, Figures: map[string]*picture{},
	}
	sections := found.Sections
	if c.standings != nil {
		ranking := findings.Comparison(c.standings)
		ranking.Details = append(ranking.Details, "Apart from the comparison, this report describes "+c.standings[0].Name+".")
		sections = slices.Insert(sections, 0, ranking)
	}
	for _, s := range sections {
		if p.Sections[string(s.Topic)] = s; s.Claim != "" && s.Topic != document.Convergence {
			p.Findings = append(p.Findings, s)
		}
	}
	for place, fit := range c.fits {
		methods := fit.Methods()
		if methods.Title = ""; c.standings != nil {
			methods.Title = c.standings[place].Name
		}
		p.Methods = append(p.Methods, methods)
	}
	if err := p.addFigures(c); err != nil {
		return err
	}
	if err := p.addGroups(c.figures[0], found); err != nil {
		return err
	}
	return pageTemplate.Execute(w, p)
}

// A page is what page.html shows.
type page struct {
	Style      template.CSS
	Script     template.JS
	ScriptHash string

	Fit *findings.Fit
	// Sections holds the findings by topic. Findings lists those that the page leads with.
	Sections          map[string]document.Section
	Findings, Methods []document.Section
	// Views are the figures of the data and the density, the best first. Figures holds the rest by kind.
	Views   []*picture
	Figures map[string]*picture

	Groups []groupView
	// Unpickable says if some groups have no view of their own.
	Unpickable []string
	// Phrases holds the text of every figure's tips.
	Phrases scene.Phrasebook
}

// A picture is a figure laid out for wide screens and for narrow ones.
type picture struct {
	Title, Caption string
	Wide, Narrow   template.HTML
	// Replaced tells that a picked group's own figure takes its place.
	Replaced bool
	kind     figure.Kind
}

func (p *page) pictureOf(f *chart.Figure) (*picture, error) {
	wide, err := f.Draw(DefaultWidth).Inline(&p.Phrases)
	if err != nil {
		return nil, err
	}
	narrow, err := f.Draw(phoneWidth).Inline(&p.Phrases)
	// A scene escapes all the text in it.
	return &picture{Title: f.Title, Caption: f.Caption, Wide: template.HTML(wide), Narrow: template.HTML(narrow)}, err
}

func (p *page) addFigures(c comparison) error {
	best := c.figures[0]
	for _, kind := range best.Kinds() {
		if kind == figure.Pairs && (p.Figures[string(figure.Contour)] != nil || p.Figures[string(figure.Ternary)] != nil) {
			continue // contours have already shown the same dots
		}
		f, err := best.Figure(kind)
		if err != nil {
			return err
		}
		drawn, err := p.pictureOf(f)
		if err != nil {
			return err
		}
		drawn.kind, p.Figures[string(kind)] = kind, drawn
		if kind == figure.Given || kind == figure.Pairs || figure.ShowsTruth(kind) {
			p.Views = append(p.Views, drawn)
		}
	}
	if c.standings == nil {
		return nil
	}
	f, err := figure.Compare(c.figures)
	if err == nil {
		p.Figures["compare"], err = p.pictureOf(f)
	}
	return err
}
