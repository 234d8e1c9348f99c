package sampler

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/move"
	"github.com/stickbreak/stickbreak/internal/sampler/paper"
	"github.com/stickbreak/stickbreak/internal/state"
)

// A moveTable lists the moves of a sweep in order. A move's expected number of steps is
//
//	fixed + worth × √(the work of all the fixed steps / the work of one of its own)
//
// That gives most effective draws for the work, if the part of the autocorrelation that
// a move removes falls as 1 / its steps. Warm-up counts the work, and the rates then freeze.
// They never affect what a chain converges to.
type moveTable []row

type row struct {
	name string
	maker
	fixed, worth func(problem) float64
}

// The moves that a chain picks out.
const (
	atomsMove  = "atoms"
	baseMove   = "base measure"
	latentMove = "true values"
	leapMove   = "leaps"
	roamMove   = "roaming"
	thinMove   = "thinning"
	sumOutMove = "summing out labels"
)

var defaultTable = moveTable{
	{"steps of points", labelled(move.NewRestep), once, never},
	{latentMove, labelled(move.NewLatent), once, never},
	{"slides", labelled(move.NewSlide), never, constant(slideWorth)},
	{"split and merge", labelled(move.NewSplitMerge), never, splitWorth},
	{leapMove, labelled(move.NewLeap), never, leapWorth},
	{roamMove, labelled(move.NewRoam), once, never},
	{"reseating", labelled(move.NewReseat), never, reseatWorth},
	{"likeness of components", labelled(move.NewLikeness), never, likenessWorth},
	{atomsMove, labelled(move.NewAtoms), once, never},
	{baseMove, labelled(move.NewBase), once, never},
	{"weights", labelled(move.NewWeights), once, weightsWorth},

	{"active components", finite(move.NewActivate), once, never},
	{"steps and heaps", finite(move.NewUntangle), once, never},

	{thinMove, maker{build: newThin}, thinnings, never},
	{"births among few rows", within(thinMove, move.NewBirth), never, constant(thinBirthWorth)},
	{"trajectories among few rows", within(thinMove, move.NewTrajectory), never, constant(thinTrajectoryWorth)},

	{sumOutMove, marginal(move.NewSumOut), visits, never},
	{"birth and death", within(sumOutMove, move.NewBirth), never, birthWorth},
	{"matched pairs", within(sumOutMove, move.NewPair), never, constant(pairWorth)},
	{"group shifts", within(sumOutMove, move.NewShift), never, shiftWorth},
	{"top-level weights", within(sumOutMove, move.NewReweigh), never, reweighWorth},
	{"trajectories", within(sumOutMove, move.NewTrajectory), never, trajectoryWorth},
	{"correction of bins", marginal(move.NewCorrection), once, never},
	{"labels", marginal(move.NewLabels), once, never},
}

var paperTable = moveTable{
	{"steps of points", labelled(move.NewRestep), once, never},
	{latentMove, labelled(move.NewLatent), once, never},
	{"the paper's sweep", labelled(paper.NewSweep), once, never},
}

// BenchmarkAblation shows what each move earns at these worths.
const (
	mostBirthWorth      = 4.0
	thinBirthWorth      = 2.0
	thinTrajectoryWorth = 0.3
	pairWorth           = 5.0
	slideWorth          = 0.25
	mostTrajectoryWorth = 1.2
	// splitWorthEach is for each component, and the other two are reached with many groups or large ones.
	splitWorthEach    = 0.4
	mostWeightsWorth  = 0.7
	mostLeapWorth     = 0.6
	mostReweighWorth  = 2.5
	mostLikenessWorth = 1.5
	mostShiftWorth    = 8.0

	// A missing cell holds its row back far less than a zero does.
	missingLeapWorth = 0.2
	// Thinnings set in between thinRows points and twice as many, and take over this share of the births.
	thinRows      = 2500.0
	birthsThinned = 0.9
	// Splits are worth half as much among manyRows points, as threads cannot share one.
	manyRows = 100_000.0
	// Among manyColumns, an atom drawn beside one row seldom suits another, so births are worth half as much.
	manyColumns = 20.0
	// In one dimension, matched pairs do most of their job more cheaply.
	besidePairs = 0.06
	// Births seldom suit the true values in wide boxes, so there splits do more of the job.
	amongZeros = 1.0
	// A Gaussian's atoms have exact draws, so trajectories are worth half their most only at this overlap.
	muchOverlap = 0.3
	// Shifts are worth half their most at largeGroup rows a group. Labels move smaller groups well enough.
	largeGroup = 500.0
	// The top-level weights, and the shifts that go with them, are worth half their most with manyGroups.
	manyGroups = 15.0
)

// A problem is what the rates depend on.
type problem struct {
	*state.Data
	// components is their mean number.
	components float64
	// overlap is the chance that a row, labelled twice, has two different labels.
	overlap float64
}

