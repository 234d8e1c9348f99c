package stickbreak

import (
	"fmt"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
)

// The bytes from which a fit file, and the memory that counts take, are announced.
const (
	largeFile   = 100e6
	largeMemory = 250e6
)

// announceExpansion warns of counted rows that will take memory for each occurrence.
func (c Control) announceExpansion(fit *store.Fit) {
	m := fit.Model
	points, bytes := sampler.Expansion(m, len(fit.Run.Chains))
	if c.Warn == nil || bytes < largeMemory {
		return
	}
	var cause string
	switch {
	case m.Spec.Sampler == model.Paper:
		cause = `Options.Sampler = "paper" labels each one, where the default sampler may need only their counts`
	case !m.Spec.Pooled && sampler.WorthPooling(m.Obs, m.Spec):
		cause = "The release that made this fit labelled each one, where a new fit would need only their counts"
	case m.Obs.Steps != nil && len(m.Obs.Columns) > 1:
		cause = "They are rounded in several columns, so each has a true value of its own. Fewer Options.Chains need less. " +
			`If the steps are far finer than any component, Options.Resolution = "0" takes the values as exact, and needs only their counts`
	default:
		cause = "The counts are too small for pooling to save anything. Fewer Options.Chains need less"
	}
	c.Warn(fmt.Sprintf("The counts in column %q add %s, which will take about %s of memory, and time to match. %s.",
		m.Obs.CountColumn, words.Count(points, "row"), describeBytes(bytes), cause))
}

// announceSize warns of a large file, and again each time that its forecast doubles.
func (s *saver) announceSize() {
	r, draws := s.fit.Run, 0
	if !r.Provisional() { // the components of warm-up are no guide to those of the draws
		draws = r.MostDraws()
	}
	size := store.EstimateSize(s.fit, draws)
	if s.control.Warn == nil || size.Total() < max(largeFile, 2*s.announced) {
		return
	}
	s.announced = size.Total()
	s.control.Warn(fmt.Sprintf("%s may grow to about %s. Each checkpoint writes all of it, and a stop waits for that. %s",
		s.control.Output, describeBytes(size.Total()), sizeAdvice(s.fit, size, draws)))
}

// sizeAdvice says what takes most of a file's size, and what would make it smaller.
func sizeAdvice(fit *store.Fit, size store.Size, draws int) string {
	const fewerDraws = "Fewer Options.Draws, with a larger Options.Thin, make it smaller"
	held := "the draws"
	if draws > 0 {
		held = words.Count(draws, "draw") + " a chain"
	}
	switch max(size.Rows, size.Draws, size.GroupWeights) {
	case size.GroupWeights:
		return fmt.Sprintf(`Most of it is the weights of %s in each of %s. %s, and so do fewer groups or Options.Mixing = "dp".`,
			words.Count(len(fit.Model.Obs.Groups), "group"), held, fewerDraws)
	case size.Draws:
		return fmt.Sprintf("Most of it is the components of %s. %s, and so do fewer columns.", held, fewerDraws)
	}
	return "Most of it is the rows, and each chain's state for them. Fewer rows, columns or Options.Chains make it smaller."
}

func describeBytes(n float64) string {
	if n < 1e9 {
		return words.Fixed(n/1e6, 0) + " MB"
	}
	return words.Fixed(n/1e9, 1) + " GB"
}
