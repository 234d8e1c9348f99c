// Package mixing holds the priors on the components' weights, one to a file: single.go,
// dp.go and hdp.go. Other packages see them only as a Prior and a Process.
//
// Components are unordered. Each has a top-level weight and a weight in each group.
// Where groups do not differ there is one group, whose weights are the top-level ones.
package mixing

import "github.com/stickbreak/stickbreak/internal/rng"

// A Kind is the name by which flags and fit files choose a mixing.
type Kind string

// The kinds of mixing.
const (
	Single Kind = "single"
	DP     Kind = "dp"
	HDP    Kind = "hdp"
)

// New returns the mixing of a kind, and whether there is one. Gamma is the prior of the
// top-level concentration, and alpha of that within groups. A mixing ignores those it lacks.
func New(kind Kind, gamma, alpha Concentration) (Prior, bool) {
	prior, ok := map[Kind]Prior{Single: single{}, DP: dp{gamma}, HDP: hdp{gamma, alpha}}[kind]
	return prior, ok
}

// A Prior is a mixing with the priors of its concentrations. It is immutable.
type Prior interface {
	Kind() Kind
	// Describe names the model in prose, given the name of its kernel.
	Describe(kernel string) string
	// Mixes reports whether there can be more than one component.
	Mixes() bool
	// GroupsDiffer reports whether each group has weights of its own.
	GroupsDiffer() bool
	// Parameters lists the concentrations.
	Parameters() []Parameter
	// Pooled returns the mixing of the same rows as one group.
	Pooled() Prior
	// DrawCount draws the number of occupied components, in groups of these sizes.
	DrawCount(sizes []int64, r *rng.Rand) int
	// Start returns one chain's process, for groups of these sizes.
	Start(sizes []float64) Process
}

// A Process is one chain's state of the mixing, apart from the components' shares.
type Process interface {
	// Current returns the values that the process holds, which moves may change.
	Current() *Values
	// Update draws the concentrations and the top-level weights, given the counts of
	// the occupied components.
	Update(shares []*Share, r *rng.Rand)
	// DrawLocal draws each group's weights, given the top-level weights and the counts.
	// The shares may include components that hold no row.
	DrawLocal(shares []*Share, r *rng.Rand)
	// RowWeight returns about the top-level weight of a component with one row.
	RowWeight() float64

	// LocalShape returns the Dirichlet parameter of a component's weight in a group, given
	// its top-level weight. It is also how many rows' worth a group borrows from the others.
	LocalShape(weight float64) float64
	// TopWeight returns the top-level weight that s has once its weight in a group is set to local.
	TopWeight(s *Share, local float64) float64
	// Novelty returns a row's weight for a new component, where one that exists has the
	// count of the row's group plus LocalShape.
	Novelty() float64

	// Divide gives the fraction u of whole's top-level weight to a and the rest to b,
	// and divides each group's weight as the prior would. It does not touch the counts.
	Divide(a, b, whole *Share, u float64, r *rng.Rand)
	// ProposeWeights divides a top-level weight between two components, given their counts.
	ProposeWeights(a, b *Share, weight float64, r *rng.Rand)
	// LogSplitOdds returns the log prior odds of a and b against their union, with the
	// groups' weights integrated out, less the log density of ProposeWeights.
	LogSplitOdds(a, b *Share) float64
}

// A Share is one component's part of the rows and of the weights.
type Share struct {
	// Size is the number of rows, and Counts divides it by group.
	Size   int64
	Counts []int64
	// Weight is the top-level weight, and Local the weight in each group.
	Weight float64
	Local  []float64

	// picks is how often the top level chose the component: its rows in a DP, and in an
	// HDP its tables, in the sense of the Chinese restaurant franchise.
	picks float64
}

// NewShare returns an empty share.
func NewShare(groups int) Share {
	return Share{Counts: make([]int64, groups), Local: make([]float64, groups)}
}

// Seat adds rows of one group to the share, or takes them away.
func (s *Share) Seat(group int, rows int64) {
	s.Size, s.Counts[group] = s.Size+rows, s.Counts[group]+rows
}

// Join undoes Divide.
func Join(whole, a, b *Share) {
	whole.Weight = a.Weight + b.Weight
	for j := range whole.Local {
		whole.Local[j] = a.Local[j] + b.Local[j]
	}
}
