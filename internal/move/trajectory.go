package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Trajectory moves the weights and atoms together by Hamiltonian Monte Carlo (Neal 2011), along
// the long ridges that overlapping components give the posterior. The auxiliary draws of
// steps 1 to 3 scale it, so that only its step size needs tuning.
//
//  1. Multiply each group's weights by a Gamma total. That turns them into independent jumps s,
//     measured in rows, with density Π s^(shape − 1) e^(−s) × likelihood. Then 2√s has unit mass.
//  2. Select each jump with a chance that grows with it. Only selected jumps and their atoms
//     move, which leaves out the tiny components whose posterior is a funnel.
//  3. Draw a noisy copy of each such atom's total jump: its reference. The atom's mass is the Fisher
//     information of so many rows, as glide.go describes. It may not depend on the jump itself.
//  4. Draw momenta, take leapfrog steps, and accept by the change in the Hamiltonian.
type Trajectory struct {
	*state.Marginal
	hands []hand // by worker
	// phase is what the threads do with each mover, and step is the size of the present drift.
	phase func(t *Trajectory, h *hand, mover int)
	step  float64

	jumps, slopes []float64 // by group and component; a slope is the log likelihood's derivative
	selected      []selected
	moving        []bool // whether each jump is selected
	movers        []mover
	ratio         []float64
	kept          []float64 // each group's total weight on the active components
}

// A hand is one worker's scratch space.
type hand struct {
	*state.Worker
	glider glider
	shares []float64
}

// A selected is a jump that moves.
type selected struct {
	at, mover      int
	root, momentum float64
	power          float64 // of the jump in the density of the root
}

// A mover is an atom that moves. jump is its total over the groups.
type mover struct {
	k                                   int
	atom                                kernel.Atom
	reference, factor, momentum, force  []float64
	jump, referenceJump, referenceSlope float64
}

const (
	// evenJump is the jump that is selected half the time.
	evenJump = 4.0
	// referenceSD is the standard deviation of a reference's noise, in logs.
	referenceSD        = 0.5
	referencePrecision = 1 / (referenceSD * referenceSD)

	// A ridge's length, in units of the posterior given labels, grows as the root of a component's rows.
	stepsPerRoot          = 0.6
	fewestSteps, mostRows = 3, 1e6
	// A thinning leaves only small components to move.
	thinnedSteps = 8
	// Warm-up tunes the step size, within these limits, towards the target acceptance.
	firstStep, leastStep, mostStep, targetAcceptance = 0.4, 0.02, 1.0, 0.7
	// A momentum whose mean square exceeds divergent shows that the steps have gone astray.
	divergent = 1e3
)

// FirstLogStep is the Tuning's LogStep before any trajectory has tuned it.
var FirstLogStep = math.Log(firstStep)

// NewTrajectory needs a Smooth kernel, or a mixture. One Gaussian alone has exact draws.
func NewTrajectory(m *state.Marginal) Move {
	if _, smooth := m.Kernel.(kernel.Smooth); !smooth && !m.Mixing.Mixes() {
		return nil
	}
	return &Trajectory{Marginal: m}
}

// Step implements Move.
func (t *Trajectory) Step() Stats {
	for _, w := range t.Workers()[min(len(t.hands), len(t.Workers())):] {
		t.hands = append(t.hands, hand{Worker: w, glider: newGlider(t.Marginal, w)})
	}
	if t.drawJumps(); !t.chooseMovers() {
		return Stats{}
	}
	ratio := t.leapfrog()
	t.tune(ratio)
	outcome := accepted
	if !t.Rand.Accept(ratio) || !t.commit() {
		outcome = rejected
		t.eachMover((*Trajectory).restore)
	}
	t.Remix()
	return outcome
}

// eachMover takes the movers through a phase, in which they are independent, so threads share them.
func (t *Trajectory) eachMover(phase func(t *Trajectory, h *hand, mover int)) {
	t.phase = phase
	t.RunSmall(t, len(t.movers), len(t.movers)*t.Nodes.Rows)
}

// Do takes one mover through the present phase.
func (t *Trajectory) Do(w *state.Worker, mover int) { t.phase(t, &t.hands[w.Index], mover) }

func (t *Trajectory) restore(h *hand, mover int) {
	k := t.movers[mover].k
	t.Evaluate(h.Worker, k, t.Active[k].Atom)
}

