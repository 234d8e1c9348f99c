// Package findings interprets a fit. Every sentence, table and warning that people read
// is made here, with the thresholds behind it. The text summary, the JSON, the report and
// the comparison only lay them out.
package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// listed is the most names that a sentence lists.
const listed = 6

// A Fit is what there is to interpret. Its functions keep their results.
type Fit struct {
	*store.Fit
	Posterior   func() *posterior.Posterior
	Diagnostics func() run.Diagnostics
	// Partition is the division of the rows that findings and figures describe.
	Partition func() *posterior.Partition
	// Survey is NewSurvey.
	Survey func() (*Survey, error)
}

// A Room says how much there is space to show. It changes no finding, and a table that
// is cut short says so.
type Room struct {
	// Diagnostics adds the tables behind the verdict on convergence.
	Diagnostics bool
	// curves adds the density, for a reader who has no figures.
	curves bool
	// wide adds every interval, and the clusters that are not worth interpreting.
	wide bool
	// rows and columns bound the tables of modes and clusters, and groups and clusters that of weights.
	rows, columns, groups, clusters int
	// means bounds the columns of the table of groups' means.
	means int
	// described is the most clusters that get a sentence of their own.
	described int
}

// The room in a terminal, and on a page of HTML.
var (
	Terminal = Room{curves: true, rows: 20, columns: 4, groups: 15, clusters: 8, means: 3, described: 20}
	Page     = Room{Diagnostics: true, wide: true, rows: 1000, columns: 16, groups: 1000, clusters: 16, means: 8, described: 5}
)

// Findings are what a fit says.
type Findings struct {
	Sections []document.Section

	fit       *Fit
	obs       *space.Observations
	room      Room
	partition *posterior.Partition
	// columns lists the data columns that tables show.
	columns []int
	// stable holds the indices of the clusters that are worth interpreting.
	stable  []int
	weights []posterior.GroupWeights
	survey  *Survey // nil unless the fit ComparesGroups
	sizes   []int64 // of the groups
	// scales holds the result of scale for each column that has been shown.
	scales map[int]float64
}

// Interpret works out what a fit says.
func (fit *Fit) Interpret(room Room) (*Findings, error) {
	f := &Findings{fit: fit, obs: fit.Model.Obs, room: room, partition: fit.Partition(), sizes: fit.groupSizes(), scales: map[int]float64{}}
	f.columns = f.partition.Separating(room.columns)
	if fit.Grade() == Poor {
		f.add(document.Section{Topic: document.Warning, Title: "Warning: this fit has not converged, so all that follows is rough. See Convergence, below."})
	}
	f.add(fit.Data())
	if err := cmp.Or(f.addTrends(), f.addDifferences()); err != nil {
		return nil, err
	}
	f.add(fit.model())
	if err := f.addDensity(); err != nil {
		return nil, err
	}
	f.add(f.Modes(posterior.Pooled, fit.Posterior().Modes()))
	if err := f.addClusters(); err != nil {
		return nil, err
	}
	score := fmt.Sprintf("LPML %s%s. Higher is better, among fits of the same data.", words.Fixed(fit.Posterior().LPML(), 1), given(f.obs))
	f.add(document.Section{Topic: document.Score, Title: "Predictive score", Details: []string{score}}, fit.convergence())
	if room.Diagnostics {
		f.add(fit.diagnostics()...)
	}
	return f, nil
}

func (f *Findings) add(sections ...document.Section) { f.Sections = append(f.Sections, sections...) }

// scale returns the size that sets the digits of a column's values. It is 0 for parts and
// directions, whose values each get three digits of their own.
func (f *Findings) scale(column int) float64 {
	if _, known := f.scales[column]; !known && !f.obs.Kind.ScaleFree() {
		lo, hi, _ := f.obs.Range(column)
		f.scales[column] = (hi - lo) / 4
	}
	return f.scales[column]
}

// finer returns the smaller scale, so that a narrow feature of widely spread data keeps its digits.
func finer(scale, own float64) float64 {
	if own > 0 {
		return min(scale, own)
	}
	return scale
}

// withUnit adds a column's unit to a number.
func (f *Findings) withUnit(number string, column int) string {
	if f.obs.Unit == space.Degrees {
		return number + "°"
	}
	return strings.TrimSpace(number + " " + f.obs.UnitOf(column))
}

// dataColumns returns the headings of the data columns for which there is room.
func (f *Findings) dataColumns() []document.Cell {
	var cells []document.Cell
	for _, c := range f.columns {
		cells = append(cells, document.Cell{Text: f.obs.Columns[c], Detail: f.obs.UnitOf(c)})
	}
	return cells
}

// omitted says what a table of so many modes or clusters had no room for.
func (f *Findings) omitted(rows int, noun string) []string {
	var parts []string
	if more := rows - f.room.rows; more > 0 {
		parts = append(parts, words.Count(more, "more "+noun))
	}
	if more := len(f.obs.Columns) - f.room.columns; more > 0 {
		parts = append(parts, words.Count(more, "more column"))
	}
	if parts == nil {
		return nil
	}
	note := "`stickbreak summary --json` has " + words.List(parts, len(parts)) + "."
	if len(f.columns) < len(f.obs.Columns) && len(f.partition.Clusters) > 1 {
		note = "These columns best separate the clusters. " + note
	}
	return []string{note}
}

// first returns the first n items, or all if there are no more.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// describeCount lists the likeliest values of a count, in rising order.
func describeCount(d posterior.Distribution) string {
	const least = 0.005
	var counts []int
	for count, probability := range d {
		if probability >= least {
			counts = append(counts, count)
		}
	}
	if counts == nil {
		return words.NA
	}
	slices.SortStableFunc(counts, func(a, b int) int { return cmp.Compare(d[b], d[a]) })
	var parts []string
	for _, count := range slices.Sorted(slices.Values(first(counts, listed))) {
		parts = append(parts, fmt.Sprintf("%d (%s)", count, words.Percent(d[count])))
	}
	text := strings.Join(parts, ", ")
	if len(counts) > listed {
		text += "; " + countInterval(d)
	}
	return text
}

func countInterval(d posterior.Distribution) string {
	return fmt.Sprintf("95%% interval %d to %d", d.Quantile(0.025), d.Quantile(0.975))
}

// sureOf says how sure it is that there are n of something.
func sureOf(count posterior.Distribution, n int, noun string) string {
	if n < len(count) && count[n] >= likely {
		return "The probability of exactly " + words.Count(n, noun) + " is " + words.Percent(count[n]) + "."
	}
	return "The true number of " + noun + "s is uncertain (" + countInterval(count) + ")."
}
