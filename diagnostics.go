package stickbreak

import "github.com/stickbreak/stickbreak/internal/opaque"

// Diagnostics say whether the chains have converged, and how the sampler fared.
type Diagnostics struct {
	// Density and Clusters are the two verdicts. Each holds if all its quantities have converged.
	Density, Clusters bool
	Quantities        []Quantity
	// Moves is empty for a fit whose file is older than these statistics.
	Moves []Move
}

// A Quantity is a number that every draw has, such as the log likelihood, with the
// figures of package diagnostics. [posterior.Posterior.Traces] has its draws.
type Quantity struct {
	Name string `json:"name"`
	// Verdict is the one to which it counts, "density" or "clusters", or empty for neither.
	Verdict   string `json:"verdict,omitempty"`
	Mean      Number `json:"mean"`
	MCSE      Number `json:"mcse"`
	RHat      Number `json:"rhat"`
	BulkESS   Number `json:"ess_bulk"`
	TailESS   Number `json:"ess_tail"`
	Converged bool   `json:"converged"`
	// Group names the group whose density it is, if any. Name gives only that group's number.
	Group string `json:"group,omitempty"`
}

// A Move is how one of the sampler's moves has fared, over all sweeps of all chains.
type Move struct {
	Name string `json:"name"`
	// Acceptance is the share of its proposals that were accepted, or NaN if it proposes nothing.
	Acceptance Number `json:"acceptance"`
	// TimeShare is its share of the sampling time, reckoned from counted work and not from a clock.
	TimeShare Number `json:"time_share"`
}

// Diagnostics returns the convergence verdicts, and the figures behind them.
func (r *Result) Diagnostics() Diagnostics {
	judged := opaque.Get(r).Diagnostics()
	d := Diagnostics{Density: judged.Density, Clusters: judged.Clusters}
	for _, q := range judged.Quantities {
		group := ""
		if _, j, ok := r.fit.Model.GroupProbe(q.Name); ok {
			group = r.fit.Model.Obs.Groups[j]
		}
		d.Quantities = append(d.Quantities, Quantity{
			q.Name, q.Verdict, Number(q.Mean), Number(q.MCSE), Number(q.RHat), Number(q.BulkESS), Number(q.TailESS), q.Converged, group,
		})
	}
	for _, m := range judged.Moves {
		d.Moves = append(d.Moves, Move{m.Name, Number(m.Acceptance), Number(m.TimeShare)})
	}
	return d
}
