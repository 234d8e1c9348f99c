// Package posterior turns the draws of a fit into answers in the user's units.
//
// Every answer is deterministic and is the same at any number of threads. NaN
// means "not available". A Posterior is safe for concurrent use; the slices that
// it returns may be cached, so treat them as read-only.
package posterior

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A group is an index into Groups, or one of these.
const (
	// Pooled is all the groups together, each weighted by its size. In an ungrouped
	// fit it is the same as group 0.
	Pooled = -1
	// NewGroup is a group that the fit has not seen.
	NewGroup = -2
)

// Each use of random numbers has its own stream of one fixed seed.
const (
	fixedSeed = 0x5eed

	streamPrior = iota
	streamLabels
	streamGrid
	streamTail
	streamCounts
	streamSimulate
	streamReplicates
	streamScatter
	streamSticks
	streamSeats
	streamMargins
	streamDistances
	streamGaps
)

// A Posterior answers questions about one fit. Result.Posterior, in package stickbreak, returns it.
type Posterior struct {
	model   *model.Model
	obs     *space.Observations
	kernel  kernel.Kernel
	chains  [][]draw.Draw
	threads int

	// These are the posterior itself, and nil, unless the fit has covariates. See given.go.
	joint, overall *Posterior
	regressions    *regressions
	// at holds the covariates of a conditional one, in the kernel's coordinates, and prepared holds those of its draws that have been used.
	at       []float64
	prepared []atomic.Pointer[mixture]

	groupSizes []int64 // one entry for an ungrouped fit
	total      int64
	components float64 // the mean number in a draw

	cells      func() *cells
	items      func() *itemSample
	scatter    func() *scatter
	clusters   func() *Partition
	labels     func() *labelSample
	logCPO     func() ordinates
	heldOut    func() ordinates // the same, given any covariates
	completed  func() *space.Observations
	scores     func() *pointwise
	modes      func() Modes
	ways       func() []Estimate
	priorCount func() Distribution
	partitions map[Loss]func() *Partition
}

func init() {
	opaque.NewPosterior = func(m *model.Model, chains [][]draw.Draw, threads int) any {
		if m.Joint != nil {
			return newOverall(m, chains, threads)
		}
		return newPosterior(m, chains, threads)
	}
}

// newPosterior returns the posterior of the model's chains, which have equal lengths of at
// least 1. It is cheap: answers are computed when they are first asked for.
func newPosterior(m *model.Model, chains [][]draw.Draw, threads int) *Posterior {
	p := &Posterior{model: m, obs: m.Obs, kernel: m.Kernel, chains: chains, threads: max(threads, 1)}
	p.joint, p.overall = p, p
	p.groupSizes = make([]int64, max(1, len(p.obs.Groups)))
	for i := range p.obs.Len() {
		group := int32(0)
		if p.obs.Group != nil {
			group = p.obs.Group[i]
		}
		p.groupSizes[group] += p.obs.CountOf(i)
		p.total += p.obs.CountOf(i)
	}
	p.components = p.ComponentCount().Mean()
	p.cells = sync.OnceValue(p.findCells)
	p.labels = sync.OnceValue(p.redrawLabels)
	p.items = sync.OnceValue(p.sampleItems)
	p.logCPO = sync.OnceValue(func() ordinates { return p.findLogCPO(p.cells().rowSet) })
	if p.heldOut = p.logCPO; m.Joint != nil {
		p.heldOut = sync.OnceValue(func() ordinates { return p.findLogCPO(p.cells().givenCovariates()) })
	}
	p.completed = sync.OnceValue(p.completeObservations)
	p.scatter = sync.OnceValue(func() *scatter { return p.newScatter(p.items(), p.logCPO().own, p.groupsDiffer()) })
	p.clusters = sync.OnceValue(p.findClusters)
	p.scores = sync.OnceValue(p.findScores)
	p.modes = sync.OnceValue(func() Modes { return p.findModes([]int{Pooled})[0] })
	p.ways = sync.OnceValue(p.findWays)
	p.priorCount = sync.OnceValue(p.findPriorCount)
	p.partitions = map[Loss]func() *Partition{}
	for loss, f := range losses {
		p.partitions[loss] = sync.OnceValue(func() *Partition { return p.findPartition(loss, f) })
	}
	return p
}

// Groups returns the names of the groups, or nil for an ungrouped fit.
func (p *Posterior) Groups() []string { return p.obs.Groups }

// GroupsOf returns the group of each new row, matched by name: NewGroup for a name
// that the fit has not seen, and Pooled when either the fit or the rows have no groups.
func (p *Posterior) GroupsOf(rows *Observations) []int { return p.groupsOf(opaque.Get(rows)) }

func (p *Posterior) groupsOf(rows *space.Observations) []int {
	groups := slices.Repeat([]int{Pooled}, rows.Len())
	if p.obs.Group == nil || rows.Group == nil {
		return groups
	}
	known := make(map[string]int, len(p.obs.Groups))
	for j, name := range p.obs.Groups {
		known[name] = j
	}
	for i := range groups {
		groups[i] = NewGroup
		if j, ok := known[rows.GroupName(i)]; ok {
			groups[i] = j
		}
	}
	return groups
}

func (p *Posterior) checkGroups(groups ...int) error {
	for _, j := range groups {
		if j < NewGroup || j >= len(p.groupSizes) {
			return input.Errorf("there is no group %d: use 0 to %d, Pooled or NewGroup", j, len(p.groupSizes)-1)
		}
	}
	return nil
}

// checkFitted is checkGroups for an answer that needs a group's own rows or weights.
func (p *Posterior) checkFitted(groups ...int) error {
	if slices.Contains(groups, NewGroup) {
		return input.Errorf("this answer is only for the groups that were fitted, and for Pooled: leave out NewGroup")
	}
	return p.checkGroups(groups...)
}

// hierarchical reports whether groups have weights of their own.
func (p *Posterior) hierarchical() bool { return p.model.Mixing.GroupsDiffer() }

// groupsDiffer reports whether they do, and there are several.
func (p *Posterior) groupsDiffer() bool { return p.hierarchical() && len(p.groupSizes) > 1 }

// draws returns the number of draws in all chains.
func (p *Posterior) draws() int { return len(p.chains) * len(p.chains[0]) }

// draw returns draw s, counting through one chain after another.
func (p *Posterior) draw(s int) *draw.Draw {
	return &p.chains[s/len(p.chains[0])][s%len(p.chains[0])]
}

// spaced returns the middle index of the i-th of n equal stretches of all indices.
func spaced(i, n, all int) int { return (2*i + 1) * all / (2 * n) }

func clamp(x, lo, hi int) int { return max(lo, min(x, hi)) }
