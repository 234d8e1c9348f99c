package sampler

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A trajectory moves the weights and atoms together by Hamiltonian Monte Carlo, along
// the long ridges that overlapping clusters give the posterior. Three auxiliary draws
// make it well scaled with no tuning but the step size:
//
//   - Each group's weights are multiplied by a Gamma total, which turns them into loads
//     s, in rows, with density Π s^(α·weight − 1) e^(−s) × likelihood. The coordinate 2√s
//     then has unit mass.
//   - Each load is marked with probability s³ / (s³ + markLoad³). Only marked loads and
//     their atoms move, which leaves out the tiny clusters whose posterior is a funnel.
//   - An atom's mass is the Fisher information that its rows would have with labels. A
//     mass may not depend on the position, so it is taken at a noisy copy, to which the
//     atom and its load are tethered by the noise's density.
type trajectory struct {
	m      *marginal
	kernel kernel.Smooth
	prior  kernel.SmoothPrior

	loads, slopes []float64 // by group and atom; a slope is the log likelihood's derivative
	marked        []mark
	movers        []mover
	// pull holds, for each atom and site, Σ over groups of load × count / mixture.
	pull          vec.Matrix
	ratio, row    []float64
	reference     kernel.Atom
	work, scratch []float64
	kept          []float64 // each group's total weight on the heavy atoms
}

// A mark is a moving load.
type mark struct {
	at, mover      int
	root, momentum float64
	power          float64 // of the load in the density of the root
}

// A mover is a moving atom.
type mover struct {
	k                                int
	atom                             kernel.Atom
	anchor, factor, momentum, force  []float64
	logAnchorLoad, load, tetherSlope float64
}

const (
	markLoad = 4.0
	// tether is the standard deviation of the noisy copy, in logs.
	tether = 0.5
)

func (t *trajectory) run(m *marginal) {
	c := m.chain
	if t.m == nil {
		t.m, t.kernel, t.prior = m, c.kernel.(kernel.Smooth), c.prior.(kernel.SmoothPrior)
		t.reference, t.work, t.scratch = make(kernel.Atom, c.kernel.Size()), kernel.NewWork(c.kernel), make([]float64, c.kernel.Params())
	}
	t.drawLoads()
	if !t.chooseMovers() {
		return
	}
	step := math.Exp(c.tuning.logStep) * (0.5 + c.rand.Float64())
	steps := 1 + int(c.plan.steps*(0.5+c.rand.Float64()))
	t.findForces()
	start := t.logDensity()
	ok := true
	for i := 0; i < steps && ok; i++ {
		t.kick(step / 2)
		if ok = t.drift(step); ok {
			t.findForces()
			t.kick(step / 2)
		}
	}
	ratio := math.NaN()
	if ok {
		ratio = t.logDensity() - start
	}
	if c.warmingUp() {
		c.tuning.adaptStep(ratio, c.sweeps)
	}
	if !c.rand.Accept(ratio) || !t.commit() {
		for _, v := range t.movers {
			m.evaluate(v.k, m.heavy[v.k].atom)
		}
	}
	m.remix()
}

func (t *trajectory) drawLoads() {
	m, c, k := t.m, t.m.chain, len(t.m.heavy)
	t.loads, t.slopes = resize(t.loads, k*len(m.view.parts)), resize(t.slopes, k*len(m.view.parts))
	t.kept = resize(t.kept, len(m.view.parts))
	shape := c.process.Current().Alpha * m.total(byWeight)
	for _, p := range m.view.parts {
		loads := t.loads[p.group*k:][:k]
		for l, cl := range m.heavy {
			loads[l] = cl.Local[p.group]
		}
		t.kept[p.group] = vec.Sum(loads)
		rows := vec.Sum(m.counts[p.entry:][:p.n])
		if rows == 0 { // the group's weights stay as they are
			t.kept[p.group] = 0
			clear(loads)
			continue
		}
		scale := c.rand.Gamma(rows+shape) / t.kept[p.group]
		for l := range loads {
			loads[l] *= scale
		}
	}
}

