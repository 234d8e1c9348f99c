package move

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// laplace is the fitter for a Smooth kernel. It proposes from a Student t about the posterior
// mode, which it finds by Fisher scoring from the rows' moments. So the proposal depends on
// the rows alone, and not on the current atom. It takes a row in an interval to lie at the middle.
type laplace struct {
	*state.State
	worker *state.Worker
	smooth kernel.Smooth
	prior  kernel.SmoothPrior

	// loaded is the component in hand. points holds the features of its points, and values
	// those of the cells' values that it holds, with their counts. The first inIntervals are intervals.
	loaded         *state.Component
	points, values vec.Matrix
	held, union    []int32
	counts         []float64
	inIntervals    int

	// mode and factor, the Cholesky factor of the curvature, define the proposal.
	mode   kernel.Atom
	factor []float64
	trial  *state.Component
	funnel *funnel

	moments               *kernel.Moments
	mean, cov, step, work []float64
	ones, logs            [kernel.Block]float64
}

func newLaplace(s *state.State, w *state.Worker) *laplace {
	k, p := s.Kernel.(kernel.Smooth), s.Kernel.Params()
	_, d := k.Embedding()
	f := &laplace{
		State: s, worker: w, smooth: k, prior: w.Base.(kernel.SmoothPrior),
		mode: make(kernel.Atom, k.Size()), factor: make([]float64, p*p), trial: s.NewComponent(), funnel: newFunnel(k),
		moments: kernel.NewMoments(d), mean: make([]float64, d), cov: make([]float64, d*d), step: make([]float64, p), work: kernel.NewWork(k),
	}
	vec.Fill(f.ones[:], 1)
	return f
}

func (*laplace) survey()                            {}
func (*laplace) settle(*state.Component, *rng.Rand) {}

func (f *laplace) join(whole, a, b *state.Component) {
	f.union = append(append(f.union[:0], a.Points...), b.Points...)
	whole.Points = f.union
}

// load gathers the features of a component's rows.
func (f *laplace) load(c *state.Component) {
	f.loaded, f.points = c, f.worker.Gather(f.Features, f.Kernel.Features(), c.Points)
	f.held, f.counts, f.inIntervals = f.held[:0], f.counts[:0], 0
	for value, count := range c.Pooled {
		if count > 0 {
			if f.held, f.counts = append(f.held, int32(value)), append(f.counts, count); value < len(f.Intervals) {
				f.inIntervals++
			}
		}
	}
	f.values = f.values.Reshape(len(f.held), f.Kernel.Features())
	f.values.Gather(f.Values, f.Kernel.Features(), f.held)
}

// eachBlock visits the points, and then the values from the given one on, with their counts.
func (f *laplace) eachBlock(firstValue int, visit func(features vec.Matrix, counts []float64)) {
	f.worker.Spend(state.Density, f.points.Rows+f.values.Rows-firstValue)
	for lo := 0; lo < f.points.Rows; lo += kernel.Block {
		hi := min(lo+kernel.Block, f.points.Rows)
		visit(f.points.Slice(lo, hi), f.ones[:hi-lo])
	}
	for lo := firstValue; lo < f.values.Rows; lo += kernel.Block {
		hi := min(lo+kernel.Block, f.values.Rows)
		visit(f.values.Slice(lo, hi), f.counts[lo:hi])
	}
}

// logPosterior is that of c's atom given the loaded rows, up to a constant.
func (f *laplace) logPosterior(c *state.Component) float64 {
	sum := f.prior.LogDensity(c.Atom)
	f.eachBlock(f.inIntervals, func(features vec.Matrix, counts []float64) {
		f.Kernel.LogDensity(f.logs[:len(counts)], c.Atom, features, 0)
		sum += vec.Dot(counts, f.logs[:])
	})
	if f.inIntervals > 0 {
		sum += f.logLikOfIntervals(f.worker.LogMass(c))
	}
	return sum
}

func (f *laplace) logLikOfIntervals(logMass []float64) (sum float64) {
	for i, value := range f.held[:f.inIntervals] {
		sum += f.counts[i] * logMass[value]
	}
	return sum
}

// curvature writes the Cholesky factor of the posterior's curvature at a, and reports whether it
// could. Only the given share of the rows' information counts for the coordinates that are not locations.
func (f *laplace) curvature(dst []float64, a kernel.Atom, share float64) bool {
	f.worker.Spend(state.Atom, 1)
	p := len(f.step)
	clear(dst)
	f.smooth.Information(dst, a, float64(f.loaded.Size), f.work)
	for i := f.smooth.Locations(); i < p && share < 1; i++ {
		for j := range i + 1 {
			dst[i*p+j] *= share
		}
	}
	f.prior.Curvature(dst, a)
	return tri.Cholesky(dst, p)
}

