// Package stickbreak fits Bayesian nonparametric mixtures to angles, directions,
// compositions and real measurements, in one group or many.
//
// [Fit] reads a [Data], runs chains until they converge, and returns a [Result],
// whose Posterior gives densities, modes, clusters, weights and predictions:
//
//	fit, err := stickbreak.Fit(ctx, stickbreak.File("leaves.csv"), stickbreak.Options{
//		Kind:    stickbreak.Angles,
//		Columns: []string{"angle_deg"},
//	})
//	if err != nil { ... }
//	modes := fit.Posterior().Modes()
//
// [Result.Findings] and [Result.WriteSummary] put those answers into words, and [Compare]
// ranks several fits. A component is one kernel of the mixture, and a cluster is a set of
// rows in the reported partition.
//
// A Result can be saved, opened again with [Open], continued with [Result.Resume],
// and joined to others with [Merge]. One seed gives the same draws at any number of
// threads, however a run is interrupted or divided.
//
// Every fault of the data, the options or a fit file is an [*InputError].
package stickbreak
