// Package posterior turns the draws of a fit into answers in the user's units.
//
// Every answer is deterministic and is the same at any number of threads. NaN
// means "not available". A Posterior is safe for concurrent use; the slices that
// it returns may be cached, so treat them as read-only.
package posterior

import (
	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
)

// DefaultLevel is the probability of an interval where none is asked for.
const DefaultLevel = 0.95

// A group is an index into Groups, or one of these.
const (
	// Pooled is all the groups together, each weighted by its size. It is the only group of an ungrouped fit, as is 0.
	Pooled = -1
	// NewGroup is a group that the fit has not seen.
	NewGroup = -2
)

// An Estimate is a posterior mean with an equal-tailed credible interval.
type Estimate struct{ Mean, Lower, Upper float64 }

// A Posterior answers questions about one fit.
type Posterior struct{}

// New returns the posterior of the model's chains, which have equal lengths of at least 1.
func New(m *sampler.Model, chains [][]draw.Draw, threads int) *Posterior { panic("being written") }

// Groups returns the names of the groups, or nil for an ungrouped fit.
func (p *Posterior) Groups() []string { panic("being written") }

// GroupsOf returns the group of each new row, matched by name: NewGroup for a name that the fit
// has not seen, and Pooled when either the fit or the rows have no groups.
func (p *Posterior) GroupsOf(rows *space.Observations) []int { panic("being written") }

// Points returns the rows' values, point by point, as Density takes them.
func Points(rows *space.Observations) [][]float64 { panic("being written") }

// A Layout is the arrangement of a grid's points.
type Layout string

// The layouts of default grids.
const (
	Line     Layout = "line"     // one column: Points[i] = {Axes[0][i]}; also two parts or two directions, where Axes[0] is the first column
	Plane    Layout = "plane"    // two columns: Points[i*len(Axes[1])+j] = {Axes[0][i], Axes[1][j]}
	Triangle Layout = "triangle" // three parts: centroids of the n*n small triangles of the simplex; no Axes
	Octant   Layout = "octant"   // three directions: laid out as Plane, with Axes the two spherical angles in radians
)

// A Grid is a set of cell midpoints that covers the support, or for values the data and a margin.
type Grid struct {
	Layout Layout
	Points [][]float64 // [point][column], in input units
	Sizes  []float64   // each cell's measure: the sum of size times density is the integral
	Axes   [][]float64
}

// Grid returns a grid with n cells a side. With n = 0 it picks enough to resolve narrow
// clusters. It is an error for data of more than two dimensions.
func (p *Posterior) Grid(n int) (*Grid, error) { panic("being written") }

// Density returns one group's predictive density at each point, with a pointwise band.
func (p *Posterior) Density(points [][]float64, group int, level float64) ([]Estimate, error) {
	panic("being written")
}

// GroupDensities is Density for several groups at once, by [group][point]. It is far quicker than a call for each.
func (p *Posterior) GroupDensities(points [][]float64, groups []int, level float64) ([][]Estimate, error) {
	panic("being written")
}

// DensityAt is Density with a group for each point. Nil groups means Pooled.
func (p *Posterior) DensityAt(points [][]float64, groups []int, level float64) ([]Estimate, error) {
	panic("being written")
}

// DensityDraws calls yield with every draw's density at the points, in order, until it fails.
// Chains and iterations count from 0, groups is as for DensityAt, and the slice is reused.
func (p *Posterior) DensityDraws(points [][]float64, groups []int, yield func(chain, iteration int, density []float64) error) error {
	panic("being written")
}

// A Curve is a density of one column.
type Curve struct{ X, Density []float64 }

// Marginals returns each column's predictive density on n bins, estimated by simulation.
func (p *Posterior) Marginals(group, n int) ([]Curve, error) { panic("being written") }

// A Distribution gives the probability of each count: d[k] is that of k.
type Distribution []float64

// Mode returns the most probable count.
func (d Distribution) Mode() int { panic("being written") }

// Mean returns the expected count.
func (d Distribution) Mean() float64 { panic("being written") }

// Quantile returns the least count whose cumulative probability reaches q.
func (d Distribution) Quantile(q float64) int { panic("being written") }

// A Mode is a peak of the pooled predictive density.
type Mode struct {
	At           []float64 // by column, in input units
	Lower, Upper []float64 // 95% interval among the draws that have it; across the wrap Lower > Upper
	Density      float64   // +Inf where it diverges on the boundary
	Boundary     bool      // it lies on the edge of the support
	Mass         float64   // the probability of its basin
	Support      float64   // the share of draws that have it
}

// Modes describes the peaks of the pooled density.
type Modes struct {
	Peaks []Mode       // ordered by the first column
	Count Distribution // the posterior of the number of modes
}

// Modes returns the modes that stand clear of their surroundings.
func (p *Posterior) Modes() Modes { panic("being written") }

// ClusterCount returns the posterior of the number of occupied clusters.
func (p *Posterior) ClusterCount() Distribution { panic("being written") }

// PriorClusterCount returns its prior, by simulation.
func (p *Posterior) PriorClusterCount() Distribution { panic("being written") }

// A Concentration is a DP's "M", or an HDP's "alpha" or "gamma", with a 95% interval.
type Concentration struct {
	Name string
	Estimate
	Fixed bool
}

