package run

import (
	"math"
	"time"
)

// The budgets of an automatic run, in the units of sampler.Chain.Work summed over
// chains. They count work and not seconds, so that a seed fixes where a run stops.
const (
	// workPerSecond is about what one core does, and budget is what an unconverged run may spend.
	workPerSecond = 1.2e9
	budget        = 20 * 60 * workPerSecond
	// Until chains have met, their effective draws understate the pace. So a run gives up early
	// only once it has spent trialWork, and only if it expects to need over hopeless budgets.
	trialWork, hopeless = budget / 8, 1.5
	// enoughESS is about where the slowest quantity's R-hat has fallen far enough too.
	enoughESS = 1.25 * MinESS
	// minStages are run whatever they cost, so that large data have their chance.
	minStages = 3
	// Once the density has converged, a run goes on for the clusters while its work
	// is below smallWork, or until it reaches clusterFactor times the work that the
	// density took, provided that this is below clusterBudget and could be enough.
	smallWork     = 8e9
	clusterFactor = 1.5
	clusterBudget = 40e9
)

// judge sets the outcome of an automatic run that stands at a check.
func (r *Run) judge(d Diagnostics) {
	work := r.work()
	if d.Density && r.DensityWork == 0 {
		r.DensityWork = work
	}
	r.Outcome = decide(d, r.stage().number, work, r.BudgetFrom, r.DensityWork)
}

func decide(d Diagnostics, stage int, work, budgetFrom, densityWork float64) Outcome {
	spent := work - budgetFrom
	switch {
	case d.Density && d.Clusters:
		return Converged
	case d.Density:
		allowed := clusterFactor * densityWork
		affordable := work*StageGrowth <= allowed && allowed < clusterBudget
		_, ess := d.Worst(ClustersVerdict)
		if outOfReach := ess*StageGrowth < MinESS; stage < MaxStage && (spent < smallWork || affordable && !outOfReach) {
			return Unfinished
		}
		return Converged
	case stage >= MaxStage:
		return Exhausted
	case stage < minStages:
		return Unfinished
	}
	if spent+work*(StageGrowth-1) > budget || spent > trialWork && forecast(d, work)-budgetFrom > hopeless*budget {
		return Exhausted
	}
	return Unfinished
}

// forecast returns the work at which an unconverged density should converge, as effective
// draws grow in step with it. That is at least the work of the next check.
func forecast(d Diagnostics, work float64) float64 {
	_, ess := d.Worst(DensityVerdict)
	if math.IsNaN(ess) {
		return work * StageGrowth
	}
	return work * max(enoughESS/ess, StageGrowth)
}

// TimeLeft returns about how much more processor time an unconverged density needs.
func (r *Run) TimeLeft(d Diagnostics) time.Duration {
	return seconds((forecast(d, r.work()) - r.work()) / workPerSecond)
}

func seconds(s float64) time.Duration {
	const longest = 1e9 // within a Duration's range
	return time.Duration(min(s, longest) * float64(time.Second))
}

// NextStage returns the stage that chains run apart should reach next, or 0 if the
// automatic run is over. r joins those chains; earlier joined them at the previous
// check, and may be nil. It brings r's outcome into line with that of a local run.
func (r *Run) NextStage(earlier *Run) int {
	if !r.atCheck() {
		return r.stage().number
	}
	if earlier != nil {
		r.BudgetFrom, r.DensityWork = earlier.BudgetFrom, earlier.DensityWork
	}
	if r.judge(Diagnose(r, nil)); r.Outcome != Unfinished {
		return 0
	}
	return r.stage().number + 1
}
