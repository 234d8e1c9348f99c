package run

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/diagnostics"
	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A quantity has converged when its R-hat is at most MaxRHat and its bulk
// effective sample size at least MinESS.
const (
	MaxRHat = 1.01
	MinESS  = 400
)

// The verdicts to which a quantity may count.
const (
	DensityVerdict  = "density"
	ClustersVerdict = "clusters"
)

// A Quantity is one label-free summary of the draws, with its diagnostics. A figure
// that is not available is NaN.
type Quantity struct {
	Name string
	// Verdict is "density" or "clusters", or empty if it counts to neither.
	Verdict string
	// Chains holds its value in each draw, by chain.
	Chains                             [][]float64
	Mean, MCSE, RHat, BulkESS, TailESS float64
	// Constant tells that every draw of every chain has the same value.
	Constant  bool
	Converged bool
}

// Diagnostics holds the two verdicts and the quantities behind them.
type Diagnostics struct {
	Density, Clusters bool
	Quantities        []Quantity
	// Moves is empty for a run that format 1 saved.
	Moves []Move
}

// A Move is how one of the sampler's moves has fared over all sweeps of all chains.
type Move struct {
	Name string
	// Acceptance is the share of its proposals that were accepted. It is NaN for a move
	// that draws from a conditional distribution, and so proposes nothing.
	Acceptance float64
	// TimeShare is its share of the sampling time. That is reckoned from counted work
	// and not from a clock, so a seed fixes it.
	TimeShare float64
}

// moves pools the chains' statistics.
func moves(r *Run) []Move {
	var sums []sampler.MoveStats
	work := 0.0
	for _, c := range r.Chains {
		for _, s := range c.State.Moves {
			if s.Work == 0 {
				continue
			}
			i := slices.IndexFunc(sums, func(sum sampler.MoveStats) bool { return sum.Name == s.Name })
			if i < 0 {
				i, sums = len(sums), append(sums, sampler.MoveStats{Name: s.Name})
			}
			sum := &sums[i]
			sum.Proposed, sum.Accepted, sum.Work, work = sum.Proposed+s.Proposed, sum.Accepted+s.Accepted, sum.Work+s.Work, work+s.Work
		}
	}
	var all []Move
	for _, s := range sums {
		all = append(all, Move{s.Name, float64(s.Accepted) / float64(s.Proposed), s.Work / work})
	}
	return all
}

// Worst returns the largest R-hat and the smallest bulk ESS behind a verdict. They
// are NaN if none is available.
func (d Diagnostics) Worst(verdict string) (rHat, ess float64) {
	rHat, ess = math.NaN(), math.NaN()
	for _, q := range d.Quantities {
		if q.Verdict != verdict {
			continue
		}
		if q.RHat > rHat || math.IsNaN(rHat) {
			rHat = q.RHat
		}
		if q.BulkESS < ess || math.IsNaN(ess) {
			ess = q.BulkESS
		}
	}
	return rHat, ess
}

// Slowest returns the unconverged quantity behind the density's verdict that has fewest effective draws.
func (d Diagnostics) Slowest() (slowest Quantity, found bool) {
	for _, q := range d.Quantities {
		if q.Verdict == DensityVerdict && !q.Converged && q.BulkESS > 0 && (!found || q.BulkESS < slowest.BulkESS) {
			slowest, found = q, true
		}
	}
	return slowest, found
}

// OwnESS returns the median effective sample size of a chain taken alone.
func (q Quantity) OwnESS() float64 {
	var each []float64
	for c := range q.Chains {
		each = append(each, diagnostics.Summarise(q.Chains[c:c+1]).BulkESS)
	}
	slices.Sort(each)
	return each[len(each)/2]
}

// ChainMeans returns its mean in each chain.
func (q Quantity) ChainMeans() (means []float64) {
	for _, chain := range q.Chains {
		means = append(means, vec.Sum(chain)/float64(len(chain)))
	}
	return means
}

// Diagnose judges the draws of a run. Probes without a name are numbered. A run
// with no draws has no quantities, and has not converged.
func Diagnose(r *Run, probeNames []string) Diagnostics {
	return diagnose(context.Background(), r, probeNames)
}

// diagnose may be abandoned by ctx, as package halt describes.
func diagnose(ctx context.Context, r *Run, probeNames []string) Diagnostics {
	if !r.Begun() {
		return Diagnostics{}
	}
	draws := r.Draws()
	first := &draws[0][0]
	d := Diagnostics{Density: true, Clusters: true, Moves: moves(r)}
	add := func(name, verdict string, value func(*draw.Draw) float64) {
		halt.Check(ctx)
		q := measure(trace(draws, value))
		q.Name, q.Verdict = name, verdict
		q.Converged = q.Converged && !r.Provisional()
		d.Density = d.Density && (q.Converged || verdict != DensityVerdict)
		d.Clusters = d.Clusters && (q.Converged || verdict != ClustersVerdict)
		d.Quantities = append(d.Quantities, q)
	}
	add("log_lik", DensityVerdict, func(d *draw.Draw) float64 { return d.LogLik })
	for p := range first.Probes {
		name := fmt.Sprintf("density at probe %d", p+1)
		if p < len(probeNames) {
			name = probeNames[p]
		}
		add(name, DensityVerdict, func(d *draw.Draw) float64 { return d.Probes[p] })
	}
	add("major_clusters", ClustersVerdict, func(d *draw.Draw) float64 { return float64(d.MajorComponents()) })
	add("clusters", "", func(d *draw.Draw) float64 { return float64(d.Components()) })
	gamma := func(d *draw.Draw) float64 { return d.Gamma }
	if len(first.GroupWeights) > 0 {
		add("alpha", "", func(d *draw.Draw) float64 { return d.Alpha })
		add("gamma", "", gamma)
	} else if first.Gamma > 0 {
		add("M", "", gamma)
	}
	return d
}

// trace returns a value of each draw, by chain.
func trace(draws [][]draw.Draw, value func(*draw.Draw) float64) [][]float64 {
	chains := make([][]float64, len(draws))
	for c := range draws {
		chains[c] = make([]float64, len(draws[c]))
		for i := range draws[c] {
			chains[c][i] = value(&draws[c][i])
		}
	}
	return chains
}

func measure(chains [][]float64) Quantity {
	s := diagnostics.Summarise(chains)
	q := Quantity{Chains: chains, MCSE: s.MCSE, RHat: s.RHat, BulkESS: s.BulkESS, TailESS: s.TailESS}
	all := slices.Concat(chains...)
	for _, x := range all {
		q.Mean += x
	}
	q.Mean /= float64(len(all))
	q.Constant = slices.Min(all) == slices.Max(all) && !math.IsInf(all[0], 0)
	if q.Constant {
		// R-hat is undefined, but chains that began apart and agree in every one of
		// many draws have nothing left to settle.
		q.Converged = len(all) >= MinESS
	} else {
		q.Converged = q.RHat <= MaxRHat && q.BulkESS >= MinESS
	}
	return q
}