// markChance is the probability that a load is marked.
func markChance(load float64) float64 {
	cube := load * load * load
	return cube / (cube + markLoad*markLoad*markLoad)
}

// chooseMovers marks loads and draws the anchors and momenta. It reports whether to go on.
func (t *trajectory) chooseMovers() bool {
	m, c, k := t.m, t.m.chain, len(t.m.heavy)
	t.marked, t.movers = t.marked[:0], t.movers[:0]
	for l, cl := range m.heavy {
		before, load := len(t.marked), 0.0
		for at := l; at < len(t.loads); at += k {
			if load += t.loads[at]; c.rand.Float64() < markChance(t.loads[at]) {
				t.marked = append(t.marked, mark{
					at: at, mover: len(t.movers), root: 2 * math.Sqrt(t.loads[at]),
					momentum: c.rand.Normal(), power: c.process.Current().Alpha*cl.Weight - 0.5,
				})
			}
		}
		if len(t.marked) > before && !t.addMover(l, load) {
			return false
		}
	}
	t.ratio, t.row = resize(t.ratio, len(m.mix)), resize(t.row, m.density.Rows)
	t.pull = vec.Matrix{Data: resize(t.pull.Data, len(t.movers)*m.view.sites), Rows: m.view.sites, Stride: m.view.sites}
	return len(t.movers) > 0
}

func (t *trajectory) addMover(k int, load float64) bool {
	halt.Check(t.m.chain.stop)
	r, p, locations := &t.m.chain.rand, t.kernel.Params(), t.kernel.Locations()
	t.movers = slices.Grow(t.movers, 1)[:len(t.movers)+1] // keeps the storage of earlier movers
	v := &t.movers[len(t.movers)-1]
	v.k, v.atom = k, append(v.atom[:0], t.m.heavy[k].atom...)
	v.anchor, v.factor, v.momentum, v.force = resize(v.anchor, p), resize(v.factor, p*p), resize(v.momentum, p), resize(v.force, p)
	v.logAnchorLoad = math.Log(load) + tether*r.Normal()
	for i := range p {
		// The information hardly depends on the locations, so they are left free.
		v.anchor[i], v.momentum[i] = 0, r.Normal()
		if i >= locations {
			v.anchor[i] = v.atom[i] + tether*r.Normal()
		}
	}
	copy(t.reference, v.anchor)
	t.kernel.Prepare(t.reference)
	clear(v.factor)
	for i := locations; i < p; i++ {
		v.factor[i*p+i] = 1 / (tether * tether)
	}
	t.kernel.Information(v.factor, t.reference, math.Exp(v.logAnchorLoad), t.work)
	t.prior.Curvature(v.factor, t.reference)
	return tri.Cholesky(v.factor, p)
}

// findForces mixes the atoms under the loads, and sets the slopes and forces.
func (t *trajectory) findForces() {
	m, k := t.m, len(t.m.heavy)
	clear(t.pull.Data)
	for _, p := range m.view.parts {
		loads, density := t.loads[p.group*k:][:k], m.density.Slice(p.site, p.site+p.n)
		mix, ratio := m.mix[p.entry:][:p.n], t.ratio[p.entry:][:p.n]
		vec.Affine(mix, 1e-300, loads, density) // the constant keeps 0/0 out of empty entries
		vec.Div(ratio, m.counts[p.entry:][:p.n], mix)
		vec.Dots(t.slopes[p.group*k:][:k], ratio, density)
		for i := range t.movers {
			if load := loads[t.movers[i].k]; load > 1e-6 {
				vec.Axpy(t.pull.Col(i)[p.site:][:p.n], load, ratio)
			}
		}
	}
	for i := range t.movers {
		t.findForce(&t.movers[i], t.pull.Col(i))
	}
	m.chain.work += float64(len(m.mix))*(1+0.4*float64(k)) + float64(len(m.view.parts)*k*10+len(t.marked)*15) +
		float64(len(t.movers))*(200+0.6*m.chain.densityCost()*float64(m.nodes.Rows))
}

