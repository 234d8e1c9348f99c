package sampler

import (
	"math"
	"slices"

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

// The moves that a chain's start picks out.
const (
	atomsMove = "atoms"
	baseMove  = "base measure"
)

var defaultTable = moveTable{
	{"true values", labelled(move.NewLatent), once, never},
	{"split and merge", labelled(move.NewSplitMerge), never, splitWorth},
	{atomsMove, labelled(move.NewAtoms), once, never},
	{baseMove, labelled(move.NewBase), once, never},
	{"weights", labelled(move.NewWeights), once, weightsWorth},

	{"active components", finite(move.NewActivate), once, never},
	{"small components", finite(move.NewSmall), crowding, never},

	{"summing out labels", marginal(move.NewSumOut), room, never},
	{"birth and death", shuffled(move.NewBirth), never, constant(birthWorth)},
	{"matched pairs", shuffled(move.NewPair), never, constant(pairWorth)},
	{"group shifts", shuffled(move.NewShift), never, shiftWorth},
	{"trajectories", shuffled(move.NewTrajectory), never, constant(trajectoryWorth)},
	{"correction of bins", marginal(move.NewCorrection), once, never},
	{"labels", marginal(move.NewLabels), once, never},
}

var paperTable = moveTable{
	{"true values", labelled(move.NewLatent), once, never},
	{"the paper's sweep", labelled(paper.NewSweep), once, never},
}

// BenchmarkAblation shows what each move earns at these worths.
const (
	birthWorth      = 4.0
	pairWorth       = 5.0
	trajectoryWorth = 1.2
	// splitWorthEach is for each component, and the other two are reached with many groups or large ones.
	splitWorthEach   = 0.25
	mostWeightsWorth = 0.7
	mostShiftWorth   = 8.0

	// Splits are worth half as much among manyRows points, as threads cannot share one.
	manyRows = 100_000.0
	// In one dimension, matched pairs do most of their job more cheaply.
	besidePairs = 0.1
	// Shifts are worth half their most at largeGroup rows a group. Labels move smaller groups well enough.
	largeGroup = 500.0
)

// A problem is what the rates depend on.
type problem struct {
	*state.Data
	// components is their mean number.
	components float64
}

func constant(x float64) func(problem) float64 { return func(problem) float64 { return x } }

var once, never = constant(1), constant(0)

func splitWorth(p problem) float64 {
	worth := splitWorthEach * p.components / (1 + float64(p.Points())/manyRows)
	if p.OneDimensional() {
		return worth * besidePairs
	}
	return worth
}

// weightsWorth is for the groups' tables, weights and concentrations, which hold each other back.
func weightsWorth(p problem) float64 { return mostWeightsWorth * (1 - 1/float64(p.Groups())) }

func shiftWorth(p problem) float64 {
	size := p.Total / float64(p.Groups())
	return mostShiftWorth * size * size / (size*size + largeGroup*largeGroup)
}

// room falls from 1 to 0 as the bins go from half of state.MaxBins to all of it, and crowding is the rest.
func room(p problem) float64     { return min(max(2-2*float64(p.FewestBins())/state.MaxBins, 0), 1) }
func crowding(p problem) float64 { return 1 - room(p) }

// extraSteps returns the part of a move's rate that follows from its worth. Until the move
// has been counted, a step of it is taken to cost as much as the fixed ones.
func extraSteps(worth, fixedWork float64, counted MoveStats) float64 {
	return worth * math.Sqrt((fixedWork+1)*float64(counted.Steps+1)/(fixedWork+1+counted.Work))
}

// A maker builds a move from the form of the state that it needs.
type maker struct {
	build func(*state.Marginal) move.Move
	// shuffled moves need the labels summed out. Their steps come in random order, which
	// keeps the whole run of them reversible.
	shuffled bool
}

func labelled(build func(*state.State) move.Move) maker {
	return maker{build: func(m *state.Marginal) move.Move { return build(m.State) }}
}

func finite(build func(*state.Finite) move.Move) maker {
	return maker{build: func(m *state.Marginal) move.Move { return build(m.Finite) }}
}

func marginal(build func(*state.Marginal) move.Move) maker { return maker{build, false} }
func shuffled(build func(*state.Marginal) move.Move) maker { return maker{build, true} }

func (t moveTable) only(names ...string) moveTable {
	return slices.DeleteFunc(slices.Clone(t), func(r row) bool { return !slices.Contains(names, r.name) })
}

func (t moveTable) without(names ...string) moveTable {
	return slices.DeleteFunc(slices.Clone(t), func(r row) bool { return slices.Contains(names, r.name) })
}
