package cluster

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// witnesses is the number of draws with which each draw is compared.
	witnesses = 16
	// In the first round the witnesses show their components, and in later ones the sets that they made of
	// them. So a border that each draw puts in a different place dissolves, and a real one stays.
	rounds = 3
)

// joinAll returns the set that holds each row in each draw, after the last round.
func joinAll(sketches []*Sketch, threads int) *partition.Draws {
	sets := make([][]int32, len(sketches))
	for s, sketch := range sketches {
		sets[s] = identity(len(sketch.heights))
	}
	n := min(witnesses, len(sketches))
	for round := range rounds {
		panel := make([]witness, n)
		for w := range panel {
			s := w * len(sketches) / n
			panel[w] = sketches[s].witness(sets[s])
		}
		parallel.For(threads, len(sketches), func(s int) {
			others := slices.DeleteFunc(slices.Clone(panel), func(w witness) bool { return n > 1 && w.sketch == sketches[s] })
			newJoiner(sketches[s], sets[s], others).join(round)
		})
	}
	joined := &partition.Draws{Labels: vec.NewTable[int32](len(sketches[0].labels), len(sketches))}
	for s, sketch := range sketches {
		labels := make([]int32, len(sketch.labels))
		for i, k := range sketch.labels {
			labels[i] = sets[s][k]
		}
		joined.Clusters = append(joined.Clusters, partition.Compact(labels))
		for i, label := range labels {
			joined.Labels[i][s] = label
		}
	}
	return joined
}

// A witness is another draw's division of the rows into so many sets. Rows of its backgrounds have the label -1.
type witness struct {
	sketch *Sketch
	labels []int32
	sets   int
}

// witness takes the set of each component.
func (s *Sketch) witness(setOf []int32) witness {
	setOf = slices.Clone(setOf)
	w := witness{s, slices.Repeat([]int32{-1}, len(s.labels)), partition.Compact(setOf)}
	for k, rows := range s.held {
		for _, row := range rows {
			w.labels[row] = setOf[k]
		}
	}
	return w
}

// A joiner merges the sets of one draw. A set goes by the number of one of its components.
type joiner struct {
	*Sketch
	setOf []int32
	sets  []set
	// Witness w has the columns from starts[w] to starts[w+1] of each set's overlap.
	starts []int
	moved  []float64 // scratch, for each witness
}

type set struct {
	rows, peak       float64
	overlap, profile []float64
}

func newJoiner(s *Sketch, setOf []int32, panel []witness) *joiner {
	j := &joiner{Sketch: s, setOf: setOf, sets: make([]set, len(setOf)), starts: []int{0}, moved: make([]float64, len(panel))}
	for w, other := range panel {
		j.starts = append(j.starts, j.starts[w]+other.sets)
	}
	overlaps := vec.NewTable[float64](len(setOf), j.starts[len(panel)])
	for w, other := range panel {
		for k, overlap := range overlaps {
			overlap = overlap[j.starts[w]:]
			for _, row := range s.held[k] {
				if label := other.labels[row]; label >= 0 {
					overlap[label]++
				}
			}
		}
	}
	for k, overlap := range overlaps {
		j.sets[k] = set{rows: vec.Sum(overlap) / float64(len(panel)), peak: s.heights[k], overlap: overlap}
		if s.profiles != nil {
			j.sets[k].profile = slices.Clone(s.profiles[k])
		}
	}
	for k, host := range setOf {
		if int(host) != k {
			j.sets[host].absorb(j.sets[k])
		}
	}
	return j
}

func (s *set) absorb(other set) {
	s.rows, s.peak = s.rows+other.rows, max(s.peak, other.peak)
	vec.Axpy(s.overlap, 1, other.overlap)
	vec.Axpy(s.profile, 1, other.profile)
}

// join merges the pair of sets with the best odds, until no pair has positive ones.
func (j *joiner) join(round int) {
	type pair struct {
		link
		odds float64
	}
	var pairs []pair
	// gather makes one link of all those between the same two sets, and scores it.
	gather := func(links []link) {
		first := len(pairs)
		for _, l := range links {
			l.a, l.b = max(j.setOf[l.a], j.setOf[l.b]), min(j.setOf[l.a], j.setOf[l.b])
			switch i := slices.IndexFunc(pairs[first:], func(p pair) bool { return p.a == l.a && p.b == l.b }); {
			case l.a == l.b:
			case i < 0:
				pairs = append(pairs, pair{link: l})
			default:
				p := &pairs[first+i]
				if p.contested += l.contested; l.saddle > p.saddle {
					p.saddle, p.ripple, p.chain = l.saddle, l.ripple, l.chain
				}
			}
		}
		for i := first; i < len(pairs); i++ {
			pairs[i].odds = j.border(pairs[i].link).odds(round)
		}
	}
	gather(j.links)
	for {
		var best pair
		for _, p := range pairs {
			if p.odds > best.odds {
				best = p
			}
		}
		if best.odds == 0 {
			return
		}
		j.sets[best.b].absorb(j.sets[best.a])
		relabel(j.setOf, best.a, best.b)
		var changed []link
		pairs = slices.DeleteFunc(pairs, func(p pair) bool {
			touches := j.setOf[p.a] == best.b || j.setOf[p.b] == best.b
			if touches {
				changed = append(changed, p.link)
			}
			return touches
		})
		gather(changed)
	}
}

// border measures a link between two sets.
func (j *joiner) border(l link) border {
	a, b := &j.sets[l.a], &j.sets[l.b]
	// A witness must put all of one of its own sets on one side, and so moves the lesser part.
	for w := range j.moved {
		j.moved[w] = 0
		for c := j.starts[w]; c < j.starts[w+1]; c++ {
			j.moved[w] += min(a.overlap[c], b.overlap[c])
		}
	}
	slices.Sort(j.moved)
	return border{
		moved: j.moved[len(j.moved)/2], smaller: min(a.rows, b.rows), contested: l.contested,
		depth: max(0, min(a.peak, b.peak)-l.saddle), step: math.Abs(a.peak - b.peak),
		ripple: l.ripple, chain: l.chain, contrast: contrast(a.profile, b.profile),
	}
}
