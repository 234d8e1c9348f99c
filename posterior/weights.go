package posterior

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Weight is a cluster's share of a group.
type Weight struct {
	Estimate
	// Present is the probability that the cluster holds a row of the group. It is NaN
	// for groups that were fitted without an HDP, whose draws do not record it.
	Present float64
}

// GroupWeights is one row of the weight table. With Other, the means sum to 1.
type GroupWeights struct {
	Group    string // empty for an ungrouped fit
	Size     int64
	Clusters []Weight // as Partition.Clusters
	Other    Weight   // components that match no cluster, and those not yet seen
}

// Weights returns the weight table, a row for each group. An ungrouped fit is one group.
func (t *Partition) Weights(level float64) ([]GroupWeights, error) {
	if err := checkLevel(level); err != nil {
		return nil, err
	}
	p, other := t.p, len(t.Clusters)
	rows := make([]GroupWeights, len(p.groupSizes))
	parallel.For(p.threads, len(rows), func(j int) {
		weights := t.groupWeights(j, level)
		if len(rows) > 1 && !p.hierarchical() {
			for k := range weights {
				weights[k].Present = math.NaN()
			}
		}
		rows[j] = GroupWeights{Size: p.groupSizes[j], Clusters: weights[:other:other], Other: weights[other]}
		if p.obs.Group != nil {
			rows[j].Group = p.obs.Groups[j]
		}
	})
	return rows, nil
}

// groupWeights returns a group's weight of each cluster, and then of all others.
func (t *Partition) groupWeights(group int, level float64) []Weight {
	draws, presence := t.weightDraws(group)
	weights := make([]Weight, len(draws))
	for k := range weights {
		weights[k] = Weight{estimate(draws[k], level), presence[k] / float64(len(t.matches))}
	}
	return weights
}

// weightDraws returns those weights in each draw, and the number of draws in which each holds a row of the group.
func (t *Partition) weightDraws(group int) (draws [][]float64, presence []float64) {
	other := len(t.Clusters)
	draws, presence = vec.NewTable[float64](other+1, len(t.matches)), make([]float64, other+1)
	present := make([]bool, other+1)
	everywhere := group == Pooled || !t.p.hierarchical()
	rows := float64(t.p.total)
	if !everywhere {
		rows = float64(t.p.groupSizes[group])
	}
	for s, m := range t.matches {
		w := m.weights(group)
		draws[other][s] = w[m.k]
		clear(present)
		credit := func(cluster int, weight float64, there bool) {
			if draws[cluster][s] += weight; there && !present[cluster] {
				present[cluster] = true
				presence[cluster]++
			}
		}
		for k, cluster := range m.clusters {
			there := everywhere || m.Present[group*m.k+k]
			switch {
			case cluster < 0:
				credit(other, w[k], there)
			case m.parts == nil || m.parts[k] == nil:
				credit(int(cluster), w[k], there)
			default:
				// Draws do not record on which side of a valley an atom's rows lie.
				for to, share := range m.parts[k] {
					credit(to, share*w[k], there && 2*share*w[k]*rows >= min(1, w[k]*rows))
				}
			}
		}
	}
	return draws, presence
}
