package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/document"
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
	if f.partition, err = f.fit.Posterior().Partition(posterior.VI); err != nil {
		return err
	}
	f.add(f.clusters())
	if index, err := f.partition.AdjustedRand(f.obs.Labels); err == nil {
		f.add(document.Section{
			Topic: document.Labels, Claim: "Adjusted Rand index against " + f.obs.LabelColumn + ": " + words.Fixed(index, 3) + ".",
			Details: []string{"1 means that the clusters match those labels exactly, and 0 is what chance would give."},
		})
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
	if f.partition.Coarse() {
		say("The model uses about %d components, but they overlap so much that this partition joins many of them. "+
			"`stickbreak clusters --loss binder` tends to give a finer one.", count.Mode())
	} else if len(shares) > max(len(p.Modes().Peaks), 1) {
		say("There are more clusters than peaks, so some overlap. They may describe a skewed shape rather than separate populations.")
	}
	if shown != nil {
		s.Table = f.clusterTable(shown)
		s.Notes = append(f.omitted(len(shown), "cluster"), `Each weight has its 95% interval. "In draws" is the share of the posterior that has the cluster. `+
			"The other columns show the mean ± standard deviation of its rows.")
	}
	s.Notes = append(s.Notes, "A cluster need not be a separate population: several can make up one peak.",
		fmt.Sprintf("Number of components, tiny ones included: %s.", describeCount(count)),
		fmt.Sprintf("The prior expected %s components (%s), and the posterior expects %s.", words.Fixed(prior.Mean(), 1), countInterval(prior), words.Fixed(count.Mean(), 1)))
	return s
}

func (f *Findings) clusterTable(shown []int) [][]document.Cell {
	columns := f.dataColumns()
	table := [][]document.Cell{slices.Concat(document.Cells("cluster", "rows", "weight", "in draws"), columns)}
	for _, k := range first(shown, f.room.rows) {
		cluster := f.partition.Clusters[k]
		row := []document.Cell{clusterCell(k), {Text: words.Int(cluster.Size)}, weightCell(cluster.Share), {Text: words.Percent(cluster.Support)}}
		if cluster.Transient {
			row[0].Detail = "fleeting"
		}
		for c := range columns {
			size := finer(cmp.Or(f.scale(c), cluster.Centre[c]), 10*cluster.Spread[c])
			row = append(row, document.Cell{Text: words.Beside(cluster.Centre[c], size), Detail: "± " + words.Beside(cluster.Spread[c], size)})
		}
		table = append(table, row)
	}
	return table
}

func clusterCell(k int) document.Cell {
	return document.Cell{Text: strconv.Itoa(k + 1), Cluster: k + 1}
}

func weightCell(e posterior.Estimate) document.Cell {
	return document.Cell{Text: words.Fixed(e.Mean, 2), Detail: words.Fixed(e.Lower, 2) + "–" + words.Fixed(e.Upper, 2)}
}
