package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/figure"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// The most that a table shows. Its note says where the rest are.
const (
	mostRows     = 1000
	mostColumns  = 16
	unfoldedRows = 20
)

// A grid is a table. The first cell of each row names it.
type grid struct {
	Title, Note string
	Header      []cell
	Rows        []row
}

// Long tells that the table starts folded.
func (g *grid) Long() bool { return len(g.Rows) > unfoldedRows }

type row struct {
	Cells []cell
	// Group is the index of the group that the row describes, or empty.
	Group string
}

type cell struct {
	// Detail goes in small type below Text, and Colour in a swatch before it.
	Text, Detail, Colour string
	Faint                bool
}

func cells(texts ...string) []cell {
	all := make([]cell, len(texts))
	for i, text := range texts {
		all[i].Text = text
	}
	return all
}

func clusterCell(k int) cell {
	return cell{Text: strconv.Itoa(k + 1), Colour: fmt.Sprintf("#%06x", figure.ClusterColour(k+1))}
}

func weightCell(e posterior.Estimate) cell {
	return cell{Text: words.Fixed(e.Mean, 2), Detail: words.Fixed(e.Lower, 2) + "–" + words.Fixed(e.Upper, 2)}
}

// shownColumns returns the data columns that fit in a table, and says so in its note if some do not.
func (a *analysis) shownColumns(g *grid) []string {
	if len(a.obs.Columns) > mostColumns {
		g.Note += fmt.Sprintf(" These are the first %d columns; “stickbreak summary --json” has them all.", mostColumns)
	}
	return a.obs.Columns[:min(len(a.obs.Columns), mostColumns)]
}

func (a *analysis) modeTable() *grid {
	if len(a.modes.Peaks) == 0 {
		return nil
	}
	g := &grid{Title: "Peaks", Note: "Below each position is its 95% interval. Share is the part of the population on the peak's slopes, " +
		"and certainty is the probability that the peak is there at all."}
	columns := a.shownColumns(g)
	g.Header = cells(slices.Concat([]string{"Peak", "Share", "Certainty"}, columns)...)
	for i, m := range a.modes.Peaks {
		r := cells(strconv.Itoa(i+1), words.Percent(m.Mass), words.Percent(m.Support))
		if m.Boundary {
			r[0].Detail = "at the edge"
		}
		for c := range columns {
			r = append(r, cell{Text: a.value(c, m.At[c]), Detail: words.Beside(m.Lower[c], a.scales[c]) + " to " + words.Beside(m.Upper[c], a.scales[c])})
		}
		g.Rows = append(g.Rows, row{Cells: r})
	}
	return g
}

func (a *analysis) clusterTable() *grid {
	if !a.mixture {
		return nil
	}
	g := &grid{Title: "Size and position of each cluster", Note: "Below each weight is its 95% interval, and below each mean the standard deviation of the cluster's rows. " +
		"Certainty is the probability that the cluster is there at all."}
	if len(a.stable) < len(a.partition.Clusters) {
		g.Note += " A fleeting cluster is too small or too uncertain to interpret."
	}
	columns := a.shownColumns(g)
	g.Header = cells(slices.Concat([]string{"Cluster", "Size", "Weight", "Certainty"}, columns)...)
	for k, cluster := range a.partition.Clusters {
		r := []cell{clusterCell(k), {Text: words.Int(cluster.Size)}, weightCell(cluster.Share), {Text: words.Percent(cluster.Support)}}
		if cluster.Transient {
			r[0].Detail = "fleeting"
		}
		for c := range columns {
			r = append(r, cell{Text: a.value(c, cluster.Centre[c]), Detail: "± " + words.Beside(cluster.Spread[c], a.scales[c])})
		}
		g.Rows = append(g.Rows, row{Cells: r})
	}
	return g
}

