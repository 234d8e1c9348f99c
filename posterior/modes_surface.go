package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/parallel"
)

const (
	maxSurfaceDraws = 1000
	// climbSteps is the typical length of a climb.
	climbSteps = 8
	// The predictive is climbed from the modes of scoutDraws draws.
	scoutDraws = 24
)

// A relief holds the modes of one draw.
type relief struct {
	draw  []mixture // just the one
	peaks []modes.Peak
	owner []int // the peak that each atom's centre leads to
}

// surfaceModes finds the modes of each group in several dimensions.
func (p *Posterior) surfaceModes(groups []int) (searches []search) {
	points := float64(climbSteps * (p.obs.Dimension() + 8))
	placeCost := 60 * float64(p.kernel.Dim())
	cost := points * (placeCost + p.components*(nodeCost(p.kernel)+8))
	if groups[0] != Pooled {
		cost *= float64(len(p.groupSizes))
	}
	t, matches := p.newTerrain(), thin(p.clusters().matches, min(maxSurfaceDraws, p.afford(modeBudget, cost)))
	for _, t.group = range groups {
		searches = append(searches, t.search(matches))
	}
	return searches
}

func (t *terrain) search(matches []match) search {
	p := t.Posterior
	var counts []int
	var mixtures []mixture
	for _, m := range matches {
		mixtures = append(mixtures, *m.mixture)
	}
	reliefs := make([]relief, len(mixtures))
	parallel.For(p.threads, len(mixtures), func(s int) { reliefs[s] = t.survey(mixtures[s:s+1], matches[s].clusters) })
	for _, r := range reliefs {
		counts = append(counts, len(r.peaks))
	}

	n := clamp(int(2000/p.components), minDraws, 400)
	mean := t.newLandscape(thin(mixtures, n))
	peaks := mean.explore(thin(reliefs, scoutDraws))
	for i, s := range t.sight(peaks, reliefs) {
		peaks[i].Mass = s.Mass
	}
	peaks, _ = modes.Prune(mean.logDensity, peaks, p.minModeMass())
	var clusters []int32
	for _, m := range thin(matches, n) {
		clusters = append(clusters, m.clusters...)
	}
	peaks, _ = mean.dropRipples(peaks, clusters)
	return search{t.sight(peaks, reliefs), counts}
}

// survey climbs the density of one draw from the centre of each atom. It takes the cluster of each.
func (t *terrain) survey(one []mixture, clusters []int32) relief {
	m, land := &one[0], t.newLandscape(one)
	var peaks []modes.Peak
	reached := make([]int, m.k)
	for k, weight := range m.weights(t.group)[:m.k] {
		peaks, reached[k] = land.climb(peaks, t.start(m, k))
		peaks[reached[k]].Mass += weight
	}
	peaks, owner := modes.Prune(land.logDensity, peaks, t.minModeMass())
	peaks, chief := land.dropRipples(peaks, clusters)
	for k, i := range reached {
		reached[k] = chief[owner[i]]
	}
	return relief{one, peaks, reached}
}

// dropRipples merges each false peak into the chief one of its cluster, given the cluster of each atom. A peak is false if
// the cluster is only tiled by its components, or if it has fewer rows than a component has parameters. It returns
// the peaks that remain, and the place among them of each peak given.
func (l *landscape) dropRipples(peaks []modes.Peak, clusters []int32) (kept []modes.Peak, owner []int) {
	all := l.clusters().Clusters
	holders := make([]int, len(peaks))
	parts, totals, height := make([]float64, len(clusters)), make([]float64, len(all)+1), []float64{0}
	// Height alone would favour a spike on a few rows, and mass alone a broad shoulder.
	size := func(i int) float64 { return peaks[i].Height + math.Log(peaks[i].Mass) }
	chiefs := map[int]int{}
	for i, peak := range peaks {
		l.logDensity(height, [][]float64{peak.At})
		l.terms.Row(parts, 0)
		clear(totals)
		for k, cluster := range clusters {
			totals[cluster+1] += parts[k]
		}
		holders[i] = slices.Index(totals, slices.Max(totals)) - 1
		if chief, ok := chiefs[holders[i]]; !ok || size(i) > size(chief) {
			chiefs[holders[i]] = i
		}
	}
	places := map[int]int{}
	for i, peak := range peaks {
		stands := i
		if k := holders[i]; k >= 0 && (all[k].tiled || peak.Mass*float64(l.Posterior.total) < float64(l.kernel.Params())) {
			stands = chiefs[k]
		}
		if _, known := places[stands]; !known {
			places[stands], kept = len(kept), append(kept, modes.Peak{At: peaks[stands].At, Height: peaks[stands].Height})
		}
		kept[places[stands]].Mass += peak.Mass
		owner = append(owner, places[stands])
	}
	return kept, owner
}

// explore climbs from those modes of the draws that no peak found so far explains.
func (l *landscape) explore(reliefs []relief) []modes.Peak {
	var peaks []modes.Peak
	spare := 12 // bounds the climbs that find nothing new
	for _, r := range reliefs {
		for own, claimant := range l.claims(r, peaks) {
			if claimant >= 0 || spare <= 0 && r.peaks[own].Mass < 10*l.minModeMass() || len(peaks) > 3*int(l.components)+8 {
				continue
			}
			known := len(peaks)
			if peaks, _ = l.climb(peaks, slices.Clone(r.peaks[own].At)); len(peaks) == known {
				spare--
			}
		}
	}
	return peaks
}

// claims returns, for each of the draw's modes, the peak of the predictive that it
// stands for, or -1. A peak claims the mode of the atom that dominates where it lies,
// and of several the one where the draw's density is nearest to that mode's wins. The
// highest could be a spike on one row, which the mode took in for being too small.
func (t *terrain) claims(r relief, peaks []modes.Peak) []int {
	claimant := slices.Repeat([]int{-1}, len(r.peaks))
	if len(peaks) == 0 {
		return claimant
	}
	var points [][]float64
	for _, peak := range peaks {
		points = append(points, peak.At)
	}
	land := t.newLandscape(r.draw)
	heights, parts := make([]float64, len(peaks)), make([]float64, len(r.owner))
	land.logDensity(heights, points)
	for i, height := range heights {
		land.terms.Row(parts, i)
		own := r.owner[max(0, slices.Index(parts, slices.Max(parts)))]
		top := r.peaks[own].Height
		if claimant[own] < 0 || math.Abs(height-top) < math.Abs(heights[claimant[own]]-top) {
			claimant[own] = i
		}
	}
	return claimant
}

// sight gathers what the draws say about each peak.
func (t *terrain) sight(peaks []modes.Peak, reliefs []relief) []Mode {
	found := make([]Mode, len(peaks))
	for i, peak := range peaks {
		s := &found[i]
		s.At, s.Boundary = t.point(peak.At)
		s.inside = s.At
	}
	for _, r := range reliefs {
		for own, i := range t.claims(r, peaks) {
			if i >= 0 {
				at, _ := t.point(r.peaks[own].At)
				found[i].seen = append(found[i].seen, sighting{r.draw[0].index, at})
				found[i].Mass += r.peaks[own].Mass / float64(len(reliefs))
			}
		}
	}
	return found
}
