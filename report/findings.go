package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

const (
	// present is the probability from which a cluster counts as present in a group.
	present = 0.5
	// firm is the share of draws from which a peak is stated without a warning.
	firm = 0.8
)

// A finding is a claim in a few words, and its detail.
type finding struct{ Claim, Detail string }

// A verdict says how far the findings can be trusted.
type verdict struct {
	// Grade is "good", "partial" or "poor".
	Grade string
	finding
	// Evidence holds the figures behind it.
	Evidence []string
}

func (a *analysis) title() string {
	if len(a.obs.Columns) == 1 {
		return "The distribution of " + a.obs.Columns[0]
	}
	return words.List(a.obs.Columns, 4)
}

func (a *analysis) subtitle() string {
	text := words.Count(a.obs.Total(), "observation") + " from " + filepath.Base(a.obs.Source)
	if a.obs.Groups != nil {
		text += ", in " + words.Count(len(a.obs.Groups), "group") + " by " + a.obs.GroupColumn
	}
	if a.obs.Skipped > 0 {
		text += "; " + words.Count(a.obs.Skipped, "row") + " with a missing value left out"
	}
	return text
}

func (a *analysis) verdict() verdict {
	const more = " The command “stickbreak resume” continues it."
	density, clusters := a.Verdicts()
	v := verdict{Evidence: []string{density}}
	if a.mixture {
		v.Evidence = append(v.Evidence, clusters)
	}
	switch d := a.Diagnostics(); {
	case !d.Density:
		v.Grade, v.Claim = "poor", "Do not rely on these results yet."
		v.Detail = "The computation has not run long enough to settle, so everything here is rough and may change." + more
	case a.mixture && !d.Clusters:
		v.Grade, v.Claim = "partial", "The shape of the distribution has settled, but the number of clusters has not."
		v.Detail = "You can use the density and its peaks. Treat the clusters as provisional until the computation has run for longer." + more
	default:
		v.Grade, v.Claim = "good", "The computation has settled."
		v.Detail = "Running it for longer should change little. Whether the model suits the data is a separate question, which the check below helps to answer."
	}
	if len(a.Info().Chains) == 1 {
		v.Detail += " It was run only once, so there is no evidence that other starting points lead to the same answer."
	}
	return v
}

func (a *analysis) findings() []finding {
	findings := []finding{a.peakFinding()}
	if !a.mixture {
		return append(findings, finding{"No clusters were sought.", "This model is one " + kernelName(a.Info().Kernel) + " distribution, not a mixture."})
	}
	findings = append(findings, a.clusterFinding())
	if len(a.obs.Groups) > 1 && len(a.stable) > 1 && a.Info().Mixing == string(mixing.HDP) {
		findings = append(findings, a.groupFinding())
	}
	if index, err := a.partition.AdjustedRand(a.obs.Labels); err == nil {
		findings = append(findings, finding{
			"Agreement with " + a.obs.LabelColumn + " is " + words.Fixed(index, 2) + ".",
			"On this scale, the adjusted Rand index, 1 means that the clusters match those labels exactly, and 0 is what chance would give.",
		})
	}
	return findings
}

// value writes a value of a column, with its unit.
func (a *analysis) value(column int, x float64) string {
	number := words.Beside(x, a.scales[column])
	if a.obs.Unit == space.Degrees {
		return number + "°"
	}
	return strings.TrimSpace(number + " " + a.obs.UnitOf(column))
}

func (a *analysis) peakFinding() finding {
	peaks := a.modes.Peaks
	if len(peaks) == 0 {
		return finding{"No peak stands out.", "No part of the distribution rises clear of its surroundings."}
	}
	f := finding{Claim: "The distribution has " + words.Count(len(peaks), "peak") + "."}
	if a.obs.Groups != nil {
		f.Claim = "All groups together, the distribution has " + words.Count(len(peaks), "peak") + "."
	}
	highest := slices.MaxFunc(peaks, func(p, q posterior.Mode) int { return cmp.Compare(p.Mass, q.Mass) })
	var places []string
	if len(a.obs.Columns) == 1 {
		for _, peak := range peaks {
			places = append(places, a.value(0, peak.At[0]))
		}
		f.Detail = "Values of " + a.obs.Columns[0] + " gather near " + words.List(places, listed) + "."
		if len(peaks) > 1 {
			f.Detail += fmt.Sprintf(" The peak at %s accounts for the most, %s of the population.", a.value(0, highest.At[0]), words.Percent(highest.Mass))
		}
	} else {
		for c, name := range a.obs.Columns {
			places = append(places, name+" "+a.value(c, highest.At[c]))
		}
		where := "at " + words.List(places, listed)
		if len(places) > listed {
			where = "where the table of peaks shows"
		}
		f.Detail = "It lies " + where + "."
		if len(peaks) > 1 {
			f.Detail = fmt.Sprintf("The largest accounts for %s of the population, and lies %s.", words.Percent(highest.Mass), where)
		}
	}
	if doubtful := len(slices.DeleteFunc(slices.Clone(peaks), func(p posterior.Mode) bool { return p.Support >= firm })); doubtful > 0 {
		f.Detail += " The evidence for " + words.Count(doubtful, "peak") + " is weak enough that chance could explain it."
	}
	f.Detail += peakCount(a.modes.Count, len(peaks))
	return f
}

