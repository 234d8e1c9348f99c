package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// addClusters adds the clusters, and how they stand to any known classes and groups.
func (f *Findings) addClusters() (err error) {
	if !f.fit.Model.Mixing.Mixes() {
		f.add(document.Section{
			Topic: document.Clusters, Title: "Clusters",
			Claim: "No clusters were sought.", Details: []string{"This model is " + f.fit.describe() + ", not a mixture."},
		})
		return nil
	}
	f.add(f.clusters())
	if f.obs.Labels != nil {
		f.add(f.labels())
	}
	if f.obs.Groups == nil {
		return nil
	}
	if f.weights, err = f.partition.Weights(posterior.DefaultLevel); err == nil && f.stable != nil {
		f.add(f.groups())
	}
	return err
}

func (f *Findings) clusters() document.Section {
	var shares, fleeting []string
	var fleetingRows int64
	var shown []int
	total := float64(f.obs.Total())
	for k, c := range f.partition.Clusters {
		if c.Transient {
			fleeting, fleetingRows = append(fleeting, strconv.Itoa(k+1)), fleetingRows+c.Size
		} else {
			f.stable, shares = append(f.stable, k), append(shares, words.Percent(float64(c.Size)/total))
		}
		if !c.Transient || f.room.wide {
			shown = append(shown, k)
		}
	}
	s := document.Section{Topic: document.Clusters, Title: "Clusters", Claim: "The data form " + words.Count(len(shares), "cluster") + "."}
	say := func(format string, args ...any) { s.Details = append(s.Details, fmt.Sprintf(format, args...)) }
	switch n := len(shares); {
	case n == 0:
		s.Claim = "No cluster is clear."
		say("The rows can be divided in too many different ways for any one division to be trusted.")
	case n == 1:
		say("It holds %s of the observations.", shares[0])
	case n <= listed:
		say("They hold %s of the observations.", words.List(shares, listed))
	default:
		say("The largest hold %s of the observations.", words.List(shares[:listed], listed))
	}
	if fleeting != nil {
		say("Too small or too fleeting to interpret: cluster %s, with %s in all.", words.List(fleeting, listed), words.Count(fleetingRows, "observation"))
	}
	p := f.fit.Posterior()
	count, prior := p.ComponentCount(), p.PriorComponentCount()
	if f.partition.Joined() && len(shares) > 0 {
		say("%s", sureOf(f.partition.Count, len(shares), "cluster"))
	}
	s.Details = append(s.Details, f.againstPeaks()...)
	if shown != nil {
		s.Table = f.clusterTable(shown)
		centre := "mean"
		if f.obs.Kind == space.Parts {
			centre = "geometric mean"
		}
		s.Notes = append(f.omitted(len(shown), "cluster"), `Each weight has its 95% interval. "In draws" is the share of the posterior that has the cluster. `+
			"The other columns show the "+centre+" ± standard deviation of its rows.")
	}
	if f.partition.Joined() {
		s.Notes = append(s.Notes, "Number of clusters: "+describeCount(f.partition.Count)+".",
			"A cluster is one component of the mixture, or several that make up one shape.")
	} else {
		s.Notes = append(s.Notes, "Each of these clusters is a single component, and need not be a separate population: several can make up one peak.")
	}
	s.Notes = append(s.Notes,
		fmt.Sprintf("Number of components, tiny ones included: %s.", describeCount(count)),
		fmt.Sprintf("The prior expected %s components (%s), and the posterior expects %s.", words.Fixed(prior.Mean(), 1), countInterval(prior), words.Fixed(count.Mean(), 1)))
	return s
}

// againstPeaks explains why there are more or fewer clusters than peaks.
func (f *Findings) againstPeaks() []string {
	p := f.fit.Posterior()
	clusters, peaks, joined := len(f.stable), len(p.Modes().Peaks), f.partition.Joined()
	switch {
	case f.partition.Coarse():
		return []string{fmt.Sprintf("The model uses about %d components, but they overlap so much that this partition joins many of them. "+
			"`--loss binder` tends to give a finer one.", p.ComponentCount().Mode())}
	case clusters > max(peaks, 1) && !joined:
		return []string{"There are more clusters than peaks, so some overlap. They may describe a skewed shape rather than separate populations."}
	case clusters > max(peaks, 1) && f.fit.Model.Mixing.GroupsDiffer() && len(f.obs.Groups) > 1:
		return []string{"Some clusters overlap with no valley between them. They are kept apart because the draws divide them alike, or the groups differ in them."}
	case clusters > max(peaks, 1):
		return []string{"Some clusters overlap with no valley between them. They are kept apart because the draws divide them alike."}
	case joined && clusters > 0 && peaks > len(f.partition.Clusters):
		return []string{"Some peaks share a cluster: the valley between them is too slight for the draws to agree on a border."}
	}
	return nil
}

// labels sets the clusters against the known classes.
func (f *Findings) labels() document.Section {
	index, _ := f.partition.AdjustedRand(f.obs.Labels) // the fit's own labels cannot be too few
	counts, _ := f.partition.CrossTable(f.obs.Labels)
	s := document.Section{
		Topic: document.Labels, Title: "Clusters against " + f.obs.LabelColumn,
		Claim: "Adjusted Rand index against " + f.obs.LabelColumn + ": " + words.Fixed(index, 3) + ".", Names: 1,
		Details: []string{"1 means that the clusters match those labels exactly, and 0 is what chance would give."},
		Notes:   []string{"The table counts each label's observations in each cluster."},
	}
	shown, header := min(len(counts), 2*f.room.clusters), document.Cells(f.obs.LabelColumn)
	for k := range shown {
		header = append(header, clusterCell(k))
	}
	if shown < len(counts) {
		header = append(header, document.Cell{Text: "others"})
	}
	s.Table = [][]document.Cell{header}
	labels := byName(f.obs.LabelNames[:len(counts[0])])
	for _, label := range first(labels, f.room.rows) {
		sums := make([]int64, len(header)-1)
		for k, row := range counts {
			sums[min(k, shown)] += row[label]
		}
		row := document.Cells(f.obs.LabelNames[label])
		for _, n := range sums {
			row = append(row, countCell(n))
		}
		s.Table = append(s.Table, row)
	}
	if more := len(labels) - f.room.rows; more > 0 {
		s.Notes = append(s.Notes, "`stickbreak summary --json` has "+words.Count(more, "more label")+".")
	}
	return s
}

func (f *Findings) clusterTable(shown []int) [][]document.Cell {
	columns := f.dataColumns()
	table := [][]document.Cell{slices.Concat(document.Cells("cluster", "rows", "weight", "in draws"), columns, document.Cells(first(f.obs.Covariates(), f.room.columns)...))}
	for _, k := range first(shown, f.room.rows) {
		cluster := f.partition.Clusters[k]
		row := []document.Cell{clusterCell(k), countCell(cluster.Size), weightCell(cluster.Share), percentCell(cluster.Support)}
		if cluster.Transient {
			row[0].Detail = "fleeting"
		}
		for _, c := range f.columns {
			row = append(row, spreadCell(cluster.Centre[c], cluster.Spread[c], cmp.Or(f.scale(c), cluster.Centre[c])))
		}
		for c, centre := range first(cluster.GivenCentre, f.room.columns) {
			row = append(row, spreadCell(centre, cluster.GivenSpread[c], f.obs.Given.Scale[c]))
		}
		table = append(table, row)
	}
	return table
}
