package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	// A cluster is found in a group if it holds a row of it with probability present, and is more than a trace.
	// A trace weighs under traceWeight, and under traceShare of what the cluster weighs in another group.
	present, traceWeight, traceShare = 0.5, 0.02, 0.25
	// notable is the weight from which a cluster is named in the sentence on a group.
	notable = 0.05
)

const groupsAlike = "This model gives every group the same distribution."

// AllGroups names what is true of the rows as a whole, where it could be taken for one group's.
const AllGroups = "all groups"

func quoted(name string) string { return "“" + name + "”" }

// Quoted returns a group's name as it stands in a sentence.
func (fit *Fit) Quoted(group int) string { return quoted(fit.Model.Obs.Groups[group]) }

func (f *Findings) groups() document.Section {
	s := document.Section{Topic: document.Groups, Title: "Weight of each cluster in each group", Names: 1}
	s.Table, s.Notes = f.weightTable()
	if !f.fit.Model.Mixing.GroupsDiffer() {
		s.Notes = append(s.Notes, groupsAlike)
		return s
	}
	s.Claim = "Every cluster is found in every group, which does not make the groups alike."
	for _, k := range f.stable {
		where, everywhere := f.whereFound(k)
		if !everywhere {
			s.Claim = "Not every cluster is found in every group."
		}
		s.Details = append(s.Details, fmt.Sprintf("Cluster %d %s.", k+1, where))
	}
	s.Details = append(first(s.Details, f.room.described), "Each percentage is the cluster's share of that group.")
	// Sharing the only cluster is no finding.
	if len(f.stable) == 1 || len(f.weights) == 1 {
		s.Claim, s.Details = "", nil
	}
	if len(f.weights) > 1 {
		s.Notes = append(s.Notes, "Groups with the same weights can still differ within a cluster.")
	}
	return s
}

// lacks returns a test of whether cluster k is absent from a group, or is only a trace.
func (f *Findings) lacks(k int) func(posterior.GroupWeights) bool {
	most := 0.0
	for _, g := range f.weights {
		most = max(most, g.Clusters[k].Mean)
	}
	return func(g posterior.GroupWeights) bool {
		return g.Clusters[k].Present < present || g.Clusters[k].Mean < min(traceWeight, traceShare*most)
	}
}

// whereFound says in which groups cluster k is found, the weightiest first.
func (f *Findings) whereFound(k int) (where string, everywhere bool) {
	const named = 4
	lacks := f.lacks(k)
	holders := slices.DeleteFunc(slices.Clone(f.weights), lacks)
	traces := slices.ContainsFunc(f.weights, func(g posterior.GroupWeights) bool { return lacks(g) && g.Clusters[k].Present >= present })
	slices.SortStableFunc(holders, func(a, b posterior.GroupWeights) int { return cmp.Compare(b.Clusters[k].Mean, a.Clusters[k].Mean) })
	var names []string
	for _, g := range first(holders, named) {
		names = append(names, quoted(g.Group)+" ("+words.Percent(g.Clusters[k].Mean)+")")
	}
	switch n := len(holders); {
	case n == 0:
		where = "is not clearly present in any one group"
	case n == 1 && traces:
		where = "is found in " + names[0] + ", with only traces elsewhere"
	case n == 1:
		where = "is found only in " + names[0]
	case n == len(f.weights):
		least := holders[n-1]
		where = fmt.Sprintf("is shared by all %s, and weighs most in %s and least in %s (%s)", words.Count(n, "group"), names[0], quoted(least.Group), words.Percent(least.Clusters[k].Mean))
	case n <= named:
		where = "is shared by " + words.List(names, named)
	default:
		where = fmt.Sprintf("is shared by %d of the %d groups, and weighs most in %s", n, len(f.weights), words.List(names[:2], named))
	}
	return where, len(holders) == len(f.weights)
}

