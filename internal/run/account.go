package run

import "slices"

// An Account says what became of each sweep of some chains. In order, they were warm-up,
// dropped, thinned into draws, or spare, so those four add up to Sweeps.
type Account struct {
	// Chains holds the indices of the chains of which it is true.
	Chains          []int
	Sweeps          int
	Warmup, Dropped int
	// Thinned has one stretch, unless the chain lagged behind the others when a number of draws was set.
	// It has none if the chain has only provisional draws.
	Thinned []Stretch
	// Spare sweeps follow the last draw that answers use.
	Spare int
}

// A Stretch is a run of Draws, each the last of Thin sweeps.
type Stretch struct{ Draws, Thin int }

// Accounts returns those of all the chains, with one for each set that fared alike.
// They are read from the draws, since chains that were interrupted or merged need not stand where the plan would put them.
func (r *Run) Accounts() []Account {
	var accounts []Account
	used := len(r.Draws()[0])
	for _, c := range r.Chains {
		a := c.account(r.Plan, used)
		i := slices.IndexFunc(accounts, func(b Account) bool {
			return a.Sweeps == b.Sweeps && a.Dropped == b.Dropped && slices.Equal(a.Thinned, b.Thinned)
		})
		if i < 0 {
			i, accounts = len(accounts), append(accounts, a)
		}
		accounts[i].Chains = append(accounts[i].Chains, c.Index)
	}
	return accounts
}

// account returns that of a chain whose first so many draws are used.
func (c *Record) account(plan Plan, used int) Account {
	a := Account{Sweeps: c.Sweeps, Warmup: min(plan.Warmup, c.Sweeps)}
	reached := a.Warmup
	if !c.Provisional && used > 0 {
		// The first draw stands for as many sweeps as the second does. Any before those were dropped.
		thin := plan.Thin
		if len(c.Draws) > 1 {
			thin = c.Draws[1].Sweep - c.Draws[0].Sweep
		}
		a.Dropped = max(c.Draws[0].Sweep-thin-a.Warmup, 0)
		reached += a.Dropped
		for _, d := range c.Draws[:used] {
			if thin := d.Sweep - reached; len(a.Thinned) == 0 || a.Thinned[len(a.Thinned)-1].Thin != thin {
				a.Thinned = append(a.Thinned, Stretch{Thin: thin})
			}
			a.Thinned[len(a.Thinned)-1].Draws++
			reached = d.Sweep
		}
	}
	a.Spare = c.Sweeps - reached
	return a
}
