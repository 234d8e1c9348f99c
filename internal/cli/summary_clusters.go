package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// The weight table shows the largest groups and clusters, up to these numbers.
const (
	groupsShown  = 15
	weightsShown = 8
)

// present is the probability from which a cluster counts as present in a group.
const present = 0.5

func (p *page) clusters(fit *stickbreak.Result, path string) error {
	if fit.Info().Mixing == string(mixing.Single) {
		return nil
	}
	partition, err := fit.Posterior().Partition(posterior.VI)
	if err != nil {
		return err
	}
	var stable []int
	var transient []string
	var transientRows int64
	for k, c := range partition.Clusters {
		if c.Transient {
			transient, transientRows = append(transient, strconv.Itoa(k+1)), transientRows+c.Size
		} else {
			stable = append(stable, k)
		}
	}
	o := fit.Data()
	p.heading("Clusters")
	if stable != nil {
		p.clusterTable(o, partition.Clusters, stable)
	}
	if transient != nil {
		p.paragraph(fmt.Sprintf("Too small or too fleeting to interpret: cluster %s, with %s in all.",
			words.List(transient, listed), words.Count(transientRows, "row")))
	}
	p.paragraph(fmt.Sprintf("Number of occupied clusters, tiny ones included: %s.", describeCount(fit.Posterior().ComponentCount())))
	p.paragraph("A cluster need not be a separate population: several can make up one peak.")
	if partition.Coarse() {
		p.paragraph("Here they overlap so much that this partition joins many of them. `clusters --loss binder` tends to give a finer one.")
	}
	if index, err := partition.AdjustedRand(o.Labels); err == nil {
		p.paragraph(fmt.Sprintf("Adjusted Rand index against %s: %s (1 is full agreement, 0 is chance).", o.LabelColumn, words.Fixed(index, 3)))
	}
	if o.Groups == nil || stable == nil {
		return nil
	}
	groups, err := partition.Weights(posterior.DefaultLevel)
	if err != nil {
		return err
	}
	p.heading("Weight of each cluster in each group")
	p.weightTable(o.GroupColumn, groups, stable, path)
	p.sharing(groups, stable)
	return nil
}

func (p *page) clusterTable(o *stickbreak.Observations, clusters []posterior.Cluster, stable []int) {
	scale, shown := scales(o), min(len(o.Columns), columnsShown)
	rows := [][]string{append([]string{"cluster", "rows", "weight (95%)"}, o.Columns[:shown]...)}
	for _, k := range stable[:min(len(stable), rowsShown)] {
		c := clusters[k]
		row := []string{
			strconv.Itoa(k + 1), words.Int(c.Size),
			fmt.Sprintf("%s (%s-%s)", words.Fixed(c.Share.Mean, 2), words.Fixed(c.Share.Lower, 2), words.Fixed(c.Share.Upper, 2)),
		}
		for column := range shown {
			size := finer(cmp.Or(scale[column], c.Centre[column]), 10*c.Spread[column])
			row = append(row, words.Beside(c.Centre[column], size)+" ± "+words.Beside(c.Spread[column], size))
		}
		rows = append(rows, row)
	}
	p.table(0, rows)
	p.paragraph("Each column shows the mean ± standard deviation of the cluster's rows.")
	p.omitted(len(stable), "cluster", len(o.Columns))
}

func (p *page) weightTable(column string, groups []posterior.GroupWeights, stable []int, path string) {
	shown := groups
	if len(groups) > groupsShown {
		shown = slices.SortedStableFunc(slices.Values(groups), func(a, b posterior.GroupWeights) int { return cmp.Compare(b.Size, a.Size) })[:groupsShown]
	}
	stable = stable[:min(len(stable), weightsShown)]
	header := []string{column, "rows"}
	for _, k := range stable {
		header = append(header, strconv.Itoa(k+1)+" ")
	}
	rows := [][]string{append(header, "rest")}
	for _, g := range shown {
		row, rest := []string{g.Group, words.Int(g.Size)}, 1.0
		for _, k := range stable {
			cell := words.Fixed(g.Clusters[k].Mean, 2) + " "
			if g.Clusters[k].Present < present {
				cell = "(" + words.Fixed(g.Clusters[k].Mean, 2) + ")"
			}
			row, rest = append(row, cell), rest-g.Clusters[k].Mean
		}
		rows = append(rows, append(row, words.Fixed(max(rest, 0), 2)))
	}
	p.table(1, rows)
	p.paragraph("In brackets: the cluster probably holds no row of the group.")
	if len(shown) < len(groups) {
		p.paragraph(fmt.Sprintf("These are the %d largest of %s.", len(shown), words.Count(len(groups), "group")))
	}
	p.line("The whole table, with intervals: stickbreak weights " + words.ShellPath(path))
}

// sharing says in which groups each cluster is present.
func (p *page) sharing(groups []posterior.GroupWeights, stable []int) {
	const named = 4
	for _, k := range stable[:min(len(stable), rowsShown)] {
		holders := slices.DeleteFunc(slices.Clone(groups), func(g posterior.GroupWeights) bool { return g.Clusters[k].Present < present })
		slices.SortStableFunc(holders, func(a, b posterior.GroupWeights) int { return cmp.Compare(b.Clusters[k].Mean, a.Clusters[k].Mean) })
		var names []string
		for _, g := range holders {
			names = append(names, g.Group)
		}
		var where string
		switch n := len(names); {
		case n == 0:
			where = "is not clearly present in any one group"
		case n == 1:
			where = "is found only in " + names[0]
		case n == len(groups):
			where = "is shared by all " + words.Count(n, "group")
		case n <= named:
			where = "is shared by " + words.List(names, named)
		default:
			where = fmt.Sprintf("is shared by %d of the %d groups, and weighs most in %s", n, len(groups), words.List(names[:2], named))
		}
		p.paragraph(fmt.Sprintf("Cluster %d %s.", k+1, where))
	}
}