func constant(x float64) func(problem) float64 { return func(problem) float64 { return x } }

var once, never = constant(1), constant(0)

func birthWorth(p problem) float64 {
	return mostBirthWorth * (1 - birthsThinned*thinnings(p)) * (1 - p.width())
}

// width rises from 0 to 1 with the columns.
func (p problem) width() float64 {
	d := float64(len(p.Spread))
	return d * d / (d*d + manyColumns*manyColumns)
}

func likenessWorth(p problem) float64 { return mostLikenessWorth * math.Sqrt(p.width()) }

func splitWorth(p problem) float64 {
	worth := splitWorthEach * p.components / (1 + float64(p.Points())/manyRows)
	if p.OneDimensional() {
		return worth * besidePairs
	}
	return worth * (1 + amongZeros*p.wideShare())
}

func trajectoryWorth(p problem) float64 {
	if _, smooth := p.Kernel.(kernel.Smooth); smooth {
		return mostTrajectoryWorth
	}
	return mostTrajectoryWorth * p.overlap * p.overlap / (p.overlap*p.overlap + muchOverlap*muchOverlap)
}

// leapWorth grows with the share of the points that can leap.
func leapWorth(p problem) float64 {
	return (mostLeapWorth*float64(len(p.Wide)-p.EndlessPoints) + missingLeapWorth*float64(p.EndlessPoints)) / float64(max(p.Points(), 1))
}

// wideShare leaves out the points that only miss some cells, as no component is confined by those.
func (p problem) wideShare() float64 {
	return float64(len(p.Wide)-p.EndlessPoints) / float64(max(p.Points(), 1))
}

// reseatWorth is for components that have fewer rows than parameters. Leaps do its job where they can.
func reseatWorth(p problem) float64 {
	rows := p.Total / (p.components * float64(p.Kernel.Params()))
	return (1 - p.wideShare()) / (1 + rows*rows)
}

// weightsWorth is for the groups' tables, weights and concentrations, which hold each other back.
func weightsWorth(p problem) float64 { return mostWeightsWorth * (1 - 1/float64(p.Groups())) }

// reweighWorth grows with the groups, which pin the top-level weights.
func reweighWorth(p problem) float64 {
	return mostReweighWorth * float64(p.Groups()) / (float64(p.Groups()) + manyGroups)
}

func shiftWorth(p problem) float64 {
	size := p.Total / float64(p.Groups())
	return mostShiftWorth*size*size/(size*size+largeGroup*largeGroup) + reweighWorth(p)
}

// visits is how often a sweep sums out the labels, of all rows or of one neighbourhood.
func visits(p problem) float64 {
	if c := p.Neighbourhoods(p.components); c > 1 {
		return c
	}
	return room(p)
}

// room falls from 1 to 0 as the bins go from half of state.MaxBins to all of it.
func room(p problem) float64 { return min(max(2-2*float64(p.FewestBins())/state.MaxBins, 0), 1) }

// thinnings is how often a sweep thins the rows. Bins and neighbourhoods have few enough already.
func thinnings(p problem) float64 {
	if len(p.Cells) > 0 || p.Neighbourhoods(p.components) > 1 {
		return 0
	}
	return min(max(float64(p.FewestBins())/thinRows-1, 0), 1)
}

// extraSteps returns the part of a move's rate that follows from its worth. Until the move
// has been counted, a step of it is taken to cost as much as the fixed ones.
func extraSteps(worth, fixedWork float64, counted MoveStats) float64 {
	return worth * math.Sqrt((fixedWork+1)*float64(counted.Steps+1)/(fixedWork+1+counted.Work))
}

// A maker builds a move from the form of the chain's state that it needs.
type maker struct {
	build func(*Chain) move.Move
	// host, if set, names the move that sums out the labels for this one. Its guests' steps
	// follow each of its own, in random order, which keeps the whole run of them reversible.
	host string
}

func newThin(c *Chain) move.Move {
	return move.NewThin(c.marginal, func() *state.Sieve { return c.sieve() })
}

func labelled(build func(*state.State) move.Move) maker {
	return maker{build: func(c *Chain) move.Move { return build(c.state) }}
}

func finite(build func(*state.Finite) move.Move) maker {
	return maker{build: func(c *Chain) move.Move { return build(c.marginal.Finite) }}
}

func marginal(build func(*state.Marginal) move.Move) maker { return within("", build) }

func within(host string, build func(*state.Marginal) move.Move) maker {
	return maker{func(c *Chain) move.Move { return build(c.marginal) }, host}
}

func (t moveTable) only(names ...string) moveTable {
	return slices.DeleteFunc(slices.Clone(t), func(r row) bool { return !slices.Contains(names, r.name) })
}

func (t moveTable) without(names ...string) moveTable {
	return slices.DeleteFunc(slices.Clone(t), func(r row) bool { return slices.Contains(names, r.name) })
}