// leapfrog returns the log acceptance ratio. Its steps vary in size and number, so that they cannot resonate.
func (t *Trajectory) leapfrog() float64 {
	k := max(t.Tuning.Components, 1)
	length := fewestSteps + stepsPerRoot*math.Sqrt(min(t.Total, mostRows)/k)*(1-1/k) // one component has no ridge
	if t.Thinned() {
		length = thinnedSteps
	}
	step, steps := special.Exp(t.Tuning.LogStep)*(0.5+t.Rand.Float64()), 1+int(length*(0.5+t.Rand.Float64()))
	t.findForces()
	start := t.logDensity()
	for range steps {
		if t.kick(step / 2); !t.drift(step) {
			return math.Inf(-1)
		}
		t.findForces()
		t.kick(step / 2)
	}
	return t.logDensity() - start
}

func (t *Trajectory) tune(logRatio float64) {
	if t.Tuning.Sweep == 0 {
		return
	}
	chance, gain := 0.0, max(0.05, 2/float64(t.Tuning.Sweep+6))
	if !math.IsNaN(logRatio) {
		chance = special.Exp(min(logRatio, 0))
	}
	t.Tuning.LogStep = min(max(t.Tuning.LogStep+gain*(chance-targetAcceptance), math.Log(leastStep)), math.Log(mostStep))
}

func (t *Trajectory) drawJumps() {
	k, groups := len(t.Active), t.Groups()
	t.jumps, t.slopes, t.kept = vec.Resize(t.jumps, k*groups), vec.Resize(t.slopes, k*groups), vec.Resize(t.kept, groups)
	shape := t.Process.LocalShape(t.Sum(byWeight))
	for _, p := range t.Bins.Parts {
		jumps := t.jumps[p.Group*k:][:k]
		for l, c := range t.Active {
			jumps[l] = c.Local[p.Group]
		}
		t.kept[p.Group] = vec.Sum(jumps)
		rows := vec.Sum(t.Counts[p.Entry:][:p.N])
		if rows == 0 { // the group's weights stay as they are
			t.kept[p.Group] = 0
			clear(jumps)
			continue
		}
		scale := t.Rand.Gamma(rows+shape) / t.kept[p.Group]
		for l := range jumps {
			jumps[l] *= scale
		}
	}
}

// selectChance is the probability that a jump is selected.
func selectChance(jump float64) float64 {
	cube := jump * jump * jump
	return cube / (cube + evenJump*evenJump*evenJump)
}

// chooseMovers selects jumps and draws the references and momenta. It reports whether to go on.
func (t *Trajectory) chooseMovers() bool {
	t.Spend(state.Row, 4*len(t.jumps))
	t.selected, t.movers, t.moving = t.selected[:0], t.movers[:0], vec.Resize(t.moving, len(t.jumps))
	for l, c := range t.Active {
		before, total := len(t.selected), 0.0
		for at := l; at < len(t.jumps); at += len(t.Active) {
			total += t.jumps[at]
			if t.moving[at] = !t.Anchored(c.Weight) && t.Rand.Float64() < selectChance(t.jumps[at]); t.moving[at] {
				t.selected = append(t.selected, selected{
					at: at, mover: len(t.movers), root: 2 * math.Sqrt(t.jumps[at]),
					momentum: t.Rand.Normal(), power: t.Process.LocalShape(c.Weight) - 0.5,
				})
			}
		}
		if len(t.selected) > before && !t.addMover(l, total) {
			return false
		}
	}
	t.ratio = vec.Resize(t.ratio, len(t.Mix))
	return len(t.movers) > 0
}

func (t *Trajectory) addMover(k int, jump float64) bool {
	p := t.Kernel.Params()
	t.movers = slices.Grow(t.movers, 1)[:len(t.movers)+1] // keeps the storage of earlier movers
	v := &t.movers[len(t.movers)-1]
	v.k, v.atom, v.momentum, v.force = k, append(v.atom[:0], t.Active[k].Atom...), vec.Resize(v.momentum, p), vec.Resize(v.force, p)
	v.referenceJump = jump * special.Exp(referenceSD*t.Rand.Normal())
	for i := range v.momentum {
		v.momentum[i] = t.Rand.Normal()
	}
	return t.hands[0].glider.begin(v)
}

// findForces mixes the atoms under the jumps, and sets the slopes and forces.
func (t *Trajectory) findForces() {
	k := len(t.Active)
	t.SpendOnEntries(3 + k)
	t.Spend(state.Row, 5*len(t.selected))
	for _, p := range t.Bins.Parts {
		mix := t.Mix[p.Entry:][:p.N]
		vec.Affine(mix, 1e-300, t.jumps[p.Group*k:][:k], t.Density.Slice(p.Bin, p.Bin+p.N)) // the constant keeps 0/0 out of empty entries
		vec.Div(t.ratio[p.Entry:][:p.N], t.Counts[p.Entry:][:p.N], mix)
	}
	t.eachMover((*Trajectory).findForce)
}