func (t *trajectory) findForce(v *mover, pull []float64) {
	m := t.m
	halt.Check(m.chain.stop)
	density := m.density.Col(v.k)
	vec.Mul(t.row[:len(pull)], pull, density[:len(pull)])
	for e, site := range m.view.extraSites {
		t.row[len(pull)+e] = pull[site] * density[len(pull)+e]
		t.row[site] -= t.row[len(pull)+e]
	}
	clear(v.force)
	for lo := 0; lo < len(t.row); lo += kernel.Block {
		hi := min(lo+kernel.Block, len(t.row))
		t.kernel.Score(v.force, v.atom, m.nodes.Slice(lo, hi), t.row[lo:hi], t.work)
	}
	t.prior.Score(v.force, v.atom)
	for i := t.kernel.Locations(); i < len(v.force); i++ {
		v.force[i] -= (v.atom[i] - v.anchor[i]) / (tether * tether)
	}
	tri.Solve(v.force, v.factor) // momenta are kept whitened
	v.load = 0
	for at := v.k; at < len(t.loads); at += len(m.heavy) {
		v.load += t.loads[at]
	}
	v.tetherSlope = (v.logAnchorLoad - math.Log(v.load)) / (tether * tether * v.load)
}

func (t *trajectory) kick(step float64) {
	for i := range t.movers {
		vec.Axpy(t.movers[i].momentum, step, t.movers[i].force)
	}
	for i := range t.marked {
		e := &t.marked[i]
		load := t.loads[e.at]
		slope := t.slopes[e.at] - 1 + (e.power+3*(1-markChance(load)))/load + t.movers[e.mover].tetherSlope
		e.momentum += step * slope * e.root / 2
	}
}

// drift moves the position, and reports whether it is still of any use. Giving up
// is valid because the reversed trajectory would give up at the same place.
func (t *trajectory) drift(step float64) bool {
	for i := range t.marked {
		e := &t.marked[i]
		e.root += step * e.momentum
		t.loads[e.at] = e.root * e.root / 4
		if !(e.root > 0) {
			return false
		}
	}
	for i := range t.movers {
		v := &t.movers[i]
		if !(vec.Dot(v.momentum, v.momentum) < 1e3*float64(len(v.momentum))) {
			return false
		}
		copy(t.scratch, v.momentum)
		tri.SolveT(t.scratch, v.factor)
		vec.Axpy(v.atom[:len(t.scratch)], step, t.scratch)
		t.kernel.Prepare(v.atom)
		t.m.evaluate(v.k, v.atom)
	}
	return true
}

// logDensity returns minus the Hamiltonian, just after findForces.
func (t *trajectory) logDensity() float64 {
	sum := vec.DotLog(t.m.counts, t.m.mix)
	for _, e := range t.marked {
		load := t.loads[e.at]
		sum += e.power*math.Log(load) - load + math.Log(markChance(load)) - e.momentum*e.momentum/2
	}
	for _, v := range t.movers {
		stretch := math.Log(v.load) - v.logAnchorLoad
		stretch *= stretch
		for i := t.kernel.Locations(); i < len(v.anchor); i++ {
			stretch += (v.atom[i] - v.anchor[i]) * (v.atom[i] - v.anchor[i])
		}
		sum += t.prior.LogDensity(v.atom) - stretch/(2*tether*tether) - vec.Dot(v.momentum, v.momentum)/2
	}
	return sum
}

// commit adopts the end of the trajectory, unless an atom would no longer be heavy.
func (t *trajectory) commit() bool {
	m, c, k := t.m, t.m.chain, len(t.m.heavy)
	shared := !c.mixing.GroupsDiffer() // the one group's weights are the top-level ones
	if shared && slices.Min(t.loads)/vec.Sum(t.loads)*t.kept[0] <= c.threshold {
		return false
	}
	for j, kept := range t.kept {
		if kept == 0 {
			continue
		}
		loads := t.loads[j*k:][:k]
		scale := kept / vec.Sum(loads)
		for l, cl := range m.heavy {
			if cl.Local[j] = scale * loads[l]; shared {
				cl.Weight = cl.Local[j]
			}
		}
	}
	for _, v := range t.movers {
		copy(m.heavy[v.k].atom, v.atom)
		m.heavy[v.k].massKnown = false
	}
	return true
}