// Concentrations returns none for single mixing, M for a DP, and alpha and gamma for an HDP.
func (p *Posterior) Concentrations() []Concentration { panic("being written") }

// A Trace is one quantity's draws, by chain.
type Trace struct {
	Name   string
	Chains [][]float64
	Probe  bool // the density at a probe point
}

// Traces returns clusters, log_lik, the concentrations and then the probes.
func (p *Posterior) Traces() []Trace { panic("being written") }

// A Loss says how far apart two partitions are.
type Loss string

// The losses that Partition can minimise.
const (
	VI     Loss = "vi" // variation of information, the default
	Binder Loss = "binder"
)

// A Cluster describes one cluster of a partition. Clusters[i] has the number i+1.
type Cluster struct {
	Size      int64     // rows, counts included
	Share     Estimate  // its weight in the pooled mixture, with a 95% interval
	Centre    []float64 // the mean of its rows, by column; circular where the data are; parts sum to 1
	Spread    []float64 // their standard deviation; NaN for a single row
	Support   float64   // the share of draws that have a matching cluster
	Transient bool      // too small or too fleeting to interpret
}

// A Partition is one clustering of the rows that stands for all the draws.
type Partition struct {
	Loss        Loss
	Labels      []int32   // by observation, from 1 by falling size
	Probability []float64 // that the observation belongs to its cluster
	Clusters    []Cluster
}

// Partition returns the partition of least expected loss. The empty loss is VI.
func (p *Posterior) Partition(loss Loss) (*Partition, error) { panic("being written") }

// AdjustedRand compares the partition with known labels, one for each observation. Rows with a negative label are left out.
func (t *Partition) AdjustedRand(known []int32) (float64, error) { panic("being written") }

// CoClustering holds the probability that pairs of rows share a cluster.
type CoClustering struct {
	Rows        []int       // indices of observations, sorted by cluster
	Labels      []int32     // their clusters
	Probability [][]float64 // symmetric
}

// CoClustering returns the matrix for an even sample of at most n rows.
func (t *Partition) CoClustering(n int) CoClustering { panic("being written") }

// A Weight is a cluster's share of a group.
type Weight struct {
	Estimate
	Present float64 // the probability that the cluster holds a row of the group
}

// GroupWeights is one row of the weight table. With Other, the means sum to 1.
type GroupWeights struct {
	Group    string // empty for an ungrouped fit
	Size     int64
	Clusters []Weight // as Partition.Clusters
	Other    Weight   // clusters that match none of the partition's, and those not yet seen
}

// Weights returns the weight table, a row for each group. An ungrouped fit is one group.
func (t *Partition) Weights(level float64) ([]GroupWeights, error) { panic("being written") }

// A Prediction describes one new row.
type Prediction struct {
	LogDensity  float64 // for a rounded row, of its interval's probability over its size
	Cluster     int     // the most probable cluster of the partition
	Probability float64 // of that cluster
	PNew        float64 // that it starts a cluster of its own
	PTail       float64 // the predictive mass of lower density: small means atypical
}

// Predict scores new rows, which space.ObserveNew has put in the fit's space.
func (t *Partition) Predict(rows *space.Observations) ([]Prediction, error) { panic("being written") }

// LPML returns the log pseudo-marginal likelihood.
func (p *Posterior) LPML() float64 { panic("being written") }

// A Score is a sum over rows, with its standard error.
type Score struct{ Value, SE float64 }

// Scores are estimates of the log predictive density of unseen rows, summed over
// the rows. All three are on that one scale: higher is better.
type Scores struct {
	LPML, LOO, WAIC Score
	ParetoK         []float64 // by observation
	Unreliable      []int     // 1-based data rows whose Pareto k is too high for LOO and LPML to be trusted
	Draws           int       // how many were used
}

// Scores returns LPML, PSIS-LOO and WAIC.
func (p *Posterior) Scores() Scores { panic("being written") }

// A Rank is one fit's place in a comparison.
type Rank struct {
	Fit int // its index among the arguments of Compare
	Scores
	LPMLDiff, LOODiff, WAICDiff Score // this fit less the best one
	WithinNoise                 bool  // LOODiff is too small to tell it from the best; false for the best itself
}

// Compare ranks fits of the same data and resolution by PSIS-LOO, best first.
func Compare(fits ...*Posterior) ([]Rank, error) { panic("being written") }

// LogLikelihood calls yield with each draw's log likelihood of every observation (for one
// occurrence, whatever its count), in order, until it fails. Indices count from 0 and the slice is reused.
func (p *Posterior) LogLikelihood(yield func(chain, iteration int, logLik []float64) error) error {
	panic("being written")
}

// A Sample holds simulated rows.
type Sample struct {
	Values [][]float64 // [column][row], in input units
	Group  []int32     // indices into Groups; nil for an ungrouped fit
}

// Simulate draws n rows from the posterior predictive, with groups in the data's proportions.
func (p *Posterior) Simulate(n int, seed uint64) (Sample, error) { panic("being written") }

// Replicates draws data sets of n rows, each from one draw, for a predictive check.
func (p *Posterior) Replicates(sets, n int, seed uint64) ([]Sample, error) { panic("being written") }