func (t *Trajectory) findForce(h *hand, mover int) {
	const negligibleJump = 0.01 // of one row: a force need not be exact
	v := &t.movers[mover]
	density := t.Density.Col(v.k)
	h.shares = vec.Resize(h.shares, len(density))
	// pull holds, for each bin, Σ over groups of jump × count / mixture. It then becomes the mover's share of each node's rows.
	pull, extra := h.shares[:t.Bins.Count], h.shares[t.Bins.Count:]
	clear(pull)
	for _, p := range t.Bins.Parts {
		at, ratio := p.Group*len(t.Active)+v.k, t.ratio[p.Entry:][:p.N]
		if t.jumps[at] > negligibleJump {
			vec.Axpy(pull[p.Bin:][:p.N], t.jumps[at], ratio)
		}
		if t.moving[at] {
			t.slopes[at] = vec.Dot(ratio, density[p.Bin:])
		}
	}
	for e, bin := range t.Bins.ExtraNodes {
		extra[e] = pull[bin] * density[len(pull)+e]
	}
	vec.Mul(pull, pull, density)
	for e, bin := range t.Bins.ExtraNodes {
		pull[bin] -= extra[e]
	}
	h.glider.findForce(v, h.shares)
	v.jump = 0
	for at := v.k; at < len(t.jumps); at += len(t.Active) {
		v.jump += t.jumps[at]
	}
	v.referenceSlope = math.Log(v.referenceJump/v.jump) * referencePrecision / v.jump
}

func (t *Trajectory) kick(step float64) {
	for i := range t.movers {
		vec.Axpy(t.movers[i].momentum, step, t.movers[i].force)
	}
	for i := range t.selected {
		e := &t.selected[i]
		jump := t.jumps[e.at]
		slope := t.slopes[e.at] - 1 + (e.power+3*(1-selectChance(jump)))/jump + t.movers[e.mover].referenceSlope
		e.momentum += step * slope * e.root / 2
	}
}

// drift moves the position, and reports whether it is still of any use. Giving up
// is valid because the reversed trajectory would give up at the same place.
func (t *Trajectory) drift(step float64) bool {
	for i := range t.selected {
		e := &t.selected[i]
		e.root += step * e.momentum
		if t.jumps[e.at] = e.root * e.root / 4; !(e.root > 0) {
			return false
		}
	}
	for i := range t.movers {
		v := &t.movers[i]
		if !(vec.Dot(v.momentum, v.momentum) < divergent*float64(len(v.momentum))) {
			return false
		}
	}
	t.step = step
	t.eachMover((*Trajectory).driftAtom)
	return true
}

func (t *Trajectory) driftAtom(h *hand, mover int) {
	v := &t.movers[mover]
	h.glider.drift(v, t.step)
	t.Evaluate(h.Worker, v.k, v.atom)
}

// logDensity returns minus the Hamiltonian, just after findForces.
func (t *Trajectory) logDensity() float64 {
	sum := vec.DotLog(t.Counts, t.Mix)
	for _, e := range t.selected {
		jump := t.jumps[e.at]
		sum += e.power*math.Log(jump) - jump + math.Log(selectChance(jump)) - e.momentum*e.momentum/2
	}
	for i := range t.movers {
		v := &t.movers[i]
		gap := math.Log(v.jump / v.referenceJump)
		sum += t.hands[0].glider.logDensity(v) + t.LogMembership(v.atom) - gap*gap*referencePrecision/2 - vec.Dot(v.momentum, v.momentum)/2
	}
	return sum
}

// commit adopts the end of the trajectory, unless a component would no longer be active.
func (t *Trajectory) commit() bool {
	k := len(t.Active)
	for j, kept := range t.kept {
		weights := t.jumps[j*k:][:k]
		scale := kept / vec.Sum(weights)
		for l, c := range t.Active {
			if weights[l] *= scale; kept == 0 {
				weights[l] = c.Local[j]
			}
			if !t.Admits(c.Weight, t.Process.TopWeight(&c.Share, weights[l])) {
				return false
			}
		}
	}
	for at, weight := range t.jumps {
		c := t.Active[at%k]
		c.Local[at/k], c.Weight = weight, t.Process.TopWeight(&c.Share, weight)
	}
	for _, v := range t.movers {
		copy(t.Active[v.k].Atom, v.atom)
	}
	return true
}
