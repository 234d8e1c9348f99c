package state

import (
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A query asks for the likelihood of a mixture, and perhaps for labels drawn from it.
type query struct {
	// components lists the active ones first.
	components []*Component
	active     int
	features   vec.Matrix
	// live and frozenCounts are as in a Finite, or nil if no row is frozen.
	live         []float64
	frozenCounts []CellCount
	label        bool
	// known, if not nil, already holds the active components' densities at the points.
	known *Marginal
}

// A logLik is a pair of log likelihoods in the kernel's measure: of the active
// components' rows under those components, and of all rows under all.
type logLik struct{ active, all float64 }

func (l *logLik) add(other logLik) { l.active, l.all = l.active+other.active, l.all+other.all }

// A pass answers a query. Rows are independent, so it runs on vectors and threads.
type pass struct {
	query
	logWeights []float64 // by group and component
	sums       []logLik  // by chunk
	cells      cellScratch
}

// LogLikAt returns the log likelihood of the components if the points had these features.
func (s *State) LogLikAt(features vec.Matrix) float64 {
	return s.evaluate(query{components: s.Components, active: len(s.Components), features: features}).all
}

func (s *State) evaluate(q query) (sum logLik) {
	p, k := &s.pass, len(q.components)
	if p.query = q; s.Points() > 0 {
		p.logWeights, p.sums = vec.Resize(p.logWeights, k*s.Groups()), vec.Resize(p.sums, Chunks(s.Points()))
		for i, c := range q.components {
			for j, w := range c.Local {
				p.logWeights[j*k+i] = w
			}
		}
		if vec.Log(p.logWeights, p.logWeights); q.label {
			s.RunRandom(p, len(p.sums))
		} else {
			s.Run(p, len(p.sums))
		}
		for _, part := range p.sums {
			sum.add(part)
		}
	}
	if len(s.Cells) > 0 {
		sum.add(s.evaluateCells(q))
	}
	return sum
}

func (p *pass) Do(w *Worker, chunk int) {
	lo, end := ChunkRange(chunk, p.features.Rows)
	var sum logLik
	for j := w.state.GroupOfPoint(lo); lo < end; j++ {
		for stop := min(end, w.state.starts[j+1]); lo < stop; lo = min(lo+kernel.Block, stop) {
			sum.add(p.block(w, j, lo, min(lo+kernel.Block, stop)))
		}
	}
	p.sums[chunk] = sum
}

// weigh fills a column for each component with its weighted density, over exp(top), from row lo on.
func (p *pass) weigh(w *Worker, dst vec.Matrix, top []float64, group, lo int) {
	hi := lo + dst.Rows
	// A frozen row may be so far from every active component that their scale would overflow.
	reuse := p.known != nil && vec.Sum(p.live[lo:hi]) == float64(dst.Rows)
	if reuse {
		copy(top, p.known.shift[lo:hi])
	}
	for k, c := range p.components {
		if reuse && k < p.active {
			vec.Affine(dst.Col(k), 0, c.Local[group:group+1], p.known.Density.From(k).Slice(lo, hi))
			continue
		}
		w.Spend(Density, dst.Rows+callRows)
		w.state.Kernel.LogDensity(dst.Col(k), c.Atom, p.features.Slice(lo, hi), p.logWeights[group*len(p.components)+k])
		if reuse {
			vec.ExpDiff(dst.Col(k), dst.Col(k), top)
		}
	}
	if !reuse {
		vec.Softmax(dst, len(p.components), top)
	}
}

// callRows is how many rows cost as much as setting up a call of a vector routine.
const callRows = 12

func (p *pass) block(w *Worker, group, lo, hi int) (sum logLik) {
	n := hi - lo
	w.densities = w.densities.Reshape(kernel.Block, len(p.components))
	densities, top, total := w.densities.Slice(0, n), w.top[:n], w.total[:n]
	p.weigh(w, densities, top, group, lo)
	w.Spend(Row, n+callRows)
	w.Spend(Entry, 2*(n+callRows)*len(p.components))
	summed := 0
	if p.label && p.active > 0 {
		w.Rand.Fill(w.uniform[:n])
		vec.Choose(w.state.Labels[lo:hi], total, densities, p.active, w.uniform[:n])
		summed = p.active
	} else {
		clear(total)
	}
	addUpTo := func(components int) {
		for ; summed < components; summed++ {
			vec.Axpy(total, 1, densities.Col(summed))
		}
	}
	if addUpTo(p.active); p.live != nil {
		sum.active = vec.DotLog(p.live[lo:hi], total) + vec.Dot(p.live[lo:hi], top)
		if p.active == len(p.components) {
			return logLik{sum.active, sum.active}
		}
	}
	addUpTo(len(p.components))
	vec.Log(total, total)
	return logLik{sum.active, vec.Sum(total) + vec.Sum(top)}
}

// LogMixture writes, for each row of features, the log of the components' mixture in a group.
func (w *Worker) LogMixture(dst []float64, components []*Component, group int, features vec.Matrix) {
	w.densities = w.densities.Reshape(len(dst), len(components)+1)
	top := w.densities.Col(len(components))
	for k, c := range components {
		w.Spend(Density, len(dst))
		w.state.Kernel.LogDensity(w.densities.Col(k), c.Atom, features, special.Log(c.Local[group]))
	}
	vec.Softmax(w.densities, len(components), top)
	clear(dst)
	for k := range components {
		vec.Axpy(dst, 1, w.densities.Col(k))
	}
	vec.Log(dst, dst)
	vec.Axpy(dst, 1, top)
}
