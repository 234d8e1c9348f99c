package state

import (
	"slices"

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
	// live, frozen and frozenCounts are as in a Finite, or nil if no row is frozen.
	live         []float64
	frozen       []*Component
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
	sums       []logLik  // by task
	cells      cellScratch

	// panelling is nil unless the pass goes by panels. narrowest is then the least spread of a component.
	panelling *panelling
	narrowest float64
	// sorted and sortedLive hold the labels and live in the panels' order.
	sorted     []int32
	sortedLive []float64
}

// LogLikAt returns the log likelihood of the components if the points had these features.
func (s *State) LogLikAt(features vec.Matrix) float64 {
	return s.evaluate(query{components: s.Components, active: len(s.Components), features: features}).all
}

func (s *State) evaluate(q query) (sum logLik) {
	if s.Points() > 0 {
		sum = s.evaluatePoints(q)
	}
	if len(s.Cells) > 0 {
		sum.add(s.evaluateCells(q))
	}
	return sum
}

func (s *State) evaluatePoints(q query) (sum logLik) {
	p, k := &s.pass, len(q.components)
	p.query, p.panelling, p.logWeights = q, nil, vec.Resize(p.logWeights, k*s.Groups())
	for i, c := range q.components {
		for j, w := range c.Local {
			p.logWeights[j*k+i] = w
		}
	}
	vec.Log(p.logWeights, p.logWeights)
	if q.live != nil && q.known == nil { // the features are then the data's own
		p.panelling = s.panelled(s.Stop)
	}
	if p.panelling != nil {
		s.runPanels(p)
	} else {
		s.runPass(p, Chunks(s.Points()))
	}
	for _, part := range p.sums {
		sum.add(part)
	}
	return sum
}

// runPass runs a job whose tasks each write one of the pass's sums.
func (s *State) runPass(job Job, tasks int) {
	if s.pass.sums = vec.Resize(s.pass.sums, tasks); s.pass.label {
		s.RunRandom(job, tasks)
	} else {
		s.Run(job, tasks)
	}
}

func (p *pass) Do(w *Worker, task int) {
	var sum logLik
	lo, end := ChunkRange(task, p.features.Rows)
	for j := w.state.GroupOfPoint(lo); lo < end; j++ {
		for stop := min(end, w.state.starts[j+1]); lo < stop; lo = min(lo+kernel.Block, stop) {
			sum.add(p.run(w, j, lo, min(lo+kernel.Block, stop)))
		}
	}
	p.sums[task] = sum
}

// A block is some rows of one group, on their way through a pass.
type block struct {
	w     *Worker
	group int
	// live is nil if no row is frozen.
	live   []float64
	labels []int32
	// densities has so many columns of weighted densities, over exp(top). The active ones come first.
	densities       vec.Matrix
	top             []float64
	active, columns int
}

// blockOf returns the worker's room for a block's densities and their tops.
func (w *Worker) blockOf(rows, columns int) (vec.Matrix, []float64) {
	w.densities = w.densities.Reshape(kernel.Block, columns)
	return w.densities.Slice(0, rows), w.top[:rows]
}

// run answers the query for successive points of one group.
func (p *pass) run(w *Worker, group, lo, hi int) logLik {
	b := block{w: w, group: group, labels: w.state.Labels[lo:hi]}
	if p.live != nil {
		b.live = p.live[lo:hi]
	}
	// A frozen row may be so far from every active component that their scale would overflow.
	if p.known == nil || vec.Sum(b.live) < float64(hi-lo) {
		return p.tally(p.weigh(b, p.features.Slice(lo, hi)))
	}
	b.active, b.columns = p.active, len(p.components)
	b.densities, b.top = w.blockOf(hi-lo, b.columns)
	copy(b.top, p.known.shift[lo:hi])
	for k, c := range p.components {
		if column := b.densities.Col(k); k < p.active {
			vec.Scale(column, c.Local[group], p.known.Density.Col(k)[lo:])
		} else {
			p.logDensity(b, k, p.features.Slice(lo, hi))
			vec.ExpDiff(column, column, b.top)
		}
	}
	return p.tally(b)
}

// weigh fills a block with each component's weighted density at some features.
func (p *pass) weigh(b block, features vec.Matrix) block {
	b.active, b.columns = p.active, len(p.components)
	b.densities, b.top = b.w.blockOf(features.Rows, b.columns)
	for k := range p.components {
		p.logDensity(b, k, features)
	}
	vec.Softmax(b.densities, b.columns, b.top)
	return b
}

func (p *pass) logDensity(b block, k int, features vec.Matrix) {
	b.w.Spend(Density, features.Rows+callRows)
	b.w.state.Kernel.LogDensity(b.densities.Col(k), p.components[k].Atom, features, p.logWeights[b.group*len(p.components)+k])
}

// callRows is how many rows cost as much as setting up a call of a vector routine.
const callRows = 12

// tally returns the log likelihood of a filled block, and labels its rows if that is asked.
func (p *pass) tally(b block) (sum logLik) {
	w, n := b.w, len(b.top)
	total := w.total[:n]
	w.Spend(Entry, 2*(n+callRows)*(b.columns+1))
	summed := 0
	if p.label && b.active > 0 {
		w.Spend(Row, n+callRows)
		w.Rand.Fill(w.uniform[:n])
		vec.Choose(b.labels, total, b.densities, b.active, w.uniform[:n])
		summed = b.active
	} else {
		clear(total)
	}
	addUpTo := func(columns int) {
		for ; summed < columns; summed++ {
			vec.Axpy(total, 1, b.densities.Col(summed))
		}
	}
	if addUpTo(b.active); b.live != nil {
		sum.active = vec.DotLog(b.live, total) + vec.Dot(b.live, b.top)
		if b.active == b.columns {
			return logLik{sum.active, sum.active}
		}
	}
	addUpTo(b.columns)
	return logLik{sum.active, vec.DotLog(ones[:n], total) + vec.Sum(b.top)}
}

var ones = slices.Repeat([]float64{1}, kernel.Block)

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
