package posterior

import (
	"math"
	"math/bits"
	"sync"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	freshBudget = 1e8
	// Atoms are drawn in batches, each under the hyperparameters of one draw.
	freshBatch      = 32
	minFreshBatches = 4
	maxFreshBatches = 2048
	maxFreshHypers  = 64
)

// freshComponents stands for the prior predictive: the density of a row that starts a
// component. One average over the learned hyperparameters serves every draw.
type freshComponents struct {
	prior  kernel.Prior
	hypers [][]float64          // for a prior with a closed form, at points
	atoms  func() []kernel.Atom // otherwise
	// covariates is the same for those alone, in a joint posterior.
	covariates *freshComponents
}

// freshComponents returns as good an average as the budget allows, given the work for
// one atom. It is nil where the draws have no leftover.
func (p *Posterior) freshComponents(atomCost float64) *freshComponents {
	if !p.hasLeftover() {
		return nil
	}
	size := p.kernel.Size()
	batches := clamp(int(freshBudget/freshBatch/(atomCost+100*float64(size))), minFreshBatches, maxFreshBatches)
	// A power of two lets requests of about the same size share one average.
	batches = 1 << (bits.Len(uint(batches)) - 1)
	hyper := func(i, n int) []float64 { return p.draw(spaced(i, n, p.draws())).Hyper }

	f := &freshComponents{prior: p.model.Prior}
	if _, closed := f.prior.(kernel.Predictor); closed {
		n := min(batches, maxFreshHypers)
		if len(p.draw(0).Hyper) == 0 {
			n = 1
		}
		for i := range n {
			f.hypers = append(f.hypers, hyper(i, n))
		}
	}
	if j := p.model.Joint; j != nil {
		_, prior := j.Priors(f.prior)
		f.covariates = &freshComponents{prior: prior, hypers: f.hypers}
	}
	f.atoms = sync.OnceValue(func() []kernel.Atom {
		atoms := make([]kernel.Atom, batches*freshBatch)
		parallel.For(p.threads, batches, func(i int) {
			prior, r := f.prior.Clone(), rng.New(fixedSeed, streamPrior, uint64(i))
			prior.SetHyper(hyper(i, batches))
			draw := prior.Draw
			if predictor, closed := prior.(kernel.Predictor); closed {
				draw = predictor.DrawScaled
			}
			for a, atom := range vec.NewTable[float64](freshBatch, size) {
				draw(atom, r)
				atoms[i*freshBatch+a] = atom
			}
		})
		return atoms
	})
	return f
}

// freshScores hold every row's score under a new component, and for conditional rows that of their covariates.
type freshScores struct{ own, covariates []float64 }

func (p *Posterior) freshScores(rows rowSet, atomCost float64) freshScores {
	scores := freshScores{make([]float64, rows.n), make([]float64, rows.n*min(len(p.obs.Covariates()), 1))}
	p.eachBlock(rows, rows.blockSize(), p.freshComponents(atomCost), func(b *block) {
		if copy(scores.own[b.lo:], b.fresh); b.covariates != nil {
			copy(scores.covariates[b.lo:], b.covariates.fresh)
		}
	})
	return scores
}

// scoreFresh fills b.fresh. With nil, it gives new components no part in any density.
func (b *block) scoreFresh(f *freshComponents) {
	if f == nil {
		for ; b != nil; b = b.covariates {
			vec.Fill(b.fresh, math.Inf(-1))
		}
		return
	}
	if b.covariates != nil {
		b.covariates.scoreFresh(f.covariates)
	}
	sum := newLogSum(b.n)
	if f.hypers != nil && len(b.intervals)+len(b.boxes.Sides) == 0 {
		prior := f.prior.Clone()
		for _, hyper := range f.hypers {
			prior.SetHyper(hyper)
			b.scoreNodes(b.top, func(dst []float64) { prior.(kernel.Predictor).LogPredictive(dst, b.nodes) })
			sum.add(b.top, nil)
		}
		sum.logMean(b.fresh, len(f.hypers))
		return
	}
	b.reserve(freshBatch)
	var ones [freshBatch]float64
	vec.Fill(ones[:], 1)
	atoms := f.atoms()
	for start := 0; start < len(atoms); start += freshBatch {
		for k := range freshBatch {
			b.score(b.terms.Col(k), atoms[start+k])
		}
		vec.Softmax(b.terms, freshBatch, b.top)
		vec.Affine(b.total, 0, ones[:], b.terms)
		sum.add(b.top, b.total)
	}
	sum.logMean(b.fresh, len(atoms))
}
