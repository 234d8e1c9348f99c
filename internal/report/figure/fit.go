// Package figure turns fits into figures. The report and the static plots draw the same ones.
package figure

import (
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/simulate"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	// seed fixes every sample that a figure takes, so that a fit always looks the same.
	seed = 1
	// listed is the most names that a message lists.
	listed = 12
)

// Options choose what the figures of a fit show.
type Options struct {
	// Truth, unless nil, is drawn with the estimate of all the rows together.
	Truth *simulate.Mixture
	// Columns names the columns to show, where there are several. By default they
	// are those that best separate the clusters.
	Columns []string
	// Brief keeps figures to a size that suits a page which has many.
	Brief bool
}

// A Fit makes the figures of one fitted model. It is not safe for concurrent use.
type Fit struct {
	Options
	name    string
	fit     *findings.Fit
	obs     *space.Observations
	post    *posterior.Posterior
	columns []column
	// rows lists the observations of each group, and of posterior.Pooled.
	rows map[int][]int32
	// partition is set for the kinds that show clusters.
	partition *posterior.Partition
	// modes holds those that have been found, by group.
	modes map[int]posterior.Modes
}

// New prepares a fit, which comparisons call by name.
func New(name string, fit *findings.Fit, opt Options) (*Fit, error) {
	f := &Fit{Options: opt, name: name, fit: fit, obs: fit.Model.Obs, post: fit.Posterior(), rows: map[int][]int32{}, modes: map[int]posterior.Modes{}}
	places, err := table.Locate(f.obs.Columns, opt.Columns)
	if err != nil {
		return nil, input.Errorf("in the fit, %w", err)
	}
	f.Columns = nil
	for _, place := range places {
		f.Columns = append(f.Columns, f.obs.Columns[place])
	}
	if opt.Truth != nil {
		if s := opt.Truth.Space(); !s.SameMeasure(&f.obs.Space) || len(s.Columns) != len(f.obs.Columns) {
			return nil, input.Errorf("the true mixture is for %s, but the fit is for %s: give one for the same kind of data", describe(&s), describe(&f.obs.Space))
		}
	}
	all := make([]int32, f.obs.Len())
	for i := range all {
		all[i] = int32(i)
	}
	f.rows[posterior.Pooled] = all
	for i, group := range f.obs.Group {
		f.rows[int(group)] = append(f.rows[int(group)], int32(i))
	}
	f.columns = f.makeColumns()
	return f, nil
}

func (f *Fit) mixture() bool { return f.fit.Model.Mixing.Mixes() }

// count returns how often a row occurred. It leaves out heaps, as the density does.
func (f *Fit) count(row int32) float64 { return float64(f.obs.SmoothCount(int(row))) }

// size returns the number of observations in a group.
func (f *Fit) size(group int) float64 {
	total := 0.0
	for _, row := range f.rows[group] {
		total += f.count(row)
	}
	return total
}

// groupTitle names a group, or posterior.Pooled, with its size. It is empty if the fit has no groups.
func (f *Fit) groupTitle(group int) string {
	if f.obs.Groups == nil {
		return ""
	}
	name := findings.AllGroups + " together"
	if group != posterior.Pooled {
		name = f.obs.Groups[group]
	}
	return name + " (" + words.Int(int64(f.size(group))) + ")"
}

// groupNotes says whose rows a figure shows, where no one panel's title could.
func (f *Fit) groupNotes(group int) []string {
	if f.obs.Groups == nil {
		return nil
	}
	return []string{f.obs.GroupColumn + ": " + f.groupTitle(group) + "."}
}

// sample returns n observations of a group, or all if it has no more. A row with a
// count may recur.
func (f *Fit) sample(group, n int) []int32 {
	rows, total := f.rows[group], f.size(group)
	picks := make([]int32, int(min(float64(n), total)))
	// One from each stratum, at random, since rows often come in a repeating order.
	r, stride := rng.New(seed), total/float64(len(picks))
	at, reach := 0, f.count(rows[0])
	for i := range picks {
		for target := (float64(i) + r.Float64()) * stride; reach <= target && at < len(rows)-1; reach += f.count(rows[at]) {
			at++
		}
		picks[i] = rows[at]
	}
	return picks
}

// rowName names an observation as the user knows it.
func (f *Fit) rowName(row int32) string {
	name := "row " + strconv.Itoa(int(f.obs.Row[row]))
	if f.obs.IDs != nil {
		name = f.obs.IDs[row] + ", " + name
	}
	if f.obs.Group != nil {
		name += ", " + f.obs.GroupName(int(row))
	}
	if f.obs.Incomplete(int(row)) {
		name += ", partly imputed"
	}
	if f.obs.Count != nil {
		name += ", count " + words.Int(f.obs.Count[row])
	}
	return name
}

// truthAt returns the true density at the points, or nil if a group has none to show.
func (f *Fit) truthAt(group int, points [][]float64) []float64 {
	if f.Truth == nil || group != posterior.Pooled {
		return nil
	}
	return f.Truth.Density(points)
}

// shownColumns returns the columns that were asked for, or else the limit columns
// that best separate the clusters, with a note if any are left out.
func (f *Fit) shownColumns(limit int) (shown []column, notes []string) {
	if f.Columns != nil {
		for _, name := range f.Columns {
			shown = append(shown, f.columns[slices.Index(f.obs.Columns, name)])
		}
		return shown, nil
	}
	if len(f.columns) <= limit {
		return f.columns, nil
	}
	for _, c := range f.partition.Separating(limit) {
		shown = append(shown, f.columns[c])
	}
	which := "that best separate the clusters"
	if len(f.partition.Clusters) == 1 {
		which = "that come first"
	}
	return shown, []string{"These are the " + strconv.Itoa(limit) + " of " + words.Count(len(f.columns), "column") + " " + which + "."}
}