// guess sets mode from the rows' moments. Where they are too few to show a spread, it
// adds some of the whole data's.
func (f *laplace) guess() {
	const borrowed, least = 0.3, 1e-10
	first, d := f.Kernel.Embedding()
	f.worker.Spend(state.BlockMoment, f.points.Rows)
	f.worker.Spend(state.Moment, f.values.Rows)
	f.moments.Reset()
	f.moments.AddRows(f.points.From(first))
	for i, count := range f.counts {
		f.values.From(first).Row(f.mean, i)
		f.moments.Add(f.mean, count)
	}
	f.moments.Scatter(f.mean, f.cov)
	n := f.moments.N
	for i := range d {
		for j := range i + 1 {
			f.cov[i*d+j] /= n
		}
		f.cov[i*d+i] += f.Spread[i] * (borrowed/(n*n*n) + least)
	}
	f.smooth.Guess(f.mode, f.mean, f.cov)
}

// fit sets up the proposal. If it fails, the proposal is not a number and is rejected.
func (f *laplace) fit() {
	const maxSteps = 6
	n, share, closeEnough := float64(f.loaded.Size), 1.0, max(1.5, float64(len(f.step))/5)
	if f.inFunnel() {
		share = (n - 1) / n // one row is spent on the locations
	}
	f.guess()
	for range maxSteps {
		f.Kernel.Prepare(f.mode)
		if !f.curvature(f.factor, f.mode, share) {
			vec.Fill(f.factor, math.NaN())
			return
		}
		clear(f.step)
		f.prior.Score(f.step, f.mode)
		if f.inFunnel() {
			f.funnel.WidthScore(f.step, f.mode, f.work)
		}
		f.eachBlock(0, func(features vec.Matrix, counts []float64) { f.smooth.Score(f.step, f.mode, features, counts, f.work) })
		tri.Solve(f.step, f.factor)
		distance := vec.Dot(f.step, f.step)
		tri.SolveT(f.step, f.factor)
		longest := 1.0 // scoring overshoots in the logs when it starts far away
		for _, s := range f.step[f.smooth.Locations():] {
			longest = max(longest, math.Abs(s))
		}
		vec.Axpy(f.mode[:len(f.step)], 1/longest, f.step)
		if distance < closeEnough {
			return
		}
	}
}

// nearest returns the shortest difference in location that is equivalent to gap.
func nearest(k kernel.Kernel, gap float64) float64 {
	if _, ok := k.(kernel.Periodic); ok {
		return math.Remainder(gap, 2*math.Pi)
	}
	return gap
}

// propose returns the log density of a under the fitted proposal, first drawing it if r is not nil.
func (f *laplace) propose(a kernel.Atom, r *rng.Rand) (logProposal float64) {
	if p := len(f.step); f.inFunnel() {
		logProposal = f.proposeInStages(a, r)
	} else { // a fixed number of degrees of freedom would scatter the radius too widely in many dimensions
		logProposal = f.student(a, f.factor, 0, p, float64(2*p), r)
	}
	if r != nil {
		f.worker.Spend(state.Atom, 1)
		f.Kernel.Prepare(a)
	}
	return logProposal
}

// student does the same for n coordinates from the first on, under a t about the mode
// whose curvature has the given Cholesky factor.
func (f *laplace) student(a kernel.Atom, factor []float64, first, n int, freedom float64, r *rng.Rand) float64 {
	x, mode, step := a[first:][:n], f.mode[first:], f.step[:n]
	if r != nil {
		scale := math.Sqrt(freedom / (2 * r.Gamma(freedom/2)))
		for i := range step {
			step[i] = scale * r.Normal()
		}
		tri.SolveT(step, factor)
		for i, s := range step {
			x[i] = mode[i] + s
		}
		// The density of a draw more than half a turn away would be counted at the wrong place.
		if nearest(f.Kernel, step[0]) != step[0] {
			return math.NaN()
		}
	}
	for i := range step {
		step[i] = x[i] - mode[i]
	}
	step[0] = nearest(f.Kernel, step[0])
	return logStudent(tri.NormT(step, factor), n, freedom) + tri.LogDet(factor, n)
}

// logStudent returns the log density of a standard t in n dimensions, at a squared distance.
func logStudent(squared float64, n int, freedom float64) float64 {
	power := (freedom + float64(n)) / 2
	return special.Lgamma(power) - special.Lgamma(freedom/2) - float64(n)/2*math.Log(freedom*math.Pi) - power*math.Log(1+squared/freedom)
}

// weigh returns the evidence of c's atom for the loaded rows, first drawing it if r is not nil.
func (f *laplace) weigh(c *state.Component, r *rng.Rand) float64 {
	logProposal := f.propose(c.Atom, r)
	return f.logPosterior(c) - logProposal
}

func (f *laplace) evidence(c *state.Component, r *rng.Rand) float64 {
	f.load(c)
	f.fit()
	return f.weigh(c, r)
}

func (f *laplace) update(c *state.Component, r *rng.Rand) Stats {
	if current := f.evidence(c, nil); !r.Accept(f.weigh(f.trial, r) - current) {
		return rejected
	}
	c.SetAtom(f.trial)
	return accepted
}
