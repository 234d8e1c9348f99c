package posterior

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A fit with covariates is a mixture of the columns and the covariates together, as kernel.Joint describes. It has three
// kinds of Posterior:
//
//	joint        of both together, for what concerns the rows: clusters, scores, predictions and gaps
//	overall      of the columns alone, which is an ordinary mixture, and is the one that callers hold
//	conditional  of the columns at some values of the covariates, which is one too

const (
	// A conditional one is often one of many, so its answers use fewer draws: as many as this budget buys, within these bounds.
	conditionalBudget                        = 1.5e8
	minConditionalDraws, maxConditionalDraws = 200, 1000
	// negligibleWeight is that below which an atom is left out of a conditional draw, if it is so in every group.
	negligibleWeight = 1e-8
)

// regressions hold what the conditional posteriors of a fit share.
type regressions struct {
	ranges []span // of each covariate
	// wholes makes each whole joint draw once.
	wholes []func() *mixture
	draws  func() int
}

// newOverall returns the overall posterior of a fit with covariates.
func newOverall(m *model.Model, chains [][]draw.Draw, threads int) *Posterior {
	joint, alone := newPosterior(m, chains, threads), make([][]draw.Draw, len(chains))
	for c, chain := range chains {
		for _, d := range chain {
			var params []float64
			for atom := range slices.Chunk(d.Params, m.Kernel.Params()) {
				params = m.Joint.AppendResponse(params, atom)
			}
			d.Params = params
			alone[c] = append(alone[c], d)
		}
	}
	p, shared := newPosterior(m.Response(), alone, threads), new(regressions)
	p.joint, p.scores, p.heldOut, p.regressions = joint, joint.scores, joint.heldOut, shared
	joint.overall, joint.modes, joint.regressions = p, p.modes, shared

	for _, column := range m.Obs.Given.Values {
		shared.ranges = append(shared.ranges, span{slices.Min(column), slices.Max(column)})
	}
	for s := range p.draws() {
		shared.wholes = append(shared.wholes, sync.OnceValue(func() *mixture { return new(joint.whole(s)) }))
	}
	shared.draws = sync.OnceValue(func() int {
		return clamp(int(conditionalBudget/p.newMargins(noMarks).cost), minConditionalDraws, maxConditionalDraws)
	})
	return p
}

// Covariates returns their names, or nil for a fit that has none.
func (p *Posterior) Covariates() []string { return p.joint.obs.Covariates() }

// Extrapolates reports whether any of a value for each covariate lies beyond those that were fitted.
// Answers there rest on the model alone.
func (p *Posterior) Extrapolates(covariates []float64) bool {
	for c := range min(len(covariates), len(p.Covariates())) {
		if seen := p.regressions.ranges[c]; covariates[c] < seen.lo || covariates[c] > seen.hi {
			return true
		}
	}
	return false
}

// Given returns the posterior of the columns where each covariate has a value. Its densities, modes, estimates, distances
// and simulations are conditional on those, whereas the fit's own are over all the rows. Its other answers are the fit's.
func (p *Posterior) Given(covariates ...float64) (*Posterior, error) {
	if err := p.checkCovariates(covariates); err != nil {
		return nil, err
	}
	standard := make([]float64, len(covariates))
	p.joint.obs.Given.ToKernel(standard, covariates)
	return p.given(standard), nil
}

// farCovariate is the most standard deviations from the mean at which a covariate's density can be computed with.
const farCovariate = 1e100

func (p *Posterior) checkCovariates(values []float64) error {
	names := p.Covariates()
	switch {
	case names == nil:
		return input.Errorf("the fit has no covariates: fit the data with Options.Given")
	case len(values) != len(names):
		return input.Errorf("there are %d values for the covariates %q; give one for each", len(values), names)
	}
	for c, x := range values {
		if g := p.joint.obs.Given; !(math.Abs(x-g.Centre[c]) < farCovariate*g.Scale[c]) {
			return input.Errorf("%v is no possible value of the covariate %q: give a finite number in its unit", x, names[c])
		}
	}
	return nil
}

// given takes the covariates in the kernel's coordinates.
func (p *Posterior) given(standard []float64) *Posterior {
	view := *p.overall
	view.at, view.prepared = standard, make([]atomic.Pointer[mixture], p.draws())
	view.modes = sync.OnceValue(func() Modes { return view.findModes([]int{Pooled})[0] })
	// No rows lie just here, so there are no clusters by which to judge its peaks.
	view.clusters = sync.OnceValue(func() *Partition {
		t, mixtures := new(Partition), view.mixtures(minConditionalDraws)
		for s := range mixtures {
			t.matches = append(t.matches, match{mixture: &mixtures[s], clusters: slices.Repeat([]int32{-1}, mixtures[s].k)})
		}
		return t
	})
	return &view
}

// mostDraws bounds those behind one answer.
func (p *Posterior) mostDraws() int {
	if p.at != nil {
		return p.regressions.draws()
	}
	return maxDraws
}

// regress gives a joint draw its regressions, and its mixture of the covariates alone.
func (m *mixture) regress(j *kernel.Joint) {
	m.covariates = &mixture{k: m.k, size: j.Covariates.Size(), table: m.table}
	for k := range m.k {
		m.regressions = append(m.regressions, j.Regress(m.atom(k)))
		m.covariates.atoms = append(m.covariates.atoms, m.regressions[k].Covariates...)
	}
}

// conditional returns draw s of a conditional posterior. It is whole, since the leftover's share changes with the covariates too.
func (p *Posterior) conditional(s int) mixture {
	joint, size := p.regressions.wholes[s](), p.kernel.Size()
	atoms, logs := make([]float64, joint.k*size), make([]float64, joint.k)
	for k := range logs {
		logs[k] = joint.regressions[k].At(atoms[k*size:][:size], p.at)
	}
	top := slices.Max(logs)
	for k := range logs {
		logs[k] = math.Exp(logs[k] - top)
	}
	table, heaviest := vec.NewTable[float64](p.weightRows(), joint.k), make([]float64, joint.k)
	for row, weights := range table {
		vec.Mul(weights, joint.weights(row + NewGroup)[:joint.k], logs)
		vec.Scale(weights, 1/vec.Sum(weights), weights)
		vec.Max(heaviest, weights)
	}

	m := mixture{Draw: new(draw.Draw), index: s, size: size}
	for k, weight := range heaviest {
		if weight > negligibleWeight {
			m.k, m.atoms = m.k+1, append(m.atoms, atoms[k*size:][:size]...)
		}
	}
	for _, weights := range table {
		for k, weight := range weights {
			if heaviest[k] > negligibleWeight {
				m.table = append(m.table, max(weight, minWeight))
			}
		}
		m.table = append(m.table, 0)
	}
	// Simulations spend their points by the atoms' rows. Only some of the rows bear on any one place.
	const nearby = 0.25
	for _, weight := range m.weights(Pooled)[:m.k] {
		m.Sizes = append(m.Sizes, int64(nearby*weight*float64(p.total)))
	}
	return m
}

// condition divides a block's loaded terms by the density of each row's covariates.
func (b *block) condition(m *mixture) {
	c := b.covariates
	c.load(m.covariates)
	vec.Softmax(c.terms, m.k+1, c.top)
	c.sum(c.total, m.covariates)
	vec.Log(b.logCovariates, c.total)
	vec.Axpy(b.logCovariates, 1, c.top)
	for k := range m.k + 1 {
		vec.Axpy(b.terms.Col(k), -1, b.logCovariates)
	}
}
