package run

// The budgets of an automatic run, in the units of sampler.Chain.Work summed over
// chains. They count work and not seconds, so that a seed fixes where a run stops.
const (
	// budget is the work that an unconverged run may spend.
	budget = 200e9
	// A run gives up sooner if, having spent trialWork, it is on course for less than
	// hopelessESS when the budget is gone.
	trialWork   = 40e9
	hopelessESS = 150
	// minStages are run whatever they cost, so that large data have their chance.
	minStages = 3
	// Once the density has converged, a run goes on for the clusters while its work
	// is below smallWork, or until it reaches clusterFactor times the work that the
	// density took, provided that this is below clusterBudget.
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
		affordable := work*stageGrowth <= allowed && allowed < clusterBudget
		if stage < MaxStage && (spent < smallWork || affordable) {
			return Unfinished
		}
		return Converged
	case stage >= MaxStage:
		return Exhausted
	case stage < minStages:
		return Unfinished
	}
	_, ess := d.Worst(DensityVerdict)
	if spent+work*(stageGrowth-1) > budget || spent > trialWork && ess*(budgetFrom+budget)/work < hopelessESS {
		return Exhausted
	}
	return Unfinished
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
