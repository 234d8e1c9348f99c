// Package mixing holds the priors on the clusters' weights:
//
//	single   one cluster with weight 1
//	DP       G ~ DP(γ, base), where γ is also written M
//	HDP      G₀ ~ DP(γ, base), and Gⱼ ~ DP(α, G₀) in group j
//
// Clusters are unordered. The code treats a DP as one group whose weights are the
// top-level ones, so that most moves need not know which mixing they serve.
package mixing

import (
	"fmt"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
)

// A Kind names a prior on the weights.
type Kind string

// The kinds of mixing.
const (
	Single Kind = "single"
	DP     Kind = "dp"
	HDP    Kind = "hdp"
)

// A Concentration is Fixed if that is above 0, and otherwise Gamma(Shape, Rate).
type Concentration struct{ Fixed, Shape, Rate float64 }

// Mean returns the prior mean.
func (c Concentration) Mean() float64 {
	if c.Fixed > 0 {
		return c.Fixed
	}
	return c.Shape / c.Rate
}

func (c Concentration) String() string {
	if c.Fixed > 0 {
		return fmt.Sprintf("fixed at %g", c.Fixed)
	}
	return fmt.Sprintf("Gamma(%g, %g)", c.Shape, c.Rate)
}

// Given draws the concentration given a likelihood ∝ c^count × exp(−c × exposure).
func (c Concentration) Given(count, exposure float64, r *rng.Rand) float64 {
	if c.Fixed > 0 {
		return c.Fixed
	}
	return max(r.Gamma(c.Shape+count)/(c.Rate+exposure), 1e-300)
}

// A Spec is a kind of mixing with the priors of its concentrations.
type Spec struct {
	Kind         Kind
	Gamma, Alpha Concentration
}

// A Share is one cluster's part of the rows and of the weights.
type Share struct {
	// Size is the number of rows, and Counts divides it by group.
	Size   int64
	Counts []int64
	// Weight is the top-level weight, and Local the weight in each group.
	Weight float64
	Local  []float64

	tables float64
}

// NewShare returns an empty share.
func NewShare(groups int) Share {
	return Share{Counts: make([]int64, groups), Local: make([]float64, groups)}
}

// A Process is one chain's state of the mixing, apart from the clusters' shares.
type Process struct {
	Spec
	// Gamma and Alpha are the current concentrations, or 0 where there is none.
	Gamma, Alpha float64
	// Rest is the top-level weight outside the listed clusters.
	Rest float64

	sizes []float64 // of the groups
}

// New returns a process for groups of the given sizes. A DP has one group.
func New(spec Spec, sizes []float64) *Process {
	p := &Process{Spec: spec, sizes: sizes}
	if spec.Kind != Single {
		p.Gamma = spec.Gamma.Mean()
	}
	if spec.Kind == HDP {
		p.Alpha = spec.Alpha.Mean()
	}
	return p
}

// Seats returns the expected number of draws from the top level: rows in a DP,
// tables in an HDP. A cluster of one row has a top-level weight near its inverse.
func (p *Process) Seats() float64 {
	if p.Kind != HDP {
		return p.sizes[0]
	}
	sum := 0.0
	for _, n := range p.sizes {
		sum += max(1, p.Alpha*math.Log1p(n/p.Alpha))
	}
	return sum
}

// Attraction returns the weight with which a row of group j joins a cluster, once
// the groups' weights are integrated out.
func (p *Process) Attraction(s *Share, j int) float64 {
	return float64(s.Counts[j]) + p.Alpha*s.Weight
}

// Novelty returns the weight, on the scale of Attraction, of a new cluster.
func (p *Process) Novelty() float64 {
	if p.Kind == HDP {
		return p.Alpha * p.Rest
	}
	return p.Gamma
}
