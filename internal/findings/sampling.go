package findings

import (
	"fmt"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/words"
)

// sampling says how many draws there are, and accounts for every sweep.
func (fit *Fit) sampling() []string {
	r := fit.Run
	chains, draws, accounts := len(r.Chains), len(r.Draws()[0]), r.Accounts()
	sentences := []string{fmt.Sprintf("%s: %s each, %s in all (seed %d).", words.Count(chains, "chain"), words.Count(draws, "draw"), words.Int(chains*draws), r.Plan.Seed)}
	if chains == 1 {
		sentences[0] = fmt.Sprintf("1 chain: %s (seed %d).", words.Count(draws, "draw"), r.Plan.Seed)
	}
	for _, a := range first(accounts, listed) {
		sentences = append(sentences, chainNames(a.Chains, chains)+" made "+describeSweeps(a, draws)+".")
	}
	if len(accounts) > listed {
		fewest, most := r.Sweeps(), 0
		for _, a := range accounts[listed:] {
			fewest, most = min(fewest, a.Sweeps), max(most, a.Sweeps)
		}
		sentences = append(sentences, fmt.Sprintf("Any other chain made from %s to %s.", words.Int(fewest), words.Count(most, "sweep")))
	}
	if len(accounts) > 1 {
		sentences = append(sentences, "Every chain gives as many draws as the one that has fewest.")
	}
	return sentences
}

// chainNames is the subject of a sentence on some of a fit's chains.
func chainNames(indices []int, all int) string {
	var numbers []string
	for _, index := range indices {
		numbers = append(numbers, strconv.Itoa(index+1))
	}
	switch len(indices) {
	case 1:
		return "Chain " + numbers[0]
	case all:
		return "Each chain"
	}
	return "Chains " + words.List(numbers, listed) + " each"
}

func describeSweeps(a run.Account, draws int) string {
	if a.Sweeps == 0 {
		return "no sweep"
	}
	parts := []string{words.Int(a.Warmup) + " of warm-up"}
	if a.Dropped > 0 {
		parts = append(parts, words.Int(a.Dropped)+" dropped as further warm-up")
	}
	for _, s := range a.Thinned {
		how := "thinned by " + words.Int(s.Thin) + " to"
		if s.Thin == 1 {
			how = "kept as"
		}
		parts = append(parts, fmt.Sprintf("%s %s %s", words.Int(s.Draws*s.Thin), how, words.Count(s.Draws, "draw")))
	}
	if a.Spare > 0 {
		parts = append(parts, words.Int(a.Spare)+" left over")
	}
	text := words.Count(a.Sweeps, "sweep") + ": " + words.List(parts, len(parts))
	if a.Thinned == nil && draws > 0 {
		text += ", with " + words.Int(draws) + " of those standing in for draws"
	}
	return text
}

// stopping gives the rule by which sampling was to end, and says how it did.
func (fit *Fit) stopping() []string {
	r := fit.Run
	if !r.Plan.Automatic() {
		rule := "The run's length was set at " + words.Count(r.Plan.Draws, "draw") + " a chain, and not by a test of convergence."
		if r.Outcome == run.Unfinished {
			return []string{rule, "It was interrupted before then."}
		}
		return []string{rule}
	}
	watched := []string{"the log likelihood", "the density at " + words.Count(len(fit.Model.Resolved.Probes), "point")}
	if fit.Model.Mixing.Mixes() {
		watched = append(watched, "the number of components with 1% of the rows")
	}
	rule := fmt.Sprintf("Sampling went in stages. Each after the first took the sweeps since warm-up to about %v times as many, and dropped the oldest %s of them. "+
		"It was to stop once %s all had an R-hat of at most %v and a bulk effective sample size of at least %d, or when a budget of work ran out.",
		run.StageGrowth, words.Percent(1.0/run.BurnShare), words.List(watched, len(watched)), run.MaxRHat, run.MinESS)
	stages := words.Count(r.StagesDone(), "stage")
	switch {
	case r.Outcome == run.Unfinished:
		return []string{rule, "That rule did not end this run, which was interrupted, held or merged with " + stages + " complete."}
	case r.Outcome == run.Exhausted:
		return []string{rule, "It gave up after " + stages + ", as the budget would not suffice."}
	case fit.Grade() == Partial:
		return []string{rule, "It stopped after " + stages + ", when the density had met that test and the budget for the number of components was spent."}
	}
	return []string{rule, "It met that test after " + stages + "."}
}