func (f *Findings) weightTable() (table [][]document.Cell, notes []string) {
	clusters, header := first(f.stable, f.room.clusters), document.Cells(f.obs.GroupColumn, "rows")
	lacks := map[int]func(posterior.GroupWeights) bool{}
	for _, k := range clusters {
		header, lacks[k] = append(header, clusterCell(k)), f.lacks(k)
	}
	table = append(table, append(header, document.Cell{Text: "other"}))
	groups, notes := f.fit.LargestGroups(f.room.groups)
	for _, j := range f.fit.ByName(groups) {
		g := f.weights[j]
		row, other := []document.Cell{{Text: g.Group, Group: j + 1}, countCell(g.Size)}, 1.0
		for _, k := range clusters {
			cell := weightCell(g.Clusters[k].Estimate)
			if cell.Faint = lacks[k](g); !f.room.wide {
				cell.Detail = ""
			}
			if cell.Faint {
				cell.Exact.Remark = "absent or a trace"
			}
			row, other = append(row, cell), other-g.Clusters[k].Mean
		}
		table = append(table, append(row, fixedCell(max(other, 0), 2)))
	}
	return table, append(notes, "A weight in brackets means that the cluster probably holds no row of the group, or only a trace of it.",
		"`stickbreak weights` gives the whole table, with 95% intervals.")
}

func (fit *Fit) groupSizes() []int64 {
	obs := fit.Model.Obs
	sizes := make([]int64, len(obs.Groups))
	for i, j := range obs.Group {
		sizes[j] += obs.CountOf(i)
	}
	return sizes
}

// LoneGroups says so if most groups have one observation, and is otherwise empty.
func (fit *Fit) LoneGroups() string {
	sizes, lone := fit.groupSizes(), 0
	for _, n := range sizes {
		if n == 1 {
			lone++
		}
	}
	if !fit.ComparesGroups() || 2*lone <= len(sizes) {
		return ""
	}
	return fmt.Sprintf("%s of the %s in column %q have only one row, which says almost nothing of a group. "+
		"If that column names the rows, give it as Options.ID and not as Options.Group.",
		words.Int(lone), words.Count(len(sizes), "group"), fit.Model.Obs.GroupColumn)
}

// LargestGroups returns the n largest groups, largest first, with a note if there are more.
func (fit *Fit) LargestGroups(n int) (groups []int, notes []string) {
	sizes := fit.groupSizes()
	for j := range sizes {
		groups = append(groups, j)
	}
	slices.SortStableFunc(groups, func(g, h int) int { return cmp.Compare(sizes[h], sizes[g]) })
	if len(groups) > n {
		notes = []string{fmt.Sprintf("These are the %s largest of %s.", words.Int(n), words.Count(len(groups), "group"))}
	}
	return first(groups, n), notes
}

// ByName returns groups in the order of their names, or of their numbers where the names are numbers.
func (fit *Fit) ByName(groups []int) []int {
	return slices.SortedFunc(slices.Values(groups), nameOrder(fit.Model.Obs.Groups))
}

// byName returns the indices of all the names, in that order.
func byName(names []string) []int {
	order := make([]int, len(names))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, nameOrder(names))
	return order
}

func nameOrder(names []string) func(g, h int) int {
	return func(g, h int) int {
		x, _ := strconv.ParseFloat(names[g], 64) // 0 for a word
		y, _ := strconv.ParseFloat(names[h], 64)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(strings.ToLower(names[g]), strings.ToLower(names[h])), g-h)
	}
}

// Group describes one group in a sentence or two.
func (f *Findings) Group(j int) string {
	text := f.fit.Quoted(j) + " has " + words.Count(f.sizes[j], "observation") + "."
	if !f.fit.Model.Mixing.GroupsDiffer() {
		return text + " " + groupsAlike
	}
	g := f.weights[j]
	if f.survey != nil && len(f.obs.Columns) == 1 {
		if e, ok := f.survey.Of(j, f.obs.Columns[0], posterior.Mean); ok {
			cell := f.estimateCell(e, 0)
			text += fmt.Sprintf(" Its %s is %s (95%% interval %s).", f.fit.QuantityName(posterior.Mean), f.withUnit(cell.Text, 0), cell.Detail)
		}
	}
	var parts []string
	for _, k := range slices.SortedStableFunc(slices.Values(f.stable), func(k, l int) int { return cmp.Compare(g.Clusters[l].Mean, g.Clusters[k].Mean) }) {
		if g.Clusters[k].Mean >= notable {
			parts = append(parts, fmt.Sprintf("%s cluster %d", words.Percent(g.Clusters[k].Mean), k+1))
		}
	}
	if parts != nil {
		text += " It is about " + words.List(parts, listed) + "."
	}
	return text
}