// peakCount says how sure it is that there are as many peaks as the estimate has.
func peakCount(d posterior.Distribution, n int) string {
	const likely = 0.5
	switch {
	case len(d) == 0:
		return ""
	case n < len(d) && d[n] >= likely:
		return " The probability of exactly " + words.Count(n, "peak") + " is " + words.Percent(d[n]) + "."
	}
	return fmt.Sprintf(" The true number of peaks is uncertain: its 95%% interval is %d to %d.", d.Quantile(0.025), d.Quantile(0.975))
}

func (a *analysis) clusterFinding() finding {
	clusters := a.partition.Clusters
	if a.stable == nil {
		return finding{"No cluster is clear.", "The rows can be divided in too many different ways for any one division to be trusted."}
	}
	var shares []string
	left := a.obs.Total()
	for _, k := range a.stable {
		shares = append(shares, words.Percent(float64(clusters[k].Size)/float64(a.obs.Total())))
		left -= clusters[k].Size
	}
	f := finding{"The data form " + words.Count(len(a.stable), "cluster") + ".", "They hold " + words.List(shares, listed) + " of the observations."}
	switch {
	case len(shares) == 1:
		f.Detail = "It holds " + shares[0] + " of the observations."
	case len(shares) > listed:
		f.Detail = "The largest hold " + words.List(shares[:listed], listed) + " of the observations."
	}
	if left > 0 {
		f.Detail += " Further clusters, too small or too fleeting to interpret, hold " + words.Count(left, "observation") + "."
	}
	switch used := a.Posterior().ComponentCount().Mode(); {
	case a.partition.Coarse():
		f.Detail += fmt.Sprintf(" The model draws on about %d, but they overlap so much that many are joined here. They need not be separate populations.", used)
	case len(a.stable) > max(len(a.modes.Peaks), 1):
		f.Detail += " There are more clusters than peaks, so some overlap. They may describe a skewed shape rather than separate populations."
	}
	return f
}

// groupFinding says where the largest clusters are found.
func (a *analysis) groupFinding() finding {
	const described, named = 5, 3
	var sentences []string
	everywhere := 0
	for i, k := range a.stable {
		byWeight := slices.SortedStableFunc(slices.Values(a.weights), func(g, h posterior.GroupWeights) int {
			return cmp.Compare(h.Clusters[k].Mean, g.Clusters[k].Mean)
		})
		var names []string
		for _, g := range byWeight {
			if g.Clusters[k].Present >= present {
				names = append(names, g.Group+" ("+words.Percent(g.Clusters[k].Mean)+")")
			}
		}
		where := "in " + words.List(names, named)
		switch {
		case len(names) == len(a.weights):
			everywhere++
			where = "in every group, most of all in " + names[0]
		case len(names) == 0:
			where = "thinly, with no one group sure to have it"
		case len(names) == 1:
			where = "only " + where
		case len(names) > named:
			where = fmt.Sprintf("in %d of the %d groups, most of all in %s", len(names), len(a.weights), names[0])
		}
		if i < described {
			sentences = append(sentences, fmt.Sprintf("Cluster %d occurs %s.", k+1, where))
		}
	}
	f := finding{"Not every cluster is found in every group.", strings.Join(sentences, " ") + " Each percentage is the cluster's share of that group."}
	if everywhere == len(a.stable) {
		f.Claim = "Every cluster is found in every group."
	}
	return f
}

// byName orders groups by their names, and by number where the names are numbers.
func (a *analysis) byName(g, h int) int {
	x, _ := strconv.ParseFloat(a.obs.Groups[g], 64) // 0 for a word
	y, _ := strconv.ParseFloat(a.obs.Groups[h], 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(strings.ToLower(a.obs.Groups[g]), strings.ToLower(a.obs.Groups[h])), g-h)
}

// groupSummary describes one group in a sentence.
func (a *analysis) groupSummary(group int) string {
	const least = 0.05
	g := a.weights[group]
	text := g.Group + " has " + words.Count(g.Size, "observation") + "."
	var parts []string
	for _, k := range slices.SortedStableFunc(slices.Values(a.stable), func(k, l int) int { return cmp.Compare(g.Clusters[l].Mean, g.Clusters[k].Mean) }) {
		if g.Clusters[k].Mean >= least {
			parts = append(parts, fmt.Sprintf("%s cluster %d", words.Percent(g.Clusters[k].Mean), k+1))
		}
	}
	if a.Info().Mixing != string(mixing.HDP) {
		return text + " This model gives every group the same distribution."
	}
	if parts != nil {
		text += " It is about " + words.List(parts, listed) + "."
	}
	return text
}

// findings says which of several fits predicts best.
func (c comparison) findings() []finding {
	if c.ranks == nil {
		return nil
	}
	var tied, worse, rough []string
	for place, fit := range c.fits {
		switch {
		case c.ranks[place].WithinNoise:
			tied = append(tied, fit.Name)
		case place > 0:
			worse = append(worse, fit.Name)
		}
		if !fit.Diagnostics().Density {
			rough = append(rough, fit.Name)
		}
	}
	f := finding{Claim: fmt.Sprintf("Of %d fits, %s predicts best.", len(c.fits), c.fits[0].Name)}
	for _, part := range []struct {
		format string
		names  []string
	}{
		{"These data cannot tell it from %s. ", tied},
		{"It is clearly better than %s. ", worse},
		{"The scores are rough for %s, where the computation has not settled. ", rough},
	} {
		if part.names != nil {
			f.Detail += fmt.Sprintf(part.format, words.List(part.names, listed))
		}
	}
	f.Detail += "Apart from the comparison, this report describes " + c.fits[0].Name + "."
	return []finding{f}
}