func (a *analysis) weightTable() *grid {
	if !a.mixture || a.obs.Groups == nil {
		return nil
	}
	g := &grid{
		Title: "Weights by " + a.obs.GroupColumn, Header: cells(a.obs.GroupColumn, "Size"),
		Note: "Each cluster's share of each group, with its 95% interval. Where it is grey and in brackets, the cluster probably holds no row of the group.",
	}
	shown := a.stable[:min(len(a.stable), mostColumns)]
	for _, k := range shown {
		g.Header = append(g.Header, clusterCell(k))
	}
	g.Header = append(g.Header, cell{Text: "Other"})
	groups := make([]int, len(a.weights))
	for j := range groups {
		groups[j] = j
	}
	if slices.SortFunc(groups, a.byName); len(groups) > mostRows {
		groups = groups[:mostRows]
		g.Note += fmt.Sprintf(" These are the first %s groups; “stickbreak weights” has them all.", words.Int(mostRows))
	}
	for _, j := range groups {
		weights := a.weights[j]
		r, other := cells(weights.Group, words.Int(weights.Size)), 1.0
		for _, k := range shown {
			c := weightCell(weights.Clusters[k].Estimate)
			if weights.Clusters[k].Present < present {
				c.Text, c.Faint = "("+c.Text+")", true
			}
			r, other = append(r, c), other-weights.Clusters[k].Mean
		}
		g.Rows = append(g.Rows, row{append(r, cell{Text: words.Fixed(max(other, 0), 2)}), strconv.Itoa(j)})
	}
	return g
}

func (a *analysis) diagnosticTable() *grid {
	g := &grid{
		Title: "Diagnostics", Header: cells("Quantity", "Settled", "R-hat", "Bulk ESS", "Tail ESS", "Mean"),
		Note: fmt.Sprintf("A quantity has settled when R-hat, which compares the chains, is at most %v, and the bulk effective sample size (ESS) is at least %d. "+
			"Below each mean is its Monte Carlo standard error.", run.MaxRHat, run.MinESS),
	}
	for _, q := range a.Diagnostics().Quantities {
		settled := "no"
		if q.Converged {
			settled = "yes"
		}
		r := cells(figure.QuantityName(q.Name), settled, words.Fixed(q.RHat, 3), words.Fixed(q.BulkESS, 0), words.Fixed(q.TailESS, 0), words.Figure(q.Mean))
		if r[5].Detail = "± " + words.Figure(q.MCSE); q.Constant {
			r[5].Detail = "constant"
		}
		if q.Verdict == "" {
			r[0].Detail = "not part of the verdict"
		}
		g.Rows = append(g.Rows, row{Cells: r})
	}
	return g
}

func (c comparison) table() *grid {
	if c.ranks == nil {
		return nil
	}
	g := &grid{
		Title: "Predictive scores", Header: cells("Fit", "LOO", "Behind the best", "LPML", "WAIC", "Clusters", "Peaks", "Settled"),
		Note: "LOO, LPML and WAIC each estimate how well a fit predicts rows that it has not seen, as a log density: higher is better. " +
			"Below each gap in LOO is its standard error. The numbers of clusters and peaks are the most probable ones.",
	}
	for place, rank := range c.ranks {
		fit, settled := c.fits[place], "no"
		if fit.Diagnostics().Density {
			settled = "yes"
		}
		r := cells(fit.Name, words.Fixed(rank.LOO.Value, 1), "best", words.Fixed(rank.LPML.Value, 1), words.Fixed(rank.WAIC.Value, 1),
			likeliest(fit.Posterior().ComponentCount()), likeliest(fit.Posterior().Modes().Count), settled)
		r[0].Detail = fit.Info().Kernel + ", " + fit.Info().Mixing
		if len(rank.Unreliable) > 0 {
			r[1].Detail = words.Count(len(rank.Unreliable), "unreliable row")
		}
		if place > 0 {
			r[2] = cell{Text: words.Fixed(-rank.LOODiff.Value, 1), Detail: "± " + words.Fixed(rank.LOODiff.SE, 1)}
		}
		if rank.WithinNoise {
			r[2].Detail += ", within noise"
		}
		g.Rows = append(g.Rows, row{Cells: r})
	}
	return g
}

func likeliest(d posterior.Distribution) string {
	if len(d) == 0 {
		return words.NA
	}
	return fmt.Sprintf("%d (%s)", d.Mode(), words.Percent(d[d.Mode()]))
}
