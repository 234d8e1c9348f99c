package figure

import (
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// A Kind names a kind of figure.
type Kind string

// The kinds of figure.
const (
	Given        Kind = "given"
	Rose         Kind = "rose"
	Ternary      Kind = "ternary"
	Contour      Kind = "contour"
	Octant       Kind = "octant"
	Pairs        Kind = "pairs"
	Density      Kind = "density"
	Groups       Kind = "groups"
	Estimates    Kind = "estimates"
	Overlay      Kind = "overlay"
	Distances    Kind = "distances"
	Weights      Kind = "weights"
	Clusters     Kind = "clusters"
	CoClustering Kind = "coclustering"
	Check        Kind = "check"
	Trace        Kind = "trace"
	Rank         Kind = "rank"
)

// A view draws the data of each of some groups. Small figures have one panel, which
// may stand beside others.
type view func(f *Fit, groups []int, small bool) ([]*chart.Figure, error)

// A recipe makes one kind of figure, by either view or whole.
type recipe struct {
	kind  Kind
	needs string
	suits func(*Fit) bool
	view  view
	whole func(*Fit) (*chart.Figure, error)
	// unclustered tells that it needs no partition, which is slow to find for many rows.
	unclustered bool
}

func recipes() []recipe {
	const mixture = "a mixture, not a single distribution"
	const hdp = `two or more groups, under Options.Mixing = "hdp"`
	compared := func(f *Fit) bool { return f.fit.ComparesGroups() }
	always := func(*Fit) bool { return true }
	surface := func(kinds ...space.Kind) func(*Fit) bool {
		return func(f *Fit) bool { return f.obs.Dimension() == 2 && slices.Contains(kinds, f.obs.Kind) }
	}
	return []recipe{
		{kind: Given, needs: "a fit with Options.Given", suits: func(f *Fit) bool { return f.obs.Given != nil }, view: (*Fit).given},
		{kind: Rose, needs: "circular or axial data", suits: func(f *Fit) bool { return f.obs.Kind.Periodic() }, view: (*Fit).roses},
		{kind: Ternary, needs: "three parts", suits: surface(space.Parts), view: surfaces(ternary)},
		{
			kind: Contour, needs: "two angles, two values or three directions",
			suits: surface(space.Angles, space.Values, space.Directions), view: surfaces(flat),
		},
		{kind: Octant, needs: "two angles or three directions", suits: surface(space.Angles, space.Directions), view: surfaces(octant)},
		{kind: Pairs, needs: "two or more dimensions", suits: func(f *Fit) bool { return f.obs.Dimension() > 1 }, view: (*Fit).pairs},
		{kind: Density, suits: always, view: (*Fit).densities},
		{kind: Groups, needs: "a fit with Options.Group", suits: func(f *Fit) bool { return f.obs.Groups != nil }, whole: (*Fit).groups},
		{kind: Estimates, needs: hdp, suits: compared, whole: (*Fit).estimates, unclustered: true},
		{kind: Overlay, needs: hdp, suits: compared, whole: (*Fit).overlay},
		{kind: Distances, needs: hdp, suits: compared, whole: (*Fit).distances, unclustered: true},
		{kind: Weights, needs: mixture, suits: (*Fit).mixture, whole: (*Fit).weights},
		{kind: Clusters, needs: mixture, suits: (*Fit).mixture, whole: (*Fit).counts},
		{kind: CoClustering, needs: mixture, suits: (*Fit).mixture, whole: (*Fit).coClustering},
		{kind: Check, suits: always, whole: (*Fit).check},
		{kind: Trace, suits: always, whole: (*Fit).traces, unclustered: true},
		{kind: Rank, suits: always, whole: (*Fit).ranks, unclustered: true},
	}
}

// Kinds returns the kinds that suit the fit, the best first.
func (f *Fit) Kinds() []Kind {
	var kinds []Kind
	for _, r := range recipes() {
		if r.suits(f) {
			kinds = append(kinds, r.kind)
		}
	}
	if i := slices.Index(kinds, Contour); f.obs.Kind == space.Directions && i >= 0 {
		kinds[i], kinds[i+1] = Octant, Contour
	}
	return kinds
}

// Suits returns an error, which lists the kinds that suit the fit, unless kind is one of them.
func (f *Fit) Suits(kind Kind) error {
	var suited []string
	for _, k := range f.Kinds() {
		if k == kind {
			return nil
		}
		suited = append(suited, string(k))
	}
	fault := fmt.Sprintf("there is no kind of figure %q", kind)
	if r, ok := recipeOf(kind); ok {
		fault = fmt.Sprintf("the kind %s needs %s", kind, r.needs)
	}
	return input.Errorf("%s. For this fit of %s, the kinds are %s", fault, describe(&f.obs.Space), words.List(suited, len(suited)))
}

func recipeOf(kind Kind) (recipe, bool) {
	for _, r := range recipes() {
		if r.kind == kind {
			return r, true
		}
	}
	return recipe{}, false
}

// recipe returns the recipe of a kind that suits the fit, and readies the fit for it.
func (f *Fit) recipe(kind Kind) (recipe, error) {
	r, _ := recipeOf(kind)
	err := f.Suits(kind)
	if err == nil && !r.unclustered {
		f.partition = f.fit.Partition()
	}
	return r, err
}

func describe(s *space.Space) string {
	text := words.Count(len(s.Columns), "column") + " (" + string(s.Kind)
	if unit := s.UnitName(); unit != "" {
		text += ", " + unit
	}
	return text + ")"
}

// draw makes the view, and says on each figure if strays lie beyond its axes, or the fit has not converged.
func (r recipe) draw(f *Fit, groups []int, small bool) ([]*chart.Figure, error) {
	figures, err := r.view(f, groups, small)
	for _, figure := range figures {
		figure.Notes, figure.Cautions = append(figure.Notes, f.strayNotes()...), f.cautions(thisFit, r.kind)
	}
	return figures, err
}

// strayNotes says which rows a figure does not show in their place.
func (f *Fit) strayNotes() (notes []string) {
	for _, heap := range f.post.Heaps() {
		notes = append(notes, fmt.Sprintf("The heap of %s at %g is left out.", words.Count(heap.Rows, "observation"), heap.Value))
	}
	if f.obs.HasGaps() {
		notes = append(notes, "Each missing or censored cell is shown at a value drawn from the fit. Any dots of such rows are pale.")
	}
	var strays []string
	for _, c := range f.columns {
		if c.strays > 0 {
			strays = append(strays, words.Int(c.strays)+" in column "+c.name)
		}
	}
	if strays == nil {
		return notes
	}
	return append(notes, "Stray values lie far beyond the axes ("+words.List(strays, listed)+"). Their dots, if any, are on the edge.")
}

// Figure returns one kind of figure of all the rows.
func (f *Fit) Figure(kind Kind) (*chart.Figure, error) {
	r, err := f.recipe(kind)
	if err != nil {
		return nil, err
	}
	if r.whole != nil {
		figure, err := r.whole(f)
		if err == nil {
			figure.Cautions = f.cautions(thisFit, kind)
		}
		return figure, err
	}
	figures, err := r.draw(f, []int{posterior.Pooled}, false)
	if err != nil {
		return nil, err
	}
	return figures[0], nil
}

const thisFit = "This fit"

// cautions says whether what a kind of figure shows has yet to converge.
func (f *Fit) cautions(subject string, kind Kind) []string {
	if kind == Groups {
		kind = f.Kinds()[0]
	}
	return f.fit.Cautions(subject, slices.Contains([]Kind{Given, Ternary, Contour, Octant, Pairs, Density, Weights, Clusters, CoClustering}, kind))
}

// ByGroup returns one kind of figure for each of some groups.
func (f *Fit) ByGroup(kind Kind, groups []int) ([]*chart.Figure, error) {
	r, err := f.recipe(kind)
	if err != nil {
		return nil, err
	}
	if r.view == nil {
		return nil, input.Errorf("the kind %s describes the whole fit, so it cannot be drawn for one group", kind)
	}
	return r.draw(f, groups, false)
}

// ShowsTruth reports whether a kind of figure can show a true density.
func ShowsTruth(kind Kind) bool {
	return slices.Contains([]Kind{Rose, Ternary, Contour, Octant, Density}, kind)
}

// ChoosesColumns reports whether a kind of figure heeds Options.Columns for this fit.
func (f *Fit) ChoosesColumns(kind Kind) bool {
	return f.obs.Dimension() > 1 && slices.Contains([]Kind{Given, Pairs, Density, Estimates, Overlay, Check}, kind) ||
		f.obs.JointDimension() > 2 && f.obs.Dimension() > 1 && kind == Groups
}

// The most groups that a figure shows, when brief and otherwise.
const (
	briefGroups = 20
	mostGroups  = 300
)

func (f *Fit) limit(brief, full int) int {
	if f.Brief {
		return brief
	}
	return full
}

// groups sets the best view of each group side by side.
func (f *Fit) groups() (*chart.Figure, error) {
	r, err := f.recipe(f.Kinds()[0])
	if err != nil {
		return nil, err
	}
	groups, notes := f.fit.LargestGroups(f.limit(briefGroups, mostGroups))
	figures, err := r.draw(f, groups, true)
	if err != nil {
		return nil, err
	}
	all := gather(figures)
	all.Title = "Each " + f.obs.GroupColumn + " on its own"
	all.Caption = "One panel for each group, largest first and on the same scales, with its number of observations in brackets. " + all.Caption
	all.Notes = append(all.Notes, notes...)
	return all, nil
}

// Compare sets the densities of fits of the same data side by side, on one scale.
func Compare(fits []*Fit) (*chart.Figure, error) {
	var figures []*chart.Figure
	var cautions []string
	for _, f := range fits {
		// Some of the fits may have no covariates.
		r, err := f.recipe(slices.DeleteFunc(f.Kinds(), func(k Kind) bool { return k == Given })[0])
		if err != nil {
			return nil, err
		}
		if f.obs.Dimension() > 2 {
			// Every fit shows the columns that the first one chooses.
			shown, _ := fits[0].shownColumns(2)
			f = f.showing(shown)
		}
		one, err := r.draw(f, []int{posterior.Pooled}, true)
		if err != nil {
			return nil, err
		}
		one[0].Panels[0].Title = f.name
		figures, cautions = append(figures, one[0]), append(cautions, f.cautions(f.name, r.kind)...)
	}
	all, top := gather(figures), 0.0
	for _, panel := range all.Panels {
		if panel.Top != nil {
			top = max(top, *panel.Top)
		}
	}
	for _, panel := range all.Panels {
		if panel.Top != nil {
			*panel.Top = top
		}
	}
	all.Title, all.Cautions, all.MinWidth = "The fits side by side", cautions, 280
	all.Caption = "One panel for each fit, best first. Each fit numbers its own clusters. " + all.Caption
	return all, nil
}

// showing returns a copy of the fit that shows these columns.
func (f *Fit) showing(columns []column) *Fit {
	chosen := *f
	chosen.Columns = nil
	for _, c := range columns {
		chosen.Columns = append(chosen.Columns, c.name)
	}
	return &chosen
}

// gather joins small figures into one.
func gather(figures []*chart.Figure) *chart.Figure {
	all := figures[0]
	for _, one := range figures[1:] {
		all.Panels = append(all.Panels, one.Panels...)
		for _, key := range one.Legend {
			if !slices.ContainsFunc(all.Legend, func(k chart.Key) bool { return k.Label == key.Label }) {
				all.Legend = append(all.Legend, key)
			}
		}
		for _, note := range one.Notes {
			if !slices.Contains(all.Notes, note) {
				all.Notes = append(all.Notes, note)
			}
		}
	}
	// Few panels can be wide, and many must be narrow.
	all.MaxWidth = 0
	switch n := len(figures); {
	case n == 1:
		all.MaxWidth = 360
	case n <= 6:
		all.MinWidth = 200
	case n <= 12:
		all.MinWidth = 145
	default:
		all.MinWidth = 125
	}
	return all
}
